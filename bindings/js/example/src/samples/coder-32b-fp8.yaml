# A made-up model, with only the keys that decide where it fits.
apiVersion: agent-platform.giantswarm.io/v1alpha1
kind: ServingPreset
metadata:
  name: coder-32b-fp8
spec:
  displayName: Coder, 32B in FP8
  resources:
    gpus: 1
    requests: { cpu: 4, memory: 40Gi }
  requirements:
    weightsGiB: 32
    overheadGiB: 12
    minComputeCapability: "8.9"
