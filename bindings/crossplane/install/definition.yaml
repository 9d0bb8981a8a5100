# Generated from the request's schema by "go generate" in bindings/crossplane. Do not edit it.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: gpuclusters.gpu-pool-composer.fn.crossplane.io
spec:
  group: gpu-pool-composer.fn.crossplane.io
  names:
    kind: GPUCluster
    plural: gpuclusters
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.ceilingPerMonthUSD
      name: USD/MONTH
      type: number
    - jsonPath: .status..heldBack.fingerprint
      name: HELD-BACK
      type: string
    name: v1alpha1
    referenceable: true
    schema:
      openAPIV3Schema:
        properties:
          spec:
            description: One cluster's GPU pools, and their companions.
            properties:
              allow:
                description: The errors to let through as warnings, here and in the
                  manifests beside the request.
                items:
                  description: An error that a request may allow. The other [allowances](Allowance)
                    are consent, which holds for one call only.
                  enum:
                  - not-offered
                  - release-too-old
                  - chart-too-old
                  - gpus-renamed
                  - credential-exposed
                  type: string
                type: array
              cluster:
                description: The cluster that the pools join.
                properties:
                  baseDomain:
                    description: The installation's base domain.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                  cilium:
                    description: The cluster's Cilium settings.
                    properties:
                      ipamMode:
                        description: How pods get their addresses.
                        enum:
                        - kubernetes
                        - eni
                        type: string
                    type: object
                  containerRegistry:
                    description: The registry of the pause image.
                    pattern: ^[-._:A-Za-z0-9\[\]]+(/[-._A-Za-z0-9]+)*$
                    type: string
                  controlPlaneVersion:
                    description: The Kubernetes version that the control plane runs.
                      No pool may be newer, and each should have its minor.
                    pattern: ^v?1(\.(0|[1-9][0-9]*)){2}$
                    type: string
                  kubelet:
                    description: The cluster's kubelet settings.
                    properties:
                      maxPods:
                        description: The most pods on one node.
                        maximum: 999999
                        minimum: 1
                        type: integer
                    type: object
                  managementCluster:
                    description: The management cluster's name.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                  name:
                    description: The name of the Cluster object.
                    pattern: ^[a-z0-9][-a-z0-9]{0,18}[a-z0-9]$
                    type: string
                  namespace:
                    description: The Cluster's namespace, if it is not `org-<organization>`.
                    pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                    type: string
                  organization:
                    description: The organization that owns the cluster.
                    pattern: ^[a-z0-9]([-a-z0-9]{0,57}[a-z0-9])?$
                    type: string
                  proxy:
                    description: The nodes' HTTP proxy.
                    properties:
                      enabled:
                        description: Sends containerd, the kubelet and the bootstrap
                          through the proxy.
                        type: boolean
                      httpProxy:
                        description: The proxy for HTTP. With a password in it, it
                          goes into the pool's Secret.
                        type: string
                      httpsProxy:
                        description: The proxy for HTTPS. With a password in it, it
                          goes into the pool's Secret.
                        type: string
                      noProxy:
                        description: Everything that is reached directly, the cluster's
                          own domain and CIDR blocks included.
                        type: string
                    type: object
                  region:
                    description: The cluster's AWS region, for prices and offerings.
                      Without it, the pools' zones tell it.
                    pattern: ^[a-z]+(-[a-z]+)+-[0-9]+$
                    type: string
                  registryMirrors:
                    additionalProperties:
                      items:
                        pattern: ^[-._:A-Za-z0-9\[\]]+(/[-._A-Za-z0-9]+)*$
                        type: string
                      type: array
                    description: The mirrors of each registry, in the order in which
                      they are tried.
                    type: object
                  teleport:
                    description: Whether the nodes join Teleport. From chart 0.7.2
                      on they always do.
                    properties:
                      enabled:
                        description: Whether it is on.
                        type: boolean
                    type: object
                required:
                - name
                - organization
                - baseDomain
                - managementCluster
                - controlPlaneVersion
                type: object
              operator:
                description: Adds the GPU operator, as the release `<cluster>-gpu-operator`.
                properties:
                  chart:
                    description: Giant Swarm's `gpu-operator` chart.
                    properties:
                      certSecretRef:
                        description: A Secret with `ca.crt`, or a client certificate,
                          for the registry.
                        properties:
                          name:
                            description: Its name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      digest:
                        description: The manifest's digest, which holds even if the
                          tag moves.
                        pattern: ^sha256:[0-9a-f]{64}$
                        type: string
                      insecure:
                        description: Allows plain HTTP. Without `certSecretRef`, Flux
                          also stops checking certificates.
                        type: boolean
                      provider:
                        description: The cloud whose identity logs in to the registry.
                        enum:
                        - generic
                        - aws
                        - azure
                        - gcp
                        type: string
                      secretRef:
                        description: A `dockerconfigjson` Secret with the registry's
                          login.
                        properties:
                          name:
                            description: Its name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      url:
                        description: The chart's repository, if it is not Giant Swarm's.
                        pattern: ^oci://[-._:A-Za-z0-9\[\]]+(/[-._a-z0-9]+)+$
                        type: string
                      verify:
                        description: Has Flux verify the chart's signature.
                        properties:
                          matchOIDCIdentity:
                            description: The signers that keyless verification accepts;
                              any one suffices.
                            items:
                              description: A signer, as two Go regular expressions.
                              properties:
                                issuer:
                                  description: Matches the certificate's issuer. Anchor
                                    it with `^` and `$`.
                                  type: string
                                subject:
                                  description: Matches the certificate's subject.
                                    Anchor it with `^` and `$`.
                                  type: string
                              required:
                              - issuer
                              - subject
                              type: object
                            type: array
                          provider:
                            description: The signing tool.
                            enum:
                            - cosign
                            - notation
                            type: string
                          secretRef:
                            description: A Secret with the trusted keys. Cosign's
                              must be named `*.pub`.
                            properties:
                              name:
                                description: Its name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                        type: object
                      version:
                        description: The exact version; never a range.
                        maxLength: 128
                        pattern: ^(0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){2}(-[-.0-9A-Za-z]+)?(\+[-.0-9A-Za-z]+)?$
                        type: string
                    required:
                    - version
                    type: object
                  dcgmExporter:
                    description: Exports GPU metrics. It is off unless enabled.
                    properties:
                      enabled:
                        description: Whether it is on.
                        type: boolean
                    type: object
                  extraValues:
                    description: Values that have no key here. The operator's own
                      stand under `gpu-operator`.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  mps:
                    description: Splits each GPU between at most 48 workloads with
                      NVIDIA's Multi-Process Service.
                    properties:
                      renameByDefault:
                        description: Advertises them as `nvidia.com/gpu.shared`.
                        type: boolean
                      replicas:
                        description: How many GPUs each one is advertised as.
                        maximum: 999999
                        minimum: 2
                        type: integer
                    required:
                    - replicas
                    type: object
                  shape:
                    description: What the nodes bring themselves.
                    enum:
                    - flatcar
                    - preinstalled
                    type: string
                  timeSlicing:
                    description: Lets workloads take turns on each GPU.
                    properties:
                      renameByDefault:
                        description: Advertises them as `nvidia.com/gpu.shared`.
                        type: boolean
                      replicas:
                        description: How many GPUs each one is advertised as.
                        maximum: 999999
                        minimum: 2
                        type: integer
                    required:
                    - replicas
                    type: object
                  valuesFrom:
                    description: Secrets and ConfigMaps that exist already and hold
                      more values, such as credentials.
                    items:
                      description: An entry of a HelmRelease's `valuesFrom`.
                      properties:
                        kind:
                          description: The kind of object.
                          enum:
                          - Secret
                          - ConfigMap
                          type: string
                        name:
                          description: Its name, in the release's namespace.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          type: string
                        optional:
                          description: Lets Flux go on if the object does not exist.
                          type: boolean
                        targetPath:
                          description: Takes the content as one value, to be set at
                            this dotted path.
                          type: string
                        valuesKey:
                          description: The key that holds the values.
                          pattern: ^[-._a-zA-Z0-9]{1,253}$
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    type: array
                required:
                - chart
                type: object
              pools:
                description: The GPU pools.
                items:
                  description: One GPU node pool. What is unset takes the default
                    of its chart version.
                  properties:
                    accelerator:
                      description: The GPU model.
                      enum:
                      - nvidia-l4
                      - nvidia-a10g
                      - nvidia-t4
                      - nvidia-l40s
                      type: string
                    chart:
                      description: The `gpu-node-pool` chart to install.
                      properties:
                        certSecretRef:
                          description: A Secret with `ca.crt`, or a client certificate,
                            for the registry.
                          properties:
                            name:
                              description: Its name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              type: string
                          required:
                          - name
                          type: object
                        digest:
                          description: The manifest's digest, which holds even if
                            the tag moves.
                          pattern: ^sha256:[0-9a-f]{64}$
                          type: string
                        insecure:
                          description: Allows plain HTTP. Without `certSecretRef`,
                            Flux also stops checking certificates.
                          type: boolean
                        provider:
                          description: The cloud whose identity logs in to the registry.
                          enum:
                          - generic
                          - aws
                          - azure
                          - gcp
                          type: string
                        secretRef:
                          description: A `dockerconfigjson` Secret with the registry's
                            login.
                          properties:
                            name:
                              description: Its name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              type: string
                          required:
                          - name
                          type: object
                        url:
                          description: The chart's repository, if it is not Giant
                            Swarm's.
                          pattern: ^oci://[-._:A-Za-z0-9\[\]]+(/[-._a-z0-9]+)+$
                          type: string
                        verify:
                          description: Has Flux verify the chart's signature.
                          properties:
                            matchOIDCIdentity:
                              description: The signers that keyless verification accepts;
                                any one suffices.
                              items:
                                description: A signer, as two Go regular expressions.
                                properties:
                                  issuer:
                                    description: Matches the certificate's issuer.
                                      Anchor it with `^` and `$`.
                                    type: string
                                  subject:
                                    description: Matches the certificate's subject.
                                      Anchor it with `^` and `$`.
                                    type: string
                                required:
                                - issuer
                                - subject
                                type: object
                              type: array
                            provider:
                              description: The signing tool.
                              enum:
                              - cosign
                              - notation
                              type: string
                            secretRef:
                              description: A Secret with the trusted keys. Cosign's
                                must be named `*.pub`.
                              properties:
                                name:
                                  description: Its name.
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                  type: string
                              required:
                              - name
                              type: object
                          type: object
                        version:
                          description: The exact version; never a range.
                          maxLength: 128
                          pattern: ^(0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){2}(-[-.0-9A-Za-z]+)?(\+[-.0-9A-Za-z]+)?$
                          type: string
                      required:
                      - version
                      type: object
                    consolidateAfter:
                      description: How long a node stays once it could be removed;
                        by default `10m`, or on newer charts `30m`.
                      pattern: ^(([0-9]+[smh])+|Never)$
                      type: string
                    consolidationPolicy:
                      description: Which nodes Karpenter removes. The chart has it
                        from 0.7.7 on.
                      enum:
                      - WhenEmpty
                      - WhenEmptyOrUnderutilized
                      type: string
                    extraValues:
                      description: Values that have no key here, laid out as in the
                        chart's values file.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    kubernetesVersion:
                      description: The nodes' Kubernetes version. It follows from
                        the image, and must agree with it.
                      pattern: ^v?1(\.(0|[1-9][0-9]*)){2}$
                      type: string
                    limits:
                      additionalProperties:
                        pattern: ^([0-9]+\.?[0-9]*|\.[0-9]+)(m|[kMGTPE]|[KMGTPE]i|[eE][-+]?[0-9]+)?$
                        x-kubernetes-int-or-string: true
                      description: Other limits across all nodes, such as `cpu` and
                        `memory`.
                      type: object
                    machineImage:
                      description: The image that the nodes boot.
                      pattern: ^flatcar-[a-z]+-[.0-9]+-kube-[.0-9]+-tooling-[.0-9]+(-[-.A-Za-z0-9]+)?-gs$
                      type: string
                    maxGpus:
                      description: The most GPUs across all nodes.
                      maximum: 999999
                      minimum: 1
                      type: integer
                    minSize:
                      description: The fewest nodes, which is always 0.
                      maximum: 0
                      minimum: 0
                      type: integer
                    name:
                      description: The pool's name within the cluster.
                      pattern: ^[a-z0-9][-a-z0-9]{3,18}[a-z0-9]$
                      type: string
                    nvidiaDriver:
                      description: How a node gets its driver.
                      properties:
                        baseURL:
                          description: A directory to download the driver from, where
                            Flatcar's release server is out of reach. The chart has
                            it from 0.6.0 on.
                          pattern: ^((https?|s3)://[-._~:/+=@%A-Za-z0-9\[\]]+)?$
                          type: string
                        branch:
                          description: The branch of the downloaded driver. The chart
                            has it from 0.6.0 on.
                          pattern: ^[0-9]{3}(-open)?$
                          x-kubernetes-int-or-string: true
                        source:
                          description: Whether the driver is downloaded or compiled.
                            The chart has it from 0.6.0 on.
                          enum:
                          - flatcar-sysext
                          - image-build
                          type: string
                      type: object
                    prefetchImages:
                      description: Images that a node pulls while it boots. The chart
                        has it from 0.8.0 on.
                      items:
                        pattern: ^[A-Za-z0-9][-._/:@+A-Za-z0-9]*$
                        type: string
                      type: array
                    prewarm:
                      description: Launches a first node at install.
                      properties:
                        enabled:
                          description: Holds one GPU with a placeholder Job. It works
                            only on the management cluster itself. The chart has it
                            from 0.4.0 on.
                          type: boolean
                        holdMinutes:
                          description: How long the placeholder waits for a workload.
                            The chart has it from 0.4.0 on.
                          maximum: 1440
                          minimum: 1
                          type: integer
                        image:
                          description: The placeholder's image, which needs only `sleep`.
                            The chart has it from 0.4.0 on.
                          pattern: ^[A-Za-z0-9][-._/:@+A-Za-z0-9]*$
                          type: string
                        priorityClassName:
                          description: An existing PriorityClass with a negative value,
                            so that any workload evicts the placeholder. The chart
                            has it from 0.4.1 on.
                          maxLength: 253
                          pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                          type: string
                      type: object
                    sizes:
                      description: The instance sizes that Karpenter may launch.
                      items:
                        description: An instance size.
                        enum:
                        - xlarge
                        - 2xlarge
                        - 4xlarge
                        - 8xlarge
                        - 12xlarge
                        - 16xlarge
                        - 24xlarge
                        - 48xlarge
                        - metal
                        type: string
                      type: array
                    valuesFrom:
                      description: Secrets and ConfigMaps that exist already and hold
                        more values, such as credentials.
                      items:
                        description: An entry of a HelmRelease's `valuesFrom`.
                        properties:
                          kind:
                            description: The kind of object.
                            enum:
                            - Secret
                            - ConfigMap
                            type: string
                          name:
                            description: Its name, in the release's namespace.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                            type: string
                          optional:
                            description: Lets Flux go on if the object does not exist.
                            type: boolean
                          targetPath:
                            description: Takes the content as one value, to be set
                              at this dotted path.
                            type: string
                          valuesKey:
                            description: The key that holds the values.
                            pattern: ^[-._a-zA-Z0-9]{1,253}$
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                      type: array
                    volumes:
                      description: A node's disks.
                      properties:
                        lib:
                          description: The size of `/var/lib` on EBS.
                          pattern: ^[1-9][0-9]*(Gi|G|Ti|T)$
                          type: string
                        libIops:
                          description: The IOPS of `/var/lib` on EBS. The chart has
                            it from 0.4.0 on.
                          maximum: 16000
                          minimum: 3000
                          type: integer
                        libSource:
                          description: Where `/var/lib`, and with it every container
                            image, lives. The chart has it from 0.7.0 on.
                          enum:
                          - instance-store
                          - ebs
                          type: string
                        libThroughput:
                          description: The throughput of `/var/lib` on EBS in MiB/s,
                            at most a quarter of its IOPS. The chart has it from 0.4.0
                            on.
                          maximum: 1000
                          minimum: 125
                          type: integer
                        log:
                          description: The size of `/var/log`.
                          pattern: ^[1-9][0-9]*(Gi|G|Ti|T)$
                          type: string
                        root:
                          description: The size of the root volume.
                          pattern: ^[1-9][0-9]*(Gi|G|Ti|T)$
                          type: string
                      type: object
                    zones:
                      description: The availability zones; empty for all of the cluster's.
                        The chart has it from 0.5.0 on.
                      items:
                        pattern: ^[a-z]+(-[a-z]+)+-[0-9]+([a-z]|(-[a-z0-9]+)+)$
                        type: string
                      type: array
                  required:
                  - name
                  - machineImage
                  - chart
                  type: object
                type: array
              release:
                description: How Flux handles the releases.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations for every object.
                    type: object
                  dependsOn:
                    description: Has the operator wait for the pools, and serving
                      for the operator, through Flux's `dependsOn`.
                    type: boolean
                  driftDetection:
                    description: Whether Flux looks for edits to the rendered objects.
                    properties:
                      mode:
                        description: What Flux does about an edit.
                        enum:
                        - enabled
                        - warn
                        - disabled
                        type: string
                    required:
                    - mode
                    type: object
                  fluxVersion:
                    description: The Flux version on the management cluster. From
                      2.7 on, a failed install is retried without an uninstall.
                    pattern: ^v?[0-9]+\.[0-9]+(\.[0-9]+)?$
                    type: string
                  interval:
                    description: How often Flux reconciles.
                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                    type: string
                  labels:
                    additionalProperties:
                      pattern: ^([A-Za-z0-9]([-._A-Za-z0-9]{0,61}[A-Za-z0-9])?)?$
                      type: string
                    description: More labels for every object.
                    type: object
                  managedBy:
                    description: The `app.kubernetes.io/managed-by` label, by which
                      the live commands know their own objects.
                    pattern: ^([A-Za-z0-9]([-._A-Za-z0-9]{0,61}[A-Za-z0-9])?)?$
                    type: string
                  serviceAccountName:
                    description: The account that Flux installs as; empty for none.
                    maxLength: 253
                    pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                    type: string
                  suspend:
                    description: Stops Flux from reconciling the HelmReleases.
                    type: boolean
                  timeout:
                    description: How long Helm may take for one action.
                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                    type: string
                type: object
              serving:
                description: Adds model serving, as the release `<cluster>-agent-platform`.
                properties:
                  cache:
                    description: Keeps downloaded models on a volume, which is billed.
                    type: boolean
                  cacheClaim:
                    description: The cache's claim.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                  certificateIssuer:
                    description: The ClusterIssuer of the gateway's certificate.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                  chart:
                    description: The `agent-platform` chart, 4.85.0 or later.
                    properties:
                      certSecretRef:
                        description: A Secret with `ca.crt`, or a client certificate,
                          for the registry.
                        properties:
                          name:
                            description: Its name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      digest:
                        description: The manifest's digest, which holds even if the
                          tag moves.
                        pattern: ^sha256:[0-9a-f]{64}$
                        type: string
                      insecure:
                        description: Allows plain HTTP. Without `certSecretRef`, Flux
                          also stops checking certificates.
                        type: boolean
                      provider:
                        description: The cloud whose identity logs in to the registry.
                        enum:
                        - generic
                        - aws
                        - azure
                        - gcp
                        type: string
                      secretRef:
                        description: A `dockerconfigjson` Secret with the registry's
                          login.
                        properties:
                          name:
                            description: Its name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      url:
                        description: The chart's repository, if it is not Giant Swarm's.
                        pattern: ^oci://[-._:A-Za-z0-9\[\]]+(/[-._a-z0-9]+)+$
                        type: string
                      verify:
                        description: Has Flux verify the chart's signature.
                        properties:
                          matchOIDCIdentity:
                            description: The signers that keyless verification accepts;
                              any one suffices.
                            items:
                              description: A signer, as two Go regular expressions.
                              properties:
                                issuer:
                                  description: Matches the certificate's issuer. Anchor
                                    it with `^` and `$`.
                                  type: string
                                subject:
                                  description: Matches the certificate's subject.
                                    Anchor it with `^` and `$`.
                                  type: string
                              required:
                              - issuer
                              - subject
                              type: object
                            type: array
                          provider:
                            description: The signing tool.
                            enum:
                            - cosign
                            - notation
                            type: string
                          secretRef:
                            description: A Secret with the trusted keys. Cosign's
                              must be named `*.pub`.
                            properties:
                              name:
                                description: Its name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                        type: object
                      version:
                        description: The exact version; never a range.
                        maxLength: 128
                        pattern: ^(0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){2}(-[-.0-9A-Za-z]+)?(\+[-.0-9A-Za-z]+)?$
                        type: string
                    required:
                    - version
                    type: object
                  domain:
                    description: The domain below which models answer, if it is not
                      `<cluster>.<baseDomain>`.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                  extraValues:
                    description: Values that have no key here.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  gatewayApiCrds:
                    description: Installs the Gateway API's CRDs, for a cluster without
                      them. It needs chart 4.117.0.
                    type: boolean
                  gpuPool:
                    description: How models are placed on the pools.
                    properties:
                      nodeSelector:
                        additionalProperties:
                          maxLength: 63
                          type: string
                        description: Labels that a model's node must have. A cluster's
                          only pool is selected without this.
                        type: object
                      taint:
                        description: The taint of the GPU nodes.
                        properties:
                          effect:
                            description: The effect; empty to tolerate any.
                            enum:
                            - NoSchedule
                            - PreferNoSchedule
                            - NoExecute
                            - ""
                            type: string
                          key:
                            description: The key; empty to tolerate nothing.
                            pattern: ^[-._/A-Za-z0-9]*$
                            type: string
                          value:
                            description: The value; empty to tolerate any.
                            pattern: ^([A-Za-z0-9]([-._A-Za-z0-9]{0,61}[A-Za-z0-9])?)?$
                            type: string
                        type: object
                    type: object
                  identity:
                    description: Who may call the models.
                    properties:
                      clientId:
                        description: The client's id.
                        type: string
                      existingSecret:
                        description: The Secret that holds the client's secret.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                      issuerUrl:
                        description: The issuer.
                        pattern: ^https?://[-._~:/+=A-Za-z0-9\[\]]+$
                        type: string
                    required:
                    - issuerUrl
                    - clientId
                    type: object
                  jwks:
                    description: Where the gateway gets the issuer's keys. On the
                      management cluster it defaults to Dex's Service.
                    properties:
                      host:
                        description: The host.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                      port:
                        description: The port.
                        maximum: 65535
                        minimum: 1
                        type: integer
                    required:
                    - host
                    - port
                    type: object
                  platformNamespace:
                    description: On the management cluster, the namespace of the platform's
                      own release, which may reach the models.
                    pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                    type: string
                  tlsSecretName:
                    description: An existing certificate's Secret, instead of the
                      issuer.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                  valuesFrom:
                    description: Secrets and ConfigMaps that exist already and hold
                      more values, such as credentials.
                    items:
                      description: An entry of a HelmRelease's `valuesFrom`.
                      properties:
                        kind:
                          description: The kind of object.
                          enum:
                          - Secret
                          - ConfigMap
                          type: string
                        name:
                          description: Its name, in the release's namespace.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          type: string
                        optional:
                          description: Lets Flux go on if the object does not exist.
                          type: boolean
                        targetPath:
                          description: Takes the content as one value, to be set at
                            this dotted path.
                          type: string
                        valuesKey:
                          description: The key that holds the values.
                          pattern: ^[-._a-zA-Z0-9]{1,253}$
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    type: array
                required:
                - chart
                - identity
                type: object
            required:
            - cluster
            - pools
            type: object
          status:
            description: The state of a composite's pools and companions.
            properties:
              ceilingPerMonthUSD:
                description: The sum of the pools' ceilings, if each has one.
                type: number
              companions:
                description: The GPU operator and the serving slice, as far as the
                  composite has them.
                items:
                  description: The state of one pool or companion of a composite.
                  properties:
                    ceilingPerMonthUSD:
                      description: The most that a pool's nodes can cost in a month.
                      type: number
                    costNote:
                      description: What a pool's ceiling leaves out, or why it has
                        none.
                      type: string
                    digest:
                      description: The chart's digest, if that is pinned.
                      type: string
                    heldBack:
                      description: A change that is not made until the composite consents
                        to it.
                      properties:
                        fingerprint:
                          description: To consent, put this into the composite's annotation
                            `gpu-pool-composer/consent`.
                          type: string
                        reasons:
                          description: What the change would do.
                          items:
                            type: string
                          type: array
                      required:
                      - fingerprint
                      - reasons
                      type: object
                    message:
                      description: What it waits for, or Flux's message.
                      type: string
                    name:
                      description: The name of its release.
                      type: string
                    ready:
                      description: Whether Flux has released the pinned chart with
                        the values that the composite asks for.
                      type: boolean
                    runningVersion:
                      description: The version of the chart that Helm has deployed,
                        if any.
                      type: string
                    stalled:
                      description: Whether Flux has given up, until something changes.
                      type: boolean
                    version:
                      description: The tag of the chart that is pinned.
                      type: string
                  required:
                  - name
                  - ready
                  - stalled
                  - message
                  - version
                  type: object
                type: array
              observedGeneration:
                description: The composite's generation that this is about. A refused
                  one leaves the status as it was.
                minimum: 0
                type: integer
              pools:
                description: Each pool. A removed one is among them until its release
                  is gone.
                items:
                  description: The state of one pool or companion of a composite.
                  properties:
                    ceilingPerMonthUSD:
                      description: The most that a pool's nodes can cost in a month.
                      type: number
                    costNote:
                      description: What a pool's ceiling leaves out, or why it has
                        none.
                      type: string
                    digest:
                      description: The chart's digest, if that is pinned.
                      type: string
                    heldBack:
                      description: A change that is not made until the composite consents
                        to it.
                      properties:
                        fingerprint:
                          description: To consent, put this into the composite's annotation
                            `gpu-pool-composer/consent`.
                          type: string
                        reasons:
                          description: What the change would do.
                          items:
                            type: string
                          type: array
                      required:
                      - fingerprint
                      - reasons
                      type: object
                    message:
                      description: What it waits for, or Flux's message.
                      type: string
                    name:
                      description: The name of its release.
                      type: string
                    ready:
                      description: Whether Flux has released the pinned chart with
                        the values that the composite asks for.
                      type: boolean
                    runningVersion:
                      description: The version of the chart that Helm has deployed,
                        if any.
                      type: string
                    stalled:
                      description: Whether Flux has given up, until something changes.
                      type: boolean
                    version:
                      description: The tag of the chart that is pinned.
                      type: string
                  required:
                  - name
                  - ready
                  - stalled
                  - message
                  - version
                  type: object
                type: array
            type: object
        type: object
    served: true
