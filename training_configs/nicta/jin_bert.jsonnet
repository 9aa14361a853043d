local jin = import '../parts/jin.libsonnet';

jin('nicta').bert('google-bert/bert-base-cased')
