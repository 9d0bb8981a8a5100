//! A request that comes through serde or the builders gets the same care as one from a file.

use gpu_pool_composer::request::Request;
use serde_json::{Value, from_value, json};

use crate::support::*;

/// The minimal request with more lines in its `cluster` block, read by another YAML library.
fn through_serde(lines: &str) -> Result<Value, String> {
    let text =
        read("fixtures/requests/minimal.yaml").replace("pools:", &format!("{lines}\npools:"));
    let request = serde_yaml::from_str::<Request>(&text).map_err(|error| error.to_string())?;
    Ok(json!(request))
}

#[test]
fn a_credential_that_serde_has_retyped_is_refused_and_not_shown() {
    for written in ["12.50", "0x1F", "1e3", "31337", "True", "null"] {
        let login = |text: &str| format!("  registryCredentials: {{m.io: {{password: {text}}}}}");
        let refusal = through_serde(&login(written)).unwrap_err();
        assert!(refusal.contains("password"), "{refusal}");
        for form in ["12.5", "31", "1000"] {
            assert!(!refusal.contains(form), "{refusal}");
        }
        let kept = through_serde(&login(&format!("'{written}'"))).unwrap();
        assert_eq!(
            kept["cluster"]["registryCredentials"]["m.io"]["password"],
            written
        );
    }
}

#[test]
fn a_label_that_serde_has_retyped_is_refused() {
    for written in ["1.10", "0x1F", "True"] {
        let labels = |text: &str| format!("release: {{labels: {{tier: {text}}}}}");
        let refusal = through_serde(&labels(written)).unwrap_err();
        assert!(refusal.contains("release.labels.tier"), "{refusal}");
        let kept = through_serde(&labels(&format!("'{written}'"))).unwrap();
        assert_eq!(kept["release"]["labels"]["tier"], written);
    }
}

#[test]
fn a_number_that_means_the_same_in_any_spelling_is_still_taken() {
    let numbers = json!({"pools.0.nvidiaDriver.branch": 570, "pools.0.limits.cpu": 64});
    let typed = json!(from_value::<Request>(request(numbers)).unwrap());
    assert_eq!(typed["pools"][0]["nvidiaDriver"]["branch"], "570");
    assert_eq!(typed["pools"][0]["limits"]["cpu"], "64");
}

#[test]
fn typed_input_gets_the_warnings_that_a_file_gets() {
    let request = request(json!({
        "operator": {"chart": {"version": "1.3.0"}, "extraValues": {"vgpu": {"password": "hunter2"}}},
        "allow": ["credential-exposed"],
    }));
    let sorted = |findings| {
        let mut brief = brief(findings);
        brief.sort();
        brief
    };
    let of_file = findings_of(&request);
    let typed = from_value::<Request>(request).unwrap().compose().unwrap();
    assert_eq!(sorted(typed.warnings()), sorted(&of_file));
    assert!(of_file.to_string().contains("credential-exposed"));
}
