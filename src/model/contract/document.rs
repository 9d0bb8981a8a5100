//! Checks values that someone wrote for Helm, with the types that Helm gives them.

use super::rules::WithUnseenValues;
use super::{
    AnyMap, Contract, GPU, Key, Surroundings, UNUSED_MAP_KEYS, UNUSED_TEXT_KEYS, Values, rules,
};
use crate::base::decode::{Decode, Decoder, Dialect, Outline, UnknownKeys};
use crate::base::findings::{Code, Findings, Report};
use crate::base::yaml::{At, Node, Origin, Path, Source};
use crate::model::names::ChartVersion;

/// The chart's schema takes any key in this block.
const OPEN_BLOCK: &str = "cluster";

/// Checks a bare values file against the contract of one chart version.
///
/// Several documents in the file are merged in order, as Helm merges them. Bare scalars have the
/// types that Helm gives them, so `branch: 570` is an error here.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::contract::check_values;
/// use gpu_pool_composer::{Code, Source};
///
/// let values = "
/// cluster: {name: wc1, organization: acme, baseDomain: example.io, managementCluster: gazelle}
/// pool:
///   name: gpu-l4
///   kubernetesVersion: 1.34.10
///   machineImage: flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs
///   zones: [eu-central-1a]
/// ";
/// let source = Source::new("values.yaml", values);
///
/// assert!(check_values(&source, &"0.8.0".parse()?).is_empty());
/// let on_old_chart = check_values(&source, &"0.4.1".parse()?);
/// assert!(on_old_chart.iter().any(|finding| finding.code == Code::KeyNotInChart));
/// # Ok::<(), gpu_pool_composer::InvalidValue>(())
/// ```
pub fn check_values(source: &Source, chart_version: &ChartVersion) -> Findings {
    let (_, report) = read_values_file(source, &Contract::of(Some(chart_version)));
    report.finish(std::slice::from_ref(source))
}

/// The file's merged documents, if it has any, and what [`check_values`] finds in them.
pub(crate) fn read_values_file(source: &Source, contract: &Contract) -> (Option<Node>, Report) {
    let mut report = Report::default();
    let document = report
        .parse(source, 0)
        .into_iter()
        .reduce(|under, over| under.merged(&over));
    if let Some(document) = &document {
        let (_, faults) = read_values(document, contract, Dialect::MANIFEST);
        report.append(faults.located(document));
        let after = document.text_at(Key::ConsolidateAfter.path());
        rules::check_chart_version(contract, after, &At::ROOT, &mut report);
    }
    (document, report)
}

/// Decodes and checks a values document. The paths in the report start at its root.
pub(crate) fn read_values(
    document: &Node,
    contract: &Contract,
    dialect: Dialect,
) -> (Option<Values>, Report) {
    read_values_in(&Surroundings::default(), document, contract, dialect)
}

/// The same for a pool whose cluster is known.
pub(crate) fn read_values_in(
    surroundings: &Surroundings,
    document: &Node,
    contract: &Contract,
    dialect: Dialect,
) -> (Option<Values>, Report) {
    let mut decoder = Decoder::new(Dialect {
        unknown_keys: unknown_keys_of(contract),
        has_schema_outside: contract.is_validated.then_some(OPEN_BLOCK),
        ..dialect
    });
    for key in UNUSED_TEXT_KEYS {
        decoder.decode_at::<String>(document, key);
    }
    for key in UNUSED_MAP_KEYS {
        decoder.decode_at::<AnyMap>(document, key);
    }
    let used = document
        .with_keys(|key| !UNUSED_TEXT_KEYS.contains(&key) && !UNUSED_MAP_KEYS.contains(&key));
    let values: Option<Values> = decoder.decode(&used, &At::ROOT);
    require_gpu_limit_as_text(document, &mut decoder);

    let mut report = decoder.report;
    check_nulls(&used, Values::OUTLINE, &At::ROOT, &mut report);
    if let Some(values) = &values {
        let unseen = if dialect.is_partial {
            WithUnseenValues::EveryPool
        } else {
            WithUnseenValues::NoPool
        };
        rules::check_cluster(values.cluster(), unseen, &mut report);
        rules::check_pool(values, contract, surroundings, &mut report);
        rules::check_release_of_pool(values.pool(), &mut report);
        warn_of_remaining_gpu_limit(document, contract, &mut report);
        warn_of_plain_credentials(document, values, &mut report);
    }
    (values, report)
}

