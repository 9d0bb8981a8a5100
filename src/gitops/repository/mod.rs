//! What Flux applies from a repository's files, and what cannot be told from them.
//!
//! A [`Repository`] goes by three rules. Take this checkout, of which `clusters/prod` is given:
//!
//! ```text
//! .sourceignore                        drafts/
//! clusters/prod/flux-system/sync.yaml  GitRepository and Kustomization flux-system, for clusters/prod
//! clusters/prod/org.yaml               Namespace org-acme
//! clusters/prod/pools.yaml             Kustomization pools, for ./pools
//! clusters/prod/shop.yaml              Kustomization shop, for ./pools of another GitRepository
//! pools/l4.yaml                        a pool, with values from Secret logins
//! pools/logins.yaml                    SealedSecret logins
//! pools/drafts/t4.yaml                 a pool
//! ```
//!
//! **1. Every pool is accounted for.** A *route* is the way by which an object gets onto a cluster.
//! The route of `l4.yaml` is `flux-system` and then `pools`. It passes through the given folder, so
//! that pool is checked and planned. `shop` is no route to it, because its path is another source's.
//! No route reaches `t4.yaml`, so that pool is named as skipped, and a change in it is `cannot-tell`.
//!
//! **2. A pool stands on more than its pair.** Its *ground* is each object on its route, its Namespace
//! and cluster, and whatever names its values or variables: here `sync.yaml`, `pools.yaml`, `org.yaml`
//! and `logins.yaml`. A change in these stops a plan unless it is listed as harmless, as a longer
//! `interval` is. A change in `shop.yaml` never does, unless that speaks of GPUs.
//!
//! **3. Files count as Flux gets them.** Flux packs no links and nothing that is ignored, so moving
//! `l4.yaml` into `drafts/` deletes its pool. Saving it as UTF-16 is an error, since Flux would lose
//! its second document. So is a request in `pools/`, at which Flux's build would fail.
//!
//! Plain lists are followed here. Where a patch, generator or variable may reach a route or a pool's
//! ground, the repository asks for a [`Build`] by the real tool. What it has not seen becomes a
//! `cannot-tell` finding.

// Rule 3.
mod artifact;
mod build;
mod file;
mod files;
// Rule 1.
mod account;
mod instance;
mod routes;
mod top;
mod unreached;
// Rule 2. The comparison of two states' ground is in `plan`.
mod ground;

mod blind_spot;
mod needs;
mod survey;
mod telltales;

pub(crate) use account::pools_of_vultr;
pub(crate) use blind_spot::{BlindSpot, BrokenFile, Notice};
pub use build::Build;
pub(crate) use build::variables_in;
pub(crate) use file::manifests_in;
pub use files::Repository;
pub(crate) use ground::{Footing, Standing, Tie};
pub(crate) use instance::{FLUX_INSTANCE, instance_in_values};
pub use needs::Needs;
pub(crate) use survey::Survey;
pub(crate) use unreached::Unreached;
