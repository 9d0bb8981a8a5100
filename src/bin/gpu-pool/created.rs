//! What `create` says beside its plan.

use gpu_pool_composer::live::{CacheClaim, CompanionState, CreateResult};
use gpu_pool_composer::sizes::Fit;

/// One line for each fact.
pub fn summary(result: &CreateResult) -> Vec<String> {
    let digest = result.chart_digest.as_ref().map(|it| format!("@{it}"));
    let mut lines = vec![
        format!(
            "chart {}{}; Kubernetes {} under a control plane of {}; image {}",
            result.chart_version,
            digest.unwrap_or_default(),
            result.kubernetes_version,
            result.control_plane_version,
            result.machine_image
        ),
        found("GPU operator", &result.gpu_operator),
        found("serving", &result.serving),
    ];
    lines.extend(result.cache_claim.as_ref().map(cache));
    let notes = [
        ("zones", &result.zones_note),
        ("no prefetch", &result.prefetch_note),
        ("presets", &result.preset_fit.note),
    ];
    for (topic, note) in notes {
        lines.extend(note.as_ref().map(|note| format!("{topic}: {note}")));
    }
    lines.extend(result.preset_fit.presets.iter().map(fit));
    lines
}

fn found(what: &str, state: &CompanionState) -> String {
    let grounds = match (&state.reason, state.evidence.first()) {
        (Some(reason), _) => format!(" ({reason})"),
        (None, Some(object)) => format!(" ({object})"),
        (None, None) => String::new(),
    };
    format!("{what} before this: {}{grounds}", state.status)
}

fn cache(claim: &CacheClaim) -> String {
    let price = claim
        .price_per_month_usd
        .map(|usd| format!("${usd:.2} a month"));
    let note = claim
        .price_note
        .as_ref()
        .map(|why| format!("no price, since {why}"));
    format!(
        "cache: claim {}, {}",
        claim.name,
        price.or(note).unwrap_or_default()
    )
}

fn fit(row: &Fit) -> String {
    let verdict = row.instance_type.as_ref().or(row.reason.as_ref());
    let note = row.note.as_ref().map(|note| format!("; {note}"));
    format!(
        "preset {}: {}{}",
        row.preset,
        verdict.map_or("", String::as_str),
        note.unwrap_or_default()
    )
}
