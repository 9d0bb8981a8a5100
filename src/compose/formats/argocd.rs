//! The objects, with Argo CD's sync waves.

use super::delivery::DeliveryStep;
use crate::base::findings::{Code, Report};
use crate::base::yaml::{Path, to_yaml_documents};
use crate::model::request::{Companion, Role};

const WAVE: &str = "argocd.argoproj.io/sync-wave";

/// Nodes, the operator and workloads get the waves that are commonly given to them. A source shares
/// its release's: Argo CD waits between waves, and Flux would run the new chart with the old
/// values.
fn wave(role: Role) -> &'static str {
    match role {
        Role::Pool => "-3",
        Role::Companion(Companion::Operator) => "-1",
        Role::Companion(Companion::Serving) => "3",
    }
}

pub(super) fn write(steps: &[DeliveryStep<'_>], report: &mut Report) -> String {
    if steps
        .iter()
        .any(|step| step.object.metadata().annotations.contains_key(WAVE))
    {
        let path = Path::from("release.annotations").key(WAVE);
        report
            .warning(
                Code::Conflict,
                path,
                "the request's sync wave is replaced by one for each stage",
            )
            .help("remove it");
    }
    let mut objects = Vec::new();
    for step in steps {
        let object = objects.push_mut(step.object.for_merging());
        object
            .metadata_mut()
            .annotations
            .insert(WAVE.into(), wave(step.object.role()).into());
    }
    to_yaml_documents(&objects)
}
