local yamada = import '../parts/yamada.libsonnet';

yamada('nicta').semi_crf
