local yamada = import '../parts/yamada.libsonnet';

yamada('pubmed_pico').bilstm_crf
