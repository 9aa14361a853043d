// Mean-pooled MPNet alone, frozen.
(import '../parts/frozen.libsonnet').alone
