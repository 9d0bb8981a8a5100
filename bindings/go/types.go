// Code generated from schemas/api.schema.json by "go generate". DO NOT EDIT.

package gpupool

import "encoding/json"

// About: The things on a cluster that a finding names, for a program that shows them or acts on them.
type About struct {
	// Claims of the model cache.
	Claims []NamedClaim `json:"claims,omitempty"`
	// Served models.
	Models []string `json:"models,omitempty"`
	// Nodes. One that has not joined yet goes by its NodeClaim's name.
	Nodes []string `json:"nodes,omitempty"`
	// Pools, by their full names.
	Pools []string `json:"pools,omitempty"`
	// Availability zones.
	Zones []string `json:"zones,omitempty"`
}

// The values of Accelerator.
const (
	AcceleratorNvidiaL4   = "nvidia-l4"
	AcceleratorNvidiaA10g = "nvidia-a10g"
	AcceleratorNvidiaT4   = "nvidia-t4"
	AcceleratorNvidiaL40s = "nvidia-l40s"
)

// Accelerator: A GPU model that the chart offers, with its instance types.
type Accelerator struct {
	// Its name in a request. One of "nvidia-l4", "nvidia-a10g", "nvidia-t4", "nvidia-l40s".
	Name string `json:"name"`
	// The EC2 instance family.
	Family string `json:"family"`
	// The family's instance types.
	Instances []Instance `json:"instances"`
}

// Action: What happens to an object.
type Action string

// The values of Action.
const (
	ActionCreate Action = "create"
	ActionUpdate Action = "update"
	ActionDelete Action = "delete"
)

// AddedVultrPool: A VultrCluster manifest with one more pool.
type AddedVultrPool struct {
	// The file, in which all else is as it was.
	Content []byte `json:"content"`
	// The modelServing.gpuPool that places models on the new pool.
	GPUPool GPUPool `json:"gpuPool"`
	// What may not work as meant.
	Warnings []Finding `json:"warnings"`
}

// Allowance: An error that one call may allow.
type Allowance string

// The values of Allowance.
const (
	AllowanceNotOffered        Allowance = "not-offered"
	AllowanceReleaseTooOld     Allowance = "release-too-old"
	AllowanceChartTooOld       Allowance = "chart-too-old"
	AllowanceGPUsRenamed       Allowance = "gpus-renamed"
	AllowanceCredentialExposed Allowance = "credential-exposed"
	AllowanceMayReplaceNodes   Allowance = "may-replace-nodes"
	AllowanceOrphansNodes      Allowance = "orphans-nodes"
	AllowanceNotSeen           Allowance = "not-seen"
)

// ApplyResult: What a call has written, and whether that is all.
type ApplyResult struct {
	// The objects that change.
	Objects []ObjectPlan `json:"objects"`
	// Every pool of either state.
	Pools []PoolPlan `json:"pools"`
	// The warnings about the new state, and the faults of the old one as warnings.
	Findings []Finding `json:"findings"`
	// How many pools it covers.
	Checked Checked `json:"checked"`
	// Whether a gate must stop it whatever its impact: it has the warning cannot-tell, stale-digest or
	// companion-removed, and that is not allowed.
	NeedsReview bool `json:"needsReview"`
	// Whether the call has stopped after a write. findings says why, objects has what was written, and pending the
	// rest. The same call goes on from there.
	Partial bool `json:"partial"`
	// The pools of the live cluster that apply leaves as they are, since no request has them.
	LeftAlone []string `json:"leftAlone,omitempty"`
	// How such a call goes on. It is unfinished while this is set.
	NextStep string `json:"nextStep,omitempty"`
	// The changes that a partial live call has not made yet.
	Pending []ObjectPlan `json:"pending,omitempty"`
	// What a deletion leaves behind if it exists, because it could not be read.
	Unseen []string `json:"unseen,omitempty"`
}

// BootstrapChange: A part of the bootstrap that differs.
type BootstrapChange struct {
	// Such as file /etc/teleport.yaml or preKubeadmCommands.
	Part string `json:"part"`
	// The lines that go, after - , and those that come, after + . They are decoded, and lack the pool's masked
	// values. A remark stands in brackets.
	Lines []string `json:"lines"`
}

// Build: A folder to build. Write its files into an empty folder, and run the tool there.
type Build struct {
	// Builds with one id have the same output, in whichever repository.
	ID string `json:"id"`
	// The folder to build, among the files.
	Folder string `json:"folder"`
	// The files, whose names are relative and have no ... They name no remote base.
	Files []File `json:"files"`
	// The Flux Kustomization to give to Flux. Its name is build.
	FluxKustomization string `json:"fluxKustomization"`
	// Whether only Flux can build it. Otherwise kustomize gives the same objects.
	NeedsFlux bool `json:"needsFlux"`
}

// Built: What a build gave.
type Built struct {
	// The build's id.
	ID string `json:"id"`
	// Why there is no output.
	Failure string `json:"failure,omitzero"`
	// What the tool printed.
	Output []byte `json:"output,omitzero"`
	// Whether the tool has run, and the failure is its own. Flux would then fail too.
	Refused *bool `json:"refused,omitzero"`
}

// CacheClaim: A volume that keeps downloaded models.
type CacheClaim struct {
	// The claim's name.
	Name string `json:"name"`
	// The serving namespace, in which it lies. The default is "".
	Namespace string `json:"namespace"`
	// Whether it was seen to exist.
	Exists bool `json:"exists"`
	// Why there is no price.
	PriceNote string `json:"priceNote,omitempty"`
	// What it costs, whether or not a node runs.
	PricePerMonthUSD *float64 `json:"pricePerMonthUSD,omitempty"`
	// Its size.
	SizeGiB *float64 `json:"sizeGiB,omitempty"`
	// The zone of its volume, once it is bound.
	Zone string `json:"zone,omitempty"`
}

// CacheRefusal: Why the model cache stands in the way. It has either one claim or several.
type CacheRefusal struct {
	// The pool's zones.
	Zones []string `json:"zones"`
	// What to do.
	Remedies []string `json:"remedies"`
	// The one claim.
	Claim *NamedClaim `json:"claim,omitempty"`
	// Its name.
	ClaimName string `json:"claimName,omitempty"`
	// Its zone.
	ClaimZone string `json:"claimZone,omitempty"`
	// The several claims.
	Claims []NamedClaim `json:"claims,omitempty"`
}

// CacheSetting: Whether models are kept on a volume, and what that costs.
type CacheSetting struct {
	// Whether the cache is on.
	Enabled bool `json:"enabled"`
	// Whether that exists already.
	Exists bool `json:"exists"`
	// Its size, such as 100Gi.
	Capacity string `json:"capacity,omitempty"`
	// Its claim, as <namespace>/<name>.
	Claim string `json:"claim,omitempty"`
	// What it costs.
	MonthlyPriceUSD *float64 `json:"monthlyPriceUSD,omitempty"`
	// Why there is no price.
	PriceNote string `json:"priceNote,omitempty"`
}

// Change: One value that differs. A list counts as one value.
type Change struct {
	// Its path in the object. It leads on into a text that holds a document.
	Path string `json:"path"`
	// What it becomes, unless it is removed. A masked value reads <redacted>.
	New json.RawMessage `json:"new,omitempty"`
	// What it was, unless it is added. A masked value reads <redacted>.
	Old json.RawMessage `json:"old,omitempty"`
}

// Chart: One exact chart, and how Flux gets it.
type Chart struct {
	// The exact version; never a range.
	Version string `json:"version"`
	// A Secret with ca.crt, or a client certificate, for the registry.
	CertSecretRef *LocalReference `json:"certSecretRef,omitzero"`
	// The manifest's digest, which holds even if the tag moves.
	Digest string `json:"digest,omitzero"`
	// Allows plain HTTP. Without certSecretRef, Flux also stops checking certificates.
	Insecure *bool `json:"insecure,omitzero"`
	// The cloud whose identity logs in to the registry. One of "generic", "aws", "azure", "gcp". The default is
	// "generic".
	Provider string `json:"provider,omitzero"`
	// A dockerconfigjson Secret with the registry's login.
	SecretRef *LocalReference `json:"secretRef,omitzero"`
	// The chart's repository, if it is not Giant Swarm's.
	URL string `json:"url,omitzero"`
	// Has Flux verify the chart's signature.
	Verify *Verify `json:"verify,omitzero"`
}

// ChartPin: A chart, as a release names it.
type ChartPin struct {
	// Whether to use plain HTTP.
	Insecure bool `json:"insecure"`
	// The manifest's digest. Flux goes by it, whatever the version.
	Digest string `json:"digest,omitempty"`
	// The range that the chart floats in, if no version is known.
	Range string `json:"range,omitempty"`
	// The repository. A chart that comes from no OCIRepository has none, and must be given as a file.
	URL string `json:"url,omitempty"`
	// The version that is pinned, or that Flux reports.
	Version string `json:"version,omitempty"`
}

// ChartQuery: One thing to ask a registry.
type ChartQuery struct {
	// The repository.
	URL string `json:"url"`
	// Whether to use plain HTTP.
	Insecure bool `json:"insecure"`
	// The range to select from the repository's tags by, if that version does not exist.
	Range string `json:"range"`
	// The version to try first. Its tag has _ for +.
	Version string `json:"version"`
}

// Checked: How many pools a verdict or a plan covers.
type Checked struct {
	// The pools that were seen.
	Pools int `json:"pools"`
	// The pools that were noticed and not seen, or that nothing applies.
	PassedOver int `json:"passedOver"`
}

// Cilium: The cluster's Cilium settings.
type Cilium struct {
	// How pods get their addresses. One of "kubernetes", "eni". The default is "kubernetes".
	IPAMMode string `json:"ipamMode,omitzero"`
}

// Cluster: The facts of the cluster that the pools join.
type Cluster struct {
	// The name of the Cluster object.
	Name string `json:"name"`
	// The organization that owns the cluster.
	Organization string `json:"organization"`
	// The installation's base domain.
	BaseDomain string `json:"baseDomain"`
	// The management cluster's name.
	ManagementCluster string `json:"managementCluster"`
	// The Kubernetes version that the control plane runs. No pool may be newer, and each should have its minor.
	ControlPlaneVersion string `json:"controlPlaneVersion"`
	// The cluster's Cilium settings.
	Cilium *Cilium `json:"cilium,omitzero"`
	// The registry of the pause image. The default is "gsoci.azurecr.io".
	ContainerRegistry string `json:"containerRegistry,omitzero"`
	// The cluster's kubelet settings.
	Kubelet *Kubelet `json:"kubelet,omitzero"`
	// The Cluster's namespace, if it is not org-<organization>.
	Namespace string `json:"namespace,omitzero"`
	// The Cluster's API version in the owner reference. The default is "cluster.x-k8s.io/v1beta1".
	OwnerAPIVersion string `json:"ownerApiVersion,omitzero"`
	// The nodes' HTTP proxy.
	Proxy *Proxy `json:"proxy,omitzero"`
	// The cluster's AWS region, for prices and offerings. Without it, the pools' zones tell it.
	Region string `json:"region,omitzero"`
	// The login for each registry. It goes into each pool's Secret; known charts do not read it.
	RegistryCredentials map[string]RegistryCredential `json:"registryCredentials,omitzero"`
	// The mirrors of each registry, in the order in which they are tried.
	RegistryMirrors map[string][]string `json:"registryMirrors,omitzero"`
	// Whether the nodes join Teleport. From chart 0.7.2 on they always do.
	Teleport *Switch `json:"teleport,omitzero"`
	// The Cluster's uid. With it, the objects are deleted with the cluster.
	UID string `json:"uid,omitzero"`
}

// ClusterAccess: The address and CA by which model-manager reaches a workload cluster.
type ClusterAccess struct {
	// The API server's URL.
	APIServer string `json:"apiServer"`
	// Its CA, in PEM.
	CABundle string `json:"caBundle"`
}

