//! From requests to Flux objects.

mod companions;
mod composer;
mod composition;
mod credentials;
pub mod objects;
mod pair;
mod pool;

pub use composer::{ComposeOptions, compose, compose_with};
pub use composition::Composition;
pub(crate) use credentials::take_credentials;
