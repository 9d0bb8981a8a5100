//! Whatever a file's layout, an edit gives what serde_yaml expects of it, or is refused.

use gpu_pool_composer::Source;
use gpu_pool_composer::pin::{PinOptions, Pinning, ResolvedChart};
use gpu_pool_composer::request::MaxGpus;
use gpu_pool_composer::vultr::{NewVultrPool, add_pool};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::generate::Dice;
use crate::support::styles::{with_slip, written};
use crate::support::*;

const COMMENT: &str = "mine: [é, \"";

fn second_opinion(text: &str) -> Option<Value> {
    let mut documents = serde_yaml::Deserializer::from_str(text);
    let document = Value::deserialize(documents.next()?).ok()?;
    documents.next().is_none().then_some(document)
}

/// Runs `edit` on many layouts of `document`, half of them with a slip. `expected` gives the
/// document that it must make of the one that serde_yaml reads.
fn assert_edits(
    document: &Value,
    keeps_comments: bool,
    edit: impl Fn(&str) -> Option<String>,
    expected: impl Fn(Value) -> Value,
) {
    let (mut dice, cases, mut compared) = (Dice::new(), Dice::cases(600), 0);
    for _ in 0..cases {
        let mut text = written(document, COMMENT, &mut dice);
        assert_eq!(second_opinion(&text).as_ref(), Some(document), "{text}");
        if dice.below(2) == 0 {
            text = with_slip(
                &text,
                text.floor_char_boundary(dice.below(text.len())),
                &mut dice,
            );
        }
        let (Some(edited), Some(before)) = (edit(&text), second_opinion(&text)) else {
            continue;
        };
        assert_eq!(
            second_opinion(&edited),
            Some(expected(before)),
            "{text}\nbecame\n{edited}"
        );
        if keeps_comments {
            assert_eq!(
                edited.matches(COMMENT).count(),
                text.matches(COMMENT).count(),
                "{text}\nbecame\n{edited}"
            );
        }
        compared += 1;
    }
    assert!(compared > cases / 3, "only {compared} edits were made");
}

#[test]
fn pinning_sets_the_digests_and_nothing_else() {
    let digest = |digit: &str| format!("sha256:{}", digit.repeat(64));
    let document = request(
        json!({"pools.1": pool("second"), "pools.1.chart.digest": digest("b"), "pools.1.chart.version": "0.7.7"}),
    );
    let pin = |text: &str| {
        let mut options = PinOptions::default();
        options.to = Some("0.8.0".parse().unwrap());
        let pinning = Pinning::new(&Source::new("f", text), &options).ok()?;
        let answer = ResolvedChart::new(
            "0.8.0".parse().unwrap(),
            digest("a").parse().unwrap(),
            "0.8.0".into(),
        );
        let pinned = pinning
            .finish(&vec![answer; pinning.queries().len()])
            .ok()?;
        Some(pinned.text().into())
    };
    assert_edits(&document, true, pin, |mut document| {
        for pool in document["pools"].as_array_mut().unwrap() {
            pool["chart"]["version"] = "0.8.0".into();
            pool["chart"]["digest"] = digest("a").into();
        }
        document
    });
}

#[test]
fn a_vultr_pool_is_appended_and_nothing_else_changes() {
    let clean = read("fixtures/vultr-cluster.yaml");
    let pool = NewVultrPool::new(
        "gpu".parse().unwrap(),
        "nvidia-l40s".parse().unwrap(),
        MaxGpus::new(4).unwrap(),
    );
    let add = |text: &str| Some(add_pool(&Source::new("f", text), &pool).ok()?.text);
    let added = json!({
        "name": "gpu", "role": "GPU", "plan": "vcg-l40s-16c-180g-48vram", "nodeCount": 1, "minNodeCount": 1, "maxNodeCount": 4,
        "gpu": {"acceleratorType": "nvidia-l40s"},
    });
    assert_edits(&documents(&clean)[0], true, add, |mut document| {
        document["spec"]["nodePools"]
            .as_array_mut()
            .unwrap()
            .push(added.clone());
        document
    });
}

#[test]
fn a_kustomization_gains_and_loses_only_our_entries() {
    let (old, new) = ("wc1-second.yaml", "wc1-gpu-l4.yaml");
    let earlier = composed(&request(json!({"pools.0.name": "second"})));
    let stale = Source::new(old, &earlier.update_folder(&[], false).unwrap().write[old]);
    let composition = composed(&request(json!({})));
    let update = |text: &str| {
        let folder = [Source::new("kustomization.yaml", text), stale.clone()];
        composition
            .update_folder(&folder, true)
            .ok()?
            .write
            .remove("kustomization.yaml")
    };
    let document = json!({"namespace": "a", "resources": ["a.yaml", old, "z.yaml"], "sortOptions": {"order": "fifo"}});
    // A removed entry takes its comment along.
    assert_edits(&document, false, update, |mut document| {
        let mut resources = document["resources"]
            .as_array()
            .cloned()
            .unwrap_or_default();
        let place = resources.iter().position(|it| it.as_str() > Some(new));
        resources.insert(place.unwrap_or(resources.len()), new.into());
        resources.retain(|it| it != old);
        document["resources"] = resources.into();
        document
    });
}
