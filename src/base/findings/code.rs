//! The stable names of the kinds of finding.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The doc comment of each code is also its `meaning`, and its row in the manual.
macro_rules! codes {
    ($($(#[doc = $meaning:literal])+ $variant:ident = $name:literal,)*) => {
        /// The stable name of a kind of finding.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[doc = $meaning])+ $variant,)*
        }

        impl Code {
            /// Every code of this release.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The kebab-case name, as in JSON results.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// One sentence on what the code means.
            pub fn meaning(self) -> &'static str {
                match self {
                    $(Self::$variant => concat!($($meaning),+).trim_start(),)*
                }
            }
        }
    };
}

codes! {
    /// The file is neither UTF-8 nor UTF-16 with a byte order mark, or Flux would misread its UTF-16.
    Encoding = "encoding",
    /// The file is not valid YAML or JSON.
    Syntax = "syntax",
    /// A map has the same key twice.
    DuplicateKey = "duplicate-key",
    /// There is no document, pool or release to work on.
    EmptyInput = "empty-input",
    /// The input is too large, too deep, or an alias bomb.
    InputLimit = "input-limit",
    /// The key does not exist here.
    UnknownKey = "unknown-key",
    /// A required key is absent.
    MissingKey = "missing-key",
    /// The value has another type than the key takes.
    WrongType = "wrong-type",
    /// The value has the right type but not the right form.
    InvalidValue = "invalid-value",
    /// A number, size or duration is outside its bounds.
    OutOfRange = "out-of-range",
    /// The text would break out of a script, unit or file on the node, or change on its way there.
    UnsafeText = "unsafe-text",
    /// The chart writes the name unquoted, and YAML reads it as something other than text.
    RetypedName = "retyped-name",
    /// A list has the same item twice.
    DuplicateItem = "duplicate-item",
    /// A null removes a chart default, or is dropped before it reaches Helm.
    ExplicitNull = "explicit-null",
    /// Two settings exclude or contradict each other.
    Conflict = "conflict",
    /// The value may work, but is unusual or has no effect.
    DoubtfulValue = "doubtful-value",
    /// Two releases would share a name.
    NameCollision = "name-collision",
    /// The namespace is not the organization's.
    NamespaceMismatch = "namespace-mismatch",
    /// The chart is not pinned to one version.
    FloatingVersion = "floating-version",
    /// The chart version has a known fault, or lacks something that is needed.
    ChartTooOld = "chart-too-old",
    /// The chart version is newer than the contracts of this release, or is not known.
    ChartUnknown = "chart-unknown",
    /// The pinned chart version does not have the key.
    KeyNotInChart = "key-not-in-chart",
    /// The pool is newer than the control plane, or a minor or more behind it.
    VersionSkew = "version-skew",
    /// The machine image is for another Kubernetes version or architecture.
    ImageMismatch = "image-mismatch",
    /// The node could not get the NVIDIA driver.
    DriverUnavailable = "driver-unavailable",
    /// The accelerator's instance family has no such size.
    SizeNotInFamily = "size-not-in-family",
    /// Every instance size exceeds the pool's limits.
    NoNodeFits = "no-node-fits",
    /// One instance size exceeds the pool's limits and never launches.
    SizeExceedsLimit = "size-exceeds-limit",
    /// No mix of the instance sizes adds up to the limit.
    LimitUnreachable = "limit-unreachable",
    /// A gp3 volume needs four IOPS for each MiB/s.
    ThroughputExceedsIops = "throughput-exceeds-iops",
    /// Prewarming cannot work on this cluster or with these settings.
    PrewarmUnavailable = "prewarm-unavailable",
    /// The proxy is on, but a URL is missing.
    ProxyIncomplete = "proxy-incomplete",
    /// A credential would be readable outside a Secret.
    CredentialExposed = "credential-exposed",
    /// Known charts do not read `registryCredentials`.
    CredentialsIgnored = "credentials-ignored",
    /// `extraValues` sets a key that has a typed setting, or that follows from the pools.
    ExtraValuesOverride = "extra-values-override",
    /// `extraValues` was not checked against the chart.
    ExtraValuesUnchecked = "extra-values-unchecked",
    /// Signature verification would accept any signer, or too many.
    UnverifiedSigner = "unverified-signer",
    /// Flux would drop the release without uninstalling it.
    OrphansNodes = "orphans-nodes",
    /// The HelmRelease's OCIRepository is not among the files.
    MissingSource = "missing-source",
    /// A `valuesFrom` Secret or ConfigMap is absent or encrypted, so its values were not seen.
    ValuesNotAtHand = "values-not-at-hand",
    /// A layer selector, wait flag or service account that prevents a known failure is absent.
    MissingSafeguard = "missing-safeguard",
    /// Something in the manifests has no place in a request.
    NotImported = "not-imported",
    /// A file in the way was not written by this library for this release.
    ForeignFile = "foreign-file",
    /// The folder has a release that the request no longer has.
    StaleFile = "stale-file",
    /// A Secret was left out because it holds a credential, and must be supplied another way.
    SecretWithheld = "secret-withheld",
    /// The registry cannot be reached, or gives no usable answer in time.
    RegistryUnavailable = "registry-unavailable",
    /// The registry wants a login, or refuses the one given.
    RegistryUnauthorized = "registry-unauthorized",
    /// The registry has no such repository.
    NoSuchRepository = "no-such-repository",
    /// The repository has no such version, or none in the range.
    NoSuchVersion = "no-such-version",
    /// The artifact, archive or folder is not a Helm chart.
    NotAChart = "not-a-chart",
    /// What the registry sent does not match its digest or size.
    CorruptArtifact = "corrupt-artifact",
    /// The tag no longer gives the recorded digest.
    DigestMoved = "digest-moved",
    /// The chart's Chart.yaml names another version than the pin.
    ChartMismatch = "chart-mismatch",
    /// The chart's own schema refuses the value, or cannot be used.
    ChartSchema = "chart-schema",
    /// The file cannot be changed in place.
    CannotEdit = "cannot-edit",
    /// The management cluster cannot be reached, or gives no usable answer.
    ClusterUnavailable = "cluster-unavailable",
    /// The account lacks a right on the management cluster.
    Forbidden = "forbidden",
    /// An object that is needed does not exist on the management cluster.
    NotFound = "not-found",
    /// The cluster does not run on AWS.
    UnsupportedCluster = "unsupported-cluster",
    /// The request's uid is not the live Cluster's.
    StaleUid = "stale-uid",
    /// The object has another manager, belongs to another cluster, or is applied from git.
    NotOurs = "not-ours",
    /// The change would replace a pool's nodes, or uninstall a release.
    ReplacesNodes = "replaces-nodes",
    /// The pool to delete has a busy node, or has replicas where its nodes were not seen.
    PoolInUse = "pool-in-use",
    /// Something else provides the GPU operator or serving, so none is added. In a preview, the
    /// cluster has a pool of that name.
    AlreadyInstalled = "already-installed",
    /// A version or fact could not be found out, and the message says what was taken instead.
    Assumed = "assumed",
    /// A Vultr pool always has a node, which is billed.
    NoScaleToZero = "no-scale-to-zero",
    /// The Vultr provider is documented to honour node pool changes only when the cluster is
    /// created.
    CreationOnly = "creation-only",
    /// None of the chart's accelerators can do MIG.
    MigUnsupported = "mig-unsupported",
    /// The serving toleration or selector would keep models off the pools.
    MissesPools = "misses-pools",
    /// An input that may decide about a pool was not seen. In a plan, it may also differ between
    /// the two states.
    CannotTell = "cannot-tell",
    /// The chart's version has changed and its digest has not, so Flux keeps the old chart.
    StaleDigest = "stale-digest",
    /// The change uninstalls the GPU operator or the serving slice.
    CompanionRemoved = "companion-removed",
    /// Flux 2.9 has no such field in a HelmRelease or OCIRepository. Allow this for a newer Flux.
    UnknownFluxField = "unknown-flux-field",
    /// Flux 2.8 does not serve this API version. Allow this for another Flux that does.
    UnservedApiVersion = "unserved-api-version",
    /// No route reaches the pool, so as far as the files tell, Flux does not apply it.
    NotApplied = "not-applied",
    /// The manifests beside a request are not what the request composes.
    OutputDiffers = "output-differs",
    /// The cluster's Giant Swarm Release lacks something that the pool's nodes need.
    ReleaseTooOld = "release-too-old",
    /// AWS does not offer the instance types in the region.
    NotOffered = "not-offered",
    /// The replicas of shared GPUs count against the GPU limit, so the pool has fewer nodes.
    SharingUsesLimit = "sharing-uses-limit",
    /// Shared GPUs get a name for which Karpenter launches no node.
    GpusRenamed = "gpus-renamed",
    /// The slim serving runtime does not work on the pool's GPU.
    RuntimeMismatch = "runtime-mismatch",
    /// A preset would stay Pending: it needs another size of the pool's family, or a larger root volume.
    PresetTooLarge = "preset-too-large",
    /// A price is needed and not known.
    NoPrice = "no-price",
    /// A release is being deleted, and Flux has not finished uninstalling it.
    BeingDeleted = "being-deleted",
    /// The change turns off a model cache that is in use.
    CacheInUse = "cache-in-use",
    /// Helm's upgrade removes a prewarm Job that still runs.
    EndsPrewarm = "ends-prewarm",
    /// The change lifts the suspension of a release or a source.
    Resumes = "resumes",
    /// Something on a cluster or in a chart was not read, and the message says what that leaves
    /// open.
    NotSeen = "not-seen",
    /// A served model has no node, and may be waiting for one of the pool to delete.
    ModelWaiting = "model-waiting",
    /// Karpenter could not launch a node of the pool.
    LaunchFailed = "launch-failed",
    /// The pool's zones do not go with the zone of the model cache's volume.
    CacheZone = "cache-zone",
    /// The cluster's API server does not take the tokens of the platform's users.
    IssuerNotTrusted = "issuer-not-trusted",
    /// The ClusterIssuer cannot issue the certificate of the models' gateway.
    NoCertificate = "no-certificate",
    /// Something stays on the cluster after serving is removed.
    LeftBehind = "left-behind",
    /// Helm or a post-renderer fails on the chart with these values.
    RenderFailed = "render-failed",
    /// Composing the imported request adds something that the manifests lack.
    AddedByComposing = "added-by-composing",
    /// The pool does not boot its cluster's current image.
    ImageOutdated = "image-outdated",
    /// A pool of an upgrade is not ready, and the upgrade does not go past it.
    NotReady = "not-ready",
    /// The change may replace the nodes of a pool that has some, or may have.
    MayReplaceNodes = "may-replace-nodes",
    /// Karpenter does not hold to the limit when several nodes launch together.
    SoftLimit = "soft-limit",
    /// Rows of a prices file are for instance families that no pool runs on.
    RowsSkipped = "rows-skipped",
    /// Flux cannot build a path that leads to a pool, so it applies nothing from that path.
    BuildFails = "build-fails",
    /// A pool lacks its cluster's present proxy, mirrors or credentials, or the slice lacks the
    /// platform's present version or identity.
    FallenBehind = "fallen-behind",
    /// Serving is to be removed, and a model is still served.
    ModelServed = "model-served",
    /// A claim of the model cache is billed, and the slice does not mount it.
    UnusedCache = "unused-cache",
    /// An earlier removal of serving has left KServe's configs terminating.
    StrandedConfigs = "stranded-configs",
    /// Flux has not deployed what a pool's release says, so the pool runs something else.
    NotDeployed = "not-deployed",
    /// The request has no GPU operator, and none was seen on the cluster.
    NoOperator = "no-operator",
    /// Another cluster's releases go into the folder of one cluster.
    SharedFolder = "shared-folder",
}

impl Code {
    /// The warnings which mean that a plan's impact is not the whole story.
    pub(crate) const NEED_REVIEW: [Self; 3] =
        [Self::CannotTell, Self::StaleDigest, Self::CompanionRemoved];

    /// Whether it rests on facts from outside the request, or on a guess. A user may know better,
    /// and a release that exists may have such an error already.
    pub(crate) fn is_disputable(self) -> bool {
        matches!(
            self,
            Self::NotOffered
                | Self::ReleaseTooOld
                | Self::ChartTooOld
                | Self::GpusRenamed
                | Self::CredentialExposed
        )
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Code {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let code = Self::ALL.iter().find(|code| code.as_str() == name);
        code.copied()
            .ok_or_else(|| D::Error::custom(format_args!("there is no code {name:?}")))
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

// Later releases add codes, so the schema does not close the list.
impl JsonSchema for Code {
    fn schema_name() -> Cow<'static, str> {
        "Code".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "examples": Self::ALL})
    }
}
