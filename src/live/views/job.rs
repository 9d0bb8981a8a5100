//! Kubernetes' Job.

use crate::base::kubernetes::Kind;
use crate::rules::manifest::ConditionType;
use crate::rules::manifest::view;

view! {
    /// The Job that launches a pool's first node.
    pub(crate) struct JobView: Kind::Job;
}

impl JobView {
    /// Its name, for a pool's full name.
    pub fn name_for(pool: &str) -> String {
        format!("{pool}-prewarm")
    }

    pub fn has_ended(&self) -> bool {
        [ConditionType::Complete, ConditionType::Failed]
            .into_iter()
            .any(|end| {
                self.condition(end)
                    .is_some_and(|condition| condition.is_true())
            })
    }
}
