local yamada = import '../parts/yamada.libsonnet';

yamada('pubmed_20k').semi_crf
