//! What a finding's help asks for, in a form that a program can match on.

/// An operation or option that a finding's help refers to.
///
/// The library's messages name no command or flag, since a Go or Rust caller has none. A program
/// can add its own spelling of the remedy, as the `gpu-pool` command does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Take over a folder's existing files.
    Adopt,
    /// Let an upgrade move back.
    AllowDowngrade,
    /// Consent to replacing nodes.
    AllowNodeReplacement,
    /// Allow `not-seen`.
    AllowNotSeen,
    /// Allow `orphans-nodes`.
    AllowOrphans,
    /// Allow `may-replace-nodes`.
    AllowPossibleReplacement,
    /// Go round the cluster's own values, by applying a request.
    ApplyRequest,
    /// Check how the management cluster is reached.
    CheckConnection,
    /// Check the file as bare values.
    CheckValues,
    /// Compose the folder again.
    ComposeFolder,
    /// Compose the Secrets by themselves.
    ComposeSecrets,
    /// Create the pool on the live cluster.
    Create,
    /// Leave the pool or its cluster out of the upgrade.
    Exclude,
    /// Move the pool or the slice to what its cluster has now.
    FollowCluster,
    /// Force the change.
    Force,
    /// Turn the model cache off by force.
    ForceCacheOff,
    /// Name the pool chart's version.
    GiveChartVersion,
    /// Name the control plane's version.
    GiveControlPlaneVersion,
    /// Give the GitOps folder's files.
    GiveFolder,
    /// Have the slice bring the Gateway API.
    GiveGatewayApi,
    /// Say how many GPUs a node has.
    GiveGpusPerNode,
    /// Name the OpenID Connect issuer and client.
    GiveIdentity,
    /// Name the Kubernetes version to render for.
    GiveKubeVersion,
    /// Name the management cluster.
    GiveManagementCluster,
    /// Name the operator chart's version.
    GiveOperatorVersion,
    /// Name the cluster's namespace.
    GiveNamespace,
    /// Name the pool.
    GivePoolName,
    /// Name the slice's chart version.
    GiveServingVersion,
    /// Name the Vultr plan.
    GiveVultrPlan,
    /// Connect to the workload cluster.
    GiveWorkloadAccess,
    /// Import the manifests as a request.
    Import,
    /// Log in to the management cluster again.
    LogIn,
    /// Look up the cluster's current machine image.
    LookUpImage,
    /// Pin the chart by digest.
    Pin,
    /// Pin the chart to the newest version in a range.
    PinToRange,
    /// Plan the change.
    Plan,
    /// Have the charts pulled.
    Resolve,
    /// Take a snapshot of the live cluster.
    Snapshot,
    /// Upgrade the pool to its cluster's current image.
    UpgradeImage,
}

/// The end of the help that goes with [`Remedy::LookUpImage`].
pub const IMAGE_ORIGIN: &str = "the cluster's image is named after the versions of flatcar, \
                                       kubernetes and os-tooling in its Release";
