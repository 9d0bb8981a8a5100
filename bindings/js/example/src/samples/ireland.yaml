# Ireland has neither the L4 nor the L40S.
cluster:
  name: research
  organization: northwind
  baseDomain: k8s.northwind.example
  managementCluster: heron
  controlPlaneVersion: 1.34.10
  region: eu-west-1
pools:
  - name: notebooks
    accelerator: nvidia-t4
    machineImage: flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs
    chart: { version: 0.8.0 }
release:
  fluxVersion: "2.7"
