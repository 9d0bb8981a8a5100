# A sample for each key of the chart's values, with a value that is not its default. `chart_keys.rs`
# follows each through compose, plan, import, apply and snapshot.
#
#   value      what the request sets, and what the values must then hold
#   composed   what the values hold instead, where the request's form is another
#   at         where the request sets it, unless that is the key's own place
#   with       what else the request needs
#   cluster    the cluster's own `global` values, for a key that a snapshot reads from there
#   unread     no template of the chart reads the key

cluster.name: {value: wc2}
cluster.organization: {value: other, with: {cluster.namespace: org-acme}}
cluster.baseDomain: {value: b.io, cluster: {connectivity.baseDomain: b.io}}
cluster.managementCluster: {value: heron, cluster: {managementCluster: heron}}
cluster.containerRegistry: {value: r.io}
cluster.registryMirrors:
  value: {docker.io: [m.io]}
  cluster: {components.containerd.containerRegistries: {docker.io: [{endpoint: m.io}]}}
cluster.registryCredentials: {value: {m.io: {password: hunter2}}, unread: true}
cluster.proxy.enabled:
  value: true
  with: {cluster.proxy: {enabled: false, httpProxy: "http://a", httpsProxy: "http://a", noProxy: &noProxy "127.0.0.1,localhost,svc,local,wc1.acme.example.io,172.31.0.0/16,100.64.0.0/12,elb.amazonaws.com,169.254.169.254"}}
  cluster: {connectivity.proxy: {enabled: true, httpProxy: "http://a", httpsProxy: "http://a"}}
cluster.proxy.httpProxy:
  value: http://b
  with: &proxied {cluster.proxy: {enabled: true, httpProxy: "http://a", httpsProxy: "http://a", noProxy: *noProxy}}
  cluster: {connectivity.proxy: {enabled: true, httpProxy: "http://b", httpsProxy: "http://a"}}
cluster.proxy.httpsProxy:
  value: http://b
  with: *proxied
  cluster: {connectivity.proxy: {enabled: true, httpProxy: "http://a", httpsProxy: "http://b"}}
cluster.proxy.noProxy:
  value: 127.0.0.1,localhost,svc,local,wc1.acme.example.io,172.31.0.0/16,100.64.0.0/12,elb.amazonaws.com,169.254.169.254,mine.io
  with: *proxied
  cluster: {connectivity.proxy: {enabled: true, httpProxy: "http://a", httpsProxy: "http://a", noProxy: mine.io}}
cluster.cilium.ipamMode: {value: eni, cluster: {connectivity.cilium.ipamMode: eni}}
cluster.kubelet.maxPods: {value: 50}
teleport.enabled: {value: false, with: {pools.0.chart.version: 0.7.0}}

pool.name: {value: other}
pool.kubernetesVersion: {value: 1.34.9, with: {pools.0.machineImage: flatcar-stable-4593.2.4-kube-1.34.9-tooling-1.33.1-gs}}
pool.machineImage: {value: flatcar-stable-4593.2.1-kube-1.34.10-tooling-1.26.2-gs}
pool.accelerator: {value: nvidia-t4}
pool.sizes: {value: [8xlarge]}
pool.zones: {value: [eu-central-1a]}
pool.minSize: {value: 0, unread: true}
pool.maxSize: {value: 8, at: pools.0.maxGpus, composed: {nvidia.com/gpu: "8"}}
pool.consolidateAfter: {value: 1h}
pool.consolidationPolicy: {value: WhenEmptyOrUnderutilized}
pool.volumes.root: {value: 20Gi}
pool.volumes.log: {value: 20Gi}
pool.volumes.libSource: {value: ebs}
pool.volumes.lib: {value: 1Ti, with: &ebs {pools.0.volumes.libSource: ebs}}
pool.volumes.libThroughput: {value: 125, with: *ebs}
pool.volumes.libIops: {value: 5000, with: *ebs}
pool.prewarm.enabled: {value: true, with: {cluster.managementCluster: wc1}, cluster: {managementCluster: wc1}}
pool.prewarm.holdMinutes: {value: 5}
pool.prewarm.image: {value: busybox}
pool.prewarm.priorityClassName: {value: low}
pool.nvidiaDriver.source: {value: image-build}
pool.nvidiaDriver.branch: {value: "550"}
pool.nvidiaDriver.baseURL: {value: "https://a.io/b"}
pool.prefetchImages: {value: [busybox]}
