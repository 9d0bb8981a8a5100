//! The plan of a folder, against the plan of what kustomize and flux build from it.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use crate::command::{binary, isolated, run};
use crate::fleet::{CLUSTERS, Fleet};
use crate::rig::text;
use crate::support::files::{Files, stream};
use crate::support::generate::Dice;
use crate::support::*;

/// What Flux would apply to each cluster, without any help from the product.
fn built(fleet: &Fleet, top: &Path) -> Files {
    let mut output = Files::default();
    for cluster in CLUSTERS {
        let folder = top.join("clusters").join(cluster);
        let (appliers, mut objects): (Vec<_>, Vec<_>) =
            documents(&run(isolated("kustomize").arg("build").arg(folder), "").ok())
                .into_iter()
                .partition(|object| object["kind"] == "Kustomization");
        for mut applier in appliers {
            let name = applier["metadata"]["name"].as_str().unwrap().to_owned();
            // A dry run skips `substituteFrom`, so the value comes from the model.
            if let Some(from) = applier
                .pointer_mut("/spec/postBuild")
                .filter(|it| it.get("substituteFrom").is_some())
            {
                let unit = fleet.applied(cluster).find(|it| it.name == name).unwrap();
                *from = json!({"substitute": {"gpu": unit.accelerator}});
            }
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, applier.to_string()).unwrap();
            let path = top.join(applier["spec"]["path"].as_str().unwrap());
            let arguments = [
                "build",
                "kustomization",
                &name,
                "--dry-run",
                "--path",
                text(&path),
                "--kustomization-file",
                text(file.path()),
            ];
            objects.extend(documents(&run(isolated("flux").args(arguments), "").ok()));
        }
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
    /// Each pool and object that changes, with how.
    changes: Vec<String>,
    is_refused: bool,
    cannot_tell: bool,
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
    let pools = list("pools").filter(|it| it["impact"] != "none");
    let mut changes: Vec<_> = pools
        .map(|it| words(it, &["name", "namespace", "impact"]))
        .chain(
            list("objects")
                .map(|it| words(it, &["kind", "namespace", "name", "action", "changes"])),
        )
        .collect();
    changes.sort();
    Seen {
        changes,
        is_refused: done.status != 0,
        cannot_tell: list("findings").any(|it| it["code"] == "cannot-tell"),
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_folders_plan_is_that_of_its_built_output_or_else_cannot_tell() {
    let mut dice = Dice::new();
    let mut tally = BTreeMap::<&str, usize>::new();
    for _ in 0..Dice::cases(50) {
        let mut old = Fleet::random(&mut dice);
        let mut new = old.clone();
        let first = dice.below(old.units.len());
        let units = (first..old.units.len()).take(1 + dice.below(2));
        let changes: Vec<_> = units.map(|unit| new.change(unit, &mut dice)).collect();
        if dice.below(4) == 0 {
            std::mem::swap(&mut old, &mut new);
        }
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path();
        for (side, fleet) in [("old", &old), ("new", &new)] {
            fleet.files().write(&top.join(side));
            built(fleet, &top.join(side)).write(&top.join(format!("built-{side}")));
        }
        let truth = planned(top, ["built-old", "built-new"], false);
        assert!(!truth.cannot_tell && !truth.is_refused);

        let given = dice.pick(&[["old", "new"], ["old/clusters", "new/clusters"]]);
        let case = format!("{changes:?} in {given:?}\nfrom {old:#?}\nto {new:#?}");
        assert_eq!(planned(top, given, true), truth, "{case}");
        let blind = planned(top, given, false);
        assert!(
            blind.cannot_tell || blind == truth,
            "{blind:#?} is not {truth:#?}: {case}"
        );

        *tally
            .entry(if truth.changes.is_empty() {
                "no change"
            } else {
                "a change"
            })
            .or_default() += 1;
        *tally
            .entry(if blind.cannot_tell {
                "cannot tell without tools"
            } else {
                "equal without tools"
            })
            .or_default() += 1;
    }
    println!("{tally:?}");
    assert_eq!(tally.len(), 4, "{tally:?}");
}
