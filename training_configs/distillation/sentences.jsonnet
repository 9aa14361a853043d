// nicta/light, trained on NICTA's gold labels and on a teacher's `predict` output in PICO_TEACHER.
local distil = import 'distil.libsonnet';

distil(import '../nicta/light.jsonnet', 'distillation')
