//! Whether a request may take over a file that cluster-manager has written.

use crate::disclosure::Screen;
use crate::findings::{Code, Remedy, Report, list, quoted};
use crate::manifest::{FoundRelease, differences};
use crate::plan::{uninstall_cause, what_differs};
use crate::request::Role;
use crate::yaml::Path;

/// Refuses unless `wanted` is the release that is `present`. It warns of what changes nonetheless.
pub(super) fn check_adoption(present: &FoundRelease, wanted: &FoundRelease, report: &mut Report) {
    let (name, span) = (quoted(present.name()), present.release.node.span);
    let mut causes = Vec::from_iter(uninstall_cause(present, wanted));
    if causes.is_empty() && present.role == Role::Pool {
        causes.extend(
            what_differs(present, wanted)
                .into_iter()
                .map(|it| it.message),
        );
    }
    for cause in &causes {
        let message = format!("the request does not give {name} as this file has it: {cause}");
        report
            .error(Code::ForeignFile, Path::ROOT, message)
            .help("adopt the folder with the request that gives it, and change that afterwards; to get it, import the folder")
            .remedy(Remedy::Import)
            .at(span);
    }
    if !causes.is_empty() {
        return;
    }
    if let Some(version) = wanted
        .version()
        .filter(|it| present.version().as_ref() != Some(it))
    {
        let before = quoted(&present.range_or_tag().unwrap_or_default());
        let message = format!(
            "the chart of {name} moves from {before} to {version}, and the files do not tell which version runs"
        );
        report
            .warning(Code::Assumed, Path::ROOT, message)
            .help("before you commit, make sure that it is this one; another may replace nodes")
            .at(span);
    }
    // cluster-manager leaves a companion's list of pools stale, so that must not stand in the way.
    let changed = differences(&present.values.to_value(), &wanted.values.to_value());
    if present.role != Role::Pool && !changed.is_empty() {
        let screen = Screen::of_releases(&[present, wanted]);
        let paths = list(changed.iter().map(|it| screen.path(&it.path)));
        report
            .warning(
                Code::OutputDiffers,
                Path::ROOT,
                format!("the request changes the values of {name}: {paths}"),
            )
            .help("before you commit, plan the change")
            .remedy(Remedy::Plan)
            .at(span);
    }
}
