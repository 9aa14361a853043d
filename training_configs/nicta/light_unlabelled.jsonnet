local base = import '../parts/base.libsonnet';
local corpora = import '../parts/corpora.libsonnet';

(import 'light_both.jsonnet') + base.unlabelled(corpora.nicta, corpora.unlabelled, ratio=0.5)
