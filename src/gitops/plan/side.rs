//! The values of a pool as they take effect, before or after a change.

use serde_json::Value;

use super::effects::Consolidation;
use crate::base::findings::redact::REDACTED;
use crate::base::yaml::{JsonPaths, Node};
use crate::model::contract::{Contract, Key};
use crate::rules::disclosure::{Document, Masker};
use crate::rules::manifest::FoundRelease;

/// A pool before or after the change.
pub(super) struct Side<'a> {
    found: &'a FoundRelease,
    pub values: Value,
    pub contract: Contract,
}

impl<'a> Side<'a> {
    pub fn new(found: &'a FoundRelease, contract: Contract) -> Self {
        Self {
            found,
            values: found.values.to_value(),
            contract,
        }
    }

    pub fn is_set(&self, key: Key) -> bool {
        self.values.at(key.path()).is_some()
    }

    /// What the chart works with: the value, or else the default of its version.
    pub fn effective(&self, key: Key) -> Option<Value> {
        let default = self.contract.default(key).map(Value::from);
        match (key, self.values.at(key.path()), default) {
            (Key::MaxSize, Some(Value::Object(limits)), Some(Value::Object(mut merged))) => {
                merged.extend(limits.clone());
                Some(merged.into())
            }
            (Key::DriverUrl, Some(Value::String(url)), _) => {
                Some(url.strip_suffix('/').unwrap_or(url).into())
            }
            (_, value, default) => value.cloned().or(default),
        }
    }

    /// Whether another tool fills the value in, or values that were not seen may set it.
    pub fn is_unknown(&self, key: Key) -> bool {
        match self.found.values.at(key.path()) {
            Some(value) => self.has_variable(value),
            None => self.found.may_override_defaults(),
        }
    }

    fn has_variable(&self, value: &Node) -> bool {
        let dialect = self.found.release.dialect();
        value
            .descendants()
            .into_iter()
            .any(|descendant| dialect.is_variable(descendant))
    }

    pub fn consolidation(&self) -> Consolidation {
        let [policy, after] =
            [Key::ConsolidationPolicy, Key::ConsolidateAfter].map(|key| self.effective(key));
        Consolidation::new(
            policy.as_ref().and_then(Value::as_str),
            after.as_ref().and_then(Value::as_str),
        )
    }

    pub fn relies_on_assumed_default(&self, key: Key) -> bool {
        !self.is_set(key) && self.contract.is_default_assumed(key)
    }

    pub fn show(&self, key: Key, value: &Value) -> String {
        let masker = Masker::of_releases(&[self.found]);
        match masker.value(Document::Values, &key.path().into(), value) {
            masked if masked == REDACTED => REDACTED.into(),
            shown => shown.to_string(),
        }
    }
}
