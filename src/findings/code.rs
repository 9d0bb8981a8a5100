use std::fmt;

use serde::{Serialize, Serializer};

macro_rules! codes {
    ($($variant:ident = $name:literal: $meaning:literal,)*) => {
        /// The stable name of a kind of finding.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $meaning] $variant,)*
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
                    $(Self::$variant => $meaning,)*
                }
            }
        }
    };
}

codes! {
    Encoding = "encoding": "The file is neither UTF-8 nor UTF-16 with a byte order mark.",
    Syntax = "syntax": "The file is not valid YAML or JSON.",
    DuplicateKey = "duplicate-key": "A map has the same key twice.",
    EmptyInput = "empty-input": "There is no document, pool or release to work on.",
    InputLimit = "input-limit": "The input is too large, too deep, or an alias bomb.",
    UnknownKey = "unknown-key": "The key does not exist here.",
    MissingKey = "missing-key": "A required key is absent.",
    WrongType = "wrong-type": "The value has another type than the key takes.",
    InvalidValue = "invalid-value": "The value has the right type but not the right form.",
    OutOfRange = "out-of-range": "A number, size or duration is outside its bounds.",
    UnsafeText = "unsafe-text": "The text would break out of a script, unit or file on the node, or change on its way there.",
    RetypedName = "retyped-name": "The chart writes the name unquoted, and YAML reads it as something other than text.",
    DuplicateItem = "duplicate-item": "A list has the same item twice.",
    ExplicitNull = "explicit-null": "A null removes a chart default, or is dropped before it reaches Helm.",
    Conflict = "conflict": "Two settings exclude or contradict each other.",
    DoubtfulValue = "doubtful-value": "The value may work, but is unusual or has no effect.",
    NameCollision = "name-collision": "Two releases would share a name.",
    NamespaceMismatch = "namespace-mismatch": "The namespace is not the organization's.",
    FloatingVersion = "floating-version": "The chart is not pinned to one version.",
    ChartTooOld = "chart-too-old": "The chart version has a known fault, or lacks something that is needed.",
    ChartUnknown = "chart-unknown": "The chart version is newer than the contracts of this release, or cannot be told.",
    KeyNotInChart = "key-not-in-chart": "The pinned chart version does not have the key.",
    VersionSkew = "version-skew": "The pool is newer than the control plane, or more than three minors behind it.",
    ImageMismatch = "image-mismatch": "The machine image is for another Kubernetes version or architecture.",
    DriverUnavailable = "driver-unavailable": "The node could not get the NVIDIA driver.",
    SizeNotInFamily = "size-not-in-family": "The accelerator's instance family has no such size.",
    NoNodeFits = "no-node-fits": "Every instance size exceeds the pool's limits.",
    SizeExceedsLimit = "size-exceeds-limit": "One instance size exceeds the pool's limits and never launches.",
    LimitUnreachable = "limit-unreachable": "No mix of the instance sizes adds up to the limit.",
    ThroughputExceedsIops = "throughput-exceeds-iops": "A gp3 volume needs four IOPS for each MiB/s.",
    PrewarmUnavailable = "prewarm-unavailable": "Prewarming cannot work on this cluster or with these settings.",
    ProxyIncomplete = "proxy-incomplete": "The proxy is on, but a URL is missing.",
    CredentialExposed = "credential-exposed": "A credential would be readable outside a Secret.",
    CredentialsIgnored = "credentials-ignored": "Known charts do not read `registryCredentials`.",
    ExtraValuesOverride = "extra-values-override": "`extraValues` sets a key that has a typed setting.",
    ExtraValuesUnchecked = "extra-values-unchecked": "`extraValues` was not checked against the chart.",
    UnverifiedSigner = "unverified-signer": "Signature verification would accept any signer, or too many.",
    OrphansNodes = "orphans-nodes": "Flux would drop the release without uninstalling it.",
    MissingSource = "missing-source": "The HelmRelease's OCIRepository is not among the files.",
    ValuesNotAtHand = "values-not-at-hand": "A `valuesFrom` Secret or ConfigMap is absent or encrypted, so its values were not seen.",
    MissingSafeguard = "missing-safeguard": "A layer selector, wait flag or service account that prevents a known failure is absent.",
    NotImported = "not-imported": "Something in the manifests has no place in a request.",
    ForeignFile = "foreign-file": "A file in the way was not written by this library for this release.",
    StaleFile = "stale-file": "The folder has a release that the request no longer has.",
    SecretWithheld = "secret-withheld": "A Secret was left out because it holds a credential, and must be supplied another way.",
    RegistryUnavailable = "registry-unavailable": "The registry cannot be reached, or gives no usable answer in time.",
    RegistryUnauthorized = "registry-unauthorized": "The registry wants a login, or refuses the one given.",
    NoSuchRepository = "no-such-repository": "The registry has no such repository.",
    NoSuchVersion = "no-such-version": "The repository has no such version, or none in the range.",
    NotAChart = "not-a-chart": "The artifact, archive or folder is not a Helm chart.",
    CorruptArtifact = "corrupt-artifact": "What the registry sent does not match its digest or size.",
    DigestMoved = "digest-moved": "The tag no longer gives the recorded digest.",
    ChartMismatch = "chart-mismatch": "The chart's Chart.yaml names another version than the pin.",
    ChartSchema = "chart-schema": "The chart's own schema refuses the value, or cannot be used.",
    CannotEdit = "cannot-edit": "The file cannot be changed in place.",
    ClusterUnavailable = "cluster-unavailable": "The management cluster cannot be reached, or gives no usable answer.",
    Forbidden = "forbidden": "The account lacks a right on the management cluster.",
    NotFound = "not-found": "An object that is needed does not exist on the management cluster.",
    UnsupportedCluster = "unsupported-cluster": "The cluster does not run on AWS.",
    StaleUid = "stale-uid": "The request's uid is not the live Cluster's.",
    NotOurs = "not-ours": "The object is foreign, another cluster's, or applied from git.",
    ReplacesNodes = "replaces-nodes": "The change would replace a pool's nodes, or uninstall a release.",
    PoolInUse = "pool-in-use": "The pool to delete has replicas.",
    AlreadyInstalled = "already-installed": "Something else provides the GPU operator or serving, so none is added.",
    Assumed = "assumed": "A version or fact could not be found out, and the message says what was taken instead.",
    NoScaleToZero = "no-scale-to-zero": "A Vultr pool always has a node, which is billed.",
    CreationOnly = "creation-only": "The Vultr provider is documented to honour node pool changes only when the cluster is created.",
    MigUnsupported = "mig-unsupported": "None of the chart's accelerators can do MIG.",
    MissesPools = "misses-pools": "The serving toleration or selector would keep models off the pools.",
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
