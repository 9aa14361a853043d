local corpora = import '../parts/corpora.libsonnet';
local light = import '../parts/light.libsonnet';

light.cnn(corpora.csabstruct, epochs=6)
