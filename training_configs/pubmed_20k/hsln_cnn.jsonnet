local corpora = import '../parts/corpora.libsonnet';
local light = import '../parts/light.libsonnet';

light.cnn(corpora.pubmed_20k, epochs=6)
