// bundled/phrases, trained on its gold phrases and on a teacher's `predict` output in PICO_TEACHER.
local distil = import 'distil.libsonnet';

distil(import '../bundled/phrases.jsonnet', 'phrase_distillation')
