local corpora = import '../parts/corpora.libsonnet';
local light = import '../parts/light.libsonnet';

light.cnn(corpora.nicta, epochs=7) + light.small_corpus
