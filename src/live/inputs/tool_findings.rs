//! Turns any finding into one for a tool's caller, who has nothing but the arguments.

use super::CreateArguments;
use crate::base::findings::{Code, Draft, Remedy, printable};
use crate::base::yaml::Path;

/// A tool's arguments, as its record lists them.
pub(crate) type Keys = &'static [(&'static str, &'static [&'static str])];

const ABOUT_THE_POOL: [Code; 8] = [
    Code::NotOurs,
    Code::NameCollision,
    Code::ReplacesNodes,
    Code::MayReplaceNodes,
    Code::PoolInUse,
    Code::ModelWaiting,
    Code::OrphansNodes,
    Code::EndsPrewarm,
];
const ABOUT_THE_IMAGE: [Code; 3] = [
    Code::VersionSkew,
    Code::ImageMismatch,
    Code::DriverUnavailable,
];
/// The help of these speaks of the cluster, wherever they point. That of any other speaks of the
/// key that it points to.
const ABOUT_THE_CLUSTER: [Code; 6] = [
    Code::Assumed,
    Code::KeyNotInChart,
    Code::MissingKey,
    Code::NotFound,
    Code::NotSeen,
    Code::ReleaseTooOld,
];
/// These keep a companion from being added, and not the pool.
const ABOUT_A_PREREQUISITE: [Code; 4] = [
    Code::ChartTooOld,
    Code::MissingKey,
    Code::NoCertificate,
    Code::NotSeen,
];

/// Moves a finding to the argument that it is nearest to.
pub(super) fn at_argument(mut draft: Draft, keys: Keys) -> Draft {
    let place = std::mem::take(&mut draft.path);
    let fallback = match ABOUT_THE_POOL.contains(&draft.code) {
        true => "name",
        false => "cluster",
    };
    let (origin, rest) = CreateArguments::origin_of(&place).unwrap_or((fallback, place.clone()));
    let is_taken = keys.iter().any(|(key, _)| *key == origin);
    draft.path = Path::from(if is_taken { origin } else { "cluster" });

    let is_companion = ["operator", "serving"].contains(&origin);
    let has_no_argument =
        (is_companion || ["cluster", "name"].contains(&origin)) && !rest.is_root();
    if has_no_argument {
        // A path into the cluster's values or an object says more than the argument does.
        let within = place.strip_prefix(origin).unwrap_or(place);
        draft.message = format!("{}: {}", printable(&within.to_string()), draft.message);
    } else if is_taken && rest.keys().is_empty() {
        draft.path = draft.path.join(&rest);
    }
    fit_help(&mut draft, has_no_argument);
    if is_companion
        && is_taken
        && draft.is_error()
        && ABOUT_A_PREREQUISITE.contains(&draft.code)
        && let Some(help) = &draft.help
    {
        draft.help(format!("set `{origin}` to false, or else {help}"));
    }
    draft
}

/// The rules' own help is for someone who writes a request, or runs the program.
fn fit_help(draft: &mut Draft, has_no_argument: bool) {
    let code = draft.code;
    let is_up_to_the_server = matches!(
        draft.remedy,
        Some(
            Remedy::GiveFolder
                | Remedy::GiveIdentity
                | Remedy::GiveManagementCluster
                | Remedy::GiveWorkloadAccess
                | Remedy::Resolve
        )
    );
    if is_up_to_the_server {
        // Where the caller has a way of their own, that stands first.
        let help = draft.help.take().unwrap_or_default();
        let (own, theirs) = help.split_at(help.find("give ").unwrap_or_default());
        draft.help(format!("{own}whoever runs this can {theirs}"));
    } else if ABOUT_THE_IMAGE.contains(&code) {
        let help = "a pool gets the image of its cluster's Release, so upgrade the cluster and \
                    let that finish; then a pool that exists needs `followCluster`";
        draft.help(help).remedy(Remedy::FollowCluster);
    } else if draft.remedy == Some(Remedy::Adopt) {
        draft.help("whoever keeps the folder can adopt it once, with the files as they are");
    } else if draft.remedy == Some(Remedy::Pin) {
        (draft.help, draft.remedy) = (None, None);
    } else if has_no_argument
        && !ABOUT_THE_CLUSTER.contains(&code)
        && draft.remedy != Some(Remedy::FollowCluster)
    {
        let help = "no argument sets this; it comes from the cluster's values, or from a release \
                    that is installed";
        draft.remedy = None;
        match code.is_disputable() && draft.is_error() {
            true => draft.help(format!("{help}; if it is no fault, allow `{code}`")),
            false => draft.help(help),
        };
    }
}
