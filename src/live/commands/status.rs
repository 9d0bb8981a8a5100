//! Reports the state of a live cluster's pools.

use schemars::JsonSchema;
use serde::Serialize;

use crate::disclosure::MaskedValues;
use crate::live::Target;
use crate::live::observed::{ClusterState, Observations, Stop};
use crate::manifest::{ConditionType, FoundRelease, MachinePoolView};

/// The state of one pool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PoolStatus {
    /// The pool's full name, `<cluster>-<pool>`.
    pub name: String,
    /// Its release's namespace.
    pub namespace: String,
    /// The chart's tag, or the range that it floats in.
    pub version: String,
    /// The chart's digest, if that is pinned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// Whether Flux reports the release's present specification as ready.
    pub ready: bool,
    /// Whether Flux has given up until something changes.
    pub stalled: bool,
    /// The MachinePool's replicas, if it can be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replicas: Option<u32>,
    /// Flux's message, less the pool's masked values and any login in a URL.
    pub message: String,
}

/// The state of a cluster's pools, whoever manages them.
///
/// # Errors
///
/// It stops for a read, and is refused if there is no such cluster.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::live::{self, Answer, Observations, Stop, Target};
/// use serde_json::json;
///
/// let cluster = json!({"kind": "Cluster", "metadata": {"name": "wc1", "namespace": "org-acme"}});
/// let target = Target::new("wc1".parse()?);
/// let mut seen = Observations::default();
/// let pools = loop {
///     match live::status(&target, &seen) {
///         Err(Stop::Needs(read)) if read.resource == "clusters" => {
///             seen.insert(read, Answer::Objects(vec![cluster.clone()]));
///         }
///         Err(Stop::Needs(read)) => seen.insert(read, Answer::Objects(Vec::new())),
///         decided => break decided?,
///     }
/// };
/// assert!(pools.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn status(target: &Target, seen: &Observations) -> Result<Vec<PoolStatus>, Stop> {
    let (state, _) = ClusterState::require(seen, target)?;
    state
        .inventory
        .pools()
        .map(|pool| status_of(&state, pool))
        .collect()
}

fn status_of(state: &ClusterState<'_>, pool: &FoundRelease) -> Result<PoolStatus, Stop> {
    let release = &pool.release;
    let machines = state
        .get::<MachinePoolView>(&pool.pool_name())?
        .if_readable();
    let version = pool.range_or_tag();
    Ok(PoolStatus {
        name: pool.pool_name(),
        namespace: state.namespace.clone(),
        version: version.unwrap_or_default(),
        digest: pool.digest().map(String::from),
        ready: release.holds(ConditionType::Ready) && !release.is_being_deleted(),
        stalled: release.holds(ConditionType::Stalled),
        replicas: machines.and_then(|machines| machines.replicas()),
        message: message_of(pool),
    })
}

fn message_of(pool: &FoundRelease) -> String {
    let release = &pool.release;
    if release.is_being_deleted() {
        return "being deleted".into();
    }
    if release.suspend().is_on() {
        return "suspended".into();
    }
    let Some(message) = release
        .condition(ConditionType::Ready)
        .and_then(|ready| ready.message())
    else {
        return "Flux has not reported yet".into();
    };
    // Helm's errors quote values.
    MaskedValues::of_objects(pool.objects()).removed_from(message)
}
