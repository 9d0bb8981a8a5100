# A made-up model, with only the keys that decide where it fits.
apiVersion: agent-platform.giantswarm.io/v1alpha1
kind: ServingPreset
metadata:
  name: reasoner-400b
spec:
  displayName: Reasoner, 400B
  resources:
    gpus: 8
    requests: { cpu: 64, memory: 512Gi }
  requirements:
    weightsGiB: 400
    overheadGiB: 80
