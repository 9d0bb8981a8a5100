//! The objects as Terraform's `kubernetes_manifest` resources.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::delivery::{DeliveryStep, in_order, unique_name};
use crate::base::findings::{Code, Report};
use crate::base::yaml::{Path, to_json};
use crate::compose::objects::Object;

#[derive(Serialize)]
struct Module {
    terraform: Settings,
    #[serde(skip_serializing_if = "Option::is_none")]
    resource: Option<Resources>,
}

#[derive(Serialize)]
struct Settings {
    required_providers: BTreeMap<&'static str, TerraformProvider>,
}

#[derive(Serialize)]
struct TerraformProvider {
    source: &'static str,
    version: &'static str,
}

#[derive(Serialize)]
struct Resources {
    #[serde(serialize_with = "in_order")]
    kubernetes_manifest: Vec<(String, TerraformResource)>,
}

#[derive(Serialize)]
struct TerraformResource {
    manifest: Escaped,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    depends_on: Vec<String>,
}

/// JSON in which no key or text starts a template.
struct Escaped(Value);

impl Serialize for Escaped {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let escape = |text: &str| text.replace("${", "$${").replace("%{", "%%{");
        match &self.0 {
            Value::String(text) => serializer.serialize_str(&escape(text)),
            Value::Array(items) => serializer.collect_seq(items.iter().cloned().map(Self)),
            Value::Object(map) => serializer.collect_map(
                map.iter()
                    .map(|(key, value)| (escape(key), Self(value.clone()))),
            ),
            other => other.serialize(serializer),
        }
    }
}

/// Terraform brings text into Unicode's NFC, and drops a byte order mark at its start.
fn survives(value: &Value) -> bool {
    let stays = |text: &str| unicode_normalization::is_nfc(text) && !text.starts_with('\u{FEFF}');
    match value {
        Value::String(text) => stays(text),
        Value::Array(items) => items.iter().all(survives),
        Value::Object(map) => map.iter().all(|(key, value)| stays(key) && survives(value)),
        _ => true,
    }
}

fn resource_name(object: &Object) -> String {
    unique_name(object, "_")
}

fn resource(step: &DeliveryStep<'_>, report: &mut Report) -> TerraformResource {
    let manifest = step.object.to_value();
    if !survives(&manifest) {
        let (kind, name) = (step.object.kind(), &step.object.metadata().name);
        report
            .error(
                Code::UnsafeText,
                Path::ROOT,
                format!("Terraform would normalise the Unicode in {kind} {name}"),
            )
            .help("write accented letters as single characters, and start no text with U+FEFF");
    }
    let addresses = step
        .after()
        .map(|earlier| format!("kubernetes_manifest.{}", resource_name(earlier)));
    TerraformResource {
        manifest: Escaped(manifest),
        depends_on: addresses.collect(),
    }
}

pub(super) fn write(steps: &[DeliveryStep<'_>], report: &mut Report) -> String {
    let mut kubernetes_manifest = Vec::new();
    for step in steps {
        kubernetes_manifest.push((resource_name(step.object), resource(step, report)));
    }
    let resource = (!steps.is_empty()).then_some(Resources {
        kubernetes_manifest,
    });
    // An older provider recreates a HelmRelease whose values change, which deletes the pool. With
    // its host spelt out, the address names the same provider to Terraform and to OpenTofu.
    let provider = TerraformProvider {
        source: "registry.terraform.io/hashicorp/kubernetes",
        version: ">= 3.1.0",
    };
    to_json(&Module {
        terraform: Settings {
            required_providers: [("kubernetes", provider)].into(),
        },
        resource,
    })
}
