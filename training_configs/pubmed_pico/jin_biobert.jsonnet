local jin = import '../parts/jin.libsonnet';

jin('pubmed_pico').bert('dmis-lab/biobert-base-cased-v1.2')
