local yamada = import '../parts/yamada.libsonnet';

yamada('nicta').bilstm_crf
