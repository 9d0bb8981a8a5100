//! The decisions about a live management cluster, as pure functions over what has been read from
//! it.
//!
//! Each function either finishes, or [stops](Stop) to ask for a [`Read`]. Put the answer into the
//! [`Observations`], and call it again. [`Observations::step`] gives the reads in batches, which
//! saves most of those calls. With the `kube` or `kube-client` feature,
//! `cluster::ManagementCluster` runs that loop and makes the writes.
//!
//! [`create_node_pool`] and [`delete_node_pool`] stand in for cluster-manager's tools of those
//! names. They take [`Arguments`] as JSON, and give the whole result. For a form,
//! [`preview_node_pool`] applies the same rules to given [`Facts`], and reads nothing.
//!
//! # Examples
//!
//! The loop, with an API server that has nothing:
//!
//! ```
//! use gpu_pool_composer::Code;
//! use gpu_pool_composer::live::{self, Answer, Observations, Step, Target};
//!
//! let target = Target::new("wc1".parse()?);
//! let mut seen = Observations::default();
//! let outcome = loop {
//!     match seen.step(|seen| live::status(&target, seen)) {
//!         Ok(Step::Needs(reads)) => {
//!             for read in reads {
//!                 // This is where your client makes the GET that `read` describes.
//!                 seen.insert(read, Answer::Objects(Vec::new()));
//!             }
//!         }
//!         Ok(Step::Done(pools)) => break Ok(pools),
//!         Err(findings) => break Err(findings),
//!     }
//! };
//! assert_eq!(outcome.unwrap_err()[0].code, Code::NotFound);
//! # Ok::<(), gpu_pool_composer::InvalidValue>(())
//! ```

mod commands;
mod guards;
mod inputs;
mod observed;
mod results;
mod shared;
mod workload;
mod writes;

#[cfg(feature = "kube-client")]
pub(crate) use commands::clear_leftovers;
#[doc(hidden)]
pub use commands::read_requests;
pub use commands::{
    ClusterStatus, FleetCompanion, FleetPool, FleetStatus, PoolStatus, PoolUpgrade, Remnant,
    Removal, Skew, UpgradeInputs, UpgradePlan, Upgrading, apply, check_create_arguments,
    cluster_status, create, create_node_pool, current_images, delete, delete_node_pool,
    finish_deletion, first_request, fleet_status, plan_upgrade, preview_node_pool, read_facts,
    removal, snapshot, status, upgrade_pool,
};
pub use inputs::{Arguments, Facts, LiveOptions, Mode, NewPool, PulledChart, Target, ToolInputs};
pub(crate) use inputs::{ClusterFacts, CreateArguments, DeleteArguments};
pub use observed::{Answer, Observations, Read, Selectors, Step, Stop, WorkloadAccess};
pub use results::{
    CacheClaim, CompanionState, CreateResult, Creation, DeleteResult, Phase, PoolPreview, PoolStep,
    Presence, Preview, Provider, StepName, StepState,
};
pub use shared::{ClusterAccess, backend};
pub use writes::{Changes, Decided, Write};