// ClusterFacts: What is known of a cluster without reading it: the request that a snapshot gives, and the image
// for new nodes.
type ClusterFacts struct {
	// The cluster itself.
	Cluster Cluster `json:"cluster"`
	// What the cluster's request allows. A new pool needs its own call's allow.
	Allow []string `json:"allow,omitzero"`
	// Whether the cluster has credentials, which each pool takes from a Secret of its own; by default if one of the
	// pools does.
	HasCredentials *bool `json:"hasCredentials,omitzero"`
	// The image that a new pool boots; by default the newest among the pools.
	MachineImage string `json:"machineImage,omitzero"`
	// Its GPU operator.
	Operator *Operator `json:"operator,omitzero"`
	// The GPU pools that it has.
	Pools []Pool `json:"pools,omitzero"`
	// How Flux handles their releases.
	Release *Release `json:"release,omitzero"`
	// Its model serving.
	Serving *Serving `json:"serving,omitzero"`
}

// ClusterStatus: The state of a cluster's pools and companions.
type ClusterStatus struct {
	// Each pool. A deleted one is among them until its MachinePool is gone.
	Pools []PoolStatus `json:"pools"`
	// The GPU operator and the serving slice, as far as the cluster has them.
	Companions []PoolStatus `json:"companions"`
	// Warnings about what Flux does not report.
	Findings []Finding `json:"findings"`
}

// The values of Code.
const (
	CodeEncoding              = "encoding"
	CodeSyntax                = "syntax"
	CodeDuplicateKey          = "duplicate-key"
	CodeEmptyInput            = "empty-input"
	CodeInputLimit            = "input-limit"
	CodeUnknownKey            = "unknown-key"
	CodeMissingKey            = "missing-key"
	CodeWrongType             = "wrong-type"
	CodeInvalidValue          = "invalid-value"
	CodeOutOfRange            = "out-of-range"
	CodeUnsafeText            = "unsafe-text"
	CodeRetypedName           = "retyped-name"
	CodeDuplicateItem         = "duplicate-item"
	CodeExplicitNull          = "explicit-null"
	CodeConflict              = "conflict"
	CodeDoubtfulValue         = "doubtful-value"
	CodeNameCollision         = "name-collision"
	CodeNamespaceMismatch     = "namespace-mismatch"
	CodeFloatingVersion       = "floating-version"
	CodeChartTooOld           = "chart-too-old"
	CodeChartUnknown          = "chart-unknown"
	CodeKeyNotInChart         = "key-not-in-chart"
	CodeVersionSkew           = "version-skew"
	CodeImageMismatch         = "image-mismatch"
	CodeDriverUnavailable     = "driver-unavailable"
	CodeSizeNotInFamily       = "size-not-in-family"
	CodeNoNodeFits            = "no-node-fits"
	CodeSizeExceedsLimit      = "size-exceeds-limit"
	CodeLimitUnreachable      = "limit-unreachable"
	CodeThroughputExceedsIOPS = "throughput-exceeds-iops"
	CodePrewarmUnavailable    = "prewarm-unavailable"
	CodeProxyIncomplete       = "proxy-incomplete"
	CodeCredentialExposed     = "credential-exposed"
	CodeCredentialsIgnored    = "credentials-ignored"
	CodeExtraValuesOverride   = "extra-values-override"
	CodeExtraValuesUnchecked  = "extra-values-unchecked"
	CodeUnverifiedSigner      = "unverified-signer"
	CodeOrphansNodes          = "orphans-nodes"
	CodeMissingSource         = "missing-source"
	CodeValuesNotAtHand       = "values-not-at-hand"
	CodeMissingSafeguard      = "missing-safeguard"
	CodeNotImported           = "not-imported"
	CodeForeignFile           = "foreign-file"
	CodeStaleFile             = "stale-file"
	CodeSecretWithheld        = "secret-withheld"
	CodeRegistryUnavailable   = "registry-unavailable"
	CodeRegistryUnauthorized  = "registry-unauthorized"
	CodeNoSuchRepository      = "no-such-repository"
	CodeNoSuchVersion         = "no-such-version"
	CodeNotAChart             = "not-a-chart"
	CodeCorruptArtifact       = "corrupt-artifact"
	CodeDigestMoved           = "digest-moved"
	CodeChartMismatch         = "chart-mismatch"
	CodeChartSchema           = "chart-schema"
	CodeCannotEdit            = "cannot-edit"
	CodeClusterUnavailable    = "cluster-unavailable"
	CodeForbidden             = "forbidden"
	CodeNotFound              = "not-found"
	CodeUnsupportedCluster    = "unsupported-cluster"
	CodeStaleUID              = "stale-uid"
	CodeNotOurs               = "not-ours"
	CodeReplacesNodes         = "replaces-nodes"
	CodePoolInUse             = "pool-in-use"
	CodeAlreadyInstalled      = "already-installed"
	CodeAssumed               = "assumed"
	CodeNoScaleToZero         = "no-scale-to-zero"
	CodeCreationOnly          = "creation-only"
	CodeMigUnsupported        = "mig-unsupported"
	CodeMissesPools           = "misses-pools"
	CodeCannotTell            = "cannot-tell"
	CodeStaleDigest           = "stale-digest"
	CodeCompanionRemoved      = "companion-removed"
	CodeUnknownFluxField      = "unknown-flux-field"
	CodeUnservedAPIVersion    = "unserved-api-version"
	CodeNotApplied            = "not-applied"
	CodeOutputDiffers         = "output-differs"
	CodeReleaseTooOld         = "release-too-old"
	CodeNotOffered            = "not-offered"
	CodeSharingUsesLimit      = "sharing-uses-limit"
	CodeGPUsRenamed           = "gpus-renamed"
	CodeRuntimeMismatch       = "runtime-mismatch"
	CodePresetTooLarge        = "preset-too-large"
	CodeNoPrice               = "no-price"
	CodeBeingDeleted          = "being-deleted"
	CodeCacheInUse            = "cache-in-use"
	CodeEndsPrewarm           = "ends-prewarm"
	CodeResumes               = "resumes"
	CodeNotSeen               = "not-seen"
	CodeModelWaiting          = "model-waiting"
	CodeLaunchFailed          = "launch-failed"
	CodeCacheZone             = "cache-zone"
	CodeIssuerNotTrusted      = "issuer-not-trusted"
	CodeNoCertificate         = "no-certificate"
	CodeLeftBehind            = "left-behind"
	CodeRenderFailed          = "render-failed"
	CodeAddedByComposing      = "added-by-composing"
	CodeImageOutdated         = "image-outdated"
	CodeNotReady              = "not-ready"
	CodeMayReplaceNodes       = "may-replace-nodes"
	CodeSoftLimit             = "soft-limit"
	CodeRowsSkipped           = "rows-skipped"
	CodeBuildFails            = "build-fails"
	CodeFallenBehind          = "fallen-behind"
	CodeModelServed           = "model-served"
	CodeUnusedCache           = "unused-cache"
	CodeStrandedConfigs       = "stranded-configs"
	CodeNotDeployed           = "not-deployed"
	CodeNoOperator            = "no-operator"
	CodeSharedFolder          = "shared-folder"
)

// CompanionState: The GPU operator, serving or the backend, as it was found before any change.
type CompanionState struct {
	// Whether the cluster has it.
	Status Presence `json:"status"`
	// Up to ten objects that show it.
	Evidence []string `json:"evidence"`
	// Who has installed it.
	Provider Provider `json:"provider,omitempty"`
	// Why it is unknown.
	Reason string `json:"reason,omitempty"`
}

// ComposedResource: One object of a composite.
type ComposedResource struct {
	// The name by which Crossplane knows it within the composite.
	Name string `json:"name"`
	// The manifest.
	Object Object `json:"object"`
	// Whether its pool or companion is ready.
	Ready bool `json:"ready"`
}

// ComposedStatus: The state of one pool or companion of a composite.
type ComposedStatus struct {
	// The name of its release.
	Name string `json:"name"`
	// Whether Flux has released the pinned chart with the values that the composite asks for.
	Ready bool `json:"ready"`
	// Whether Flux has given up, until something changes.
	Stalled bool `json:"stalled"`
	// What it waits for, or Flux's message.
	Message string `json:"message"`
	// The tag of the chart that is pinned.
	Version string `json:"version"`
	// The most that a pool's nodes can cost in a month.
	CeilingPerMonthUSD *float64 `json:"ceilingPerMonthUSD,omitempty"`
	// What a pool's ceiling leaves out, or why it has none.
	CostNote string `json:"costNote,omitempty"`
	// The chart's digest, if that is pinned.
	Digest string `json:"digest,omitempty"`
	// The change that waits for consent.
	HeldBack *HeldBack `json:"heldBack,omitempty"`
	// The version of the chart that Helm has deployed, if any.
	RunningVersion string `json:"runningVersion,omitempty"`
}

// CompositeStatus: The state of a composite's pools and companions.
type CompositeStatus struct {
	// Each pool. A removed one is among them until its release is gone.
	Pools []ComposedStatus `json:"pools"`
	// The GPU operator and the serving slice, as far as the composite has them.
	Companions []ComposedStatus `json:"companions"`
	// The sum of the pools' ceilings, if each has one.
	CeilingPerMonthUSD *float64 `json:"ceilingPerMonthUSD,omitempty"`
	// The composite's generation that this is about. A refused one leaves the status as it was.
	ObservedGeneration *int `json:"observedGeneration,omitempty"`
}

// Composition: The objects of requests that passed every check.
type Composition struct {
	// For each pool its OCIRepository, its Secret if it has credentials, and its HelmRelease. The companions
	// follow.
	Objects []Object `json:"objects"`
	// What each pool will be.
	Pools []PoolSummary `json:"pools"`
	// What may not work as meant.
	Warnings []Finding `json:"warnings"`
}

// Cost: What a pool costs on demand. An idle pool has no node, and costs nothing.
type Cost struct {
	// Each instance type that can launch and has a price. A tool's JSON has these under sizes instead, with their
	// sources.
	Nodes []NodePrice `json:"nodes"`
	// Where the prices come from, each source with its date.
	Sources []string `json:"sources"`
	// What the ceiling leaves out, or why there is none.
	Note string `json:"note"`
	// The most expensive mix of nodes that the limits admit, for 730 hours, to the cent.
	CeilingPerMonthUSD *float64 `json:"ceilingPerMonthUSD,omitempty"`
	// The region, if it is known.
	Region string `json:"region,omitempty"`
}

// CreateArguments: Adds a GPU node pool to a cluster, or changes one. In a pool that exists, what is left out
// stays as it is.
type CreateArguments struct {
	// The cluster's name.
	Cluster string `json:"cluster"`
	// The pool's name within the cluster.
	Name string `json:"name"`
	// The GPU model; in a new pool by default nvidia-l4. One of "nvidia-l4", "nvidia-a10g", "nvidia-t4",
	// "nvidia-l40s".
	Accelerator string `json:"accelerator,omitzero"`
	// The errors to let through as warnings, for this call.
	Allow []Allowance `json:"allow,omitzero"`
	// Allows a change that replaces the pool's nodes, or may do so.
	AllowNodeReplacement *bool `json:"allowNodeReplacement,omitzero"`
	// Keeps downloaded models on a volume, which is billed. It holds for the whole cluster.
	Cache *bool `json:"cache,omitzero"`
	// The exact version of the pool's chart; by default the other pools', or else the newest.
	ChartVersion string `json:"chartVersion,omitzero"`
	// Gives the result, and writes nothing.
	DryRun *bool `json:"dryRun,omitzero"`
	// The management cluster's Flux version; by default as in the other pools, or else 2.6.
	FluxVersion string `json:"fluxVersion,omitzero"`
	// Moves a pool that exists to its cluster's current image, proxy, mirrors and credentials, and serving to the
	// platform's version.
	FollowCluster *bool `json:"followCluster,omitzero"`
	// Whether the slice brings the Gateway API; by default if the cluster is seen to lack it.
	GatewayAPICRDs *bool `json:"gatewayApiCrds,omitzero"`
	// Whether the result has the manifests; by default in a dry run.
	Manifests *bool `json:"manifests,omitzero"`
	// The most GPUs across all nodes; in a new pool by default 4.
	MaxGPUs *int `json:"maxGpus,omitzero"`
	// Whether to change the cluster, or to give the files of a GitOps folder. The default is "apply".
	Mode Mode `json:"mode,omitzero"`
	// The cluster's namespace. It is needed only if two clusters have the name.
	Namespace string `json:"namespace,omitzero"`
	// Whether to add the GPU operator if the cluster has none.
	Operator *bool `json:"operator,omitzero"`
	// What the nodes bring themselves; by default as they are labelled, or else flatcar. One of "flatcar",
	// "preinstalled".
	OperatorShape string `json:"operatorShape,omitzero"`
	// The exact version of the operator's chart; by default the newest.
	OperatorVersion string `json:"operatorVersion,omitzero"`
	// Launches a first node at install. It works only on the management cluster itself.
	Prewarm *bool `json:"prewarm,omitzero"`
	// Whether to add model serving if the cluster has none.
	Serving *bool `json:"serving,omitzero"`
	// The exact version of the serving slice's chart; by default the platform's.
	ServingVersion string `json:"servingVersion,omitzero"`
	// The instance sizes; in a new pool by default xlarge, 2xlarge and 4xlarge.
	Sizes []string `json:"sizes,omitzero"`
	// The availability zones; by default the model cache's, or else all of the cluster's.
	Zones []string `json:"zones,omitzero"`
}

