//! Names what an import could not carry over, by composing the result and comparing it with the original.

use std::collections::BTreeMap;

use crate::compose::Composition;
use crate::findings::{Code, Findings};
use crate::inspect::{Change, FoundRelease, Inventory, Manifest, changes, comparable};
use crate::request::Request;
use crate::yaml::is_within;

/// Compared apart, or changed on purpose.
const HANDLED: [&str; 3] = ["spec.values", "spec.valuesFrom", "spec.ref"];

pub(crate) fn name_losses(original: &Inventory, requests: &[Request]) -> Findings {
    let composed = Composition::unchecked(requests.iter());
    let referenced =
        original.manifests.iter().filter(|manifest| matches!(manifest.kind(), "Secret" | "ConfigMap")).cloned();
    let again = Inventory::new(
        composed.objects().iter().map(|object| Manifest::from_value(&object.to_value())).chain(referenced).collect(),
        &[],
    );
    let name_of = |found: &FoundRelease| {
        (found.role, found.cluster().to_owned(), found.values.text_at("pool.name").map(String::from))
    };
    let mut by_name: BTreeMap<_, Vec<&FoundRelease>> = BTreeMap::new();
    again.releases.iter().for_each(|found| by_name.entry(name_of(found)).or_default().push(found));

    let mut findings = Findings::default();
    for old in &original.releases {
        let namesakes = by_name.get(&name_of(old)).into_iter().flatten();
        let Some(new) = namesakes.min_by_key(|new| new.release.namespace() != old.release.namespace()) else {
            continue;
        };
        findings.append(old.place_values(report(changes(&old.values.to_value(), &new.values.to_value()))));
        for (old, new) in [(&old.release, &new.release)].into_iter().chain(old.source.as_ref().zip(new.source.as_ref()))
        {
            let mut changed = changes(&comparable(old), &comparable(new));
            changed.retain(|change| !HANDLED.iter().any(|handled| is_within(&change.path, handled)));
            findings.append(old.place(report(changed)));
        }
        if (old.release.name(), old.release_name()) != (new.release.name(), new.release_name()) {
            let mut renamed = Findings::default();
            renamed
                .warning(
                    Code::NotImported,
                    "metadata.name",
                    format!("a request names this release {}, and a rename deletes its nodes", new.release.name()),
                )
                .help("see `gpu-pool plan` before you replace the manifests");
            findings.append(old.release.place(renamed));
        }
    }
    findings
}

fn report(changes: Vec<Change>) -> Findings {
    let mut findings = Findings::default();
    // What composing adds is no loss.
    for change in changes.into_iter().filter(|change| change.old.is_some()) {
        let message = match change.new {
            Some(new) => format!("a request cannot keep this value, and gives {new}"),
            None => "a request cannot hold this, so it is left out".into(),
        };
        findings.warning(Code::NotImported, change.path, message).help("if it matters, patch it in after composing");
    }
    findings
}
