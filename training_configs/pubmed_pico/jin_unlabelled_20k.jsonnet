local jin = import '../parts/jin.libsonnet';

jin('pubmed_pico').unlabelled(20000)
