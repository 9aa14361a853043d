local yamada = import '../parts/yamada.libsonnet';

yamada('nicta').cohan
