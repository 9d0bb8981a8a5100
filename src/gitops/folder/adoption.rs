//! Whether a request may take over a file that cluster-manager has written.

use serde_json::Value;

use crate::base::findings::{Code, Remedy, Report, list, quoted};
use crate::base::yaml::{JsonPaths, Path};
use crate::gitops::plan::{uninstall_cause, what_differs};
use crate::model::contract::Key;
use crate::model::request::Role;
use crate::rules::disclosure::Masker;
use crate::rules::manifest::{
    Difference, FoundRelease, HelmReleaseView, Manifest, OciRepositoryView, comparable, differences,
};

/// Refuses unless `wanted` is the release that is `present`, with every field that it has. It warns
/// of what changes nonetheless.
pub(super) fn check_adoption(present: &FoundRelease, wanted: &FoundRelease, report: &mut Report) {
    let (name, span) = (quoted(present.name()), present.release.node.span);
    let masker = Masker::of_releases(&[present, wanted]);
    let mut causes = Vec::from_iter(uninstall_cause(present, wanted));
    if causes.is_empty() && present.role == Role::Pool {
        let reasons = what_differs(present, wanted);
        causes.extend(reasons.into_iter().map(|reason| reason.message));
    }
    let sources = present.source.as_deref().zip(wanted.source.as_deref());
    let releases = (&*present.release, &*wanted.release);
    for (old, new) in sources.into_iter().chain([releases]) {
        let lost = lost_fields(old, new, present.role);
        if !lost.is_empty() {
            let paths = list(lost.iter().map(|path| masker.path(path)));
            causes.push(format!("{} would lose {paths}", old.kind_and_name()));
        }
    }
    for cause in &causes {
        let message = format!("the request does not give {name} as this file has it: {cause}");
        let help = "adopt the folder with the request that gives it, and change that afterwards; \
                    what no request can hold goes into a patch of the kustomization; to get the \
                    request, import the folder";
        report
            .error(Code::ForeignFile, Path::ROOT, message)
            .help(help)
            .remedy(Remedy::Import)
            .at(span);
    }
    if !causes.is_empty() {
        return;
    }

    let version = wanted.version();
    if let Some(version) = version.filter(|version| present.version().as_ref() != Some(version)) {
        let before = quoted(&present.range_or_tag().unwrap_or_default());
        let message = format!(
            "the chart of {name} moves from {before} to {version}, and the files do not tell \
             which version runs"
        );
        report
            .warning(Code::Assumed, Path::ROOT, message)
            .help("before you commit, make sure that it is this one; another may replace nodes")
            .at(span);
    }
    let changed = differences(&present.values.to_value(), &wanted.values.to_value());
    if present.role != Role::Pool && !changed.is_empty() {
        let paths = list(changed.iter().map(|entry| masker.path(&entry.path)));
        let message = format!("the request changes the values of {name}: {paths}");
        report
            .warning(Code::OutputDiffers, Path::ROOT, message)
            .help("before you commit, plan the change")
            .remedy(Remedy::Plan)
            .at(span);
    }
}

/// The fields of `old` that `new` lacks, or has with another value.
fn lost_fields(old: &Manifest, new: &Manifest, role: Role) -> Vec<Path> {
    let [old, new] = [old, new].map(|object| {
        let mut fields = comparable(object);
        // `comparable` leaves out what tools add to a live object. In a file, someone wrote it.
        let metadata = object.node.at(Manifest::METADATA);
        fields.put(
            Manifest::METADATA,
            metadata.map(|it| it.to_value()).unwrap_or_default(),
        );
        // cluster-manager leaves a companion's list of pools stale.
        if let Role::Companion(companion) = role
            && let Some(mut values) = fields.take_at(HelmReleaseView::VALUES)
        {
            companion.cover_pools(&mut values, &[]);
            fields.put(HelmReleaseView::VALUES, values);
        }
        fields
    });
    let changed = differences(&old, &new).into_iter();
    changed.filter(is_loss).map(|entry| entry.path).collect()
}

fn is_loss(Difference { path, old, new }: &Difference) -> bool {
    let reference = Path::from(OciRepositoryView::REF);
    let teleport = Path::from(HelmReleaseView::VALUES).join(Key::Teleport.path());
    match (old, new) {
        (None, _) => false,
        // Pinning is what adoption is for, and a digest is a pin already.
        _ if path.starts_with(&reference) => path.ends_with("digest"),
        // A chart that has no such key always joins Teleport.
        (Some(Value::Bool(true)), None) if *path == teleport => false,
        (Some(Value::Object(old)), _) => !old.is_empty(),
        (Some(Value::Array(old)), Some(Value::Array(new))) => {
            old.iter().any(|it| !new.contains(it))
        }
        // A request writes a limit or a branch in one form, be it given as a number or as text.
        (Some(Value::Number(number)), Some(Value::String(text)))
        | (Some(Value::String(text)), Some(Value::Number(number))) => number.to_string() != *text,
        (Some(_), _) => true,
    }
}
