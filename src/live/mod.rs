//! The decisions about a live management cluster, as pure functions over what has been read from
//! it.
//!
//! Each function either finishes, or [stops](Stop) to ask for one more [`Read`]. Put the answer
//! into the [`Observations`], and call it again. With the `kube` or `kube-client` feature,
//! `cluster::ManagementCluster` runs that loop and makes the writes.
//!
//! # Examples
//!
//! The loop, with an API server that has nothing:
//!
//! ```
//! use gpu_pool_composer::Code;
//! use gpu_pool_composer::live::{self, Answer, Observations, Stop, Target};
//!
//! let target = Target::new("wc1".parse()?);
//! let mut seen = Observations::default();
//! let outcome = loop {
//!     match live::status(&target, &seen) {
//!         // This is where your client makes the GET that `read` describes.
//!         Err(Stop::Needs(read)) => seen.insert(read, Answer::Objects(Vec::new())),
//!         Err(Stop::Refused(findings)) => break Err(findings),
//!         Ok(pools) => break Ok(pools),
//!     }
//! };
//! assert_eq!(outcome.unwrap_err()[0].code, Code::NotFound);
//! # Ok::<(), gpu_pool_composer::InvalidValue>(())
//! ```

mod commands;
mod guards;
mod inputs;
mod observed;
mod shared;
mod writes;

pub use commands::{PoolStatus, apply, create, delete, snapshot, status};
pub use inputs::{LiveOptions, NewPool, Target};
pub use observed::{Answer, Observations, Read, Stop};
pub use shared::{ClusterAccess, backend};
pub use writes::{Changes, Write};
