//! A plan as a diff.

use std::fmt::{self, Display, Formatter};

use super::{Action, Impact, ObjectPlan, Plan, PoolPlan};
use crate::contract::PoolSummary;
use crate::findings::list;

const RED: &str = "31";
const GREEN: &str = "32";
const YELLOW: &str = "33";
const PLAIN: &str = "0";

fn line(f: &mut Formatter<'_>, colour: &str, text: impl Display) -> fmt::Result {
    // A manifest's names must not drive the terminal.
    let text = text.to_string().replace(char::is_control, "\u{FFFD}");
    if f.alternate() && colour != PLAIN { writeln!(f, "\x1b[{colour}m{text}\x1b[0m") } else { writeln!(f, "{text}") }
}

impl Display for Plan {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return writeln!(f, "No changes.");
        }
        self.objects.iter().try_for_each(|object| write_object(f, object))?;
        self.pools.iter().try_for_each(|pool| write_pool(f, pool))
    }
}

fn write_object(f: &mut Formatter<'_>, object: &ObjectPlan) -> fmt::Result {
    let (sign, colour) = match object.action {
        Action::Create => ('+', GREEN),
        Action::Update => ('~', YELLOW),
        Action::Delete => ('-', RED),
    };
    line(f, colour, format_args!("{sign} {} {}/{}", object.kind, object.namespace, object.name))?;
    for change in &object.details {
        change.old.iter().try_for_each(|old| line(f, RED, format_args!("-     {}: {old}", change.path)))?;
        change.new.iter().try_for_each(|new| line(f, GREEN, format_args!("+     {}: {new}", change.path)))?;
    }
    Ok(())
}

fn write_pool(f: &mut Formatter<'_>, pool: &PoolPlan) -> fmt::Result {
    let colour = match pool.impact {
        Impact::None | Impact::InPlace => PLAIN,
        Impact::CreatesPool => GREEN,
        Impact::MayReplaceNodes => YELLOW,
        Impact::ReplacesNodes | Impact::DeletesPool => RED,
    };
    writeln!(f)?;
    line(f, colour, format_args!("pool {}: {}", pool.name, pool.impact))?;
    pool.reasons.iter().try_for_each(|reason| line(f, PLAIN, format_args!("  {}", reason.message)))?;
    pool.summary.iter().try_for_each(|summary| write_summary(f, summary))
}

fn write_summary(f: &mut Formatter<'_>, pool: &PoolSummary) -> fmt::Result {
    let instances = pool
        .instances
        .iter()
        .map(|instance| format!("{} ({} x {})", instance.instance_type, instance.gpus, pool.accelerator));
    let count = |number: u32, noun: &str| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
    let rows = [
        ("instances", list(instances)),
        ("at most", format!("{}, {}", count(pool.max_nodes, "node"), count(pool.max_gpus, "GPU"))),
        ("label", format!("{}={}", pool.node_label.key, pool.node_label.value)),
        ("taint", format!("{}:{}", pool.taint.key, pool.taint.effect)),
        ("renders", list(pool.rendered_objects.iter().map(|object| format!("{} {}", object.kind, object.name)))),
    ];
    rows.iter().try_for_each(|(name, text)| line(f, PLAIN, format_args!("  {name:<10} {text}")))
}
