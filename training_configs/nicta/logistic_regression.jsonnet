local jin = import '../parts/jin.libsonnet';

jin('nicta').logistic_regression
