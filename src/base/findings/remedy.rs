//! What a finding's help asks for, in a form that the `gpu-pool` command can match on.

/// An operation or option that a finding's help refers to.
///
/// The library's messages name no command or flag, since a Go or Rust caller has none. The
/// `gpu-pool` command adds its own spelling of the remedy. This is no part of the stable interface.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    Adopt,
    AllowNodeReplacement,
    AllowNotSeen,
    AllowOrphans,
    AllowPossibleReplacement,
    CheckValues,
    ComposeFolder,
    ComposeSecrets,
    Create,
    Force,
    GiveChartVersion,
    GiveControlPlaneVersion,
    GiveFolder,
    GiveGatewayApi,
    GiveGpusPerNode,
    GiveIdentity,
    GiveManagementCluster,
    GiveOperatorVersion,
    GiveNamespace,
    GivePoolName,
    GiveServingVersion,
    GiveVultrPlan,
    GiveWorkloadAccess,
    Import,
    LookUpImage,
    Pin,
    PinToRange,
    Plan,
    Resolve,
    Snapshot,
    UpgradeImage,
}

/// The end of the help that goes with [`Remedy::LookUpImage`].
#[doc(hidden)]
pub const IMAGE_ORIGIN: &str = "the cluster's image is named after the versions of flatcar, \
                                       kubernetes and os-tooling in its Release";
