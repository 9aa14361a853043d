local jin = import '../parts/jin.libsonnet';

jin('pubmed_20k').bert('dmis-lab/biobert-base-cased-v1.2')
