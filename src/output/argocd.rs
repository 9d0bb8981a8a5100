use super::format::Step;
use crate::findings::{Code, Findings};
use crate::yaml::to_yaml_documents;

const WAVE: &str = "argocd.argoproj.io/sync-wave";
/// Nodes, the operator and workloads take the waves that are commonly given to them.
const WAVES: [&str; 4] = ["-4", "-3", "-1", "3"];

pub(super) fn write(steps: &[Step<'_>], findings: &mut Findings) -> String {
    if steps.iter().any(|step| step.object.metadata().annotations.contains_key(WAVE)) {
        let path = crate::yaml::child_path("release.annotations", WAVE);
        findings
            .warning(Code::Conflict, path, "the request's sync wave is replaced by one for each stage")
            .help("remove it");
    }
    let objects = steps.iter().map(|step| {
        let mut object = step.object.clone();
        object
            .metadata_mut()
            .annotations
            .extend(WAVES.get(usize::from(step.stage)).map(|wave| (WAVE.into(), (*wave).into())));
        object
    });
    to_yaml_documents(&objects.collect::<Vec<_>>())
}
