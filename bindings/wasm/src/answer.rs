//! The forms of an answer.

use gpu_pool_composer::Findings;
use gpu_pool_composer::internal::wire::HostStep;
use serde::Serialize;

/// The answer as JSON, or why there is no result.
pub type Outcome = Result<Vec<u8>, Failure>;

/// Every answer but `{"result": ...}`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Failure {
    Refused(Findings),
    /// A live call is not over yet.
    Step(Box<HostStep>),
    /// The call itself is wrong.
    Invalid(String),
}

impl From<Findings> for Failure {
    fn from(findings: Findings) -> Self {
        Self::Refused(findings)
    }
}

pub fn json(value: &impl Serialize) -> Vec<u8> {
    let mut out = Vec::with_capacity(4096);
    serde_json::to_writer(&mut out, value)
        .map(|()| out)
        .unwrap_or_default()
}

pub fn done(result: impl Serialize) -> Outcome {
    #[derive(Serialize)]
    struct Done<T> {
        result: T,
    }
    Ok(json(&Done { result }))
}
