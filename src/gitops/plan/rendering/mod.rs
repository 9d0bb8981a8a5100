//! A pool's impact, taken from what its charts really render. An edge runs Helm, and this judges.

mod bootstrap;
mod job;
mod judge;
mod karpenter;
mod objects;
mod outputs;
mod requirements;
mod sources;

pub use job::{ChartPin, RenderJob};
pub(crate) use judge::{Judge, Judgement};
pub use outputs::{RenderOutput, RenderOutputs};
