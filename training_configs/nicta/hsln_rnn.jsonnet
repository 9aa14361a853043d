local corpora = import '../parts/corpora.libsonnet';
local light = import '../parts/light.libsonnet';

light.rnn(corpora.nicta, epochs=7) + light.small_corpus
