# One Application for each release in the folder `pools`, which `gpu-pool compose --dir pools --prune` writes.
# Put in your repository's address and branch, in both places.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: gpu-pools
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - git:
        repoURL: https://git.example.org/fleet.git
        revision: main
        files:
          - path: pools/*.yaml
          - {path: pools/kustomization.yaml, exclude: true}
          - {path: pools/*.enc.yaml, exclude: true}
  syncPolicy:
    # Deleting this set, or an Application, leaves the pools.
    preserveResourcesOnDeletion: true
    # So an Application must outlive its file, to prune the pool that was in it.
    applicationsSync: create-update
  template:
    metadata:
      name: "{{.metadata.namespace}}.{{.metadata.name}}"
    spec:
      project: default
      source:
        repoURL: https://git.example.org/fleet.git
        targetRevision: main
        path: "{{.path.path}}"
        directory:
          include: "{{.path.filename}}"
      destination:
        server: https://kubernetes.default.svc
        namespace: "{{.metadata.namespace}}"
      syncPolicy:
        automated: {prune: true, allowEmpty: true}
