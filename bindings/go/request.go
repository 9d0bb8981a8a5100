package gpupool

// Request is one cluster and its GPU pools. What is nil or empty is unset, and takes its default.
type Request struct {
	// The cluster that the pools join.
	Cluster Cluster `json:"cluster"`
	// The GPU pools.
	Pools []Pool `json:"pools"`
	// Adds the GPU operator, as the release <cluster>-gpu-operator.
	Operator *Operator `json:"operator,omitzero"`
	// How Flux handles the releases.
	Release *Release `json:"release,omitzero"`
	// Adds model serving, as the release <cluster>-agent-platform.
	Serving *Serving `json:"serving,omitzero"`
}

// Cluster holds the facts of the cluster that the pools join.
type Cluster struct {
	// The name of the Cluster object.
	Name string `json:"name"`
	// The organization that owns the cluster.
	Organization string `json:"organization"`
	// The installation's base domain.
	BaseDomain string `json:"baseDomain"`
	// The management cluster's name.
	ManagementCluster string `json:"managementCluster"`
	// The Kubernetes version that the control plane runs. No pool may be newer, or more than three minors older.
	ControlPlaneVersion string `json:"controlPlaneVersion"`
	// The cluster's Cilium settings.
	Cilium *Cilium `json:"cilium,omitzero"`
	// The registry of the pause image.
	ContainerRegistry string `json:"containerRegistry,omitzero"`
	// The cluster's kubelet settings.
	Kubelet *Kubelet `json:"kubelet,omitzero"`
	// The Cluster's namespace, if it is not org-<organization>.
	Namespace string `json:"namespace,omitzero"`
	// The Cluster's API version in the owner reference.
	OwnerAPIVersion string `json:"ownerApiVersion,omitzero"`
	// The nodes' HTTP proxy.
	Proxy *Proxy `json:"proxy,omitzero"`
	// The login for each registry. It goes into each pool's Secret; known charts do not read it.
	RegistryCredentials map[string]RegistryCredential `json:"registryCredentials,omitzero"`
	// The mirrors of each registry, in the order in which they are tried.
	RegistryMirrors map[string][]string `json:"registryMirrors,omitzero"`
	// Whether the nodes join Teleport. From chart 0.7.2 on they always do.
	Teleport *Switch `json:"teleport,omitzero"`
	// The Cluster's uid. With it, the objects are deleted with the cluster.
	UID string `json:"uid,omitzero"`
}

// Cilium holds the cluster's Cilium settings.
type Cilium struct {
	// How pods get their addresses. One of: kubernetes, eni.
	IPAMMode string `json:"ipamMode,omitzero"`
}

// Kubelet holds the cluster's kubelet settings.
type Kubelet struct {
	// The most pods on one node.
	MaxPods *int `json:"maxPods,omitzero"`
}

// Proxy is the HTTP proxy of a cluster's nodes.
type Proxy struct {
	// Sends containerd, the kubelet and the bootstrap through the proxy.
	Enabled *bool `json:"enabled,omitzero"`
	// The proxy for HTTP. With a password in it, it goes into the pool's Secret.
	HTTPProxy Credential `json:"httpProxy,omitzero"`
	// The proxy for HTTPS. With a password in it, it goes into the pool's Secret.
	HTTPSProxy Credential `json:"httpsProxy,omitzero"`
	// Everything that is reached directly, the cluster's own domain and CIDR blocks included.
	NoProxy string `json:"noProxy,omitzero"`
}

// RegistryCredential is the login for one registry.
type RegistryCredential struct {
	// username:password in base64.
	Auth Credential `json:"auth,omitzero"`
	// The password.
	Password Credential `json:"password,omitzero"`
	// The user name.
	Username Credential `json:"username,omitzero"`
}

// Switch turns something on or off.
type Switch struct {
	// Whether it is on.
	Enabled *bool `json:"enabled,omitzero"`
}

