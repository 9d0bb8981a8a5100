//! Commit mode: the change goes into the files of a GitOps folder, and not onto the cluster.

use std::collections::BTreeMap;

use super::charts::version_to_pin;
use crate::compose::Composition;
use crate::decode::Optional;
use crate::findings::{Code, Remedy, Report};
use crate::import::{Faulty, requests_of};
use crate::kubernetes::Kind;
use crate::live::ToolInputs;
use crate::live::observed::{ClusterState, Stop};
use crate::live::writes::Decision;
use crate::manifest::{FoundRelease, Inventory};
use crate::names::Credential;
use crate::output::{FolderOptions, FolderUpdate};
use crate::plan::ObjectPlan;
use crate::repository::manifests_in;
use crate::request::Companion;
use crate::yaml::Source;

const MODE: &str = "mode";

/// The state with the folder's releases, which Flux may not have applied yet.
pub(super) fn with_folder<'a>(
    state: ClusterState<'a>,
    inputs: &ToolInputs,
    report: &mut Report,
) -> ClusterState<'a> {
    if let Some(files) = &inputs.folder {
        return state.with_folder(manifests_in(files));
    }
    let releases = &state.inventory.releases;
    let from_git = releases.iter().find(|it| it.release.applier().is_some());
    let message = match from_git {
        Some(found) => format!(
            "{} is applied from git, and a kustomization that is written without the folder's \
             files would have Flux delete it",
            found.name()
        ),
        None => "the folder's files were not given, so it is taken to be empty".into(),
    };
    report
        .error(Code::NotSeen, MODE, message)
        .help("give the folder")
        .remedy(Remedy::GiveFolder)
        .warn_only_if(from_git.is_none());
    state
}

/// The files of a creation, and the Secrets that the caller must encrypt.
pub(super) fn commit_creation(
    state: &ClusterState<'_>,
    inputs: &ToolInputs,
    composition: &Composition,
    decision: &mut Decision,
) -> Result<(FolderUpdate, BTreeMap<String, Credential>), Stop> {
    let files = inputs.folder.as_deref().unwrap_or_default();
    let options = FolderOptions {
        prunes: false,
        adopts: false,
        keeps_secrets_in_step: true,
        other_pools: state.pools().map(FoundRelease::pool_name).collect(),
    };
    let update = composition.update_folder_with(files, &options)?;
    let secrets = composition.secret_files(files);
    for name in secrets.keys() {
        let message = format!("the kustomization lists {name}, which is not among the files");
        decision
            .report
            .warning(Code::SecretWithheld, MODE, message)
            .help("encrypt the pool's Secret with SOPS under that name, and commit it too");
    }
    Ok((planned(update, files, decision), secrets))
}

/// The files without this pool, and without the companions if no other pool is left.
pub(super) fn commit_deletion(
    state: &ClusterState<'_>,
    files: &[Source],
    pool: &FoundRelease,
    decision: &mut Decision,
) -> Result<FolderUpdate, Stop> {
    let mut committed = Inventory::new(manifests_in(files));
    let is_in_folder = |it: &FoundRelease| {
        let ours = state.release(it.name());
        ours.is_some_and(|ours| ours.release.is_same_object(&it.release))
    };
    committed.releases.retain(is_in_folder);
    if committed.pools().all(|it| it.name() != pool.name()) {
        let message = format!("the folder has no pool {}", pool.name());
        return Err(Stop::refusal(
            Code::NotFound,
            message,
            "delete it in apply mode",
        ));
    }
    // A release that is left out of the requests would be removed from the folder.
    let mut faults = Report::default();
    let version = |found: &FoundRelease| Some(version_to_pin(found));
    let mut requests = requests_of(&committed, &version, Faulty::Skipped, &mut faults);
    faults.only_errors().conclude(files)?;

    let others = state.pools().filter(|it| it.name() != pool.name());
    let other_pools: Vec<String> = others.map(FoundRelease::pool_name).collect();
    let slice = state.companion(Companion::Serving);
    let keeps_slice = slice.is_some_and(|it| Companion::Serving.outlives_pools(it));
    for request in &mut requests {
        if let Some(pools) = request.pools.get_mut() {
            let name = pool.pool_name();
            pools
                .items
                .retain(|it| it.name().within(&state.name).as_str() != name);
        }
        if other_pools.is_empty() {
            request.operator = Optional::Unset;
        }
        if other_pools.is_empty() && !keeps_slice {
            request.serving = Optional::Unset;
        }
    }
    let options = FolderOptions {
        prunes: true,
        adopts: false,
        keeps_secrets_in_step: true,
        other_pools,
    };
    let update = Composition::unchecked(&requests).update_folder_with(files, &options)?;
    Ok(planned(update, files, decision))
}

/// Makes the decision's plan that of the files. Of its writes, only the backend's stay.
fn planned(update: FolderUpdate, files: &[Source], decision: &mut Decision) -> FolderUpdate {
    let written = update
        .write
        .iter()
        .map(|(name, text)| Source::new(name, text));
    let after = manifests_in(&written.collect::<Vec<_>>());
    let changes = |file: &&Source| {
        update.write.contains_key(file.name()) || update.remove.iter().any(|it| it == file.name())
    };
    let before = manifests_in(&files.iter().filter(changes).cloned().collect::<Vec<_>>());
    let put = after.iter().filter_map(|new| {
        ObjectPlan::of(before.iter().find(|old| old.is_same_object(new)), Some(new))
    });
    let gone = before
        .iter()
        .filter(|old| after.iter().all(|new| !new.is_same_object(old)));
    let plans = put.chain(gone.filter_map(|old| ObjectPlan::of(Some(old), None)));
    let is_object = |plan: &ObjectPlan| plan.kind != Kind::FluxKustomization.name();
    // The other warnings are for someone who has composed a whole request.
    for warning in update
        .warnings
        .iter()
        .filter(|it| it.code == Code::ForeignFile)
    {
        let message = format!(
            "{}: {}",
            warning.file.as_deref().unwrap_or_default(),
            warning.message
        );
        decision.report.warning(warning.code, MODE, message).help = warning.help.clone();
    }
    decision.commit(plans.filter(is_object).collect());
    FolderUpdate {
        warnings: Default::default(),
        ..update
    }
}
