//! Follows every key of the chart through each place that must know it, so that a forgotten place
//! fails here. The samples are in `chart_keys.yaml`.

use std::collections::{BTreeMap, BTreeSet};

use gpu_pool_composer::names::ChartVersion;
use gpu_pool_composer::plan::{Change, Impact};
use gpu_pool_composer::request::{Request, request_schema, values_schema};
use gpu_pool_composer::{ImportOptions, import};
use serde::Deserialize;
use serde_json::{Map, Value, from_value, json};

use crate::fresh_cluster::objects_of;
use crate::memory_cluster::{MemoryCluster, NAMESPACE};
use crate::plan::planned;
use crate::support::*;

/// The one key whose value goes into a Secret, and never comes back out.
const CREDENTIALS: &str = "cluster.registryCredentials";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sample {
    value: Value,
    composed: Option<Value>,
    at: Option<String>,
    #[serde(default)]
    with: Map<String, Value>,
    #[serde(default)]
    cluster: Map<String, Value>,
    #[serde(default)]
    unread: bool,
}

impl Sample {
    fn without_key(&self) -> Value {
        request(self.with.clone().into())
    }

    fn with_key(&self, key: &str) -> Value {
        let place = self.at.clone().unwrap_or_else(|| place_in_request(key));
        edited(self.without_key(), json!({place: self.value}))
    }

    fn expected(&self) -> &Value {
        self.composed.as_ref().unwrap_or(&self.value)
    }
}

fn samples() -> BTreeMap<String, Sample> {
    serde_yaml::from_str(include_str!("chart_keys.yaml")).unwrap()
}

pub fn place_in_request(key: &str) -> String {
    match key.split_once('.').unwrap() {
        ("pool", rest) => format!("pools.0.{rest}"),
        ("cluster", _) => key.into(),
        _ => format!("cluster.{key}"),
    }
}

fn at<'a>(value: &'a Value, path: &str) -> &'a Value {
    let pointer = format!("/{}", path.replace('.', "/"));
    value.pointer(&pointer).unwrap_or(&Value::Null)
}

/// The schemas of the keys that hold a value of their own, by path. A list's item is `0`.
fn leaves(schema: &Value, path: &str, found: &mut BTreeMap<String, Value>) {
    if schema["items"]["properties"].is_object() {
        leaves(&schema["items"], &format!("{path}.0"), found);
    } else if let Some(properties) = schema["properties"].as_object()
        && path != "pool.maxSize"
    {
        for (key, inner) in properties {
            let path = format!("{path}.{key}");
            leaves(inner, path.trim_start_matches('.'), found);
        }
    } else {
        found.insert(path.into(), schema.clone());
    }
}

/// The keys that the chart itself defines, in the newest version or in the last with `teleport`.
pub fn chart_keys() -> BTreeSet<String> {
    let mut found = BTreeMap::new();
    for version in ["0.7.0".parse().unwrap(), ChartVersion::newest_known()] {
        let schema = values_schema(&version);
        for (block, inner) in schema["properties"].as_object().unwrap() {
            if inner["properties"].is_object() {
                leaves(inner, block, &mut found);
            }
        }
    }
    found.into_keys().collect()
}

/// The pool's values, wherever they are kept.
fn pool_values(request: &impl ToString, key: &str) -> Value {
    let objects = objects(&composed(request));
    let of_kind = |kind: &str| objects.iter().find(|object| object["kind"] == kind);
    if key == CREDENTIALS {
        let secret = of_kind("Secret").unwrap();
        return documents(secret["stringData"]["values.yaml"].as_str().unwrap()).remove(0);
    }
    of_kind("HelmRelease").unwrap()["spec"]["values"].clone()
}

/// The request holds the key in a field of its own, and composes it to the sample's value.
#[track_caller]
fn assert_holds(request: &Request, key: &str, sample: &Sample) {
    let request = json!(request);
    assert_eq!(request["pools"][0]["extraValues"], Value::Null, "{key}");
    assert_eq!(
        at(&pool_values(&request, key), key),
        sample.expected(),
        "{key}"
    );
}

#[test]
fn every_key_of_the_chart_has_a_sample() {
    assert_eq!(chart_keys(), samples().into_keys().collect());
}

#[test]
fn a_request_can_set_every_key() {
    for (key, sample) in samples() {
        assert_holds(&from_value(sample.with_key(&key)).unwrap(), &key, &sample);
    }
}

#[test]
fn a_plan_sees_every_key_and_calls_only_the_unread_ones_so() {
    // The first follows from the image, and the second can only be its default.
    let cannot_change_alone = ["pool.kubernetesVersion", "pool.minSize"];
    for (key, sample) in samples() {
        if cannot_change_alone.contains(&key.as_str()) {
            continue;
        }
        let plan = planned(sample.without_key(), sample.with_key(&key));
        assert!(!plan.is_empty(), "{key}");
        assert_eq!(
            plan.to_string().contains("no template reads it"),
            sample.unread,
            "{key}:\n{plan}"
        );
    }
}