// CreateResult: What a pool will be, and what happens to make it so. Its JSON has no Secret's values, but
// request and commit have what stands in clear in a release.
type CreateResult struct {
	// The objects that change.
	Objects []ObjectPlan `json:"objects"`
	// Every pool of either state.
	Pools []PoolPlan `json:"pools"`
	// The warnings about the new state, and the faults of the old one as warnings.
	Findings []Finding `json:"findings"`
	// How many pools it covers.
	Checked Checked `json:"checked"`
	// Whether a gate must stop it whatever its impact: it has the warning cannot-tell, stale-digest or
	// companion-removed, and that is not allowed.
	NeedsReview bool `json:"needsReview"`
	// The cluster's name.
	Cluster string `json:"cluster"`
	// Its namespace.
	Namespace string `json:"namespace"`
	// The pool's name within the cluster.
	Pool string `json:"pool"`
	// Whether the cluster or a GitOps folder changes.
	Mode Mode `json:"mode"`
	// Whether nothing is written.
	DryRun bool `json:"dryRun"`
	// Whether the call has stopped after a write. findings says why, objects has what was written, and pending the
	// rest. The same call goes on from there.
	Partial bool `json:"partial"`
	// The version of the pool's chart.
	ChartVersion string `json:"chartVersion"`
	// The nodes' Kubernetes version.
	KubernetesVersion string `json:"kubernetesVersion"`
	// The control plane's.
	ControlPlaneVersion string `json:"controlPlaneVersion"`
	// The image that the nodes boot.
	MachineImage string `json:"machineImage"`
	// The zones that the pool is pinned to. It is empty for all of the cluster's.
	Zones []string `json:"zones"`
	// The pool's sizes, with their prices.
	Sizes []SizeRow `json:"sizes"`
	// Which size hosts each serving preset.
	PresetFit PresetFit `json:"presetFit"`
	// The GPU operator, as it was found.
	GPUOperator CompanionState `json:"gpuOperator"`
	// Serving, as it was found.
	Serving CompanionState `json:"serving"`
	// The images that a node pulls while it boots.
	PrefetchImages []string `json:"prefetchImages"`
	// The request that gives the same pool. It refers to the pool's Secret for credentials, and has the companions
	// only if there is no other pool.
	Request Request `json:"request"`
	// The claim that our slice mounts, if its cache is on.
	CacheClaim *CacheClaim `json:"cacheClaim,omitempty"`
	// All claims of the cache, as far as they were read. Each that is bound is billed.
	CacheClaims []CacheClaim `json:"cacheClaims,omitempty"`
	// Its digest, if that is pinned.
	ChartDigest string `json:"chartDigest,omitempty"`
	// In commit mode, the files to change.
	Commit *FolderUpdate `json:"commit,omitempty"`
	// The pools of the live cluster that apply leaves as they are, since no request has them.
	LeftAlone []string `json:"leftAlone,omitempty"`
	// The objects as they will be, in a dry run or if they are asked for. What a Secret holds reads <redacted>, and
	// so does any value of an existing object that is not known to be harmless.
	Manifests []Object `json:"manifests,omitempty"`
	// How such a call goes on. It is unfinished while this is set.
	NextStep string `json:"nextStep,omitempty"`
	// The changes that a partial live call has not made yet.
	Pending []ObjectPlan `json:"pending,omitempty"`
	// Why a new pool has none.
	PrefetchNote string `json:"prefetchNote,omitempty"`
	// What a deletion leaves behind if it exists, because it could not be read.
	Unseen []string `json:"unseen,omitempty"`
	// What the model cache has to do with them.
	ZonesNote string `json:"zonesNote,omitempty"`
}

// DeleteArguments: Takes a GPU node pool away. The GPU operator goes with the last one, and so does model
// serving unless it was enabled by itself.
type DeleteArguments struct {
	// The cluster's name.
	Cluster string `json:"cluster"`
	// The pool's name within the cluster.
	Name string `json:"name"`
	// The errors to let through as warnings, for this call.
	Allow []Allowance `json:"allow,omitzero"`
	// Gives the result, and writes nothing.
	DryRun *bool `json:"dryRun,omitzero"`
	// Deletes the pool although it is in use, or may be: a node is busy, or a model waits.
	Force *bool `json:"force,omitzero"`
	// Whether to change the cluster, or to give the files of a GitOps folder. The default is "apply".
	Mode Mode `json:"mode,omitzero"`
	// The cluster's namespace. It is needed only if two clusters have the name.
	Namespace string `json:"namespace,omitzero"`
}

// DeleteResult: What a deletion does, and whether it is finished. It has no Secret's values.
type DeleteResult struct {
	// The objects that change.
	Objects []ObjectPlan `json:"objects"`
	// Every pool of either state.
	Pools []PoolPlan `json:"pools"`
	// The warnings about the new state, and the faults of the old one as warnings.
	Findings []Finding `json:"findings"`
	// How many pools it covers.
	Checked Checked `json:"checked"`
	// Whether a gate must stop it whatever its impact: it has the warning cannot-tell, stale-digest or
	// companion-removed, and that is not allowed.
	NeedsReview bool `json:"needsReview"`
	// The cluster's name.
	Cluster string `json:"cluster"`
	// The pool's name within the cluster.
	Pool string `json:"pool"`
	// Whether the cluster or a GitOps folder changes.
	Mode Mode `json:"mode"`
	// Whether nothing is written.
	DryRun bool `json:"dryRun"`
	// Whether the cluster is left without a pool.
	LastPool bool `json:"lastPool"`
	// Whether the slice stays after the last pool, because it was enabled by itself or runs more than serving.
	SliceKept bool `json:"sliceKept"`
	// Whether the deletion is unfinished: it has to wait for what nextStep says, or an error among the findings has
	// stopped it. The same call goes on from there.
	Partial bool `json:"partial"`
	// Whether the deletion of the pool's own objects is among what has to wait.
	PoolPending bool `json:"poolPending"`
	// In commit mode, the files to change.
	Commit *FolderUpdate `json:"commit,omitempty"`
	// The pools of the live cluster that apply leaves as they are, since no request has them.
	LeftAlone []string `json:"leftAlone,omitempty"`
	// How such a call goes on. It is unfinished while this is set.
	NextStep string `json:"nextStep,omitempty"`
	// The changes that a partial live call has not made yet.
	Pending []ObjectPlan `json:"pending,omitempty"`
	// What a deletion leaves behind if it exists, because it could not be read.
	Unseen []string `json:"unseen,omitempty"`
}

// DisableArguments: Takes model serving and its backend away. The pools and the model cache stay.
type DisableArguments struct {
	// The cluster's name.
	Cluster string `json:"cluster"`
	// The errors to let through as warnings, for this call.
	Allow []Allowance `json:"allow,omitzero"`
	// Gives the result, and writes nothing.
	DryRun *bool `json:"dryRun,omitzero"`
	// Takes it away although models are served, which deletes model-manager's.
	Force *bool `json:"force,omitzero"`
	// Serving by itself is only changed on the cluster. One of "apply".
	Mode string `json:"mode,omitzero"`
	// The cluster's namespace. It is needed only if two clusters have the name.
	Namespace string `json:"namespace,omitzero"`
}

// DisableResult: What taking serving away does, and whether it is finished.
type DisableResult struct {
	// The objects that change.
	Objects []ObjectPlan `json:"objects"`
	// Every pool of either state.
	Pools []PoolPlan `json:"pools"`
	// The warnings about the new state, and the faults of the old one as warnings.
	Findings []Finding `json:"findings"`
	// How many pools it covers.
	Checked Checked `json:"checked"`
	// Whether a gate must stop it whatever its impact: it has the warning cannot-tell, stale-digest or
	// companion-removed, and that is not allowed.
	NeedsReview bool `json:"needsReview"`
	// The cluster's name.
	Cluster string `json:"cluster"`
	// Whether nothing is written.
	DryRun bool `json:"dryRun"`
	// Whether it is unfinished: it has to wait for what nextStep says, or an error among the findings has stopped
	// it. The same call goes on from there.
	Partial bool `json:"partial"`
	// The pools of the live cluster that apply leaves as they are, since no request has them.
	LeftAlone []string `json:"leftAlone,omitempty"`
	// How such a call goes on. It is unfinished while this is set.
	NextStep string `json:"nextStep,omitempty"`
	// The changes that a partial live call has not made yet.
	Pending []ObjectPlan `json:"pending,omitempty"`
	// What a deletion leaves behind if it exists, because it could not be read.
	Unseen []string `json:"unseen,omitempty"`
}

// Discovery: The block spec.gpuPool of the platform's discovery ConfigMap.
type Discovery struct {
	// The selector, which is written even when it is empty.
	NodeSelector map[string]string `json:"nodeSelector"`
	// The taint, unless its key is empty.
	Taint *NodeTaint `json:"taint,omitempty"`
}

// DriftDetection: Flux's drift detection. A MachinePool's replicas are always left to the autoscaler.
type DriftDetection struct {
	// What Flux does about an edit. One of "enabled", "warn", "disabled".
	Mode string `json:"mode"`
}

// EnableArguments: Adds model serving to a cluster, or changes it. It needs no pool, and outlives the last.
type EnableArguments struct {
	// The cluster's name.
	Cluster string `json:"cluster"`
	// The errors to let through as warnings, for this call.
	Allow []Allowance `json:"allow,omitzero"`
	// Keeps downloaded models on a volume, which is billed.
	Cache *bool `json:"cache,omitzero"`
	// Gives the result, and writes nothing.
	DryRun *bool `json:"dryRun,omitzero"`
	// Moves serving that exists to the platform's version.
	FollowCluster *bool `json:"followCluster,omitzero"`
	// Whether the slice brings the Gateway API; by default if the cluster is seen to lack it.
	GatewayAPICRDs *bool `json:"gatewayApiCrds,omitzero"`
	// Whether the result has the manifests; by default in a dry run.
	Manifests *bool `json:"manifests,omitzero"`
	// Serving by itself is only changed on the cluster. One of "apply".
	Mode string `json:"mode,omitzero"`
	// The cluster's namespace. It is needed only if two clusters have the name.
	Namespace string `json:"namespace,omitzero"`
	// The exact version of the serving slice's chart; by default the platform's.
	ServingVersion string `json:"servingVersion,omitzero"`
}

