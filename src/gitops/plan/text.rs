//! Shows a plan as a diff.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use super::{Action, Impact, ObjectPlan, Plan, PoolPlan};
use crate::base::findings::{counted, list, printable};
use crate::base::yaml::to_value;
use crate::model::contract::PoolSummary;

/// The numbers are ANSI's.
#[derive(Clone, Copy, PartialEq)]
enum Colour {
    Plain = 0,
    Red = 31,
    Green = 32,
    Yellow = 33,
}

fn line(f: &mut Formatter<'_>, colour: Colour, text: &str) -> fmt::Result {
    // A name in a manifest must not be able to control the terminal.
    let text = printable(text);
    if f.alternate() && colour != Colour::Plain {
        writeln!(f, "\x1b[{}m{text}\x1b[0m", colour as u8)
    } else {
        writeln!(f, "{text}")
    }
}

impl Plan {
    /// The plan in one sentence.
    pub(super) fn headline(&self) -> String {
        match (self.shows_no_change(), self.has_unseen_change()) {
            (true, false) => "No changes.".into(),
            (true, true) => "Cannot tell: something that was not seen may have changed.".into(),
            (false, false) => format!("The impact is {}.", self.impact()),
            (false, true) => format!(
                "The impact is at least {}: not everything was seen.",
                self.impact()
            ),
        }
    }
}

/// What follows a name that several objects have.
fn in_root(root: &Option<String>) -> String {
    root.as_ref()
        .map(|root| format!(" (in {root})"))
        .unwrap_or_default()
}

impl Display for Plan {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_changes(f)?;
        if self.left_alone.is_empty() {
            return Ok(());
        }
        let names = list(&self.left_alone);
        line(
            f,
            Colour::Plain,
            &format!("Not in the request, and left alone: {names}"),
        )
    }
}

impl Plan {
    fn write_changes(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.shows_no_change() {
            return writeln!(f, "{}", self.headline());
        }
        write_objects(f, &self.objects)?;
        if let Some(next_step) = &self.next_step {
            line(f, Colour::Plain, &format!("Not done yet; {next_step}:"))?;
        }
        write_objects(f, &self.pending)?;
        let said = |pool: &PoolPlan| {
            let is_changed = pool.summary.is_none() && !pool.reasons.is_empty();
            is_changed.then(|| to_value(&(&pool.reasons, &pool.bootstrap)).to_string())
        };
        for alike in grouped(&self.pools, said) {
            write_pools(f, &alike)?;
        }
        if let Some(footnote) = self.cost_footnote() {
            writeln!(f)?;
            line(f, Colour::Plain, &footnote)?;
        }
        if self.has_unseen_change() {
            writeln!(f, "\n{}", self.headline())?;
        }
        Ok(())
    }
}

