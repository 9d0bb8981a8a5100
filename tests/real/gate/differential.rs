//! The plan of a folder, against the plan of what Flux packs and builds from it.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::fleet::{CLUSTERS, Fleet};
use super::flux::Applied;
use crate::command::{binary, run};
use crate::support::files::{Files, stream};
use crate::support::generate::Dice;

/// The releases on each cluster with their sources and values, as plain files.
fn as_files(clusters: &[Applied; 2], before: &[Applied; 2]) -> Files {
    let mut output = Files::default();
    for ((cluster, applied), before) in CLUSTERS.into_iter().zip(clusters).zip(before) {
        let is_of_release = |it: &&Value| {
            ["HelmRelease", "OCIRepository", "ConfigMap"]
                .iter()
                .any(|kind| it["kind"] == *kind)
        };
        // Kubernetes empties a namespace that is deleted.
        let is_emptied = |it: &&Value| before.has_namespace_of(it) && !applied.has_namespace_of(it);
        let objects = applied.objects.iter().map(|(_, object)| object);
        let objects: Vec<Value> = objects
            .filter(|it| is_of_release(it) && !is_emptied(it))
            .cloned()
            .collect();
        output = output
            .with(&format!("{cluster}/all.yaml"), stream(&objects))
            .with(
                &format!("{cluster}/kustomization.yaml"),
                "resources: [all.yaml]",
            );
    }
    output
}

#[derive(Debug, PartialEq)]
struct Seen {
    /// Each pool that changes, with its impact.
    pools: Vec<String>,
    /// Each object that is updated, with how.
    updates: Vec<String>,
    is_refused: bool,
    cannot_tell: bool,
    /// The findings, to explain a failure.
    said: Vec<String>,
}

fn planned(top: &Path, [old, new]: [&str; 2], has_tools: bool) -> Seen {
    let mut command = binary(&["plan", old, new, "-o", "json"]);
    if !has_tools {
        command.env("PATH", "");
    }
    let done = run(command.current_dir(top), "");
    let plan = done.json();
    let list = |key: &str| plan[key].as_array().unwrap().iter();
    let words = |item: &Value, keys: &[&str]| {
        keys.iter()
            .map(|key| item[key].to_string())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let sorted = |mut lines: Vec<String>| {
        lines.sort();
        lines
    };
    let pools = list("pools").filter(|it| it["impact"] != "none");
    let updates = list("objects").filter(|it| it["action"] == "update");
    Seen {
        pools: sorted(
            pools
                .map(|it| words(it, &["name", "namespace", "impact"]))
                .collect(),
        ),
        updates: sorted(
            updates
                .map(|it| words(it, &["kind", "namespace", "name", "changes"]))
                .collect(),
        ),
        is_refused: done.status != 0,
        said: list("findings")
            .map(|it| words(it, &["file", "message"]))
            .collect(),
        cannot_tell: list("findings").any(|it| it["code"] == "cannot-tell"),
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_folders_plan_is_never_milder_than_that_of_what_flux_builds() {
    let mut dice = Dice::new();
    let mut tally = BTreeMap::<String, usize>::new();
    for _ in 0..Dice::cases(70) {
        let mut old = Fleet::random(&mut dice);
        let mut new = old.clone();
        let first = dice.below(old.units.len());
        let units = (first..old.units.len()).take(1 + dice.below(2));
        let changes: Vec<_> = units.map(|unit| new.change(unit, &mut dice)).collect();
        if dice.below(4) == 0 {
            std::mem::swap(&mut old, &mut new);
        }
        let given = dice.pick(&[["old", "new"], ["old/clusters", "new/clusters"]]);
        // A failure leaves it there to look at.
        let top = &tempfile::tempdir().unwrap().keep();
        let case = format!("{changes:?} in {given:?} of {}", top.display());
        let [before, after] = [("old", &old), ("new", &new)].map(|(side, fleet)| {
            fleet.write(&top.join(side));
            CLUSTERS.map(|cluster| Applied::to(cluster, &top.join(side)))
        });
        as_files(&before, &before).write(&top.join("built-old"));
        as_files(&after, &before).write(&top.join("built-new"));
        let truth = planned(top, ["built-old", "built-new"], false);
        let fails = before.iter().chain(&after).any(|it| !it.failing.is_empty());
        // Otherwise nothing is in doubt, so the plan must be exact.
        let may_stop = !old.is_bootstrapped
            || (changes.len() > 1 && changes.contains(&"unlist"))
            || changes
                .iter()
                .any(|it| ["encoding", "link", "ignore"].contains(it));
        assert!(
            may_stop || !(fails || truth.cannot_tell || truth.is_refused),
            "{truth:#?}: {case}"
        );

        for has_tools in [true, false] {
            let plan = planned(top, given, has_tools);
            let is_stopped = plan.cannot_tell || plan.is_refused;
            assert!(
                !is_stopped || may_stop || !has_tools,
                "{plan:#?} is not {truth:#?}: {case}"
            );
            // A path that is gone counts as emptied, although Flux only fails at it.
            let is_as_built = plan.pools == truth.pools
                && (plan.updates == truth.updates || changes.contains(&"drop namespace"));
            assert!(
                is_stopped || (is_as_built && !(fails && plan.pools.is_empty())),
                "{plan:#?} is not {truth:#?}: {case}"
            );
            let outcome = match () {
                _ if plan.is_refused => "refused",
                _ if plan.cannot_tell => "cannot tell",
                _ if plan.pools.is_empty() => "no change",
                _ => "the same change",
            };
            *tally
                .entry(format!("{outcome}, tools: {has_tools}"))
                .or_default() += 1;
        }
        std::fs::remove_dir_all(top).unwrap();
    }
    println!("{tally:#?}");
    assert!(tally.len() >= 7, "{tally:?}");
}
