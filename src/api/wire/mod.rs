//! The JSON forms of those arguments and results whose Rust types have none of their own.
//!
//! The WebAssembly module and the `gpu-pool` command share these. Their JSON is stable, and
//! [`api_schema`](crate::api_schema) describes it. The Rust types here are not.

mod live;
mod offline;

pub use live::{CreatedWithSecrets, HostReply, HostStep, Refusal};
pub use offline::{
    AcceleratorOffer, AddedVultrPool, BuildJson, Built, CompositionJson, FileJson, ModelFileJson,
    NeedsJson, PlacementJson, PlanResult, RenderedChart, RepositoryJson, RequestsJson,
};
