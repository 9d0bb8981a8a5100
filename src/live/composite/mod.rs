//! Decides what a Crossplane composite's objects are to be. Crossplane does the reading and writing.

mod fate;
mod given;
mod held;
mod neighbours;
mod reconcile;
mod result;
mod spec;
mod status;

pub use reconcile::reconcile_composite;
pub use result::{
    ComposedResource, ComposedStatus, CompositeStatus, HeldBack, Reconciled, RequiredResource,
};