// Pool is one GPU node pool. What is unset takes the default of its chart version.
type Pool struct {
	// The pool's name within the cluster.
	Name string `json:"name"`
	// The image that the nodes boot.
	MachineImage string `json:"machineImage"`
	// The gpu-node-pool chart to install.
	Chart Chart `json:"chart"`
	// The GPU model. One of: nvidia-l4, nvidia-a10g, nvidia-t4, nvidia-l40s.
	Accelerator string `json:"accelerator,omitzero"`
	// How long a node stays once it could be removed.
	ConsolidateAfter string `json:"consolidateAfter,omitzero"`
	// Which nodes Karpenter removes. The chart has it from 0.7.7 on. One of: WhenEmpty, WhenEmptyOrUnderutilized.
	ConsolidationPolicy string `json:"consolidationPolicy,omitzero"`
	// Values that have no key here, laid out as in the chart's values file.
	ExtraValues Object `json:"extraValues,omitzero"`
	// The nodes' Kubernetes version. It follows from the image, and must agree with it.
	KubernetesVersion string `json:"kubernetesVersion,omitzero"`
	// Other limits across all nodes, such as cpu and memory.
	Limits map[string]string `json:"limits,omitzero"`
	// The most GPUs across all nodes.
	MaxGPUs *int `json:"maxGpus,omitzero"`
	// The fewest nodes, which is always 0.
	MinSize *int `json:"minSize,omitzero"`
	// How a node gets its driver.
	NvidiaDriver *NvidiaDriver `json:"nvidiaDriver,omitzero"`
	// Images that a node pulls while it boots. The chart has it from 0.8.0 on.
	PrefetchImages []string `json:"prefetchImages,omitzero"`
	// Launches a first node at install.
	Prewarm *Prewarm `json:"prewarm,omitzero"`
	// The instance sizes that Karpenter may launch.
	Sizes []string `json:"sizes,omitzero"`
	// Secrets and ConfigMaps that exist already and hold more values, such as credentials.
	ValuesFrom []ValuesReference `json:"valuesFrom,omitzero"`
	// A node's disks.
	Volumes *Volumes `json:"volumes,omitzero"`
	// The availability zones; empty for all of the cluster's. The chart has it from 0.5.0 on.
	Zones []string `json:"zones,omitzero"`
}

// Chart is one exact chart, and how Flux gets it.
type Chart struct {
	// The exact version; never a range.
	Version string `json:"version"`
	// A Secret with ca.crt, or a client certificate, for the registry.
	CertSecretRef *LocalReference `json:"certSecretRef,omitzero"`
	// The manifest's digest, which holds even if the tag moves.
	Digest string `json:"digest,omitzero"`
	// Allows plain HTTP. Without certSecretRef, Flux also stops checking certificates.
	Insecure *bool `json:"insecure,omitzero"`
	// The cloud whose identity logs in to the registry. One of: generic, aws, azure, gcp.
	Provider string `json:"provider,omitzero"`
	// A dockerconfigjson Secret with the registry's login.
	SecretRef *LocalReference `json:"secretRef,omitzero"`
	// The chart's repository, if it is not Giant Swarm's.
	URL string `json:"url,omitzero"`
	// Has Flux verify the chart's signature.
	Verify *Verify `json:"verify,omitzero"`
}

// LocalReference names an object in the same namespace.
type LocalReference struct {
	// Its name.
	Name string `json:"name"`
}

// Verify says how Flux verifies a chart's signature.
type Verify struct {
	// The signers that keyless verification accepts; any one suffices.
	MatchOIDCIdentity []OIDCIdentity `json:"matchOIDCIdentity,omitzero"`
	// The signing tool. One of: cosign, notation.
	Provider string `json:"provider,omitzero"`
	// A Secret with the trusted keys. Cosign's must be named *.pub.
	SecretRef *LocalReference `json:"secretRef,omitzero"`
}

// OIDCIdentity is a signer, as two regular expressions.
type OIDCIdentity struct {
	// Matches the certificate's issuer. Anchor it with ^ and $.
	Issuer string `json:"issuer"`
	// Matches the certificate's subject. Anchor it with ^ and $.
	Subject string `json:"subject"`
}

