//! Files as Flux gets them: what a source packs, and what kustomizations list of that.

mod copies;
mod ignore;
mod packed;
mod tree;
mod walker;

pub(super) use packed::{Artifact, Packer};
pub(super) use tree::{Contents, Gap, GapCause, Tree};
pub(super) use walker::Walker;
