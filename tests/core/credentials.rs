//! Credentials and numbers at untyped places: what is refused, what is not, and the way out.

use gpu_pool_composer::{Format, ImportOptions, check, import};
use serde_json::{Value, json};

use crate::memory_cluster::{MemoryCluster, assert_refused};
use crate::support::*;

const TOKEN: &str = "hf_hunter2hunter2hunter2AB";

fn with_values(values: Value) -> Value {
    request(json!({"serving": serving(), "serving.extraValues": {"mine": values}}))
}

fn errors(request: &impl ToString) -> Vec<String> {
    let findings = findings_of(request);
    assert!(!findings.to_string().contains("hunter2"), "{findings}");
    let errors = brief(&findings).into_iter();
    errors.filter(|it| it.starts_with("error")).collect()
}

#[test]
fn what_looks_like_a_credential_is_refused_at_its_key() {
    for (values, key) in [
        (json!({"hfToken": "hunter2"}), "hfToken"),
        (json!({"password": 1234}), "password"),
        (
            json!({"accessKey": "", "secretKey": "hunter2"}),
            "secretKey",
        ),
        (json!({"auth": "dXNlcjpodW50ZXIy"}), "auth"),
        (
            json!({"env": [{"name": "HF_TOKEN", "value": "hunter2"}]}),
            "env[0].value",
        ),
        (json!({"args": ["--port=80", "--api-key=hunter2"]}), "args"),
        (
            json!({"mirror": "https://user:hunter2@example.io"}),
            "mirror",
        ),
        (json!({"anything": TOKEN}), "anything"),
        (
            json!({"pem": "-----BEGIN EC PRIVATE KEY-----\nhunter2"}),
            "pem",
        ),
    ] {
        let expected = format!("error credential-exposed serving.extraValues.mine.{key}");
        assert_eq!(errors(&with_values(values)), [expected]);
    }
    for (key, value) in [
        ("example.io/api-token", "hunter2"),
        ("example.io/note", TOKEN),
    ] {
        let request = request(json!({"release.annotations": {key: value}}));
        let expected = format!("error credential-exposed release.annotations[{key:?}]");
        assert_eq!(errors(&request), [expected]);
    }
}

#[test]
fn the_name_or_key_of_a_secret_is_no_credential() {
    for values in [
        json!({"existingSecret": "login", "existingSecretKey": "token"}),
        json!({"existingSecretPasswordKey": "password", "passwordSecretKey": "password"}),
        json!({"secretName": "login", "secretKey": "token"}),
        json!({"existingSecret": {"name": "login", "password": "its-key"}}),
        json!({"env": [{"name": "HF_TOKEN", "valueFrom": {"secretKeyRef": {"name": "hf", "key": "token"}}}]}),
        json!({"auth": "oidc", "oauth": {"enabled": true}, "token": "", "password": "${PASSWORD}"}),
        json!({"automountServiceAccountToken": false, "args": ["--max-tokens=512"]}),
        json!({"image": "example.io/a:1@sha256:abc", "url": "https://example.io/a?b=c"}),
    ] {
        assert_eq!(errors(&with_values(values.clone())), [""; 0], "{values}");
    }
}

#[test]
fn a_companion_takes_its_credentials_from_a_secret_and_keeps_that_reference() {
    let reference = json!([{"kind": "Secret", "name": "tokens"}]);
    let request = request(json!({
        "operator": {"chart": {"version": "1.3.0"}, "valuesFrom": reference},
        "serving": serving(), "serving.valuesFrom": reference,
    }));
    let composition = composed(&request);
    for name in ["wc1-gpu-operator", "wc1-agent-platform"] {
        let objects = objects(&composition);
        assert_eq!(
            find(&objects, "HelmRelease", name)["spec"]["valuesFrom"],
            reference
        );
    }
    let imported = import(&source(composition.to_yaml()), &ImportOptions::default()).unwrap();
    assert_eq!(
        composed(&imported.to_yaml()).to_yaml(),
        composition.to_yaml()
    );

    let mut cluster = MemoryCluster::new();
    assert_refused(cluster.apply(&request), "not-found", "Secret tokens");
    let content = json!({"stringData": {"values.yaml": "hfToken: hunter2"}});
    cluster.add("v1", "Secret", "tokens", content);
    cluster.apply(&request).unwrap();
    let snapshot = cluster.snapshot().unwrap();
    assert!(!snapshot.to_yaml().contains("hunter2"));
    assert_eq!(
        json!(snapshot.requests()[0])["serving"]["valuesFrom"],
        reference
    );
}

#[test]
fn no_delivery_format_has_an_owner() {
    let composition = composed(&request(json!({"cluster.uid": UID, "serving": serving()})));
    for format in [
        Format::ArgoCd,
        Format::Terraform,
        Format::Pulumi,
        Format::Crossplane,
    ] {
        let text = composition.render(format).unwrap().text;
        assert!(
            !text.contains("ownerReferences") && !text.contains(UID),
            "{format}"
        );
    }
    assert!(composition.to_yaml().contains(UID));
}

#[test]
fn a_whole_number_is_kept_exactly_or_refused() {
    let with = |number: &str| {
        let request = with_values(json!({"id": "NUMBER"})).to_string();
        format!("# As YAML\n{}", request.replace("\"NUMBER\"", number))
    };
    let refusal = ["error out-of-range serving.extraValues.mine.id"];
    for number in [
        "9223372036854775809",
        "-9223372036854775809",
        "123456789012345678901234567890",
        "0xFFFFFFFFFFFFFFFF",
    ] {
        assert_eq!(errors(&with(number)), refusal, "{number}");
    }
    let largest = composed(&with("9223372036854775807"));
    assert!(largest.to_yaml().contains("id: 9223372036854775807\n"));
    assert_refused(
        largest.render(Format::Pulumi),
        "out-of-range",
        "Pulumi would round",
    );

    let manifests = source(largest.to_yaml().replace("5807", "5809"));
    assert_eq!(
        brief(&check(&manifests)),
        ["error out-of-range spec.values.mine.id"]
    );
    assert_refused(
        import(&manifests, &ImportOptions::default()),
        "out-of-range",
        "",
    );

    let findings = findings_of(&request(json!({"pools.0.maxGpus": 1e30})));
    assert_eq!(findings[0].message, "the number is far too large");
}
