//! The ways to ask for a plan.

use super::rendering::Judge;
use super::states::compare_states;
use super::{Plan, RenderJob, RenderOutputs};
use crate::base::findings::{Code, Findings};
use crate::base::yaml::Source;
use crate::gitops::repository::Repository;
use crate::gitops::review::Verdict;
use crate::model::request::Request;

/// Compares two states, each given as requests, manifests or both.
///
/// Faults in `old` never stand in the way. They come back as warnings. To have overlays built, use
/// [`plan_repositories`]. Here a change in one gives the warning `cannot-tell`.
///
/// # Errors
///
/// Returns what [`check`](crate::check()) finds in `new`, if that includes an error.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::Source;
/// use gpu_pool_composer::plan::{Impact, plan};
///
/// let old = std::fs::read_to_string("fixtures/requests/minimal.yaml")?;
/// let new = format!("{old}    accelerator: nvidia-t4\n");
///
/// let plan = plan(&[Source::new("old.yaml", old)], &[Source::new("new.yaml", new)])?;
/// assert_eq!(plan.impact(), Impact::ReplacesNodes);
/// assert_eq!(plan.objects[0].changes, ["spec.values.pool.accelerator"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn plan(old: &[Source], new: &[Source]) -> Result<Plan, Findings> {
    let [old, new] = [old, new].map(|sources| Repository::new(sources.iter().cloned()));
    plan_repositories(&old, &new, &[]).map_err(|verdict| verdict.findings)
}

/// Compares two typed requests.
///
/// # Errors
///
/// Returns what [`Request::check`] finds in `new`, if that includes an error.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::Source;
/// use gpu_pool_composer::contract::Accelerator;
/// use gpu_pool_composer::plan::{Impact, plan_requests};
/// use gpu_pool_composer::request::Request;
///
/// let source = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
/// let old = Request::read(&source)?.remove(0);
/// let on_t4 = old.pools()[0].clone().with_accelerator(Accelerator::T4);
///
/// let plan = plan_requests(&old, &old.clone().with_pool_replaced(on_t4))?;
/// assert_eq!(plan.impact(), Impact::ReplacesNodes);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn plan_requests(old: &Request, new: &Request) -> Result<Plan, Findings> {
    // A source without a name gives its findings no position.
    let [old, new] = [old, new].map(|request| [Source::new("", request.to_json())]);
    plan(&old, &new)
}

/// Compares what Flux applies in two states of a repository.
///
/// A finding with one of the `allowed` codes is only a warning, and does not make the plan
/// [need a review](Plan::needs_review).
///
/// # Errors
///
/// Returns what [`Repository::check`] finds in `new`, if that includes an error.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::Source;
/// use gpu_pool_composer::plan::{Impact, plan_repositories};
/// use gpu_pool_composer::repository::Repository;
///
/// let pool = std::fs::read_to_string("fixtures/expected/minimal.yaml")?;
/// let with = |kustomization: &str| {
///     let files = [("pool.yaml", pool.as_str()), ("kustomization.yaml", kustomization)];
///     Repository::new(files.map(|(name, text)| Source::new(name, text).discovered()))
/// };
/// let listed = with("resources: [pool.yaml]");
///
/// let unlisting = plan_repositories(&listed, &with("resources: []"), &[])?;
/// assert_eq!(unlisting.impact(), Impact::DeletesPool);
///
/// let unbuilt = with("{resources: [pool.yaml], namePrefix: new-}");
/// assert!(plan_repositories(&listed, &unbuilt, &[])?.needs_review);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn plan_repositories(
    old: &Repository,
    new: &Repository,
    allowed: &[Code],
) -> Result<Plan, Verdict> {
    compare_states(old, new, allowed, &mut Judge::default())
}

/// What Helm must render so that [`plan_rendered`] can take each impact from the charts themselves.
///
/// A pool that changes is rendered as it was and as it will be, and a new one as it is installed.
/// Companions are not rendered.
///
/// # Errors
///
/// Those of [`plan_repositories`].
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::Source;
/// use gpu_pool_composer::plan::{Impact, RenderOutput, RenderOutputs, plan_rendered, render_jobs};
/// use gpu_pool_composer::repository::Repository;
///
/// let request = std::fs::read_to_string("fixtures/requests/minimal.yaml")?;
/// let old = Repository::new([Source::new("wc1.yaml", &request)]);
/// let new = Repository::new([Source::new("wc1.yaml", request.replace("0.8.0", "0.9.0"))]);
///
/// let mut outputs = RenderOutputs::default();
/// for job in render_jobs(&old, &new, &[])? {
///     let declared = if job.chart.admits("0.8.0") { "0.8.0" } else { "0.9.0" };
///     let version = job.chart.version_in_flux(declared, None).replace('+', "_");
///     // Here a program runs `helm template`. This chart writes only its version.
///     let printed = format!("kind: Job\nmetadata: {{labels: {{helm.sh/chart: pool-{version}}}}}");
///     let files = [Source::new("templates/job.yaml", "kind: Job # and so on")];
///     let output = RenderOutput::new("gpu-node-pool", true, printed.as_bytes());
///     outputs.add(&job.id, Ok(output.with_files(&files)));
/// }
/// assert_eq!(plan_rendered(&old, &new, &[], &outputs)?.impact(), Impact::None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn render_jobs(
    old: &Repository,
    new: &Repository,
    allowed: &[Code],
) -> Result<Vec<RenderJob>, Verdict> {
    let none = RenderOutputs::default();
    let mut judge = Judge::new(Some(&none));
    compare_states(old, new, allowed, &mut judge)?;
    Ok(judge.into_jobs())
}

/// Like [`plan_repositories`], with each impact taken from what the charts have rendered.
///
/// # Errors
///
/// Those of [`plan_repositories`], and a pool whose new state cannot be rendered. If its old state
/// cannot, that is a warning, and the pool may replace nodes.
///
/// # Examples
///
/// [`render_jobs`] has one.
pub fn plan_rendered(
    old: &Repository,
    new: &Repository,
    allowed: &[Code],
    outputs: &RenderOutputs,
) -> Result<Plan, Verdict> {
    compare_states(old, new, allowed, &mut Judge::new(Some(outputs)))
}
