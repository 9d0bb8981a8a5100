//! From requests to Flux objects.

mod companions;
mod composer;
mod composition;
mod credentials;
pub(crate) mod formats;
pub mod objects;
mod pair;
pub mod pin;
mod pool;
pub mod sizes;

pub use composer::{ComposeOptions, compose, compose_with};
pub use composition::Composition;
pub(crate) use credentials::take_credentials;
