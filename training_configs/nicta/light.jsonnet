// The small model on which the adversarial losses are compared.
import 'hsln_cnn.jsonnet'
