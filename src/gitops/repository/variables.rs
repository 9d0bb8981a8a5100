//! Collects the variables that Flux is to fill in. Filling them in is left to Flux.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::base::kubernetes::Kind;
use crate::rules::manifest::{
    ConfigMapView, Fingerprint, FluxKustomizationView, Index, Manifest, Match, View,
};

/// One `${NAME}`, with what follows the name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Variable<'a> {
    pub name: &'a str,
    operation: &'a str,
}

impl Variable<'_> {
    fn has_default(&self) -> bool {
        self.operation
            .trim_start_matches(':')
            .starts_with(['=', '-'])
    }

    /// Whether it stands for something other than the value, such as a part of it.
    fn alters_value(&self) -> bool {
        !self.operation.is_empty() && !self.has_default()
    }
}

/// The variables in a text. `$${NAME}` is none.
pub(crate) fn variables_in(text: &str) -> impl Iterator<Item = Variable<'_>> {
    let starts = text.split("$$").flat_map(|part| part.split("${").skip(1));
    starts.filter_map(|rest| {
        let inside = rest.split('}').next()?;
        let end = inside.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let (name, operation) = inside.split_at(end.unwrap_or(inside.len()));
        let is_name = name.starts_with(|c: char| !c.is_ascii_digit());
        is_name.then_some(Variable { name, operation })
    })
}

/// The applied objects that Flux Kustomizations take variables from.
#[derive(Default)]
pub(super) struct Holders {
    /// The names that were asked for.
    pub names: BTreeSet<String>,
    pub objects: Vec<Manifest>,
    /// The tops that have Flux Kustomizations. What lies in one of them serves no other.
    pub flux_tops: BTreeSet<String>,
}

impl Holders {
    pub fn is_like(&self, other: &Self) -> bool {
        let nodes = |it: &Self| {
            it.objects
                .iter()
                .map(|it| it.node.clone())
                .collect::<Vec<_>>()
        };
        self.names == other.names && nodes(self) == nodes(other)
    }

    fn find(&self, kind: &str, name: &str, from: &Manifest) -> Option<Match> {
        let may_serve = |it: &&Manifest| {
            let top = &it.root().top;
            it.name() == Some(name) && (*top == from.root().top || !self.flux_tops.contains(top))
        };
        Index::new(self.objects.iter().filter(may_serve)).find(kind, from.namespace(), name, from)
    }
}

/// The variables of one Flux Kustomization.
#[derive(Default)]
pub(super) struct Variables {
    /// What to give Flux. A variable that is not known stands for itself, so that it can be found
    /// in the output, and troubles only the objects that use it.
    pub values: BTreeMap<String, Value>,
    /// Those that are not known, each with all that may decide its value.
    pub unresolved: BTreeMap<String, Fingerprint>,
    /// The objects that were not seen, and may override a variable that is in use.
    pub overriders: Vec<String>,
    /// A variable that is not known, and would not survive standing for itself.
    pub altered: Option<String>,
}

/// What the objects of `substituteFrom` say about a variable.
enum Held {
    Seen(String),
    Unseen(Fingerprint),
}

impl Variables {
    /// `all` are the uses in the build, and `bearing` those that may reach a pool.
    pub fn of(
        kustomization: &FluxKustomizationView,
        holders: &Holders,
        all: &BTreeSet<Variable<'_>>,
        bearing: &BTreeSet<Variable<'_>>,
    ) -> Self {
        let mut variables = Self::default();
        let (held, absent) = read_holders(kustomization, holders);
        for entry in kustomization.variables() {
            variables
                .values
                .insert(entry.key.to_string(), entry.value.to_value());
        }
        if bearing
            .iter()
            .any(|it| !variables.values.contains_key(it.name))
        {
            variables.overriders.clone_from(&absent);
        }
        for variable in all {
            let hidden = match held.get(variable.name) {
                _ if variables.values.contains_key(variable.name) => continue,
                Some(Held::Seen(value)) => {
                    variables
                        .values
                        .insert(variable.name.into(), value.as_str().into());
                    continue;
                }
                Some(Held::Unseen(hidden)) => *hidden,
                None if absent.is_empty() && variable.has_default() => continue,
                None => Fingerprint::default(),
            };
            variables.leave_unresolved(variable.name, hidden, bearing);
        }
        // Without any variable Flux substitutes nothing, not even defaults.
        if variables.values.is_empty() && (!held.is_empty() || !absent.is_empty()) {
            variables.values.insert("_".into(), "".into());
        }
        variables
    }

    fn leave_unresolved(
        &mut self,
        name: &str,
        hidden: Fingerprint,
        bearing: &BTreeSet<Variable<'_>>,
    ) {
        let first = Variable {
            name,
            operation: "",
        };
        let uses = bearing.range(first..).take_while(|it| it.name == name);
        if uses.clone().any(Variable::alters_value) {
            self.altered = Some(name.into());
        }
        let defaults = uses.map(|it| Fingerprint::of(it.operation));
        self.unresolved
            .insert(name.into(), hidden.and_all(defaults));
        self.values
            .insert(name.into(), format!("${{{name}}}").into());
    }
}

/// The variables that the objects hold, and the objects that are absent.
///
/// A Secret's values are never passed on, because a plan would show them in the release.
fn read_holders(
    kustomization: &FluxKustomizationView,
    holders: &Holders,
) -> (BTreeMap<String, Held>, Vec<String>) {
    let (mut held, mut absent) = (BTreeMap::new(), Vec::new());
    for (kind, name) in kustomization.variable_holders() {
        let Some(found) = holders.find(kind, name, kustomization) else {
            absent.push(format!("{kind} {name}"));
            continue;
        };
        let holder = &found.object;
        if holder.has_kind(Kind::ConfigMap)
            && !holder.is_encrypted()
            && found.other_matches.is_empty()
        {
            for entry in ConfigMapView::of(holder.clone()).data() {
                let value = entry.value.text().unwrap_or_default().into();
                held.insert(entry.key.to_string(), Held::Seen(value));
            }
            continue;
        }
        for entry in found
            .other_matches
            .iter()
            .chain([holder])
            .flat_map(|it| it.held_entries())
        {
            let before = match held.get(&*entry.key) {
                Some(Held::Unseen(before)) => *before,
                _ => Fingerprint::default(),
            };
            held.insert(
                entry.key.to_string(),
                Held::Unseen(before.and_node(&entry.value)),
            );
        }
    }
    (held, absent)
}
