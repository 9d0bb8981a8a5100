use serde::Serialize;

use super::observe::{Kind, Observations, Stop};
use super::scene::Scene;
use super::{Target, guards};
use crate::findings::without_userinfo;
use crate::inspect::FoundRelease;

/// The state of one pool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PoolStatus {
    /// `<cluster>-<pool>`.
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
    /// Flux's message.
    pub message: String,
}

/// The state of a cluster's pools, whoever manages them.
///
/// # Errors
///
/// It needs a read, or there is no such cluster.
pub fn status(target: &Target, seen: &Observations) -> Result<Vec<PoolStatus>, Stop> {
    let (scene, _) = Scene::require(seen, target)?;
    scene.inventory.pools().map(|pool| status_of(&scene, pool)).collect()
}

fn status_of(scene: &Scene<'_>, pool: &FoundRelease) -> Result<PoolStatus, Stop> {
    let release = &pool.release;
    let condition = |kind: &str| {
        release.node.items_at("status.conditions").iter().find(|condition| condition.text_at("type") == Some(kind))
    };
    let holds = |kind: &str| {
        condition(kind).is_some_and(|condition| {
            let observed = condition
                .text_at("observedGeneration")
                .or(release.node.text_at("status.observedGeneration").filter(|seen| *seen != "-1"));
            condition.text_at("status") == Some("True")
                && observed.is_none_or(|observed| observed == release.text("metadata.generation"))
        })
    };
    let message = match condition("Ready").and_then(|ready| ready.text_at("message")) {
        _ if release.is_being_deleted() => "being deleted",
        _ if release.is_on("spec.suspend") => "suspended",
        message => message.unwrap_or("Flux has not reported yet"),
    };
    let machines = scene.seen.get_if_allowed(Kind::MACHINE_POOL, scene.namespace, &pool.pool_name())?;
    Ok(PoolStatus {
        name: pool.pool_name(),
        namespace: scene.namespace.into(),
        version: pool
            .reference("semver")
            .or(pool.reference("tag"))
            .unwrap_or(release.text("spec.chart.spec.version"))
            .into(),
        digest: pool.reference("digest").map(String::from),
        ready: holds("Ready") && !release.is_being_deleted(),
        stalled: holds("Stalled"),
        replicas: machines.and_then(guards::replicas),
        // Helm's errors quote values, a proxy's URL among them.
        message: message.split_whitespace().map(without_userinfo).collect::<Vec<_>>().join(" "),
    })
}
