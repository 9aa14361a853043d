local jin = import '../parts/jin.libsonnet';

jin('nicta').bilstm_crf
