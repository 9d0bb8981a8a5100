//! Whether the cluster's Giant Swarm Release has what a pool's nodes need. That depends on its
//! `cluster-aws` chart. Where that is not known, the Kubernetes version tells the Release.

use crate::base::decode::Field;
use crate::base::findings::{Code, Report};
use crate::base::yaml::At;
use crate::model::contract::{Key, PoolValues};
use crate::model::names::{KubernetesVersion, Triple};

const FIRST_WITH_WORKER_PROFILE: Triple = Triple(7, 0, 0);
const FIRST_WITH_KARPENTER: Triple = Triple(7, 3, 0);
/// Release 34 is the first whose `cluster-aws` has the worker profile.
const KUBERNETES_OF_RELEASE_34: Triple = Triple(1, 34, 0);

const LACKS_PROFILE: &str =
    "lacks the instance profile `<cluster>-worker` that the chart names, so no node launches";
const UPGRADE: &str = "upgrade the cluster to Release 34.1.0 or later";

pub(crate) fn check_cluster_chart(cluster_aws: Triple, at: &At<'_>, report: &mut Report) {
    let fault = if cluster_aws < FIRST_WITH_WORKER_PROFILE {
        LACKS_PROFILE
    } else if cluster_aws < FIRST_WITH_KARPENTER {
        "installs Karpenter only beside a `karpenter` pool in the cluster's own values; without \
         one, no node launches"
    } else {
        return;
    };
    let message = format!("the cluster's Release has cluster-aws {cluster_aws}, which {fault}");
    report.error(Code::ReleaseTooOld, at, message).help(UPGRADE);
}

/// A guess, for where the Release was not read.
pub(crate) fn check_release_of_cluster(
    control_plane: &KubernetesVersion,
    at: &At<'_>,
    report: &mut Report,
) {
    if control_plane.triple() < KUBERNETES_OF_RELEASE_34 {
        let message = format!(
            "the cluster's Release was not read, so this is a guess: going by Kubernetes \
             {control_plane}, it is older than 34 and {LACKS_PROFILE}"
        );
        report
            .warning(Code::ReleaseTooOld, at, message)
            .help(UPGRADE);
    }
}

/// For values, which do not tell the control plane's version.
pub(crate) fn check_release_of_pool(pool: &PoolValues, report: &mut Report) {
    if let Some(version) = pool.kubernetes_version.get()
        && version.triple() < KUBERNETES_OF_RELEASE_34
    {
        let message = format!(
            "the cluster's Release was not read, so this is a guess: if the cluster runs Kubernetes \
             {version} too, it is older than 34 and {LACKS_PROFILE}"
        );
        report
            .warning(Code::ReleaseTooOld, Key::KubernetesVersion.path(), message)
            .help_with_image(format!("{UPGRADE}, and use that Release's image"));
    }
}