// EnableResult: What serving will be, and what happens to make it so.
type EnableResult struct {
	// The objects that change.
	Objects []ObjectPlan `json:"objects"`
	// Every pool of either state.
	Pools []PoolPlan `json:"pools"`
	// The warnings about the new state, and the faults of the old one as warnings.
	Findings []Finding `json:"findings"`
	// How many pools it covers.
	Checked Checked `json:"checked"`
	// Whether a gate must stop it whatever its impact: it has the warning cannot-tell, stale-digest or
	// companion-removed, and that is not allowed.
	NeedsReview bool `json:"needsReview"`
	// The cluster's name.
	Cluster string `json:"cluster"`
	// Its namespace.
	Namespace string `json:"namespace"`
	// Whether nothing is written.
	DryRun bool `json:"dryRun"`
	// Whether the call has stopped after a write. The same call goes on from there.
	Partial bool `json:"partial"`
	// The version of the slice's chart.
	ChartVersion string `json:"chartVersion"`
	// The host at which models answer.
	ModelsHost string `json:"modelsHost"`
	// Serving, as it was found.
	Serving CompanionState `json:"serving"`
	// The claim that the slice mounts, if its cache is on.
	CacheClaim *CacheClaim `json:"cacheClaim,omitempty"`
	// All claims of the cache, as far as they were read. Each that is bound is billed.
	CacheClaims []CacheClaim `json:"cacheClaims,omitempty"`
	// The pools of the live cluster that apply leaves as they are, since no request has them.
	LeftAlone []string `json:"leftAlone,omitempty"`
	// The objects as they will be, in a dry run or if they are asked for. They are masked.
	Manifests []Object `json:"manifests,omitempty"`
	// How such a call goes on. It is unfinished while this is set.
	NextStep string `json:"nextStep,omitempty"`
	// The changes that a partial live call has not made yet.
	Pending []ObjectPlan `json:"pending,omitempty"`
	// What a deletion leaves behind if it exists, because it could not be read.
	Unseen []string `json:"unseen,omitempty"`
}

// Estimate: What a model takes of each of its GPUs. It fits if the weights, the cache and the reserve are
// within what is available.
type Estimate struct {
	// The GPU of the size that hosts it, or else of the one that came closest. One of "nvidia-l4", "nvidia-a10g",
	// "nvidia-t4", "nvidia-l40s".
	Accelerator string `json:"accelerator"`
	// This GPU's part of the weights.
	WeightsGiB float64 `json:"weightsGiB"`
	// Its part of the KV cache of one sequence. Without a config, this is an allowance.
	CacheGiB float64 `json:"cacheGiB"`
	// What vLLM itself holds.
	ReserveGiB float64 `json:"reserveGiB"`
	// What vLLM gets of the card.
	AvailableGiB float64 `json:"availableGiB"`
	// The size of all weights.
	WeightsBytes int `json:"weightsBytes"`
	// Where that comes from, such as the safetensors index.
	WeightsFrom string `json:"weightsFrom"`
	// What one token takes in all layers, on a single GPU.
	CacheBytesPerToken *int `json:"cacheBytesPerToken,omitempty"`
	// The tokens of that sequence.
	Context *int `json:"context,omitempty"`
}

// File: A file's name and content, as YAML or JSON. The library reads no files itself.
type File struct {
	// The name that findings carry.
	Name string `json:"name"`
	// The content.
	Content []byte `json:"content"`
	// Whether it was found by searching a folder. Unrelated content in such a file is no error.
	Discovered bool `json:"discovered"`
}

// Finding: One error or warning. It never holds a credential.
type Finding struct {
	// The stable name of its kind, such as size-not-in-family.
	Code string `json:"code"`
	// Whether it stops the work.
	Severity Severity `json:"severity"`
	// The place in what the user wrote, such as pools[0].sizes[1]. It is empty for a whole file.
	Path string `json:"path"`
	// What is wrong. The wording may change between releases.
	Message string `json:"message"`
	// The nodes, models, zones or claims that it names.
	About *About `json:"about,omitempty"`
	// The column in characters, counted from 1.
	Column int `json:"column,omitempty"`
	// The name of the file, if the input had one. It may hold any character.
	File string `json:"file,omitempty"`
	// What to do about it.
	Help string `json:"help,omitempty"`
	// The line, counted from 1.
	Line int `json:"line,omitempty"`
}

// Fit: One preset, with the size that hosts it or why none does.
type Fit struct {
	// Its name. A preset that cannot be read has only this and a reason.
	Preset string `json:"preset"`
	// The accelerator of that size. One of "nvidia-l4", "nvidia-a10g", "nvidia-t4", "nvidia-l40s".
	Accelerator string `json:"accelerator,omitempty"`
	// The cheapest instance type that hosts it, if all that do have a price.
	Cheapest string `json:"cheapest,omitempty"`
	// The vCPUs that it requests, or unset.
	CPU string `json:"cpu,omitempty"`
	// Its title.
	DisplayName string `json:"displayName,omitempty"`
	// The sum behind that model's answer, unless it states an overhead and has no config.
	Estimate *Estimate `json:"estimate,omitempty"`
	// What it takes on all of those together: its weights, and its overhead or its estimate.
	GPUMemoryGiB *float64 `json:"gpuMemoryGiB,omitempty"`
	// The GPUs that it asks for, or is spread over. With none, it needs no pool.
	GPUs *int `json:"gpus,omitempty"`
	// Its instance type.
	InstanceType string `json:"instanceType,omitempty"`
	// The most tokens that its size holds, going by its config. Without a size, it is the longest context at which
	// it would have one.
	LongestContext *int `json:"longestContext,omitempty"`
	// The main memory that it requests, or unset.
	Memory string `json:"memory,omitempty"`
	// The oldest generation of GPU that runs the query's own model.
	MinComputeCapability string `json:"minComputeCapability,omitempty"`
	// Its model's id.
	Model string `json:"model,omitempty"`
	// What had to be assumed, or is in doubt.
	Note string `json:"note,omitempty"`
	// A pool of one node for that model.
	Pool *PoolArguments `json:"pool,omitempty"`
	// Its price.
	PricePerHourUSD *float64 `json:"pricePerHourUSD,omitempty"`
	// Why no size hosts it.
	Reason string `json:"reason,omitempty"`
	// The size to take. Of one accelerator it is the one with the fewest vCPUs, as in cluster-manager. Across all
	// it is the cheapest, or without prices the smallest. One of "xlarge", "2xlarge", "4xlarge", "8xlarge",
	// "12xlarge", "16xlarge", "24xlarge", "48xlarge", "metal".
	Size string `json:"size,omitempty"`
}

// FleetCompanion: One companion of the fleet.
type FleetCompanion struct {
	// The pool's full name, <cluster>-<pool>, or the name of the companion's release.
	Name string `json:"name"`
	// Its release's namespace.
	Namespace string `json:"namespace"`
	// The chart's tag, or the range that it floats in. It is empty once the release is gone.
	Version string `json:"version"`
	// Whether Flux has released the pinned chart with the present specification. A pool must also have its
	// MachinePool, and no step of its phase may have failed.
	Ready bool `json:"ready"`
	// Whether Flux has given up on that chart and specification, until something changes.
	Stalled bool `json:"stalled"`
	// What it waits for, or Flux's message, without the pool's masked values and any login in a URL.
	Message string `json:"message"`
	// Whether Flux may move it to another chart by itself.
	Floating bool `json:"floating"`
	// The cluster that it is for.
	Cluster string `json:"cluster,omitempty"`
	// The chart's digest, if that is pinned.
	Digest string `json:"digest,omitempty"`
	// A pool's steps in one word. Unlike ready, it waits for the nodes too.
	Phase Phase `json:"phase,omitempty"`
	// The MachinePool's replicas, if it can be read.
	Replicas *int `json:"replicas,omitempty"`
	// The version of the chart that Helm has deployed, if any.
	RunningVersion string `json:"runningVersion,omitempty"`
	// A pool's steps.
	Steps []PoolStep `json:"steps,omitempty"`
	// The values that run in the place of its release's, while Flux has not deployed those.
	Undeployed []UndeployedValue `json:"undeployed,omitempty"`
}