// NvidiaDriver says how a node gets its driver.
type NvidiaDriver struct {
	// A directory to download the driver from, where Flatcar's release server is out of reach. The chart has it from
	// 0.6.0 on.
	BaseURL string `json:"baseURL,omitzero"`
	// The branch of the downloaded driver. The chart has it from 0.6.0 on.
	Branch string `json:"branch,omitzero"`
	// Whether the driver is downloaded or compiled. The chart has it from 0.6.0 on. One of: flatcar-sysext, image-
	// build.
	Source string `json:"source,omitzero"`
}

// Prewarm launches a first node when the pool is installed.
type Prewarm struct {
	// Holds one GPU with a placeholder Job. It works only on the management cluster itself. The chart has it from
	// 0.4.0 on.
	Enabled *bool `json:"enabled,omitzero"`
	// How long the placeholder waits for a workload. The chart has it from 0.4.0 on.
	HoldMinutes *int `json:"holdMinutes,omitzero"`
	// The placeholder's image, which needs only sleep. The chart has it from 0.4.0 on.
	Image string `json:"image,omitzero"`
	// An existing PriorityClass with a negative value, so that any workload evicts the placeholder. The chart has it
	// from 0.4.1 on.
	PriorityClassName string `json:"priorityClassName,omitzero"`
}

// ValuesReference is an entry of a HelmRelease's valuesFrom.
type ValuesReference struct {
	// The kind of object. One of: Secret, ConfigMap.
	Kind string `json:"kind"`
	// Its name, in the release's namespace.
	Name string `json:"name"`
	// Goes on without it if it does not exist.
	Optional *bool `json:"optional,omitzero"`
	// Takes the content as one value, to be set at this dotted path.
	TargetPath string `json:"targetPath,omitzero"`
	// The key that holds the values.
	ValuesKey string `json:"valuesKey,omitzero"`
}

// Volumes are a node's disks.
type Volumes struct {
	// The size of /var/lib on EBS.
	Lib string `json:"lib,omitzero"`
	// The IOPS of /var/lib on EBS. The chart has it from 0.4.0 on.
	LibIOPS *int `json:"libIops,omitzero"`
	// Where /var/lib, and with it every container image, lives. The chart has it from 0.7.0 on. One of: instance-
	// store, ebs.
	LibSource string `json:"libSource,omitzero"`
	// The throughput of /var/lib on EBS in MiB/s, at most a quarter of its IOPS. The chart has it from 0.4.0 on.
	LibThroughput *int `json:"libThroughput,omitzero"`
	// The size of /var/log.
	Log string `json:"log,omitzero"`
	// The size of the root volume.
	Root string `json:"root,omitzero"`
}

// Operator is NVIDIA's GPU operator.
type Operator struct {
	// Giant Swarm's gpu-operator chart.
	Chart Chart `json:"chart"`
	// Exports GPU metrics. It is off unless enabled.
	DCGMExporter *Switch `json:"dcgmExporter,omitzero"`
	// Values that have no key here. The operator's own stand under gpu-operator.
	ExtraValues Object `json:"extraValues,omitzero"`
	// Splits each GPU between at most 48 workloads with NVIDIA's Multi-Process Service.
	MPS *Sharing `json:"mps,omitzero"`
	// What the nodes bring themselves. One of: flatcar, preinstalled.
	Shape string `json:"shape,omitzero"`
	// Lets workloads take turns on each GPU.
	TimeSlicing *Sharing `json:"timeSlicing,omitzero"`
}

// Sharing puts several workloads on one GPU.
type Sharing struct {
	// How many GPUs each one is advertised as.
	Replicas int `json:"replicas"`
	// Advertises them as nvidia.com/gpu.shared.
	RenameByDefault *bool `json:"renameByDefault,omitzero"`
}

