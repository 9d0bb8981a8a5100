//! What a user asks for: one cluster, its pools, and their companions.
//!
//! Build a [`Request`] from its parts, or [read](Request::read) one from a file. Then
//! [compose](Request::compose) it. An accessor returns `None` for a key that was left out, and its
//! documentation says what applies then. For a key of the pool's chart, that is the default of the
//! newest known chart.

mod allow;
mod chart;
mod cluster;
mod commented;
mod document;
mod exposure;
mod extra;
mod extra_rules;
mod gpu_pool;
mod operator;
mod pool;
mod pool_rules;
mod pool_values;
mod release;
mod role;
mod scheduling;
mod schema;
mod serving;
mod values_reference;

pub use allow::{Allowance, RequestAllowance};
pub use chart::{Chart, LocalReference, OidcIdentity, RegistryProvider, SignatureProvider, Verify};
pub use cluster::Cluster;
pub(crate) use cluster::ClusterIdentity;
pub use document::Request;
pub(crate) use document::{Member, RequestedRelease};
pub(crate) use exposure::{find_in_annotation, find_in_values};
pub use extra::ExtraValues;
pub use gpu_pool::{GpuPool, SelectorValue, Taint, TaintEffect, TaintKey};
pub use operator::{Operator, OperatorShape, Replicas, Sharing};
pub use pool::{MaxGpus, Pool};
pub use release::{DriftDetection, DriftMode, Release};
pub(crate) use role::{Companion, Role};
pub use scheduling::{Discovery, Scheduling, Toleration};
pub(crate) use schema::REQUIRED_KEYS;
pub use schema::{request_schema, values_schema};
pub use serving::{Identity, Jwks, Port, Serving};
pub use values_reference::{ValuesKind, ValuesReference};
