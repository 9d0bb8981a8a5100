//! Answers the library's render jobs: finds each chart, and runs Helm and kustomize.

mod charts;
mod helm;
mod renderer;

pub use renderer::Renderer;
