# A made-up model, with only the keys that decide where it fits.
apiVersion: agent-platform.giantswarm.io/v1alpha1
kind: ServingPreset
metadata:
  name: chat-8b
spec:
  displayName: Chat, 8B
  resources:
    gpus: 1
    requests: { cpu: 4, memory: 20Gi }
  requirements:
    weightsGiB: 15
    overheadGiB: 6
