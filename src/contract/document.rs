//! Checks values that someone wrote for Helm, typed as Helm types them.

use super::{AnyMap, Contract, GPU, Key, UNUSED_MAP_KEYS, UNUSED_TEXT_KEYS, Values, rules};
use crate::findings::{Code, Findings, is_credential};
use crate::names::ChartVersion;
use crate::record::{Dialect, Reader};
use crate::yaml::{At, Node, Origin, Source, child_path};

/// Checks a bare values file against the contract of one chart version.
///
/// Several documents in the file are merged in order, as Helm merges them. Bare scalars have the types that Helm
/// gives them, so `branch: 570` is an error here.
pub fn check_values(source: &Source, chart_version: &ChartVersion) -> Findings {
    read_values_file(source, chart_version).1
}

/// The file's merged documents, if it has any, and what [`check_values`] finds in them.
pub(crate) fn read_values_file(source: &Source, chart_version: &ChartVersion) -> (Option<Node>, Findings) {
    let mut findings = Findings::default();
    let document = findings.parse(source, 0).into_iter().reduce(|under, over| under.merged(&over));
    if let Some(document) = &document {
        let contract = Contract::of(Some(chart_version));
        findings.append(read_values(document, &contract, Dialect::MANIFEST).1.located(document));
        rules::check_chart_version(&contract, "", &mut findings);
    }
    (document, findings.finished(std::slice::from_ref(source)))
}

/// Reads and checks a values document. Paths start at its root.
pub(crate) fn read_values(document: &Node, contract: &Contract, dialect: Dialect) -> (Option<Values>, Findings) {
    let tolerates: fn(&str, bool) -> bool = match (contract.is_beyond_knowledge(), contract.may_be_fork) {
        (true, _) => |_, _| true,
        (false, true) => |_, is_slip| !is_slip,
        // The chart's schema leaves `cluster` open.
        (false, false) => |path, is_slip| path == "cluster" && !is_slip,
    };
    let mut reader = Reader::new(Dialect { tolerates, ..dialect });
    UNUSED_TEXT_KEYS.iter().for_each(|key| _ = reader.read_at::<String>(document, key));
    UNUSED_MAP_KEYS.iter().for_each(|key| _ = reader.read_at::<AnyMap>(document, key));
    let used = document.with_keys(|key| !UNUSED_TEXT_KEYS.contains(&key) && !UNUSED_MAP_KEYS.contains(&key));
    let values: Option<Values> = reader.read(&used, &At::ROOT);

    let gpu_limit = child_path(Key::MaxSize.path(), GPU);
    if document.at(&gpu_limit).is_some_and(|limit| limit.text().is_some_and(|text| text.parse::<u64>().is_ok())) {
        reader.read_at::<String>(document, &gpu_limit);
    }
    let mut findings = reader.findings;
    check_nulls(&used, &At::ROOT, &gpu_limit, &mut findings);
    if let Some(values) = &values {
        rules::check_cluster(values.cluster(), dialect.partial, &mut findings);
        rules::check_pool(values, contract, &mut findings);
        check_by_hand(document, values, contract, &mut findings);
    }
    (values, findings)
}

fn check_nulls(node: &Node, at: &At<'_>, gpu_limit: &str, findings: &mut Findings) {
    // What stands among credentials may be one, so no path leads into them.
    for entry in node.entries().iter().filter(|entry| !is_credential(&entry.key, None) && !entry.key.contains(':')) {
        let at = At::Key(at, &entry.key);
        if !entry.value.is_null() {
            check_nulls(&entry.value, &at, gpu_limit, findings);
            continue;
        }
        let finding = match at.to_string() {
            path if path == gpu_limit || path == Key::MaxSize.path() => findings.error(
                Code::ExplicitNull,
                path,
                "null removes the GPU limit, so the pool could grow without end",
            ),
            path if path == Key::Sizes.path() => findings.error(Code::ExplicitNull, path, "null sizes fail the render"),
            path => {
                let message = "null removes the chart's default, unless a client-side apply drops the null first";
                findings.warning(Code::ExplicitNull, path, message)
            }
        };
        finding.help("give a value, or leave the key out");
    }
}

/// Slips that composed values never have.
fn check_by_hand(document: &Node, values: &Values, contract: &Contract, findings: &mut Findings) {
    let limits = document.at(Key::MaxSize.path()).filter(|limits| !limits.entries().is_empty());
    if let (Some(None), Some(gpus)) = (limits.map(|limits| limits.get(GPU)), contract.default_number(Key::MaxSize)) {
        let message = format!("these limits are merged with the default, so the limit of {gpus} GPUs remains");
        findings.warning(Code::DoubtfulValue, Key::MaxSize.path(), message).help(format!("set `{GPU}` as well"));
    }
    let credentials = values.cluster().credential_paths();
    for path in credentials.filter(|path| document.at(path).is_some_and(|node| node.span.origin != Origin::Secret)) {
        findings
            .warning(Code::CredentialExposed, path, "a credential stands in plain values")
            .help("move it into a Secret that `valuesFrom` names");
    }
}
