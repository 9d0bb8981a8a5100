apiVersion: meta.pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-gpu-pool
  annotations:
    meta.crossplane.io/license: Apache-2.0
    meta.crossplane.io/description: Composes the pinned Flux objects of a cluster's GPU node pools.
spec:
  crossplane:
    version: ">=v2.0.0"
  capabilities: [composition]
