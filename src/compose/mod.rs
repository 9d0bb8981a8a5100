//! From requests to Flux objects.

mod companions;
mod composer;
mod composition;
mod credentials;
pub mod objects;
mod pair;
mod pool;

pub use composer::compose;
pub use composition::Composition;
pub(crate) use credentials::take_credentials;
