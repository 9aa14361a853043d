local yamada = import '../parts/yamada.libsonnet';

yamada('pubmed_pico').cohan
