//! The values of a pool as they take effect, before or after a change.

use serde_json::Value;

use super::effects::Consolidation;
use crate::base::findings::redact::REDACTED;
use crate::base::yaml::{JsonPaths, Node};
use crate::model::contract::{Capacity, Contract, Key};
use crate::rules::disclosure::{Document, Masker};
use crate::rules::manifest::FoundRelease;

/// A pool before or after the change.
pub(crate) struct Side<'a> {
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

    /// Whether the chart's schema refuses a key of the values, so that Flux changes nothing.
    pub fn is_refused(&self) -> bool {
        let is_lacking = |key: &Key| self.is_set(*key) && !self.contract.offers(*key);
        let is_checked = !self.contract.may_be_fork && !self.found.release.skips_schema(true);
        is_checked && Key::ALL.iter().any(is_lacking)
    }

    /// What the chart works with: the value, or else the default of its version. A default that is
    /// not known is null.
    pub fn effective(&self, key: Key) -> Option<Value> {
        let unknown = self.contract.is_default_unknown(key).then_some(Value::Null);
        let default = self.contract.default(key).map(Value::from).or(unknown);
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

    pub(super) fn consolidation(&self) -> Consolidation {
        let [policy, after] =
            [Key::ConsolidationPolicy, Key::ConsolidateAfter].map(|key| self.effective(key));
        let policy = policy.filter(|_| !self.is_unknown(Key::ConsolidationPolicy));
        let policy = policy.as_ref().and_then(Value::as_str);
        match after {
            Some(Value::Null) => Consolidation::after_unknown_time(policy),
            after => Consolidation::new(policy, after.as_ref().and_then(Value::as_str)),
        }
    }

    /// The sizes that are listed, and that the limits keep from ever launching.
    pub fn unlaunchable_sizes(&self) -> Vec<Value> {
        let capacity = self.found.summary().and_then(|it| it.cost.capacity);
        let sizes = capacity.iter().flat_map(Capacity::unlaunchable);
        sizes.map(|size| size.as_str().into()).collect()
    }

    pub fn relies_on_assumed_default(&self, key: Key) -> bool {
        !self.is_set(key) && self.contract.is_default_assumed(key)
    }

    pub fn masked(&self, key: Key, value: &Value) -> Value {
        let masker = Masker::of_releases(&[self.found]);
        masker.value(Document::Values, &key.path().into(), value)
    }

    pub fn show(&self, key: Key, value: &Value) -> String {
        match self.masked(key, value) {
            masked if masked == REDACTED => REDACTED.into(),
            Value::Null => "a value that is not known".into(),
            shown => shown.to_string(),
        }
    }
}
