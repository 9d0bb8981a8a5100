//! What makes it unsafe to delete a pool.

use super::references::missing_service_account;
use crate::findings::{Code, Remedy, Report};
use crate::kubernetes::flux;
use crate::live::observed::{ClusterState, Observed, Stop};
use crate::manifest::{FoundRelease, HelmReleaseView, MachinePoolView};
use crate::yaml::Path;

/// With `force`, the findings are only warnings.
pub(crate) fn check_deletion(
    state: &ClusterState<'_>,
    pool: &FoundRelease,
    force: bool,
    report: &mut Report,
) -> Result<(), Stop> {
    let name = pool.pool_name();
    let machines: Observed<MachinePoolView> = state.get(&name)?;
    if let Some(message) = sign_of_use(&name, &machines) {
        report
            .error(Code::PoolInUse, Path::ROOT, message)
            .help("remove its workloads and wait for the nodes to go, or force the deletion")
            .remedy(Remedy::Force)
            .warn_only_if(force);
    }
    let may_be_installed = !machines.is_absent() || pool.release.has_history();
    if let Some(cause) = orphaning_cause(state, &pool.release, may_be_installed)? {
        let message = format!(
            "Flux would drop {name} without uninstalling it, and orphan its nodes: {cause}"
        );
        report
            .error(Code::OrphansNodes, Path::ROOT, message)
            .help("mend that first, or force the deletion")
            .remedy(Remedy::Force)
            .warn_only_if(force);
    }
    Ok(())
}

fn sign_of_use(name: &str, machines: &Observed<MachinePoolView>) -> Option<String> {
    match machines {
        Observed::Found(machines) => match machines.replicas() {
            Some(count @ 1..) => Some(format!("MachinePool {name} has {count} replicas")),
            _ => None,
        },
        Observed::Absent => None,
        Observed::Forbidden(_) => Some(format!(
            "the account may not read MachinePool {name}, which may have replicas"
        )),
    }
}

/// Why Flux would not uninstall the release when its HelmRelease is deleted.
fn orphaning_cause(
    state: &ClusterState<'_>,
    release: &HelmReleaseView,
    may_be_installed: bool,
) -> Result<Option<String>, Stop> {
    let missing_account = missing_service_account(state, release)?;
    Ok(if release.suspend().is_on() {
        Some("it is suspended".into())
    } else if !may_be_installed {
        None
    } else if let Some(account) = missing_account {
        Some(format!("its ServiceAccount {account} is gone"))
    } else if !release.has_finalizer(flux::FINALIZER) {
        Some(format!("it lacks the finalizer {}", flux::FINALIZER))
    } else {
        None
    })
}
