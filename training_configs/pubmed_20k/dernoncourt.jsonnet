local jin = import '../parts/jin.libsonnet';

jin('pubmed_20k').dernoncourt
