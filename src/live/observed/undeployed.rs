//! What a pool runs while Flux has not deployed what its release says, as after a rollback.
//!
//! Flux records only a digest of the values that run. So they are read back from the objects that
//! the chart has rendered, which show all but those of the bootstrap.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::machines::Machines;
use super::{ClusterState, Observed, Progress, Readiness, Stop};
use crate::base::findings::{Code, Report, list};
use crate::base::yaml::{JsonPaths, Node, Path, Span};
use crate::gitops::plan::{Side, is_same_amount};
use crate::model::contract::Key;
use crate::model::names::{ChartVersion, Interval};
use crate::rules::manifest::{
    Condition, ConditionType, FoundRelease, HelmReleaseView, MachinePoolView, Manifest,
    OciRepositoryView, View,
};

/// A value that a pool runs with, beside the one that its release has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct UndeployedValue {
    /// Its place in the chart's values, such as `pool.accelerator`.
    pub key: String,
    /// What the objects on the cluster have.
    pub running: Value,
    /// What the release says.
    pub wanted: Value,
}

pub(crate) struct Undeployed {
    /// The release with the chart and the values that run, as far as those are known.
    pub running: FoundRelease,
    pub values: Vec<UndeployedValue>,
    /// Whether the objects were read. If not, `running` has the release's own values.
    is_seen: bool,
    /// Why the pool may differ from `running` in any way.
    pub gap: Option<&'static str>,
    /// The version that runs, if that is another chart than the release's.
    other_chart: Option<ChartVersion>,
}

/// How sure Flux's status is that the release's specification does not run.
#[derive(PartialEq)]
enum Lag {
    /// It is being deployed, or is suspended, and may differ in nothing that matters.
    Possible,
    Certain,
}

impl Undeployed {
    /// Like [`of`](Self::of). It reads the objects only if Flux's status gives cause to.
    pub fn read(state: &ClusterState<'_>, found: &FoundRelease) -> Result<Option<Self>, Stop> {
        Ok(match lag_of(found) {
            Some(_) => Self::of(found, &Machines::of(state, &found.pool_name())?),
            None => None,
        })
    }

    /// `None` if the specification is what runs, or is on its way with nothing against it.
    pub fn of(found: &FoundRelease, machines: &Machines) -> Option<Self> {
        let lag = lag_of(found)?;
        let other_chart = other_chart(found);
        let mut running = match &other_chart {
            Some(version) => on_chart(found, version),
            None => found.clone(),
        };
        // What a post-renderer has changed tells nothing of the values.
        let is_plain = found.release.post_renderers().next().is_none();
        let shown = shown_values(machines).filter(|_| is_plain);
        let values = take_values(&mut running, shown.iter().flatten());
        if lag == Lag::Possible && values.is_empty() && other_chart.is_none() {
            return None;
        }
        if let Observed::Found(machines) = &machines.pool {
            running.live_bootstrap = machines.bootstrap_name().map(String::from);
        }

        let release = &found.release;
        let has_other_values = release.has_unattempted_change()
            || !release
                .runs_attempted_values()
                .unwrap_or(other_chart.is_some());
        let gap = if lag == Lag::Possible {
            None
        } else if !is_plain {
            Some("its objects have passed a post-renderer")
        } else if shown.is_none() {
            Some("its KarpenterMachinePool is missing or cannot be read")
        } else if has_other_values && values.is_empty() {
            Some("its objects do not show which value differs")
        } else if other_chart == found.version() && running.digest().is_none() {
            Some("the digest of the chart that runs is not known")
        } else {
            None
        };
        Some(Self {
            running,
            values,
            is_seen: shown.is_some() || !has_other_values,
            gap,
            other_chart,
        })
    }

    /// The release as it runs. `None` if that is not known.
    pub fn what_runs<'a>(
        this: Option<&'a Self>,
        found: &'a FoundRelease,
    ) -> Option<&'a FoundRelease> {
        this.map_or(Some(found), |it| it.is_seen.then_some(&it.running))
    }

    /// What runs, beside what is wanted.
    pub fn describe(&self) -> String {
        let chart = self.other_chart.iter();
        let chart = chart.map(|version| format!("it runs another chart, {version}"));
        let values = self.values.iter();
        let values = values.map(|it| format!("{} is {}, not {}", it.key, it.running, it.wanted));
        let gap = self
            .gap
            .map(|gap| format!("what runs is not fully known, since {gap}"));
        let parts = list(chart.chain(values).chain(gap));
        let colon = if parts.is_empty() { "" } else { ": " };
        format!("Flux has not deployed its release{colon}{parts}")
    }

    pub fn warn(&self, report: &mut Report) {
        let message = format!("{}: {}", self.running.pool_name(), self.describe());
        report
            .warning(Code::NotDeployed, Path::ROOT, message)
            .help("fix what holds Flux back, or put the release back to what runs");
    }
}

