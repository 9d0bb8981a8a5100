//! The flags of `create` that are the tool's arguments.
//!
//! They stay text here, so that the library reports all of their faults together.

use clap::Args;
use gpu_pool_composer::contract::Accelerator;
use gpu_pool_composer::request::MaxGpus;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::shared::accelerators;

#[derive(Args, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Flags {
    /// The cluster's name
    #[arg(long, value_name = "NAME", required_unless_present = "arguments")]
    cluster: Option<String>,
    /// Its namespace [default: searched]
    #[arg(short, long)]
    namespace: Option<String>,
    /// The pool's name
    #[arg(long, required_unless_present = "arguments")]
    name: Option<String>,
    #[arg(long, help = format!("One of {} [default: {}]", accelerators(), Accelerator::default()))]
    accelerator: Option<String>,
    /// The instance sizes [default: xlarge,2xlarge,4xlarge]
    #[arg(long, value_delimiter = ',')]
    sizes: Option<Vec<String>>,
    #[arg(long, allow_negative_numbers = true)]
    #[arg(help = format!("The most GPUs across all nodes [default: {}]", MaxGpus::default()))]
    #[serde(serialize_with = "as_number")]
    max_gpus: Option<String>,
    /// The availability zones [default: the model cache's, else all of the cluster's]
    #[arg(long, value_delimiter = ',')]
    zones: Option<Vec<String>>,
    /// Launch a first node at install; only on the management cluster itself
    #[arg(long, num_args = 0..=1, default_missing_value = "true", value_name = "BOOL")]
    prewarm: Option<bool>,
    /// The pool chart's version [default: the other pools', else the newest known]
    #[arg(long, value_name = "VERSION")]
    chart_version: Option<String>,
    /// The management cluster's Flux version [default: as in the other pools, else 2.6]
    #[arg(long, value_name = "VERSION")]
    flux_version: Option<String>,
    /// Allow a change that replaces the pool's nodes, or may do so
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    allow_node_replacement: bool,
    /// apply, or commit for the files of a GitOps folder [default: apply]
    #[arg(long, conflicts_with = "dir")]
    mode: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    companions: Companions,
}

#[derive(Args, Serialize)]
#[command(next_help_heading = "Companions")]
#[serde(rename_all = "camelCase")]
struct Companions {
    /// Add no GPU operator
    #[arg(long)]
    #[serde(rename = "operator", serialize_with = "false_if_set")]
    no_operator: bool,
    /// The operator chart's version [default: the newest known]
    #[arg(long, value_name = "VERSION")]
    operator_version: Option<String>,
    /// flatcar or preinstalled [default: flatcar]
    #[arg(long, value_name = "SHAPE")]
    operator_shape: Option<String>,
    /// Add no serving slice and no backend
    #[arg(long)]
    #[serde(rename = "serving", serialize_with = "false_if_set")]
    no_serving: bool,
    /// The slice's chart version [default: the platform's, else the oldest that can serve models]
    #[arg(long, value_name = "VERSION")]
    serving_version: Option<String>,
    /// Keep downloaded models on a volume, which is billed
    #[arg(long, num_args = 0..=1, default_missing_value = "true", value_name = "BOOL")]
    cache: Option<bool>,
    /// Have the slice bring the Gateway API [default: if the cluster is seen to lack it]
    #[arg(long, num_args = 0..=1, default_missing_value = "true", value_name = "BOOL")]
    gateway_api_crds: Option<bool>,
    /// The OpenID Connect issuer [default: the platform's]
    #[arg(long, value_name = "URL")]
    issuer_url: Option<String>,
    /// The OpenID Connect client [default: the platform's]
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// The Secret of that client [default: the platform's]
    #[arg(long, value_name = "NAME")]
    identity_secret: Option<String>,
}

impl Flags {
    /// Those that are given, under the names of the arguments.
    pub fn to_json(&self) -> Value {
        let mut arguments = serde_json::to_value(self).unwrap_or_default();
        if let Some(arguments) = arguments.as_object_mut() {
            arguments.retain(|_, value| !value.is_null());
        }
        arguments
    }
}

fn as_number<S: Serializer>(text: &Option<String>, serializer: S) -> Result<S::Ok, S::Error> {
    match text.as_deref().map(str::parse) {
        Some(Ok(number)) => serializer.serialize_i64(number),
        _ => text.serialize(serializer),
    }
}

fn false_if_set<S: Serializer>(is_set: &bool, serializer: S) -> Result<S::Ok, S::Error> {
    is_set.then_some(false).serialize(serializer)
}
