//! Whether each extra value stands in a place that is free for it.

use serde_json::Value;

use super::ExtraValues;
use crate::base::findings::{Code, Remedy, Report, nearest};
use crate::base::yaml::{At, JsonPaths, Path, PathStep};
use crate::model::contract::{Contract, Key, UNUSED_MAP_KEYS, UNUSED_TEXT_KEYS};
use crate::model::names::Triple;

/// What becomes of an extra value, given where it stands.
enum KeyRuling {
    /// It is a map that also holds composed values, so each of its keys is judged in turn.
    LookInside,
    Free,
    HasTypedSetting,
    /// Composing would replace it with the list of the cluster's pools.
    FollowsFromPools,
    /// The chart's schema wants this type instead.
    Mistyped(&'static str),
    /// The schema of this chart version refuses the key.
    NotInChart(Triple),
}

impl ExtraValues {
    /// Whether a path into a pool's values leads into these, rather than to a typed key.
    pub(super) fn sets(&self, path: &Path) -> bool {
        self.as_value().at(path).is_some() && !path.is_root() && !is_typed(path) && !is_block(path)
    }

    pub(super) fn check_for_pool(&self, contract: &Contract, at: &At<'_>, report: &mut Report) {
        self.check(at, contract.is_validated, report, &|path, value| {
            verdict_for_pool(path, value, contract)
        });
    }

    /// `typed` are the values that the companion's own keys give. `finished` are those that would
    /// be written.
    pub(crate) fn check_for_companion(
        &self,
        typed: &Value,
        finished: &Value,
        at: &At<'_>,
        is_validated: bool,
        report: &mut Report,
    ) {
        self.check(at, is_validated, report, &|path, value| {
            let written = finished.at(path).unwrap_or(&Value::Null);
            match typed.at(path) {
                Some(Value::Object(_)) if value.is_object() => KeyRuling::LookInside,
                Some(_) => KeyRuling::HasTypedSetting,
                None if written == value => KeyRuling::Free,
                None if written.is_object() && value.is_object() => KeyRuling::LookInside,
                None => KeyRuling::FollowsFromPools,
            }
        });
    }

    fn check(
        &self,
        at: &At<'_>,
        is_validated: bool,
        report: &mut Report,
        judge: &dyn Fn(&Path, &Value) -> KeyRuling,
    ) {
        self.check_content(at, report);
        let mut has_free_keys = false;
        let mut maps = vec![(Path::ROOT, self.as_value())];
        while let Some((parent, map)) = maps.pop() {
            for (key, value) in map.as_object().into_iter().flatten() {
                let path = parent.key(key);
                match judge(&path, value) {
                    KeyRuling::LookInside => maps.push((path, value)),
                    KeyRuling::Free => has_free_keys = true,
                    refusal => refusal.report(Path::from(at).join(&path), report),
                }
            }
        }
        if has_free_keys && !is_validated {
            report
                .warning(
                    Code::ExtraValuesUnchecked,
                    at,
                    "these values were not checked against the chart",
                )
                .help("to check them against the chart's own schema, pin it")
                .remedy(Remedy::Pin);
        }
    }
}

impl KeyRuling {
    fn report(self, path: Path, report: &mut Report) {
        match self {
            Self::LookInside | Self::Free => return,
            Self::HasTypedSetting => report
                .error(
                    Code::ExtraValuesOverride,
                    path,
                    "this key has a typed setting, which is checked",
                )
                .help("use that setting instead"),
            Self::FollowsFromPools => report
                .error(
                    Code::ExtraValuesOverride,
                    path,
                    "this key follows from the cluster's pools, so its value would be overwritten",
                )
                .help("remove it"),
            Self::Mistyped(expected) => report
                .error(Code::WrongType, path, format!("expected {expected}"))
                .help("no template reads this key: remove it"),
            Self::NotInChart(version) => report
                .error(
                    Code::KeyNotInChart,
                    path,
                    format!("chart {version} has no such key"),
                )
                .help(format!(
                    "`extraValues` is for charts newer than {}",
                    Contract::NEWEST
                )),
        };
    }
}

fn verdict_for_pool(path: &Path, value: &Value, contract: &Contract) -> KeyRuling {
    if let Some(map) = value.as_object().filter(|_| is_block(path)) {
        let is_offered = |key: &Key| key.lies_below(path) && contract.offers(*key);
        return match contract.version {
            Some(version) if map.is_empty() && !Key::ALL.iter().any(is_offered) => {
                KeyRuling::NotInChart(version)
            }
            _ => KeyRuling::LookInside,
        };
    }
    if is_block(path) || is_typed(path) {
        return KeyRuling::HasTypedSetting;
    }
    if UNUSED_TEXT_KEYS.iter().any(|key| path.is(*key)) {
        return if value.is_string() {
            KeyRuling::Free
        } else {
            KeyRuling::Mistyped("text")
        };
    }
    if UNUSED_MAP_KEYS.iter().any(|key| path.is(*key)) {
        return if value.is_object() {
            KeyRuling::Free
        } else {
            KeyRuling::Mistyped("a map")
        };
    }
    match contract.version {
        Some(version) if !contract.is_unknown() && !takes_new_key(path, contract) => {
            KeyRuling::NotInChart(version)
        }
        _ => KeyRuling::Free,
    }
}

/// A fork may have more keys anywhere, and the chart's schema leaves `cluster` open. Even there, a
/// misspelling is refused.
fn takes_new_key(path: &Path, contract: &Contract) -> bool {
    let Some((block, key)) = path.split_key() else {
        return false;
    };
    let below_block: Vec<Path> = Key::ALL
        .iter()
        .filter_map(|known| Path::from(known.path()).strip_prefix(&block))
        .collect();
    let siblings = below_block
        .iter()
        .filter_map(|rest| match rest.iter().next() {
            Some(PathStep::Key(sibling)) => Some(sibling),
            _ => None,
        });
    (contract.may_be_fork || block.is("cluster")) && nearest(key, siblings).is_none()
}

fn is_typed(path: &Path) -> bool {
    Key::ALL.iter().any(|key| path.starts_with(key.path()))
}

/// Whether the path is a map that holds typed keys.
fn is_block(path: &Path) -> bool {
    Key::ALL.iter().any(|key| key.lies_below(path))
}
