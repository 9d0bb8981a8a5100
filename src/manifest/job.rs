//! Kubernetes' Job.

use super::object::view;
use crate::kubernetes::Kind;

view! {
    /// The Job that launches a pool's first node.
    pub(crate) struct JobView: Kind::Job;
}

impl JobView {
    pub fn has_ended(&self) -> bool {
        let mut conditions = self.node.items_at("status.conditions").iter();
        conditions.any(|condition| {
            matches!(condition.text_at("type"), Some("Complete" | "Failed"))
                && condition.text_at("status") == Some("True")
        })
    }
}
