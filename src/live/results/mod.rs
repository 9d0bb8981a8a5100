//! What the tools answer, in cluster-manager's field names.

mod applied;
mod companion;
mod created;
mod deleted;
mod lifecycle;
mod preview;

pub use applied::ApplyResult;
pub use companion::{CompanionState, Presence, Provider};
pub use created::{CacheClaim, CreateResult};
pub use deleted::DeleteResult;
pub use lifecycle::{Phase, PoolStep, StepName, StepState};
pub use preview::{PoolPreview, Preview};
