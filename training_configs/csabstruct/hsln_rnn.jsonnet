local corpora = import '../parts/corpora.libsonnet';
local light = import '../parts/light.libsonnet';

light.rnn(corpora.csabstruct, epochs=6)
