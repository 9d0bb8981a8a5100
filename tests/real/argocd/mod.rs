//! Argo CD's real controllers on our output, with the files of `examples/argocd`. The tests play
//! Flux, with the states that its controllers were recorded in.

mod application_set;
mod health;
mod repository;
mod waves;
