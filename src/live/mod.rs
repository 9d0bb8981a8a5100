//! Works on a live management cluster, without doing any I/O itself.
//!
//! Each call, such as [`create_node_pool`] or [`cluster_status`], gives a [`Run`]: a state machine
//! that says what to read and write next. With the feature `kube` or `kube-client`,
//! `cluster::ManagementCluster` carries it out for you.
//!
//! For a form, [`preview_node_pool`] applies the same rules to given [`Facts`], and reads nothing.
//! Nor does [`reconcile_composite`], for which Crossplane reads and writes.
//!
//! # Examples
//!
//! The loop for a client of your own. Here the API server has nothing.
//!
//! ```
//! use std::time::Instant;
//!
//! use gpu_pool_composer::live::{self, Answer, Arguments, Reply, Step};
//! use serde_json::json;
//!
//! let arguments = Arguments::from(&json!({"cluster": "wc9", "name": "gpu-l4", "maxGpus": 0}));
//! let mut run = live::create_node_pool(&arguments, &Default::default(), &Default::default());
//!
//! let (start, mut reply) = (Instant::now(), Reply::Ready);
//! let outcome = loop {
//!     reply = match run.next(reply, start.elapsed()) {
//!         // Your client makes these requests.
//!         Step::Read(reads) => Reply::Read(vec![Answer::Objects(Vec::new()); reads.len()]),
//!         Step::Write { .. } => Reply::Written(Answer::Objects(Vec::new())),
//!         Step::Pull(_) => unreachable!("the inputs give no charts"),
//!         Step::Sleep(pause) => {
//!             std::thread::sleep(pause);
//!             Reply::Ready
//!         }
//!         Step::Done(outcome) => break outcome,
//!     };
//! };
//!
//! let findings = outcome.unwrap_err();
//! assert_eq!([&*findings[0].path, &*findings[1].path], ["cluster", "maxGpus"]);
//! ```

mod calls;
mod commands;
mod composite;
mod guards;
mod inputs;
mod observed;
mod results;
mod run;
mod shared;
mod views;
mod workload;
mod writes;

pub use calls::{
    apply, apply_rendered, clear_gone_cluster, cluster_status, create_node_pool, current_images,
    delete_node_pool, disable_model_serving, enable_model_serving, finish_pool_upgrade,
    first_request, fleet_status, list_node_pools, plan_upgrade, pool_progress, read_requests,
    removal, render_jobs, snapshot, upgrade_pool,
};
pub use commands::{
    ClusterStatus, FleetCompanion, FleetPool, FleetStatus, ImageAge, ListResult, ListedPool,
    PoolProgress, PoolStatus, PoolUpgrade, Remnant, Removal, Skew, Succession, UpgradeInputs,
    UpgradePlan, Upgrading, check_create_arguments, first_request_from_facts, preview_node_pool,
    read_facts,
};
pub use composite::{
    ComposedResource, ComposedStatus, CompositeStatus, HeldBack, Reconciled, RequiredResource,
    reconcile_composite,
};
#[cfg(all(feature = "kube-client", feature = "registry"))]
pub(crate) use inputs::ValuesSchema;
pub use inputs::{
    Arguments, CreateArguments, Facts, LiveOptions, Mode, PulledChart, Target, ToolInputs,
};
pub(crate) use inputs::{
    ClusterFacts, DeleteArguments, DisableArguments, EnableArguments, ListArguments,
};
pub use observed::{FoundCluster, Read, Selectors, UndeployedValue, WorkloadAccess};
pub use results::{
    ApplyResult, CacheClaim, CacheRefusal, CacheSetting, CompanionState, CreateResult,
    DeleteResult, DisableResult, EnableResult, Phase, PoolPreview, PoolStep, PortalFields,
    Presence, Preview, Provider, Refused, StepName, StepState, portal_fields,
};
pub use run::{Answer, Reply, Run, Step};
pub use shared::{ClusterAccess, backend};
pub use writes::Write;
