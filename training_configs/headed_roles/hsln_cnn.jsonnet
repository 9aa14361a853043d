local base = import '../parts/base.libsonnet';
local corpora = import '../parts/corpora.libsonnet';
local light = import '../parts/light.libsonnet';

light.cnn(corpora.headed_roles, epochs=5) + base.excluding(corpora.held_out)
