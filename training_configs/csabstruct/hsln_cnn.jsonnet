local base = import '../parts/base.libsonnet';
local corpora = import '../parts/corpora.libsonnet';
local light = import '../parts/light.libsonnet';

light.cnn(corpora.csabstruct, epochs=6) + base.excluding([corpora.csabstruct.dev, corpora.csabstruct.test])
