local jin = import '../parts/jin.libsonnet';

jin('pubmed_pico').both
