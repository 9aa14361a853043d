local corpora = import '../parts/corpora.libsonnet';
local light = import '../parts/light.libsonnet';

light.rnn(corpora.headed_pico, epochs=8)
