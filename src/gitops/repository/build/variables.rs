//! Collects the variables that Flux is to fill in. Filling them in is left to Flux.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::job::Job;
use crate::base::kubernetes::Kind;
use crate::base::yaml::Span;
use crate::gitops::repository::ground::Catalog;
use crate::rules::manifest::{ConfigMapView, Fingerprint, FluxKustomizationView, Manifest, View};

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
        is_name(name).then_some(Variable { name, operation })
    })
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The variables of one Flux Kustomization.
#[derive(Default)]
pub struct Variables {
    /// What to give Flux. A variable that is not known stands for itself, so that it can be found
    /// in the output, and troubles only the objects that use it.
    pub values: BTreeMap<String, Value>,
    /// Those that are not known, each with all that may decide its value.
    pub unresolved: BTreeMap<String, Fingerprint>,
    /// The keys that Flux refuses as names, whether or not they are used.
    pub bad_names: Vec<(String, Span)>,
    /// The starts of the uses that would mangle a variable which stands for itself.
    mangling: BTreeSet<String>,
}

/// What the objects of `substituteFrom` say about a variable.
enum Held {
    Seen(String),
    Unseen(Fingerprint),
}

impl Variables {
    pub fn of(flux: &FluxKustomizationView, known: &Catalog, job: &Job<'_>) -> Self {
        let (mut variables, mut held, mut lacks_holder) = (Self::default(), BTreeMap::new(), false);
        if flux.post_build().is_none() {
            return variables;
        }
        for (kind, name) in flux.variable_holders() {
            let holders = known.holders_of_variables(kind, name, flux);
            lacks_holder |= holders.is_empty();
            variables.read(&holders, &mut held);
        }
        for entry in flux.variables() {
            variables.check_name(&entry.key, entry.key_span);
            variables
                .values
                .insert(entry.key.to_string(), entry.value.to_value());
        }
        let uses: BTreeSet<Variable<'_>> = job.texts().flat_map(variables_in).collect();
        for variable in &uses {
            match held.get(variable.name) {
                _ if variables.values.contains_key(variable.name) => {}
                Some(Held::Seen(value)) => {
                    _ = variables
                        .values
                        .insert(variable.name.into(), value.as_str().into())
                }
                Some(Held::Unseen(hidden)) => {
                    variables.leave_unresolved(variable.name, *hidden, &uses)
                }
                None if !lacks_holder && variable.has_default() => {}
                None => variables.leave_unresolved(variable.name, Fingerprint::default(), &uses),
            }
        }
        // Without any variable Flux substitutes nothing, not even defaults.
        if variables.values.is_empty()
            && (!held.is_empty() || lacks_holder || flux.always_substitutes())
        {
            variables.values.insert("_".into(), "".into());
        }
        variables
    }

    /// A Secret's values are never passed on, because a plan would show them in the release.
    fn read(&mut self, holders: &[&Manifest], held: &mut BTreeMap<String, Held>) {
        for entry in holders.iter().flat_map(|holder| holder.held_entries()) {
            self.check_name(&entry.key, entry.key_span);
        }
        if let [holder] = holders
            && holder.has_kind(Kind::ConfigMap)
            && !holder.is_encrypted()
        {
            for entry in ConfigMapView::of(Manifest::clone(holder)).data() {
                let value = entry.value.text().unwrap_or_default().into();
                held.insert(entry.key.to_string(), Held::Seen(value));
            }
            return;
        }
        for entry in holders.iter().flat_map(|holder| holder.held_entries()) {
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

    fn check_name(&mut self, key: &str, span: Span) {
        if !is_name(key) && !key.contains("${") {
            self.bad_names.push((key.into(), span));
        }
    }

    fn leave_unresolved(&mut self, name: &str, hidden: Fingerprint, all: &BTreeSet<Variable<'_>>) {
        let first = Variable {
            name,
            operation: "",
        };
        let uses = all.range(first..).take_while(|it| it.name == name);
        let mangling = uses.clone().filter(|it| it.alters_value());
        self.mangling
            .extend(mangling.map(|it| format!("${{{name}{}", it.operation)));
        let defaults = uses
            .filter(|it| it.has_default())
            .map(|it| Fingerprint::of(it.operation));
        self.unresolved
            .insert(name.into(), hidden.and_all(defaults));
        self.values
            .insert(name.into(), format!("${{{name}}}").into());
    }

    /// Escapes each use such as `${FILE%.txt}` of a variable that is not known, so that it stays.
    pub fn protect(&self, content: &mut Vec<u8>) {
        if let Some(text) = str::from_utf8(content)
            .ok()
            .filter(|_| !self.mangling.is_empty())
        {
            let escape = |part: &str| {
                let uses = self.mangling.iter();
                uses.fold(part.to_owned(), |part, it| {
                    part.replace(&format!("{it}}}"), &format!("${it}}}"))
                })
            };
            *content = text
                .split("$$")
                .map(escape)
                .collect::<Vec<_>>()
                .join("$$")
                .into();
        }
    }
}
