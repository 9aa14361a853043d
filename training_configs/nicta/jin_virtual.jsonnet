local jin = import '../parts/jin.libsonnet';

jin('nicta').virtual