// FleetPool: One pool of the fleet, as it runs. What is not known is left out. Only a pool whose release is
// gone has a phase.
type FleetPool struct {
	// The pool's full name, <cluster>-<pool>, or the name of the companion's release.
	Name string `json:"name"`
	// Its release's namespace.
	Namespace string `json:"namespace"`
	// The chart's tag, or the range that it floats in. It is empty once the release is gone.
	Version string `json:"version"`
	// Whether Flux has released the pinned chart with the present specification. A pool must also have its
	// MachinePool, and no step of its phase may have failed.
	Ready bool `json:"ready"`
	// Whether Flux has given up on that chart and specification, until something changes.
	Stalled bool `json:"stalled"`
	// What it waits for, or Flux's message, without the pool's masked values and any login in a URL.
	Message string `json:"message"`
	// Whether Flux may move it to another chart by itself.
	Floating bool `json:"floating"`
	// Its cluster's companions: operator, serving, both or none.
	Companions []string `json:"companions"`
	// What it costs.
	Cost Cost `json:"cost"`
	// The GPU model.
	Accelerator string `json:"accelerator,omitempty"`
	// The cluster that its nodes join.
	Cluster string `json:"cluster,omitempty"`
	// The version that the control plane runs.
	ControlPlaneVersion string `json:"controlPlaneVersion,omitempty"`
	// The image of the cluster's Release.
	CurrentImage string `json:"currentImage,omitempty"`
	// The chart's digest, if that is pinned.
	Digest string `json:"digest,omitempty"`
	// How the two compare. One of "outdated", "current", "newer".
	ImageAge string `json:"imageAge,omitempty"`
	// The Kubernetes version of its nodes.
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`
	// The image that its nodes boot.
	MachineImage string `json:"machineImage,omitempty"`
	// A pool's steps in one word. Unlike ready, it waits for the nodes too.
	Phase Phase `json:"phase,omitempty"`
	// The MachinePool's replicas, if it can be read.
	Replicas *int `json:"replicas,omitempty"`
	// The version of the chart that Helm has deployed, if any.
	RunningVersion string `json:"runningVersion,omitempty"`
	// How far its version is from the control plane's.
	Skew *Skew `json:"skew,omitempty"`
	// A pool's steps.
	Steps []PoolStep `json:"steps,omitempty"`
	// The values that run in the place of its release's, while Flux has not deployed those.
	Undeployed []UndeployedValue `json:"undeployed,omitempty"`
}

// FleetStatus: The pools and companions of every cluster.
type FleetStatus struct {
	// Each pool, by namespace and cluster.
	Pools []FleetPool `json:"pools"`
	// Each GPU operator and serving slice.
	Companions []FleetCompanion `json:"companions"`
	// Which pools have fallen behind, and what was not seen.
	Findings []Finding `json:"findings"`
}

// FolderUpdate: The changes that make a folder hold a composition. Files that are right already do not appear.
type FolderUpdate struct {
	// The content of each file to write, by name.
	Write map[string]string `json:"write"`
	// The files to remove.
	Remove []string `json:"remove"`
	// The Secrets to supply, and the releases that were kept although the request lacks them.
	Warnings []Finding `json:"warnings"`
	// What composing does to the objects and pools, if it overwrites or removes a release's file.
	Plan *Plan `json:"plan,omitempty"`
}

// Format: A form in which a tool takes the objects.
type Format string

// The values of Format.
const (
	FormatYAML       Format = "yaml"
	FormatJSON       Format = "json"
	FormatSecrets    Format = "secrets"
	FormatArgoCD     Format = "argocd"
	FormatTerraform  Format = "terraform"
	FormatPulumi     Format = "pulumi"
	FormatCrossplane Format = "crossplane"
)

// FoundCluster: A workload cluster that has been found, and where it is. It holds no credential: log in as the
// tool's caller.
type FoundCluster struct {
	// The Cluster's name.
	Name string `json:"name"`
	// Its namespace.
	Namespace string `json:"namespace"`
	// Its API server's URL, if the Secret with its kubeconfig can be read.
	APIServer string `json:"apiServer,omitempty"`
	// That server's CA, in PEM.
	CABundle string `json:"caBundle,omitempty"`
}

// GPUPool: The placement of models: the taint that they tolerate and the nodes that they select.
type GPUPool struct {
	// Labels that a model's node must have. A cluster's only pool is selected without this.
	NodeSelector map[string]string `json:"nodeSelector,omitzero"`
	// The taint of the GPU nodes.
	Taint *Taint `json:"taint,omitzero"`
}

// HeldBack: A change that is not made until the composite consents to it.
type HeldBack struct {
	// To consent, put this into the composite's annotation gpu-pool-composer/consent.
	Fingerprint string `json:"fingerprint"`
	// What the change would do.
	Reasons []string `json:"reasons"`
}

// Identity: The platform's OpenID Connect client.
type Identity struct {
	// The issuer.
	IssuerURL string `json:"issuerUrl"`
	// The client's id.
	ClientID string `json:"clientId"`
	// The Secret that holds the client's secret.
	ExistingSecret string `json:"existingSecret,omitzero"`
}

// Impact: What a change does to a pool. The order is from harmless to grave.
type Impact string

// The values of Impact.
const (
	ImpactNone            Impact = "none"
	ImpactInPlace         Impact = "in-place"
	ImpactCreatesPool     Impact = "creates-pool"
	ImpactMayReplaceNodes Impact = "may-replace-nodes"
	ImpactReplacesNodes   Impact = "replaces-nodes"
	ImpactDeletesPool     Impact = "deletes-pool"
)

// ImportOptions: The facts that an import needs and manifests do not tell.
type ImportOptions struct {
	// The version for pools whose chart floats.
	ChartVersion string `json:"chartVersion,omitzero"`
	// The control plane's version. Without it, the newest pool's is assumed, with a warning.
	ControlPlaneVersion string `json:"controlPlaneVersion,omitzero"`
	// The version for a GPU operator whose chart floats.
	OperatorVersion string `json:"operatorVersion,omitzero"`
	// The version for a serving slice whose chart floats.
	ServingVersion string `json:"servingVersion,omitzero"`
}

// Instance: One EC2 instance type.
type Instance struct {
	// Its name, such as g6.xlarge.
	InstanceType string `json:"instanceType"`
	// The size within the family. One of "xlarge", "2xlarge", "4xlarge", "8xlarge", "12xlarge", "16xlarge",
	// "24xlarge", "48xlarge", "metal".
	Size string `json:"size"`
	// The number of virtual CPUs.
	VCPU int `json:"vcpu"`
	// The main memory.
	MemoryGiB int `json:"memoryGiB"`
	// The number of GPUs on one node.
	GPUs int `json:"gpus"`
	// The memory of each GPU.
	GPUMemoryGiB int `json:"gpuMemoryGiB"`
	// The vCPUs that Karpenter grants a workload, beside the DaemonSets.
	UsableVCPU int `json:"usableVcpu"`
	// The main memory that it grants, rounded down to two decimals.
	UsableMemoryGiB float64 `json:"usableMemoryGiB"`
}

// JWKS: Where an issuer's keys are served.
type JWKS struct {
	// The host.
	Host string `json:"host"`
	// The port.
	Port int `json:"port"`
}

// Kubelet: The cluster's kubelet settings.
type Kubelet struct {
	// The most pods on one node. The default is 110.
	MaxPods *int `json:"maxPods,omitzero"`
}

// ListArguments: Lists a cluster's GPU node pools with their phase, sizes and cost. A deleted one is removing
// until its machines are gone.
type ListArguments struct {
	// The cluster's name.
	Cluster string `json:"cluster"`
	// The cluster's namespace. It is needed only if two clusters have the name.
	Namespace string `json:"namespace,omitzero"`
}

// ListResult: A cluster's GPU pools, and what serves models on them.
type ListResult struct {
	// The cluster's name.
	Cluster string `json:"cluster"`
	// Its namespace.
	Namespace string `json:"namespace"`
	// Each pool. A deleted one is among them until its MachinePool is gone.
	Pools []ListedPool `json:"nodePools"`
	// The GPU operator and the serving slice, as far as the cluster has them.
	Companions []PoolStatus `json:"companions"`
	// Whether the cluster is registered with model-manager.
	Backend CompanionState `json:"backend"`
	// Warnings about what Flux does not report.
	Findings []Finding `json:"findings"`
	// The Kubernetes version that its control plane runs, if that can be read.
	ControlPlaneVersion string `json:"controlPlaneVersion,omitempty"`
}

// ListedPool: One pool, as it runs. What is not known is left out, as for a pool whose release is gone.
type ListedPool struct {
	// The pool's full name, <cluster>-<pool>, or the name of the companion's release.
	Name string `json:"name"`
	// Its release's namespace.
	Namespace string `json:"namespace"`
	// The chart's tag, or the range that it floats in. It is empty once the release is gone.
	Version string `json:"version"`
	// Whether Flux has released the pinned chart with the present specification. A pool must also have its
	// MachinePool, and no step of its phase may have failed.
	Ready bool `json:"ready"`
	// Whether Flux has given up on that chart and specification, until something changes.
	Stalled bool `json:"stalled"`
	// What it waits for, or Flux's message, without the pool's masked values and any login in a URL.
	Message string `json:"message"`
	// The sizes that can launch, with their prices.
	Sizes []SizeRow `json:"sizes"`
	// The GPU model. One of "nvidia-l4", "nvidia-a10g", "nvidia-t4", "nvidia-l40s".
	Accelerator string `json:"accelerator,omitempty"`
	// The monthly ceiling.
	Cost *Cost `json:"cost,omitempty"`
	// The chart's digest, if that is pinned.
	Digest string `json:"digest,omitempty"`
	// The nodes' Kubernetes version.
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`
	// The image that they boot.
	MachineImage string `json:"machineImage,omitempty"`
	// The limit on GPUs across all nodes.
	MaxGPUs *int `json:"maxGpus,omitempty"`
	// A pool's steps in one word. Unlike ready, it waits for the nodes too.
	Phase Phase `json:"phase,omitempty"`
	// The MachinePool's replicas, if it can be read.
	Replicas *int `json:"replicas,omitempty"`
	// The version of the chart that Helm has deployed, if any.
	RunningVersion string `json:"runningVersion,omitempty"`
	// A pool's steps.
	Steps []PoolStep `json:"steps,omitempty"`
	// The values that run in the place of its release's, while Flux has not deployed those.
	Undeployed []UndeployedValue `json:"undeployed,omitempty"`
}

// LiveOptions: The installation's settings, and which guards to lift.
type LiveOptions struct {
	// The errors to let through as warnings.
	Allow []Allowance `json:"allow,omitzero"`
	// Allows a change that replaces a pool's nodes, or may do so.
	AllowNodeReplacement bool `json:"allowNodeReplacement"`
	// The address below which the charts of new releases lie, such as oci://registry.example.io/charts. By default
	// a pool takes that of the other pools.
	ChartRegistry string `json:"chartRegistry,omitzero"`
	// The slice's client at that issuer; by default the platform's.
	ClientID string `json:"clientId,omitzero"`
	// The audience of users' tokens, which a workload cluster must trust, if not dex-k8s-authenticator.
	ClusterOIDCClientID string `json:"clusterOidcClientId,omitzero"`
	// Deletes a pool or serving, or turns the model cache off, although it is in use.
	Force bool `json:"force"`
	// Whether the GPU operator exports metrics. In a new one it is off by default.
	GPUOperatorDCGMExporter *bool `json:"gpuOperatorDcgmExporter,omitzero"`
	// The Secret of that client; by default the platform's.
	IdentitySecret string `json:"identitySecret,omitzero"`
	// The OpenID Connect issuer whose users may call the models; by default the platform's.
	IssuerURL string `json:"issuerUrl,omitzero"`
	// The managed-by label of our own objects, if it is not cluster-manager. A request's own takes precedence.
	ManagedBy string `json:"managedBy,omitzero"`
	// The management cluster's name, for a cluster whose values lack it.
	ManagementCluster string `json:"managementCluster,omitzero"`
	// Where the backend document goes, if not to agent-platform.
	ModelManagerNamespace string `json:"modelManagerNamespace,omitzero"`
	// The ClusterIssuer of the models' certificate, if not letsencrypt-giantswarm.
	ModelsCertificateIssuer string `json:"modelsCertificateIssuer,omitzero"`
	// Whether that registry speaks plain HTTP.
	PlainHTTP bool `json:"plainHttp,omitzero"`
	// How the names of the model cache's claims start, if not with hf-cache.
	ServingCacheClaim string `json:"servingCacheClaim,omitzero"`
	// Where models run on the cluster, if not in model-serving.
	ServingNamespace string `json:"servingNamespace,omitzero"`
	// The account that Flux installs a pool and the slice as; empty for none. By default it is the other pools', or
	// else automation.
	TenantServiceAccount *string `json:"tenantServiceAccount,omitzero"`
}

// LocalReference: A reference to an object in the same namespace.
type LocalReference struct {
	// Its name.
	Name string `json:"name"`
}

// Mode: Where a tool makes its change.
type Mode string

// The values of Mode.
const (
	ModeApply  Mode = "apply"
	ModeCommit Mode = "commit"
)

// ModelFile: One file of a model's folder, of which only the start is needed.
type ModelFile struct {
	// Its name, which may be a path.
	Name string `json:"name"`
	// All of a config or an index, the header of a safetensors file, or else the first KiB.
	Content []byte `json:"content"`
	// The size of the whole file, if the content is only its start.
	Size int64 `json:"size,omitzero"`
}

// ModelNeeds: What a model needs of its node, as far as its own files do not tell.
type ModelNeeds struct {
	// The tokens of one sequence. It takes the model's config, whose own context is the default.
	Context *int `json:"context,omitzero"`
	// The vCPUs that it requests.
	CPU string `json:"cpu,omitzero"`
	// How many GPUs it is spread over. The default is as many as it needs.
	GPUs *int `json:"gpus,omitzero"`
	// The main memory that it requests.
	Memory string `json:"memory,omitzero"`
	// The oldest generation of GPU that gives right answers, such as 8.9 for FP8. Its files may ask for a newer
	// one.
	MinComputeCapability string `json:"minComputeCapability,omitzero"`
	// The GPU memory that it takes beyond the weights, as a preset states it. Without a config, it takes the place
	// of vLLM's reserve and of the allowance for the KV cache.
	OverheadGiB *float64 `json:"overheadGiB,omitzero"`
	// The GPU memory that its weights take, above 0. It is needed unless its files tell.
	WeightsGiB float64 `json:"weightsGiB,omitzero"`
}

// NamedClaim: A PersistentVolumeClaim that a finding names.
type NamedClaim struct {
	// Its namespace.
	Namespace string `json:"namespace"`
	// Its name.
	Name string `json:"name"`
	// The zone of its volume, if that is known.
	Zone string `json:"zone,omitempty"`
}

// Needs: What would let more of a repository be seen. Deal with the paths first, and then ask again.
type Needs struct {
	// Files or folders that a kustomization or Flux Kustomization names. Add the file, or the YAML and JSON files
	// below the folder, and mark the path as searched.
	Paths []string `json:"paths"`
	// The folders that only kustomize or Flux can build.
	Builds []Build `json:"builds"`
}

// NewVultrPool: A GPU node pool to add to a VultrCluster. Like a pool on Flux, it has a name, an accelerator
// and a limit.
type NewVultrPool struct {
	// The pool's name.
	Name string `json:"name"`
	// The GPU model, such as nvidia-l40s.
	Accelerator string `json:"accelerator"`
	// The most GPUs across all nodes.
	MaxGPUs int `json:"maxGpus"`
	// The GPUs of one node, for a plan whose name does not tell.
	GPUsPerNode *int `json:"gpusPerNode,omitzero"`
	// Vultr's plan, if not the smallest known one for the accelerator.
	Plan string `json:"plan,omitzero"`
}

// NodeLabel: A label on every node of a pool.
type NodeLabel struct {
	// The key.
	Key string `json:"key"`
	// The value.
	Value string `json:"value"`
}

// NodePrice: What one node costs.
type NodePrice struct {
	// Its instance type, such as g6.xlarge.
	InstanceType string `json:"instanceType"`
	// Its price on demand.
	PricePerHourUSD float64 `json:"pricePerHourUSD"`
}

// NodeTaint: A taint on every node of a pool.
type NodeTaint struct {
	// The key.
	Key string `json:"key"`
	// The value, which may be empty.
	Value string `json:"value"`
	// The effect.
	Effect string `json:"effect"`
}