/// The items with one key, where the first of them stands. One without a key stays by itself.
fn grouped<T>(items: &[T], key: impl Fn(&T) -> Option<String>) -> Vec<Vec<&T>> {
    let (mut groups, mut positions) = (Vec::<Vec<&T>>::new(), BTreeMap::new());
    for item in items {
        let position = key(item).map(|key| *positions.entry(key).or_insert(groups.len()));
        match position.and_then(|position| groups.get_mut(position)) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

/// A diff that several objects have stands once, below all of their names.
fn write_objects(f: &mut Formatter<'_>, objects: &[ObjectPlan]) -> fmt::Result {
    let diff = |object: &ObjectPlan| {
        (!object.details.is_empty()).then(|| to_value(&(&object.kind, &object.details)).to_string())
    };
    for alike in grouped(objects, diff) {
        for object in &alike {
            write_name(f, object)?;
        }
        for change in alike.first().into_iter().flat_map(|it| &it.details) {
            if let Some(old) = &change.old {
                line(f, Colour::Red, &format!("-     {}: {old}", change.path))?;
            }
            if let Some(new) = &change.new {
                line(f, Colour::Green, &format!("+     {}: {new}", change.path))?;
            }
        }
    }
    Ok(())
}

fn write_name(f: &mut Formatter<'_>, object: &ObjectPlan) -> fmt::Result {
    let (sign, colour) = match object.action {
        Action::Create => ('+', Colour::Green),
        Action::Update => ('~', Colour::Yellow),
        Action::Delete => ('-', Colour::Red),
    };
    let ObjectPlan { kind, name, .. } = object;
    let text = match (object.workload, &*object.namespace) {
        (true, "") => format!("{sign} {kind} {name} (on the workload cluster)"),
        (true, namespace) => format!("{sign} {kind} {namespace}/{name} (on the workload cluster)"),
        (false, namespace) => format!("{sign} {kind} {namespace}/{name}{}", in_root(&object.root)),
    };
    line(f, colour, &text)
}

/// These have the same reasons, and may differ in their cost.
fn write_pools(f: &mut Formatter<'_>, pools: &[&PoolPlan]) -> fmt::Result {
    let Some(pool) = pools.first() else {
        return Ok(());
    };
    let colour = match pool.impact {
        Impact::None | Impact::InPlace => Colour::Plain,
        Impact::CreatesPool => Colour::Green,
        Impact::MayReplaceNodes => Colour::Yellow,
        Impact::ReplacesNodes | Impact::DeletesPool => Colour::Red,
    };
    writeln!(f)?;
    for pool in pools {
        let text = format!("pool {}: {}{}", pool.name, pool.impact, in_root(&pool.root));
        line(f, colour, &text)?;
    }
    for reason in &pool.reasons {
        line(f, Colour::Plain, &format!("  {}", reason.message))?;
    }
    for change in &pool.bootstrap {
        line(f, Colour::Plain, &format!("  {}", change.part))?;
        for text in &change.lines {
            let colour = match text.chars().next() {
                Some('-') => Colour::Red,
                Some('+') => Colour::Green,
                _ => Colour::Plain,
            };
            line(f, colour, &format!("    {text}"))?;
        }
    }
    let rows = |pool: &PoolPlan| {
        let summary = pool.summary.iter().flat_map(summary_rows);
        let rows = summary.chain(cost_rows(pool));
        Vec::from_iter(rows.map(|(name, text)| format!("  {name:<10} {text}")))
    };
    for alike in grouped(pools, |pool| Some(rows(pool).concat())) {
        let rows = alike.first().map(|pool| rows(pool)).unwrap_or_default();
        if alike.len() < pools.len() && !rows.is_empty() {
            let names = list(alike.iter().map(|pool| &pool.name));
            line(f, Colour::Plain, &format!("  for {names}:"))?;
        }
        for row in rows {
            line(f, Colour::Plain, &row)?;
        }
    }
    Ok(())
}

fn summary_rows(pool: &PoolSummary) -> [(&'static str, String); 5] {
    let instances = pool.instances.iter().map(|instance| {
        format!(
            "{} ({} x {})",
            instance.instance_type, instance.gpus, pool.accelerator
        )
    });
    let rendered = pool
        .rendered_objects
        .iter()
        .map(|object| format!("{} {}", object.kind, object.name));
    [
        ("instances", list(instances)),
        ("at most", most_nodes_and_gpus(pool)),
        (
            "label",
            format!("{}={}", pool.node_label.key, pool.node_label.value),
        ),
        ("taint", format!("{}:{}", pool.taint.key, pool.taint.effect)),
        ("renders", list(rendered)),
    ]
}

fn most_nodes_and_gpus(pool: &PoolSummary) -> String {
    if !pool
        .cost
        .capacity
        .as_ref()
        .is_some_and(|capacity| capacity.is_known)
    {
        return "not known".into();
    }
    let mut nodes = counted(pool.max_nodes as usize, "node");
    if pool.max_nodes_at_once > pool.max_nodes {
        nodes += &format!(" ({} if they launch together)", pool.max_nodes_at_once);
    }
    format!("{nodes}, {}", counted(pool.max_gpus as usize, "GPU"))
}

/// If a pool has no known ceiling, the row says why. For a pool that does not change, it is left out.
fn cost_rows(pool: &PoolPlan) -> impl Iterator<Item = (&'static str, String)> {
    let why_not = pool.latest_cost().filter(|_| pool.impact != Impact::None);
    let ceiling = pool
        .ceiling()
        .or_else(|| Some(format!("not known: {}", why_not?.note)));
    let rows = [("price", pool.node_prices()), ("ceiling", ceiling)];
    rows.into_iter()
        .filter_map(|(name, text)| Some((name, text?)))
}
