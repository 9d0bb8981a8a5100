//! Follows every route: from where it starts, through each Flux Kustomization, to the objects.

mod flux_path;
mod following;
mod made;
mod objects;
mod own_source;
mod parts;
mod passes;
mod starts;
mod supply;
mod surveyor;
mod trail;

pub(super) use passes::follow_routes;
pub(super) use trail::{
    DeadEnd, Failure, FailureKind, Includer, Overlay, Part, Premises, Trail, Unseen, Use, stand_in,
};
