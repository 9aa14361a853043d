// ebm_nlp/phrase_tagger, trained on its gold phrases and on a teacher's `predict` output in PICO_TEACHER.
local distil = import 'distil.libsonnet';

distil(import '../ebm_nlp/phrase_tagger.jsonnet', 'phrase_distillation')