// NvidiaDriver: How a node gets its NVIDIA driver.
type NvidiaDriver struct {
	// A directory to download the driver from, where Flatcar's release server is out of reach.
	BaseURL string `json:"baseURL,omitzero"`
	// The branch of the downloaded driver. The default is "570".
	Branch string `json:"branch,omitzero"`
	// Whether the driver is downloaded or compiled. One of "flatcar-sysext", "image-build". The default is
	// "flatcar-sysext".
	Source string `json:"source,omitzero"`
}

// ObjectPlan: What happens to one object.
type ObjectPlan struct {
	// Its group and version.
	APIVersion string `json:"apiVersion"`
	// Its kind.
	Kind string `json:"kind"`
	// Its namespace.
	Namespace string `json:"namespace"`
	// Its name.
	Name string `json:"name"`
	// What happens to it.
	Action Action `json:"action"`
	// For an update, the paths that change.
	Changes []string `json:"changes"`
	// The same paths with their values.
	Details []Change `json:"details"`
	// The folder or Flux Kustomization that applies it. It is set only where two have the same name.
	Root string `json:"root,omitempty"`
	// Whether it is on the workload cluster.
	Workload bool `json:"workload,omitempty"`
}

// OIDCIdentity: A signer, as two Go regular expressions.
type OIDCIdentity struct {
	// Matches the certificate's issuer. Anchor it with ^ and $.
	Issuer string `json:"issuer"`
	// Matches the certificate's subject. Anchor it with ^ and $.
	Subject string `json:"subject"`
}

// Operator: NVIDIA's GPU operator, which makes the pools' GPUs allocatable.
type Operator struct {
	// Giant Swarm's gpu-operator chart.
	Chart Chart `json:"chart"`
	// Exports GPU metrics. It is off unless enabled.
	DCGMExporter *Switch `json:"dcgmExporter,omitzero"`
	// Values that have no key here. The operator's own stand under gpu-operator.
	ExtraValues Object `json:"extraValues,omitzero"`
	// Splits each GPU between at most 48 workloads with NVIDIA's Multi-Process Service.
	MPS *Sharing `json:"mps,omitzero"`
	// What the nodes bring themselves. One of "flatcar", "preinstalled". The default is "flatcar".
	Shape string `json:"shape,omitzero"`
	// Lets workloads take turns on each GPU.
	TimeSlicing *Sharing `json:"timeSlicing,omitzero"`
	// Secrets and ConfigMaps that exist already and hold more values, such as credentials.
	ValuesFrom []ValuesReference `json:"valuesFrom,omitzero"`
}

// Phase: A pool's steps in one word.
type Phase string

// The values of Phase.
const (
	PhaseCreating Phase = "creating"
	PhaseScaling  Phase = "scaling"
	PhaseReady    Phase = "ready"
	PhaseFailed   Phase = "failed"
	PhaseRemoving Phase = "removing"
	PhaseUnknown  Phase = "unknown"
)

// PinOptions: The charts that move to another version. By default none does, and only digests are filled in.
type PinOptions struct {
	// The charts that move: names of pools, operator or serving. Empty means every pool. Where a pool has the same
	// name as a companion in the file, the name means the companion, and pool/<name> means the pool.
	Only []string `json:"only,omitzero"`
	// Moves charts to the highest version in this range.
	To string `json:"to,omitzero"`
}

// Placement: What follows from a gpuPool for one preset.
type Placement struct {
	// The taint as a toleration. There is none for a taint with an empty key.
	Toleration *Toleration `json:"toleration"`
	// The preset's scheduling, with the pool's toleration first, equal tolerations once, and the preset's selector
	// keys winning. There is none if neither side asks for anything.
	Scheduling *Scheduling `json:"scheduling"`
	// The block that the platform publishes for model-manager.
	Discovery Discovery `json:"discovery"`
}

// Plan: The difference between two states, with its most severe impact and its text. It holds no credential.
type Plan struct {
	// The objects that change.
	Objects []ObjectPlan `json:"objects"`
	// Every pool of either state.
	Pools []PoolPlan `json:"pools"`
	// The warnings about the new state, and the faults of the old one as warnings.
	Findings []Finding `json:"findings"`
	// How many pools it covers.
	Checked Checked `json:"checked"`
	// Whether a gate must stop it whatever its impact: it has the warning cannot-tell, stale-digest or
	// companion-removed, and that is not allowed.
	NeedsReview bool `json:"needsReview"`
	// The most severe impact on any pool.
	Impact Impact `json:"impact"`
	// The plan as a diff.
	Text string `json:"text"`
	// The pools of the live cluster that apply leaves as they are, since no request has them.
	LeftAlone []string `json:"leftAlone,omitempty"`
	// How such a call goes on. It is unfinished while this is set.
	NextStep string `json:"nextStep,omitempty"`
	// The changes that a partial live call has not made yet.
	Pending []ObjectPlan `json:"pending,omitempty"`
	// What a deletion leaves behind if it exists, because it could not be read.
	Unseen []string `json:"unseen,omitempty"`
}

// Pool: One GPU node pool. What is unset takes the default of its chart version.
type Pool struct {
	// The pool's name within the cluster.
	Name string `json:"name"`
	// The image that the nodes boot.
	MachineImage string `json:"machineImage"`
	// The gpu-node-pool chart to install.
	Chart Chart `json:"chart"`
	// The GPU model. One of "nvidia-l4", "nvidia-a10g", "nvidia-t4", "nvidia-l40s". The default is "nvidia-l4".
	Accelerator string `json:"accelerator,omitzero"`
	// How long a node stays once it could be removed; by default 10m, or on newer charts 30m.
	ConsolidateAfter string `json:"consolidateAfter,omitzero"`
	// Which nodes Karpenter removes. One of "WhenEmpty", "WhenEmptyOrUnderutilized". The default is "WhenEmpty".
	ConsolidationPolicy string `json:"consolidationPolicy,omitzero"`
	// Values that have no key here, laid out as in the chart's values file.
	ExtraValues Object `json:"extraValues,omitzero"`
	// The nodes' Kubernetes version. It follows from the image, and must agree with it.
	KubernetesVersion string `json:"kubernetesVersion,omitzero"`
	// Other limits across all nodes, such as cpu and memory.
	Limits map[string]string `json:"limits,omitzero"`
	// The most GPUs across all nodes. The default is 4.
	MaxGPUs *int `json:"maxGpus,omitzero"`
	// The fewest nodes, which is always 0. The default is 0.
	MinSize *int `json:"minSize,omitzero"`
	// How a node gets its driver.
	NvidiaDriver *NvidiaDriver `json:"nvidiaDriver,omitzero"`
	// Images that a node pulls while it boots.
	PrefetchImages []string `json:"prefetchImages,omitzero"`
	// Launches a first node at install.
	Prewarm *Prewarm `json:"prewarm,omitzero"`
	// The instance sizes that Karpenter may launch. The default is ["xlarge" "2xlarge" "4xlarge"].
	Sizes []string `json:"sizes,omitzero"`
	// Secrets and ConfigMaps that exist already and hold more values, such as credentials.
	ValuesFrom []ValuesReference `json:"valuesFrom,omitzero"`
	// A node's disks.
	Volumes *Volumes `json:"volumes,omitzero"`
	// The availability zones; empty for all of the cluster's.
	Zones []string `json:"zones,omitzero"`
}

// PoolArguments: The keys of a pool in a request, which are also arguments of create_node_pool.
type PoolArguments struct {
	// The GPU model. One of "nvidia-l4", "nvidia-a10g", "nvidia-t4", "nvidia-l40s".
	Accelerator string `json:"accelerator"`
	// The instance sizes.
	Sizes []string `json:"sizes"`
	// The most GPUs across all nodes.
	MaxGPUs int `json:"maxGpus"`
}

// PoolPlan: What happens to one pool.
type PoolPlan struct {
	// The pool's full name, <cluster>-<pool>.
	Name string `json:"name"`
	// Its release's namespace.
	Namespace string `json:"namespace"`
	// The most severe impact among the reasons.
	Impact Impact `json:"impact"`
	// The reasons, with the most severe first.
	Reasons []Reason `json:"reasons"`
	// What differs in the bootstrap, as far as that was rendered.
	Bootstrap []BootstrapChange `json:"bootstrap,omitempty"`
	// What the pool costs afterwards. A deleted pool has none, and nor has one on Vultr.
	Cost *Cost `json:"cost,omitempty"`
	// Whether the live pool was shown to have no node, so that a change that may replace nodes needs no consent.
	HasNoNodes bool `json:"hasNoNodes,omitempty"`
	// What it cost before. A new pool has none.
	PreviousCost *Cost `json:"previousCost,omitempty"`
	// Whether its chart was rendered with all of its values, so that the contract has no part in the impact.
	Rendered bool `json:"rendered,omitempty"`
	// The folder or Flux Kustomization that applies it. It is set only where two have the same name.
	Root string `json:"root,omitempty"`
	// What a new pool will be.
	Summary *PoolSummary `json:"summary,omitempty"`
}

// PoolPreview: A pool against which the facts have nothing.
type PoolPreview struct {
	// What it will be, and what it can cost.
	Summary PoolSummary `json:"summary"`
	// The version of its chart.
	ChartVersion string `json:"chartVersion"`
	// The image that its nodes boot.
	MachineImage string `json:"machineImage"`
	// The zones that it is held to. With none, the tool takes the model cache's, or else all.
	Zones []string `json:"zones"`
	// Its OCIRepository and HelmRelease, and never a Secret.
	Manifests []Object `json:"manifests"`
	// The same as YAML.
	YAML string `json:"yaml"`
	// The chart's digest, if a pool of the facts pins one for this version.
	ChartDigest string `json:"chartDigest,omitempty"`
}

// PoolStatus: The state of one pool or companion.
type PoolStatus struct {
	// The pool's full name, <cluster>-<pool>, or the name of the companion's release.
	Name string `json:"name"`
	// Its release's namespace.
	Namespace string `json:"namespace"`
	// The chart's tag, or the range that it floats in. It is empty once the release is gone.
	Version string `json:"version"`
	// Whether Flux has released the pinned chart with the present specification. A pool must also have its
	// MachinePool, and no step of its phase may have failed.
	Ready bool `json:"ready"`
	// Whether Flux has given up on that chart and specification, until something changes.
	Stalled bool `json:"stalled"`
	// What it waits for, or Flux's message, without the pool's masked values and any login in a URL.
	Message string `json:"message"`
	// The chart's digest, if that is pinned.
	Digest string `json:"digest,omitempty"`
	// A pool's steps in one word. Unlike ready, it waits for the nodes too.
	Phase Phase `json:"phase,omitempty"`
	// The MachinePool's replicas, if it can be read.
	Replicas *int `json:"replicas,omitempty"`
	// The version of the chart that Helm has deployed, if any.
	RunningVersion string `json:"runningVersion,omitempty"`
	// A pool's steps.
	Steps []PoolStep `json:"steps,omitempty"`
	// The values that run in the place of its release's, while Flux has not deployed those.
	Undeployed []UndeployedValue `json:"undeployed,omitempty"`
}

// PoolStep: One step in a pool's life.
type PoolStep struct {
	// What it is about.
	Name StepName `json:"name"`
	// How far it has come.
	State StepState `json:"state"`
	// What has happened, and for a node that cannot launch, what to try.
	Message string `json:"message"`
	// When it was done or failed, if that is known.
	FinishedAt string `json:"finishedAt,omitempty"`
	// When it began, if that is known.
	Since string `json:"since,omitempty"`
}

