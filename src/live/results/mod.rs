//! What the tools answer, in cluster-manager's field names.

mod applied;
mod cache_claim;
mod companion;
mod created;
mod deleted;
mod lifecycle;
mod portal;
mod preview;
mod serving;

pub use applied::ApplyResult;
pub use cache_claim::CacheClaim;
pub use companion::{CompanionState, Presence, Provider};
pub use created::CreateResult;
pub use deleted::DeleteResult;
pub use lifecycle::{Phase, PoolStep, StepName, StepState};
pub use portal::{CacheRefusal, CacheSetting, PortalFields, Refused, portal_fields};
pub use preview::{PoolPreview, Preview};
pub use serving::{DisableResult, EnableResult};
