//! Reads ServingPresets: bare, or in the ConfigMaps that publish them.

use super::needs::ModelNeeds;
use crate::base::decode::{Decoder, Dialect, Required, UnknownKeys, report_missing};
use crate::base::findings::{Code, Draft, Report};
use crate::base::kubernetes::Kind;
use crate::base::yaml::{At, Node, Path, Source, Span, parse};
use crate::rules::manifest::{ConfigMapView, Manifest, View};

const KIND: &str = "ServingPreset";
pub(crate) const PUBLISHED_LABEL: &str = "agent-platform.giantswarm.io/serving-preset";
const NAME_LABEL: &str = "agent-platform.giantswarm.io/preset";
const KEY: &str = "preset.yaml";
const WEIGHTS: &str = "spec.requirements.weightsGiB";

pub(super) struct Preset {
    pub name: String,
    pub display_name: Option<String>,
    pub model: Option<String>,
    /// What it needs, or why that cannot be read.
    pub needs: Result<ModelNeeds, String>,
    pub span: Span,
}

impl Preset {
    pub fn bare(name: &str, needs: Result<ModelNeeds, String>, span: Span) -> Self {
        Self {
            name: name.into(),
            display_name: None,
            model: None,
            needs,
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
    let weights = document.property(WEIGHTS);
    let needs = ModelNeeds {
        weights_gib: Required::or_unset(weights.check(&mut decoder)),
        overhead_gib: document
            .property("spec.requirements.overheadGiB")
            .check(&mut decoder)
            .into(),
        gpus: document
            .property("spec.resources.gpus")
            .check(&mut decoder)
            .into(),
        cpu: document
            .property("spec.resources.requests.cpu")
            .check(&mut decoder)
            .into(),
        memory: document
            .property("spec.resources.requests.memory")
            .check(&mut decoder)
            .into(),
        min_compute_capability: document
            .property("spec.requirements.minComputeCapability")
            .check(&mut decoder)
            .into(),
    };
    check_blocks(document, &mut decoder);
    if !weights.is_set() {
        report_missing::<String>("weightsGiB", &weights.at(), &mut decoder);
    } else if let (true, Err(invalid)) = (decoder.report.is_empty(), needs.check()) {
        invalid.report(weights.path(), &mut decoder.report);
    }
    let faults = decoder.report;
    if faults.has_errors() {
        return Preset::unreadable(name, faults.located(document).drafts().to_vec(), report);
    }
    Preset {
        display_name: text("spec.displayName").map(String::from),
        model: text("spec.model.id").map(String::from),
        ..Preset::bare(name, Ok(needs), document.span)
    }
}

/// A preset may have many other keys. But a demand under a misspelt key, or in a block that is no
/// map, would count as no demand.
fn check_blocks(document: &Node, decoder: &mut Decoder) {
    let blocks: [(&str, &[&str]); 4] = [
        ("spec", &["requirements", "resources"]),
        (
            "spec.requirements",
            &["weightsGiB", "overheadGiB", "minComputeCapability"],
        ),
        ("spec.resources", &["gpus", "requests"]),
        ("spec.resources.requests", &["cpu", "memory"]),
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