// PoolSummary: A summary of what a pool will be, for a form or a confirmation.
type PoolSummary struct {
	// The pool's full name, <cluster>-<pool>.
	Name string `json:"name"`
	// The GPU model. One of "nvidia-l4", "nvidia-a10g", "nvidia-t4", "nvidia-l40s".
	Accelerator string `json:"accelerator"`
	// The instance types that can launch within the limits.
	Instances []Instance `json:"instances"`
	// The limit on GPUs across all nodes.
	MaxGPUs int `json:"maxGpus"`
	// The most nodes that the limits admit, in any mix of the sizes, if each runs before the next is asked for.
	MaxNodes int `json:"maxNodes"`
	// The label that selects the pool's nodes.
	NodeLabel NodeLabel `json:"nodeLabel"`
	// The taint that a workload must tolerate.
	Taint NodeTaint `json:"taint"`
	// What the chart renders, in the release's namespace.
	RenderedObjects []RenderedObject `json:"renderedObjects"`
	// The most nodes if they launch together. It exceeds maxNodes where a running node counts more than Karpenter
	// expects, as one with shared GPUs does.
	MaxNodesAtOnce int `json:"maxNodesAtOnce"`
	// What its nodes cost.
	Cost Cost `json:"cost"`
}

// PortalFields: The fields that the Dev Portal reads beside a tool's result, or in its refusal.
type PortalFields struct {
	// Each warning as a sentence.
	Warnings []string `json:"warnings"`
	// The model cache, after a call that may set up our slice.
	Cache *CacheSetting `json:"cache,omitempty"`
	// What stands in the way, if an error is about nodes, models or the cache.
	Refused *Refused `json:"refused,omitempty"`
}

// Presence: Whether a cluster has something.
type Presence string

// The values of Presence.
const (
	PresencePresent Presence = "present"
	PresenceAbsent  Presence = "absent"
	PresenceUnknown Presence = "unknown"
)

// PresetFit: Where the presets fit.
type PresetFit struct {
	// One row for each preset, sorted by name.
	Presets []Fit `json:"presets"`
	// Why there is no row, or what could not be read.
	Note string `json:"note,omitempty"`
	// Where a tool has found the presets.
	Origin PresetOrigin `json:"origin,omitempty"`
	// The chart or the ConfigMaps that they are from.
	Source string `json:"source,omitempty"`
}

// PresetOrigin: Where presets were found.
type PresetOrigin string

// The values of PresetOrigin.
const (
	PresetOriginPublished PresetOrigin = "published"
	PresetOriginChart     PresetOrigin = "chart"
)

// Preview: What can be told of a call of create_node_pool without its cluster.
type Preview struct {
	// Every error and warning. A path starts with the name of an argument, or with facts.
	Findings []Finding `json:"findings"`
	// What it does not cover, and only the tool's dry run can tell.
	Note string `json:"note"`
	// The pool's sizes, with their prices.
	Sizes []SizeRow `json:"sizes"`
	// Those of them that the pool's limits admit.
	Launchable []string `json:"launchable"`
	// Which of them hosts each preset. It has no rows while no node can launch.
	PresetFit PresetFit `json:"presetFit"`
	// The pool. It is absent if a finding is an error, or if no image is known.
	Pool *PoolPreview `json:"pool,omitempty"`
	// The cluster's region, if the facts or the zones tell it.
	Region string `json:"region,omitempty"`
}

// Prewarm: The settings that launch a first node when the pool is installed.
type Prewarm struct {
	// Holds one GPU with a placeholder Job. It works only on the management cluster itself.
	Enabled *bool `json:"enabled,omitzero"`
	// How long the placeholder waits for a workload. The default is 15.
	HoldMinutes *int `json:"holdMinutes,omitzero"`
	// The placeholder's image, which needs only sleep. The default is "gsoci.azurecr.io/giantswarm/alpine:3.24.2".
	Image string `json:"image,omitzero"`
	// An existing PriorityClass with a negative value, so that any workload evicts the placeholder. The default is
	// "agent-platform-prewarm-placeholder".
	PriorityClassName string `json:"priorityClassName,omitzero"`
}

// Provider: Who has installed something. Of several, the first of these counts.
type Provider string

// The values of Provider.
const (
	ProviderChart          Provider = "chart"
	ProviderClusterManager Provider = "cluster-manager"
	ProviderManual         Provider = "manual"
)

// Proxy: The HTTP proxy of a cluster's nodes.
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

// Read: One GET: of an object, or of a list.
type Read struct {
	// The group and version.
	APIVersion string `json:"apiVersion"`
	// The kind's plural, as in the URL.
	Resource string `json:"resource"`
	// The namespace. It is empty for a cluster-scoped kind, and for a list across all namespaces.
	Namespace string `json:"namespace"`
	// The object's name. It is empty for a list.
	Name string `json:"name"`
	// They narrow a list on the workload cluster. To ignore them only costs time.
	Selectors Selectors `json:"selectors,omitzero"`
	// Whether it is for the cluster that the pools' nodes join, and not for the management cluster as such. Without
	// a second connection, the two are the same.
	Workload bool `json:"workload,omitzero"`
}

// Reason: One cause of an impact.
type Reason struct {
	// What this alone would do.
	Impact Impact `json:"impact"`
	// What changes, and why that has this impact.
	Message string `json:"message"`
}

// Reconciled: What a composite's objects are to be, and how they are doing.
type Reconciled struct {
	// The objects to apply. Crossplane deletes any other that it has composed.
	Resources []ComposedResource `json:"resources"`
	// What to read for the next call. Write nothing until a call has had the answers.
	Required []RequiredResource `json:"required"`
	// The composite's status.
	Status CompositeStatus `json:"status"`
	// Whether every pool and companion is ready.
	Ready bool `json:"ready"`
	// What may not work as meant, and what is held back.
	Warnings []Finding `json:"warnings"`
}

// Refused: The things that stand in the way of a call.
type Refused struct {
	// The busy nodes.
	Nodes []string `json:"nodes"`
	// The models to unload.
	Models []string `json:"models"`
	// What to do.
	Hint string `json:"hint"`
	// cluster, or machinePool if only the replicas were seen.
	ReadFrom string `json:"readFrom"`
	// Several claims, of which the slice can mount only one.
	CacheClaims *CacheRefusal `json:"cacheClaims,omitempty"`
	// The claim of a cache that is not to be turned off.
	CacheOn *CacheRefusal `json:"cacheOn,omitempty"`
	// A claim that lies outside the pool's zones.
	CacheZone *CacheRefusal `json:"cacheZone,omitempty"`
	// Those of them that wait for a node.
	Unscheduled []string `json:"unscheduled,omitempty"`
}

// RegistryCredential: The login for one registry.
type RegistryCredential struct {
	// username:password in base64.
	Auth Credential `json:"auth,omitzero"`
	// The password.
	Password Credential `json:"password,omitzero"`
	// The user name.
	Username Credential `json:"username,omitzero"`
}

// Release: How Flux handles the releases of a request.
type Release struct {
	// Annotations for every object.
	Annotations map[string]string `json:"annotations,omitzero"`
	// Has the operator wait for the pools, and serving for the operator, through Flux's dependsOn.
	DependsOn *bool `json:"dependsOn,omitzero"`
	// Whether Flux looks for edits to the rendered objects.
	DriftDetection *DriftDetection `json:"driftDetection,omitzero"`
	// The Flux version on the management cluster. From 2.7 on, a failed install is retried without an uninstall.
	// The default is "2.6".
	FluxVersion string `json:"fluxVersion,omitzero"`
	// How often Flux reconciles. The default is "10m".
	Interval string `json:"interval,omitzero"`
	// More labels for every object.
	Labels map[string]string `json:"labels,omitzero"`
	// The app.kubernetes.io/managed-by label, by which the live commands know their own objects. The default is
	// "cluster-manager".
	ManagedBy string `json:"managedBy,omitzero"`
	// The account that Flux installs as; empty for none. The default is "automation".
	ServiceAccountName *string `json:"serviceAccountName,omitzero"`
	// Stops Flux from reconciling the HelmReleases.
	Suspend *bool `json:"suspend,omitzero"`
	// How long Helm may take for one action.
	Timeout string `json:"timeout,omitzero"`
}

// Remnant: An object that has not gone yet.
type Remnant struct {
	// HelmRelease, OCIRepository or MachinePool.
	Kind string `json:"kind"`
	// Its name, in the cluster's namespace.
	Name string `json:"name"`
	// Whether waiting will not help: Helm has failed to uninstall it, or it is unseen.
	Stuck bool `json:"stuck"`
	// What it waits for, or Flux's message, without the masked values and any login in a URL.
	Message string `json:"message"`
	// Whether it could not be looked for, so that it may or may not be there.
	Unseen bool `json:"unseen,omitempty"`
}

// Removal: What is left of a deleted pool.
type Removal struct {
	// The objects that are still there, or may be. The removal is finished when there is none.
	Remaining []Remnant `json:"remaining"`
	// Warnings about what could not be seen.
	Findings []Finding `json:"findings"`
}

// RenderJob: One run of helm template, as Flux would make it.
type RenderJob struct {
	// Jobs with one id have the same output.
	ID string `json:"id"`
	// The chart.
	Chart ChartPin `json:"chart"`
	// Whether the pool has had another chart of the same version, so that the version alone does not tell the two
	// apart.
	ReplacesSameVersion bool `json:"replacesSameVersion"`
	// Helm's name for the release.
	ReleaseName string `json:"releaseName"`
	// The namespace that it is installed into.
	Namespace string `json:"namespace"`
	// Whether to render an upgrade, rather than a first install.
	IsUpgrade bool `json:"isUpgrade"`
	// Whether Flux is told not to check the values against the chart's schema.
	SkipsSchema bool `json:"skipsSchema"`
	// The values as YAML, with their credentials.
	Values Credential `json:"values"`
	// The kustomization.yaml of each post-renderer. Build them in turn, each beside a file rendered.yaml that holds
	// the output so far.
	PostRenderers []string `json:"postRenderers"`
}

// Rendered: A composition as text for one tool.
type Rendered struct {
	// The file's content.
	Text string `json:"text"`
	// The Secrets that were left out, and how to supply them.
	Warnings []Finding `json:"warnings"`
}

// RenderedChart: What a render job gave.
type RenderedChart struct {
	// The job's id.
	ID string `json:"id"`
	// The name in the chart's Chart.yaml. The default is "".
	ChartName string `json:"chartName,omitzero"`
	// Why there is no output.
	Failure string `json:"failure,omitzero"`
	// All files of the chart and of its subcharts, each named by its path in the chart. Without them, the plan of
	// an upgrade has the warning cannot-tell.
	Files []File `json:"files,omitzero"`
	// Whether the chart has a values.schema.json.
	HasSchema bool `json:"hasSchema"`
	// What Helm and the post-renderers printed.
	Output []byte `json:"output,omitzero"`
}

// RenderedObject: An object that the chart renders.
type RenderedObject struct {
	// Its group and version.
	APIVersion string `json:"apiVersion"`
	// Its kind.
	Kind string `json:"kind"`
	// Its name. <hash> stands for five hexadecimal digits that follow from the bootstrap's text.
	Name string `json:"name"`
}

// Repository: A GitOps repository or a part of one, with the answers to what it has needed so far.
type Repository struct {
	// What the needed builds gave.
	Built []Built `json:"built,omitzero"`
	// The version that each named cluster's control plane runs. Its pools are held to that.
	ControlPlanes map[string]string `json:"controlPlanes,omitzero"`
	// Its files, each named by its path from the top of the repository.
	Files []File `json:"files,omitzero"`
	// The folders to look at. Without any, it is the one that holds all discovered files.
	Folders []string `json:"folders,omitzero"`
	// Where each symbolic link really leads.
	Links map[string]string `json:"links,omitzero"`
	// The needed paths that were dealt with, and whether each exists.
	Searched map[string]bool `json:"searched,omitzero"`
}

// Request: One cluster and its GPU pools.
type Request struct {
	// The cluster that the pools join.
	Cluster Cluster `json:"cluster"`
	// The GPU pools.
	Pools []Pool `json:"pools"`
	// The errors to let through as warnings, here and in the manifests beside the request.
	Allow []string `json:"allow,omitzero"`
	// Adds the GPU operator, as the release <cluster>-gpu-operator.
	Operator *Operator `json:"operator,omitzero"`
	// How Flux handles the releases.
	Release *Release `json:"release,omitzero"`
	// Adds model serving, as the release <cluster>-agent-platform.
	Serving *Serving `json:"serving,omitzero"`
}

