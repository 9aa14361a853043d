local jin = import '../parts/jin.libsonnet';

jin('nicta').bert('dmis-lab/biobert-base-cased-v1.2')
