//! What a creation takes from the charts that its caller pulls.

use crate::memory_cluster::drive;
use gpu_pool_composer::live::{CreateResult, PulledChart, Reply, Step};
use gpu_pool_composer::pin::{ChartQuery, ResolvedChart};
use gpu_pool_composer::{Code, Finding, Findings, Source};
use serde_json::{Value, json};

use super::installation::*;
use crate::memory_cluster::{assert_refused, assert_warns};
use crate::support::edited;
use crate::workload_objects::*;

const SLIM: &str = "gsoci.azurecr.io/giantswarm/llm-d-slim/";
const CONNECTIVITY: &str = "agent-platform-connectivity";

pub struct Registry {
    slice_values: Value,
    /// The name of a chart that cannot be had.
    lacks: &'static str,
    /// The content of each chart's preset file, if it is not to be a preset.
    not_a_preset: Option<&'static str>,
    asked: Vec<String>,
}

fn digest() -> String {
    format!("sha256:{}", "a".repeat(64))
}

impl Registry {
    pub fn new() -> Self {
        Self {
            slice_values: slice_chart_values("oci://example.io/charts"),
            lacks: "",
            not_a_preset: None,
            asked: Vec::new(),
        }
    }

    pub fn pull(&mut self, query: ChartQuery) -> PulledChart {
        let (name, range) = (
            query.url.as_str().rsplit('/').next().unwrap(),
            query.range.unwrap(),
        );
        self.asked.push(format!("{name} {range}"));
        let tags = [
            "0.7.7", "0.8.0", "0.8.3", "1.3.0", "1.4.0", "4.85.0", "4.120.0", "5.0.0",
        ];
        let Some(version) = range.select(tags).filter(|_| name != self.lacks) else {
            let why = Finding::error(Code::RegistryUnavailable, "", "it is down");
            return PulledChart::failed(query.url, why.into());
        };
        let values = if name == CONNECTIVITY {
            connectivity_chart_values()
        } else {
            self.slice_values.clone()
        };
        let files = vec![
            Source::new("values.yaml", values.to_string()),
            Source::new(
                format!("{}{name}.yaml", PulledChart::PRESETS),
                self.not_a_preset.map_or(preset(name, 13, 2), String::from),
            ),
        ];
        let resolved = ResolvedChart::new(
            version.clone(),
            digest().parse().unwrap(),
            version.to_string(),
        );
        PulledChart::new(query.url, resolved, files)
    }

    fn create(&mut self, it: &mut Installation, changes: Value) -> Result<CreateResult, Findings> {
        it.inputs.charts = Some(Vec::new());
        drive(it.creation(&call(changes)), |step| match step {
            Step::Pull(queries) => {
                Reply::Pulled(queries.into_iter().map(|query| self.pull(query)).collect())
            }
            step => it.reply_to(step),
        })
    }
}

pub fn pin(it: &Installation, release: &str) -> Value {
    it.management.get("OCIRepository", release)["spec"]["ref"].clone()
}

fn runtime(it: &Installation) -> Value {
    it.management.values(SLICE)["kserve-runtime-configs"]["kserve"]["llmisvcConfigs"].clone()
}

#[test]
fn a_new_release_gets_the_newest_in_its_range_by_digest_and_each_chart_is_pulled_once() {
    let (mut it, mut registry) = (Installation::new(), Registry::new());
    let result = registry.create(&mut it, json!({"cache": true})).unwrap();
    assert_eq!(
        registry.asked,
        [
            "gpu-node-pool >=0.8.0 <1.0.0",
            "gpu-operator 1.x",
            "agent-platform >=4.85.0 <5.0.0",
            "agent-platform-connectivity 4.120.0"
        ]
    );
    for (release, tag) in [
        (POOL, "0.8.3"),
        ("wc1-gpu-operator", "1.4.0"),
        (SLICE, "4.120.0"),
    ] {
        assert_eq!(pin(&it, release), json!({"tag": tag, "digest": digest()}));
    }
    assert!(
        result
            .plan
            .findings
            .iter()
            .all(|it| ![Code::Assumed, Code::NotSeen].contains(&it.code))
    );
    let fit = json!(result.preset_fit);
    assert_eq!(
        json!([
            fit["origin"],
            fit["presets"][0]["preset"],
            fit["presets"][0]["size"]
        ]),
        json!(["chart", CONNECTIVITY, "xlarge"])
    );
    assert_eq!(result.cache_claim.unwrap().price_per_month_usd, Some(25.04));
    assert!(registry.create(&mut it, json!({})).unwrap().plan.is_empty());
}