// Requests: The result of an import, a snapshot or a pin.
type Requests struct {
	// The requests.
	Requests []Request `json:"requests"`
	// A file that holds them.
	Content []byte `json:"content"`
	// What was assumed or left out, or may not work as meant.
	Warnings []Finding `json:"warnings"`
}

// RequiredResource: Objects to read, whoever has made them: one by its name, or else all that have some labels.
type RequiredResource struct {
	// Their group and version.
	APIVersion string `json:"apiVersion"`
	// Their kind.
	Kind string `json:"kind"`
	// Their namespace.
	Namespace string `json:"namespace"`
	// The name. It is empty where the labels select.
	Name string `json:"name"`
	// The labels.
	Labels map[string]string `json:"labels"`
}

// ResolvedChart: A registry's answer to a query.
type ResolvedChart struct {
	// The version that the tag stands for.
	Version string `json:"version"`
	// The digest of the tag's manifest.
	Digest string `json:"digest"`
	// The version in the chart's Chart.yaml.
	DeclaredVersion string `json:"declaredVersion"`
}

// Scheduling: The placement of a runtime or a model preset.
type Scheduling struct {
	// The labels that its node must have.
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// The taints that it tolerates.
	Tolerations []Toleration `json:"tolerations,omitempty"`
}

// Selectors: The selectors of a list, as the API server takes them. One that is empty selects everything.
type Selectors struct {
	// The label selector.
	Label string `json:"label"`
	// The field selector.
	Field string `json:"field"`
}

// Serving: The serving slice of the agent platform: KServe and a gateway for models.
type Serving struct {
	// The agent-platform chart, 4.85.0 or later.
	Chart Chart `json:"chart"`
	// Who may call the models.
	Identity Identity `json:"identity"`
	// Keeps downloaded models on a volume, which is billed.
	Cache *bool `json:"cache,omitzero"`
	// The cache's claim. The default is "hf-cache".
	CacheClaim string `json:"cacheClaim,omitzero"`
	// The ClusterIssuer of the gateway's certificate. The default is "letsencrypt-giantswarm".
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
	// On the management cluster, the namespace of the platform's own release, which may reach the models. The
	// default is "agent-platform".
	PlatformNamespace string `json:"platformNamespace,omitzero"`
	// An existing certificate's Secret, instead of the issuer.
	TLSSecretName string `json:"tlsSecretName,omitzero"`
	// Secrets and ConfigMaps that exist already and hold more values, such as credentials.
	ValuesFrom []ValuesReference `json:"valuesFrom,omitzero"`
}

// Severity: Whether a finding stops the work.
type Severity string

// The values of Severity.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

// Sharing: The settings that put several workloads on one GPU.
type Sharing struct {
	// How many GPUs each one is advertised as.
	Replicas int `json:"replicas"`
	// Advertises them as nvidia.com/gpu.shared.
	RenameByDefault *bool `json:"renameByDefault,omitzero"`
}

// The values of Size.
const (
	SizeXlarge   = "xlarge"
	Size2xlarge  = "2xlarge"
	Size4xlarge  = "4xlarge"
	Size8xlarge  = "8xlarge"
	Size12xlarge = "12xlarge"
	Size16xlarge = "16xlarge"
	Size24xlarge = "24xlarge"
	Size48xlarge = "48xlarge"
	SizeMetal    = "metal"
)

// SizeQuery: Which sizes to look at. The default is every size of every accelerator, without prices.
type SizeQuery struct {
	// Only this GPU model. One of "nvidia-l4", "nvidia-a10g", "nvidia-t4", "nvidia-l40s".
	Accelerator string `json:"accelerator,omitzero"`
	// Only the sizes that cost at most this much for a node-hour. It needs a region with prices.
	MaxPricePerHourUSD *float64 `json:"maxPricePerHourUSD,omitzero"`
	// A model to place, beside any presets. Its row is named model.
	Model *ModelNeeds `json:"model,omitzero"`
	// The region, for prices and offerings.
	Region string `json:"region,omitzero"`
	// The pool's root volume, against which a preset's request for storage counts. Without it, the chart's default
	// applies.
	RootVolume string `json:"rootVolume,omitzero"`
	// Only these sizes of it, such as a pool's. The rows keep this order.
	Sizes []string `json:"sizes,omitzero"`
}

// SizeRow: An instance type with its GPU, disks and price, in cluster-manager's field names.
type SizeRow struct {
	// The GPU model. One of "nvidia-l4", "nvidia-a10g", "nvidia-t4", "nvidia-l40s".
	Accelerator string `json:"accelerator"`
	// Its name, such as g6.xlarge.
	InstanceType string `json:"instanceType"`
	// The size within the family. One of "xlarge", "2xlarge", "4xlarge", "8xlarge", "12xlarge", "16xlarge",
	// "24xlarge", "48xlarge", "metal".
	Size string `json:"size"`
	// The number of virtual CPUs.
	VCPU int `json:"vcpu"`
	// The main memory.
	MemoryGiB int `json:"memoryGiB"`
	// The number of GPUs on one node.
	GPUs int `json:"gpus"`
	// The memory of each GPU.
	GPUMemoryGiB int `json:"gpuMemoryGiB"`
	// The vCPUs that Karpenter grants a workload, beside the DaemonSets.
	UsableVCPU int `json:"usableVcpu"`
	// The main memory that it grants, rounded down to two decimals.
	UsableMemoryGiB float64 `json:"usableMemoryGiB"`
	// The GPU's generation.
	ComputeCapability string `json:"computeCapability"`
	// The number of local disks. Pods get only the first.
	InstanceStoreDisks int `json:"instanceStoreDisks"`
	// The size of each.
	InstanceStoreDiskGB int `json:"instanceStoreDiskGB"`
	// The size of all together.
	InstanceStoreGB int `json:"instanceStoreGB"`
	// The regions that are known to offer it.
	OfferedIn []string `json:"offeredIn"`
	// Whether some zone of the region offers it. It is absent if that is not known.
	Offered *bool `json:"offered,omitempty"`
	// The day of that price.
	PriceAsOf string `json:"priceAsOf,omitempty"`
	// Why there is no price.
	PriceNote string `json:"priceNote,omitempty"`
	// What one node costs on demand in the region.
	PricePerHourUSD *float64 `json:"pricePerHourUSD,omitempty"`
	// Where that price comes from.
	PriceSource string `json:"priceSource,omitempty"`
}

// Sizes: The sizes that were asked for, and which of them hosts each model. It displays as tables.
type Sizes struct {
	// The sizes. With a budget, only those that are known to be within it.
	Sizes []SizeRow `json:"sizes"`
	// Where each preset fits.
	PresetFit PresetFit `json:"presetFit"`
	// What could not be read or priced, and what would stay Pending.
	Findings []Finding `json:"findings"`
	// The region that the prices and offerings are for.
	Region string `json:"region,omitempty"`
}

// Skew: How a pool's Kubernetes version relates to its control plane's.
type Skew struct {
	// By how many minors the pool is older.
	MinorsBehind int `json:"minorsBehind"`
	// Whether the pool is newer, be it by a patch. Its controller then stops updating it.
	Ahead bool `json:"ahead"`
}

// StepName: What a step is about.
type StepName string

// The values of StepName.
const (
	StepNameRelease     StepName = "release"
	StepNameMachinePool StepName = "machinePool"
	StepNameNodes       StepName = "nodes"
	StepNamePrewarm     StepName = "prewarm"
)

// StepState: How far a step has come.
type StepState string

// The values of StepState.
const (
	StepStatePending    StepState = "pending"
	StepStateInProgress StepState = "inProgress"
	StepStateDone       StepState = "done"
	StepStateFailed     StepState = "failed"
	StepStateUnknown    StepState = "unknown"
)

// Switch: A setting that is on or off.
type Switch struct {
	// Whether it is on.
	Enabled *bool `json:"enabled,omitzero"`
}

// Taint: A taint to tolerate. The defaults are a pool's.
type Taint struct {
	// The effect; empty to tolerate any. One of "NoSchedule", "PreferNoSchedule", "NoExecute", "". The default is
	// "NoSchedule".
	Effect *string `json:"effect,omitzero"`
	// The key; empty to tolerate nothing. The default is "nvidia.com/gpu".
	Key *string `json:"key,omitzero"`
	// The value; empty to tolerate any. The default is "".
	Value string `json:"value,omitzero"`
}

// Target: A cluster, by name.
type Target struct {
	// The Cluster's name.
	Cluster string `json:"cluster"`
	// Its namespace. Without one, all namespaces are searched.
	Namespace string `json:"namespace,omitzero"`
}

// Toleration: A Kubernetes toleration.
type Toleration struct {
	// The taint's effect; none matches every effect.
	Effect string `json:"effect,omitzero"`
	// The taint's key.
	Key string `json:"key,omitzero"`
	// Exists or Equal.
	Operator string `json:"operator,omitzero"`
	// How long a NoExecute taint is tolerated.
	TolerationSeconds *int64 `json:"tolerationSeconds,omitzero"`
	// The taint's value, for Equal.
	Value string `json:"value,omitzero"`
}

// UndeployedValue: A value that a pool runs with, beside the one that its release has.
type UndeployedValue struct {
	// Its place in the chart's values, such as pool.accelerator.
	Key string `json:"key"`
	// What the objects on the cluster have.
	Running json.RawMessage `json:"running"`
	// What the release says.
	Wanted json.RawMessage `json:"wanted"`
}

// ValuesReference: An entry of a HelmRelease's valuesFrom.
type ValuesReference struct {
	// The kind of object. One of "Secret", "ConfigMap".
	Kind string `json:"kind"`
	// Its name, in the release's namespace.
	Name string `json:"name"`
	// Lets Flux go on if the object does not exist.
	Optional *bool `json:"optional,omitzero"`
	// Takes the content as one value, to be set at this dotted path.
	TargetPath string `json:"targetPath,omitzero"`
	// The key that holds the values. The default is "values.yaml".
	ValuesKey string `json:"valuesKey,omitzero"`
}

// Verdict: What a check has found, and how many pools that is about.
type Verdict struct {
	// Every error and warning.
	Findings []Finding `json:"findings"`
	// What they cover.
	Checked Checked `json:"checked"`
}

// Verify: How Flux verifies a chart's signature: by key, or keyless by the signer's identity.
type Verify struct {
	// The signers that keyless verification accepts; any one suffices.
	MatchOIDCIdentity []OIDCIdentity `json:"matchOIDCIdentity,omitzero"`
	// The signing tool. One of "cosign", "notation". The default is "cosign".
	Provider string `json:"provider,omitzero"`
	// A Secret with the trusted keys. Cosign's must be named *.pub.
	SecretRef *LocalReference `json:"secretRef,omitzero"`
}

// Volumes: A node's disks.
type Volumes struct {
	// The size of /var/lib on EBS. The default is "200Gi".
	Lib string `json:"lib,omitzero"`
	// The IOPS of /var/lib on EBS. The default is 4000.
	LibIOPS *int `json:"libIops,omitzero"`
	// Where /var/lib, and with it every container image, lives. One of "instance-store", "ebs". The default is
	// "instance-store".
	LibSource string `json:"libSource,omitzero"`
	// The throughput of /var/lib on EBS in MiB/s, at most a quarter of its IOPS. The default is 500.
	LibThroughput *int `json:"libThroughput,omitzero"`
	// The size of /var/log. The default is "30Gi".
	Log string `json:"log,omitzero"`
	// The size of the root volume. The default is "15Gi".
	Root string `json:"root,omitzero"`
}

// Write: One POST, PUT or DELETE.
type Write struct {
	// Whether the object is created, updated or deleted.
	Action Action `json:"action"`
	// The kind's plural, as in the URL.
	Resource string `json:"resource"`
	// The whole object. For an update or a deletion, it carries the resourceVersion that was read, unless the write
	// before it changes the same object. That of a Secret holds its credentials.
	Object Object `json:"object"`
	// Whether it is for the workload cluster. Without a second connection, that is the management cluster.
	Workload bool `json:"workload,omitempty"`
}
