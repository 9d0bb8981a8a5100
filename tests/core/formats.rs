//! The delivery formats. Pulumi and Crossplane do not run here, so their wrapping is undone
//! instead.

use std::collections::BTreeSet;

use gpu_pool_composer::plan::{Impact, plan};
use gpu_pool_composer::{Format, PulumiProject, check, import};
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

fn without_empty_refs(object: &Value) -> Value {
    let mut object = object.clone();
    if let Some(Value::Object(pin)) = object.pointer_mut("/spec/ref") {
        pin.retain(|_, value| value != "");
    }
    object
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
fn the_tools_that_merge_end_a_range_and_a_digest_that_would_beat_the_tag() {
    let digest = format!("sha256:{}", "a".repeat(64));
    for (changes, digest) in [
        (json!({}), ""),
        (json!({"pools.0.chart.digest": digest}), &digest),
    ] {
        let (request, pin) = (
            request(changes),
            json!({"tag": "0.8.0", "semver": "", "digest": digest}),
        );
        assert_eq!(rendered(&request, Format::ArgoCd)[0]["spec"]["ref"], pin);
        let wrapper = &rendered(&request, Format::Crossplane)[0];
        assert_eq!(
            wrapper["spec"]["forProvider"]["manifest"]["spec"]["ref"],
            pin
        );
    }
}

#[test]
fn an_empty_range_or_digest_is_read_as_none() {
    let composition = composed(&request(json!({})));
    let plain = composition.to_yaml();
    let emptied = source(plain.replace("tag: 0.8.0", "{tag: 0.8.0, semver: '', digest: ''}"));
    assert_eq!(brief(&check(&emptied)), [""; 0]);
    assert!(plan(&source(&plain), &emptied).unwrap().is_empty());
    let imported = |files: &[_]| import(files, &Default::default()).unwrap().to_yaml();
    assert_eq!(imported(&emptied), imported(&source(&plain)));

    let floating = source(plain.replace("tag: 0.8.0", "{tag: '', semver: '', digest: ''}"));
    assert_eq!(
        brief(&check(&floating)),
        ["error floating-version spec.ref"]
    );
}

#[test]
fn each_cluster_has_a_pulumi_program_of_its_own_name_unless_one_is_given() {
    let name = |requests: &str| {
        rendered(&requests, Format::Pulumi)[0]["name"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let of = |changes| request(changes).to_string();
    assert_eq!(name(&of(json!({}))), "gpu-pools_wc1_org-acme_gazelle");
    assert_eq!(name(&of(json!({"pools": []}))), name(&of(json!({}))));

    let long = |end| {
        of(
            json!({"cluster.namespace": "n".repeat(63), "cluster.managementCluster": "m".repeat(30) + end}),
        )
    };
    let others = [
        of(json!({})),
        of(json!({"cluster.name": "wc2"})),
        of(json!({"cluster.organization": "other"})),
        of(json!({"cluster.managementCluster": "heron"})),
        of(json!({})) + &of(json!({"cluster.name": "wc2"})),
        long("a"),
        long("b"),
    ];
    let names: BTreeSet<String> = others.iter().map(|it| name(it)).collect();
    assert_eq!(names.len(), others.len());
    assert!(
        names.iter().all(|it| it.parse::<PulumiProject>().is_ok()),
        "{names:?}"
    );

    let given = composed(&of(json!({}))).render_pulumi(Some(&"1e3".parse().unwrap()));
    assert_eq!(documents(&given.unwrap().text)[0]["name"], "1e3");
    for faulty in ["", "a b", "a/b", &"a".repeat(101)] {
        assert!(faulty.parse::<PulumiProject>().is_err(), "{faulty}");
    }
}

#[test]
fn crossplanes_wrappers_can_be_selected_by_cluster_and_name_their_provider() {
    let request = request(json!({"release.labels": {"team": "a"}}));
    let text = composed(&request).render(Format::Crossplane).unwrap().text;
    assert!(text.starts_with("# This needs provider-kubernetes 1.2.0 or later"));
    let labels = json!({
        "app.kubernetes.io/managed-by": "cluster-manager", "app.kubernetes.io/name": "gpu-node-pool",
        "giantswarm.io/cluster": "wc1", "giantswarm.io/node-pool": "gpu-l4",
        "gpu-pool-composer/namespace": "org-acme",
    });
    let wrappers = documents(&text).into_iter();
    let found: Vec<Value> = wrappers
        .map(|it| it["metadata"]["labels"].clone())
        .collect();
    assert_eq!(found, [labels.clone(), labels]);
}

#[test]
fn a_wrappers_name_is_shortened_only_where_the_provider_would_fail_on_it() {
    let (cluster, pools) = ("c".repeat(20), ["a", "b"].map(|end| "p".repeat(19) + end));
    for length in 50..=63 {
        let namespace = "n".repeat(length);
        let changes = json!({"cluster.name": cluster, "cluster.namespace": namespace, "pools": [pool(&pools[0]), pool(&pools[1])]});
        let mut names = BTreeSet::new();
        for wrapper in rendered(&request(changes), Format::Crossplane) {
            let (name, inner) = (
                wrapper["metadata"]["name"].as_str().unwrap(),
                &wrapper["spec"]["forProvider"]["manifest"],
            );
            let [kind, own] = [&inner["kind"], &inner["metadata"]["name"]]
                .map(|it| it.as_str().unwrap().to_lowercase());
            let whole = format!("{kind}.{namespace}.{own}");
            assert_eq!(
                (name == whole, name.len()),
                (whole.len() <= 108, whole.len().min(108))
            );
            if let Some(source) = wrapper["spec"]["references"][0]["dependsOn"]["name"].as_str() {
                assert!(names.contains(source), "{source}");
            }
            assert!(names.insert(name.to_owned()), "{name}");
        }
    }
}

#[test]
fn a_plan_of_wrapped_objects_never_passes_a_removed_pool() {
    for format in [
        Format::ArgoCd,
        Format::Terraform,
        Format::Pulumi,
        Format::Crossplane,
    ] {
        let [old, new] = [json!({"pools.1": pool("gpu-more")}), json!({})]
            .map(|changes| source(composed(&request(changes)).render(format).unwrap().text));
        let is_stopped = plan(&old, &new).map_or(true, |it| {
            it.needs_review || it.impact() == Impact::DeletesPool
        });
        assert!(is_stopped, "{format}");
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
        prop_assert_eq!(as_set(wrappers.iter().map(|wrapper| without_empty_refs(&wrapper["spec"]["forProvider"]["manifest"]))), expected);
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
