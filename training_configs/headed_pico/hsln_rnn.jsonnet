local base = import '../parts/base.libsonnet';
local corpora = import '../parts/corpora.libsonnet';
local light = import '../parts/light.libsonnet';

light.rnn(corpora.headed_pico, epochs=6) + base.excluding(corpora.held_out)
