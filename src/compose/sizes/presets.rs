//! Reads ServingPresets: bare, or in the ConfigMaps that publish them.

use super::demand::Demand;
use super::needs::{ModelGpus, ModelNeeds};
use super::vllm_arguments::VllmArguments;
use crate::base::decode::{Decoder, Dialect, List, Optional, UnknownKeys, report_missing};
use crate::base::findings::{Code, Draft, Report};
use crate::base::kubernetes::Kind;
use crate::base::yaml::{At, Node, Path, Source, Span, parse};
use crate::model::names::Amount;
use crate::rules::manifest::{ConfigMapView, Manifest, View};

const KIND: &str = "ServingPreset";
pub(crate) const PUBLISHED_LABEL: &str = "agent-platform.giantswarm.io/serving-preset";
const NAME_LABEL: &str = "agent-platform.giantswarm.io/preset";
const KEY: &str = "preset.yaml";
const WEIGHTS: &str = "spec.requirements.weightsGiB";
const ARGUMENTS: &str = "spec.args";
/// What cluster-manager and model-manager take for a preset that states none.
const DEFAULT_OVERHEAD_GIB: f64 = 30.0;

pub(super) struct Preset {
    pub name: String,
    pub display_name: Option<String>,
    pub model: Option<String>,
    /// What it needs, or why that cannot be read.
    pub demand: Result<Demand, String>,
    pub span: Span,
}

impl Preset {
    fn bare(name: &str, demand: Result<Demand, String>, span: Span) -> Self {
        Self {
            name: name.into(),
            display_name: None,
            model: None,
            demand,
            span,
        }
    }

    /// Its faults are only warnings, since the other presets still have an answer.
    fn unreadable(name: &str, faults: Vec<Draft>, report: &mut Report) -> Self {
        let mut reasons = Vec::new();
        for fault in faults {
            reasons.push(if fault.path.is_root() {
                fault.message.clone()
            } else {
                format!("{}: {}", fault.path, fault.message)
            });
            report.push(fault).lower();
        }
        Self::bare(
            name,
            Err(format!("it cannot be read: {}", reasons.join("; "))),
            Span::NOWHERE,
        )
    }
}

pub(super) fn read_presets(sources: &[Source], report: &mut Report) -> Vec<Preset> {
    let mut presets = Vec::new();
    for (file, source) in sources.iter().enumerate() {
        let (name, before) = (stem(source.name()), presets.len());
        match source.documents(file) {
            Ok(documents) => {
                for object in documents
                    .into_iter()
                    .flat_map(|document| Manifest::new(document).flattened())
                {
                    presets.extend(preset_in(object, name, report));
                }
            }
            Err(error) => presets.push(Preset::unreadable(name, vec![error.into()], report)),
        }
        if presets.len() == before && !source.is_discovered() {
            report
                .warning(Code::EmptyInput, Path::ROOT, "the file holds no preset")
                .help(format!(
                    "give a {KIND}, or a ConfigMap with the key `{KEY}`"
                ))
                .at(Span::of_file(file));
        }
    }
    presets
}

fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn preset_in(object: Manifest, file_stem: &str, report: &mut Report) -> Option<Preset> {
    if object.has_kind(Kind::ConfigMap) {
        return published(&ConfigMapView::of(object), file_stem, report);
    }
    let is_preset = object.kind_name() == Some(KIND) || object.node.at(WEIGHTS).is_some();
    is_preset.then(|| read_preset(&object.node, file_stem, report))
}

fn published(config_map: &ConfigMapView, file_stem: &str, report: &mut Report) -> Option<Preset> {
    let name = config_map
        .label(NAME_LABEL)
        .or(config_map.name())
        .unwrap_or(file_stem);
    let content = config_map.content(KEY);
    if content.is_none() && config_map.label(PUBLISHED_LABEL) != Some("true") {
        return None;
    }
    let (text, span) = content.map_or((String::new(), config_map.node.span), |it| {
        (it.text, it.span)
    });
    let mut fault = match parse(&text, Span::default()).map(|it| it.into_iter().next()) {
        Ok(Some(document)) => return Some(read_preset(&document.embedded_at(span), name, report)),
        Ok(None) => Draft::error(
            Code::MissingKey,
            Path::ROOT,
            format!("the ConfigMap has no `{KEY}`"),
        ),
        Err(error) => error.into(),
    };
    fault.at(span);
    Some(Preset::unreadable(name, vec![fault], report))
}

