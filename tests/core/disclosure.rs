//! What is still shown, and what stands in the place of the rest. `planted.rs` looks for leaks.

use gpu_pool_composer::plan::plan;
use gpu_pool_composer::{Source, check};
use serde_json::{Value, json};

use crate::support::files::{file, holder, pair, stream};
use crate::support::generate::{self, sample};
use crate::support::*;

/// The first finding about the minimal request with these lines at its end, and its excerpt.
fn first_finding(more: &str) -> (String, Option<String>) {
    let sources = source(read("fixtures/requests/minimal.yaml") + more);
    let findings = check(&sources);
    let finding = findings.iter().position(|it| it.is_error()).unwrap_or(0);
    let text = findings[finding].to_string();
    let excerpt = findings.excerpts(&sources)[finding];
    (
        text.split_once("]: ").unwrap().1.into(),
        excerpt.map(|it| it.to_string()),
    )
}

/// Each change as `path: old -> new`.
fn changes(old: impl ToString, new: impl ToString) -> Vec<String> {
    let plan = plan(&source(old), &source(new)).unwrap();
    let details = plan.objects.iter().flat_map(|object| &object.details);
    details
        .map(|it| format!("{}: {} -> {}", it.path, json!(it.old), json!(it.new)))
        .collect()
}

#[test]
fn a_typed_value_is_quoted_and_its_line_shown_without_the_comment() {
    let (message, excerpt) = first_finding("    sizes: [xlarge, 'xlage'] # was hunter2\n");
    assert_eq!(
        message,
        "pools[0].sizes[1]: \"xlage\" is not an instance size (did you mean `xlarge`?)"
    );
    assert_eq!(excerpt.unwrap(), "    sizes: [xlarge, 'xlage']");
}

#[test]
fn a_misspelt_key_gets_its_suggestion_and_its_line_up_to_the_value() {
    let (message, excerpt) = first_finding("    acelerator: nvidia-l4\n");
    assert_eq!(
        message,
        "pools[0].acelerator: unknown key \"acelerator\" (did you mean `accelerator`?)"
    );
    assert_eq!(excerpt.unwrap(), "    acelerator: <redacted>");
}

#[test]
fn a_word_that_a_comma_has_split_off_is_not_named_as_a_key() {
    let (message, excerpt) = first_finding(
        "    volumes: {word: a,hunter2}\n    extraValues: {global: {word: a,hunter2}}\n",
    );
    assert!(message.starts_with("pools[0].volumes.word: "), "{message}");
    assert_eq!(excerpt.unwrap(), "    volumes: {word: <redacted>");

    let with = |word: &str| {
        read("fixtures/requests/minimal.yaml")
            + &format!("    extraValues: {{global: {{word: a,{word}}}}}\n")
    };
    let plan = plan(&source(with("hunter2")), &source(with("hunter3"))).unwrap();
    assert!(!format!("{plan:?}").contains("hunter"), "{plan:?}");
    assert_eq!(plan.objects.len(), 1);
}

#[test]
fn a_file_that_does_not_parse_shows_only_a_known_key() {
    assert_eq!(
        first_finding("    sizes: a: b\n").1.unwrap(),
        "    sizes: <redacted>"
    );
    assert_eq!(first_finding("    hunter2: a: b\n").1, None);
}

#[test]
fn an_alias_does_not_bring_a_masked_value_into_a_message() {
    let masked_first = "    extraValues: {global: {word: &it hunter2}}\n    accelerator: *it\n";
    assert!(
        first_finding(masked_first)
            .0
            .starts_with("pools[0].accelerator: <redacted> is not")
    );
    let typed_first = "    accelerator: &it nvidia-l5\n    extraValues: {global: {word: *it}}\n";
    assert!(
        first_finding(typed_first)
            .0
            .starts_with("pools[0].accelerator: \"nvidia-l5\" is not")
    );
}

#[test]
fn a_plan_shows_that_an_untyped_value_changes_and_shows_a_switch() {
    let with = |word: &str, switch: bool| {
        request(json!({
            "operator": {"chart": {"version": "1.3.0"}, "extraValues": {"a": {"args": [word], "on": switch}}},
            "release": {"annotations": {"note": word}},
        }))
    };
    let changes = changes(with("one", true), with("two", false));
    assert_eq!(
        changes[changes.len() - 3..],
        [
            r#"metadata.annotations.note: "<redacted>" -> "<redacted>""#,
            r#"spec.values.a.args: ["<redacted>"] -> ["<redacted>"]"#,
            "spec.values.a.on: true -> false",
        ]
    );
}

