//! The oldest generation of GPU that runs a model.

use std::fmt;

use crate::model::names::ComputeCapability;

/// The least compute capability, and what asks for it.
#[derive(Clone, Debug)]
pub(crate) struct Generation {
    pub least: ComputeCapability,
    /// Such as `FP8`. There is none where a user has stated the figure.
    cause: Option<&'static str>,
}

impl Generation {
    pub fn stated(least: ComputeCapability) -> Self {
        Self { least, cause: None }
    }

    pub fn because_of(cause: &'static str, least: &'static str) -> Self {
        Self {
            least: ComputeCapability::constant(least),
            cause: Some(cause),
        }
    }

    pub fn for_bfloat16() -> Self {
        Self::because_of("bfloat16", "8.0")
    }

    /// From here on, vLLM computes in FP8. On older GPUs it falls back to 16 bits, with which the
    /// platform has seen a model become ready and give wrong answers.
    pub fn for_fp8() -> Self {
        Self::because_of("FP8", "8.9")
    }

    /// The one that meets both demands.
    pub fn newer(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        match (a, b) {
            (Some(a), Some(b)) if !a.least.is_at_least(&b.least) => Some(b),
            (a, b) => a.or(b),
        }
    }
}

impl fmt::Display for Generation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "compute capability {}", self.least)?;
        self.cause.map_or(Ok(()), |cause| write!(f, " for {cause}"))
    }
}
