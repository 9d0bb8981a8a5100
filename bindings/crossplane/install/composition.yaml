apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: gpu-cluster
spec:
  compositeTypeRef:
    apiVersion: gpu-pool-composer.fn.crossplane.io/v1alpha1
    kind: GPUCluster
  mode: Pipeline
  pipeline:
    - step: compose-pools
      functionRef:
        name: function-gpu-pool
