local base = import '../parts/base.libsonnet';
local corpora = import '../parts/corpora.libsonnet';
local pieces = import '../parts/word_pieces.libsonnet';

pieces.cnn(corpora.headed_roles, epochs=7) + base.excluding(corpora.held_out)