#[test]
fn a_version_that_is_named_or_runs_stays() {
    let (mut it, mut registry) = (Installation::with_pools(&["gpu-l4"]), Registry::new());
    registry.create(&mut it, json!({})).unwrap();
    assert_eq!(pin(&it, POOL), json!({"tag": "0.8.0", "digest": digest()}));
    assert_eq!(
        [pin(&it, SLICE), pin(&it, "wc1-gpu-operator")],
        [json!({"tag": "4.85.0"}), json!({"tag": "1.3.0"})]
    );

    let old = registry
        .create(&mut it, json!({"name": "gpu-old", "chartVersion": "0.7.7"}))
        .unwrap();
    assert_eq!(old.chart_version.as_str(), "0.7.7");
    assert!(old.prefetch_images.is_empty() && old.prefetch_note.unwrap().contains("too old"));
}

#[test]
fn the_runtime_is_slim_until_a_t4_pool_comes() {
    let (mut it, mut registry) = (Installation::new(), Registry::new());
    let first = registry.create(&mut it, json!({})).unwrap();
    let image = format!("{SLIM}llm-d-cuda:v0.8.0");
    assert_eq!(
        runtime(&it),
        json!({"imageRegistry": SLIM, "images": {"decode": {"main": image}}})
    );
    let prepulled = json!(["example.io/initializer:v1", image]);
    assert_eq!(
        it.management.values(SLICE)["modelServing"]["prepull"]["images"],
        prepulled
    );
    assert_eq!(json!(first.prefetch_images), prepulled);

    let full = json!(["example.io/initializer:v1", "example.io/full-runtime:v1"]);
    for (name, accelerator) in [("gpu-t4", "nvidia-t4"), ("gpu-l4-b", "nvidia-l4")] {
        let result = registry
            .create(&mut it, json!({"name": name, "accelerator": accelerator}))
            .unwrap();
        assert_eq!(
            (runtime(&it), json!(result.prefetch_images)),
            (Value::Null, full.clone())
        );
    }
}

#[test]
fn images_that_have_no_slim_twins_or_are_the_users_own_stay() {
    let elsewhere =
        json!({"kserve-runtime-configs.kserve.llmisvcConfigs.imageRegistry": "example.io/mine/"});
    let (mut it, mut registry) = (Installation::new(), Registry::new());
    registry.slice_values = edited(registry.slice_values, elsewhere.clone());
    assert_warns(
        &registry.create(&mut it, json!({})).unwrap().plan.findings,
        "assumed",
        "no known slim twins",
    );
    assert!(runtime(&it).is_null());

    let values = edited(it.management.values(SLICE).clone(), elsewhere);
    it.management
        .edit("HelmRelease", SLICE, json!({"spec.values": values}));
    assert_warns(
        &Registry::new()
            .create(&mut it, json!({}))
            .unwrap()
            .plan
            .findings,
        "assumed",
        "of its own",
    );
    assert_eq!(runtime(&it), json!({"imageRegistry": "example.io/mine/"}));
}

#[test]
fn a_chart_that_cannot_be_had_refuses_unless_only_presets_and_images_depend_on_it() {
    for (lacks, argument) in [
        ("gpu-node-pool", "chartVersion"),
        ("gpu-operator", "operatorVersion"),
        ("agent-platform", "servingVersion"),
    ] {
        let refusal = Registry {
            lacks,
            ..Registry::new()
        }
        .create(&mut Installation::new(), json!({}));
        assert_refused(
            refusal,
            "registry-unavailable",
            &format!("{argument}: it is down"),
        );
    }
    let mut registry = Registry {
        lacks: CONNECTIVITY,
        ..Registry::new()
    };
    let result = registry
        .create(
            &mut Installation::new(),
            json!({"accelerator": "nvidia-t4"}),
        )
        .unwrap();
    for note in [result.preset_fit.note, result.prefetch_note] {
        assert!(note.unwrap().contains("cannot be read: it is down"));
    }
}

#[test]
fn a_charts_preset_file_that_is_not_understood_is_said() {
    let fit_of = |content| {
        let mut registry = Registry::new();
        registry.not_a_preset = Some(content);
        let created = registry.create(&mut Installation::new(), json!({}));
        created.unwrap().preset_fit
    };
    let of_another_kind = fit_of("kind: Recipe");
    assert_eq!(of_another_kind.note.unwrap(), "the files hold no preset");
    let broken = fit_of("spec: [");
    assert!(broken.presets[0].size.is_none() && broken.presets[0].reason.is_some());
}
