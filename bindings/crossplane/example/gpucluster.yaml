# Its spec is a request. It lies in the namespace of the Cluster that the pools join.
apiVersion: gpu-pool-composer.fn.crossplane.io/v1alpha1
kind: GPUCluster
metadata:
  name: wc1
  namespace: org-acme
spec:
  cluster:
    name: wc1
    organization: acme
    baseDomain: acme.example.io
    managementCluster: gazelle
    controlPlaneVersion: 1.34.10
    region: eu-central-1
  pools:
    - name: gpu-l4
      machineImage: flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs
      chart: {version: 0.8.0}
    - name: gpu-l40s
      accelerator: nvidia-l40s
      sizes: [2xlarge]
      maxGpus: 2
      limits: {cpu: 16}
      machineImage: flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs
      chart: {version: 0.8.0}
  operator:
    chart: {version: 1.3.0}
  release:
    dependsOn: true