#[test]
fn a_values_config_map_is_compared_key_by_key() {
    let with = |values: &str| {
        let release = pair(json!({"1.spec.valuesFrom": [{"kind": "ConfigMap", "name": "more"}]}));
        stream(&[release, vec![holder("ConfigMap", "more", values)]].concat())
    };
    let old = "{pool: {sizes: [xlarge]}, cluster: {registryCredentials: {r.io: {username: a, password: a}}}}";
    assert_eq!(
        changes(
            with(old),
            with(&old.replace("xlarge", "2xlarge").replace(": a", ": b"))
        ),
        [
            r#"data["values.yaml"].cluster.registryCredentials: "<redacted>" -> "<redacted>""#,
            r#"data["values.yaml"].pool.sizes: ["xlarge"] -> ["2xlarge"]"#,
        ]
    );
    assert_eq!(
        changes(with(old), with(&format!("{old} # only a comment"))),
        [r#"data["values.yaml"]: "<redacted>" -> "<redacted>""#]
    );
}

#[test]
fn a_text_that_reads_as_a_map_by_chance_shows_no_key() {
    let with = |word: &str| {
        let references = json!([
            {"kind": "ConfigMap", "name": "more", "valuesKey": "word", "targetPath": "global.word"},
            {"kind": "Secret", "name": "more"},
        ]);
        let text = format!("{word}: a");
        let config_map = edited(holder("ConfigMap", "more", ""), json!({"data.word": text}));
        let release = pair(json!({"1.spec.valuesFrom": references, "0.spec.ref.tag": "9.0.0"}));
        source(stream(
            &[release, vec![config_map, holder("Secret", "more", &text)]].concat(),
        ))
    };
    let plan = plan(&with("hunter2"), &with("hunter3")).unwrap();
    assert_eq!(plan.objects.len(), 2);
    assert!(!format!("{plan:?}").contains("hunter"), "{plan:?}");
}

#[test]
fn a_fault_in_a_secret_keeps_its_place_and_other_messages_their_words() {
    let values =
        "{pool: {prewarm: {enabled: false}, zones: [a,hunter2]}, teleport: {enabled: true},
      cluster: {registryCredentials: {r.io: {pasword: a,hunter2}}}}";
    let release = pair(
        json!({"1.spec.valuesFrom": [{"kind": "Secret", "name": "more"}], "1.spec.uninstall": null}),
    );
    let findings = check(&source(stream(
        &[release, vec![holder("Secret", "more", values)]].concat(),
    )));
    let shown = findings.to_string();
    for part in [
        "pool.zones[1]: <redacted> is not",
        "cluster.registryCredentials[\"r.io\"].pasword: unknown key <redacted> (did you mean `password`?)",
        "cluster.registryCredentials[\"r.io\"]: unknown key <redacted>",
        "add `disableWait: true`",
    ] {
        assert!(
            shown.contains(part) && !shown.contains("hunter2"),
            "{part} in {shown}"
        );
    }
}

/// A typed key that is added to a companion fails this until `disclosure/tables.rs` lists it.
#[test]
fn all_that_typed_keys_give_is_shown() {
    let serving = edited(
        serving(),
        json!({
            "cache": true, "cacheClaim": "models", "identity.existingSecret": "login",
            "gpuPool.taint": {"key": "nvidia.com/gpu", "value": "", "effect": "NoSchedule"},
        }),
    );
    let on_own_cluster = request(json!({
        "cluster.name": "gazelle", "serving": serving,
        "operator": {"chart": {"version": "1.3.0"}, "mps": {"replicas": 2}},
    }));
    let with_certificate = edited(
        on_own_cluster.clone(),
        json!({"serving.tlsSecretName": "tls"}),
    );
    let mut requests = vec![on_own_cluster, with_certificate];
    requests.extend(sample(generate::request(), 20));
    for request in requests {
        let composition = composed(&request);
        let mut emptied = objects(&composition);
        for object in emptied.iter_mut().filter(|it| it["kind"] != "Secret") {
            let spec = object["spec"].as_object_mut().unwrap();
            spec.retain(|key, _| key == "chartRef" || key == "url");
        }
        let changes = changes(stream(&emptied), composition.to_yaml());
        assert!(
            changes
                .iter()
                .any(|it| it.starts_with("spec.values.pool.machineImage"))
        );
        // These are the generated extra values and signers, and a list in which others put anything.
        let may_be_masked = [
            "spec.values.global",
            "spec.verify.matchOIDCIdentity",
            "spec.values.gpu-operator.validator",
        ];
        for change in changes.iter().filter(|it| it.contains("<redacted>")) {
            let is_typed = change.starts_with("spec.values.global.domain")
                || change.contains("global.identity.issuerUrl");
            assert!(
                !is_typed && may_be_masked.iter().any(|it| change.starts_with(it)),
                "{change}"
            );
        }
    }
}

#[test]
fn content_in_the_place_of_a_files_name_is_not_named_as_missing() {
    let shown = |more: &str| {
        let kustomization = format!("resources: [p.yaml]\nnamespace: a\n{more}");
        let repository = file("kustomization.yaml", kustomization)
            .with("p.yaml", stream(&pair(json!({}))))
            .repository();
        let findings = repository.check().findings;
        format!("{findings} {:?}", findings.excerpts(repository.sources()))
    };
    assert!(
        shown("secretGenerator: [{name: a, files: [login.txt]}]")
            .contains("\"login.txt\" is listed")
    );
    for slip in [
        "secretGenerator: [{name: a, files: [word=hunter2]}]",
        "secretGenerator: [{name: a, envs: [WORD=hunter2.1]}]",
        "secretGenerator: [hunter2]",
        r#"patchesStrategicMerge: ['{"word":"hunter2.1",,}']"#,
    ] {
        assert!(
            shown(slip).contains("is listed") && !shown(slip).contains("hunter2"),
            "{}",
            shown(slip)
        );
    }
}

#[test]
fn a_name_cannot_start_a_line_or_act_on_a_terminal() {
    let shown = |name: &str| check(&[Source::new(name, "")]).to_string();
    assert!(
        shown("a\n::error::\u{1b}[2J\u{202e}").starts_with(r"a\n::error::\u{1b}[2J\u{202e}:1:1: ")
    );
    assert!(shown("::error::a").starts_with("./::error::a:1:1: "));
    let findings: Value = json!(check(&[Source::new("a\nb", "")]));
    assert_eq!(findings[0]["file"], "a\nb");
}