fn lag_of(found: &FoundRelease) -> Option<Lag> {
    let release = &found.release;
    release.deployed()?;
    if release.is_being_deleted() || Readiness::progress_of(found) == Progress::Ready {
        return None;
    }
    let is_false = |it: Option<_>| it.is_some_and(|it: Condition<'_>| it.is_false());
    let has_failed = is_false(release.condition(ConditionType::Released));
    let attempts = [
        release.runs_attempted_chart(),
        release.runs_attempted_values(),
    ];
    let was_undone = attempts.contains(&Some(false));
    let is_blocked = found
        .objects()
        .any(|it| is_false(it.current(ConditionType::Ready)));
    let is_untried = release.has_unattempted_change() || other_chart(found).is_some();
    if has_failed || (was_undone && !release.is_installing()) || (is_blocked && is_untried) {
        Some(Lag::Certain)
    } else {
        (was_undone || found.objects().any(Manifest::is_suspended)).then_some(Lag::Possible)
    }
}

fn other_chart(found: &FoundRelease) -> Option<ChartVersion> {
    let running = found.release.running_version()?;
    // A digest beats the tag, so the tag counts only while Flux has not fetched it.
    let source = found.source.as_ref();
    let is_unfetched = source.is_some_and(|it| !it.holds(ConditionType::Ready));
    let is_other_tag = found
        .version()
        .is_some_and(|it| it.triple() != running.triple());
    let differs = found.release.runs_attempted_chart() == Some(false);
    (differs || (is_unfetched && is_other_tag)).then_some(running)
}

/// The same pool, pinned to the chart that runs. Flux's word on later charts is left out.
fn on_chart(found: &FoundRelease, version: &ChartVersion) -> FoundRelease {
    let without_status = |object: &Manifest| object.node.with_keys(|key| key != "status");
    let mut running = found.clone();
    running.release = HelmReleaseView::of(Manifest::new(without_status(&found.release)));
    running.source = found.source.as_ref().map(|source| {
        let mut source = without_status(source).to_value();
        source.put(OciRepositoryView::REF, json!({"tag": version}));
        // Where it is the tag itself that has moved, only the digest tells the two charts apart.
        let is_pinned = found.digest().is_some() || found.version().as_ref() == Some(version);
        match found.release.running_digest() {
            Some(digest) if is_pinned => source.put("spec.ref.digest", digest.into()),
            Some(digest) => source.put("status.artifact.revision", digest.into()),
            None => {}
        }
        OciRepositoryView::of(Manifest::from_value(&source))
    });
    running
}

fn shown_values(machines: &Machines) -> Option<Vec<(Key, Value)>> {
    let Observed::Found(karpenter) = &machines.karpenter else {
        return None;
    };
    let mut values = karpenter.values();
    if let Observed::Found(pool) = &machines.pool
        && let Some(version) = pool.node.text_at(MachinePoolView::VERSION)
    {
        values.push((
            Key::KubernetesVersion,
            version.trim_start_matches('v').into(),
        ));
    }
    Some(values)
}

/// Puts each value that differs into `pool`, and returns those.
fn take_values<'a>(
    pool: &mut FoundRelease,
    shown: impl Iterator<Item = &'a (Key, Value)>,
) -> Vec<UndeployedValue> {
    let wanted = Side::new(pool, pool.contract());
    let (mut differing, mut overrides) = (Vec::new(), json!({}));
    for (key, running) in shown {
        let known = wanted.effective(*key).filter(|it| !it.is_null());
        if let Some(value) = known.filter(|value| !is_same(value, running)) {
            overrides.put(key.path(), running.clone());
            differing.push(UndeployedValue {
                key: key.path().into(),
                running: wanted.masked(*key, running),
                wanted: wanted.masked(*key, &value),
            });
        }
    }
    // A merge would keep a limit that only the release has.
    let has_limits = overrides.at(Key::MaxSize.path()).is_some();
    let kept = pool
        .values
        .filtered(&|it| !has_limits || &*it.key != Key::MaxSize.name());
    pool.values = kept.merged(&Node::from_value(&overrides, Span::NOWHERE));
    differing
}

/// A controller writes amounts and durations back in its own spelling.
fn is_same(wanted: &Value, running: &Value) -> bool {
    let duration = |it: &Value| Some(it.as_str()?.parse::<Interval>().ok()?.to_duration());
    match (wanted, running) {
        (Value::Object(wanted), Value::Object(running)) => {
            let has = |(key, value)| {
                running
                    .get::<String>(key)
                    .is_some_and(|it| is_same(value, it))
            };
            wanted.len() == running.len() && wanted.iter().all(has)
        }
        _ => {
            wanted == running
                || is_same_amount(wanted, running)
                || duration(wanted).is_some_and(|it| Some(it) == duration(running))
        }
    }
}
