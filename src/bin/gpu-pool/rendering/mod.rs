//! Answers the library's render jobs: finds each chart, and runs Helm and kustomize.

mod charts;
mod given;
mod helm;
mod renderer;

pub use helm::Helm;
pub use renderer::Renderer;
