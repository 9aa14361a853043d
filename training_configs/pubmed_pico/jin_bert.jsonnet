local jin = import '../parts/jin.libsonnet';

jin('pubmed_pico').bert('google-bert/bert-base-cased')