#[test]
fn import_carries_every_key_over() {
    let options: ImportOptions = from_value(json!({"controlPlaneVersion": "1.34.10"})).unwrap();
    for (key, sample) in samples() {
        if key != CREDENTIALS {
            let manifests = composed(&sample.with_key(&key)).to_yaml();
            let imported = import(&source(manifests), &options).unwrap();
            assert_holds(&imported.requests()[0], &key, &sample);
        }
    }
}

/// A cluster whose own facts agree with the request.
fn cluster_for(request: &Value, sample: &Sample) -> MemoryCluster {
    let facts = &request["cluster"];
    let name = facts["name"].as_str().unwrap();
    let mut cluster = MemoryCluster::new();
    cluster.target.cluster = name.parse().unwrap();
    for object in objects_of(name, NAMESPACE, "agent-platform") {
        cluster.store(object);
    }
    cluster.edit(
        "Cluster",
        name,
        json!({"metadata.uid": UID, "metadata.labels.giantswarm~io/organization": facts["organization"]}),
    );
    let usual = json!({"connectivity": {"baseDomain": "acme.example.io", "cilium": {"ipamMode": "kubernetes"}}});
    let values = json!({"global": edited(usual, sample.cluster.clone().into())});
    cluster.edit(
        "ConfigMap",
        "user-values",
        json!({"data.values": values.to_string()}),
    );
    if facts["teleport"]["enabled"] == false {
        cluster.remove("Secret", &format!("{name}-teleport-join-token"));
    }
    cluster
}

#[test]
fn a_snapshot_carries_every_key_over() {
    for (key, sample) in samples() {
        if key != CREDENTIALS {
            let request = sample.with_key(&key);
            let mut cluster = cluster_for(&request, &sample);
            cluster
                .apply(&request)
                .unwrap_or_else(|findings| panic!("{key}: {findings}"));
            assert_holds(&cluster.snapshot().unwrap().requests()[0], &key, &sample);
        }
    }
}

/// The defaults that the fields' declarations state, by path.
fn declared_defaults(schema: &Value, path: &str, all: &Value, found: &mut Map<String, Value>) {
    if let Some(default) = schema.get("default") {
        found.insert(path.into(), default.clone());
    }
    if let Some(name) = schema["$ref"].as_str() {
        declared_defaults(all.pointer(&name[1..]).unwrap(), path, all, found);
    }
    if let Some(item) = schema.get("items") {
        declared_defaults(item, &format!("{path}.0"), all, found);
    }
    for (key, inner) in schema["properties"].as_object().into_iter().flatten() {
        let path = format!("{path}.{key}");
        declared_defaults(inner, path.trim_start_matches('.'), all, found);
    }
}

/// A default in a field's declaration feeds only the docs and the schemas. This ties it to the
/// contract, and to what the code does.
#[test]
fn a_documented_default_is_the_real_one() {
    let api = gpu_pool_composer::api_schema();
    let mut declared = Map::new();
    declared_defaults(&api["$defs"]["Request"], "", &api, &mut declared);
    assert!(declared.len() > 40);

    let mut of_contract = BTreeMap::new();
    let schema = request_schema(&ChartVersion::newest_known());
    leaves(&schema, "", &mut of_contract);
    // The blocks that must exist for their defaults to count.
    let base = request(json!({
        "cluster.name": "gazelle",
        "cluster.uid": UID,
        "pools.0.chart.version": ChartVersion::newest_known(),
        "operator": {"chart": {"version": "1.3.0"}, "timeSlicing": {"replicas": 2}},
        "serving": serving(),
    }));
    // These are handed on as written. Their defaults are those of Flux or of another chart.
    let not_ours = ["valuesFrom", "verify", "mps", "gpuPool", "renameByDefault"];
    for (path, default) in declared {
        assert_eq!(of_contract[&path]["default"], default, "{path}");
        if path.split('.').any(|key| not_ours.contains(&key)) {
            continue;
        }
        let base = match path.as_str() {
            "serving.cacheClaim" => edited(base.clone(), json!({"serving.cache": true})),
            _ => base.clone(),
        };
        let plan = planned(&base, edited(base.clone(), json!({&path: default})));
        let is_chart_value = |change: &Change| change.path.starts_with("spec.values.");
        for object in &plan.objects {
            assert_eq!(object.name, "gazelle-gpu-l4", "{path}:\n{plan}");
            assert!(object.details.iter().all(is_chart_value), "{path}:\n{plan}");
        }
        assert_eq!(plan.impact(), Impact::None, "{path}:\n{plan}");
    }
}
