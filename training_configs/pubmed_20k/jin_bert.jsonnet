local jin = import '../parts/jin.libsonnet';

jin('pubmed_20k').bert('google-bert/bert-base-cased')