fn read_preset(document: &Node, fallback_name: &str, report: &mut Report) -> Preset {
    let text = |path| document.property::<String>(path).non_empty();
    let name = text("metadata.name").unwrap_or(fallback_name);
    // A preset may write a quantity as a number.
    let mut decoder = Decoder::new(Dialect::REQUEST);
    let demand = read_demand(document, &mut decoder);
    let faults = decoder.report;
    match demand.filter(|_| !faults.has_errors()) {
        Some(demand) => Preset {
            display_name: text("spec.displayName").map(String::from),
            model: text("spec.model.id").map(String::from),
            ..Preset::bare(name, Ok(demand), document.span)
        },
        None => Preset::unreadable(name, faults.located(document).drafts().to_vec(), report),
    }
}

fn read_demand(document: &Node, decoder: &mut Decoder) -> Option<Demand> {
    let overhead = decoder.decode_at(document, "spec.requirements.overheadGiB");
    let gpus = decoder.decode_at(document, "spec.resources.gpus");
    let needs = ModelNeeds {
        weights_gib: decoder.decode_at(document, WEIGHTS).into(),
        context: Optional::Unset,
        overhead_gib: overhead.or(Amount::new(DEFAULT_OVERHEAD_GIB).ok()).into(),
        gpus: gpus.unwrap_or(ModelGpus::constant::<1>()).into(),
        cpu: decoder
            .decode_at(document, "spec.resources.requests.cpu")
            .into(),
        memory: decoder
            .decode_at(document, "spec.resources.requests.memory")
            .into(),
        min_compute_capability: decoder
            .decode_at(document, "spec.requirements.minComputeCapability")
            .into(),
    };
    let storage = decoder.decode_at(document, "spec.resources.requests.ephemeral-storage");
    let arguments = read_arguments(document, decoder);
    check_blocks(document, decoder);
    if document.at(WEIGHTS).is_none() {
        report_missing::<String>("weightsGiB", &At::Start(WEIGHTS), decoder);
    }
    if decoder.report.has_errors() {
        return None;
    }
    let mut faults = Report::default();
    let demand = needs.demand(None, &mut faults);
    decoder.report.append(faults.rebased(|_| WEIGHTS.into()));
    let mut demand = Demand { storage, ..demand? };
    if let Err(invalid) = arguments.apply_to(&mut demand) {
        invalid.report(ARGUMENTS, &mut decoder.report);
    }
    Some(demand)
}

fn read_arguments(document: &Node, decoder: &mut Decoder) -> VllmArguments {
    let items: Option<List<String>> = decoder.decode_at(document, ARGUMENTS);
    VllmArguments::new(
        items
            .iter()
            .flat_map(|list| &list.items)
            .map(String::as_str),
    )
}

/// A preset may have many other keys. But a demand under a misspelt key, or in a block that is no
/// map, would count as no demand.
fn check_blocks(document: &Node, decoder: &mut Decoder) {
    let blocks: [(&str, &[&str]); 4] = [
        ("spec", &["args", "requirements", "resources"]),
        (
            "spec.requirements",
            &["weightsGiB", "overheadGiB", "minComputeCapability"],
        ),
        ("spec.resources", &["gpus", "requests"]),
        (
            "spec.resources.requests",
            &["cpu", "memory", "ephemeral-storage"],
        ),
    ];
    decoder.dialect.unknown_keys = UnknownKeys::AllowedUnlessMisspelt;
    for (block, known) in blocks {
        let at = At::Start(block);
        if let Some(entries) = document.at(block).and_then(|it| decoder.entries(it, &at)) {
            decoder.unknown_keys(entries, &at, known, None);
        }
    }
    decoder.report.retain(Draft::is_error);
}
