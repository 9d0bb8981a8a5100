//! The errors that a user may allow. Each then stays, as a warning.

use crate::base::decode::choice;
use crate::base::findings::Code;

choice! {
    /// An error that one call may allow.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::Code;
    /// use gpu_pool_composer::request::Allowance;
    ///
    /// assert_eq!(Code::from(&Allowance::NotSeen), Code::NotSeen);
    /// assert!("no-node-fits".parse::<Allowance>().is_err());
    /// ```
    pub enum Allowance: "a code that can be allowed" {
        /// The region lacks the pool's instance types, going by the compiled-in table.
        NotOffered = "not-offered",
        /// The cluster's Release lacks something that the nodes need.
        ReleaseTooOld = "release-too-old",
        /// The chart has a fault that keeps it from working.
        ChartTooOld = "chart-too-old",
        /// Shared GPUs get a name that Karpenter does not know by itself.
        GpusRenamed = "gpus-renamed",
        /// A value looks like a credential, and is written in clear.
        CredentialExposed = "credential-exposed",
        /// The change may replace nodes.
        MayReplaceNodes = "may-replace-nodes",
        /// Flux would drop a release without uninstalling it.
        OrphansNodes = "orphans-nodes",
        /// Something that a guard needs could not be read.
        NotSeen = "not-seen",
    }
}

choice! {
    /// An error that a request may allow. The other [allowances](Allowance) are consent, which
    /// holds for one call only.
    pub enum RequestAllowance: "a code that a request can allow" {
        /// The region lacks the pool's instance types, going by the compiled-in table.
        NotOffered = "not-offered",
        /// The cluster's Release lacks something that the nodes need.
        ReleaseTooOld = "release-too-old",
        /// The chart has a fault that keeps it from working.
        ChartTooOld = "chart-too-old",
        /// Shared GPUs get a name that Karpenter does not know by itself.
        GpusRenamed = "gpus-renamed",
        /// A value looks like a credential, and is written in clear.
        CredentialExposed = "credential-exposed",
    }
}

impl From<&Allowance> for Code {
    fn from(allowance: &Allowance) -> Self {
        match allowance {
            Allowance::NotOffered => Self::NotOffered,
            Allowance::ReleaseTooOld => Self::ReleaseTooOld,
            Allowance::ChartTooOld => Self::ChartTooOld,
            Allowance::GpusRenamed => Self::GpusRenamed,
            Allowance::CredentialExposed => Self::CredentialExposed,
            Allowance::MayReplaceNodes => Self::MayReplaceNodes,
            Allowance::OrphansNodes => Self::OrphansNodes,
            Allowance::NotSeen => Self::NotSeen,
        }
    }
}

impl From<&RequestAllowance> for Code {
    fn from(allowance: &RequestAllowance) -> Self {
        match allowance {
            RequestAllowance::NotOffered => Self::NotOffered,
            RequestAllowance::ReleaseTooOld => Self::ReleaseTooOld,
            RequestAllowance::ChartTooOld => Self::ChartTooOld,
            RequestAllowance::GpusRenamed => Self::GpusRenamed,
            RequestAllowance::CredentialExposed => Self::CredentialExposed,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowance_is_spelt_like_its_code_and_a_request_takes_the_disputable_ones() {
        for allowance in Allowance::ALL {
            let code = Code::from(allowance);
            assert_eq!(code.as_str(), allowance.as_str());
            let in_request = code.as_str().parse::<RequestAllowance>().ok();
            assert_eq!(
                in_request.as_ref().map(Code::from),
                code.is_disputable().then_some(code)
            );
        }
    }
}
