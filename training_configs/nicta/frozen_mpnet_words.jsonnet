// Mean-pooled MPNet beside the light model's word vectors, both frozen.
(import '../parts/frozen.libsonnet').with_words
