cluster:
  name: wc1
  organization: acme
  baseDomain: acme.example.io
  managementCluster: gazelle
  controlPlaneVersion: 1.34.10
  region: eu-central-1
  uid: 3b1f6c52-7d0e-4a89-b6f4-52c9e0a17d33
pools:
  - name: embeddings
    machineImage: flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs
    chart: { version: 0.8.0 }
