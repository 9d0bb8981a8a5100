//! Commit mode: the change goes into the files of a GitOps folder, and not onto the cluster.

use std::collections::BTreeMap;

use super::converge::joined;
use crate::base::findings::{Code, Findings, Remedy, Report};
use crate::base::kubernetes::Kind;
use crate::base::yaml::Source;
use crate::compose::Composition;
use crate::gitops::folder::{FolderUpdate, put_releases, remove_releases};
use crate::gitops::plan::ObjectPlan;
use crate::gitops::repository::manifests_in;
use crate::live::observed::{ClusterState, Stop};
use crate::live::shared::covering;
use crate::live::writes::Decision;
use crate::live::{LiveOptions, ToolInputs};
use crate::model::names::Credential;
use crate::model::request::Companion;
use crate::rules::manifest::FoundRelease;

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
    let from_git = releases
        .iter()
        .find(|release| release.release.applier().is_some());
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
        .help("give the folder's files")
        .remedy(Remedy::GiveFolder)
        .warn_only_if(from_git.is_none());
    state.with_folder(Vec::new())
}

/// The files of a creation, and the Secrets that the caller must encrypt.
pub(super) fn commit_creation(
    state: &ClusterState<'_>,
    inputs: &ToolInputs,
    composition: &Composition,
    decision: &mut Decision,
) -> Result<(FolderUpdate, BTreeMap<String, Credential>), Stop> {
    let files = inputs.folder.as_deref().unwrap_or_default();
    let mut wanted = joined(state, &decision.wanted)?;
    wanted.retain(|found| {
        let is_asked_for = composition.pair(found.name()).is_some();
        is_asked_for || is_in_folder(state, found, &mut decision.report)
    });
    let (update, secrets) = put_releases(files, &wanted, composition.objects()).map_err(at_mode)?;
    for name in secrets.keys() {
        let message = format!("the kustomization lists {name}, which is not among the files");
        decision
            .report
            .warning(Code::SecretWithheld, MODE, message)
            .help("encrypt the pool's Secret with SOPS under that name, and commit it too");
    }
    Ok((planned(update, files, decision), secrets))
}

/// Warns of a companion that would have to change, and is only on the cluster.
fn is_in_folder(state: &ClusterState<'_>, companion: &FoundRelease, report: &mut Report) -> bool {
    let is_there = state.is_at_destination(companion);
    if !is_there {
        let message = format!(
            "{} is not in the folder, and will not match the cluster's pools any more",
            companion.name()
        );
        report
            .warning(Code::MissesPools, MODE, message)
            .help("update it where it is managed");
    }
    is_there
}

/// The releases whose files go with this pool's: the companions too, if no other pool is left.
pub(super) fn going_with<'a>(
    state: &'a ClusterState<'_>,
    pool: &'a FoundRelease,
) -> Vec<&'a FoundRelease> {
    let is_last = state.pools().all(|it| it.name() == pool.name());
    let companions = Companion::ALL.iter().filter_map(|companion| {
        let found = state.companion(*companion)?;
        let goes = is_last && !companion.outlives_pools(found);
        (goes && state.is_at_destination(found)).then_some(found)
    });
    companions.chain([pool]).collect()
}

/// The files without the releases that are `going`, and with the other companions in step.
pub(super) fn commit_deletion(
    state: &ClusterState<'_>,
    files: &[Source],
    going: &[&FoundRelease],
    options: &LiveOptions,
    decision: &mut Decision,
) -> Result<FolderUpdate, Stop> {
    let stays = |found: &&FoundRelease| going.iter().all(|it| it.name() != found.name());
    let pools: Vec<&FoundRelease> = state.pools().filter(stays).collect();
    let companions = Companion::ALL
        .iter()
        .filter_map(|companion| state.companion(*companion));
    let mut wanted = Vec::new();
    for found in companions.filter(stays) {
        let covered = covering(state, found, &pools, &mut decision.report);
        if covered.release.node.to_value() != found.release.node.to_value()
            && is_in_folder(state, found, &mut decision.report)
        {
            wanted.push(covered);
        }
    }
    let update = remove_releases(files, going, &wanted, options.manager()).map_err(at_mode)?;
    Ok(planned(update, files, decision))
}

/// Makes the decision's plan that of the files. Of its writes, only the backend's stay.
fn planned(update: FolderUpdate, files: &[Source], decision: &mut Decision) -> FolderUpdate {
    let after = manifests_in(&update.written().collect::<Vec<_>>());
    let replaced = files.iter().filter(|file| update.replaces(file));
    let before = manifests_in(&replaced.cloned().collect::<Vec<_>>());
    let put = after.iter().filter_map(|new| {
        ObjectPlan::of(before.iter().find(|old| old.is_same_object(new)), Some(new))
    });
    let gone = before
        .iter()
        .filter(|old| after.iter().all(|new| !new.is_same_object(old)));
    let plans = put.chain(gone.filter_map(|old| ObjectPlan::of(Some(old), None)));
    let is_object = |plan: &ObjectPlan| plan.kind != Kind::FluxKustomization.name();
    for warning in at_mode(update.warnings.clone()) {
        decision.report.push(warning.into());
    }
    decision.commit(plans.filter(is_object).collect());
    FolderUpdate {
        warnings: Default::default(),
        ..update
    }
}

/// A tool's finding points to an argument, so the file's name moves into the message.
fn at_mode(findings: Findings) -> Findings {
    let mut report = Report::in_order();
    for mut finding in findings {
        if let Some(file) = finding.file.take() {
            finding.message = format!("{file}: {}", finding.message);
        }
        report.push(finding.into());
    }
    report.rebased(|_| MODE.into()).finish(&[])
}
