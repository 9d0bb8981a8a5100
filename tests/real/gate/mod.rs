//! `check` and `plan` on repositories, with the real kustomize and flux.

mod builds;
mod differential;
mod fleet;
mod flux;
mod mutation;