fn unknown_keys_of(contract: &Contract) -> UnknownKeys {
    if contract.is_unknown() {
        UnknownKeys::Allowed
    } else if contract.may_be_fork {
        UnknownKeys::AllowedUnlessMisspelt
    } else {
        UnknownKeys::AllowedIn(OPEN_BLOCK)
    }
}

/// Any other limit may be a number, but the chart's schema wants this one in quotes.
fn require_gpu_limit_as_text(document: &Node, decoder: &mut Decoder) {
    let limits = At::Start(Key::MaxSize.path());
    if let Some(limit) = document.at(&Key::gpu_limit())
        && limit.text().is_some_and(|text| text.parse::<u64>().is_ok())
    {
        decoder.decode::<String>(limit, &limits.key(GPU));
    }
}

fn check_nulls(node: &Node, outline: Outline, at: &At<'_>, report: &mut Report) {
    for entry in node.entries() {
        let outline = outline.at(&[&entry.key]);
        // A key among the credentials may itself be one, so no path leads there.
        if outline.is_all_credentials() || entry.key.contains(':') {
            continue;
        }
        let at = at.key(&entry.key);
        if entry.value.is_null() {
            report_null(at.into(), report);
        } else {
            check_nulls(&entry.value, outline, &at, report);
        }
    }
}

fn report_null(path: Path, report: &mut Report) {
    let draft = if path == Key::gpu_limit() || path.is(Key::MaxSize.path()) {
        report.error(
            Code::ExplicitNull,
            path,
            "null removes the GPU limit, so the pool could grow without end",
        )
    } else if path.is(Key::Sizes.path()) {
        report.error(
            Code::ExplicitNull,
            path,
            "the chart cannot be rendered with null for its sizes",
        )
    } else {
        let message =
            "null removes the chart's default, unless Pulumi or a client-side apply drops it first";
        report.warning(Code::ExplicitNull, path, message)
    };
    draft.help("give a value, or leave it out");
}

fn warn_of_remaining_gpu_limit(document: &Node, contract: &Contract, report: &mut Report) {
    if let Some(limits) = document.at(Key::MaxSize.path())
        && !limits.entries().is_empty()
        && limits.get(GPU).is_none()
        && let Some(gpus) = contract.default_number(Key::MaxSize)
    {
        let message = format!(
            "these limits are merged with the default, so the limit of {gpus} GPUs remains"
        );
        report
            .warning(Code::DoubtfulValue, Key::MaxSize.path(), message)
            .help(format!("set `{GPU}` as well"));
    }
}

fn warn_of_plain_credentials(document: &Node, values: &Values, report: &mut Report) {
    for key in values.cluster().keys_with_credentials() {
        if document
            .at(key.path())
            .is_some_and(|node| node.span.origin != Origin::Secret)
        {
            report
                .warning(
                    Code::CredentialExposed,
                    key.path(),
                    "a credential stands in plain values",
                )
                .help("move it into a Secret that `valuesFrom` names");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_schema_takes_the_place_of_a_warning_about_an_unknown_key_but_not_of_an_error() {
        let are_errors = |values: &str, may_be_fork, is_validated| {
            let mut contract = Contract::of(Some(&ChartVersion::newest_known()));
            (contract.may_be_fork, contract.is_validated) = (may_be_fork, is_validated);
            let (_, report) = read_values_file(&Source::new("values.yaml", values), &contract);
            let drafts = report.drafts().iter();
            let unknown = drafts.filter(|draft| draft.code == Code::UnknownKey);
            Vec::from_iter(unknown.map(|draft| draft.is_error()))
        };
        let (new, misspelt) = ("pool: {hugePages: 1}", "pool: {zoens: [a]}");

        assert_eq!(are_errors(new, true, false), [false]);
        assert!(are_errors(new, true, true).is_empty());
        assert_eq!(are_errors(new, false, true), [true]);
        assert_eq!(are_errors(misspelt, true, true), [true]);
        assert_eq!(are_errors("cluster: {hugePages: 1}", true, true), [false]);
    }
}
