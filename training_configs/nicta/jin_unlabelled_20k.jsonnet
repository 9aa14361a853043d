local jin = import '../parts/jin.libsonnet';

jin('nicta').unlabelled(20000)