// Release says how Flux handles the releases of a request.
type Release struct {
	// Annotations for every object.
	Annotations map[string]string `json:"annotations,omitzero"`
	// Has the operator wait for the pools, and serving for the operator, through Flux's dependsOn.
	DependsOn *bool `json:"dependsOn,omitzero"`
	// Whether Flux looks for edits to the rendered objects.
	DriftDetection *DriftDetection `json:"driftDetection,omitzero"`
	// The Flux version on the management cluster. From 2.7 on, a failed install is retried without an uninstall.
	FluxVersion string `json:"fluxVersion,omitzero"`
	// How often Flux reconciles.
	Interval string `json:"interval,omitzero"`
	// More labels for every object.
	Labels map[string]string `json:"labels,omitzero"`
	// The app.kubernetes.io/managed-by label, by which the live commands know their own objects.
	ManagedBy string `json:"managedBy,omitzero"`
	// The account that Flux installs as; empty for none.
	ServiceAccountName *string `json:"serviceAccountName,omitzero"`
	// Stops Flux from reconciling the HelmReleases.
	Suspend *bool `json:"suspend,omitzero"`
	// How long Helm may take for one action.
	Timeout string `json:"timeout,omitzero"`
}

// DriftDetection is Flux's drift detection.
type DriftDetection struct {
	// What Flux does about an edit. One of: enabled, warn, disabled.
	Mode string `json:"mode"`
}

// Serving is the serving slice of the agent platform.
type Serving struct {
	// The agent-platform chart, 4.85.0 or later.
	Chart Chart `json:"chart"`
	// Who may call the models.
	Identity Identity `json:"identity"`
	// Keeps downloaded models on a volume, which is billed.
	Cache *bool `json:"cache,omitzero"`
	// The cache's claim.
	CacheClaim string `json:"cacheClaim,omitzero"`
	// The ClusterIssuer of the gateway's certificate.
	CertificateIssuer string `json:"certificateIssuer,omitzero"`
	// The domain below which models answer, if it is not <cluster>.<baseDomain>.
	Domain string `json:"domain,omitzero"`
	// Values that have no key here.
	ExtraValues Object `json:"extraValues,omitzero"`
	// Installs the Gateway API's CRDs, for a cluster without them. It needs chart 4.117.0.
	GatewayAPICRDs *bool `json:"gatewayApiCrds,omitzero"`
	// How models are placed on the pools.
	GPUPool *GPUPool `json:"gpuPool,omitzero"`
	// Where the gateway gets the issuer's keys. On the management cluster it defaults to Dex's Service.
	JWKS *JWKS `json:"jwks,omitzero"`
	// On the management cluster, the namespace of the platform's own release, which may reach the models.
	PlatformNamespace string `json:"platformNamespace,omitzero"`
	// An existing certificate's Secret, instead of the issuer.
	TLSSecretName string `json:"tlsSecretName,omitzero"`
}

// Identity is the platform's OpenID Connect client.
type Identity struct {
	// The issuer.
	IssuerURL string `json:"issuerUrl"`
	// The client's id.
	ClientID string `json:"clientId"`
	// The Secret that holds the client's secret.
	ExistingSecret string `json:"existingSecret,omitzero"`
}

// GPUPool is the taint that models tolerate and the nodes that they select.
type GPUPool struct {
	// Labels that a model's node must have. A cluster's only pool is selected without this.
	NodeSelector map[string]string `json:"nodeSelector,omitzero"`
	// The taint of the GPU nodes.
	Taint *Taint `json:"taint,omitzero"`
}

// Taint is a taint to tolerate.
type Taint struct {
	// The effect; empty to tolerate any. One of: NoSchedule, PreferNoSchedule, NoExecute, "".
	Effect *string `json:"effect,omitzero"`
	// The key; empty to tolerate nothing.
	Key *string `json:"key,omitzero"`
	// The value; empty to tolerate any.
	Value string `json:"value,omitzero"`
}

// JWKS says where an issuer's keys are served.
type JWKS struct {
	// The host.
	Host string `json:"host"`
	// The port.
	Port int `json:"port"`
}
