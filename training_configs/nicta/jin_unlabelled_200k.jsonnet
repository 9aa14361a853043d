local jin = import '../parts/jin.libsonnet';

jin('nicta').unlabelled(200000)
