//! The delivery formats. Pulumi and Crossplane do not run here, so their wrapping is undone
//! instead.

use std::collections::BTreeSet;

use gpu_pool_composer::Format;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

fn rendered(request: &impl ToString, format: Format) -> Vec<Value> {
    documents(&composed(request).render(format).unwrap().text)
}

fn as_set(objects: impl IntoIterator<Item = Value>) -> BTreeSet<String> {
    objects
        .into_iter()
        .filter(|object| object["kind"] != "Secret")
        .map(|object| object.to_string())
        .collect()
}

/// Reads text as Pulumi does, and fails on an interpolation.
fn interpolated(text: &str) -> String {
    text.split("$$")
        .inspect(|part| assert!(!part.contains('$'), "{part}"))
        .collect::<Vec<_>>()
        .join("$")
}

#[test]
fn sources_come_first_then_pools_then_the_operator_then_serving() {
    let request = read("fixtures/requests/production.yaml");
    let wave = |object: &Value| {
        object["metadata"]["annotations"]["argocd.argoproj.io/sync-wave"]
            .as_str()
            .unwrap()
            .parse()
            .unwrap()
    };
    assert_eq!(
        rendered(&request, Format::ArgoCd)
            .iter()
            .map(wave)
            .collect::<Vec<i32>>(),
        [-3, -3, -1, 3, -3, -3, -1, 3],
        "each source shares its release's wave"
    );

    let name = |kind, release| format!("{kind}_org-northwind_prod-eu-{release}");
    let earlier = [
        name("ocirepository", "gpu-operator"),
        name("helmrelease", "embeddings"),
        name("helmrelease", "chat-large"),
    ];
    let operator = name("helmrelease", "gpu-operator");
    let module = &rendered(&request, Format::Terraform)[0];
    assert_eq!(
        module["resource"]["kubernetes_manifest"][&operator]["depends_on"],
        json!(
            earlier
                .clone()
                .map(|name| format!("kubernetes_manifest.{name}"))
        )
    );
    assert_eq!(
        module["terraform"]["required_providers"]["kubernetes"]["version"],
        ">= 3.1.0"
    );
    assert_eq!(
        rendered(&request, Format::Pulumi)[0]["resources"][&operator]["options"]["dependsOn"],
        json!(earlier.map(|name| format!("${{{name}}}")))
    );
}

#[test]
fn on_crossplane_only_a_source_is_referred_to_so_that_a_removed_pool_can_go() {
    let wrappers = rendered(
        &read("fixtures/requests/production.yaml"),
        Format::Crossplane,
    );
    assert_eq!(wrappers.len(), 8);
    for wrapper in wrappers {
        let references = wrapper["spec"]["references"]
            .as_array()
            .into_iter()
            .flatten();
        let referred: Vec<_> = references
            .map(|it| it["dependsOn"]["name"].clone())
            .collect();
        let release = wrapper["metadata"]["name"]
            .as_str()
            .unwrap()
            .strip_prefix("helmrelease");
        assert_eq!(
            referred,
            Vec::from_iter(release.map(|it| format!("ocirepository{it}")))
        );
        assert_eq!(wrapper["spec"]["readiness"]["policy"], "DeriveFromObject");
    }
}

#[test]
fn text_that_terraform_would_normalise_is_refused() {
    for text in ["e\u{301}", "\u{feff}a"] {
        let refusal = composed(&request(json!({"pools.0.extraValues.clusterID": text})))
            .render(Format::Terraform)
            .unwrap_err();
        assert_eq!(brief(&refusal), ["error unsafe-text"]);
    }
}

proptest! {
    #![proptest_config(generate::config(150))]

    #[test]
    fn undoing_the_wrapping_gives_the_same_objects(request in generate::request()) {
        let without_owner = edited(request.clone(), json!({"cluster.uid": null}));
        let expected = as_set(objects(&composed(&without_owner)));
        let program = rendered(&request, Format::Pulumi).remove(0);
        let groups = program["resources"].as_object().unwrap().values();
        prop_assert_eq!(&as_set(groups.flat_map(|group| documents(&interpolated(group["properties"]["yaml"].as_str().unwrap())))), &expected);
        let wrappers = rendered(&request, Format::Crossplane);
        prop_assert_eq!(wrappers.iter().map(|wrapper| wrapper["metadata"]["name"].as_str()).collect::<BTreeSet<_>>().len(), expected.len());
        prop_assert_eq!(as_set(wrappers.iter().map(|wrapper| wrapper["spec"]["forProvider"]["manifest"].clone())), expected);
    }

    #[test]
    fn no_credential_goes_into_state_or_git(request in generate::request()) {
        let composition = composed(&request);
        let secrets = rendered(&request, Format::Secrets).len();
        for format in [Format::ArgoCd, Format::Terraform, Format::Pulumi, Format::Crossplane] {
            let rendered = composition.render(format).unwrap();
            prop_assert!(!rendered.text.contains(generate::MARK));
            prop_assert_eq!(brief(&rendered.warnings), vec!["warning secret-withheld"; secrets]);
        }
        prop_assert!(!json!(composition.update_folder(&[], false).unwrap()).to_string().contains(generate::MARK));
    }
}
