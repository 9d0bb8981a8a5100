//! What is composed, beyond what the fixtures show.

use gpu_pool_composer::contract::{Accelerator, Size};
use gpu_pool_composer::request::{Chart, Cluster, MaxGpus, Pool, Request};
use gpu_pool_composer::{Composition, Findings, Source};
use serde_json::json;

use crate::support::*;

fn typed(pool: impl FnOnce(Pool) -> Pool) -> Result<Request, Box<dyn std::error::Error>> {
    let cluster = Cluster::new(
        "wc1".parse()?,
        "acme".parse()?,
        "acme.example.io".parse()?,
        "gazelle".parse()?,
        "1.34.10".parse()?,
    );
    Ok(Request::new(cluster).with_pool(pool(Pool::new(
        "gpu-l4".parse()?,
        IMAGE.parse()?,
        Chart::new("0.8.0".parse()?),
    ))))
}

#[test]
fn the_builder_and_a_document_give_the_same_objects() {
    let built = typed(|pool| {
        pool.with_accelerator(Accelerator::T4)
            .with_sizes([Size::Metal])
            .with_max_gpus(MaxGpus::new(8).unwrap())
    })
    .unwrap();
    let written = request(
        json!({"pools.0.accelerator": "nvidia-t4", "pools.0.sizes": ["metal"], "pools.0.maxGpus": 8}),
    );
    assert_eq!(
        built.compose().unwrap().objects(),
        composed(&written).objects()
    );
    assert_eq!(Request::read(&source(built.to_yaml())[0]).unwrap(), [built]);
}

#[test]
fn a_pair_has_its_own_source_and_secret_and_no_others() {
    let login = json!({"docker.io": {"username": "acme", "password": "hunter2"}});
    let composition = composed(&request(json!({
        "cluster.registryCredentials": login,
        "operator": {"chart": {"version": "1.3.0"}},
    })));
    let pool = composition.pair("wc1-gpu-l4").unwrap();
    assert_eq!(pool.source.metadata.name, "wc1-gpu-l4");
    assert_eq!(pool.secret.unwrap().metadata.name, "wc1-gpu-l4-values");
    let operator = composition.pair("wc1-gpu-operator").unwrap();
    assert_eq!(operator.source.metadata.name, "wc1-gpu-operator");
    assert!(operator.secret.is_none());
    assert!(composition.pair("gpu-l4").is_none());
}

#[test]
fn the_builder_is_held_to_the_rules_across_fields() {
    let refused = typed(|pool| pool.with_sizes([Size::Metal]))
        .unwrap()
        .compose()
        .unwrap_err();
    assert_eq!(
        brief(&refused),
        ["error size-not-in-family pools[0].sizes[0]"]
    );
    let twice =
        Composition::of(&[typed(|pool| pool).unwrap(), typed(|pool| pool).unwrap()]).unwrap_err();
    assert_eq!(
        (brief(&twice)[0].as_str(), twice[0].file.as_deref()),
        ("error name-collision pools[0].name", Some("requests[1]"))
    );
}

#[test]
fn a_pool_is_summarised() {
    let changes = json!({"pools.0.sizes": ["2xlarge", "12xlarge", "48xlarge"], "pools.0.maxGpus": 6, "pools.0.limits.cpu": "48"});
    let summary = json!(composed(&request(changes)).pools()[0]);
    let instance = json!({
        "instanceType": "g6.2xlarge", "size": "2xlarge", "vcpu": 8, "memoryGiB": 32, "gpus": 1, "gpuMemoryGiB": 24,
        "usableVcpu": 7, "usableMemoryGiB": 26.37,
    });
    assert_eq!(
        (
            &summary["instances"][0],
            summary["instances"].as_array().unwrap().len()
        ),
        (&instance, 2)
    );
    assert_eq!(
        (&summary["maxGpus"], &summary["maxNodes"]),
        (&json!(6), &json!(6))
    );
    assert_eq!(
        summary["nodeLabel"],
        json!({"key": "giantswarm.io/machine-pool", "value": "wc1-gpu-l4"})
    );
    assert_eq!(summary["renderedObjects"][1]["name"], "wc1-gpu-l4-<hash>");
}

#[test]
fn only_an_object_with_substitution_syntax_is_shielded() {
    let shielded = |password: &str| -> Vec<bool> {
        let objects = objects(&composed(&request(
            json!({"cluster.registryCredentials.a~io.password": password}),
        )));
        objects
            .iter()
            .map(|object| {
                object["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/substitute"]
                    == "disabled"
            })
            .collect()
    };
    assert_eq!(shielded("a${b}"), [false, true, false]);
    assert_eq!(shielded("$HOME $(id)"), [false; 3]);
}

#[test]
fn a_referenced_secret_may_supply_the_proxy_urls() {
    let changes = json!({"cluster.proxy.enabled": true, "pools.0.valuesFrom": [{"kind": "Secret", "name": "proxy"}]});
    assert_eq!(
        objects(&composed(&request(changes)))[1]["spec"]["values"]["cluster"]["proxy"],
        json!({"enabled": true})
    );
}

#[test]
fn flux_settings_reach_the_objects_in_long_or_short_form() {
    let with = |secret, drift| {
        let changes = json!({"pools.0.chart.secretRef": secret, "pools.0.chart.provider": "aws", "release.driftDetection": drift});
        objects(&composed(&request(changes)))
    };
    let long = with(json!({"name": "login"}), json!({"mode": "enabled"}));
    assert_eq!(
        json!([long[0]["spec"]["secretRef"], long[0]["spec"]["provider"]]),
        json!([{"name": "login"}, "aws"])
    );
    assert_eq!(
        long[1]["spec"]["driftDetection"]["ignore"],
        json!([{"paths": ["/spec/replicas"], "target": {"kind": "MachinePool"}}])
    );
    assert_eq!(with(json!("login"), json!("enabled")), long);
}

#[test]
fn results_can_cross_threads() {
    fn is_shareable<T: Send + Sync + 'static>() {}
    let _ = (
        is_shareable::<Request>,
        is_shareable::<Composition>,
        is_shareable::<Findings>,
        is_shareable::<Source>,
    );
}
