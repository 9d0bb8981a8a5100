//! Takes a cluster's facts from a request file.

use super::snapshot::{merge, without_credentials};
use crate::base::decode::Optional;
use crate::base::findings::{Code, Findings, Report};
use crate::base::yaml::{Node, Path, Source};
use crate::live::Facts;
use crate::model::request::Request;
use crate::rules::check::decode_request;

/// Reads the facts of one cluster from its request, such as a snapshot. The `cluster` block is
/// enough. Credentials are taken out, and the region and the image for new pools are filled in
/// from the pools.
///
/// # Errors
///
/// It is refused for a faulty key or value, and if the file is about several clusters. What is
/// wrong between the values of a pool that exists does not keep another from being added.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::Source;
/// use gpu_pool_composer::live::read_facts;
///
/// let file = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
/// let facts = serde_json::to_value(read_facts(&file)?)?;
/// assert_eq!(facts["machineImage"], facts["pools"][0]["machineImage"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_facts(file: &Source) -> Result<Facts, Findings> {
    let mut whole: Option<Request> = None;
    let mut report = Report::default();
    report.parse_with(file, 0, |document, report| {
        let (request, faults) = decode_request(&document, |_| Report::default());
        match (request.filter(|_| !faults.has_errors()), &mut whole) {
            (None, _) => {}
            (first, None) => whole = first,
            (Some(part), Some(whole)) => add(whole, &part, &document, report),
        }
        report.append(faults);
    });
    let findings = report.finish(std::slice::from_ref(file));
    let Some(mut request) = whole.filter(|_| !findings.has_errors()) else {
        return Err(findings);
    };
    let had_credentials = without_credentials(&mut request, true);
    let mut facts = Facts::from(request);
    facts.known.has_credentials = Optional::from(had_credentials.then_some(true));
    facts.known.machine_image = facts.known.image_for_new_pools().cloned().into();
    facts.known.cluster.value.region = facts.known.region();
    Ok(facts)
}

/// An import gives several requests for a cluster whose pools disagree. Which of them is right
/// cannot be told here.
fn add(whole: &mut Request, part: &Request, document: &Node, report: &mut Report) {
    if part.cluster() == whole.cluster() {
        return merge(whole, part);
    }
    let message = "this request has another cluster, or other facts, than the first";
    report
        .error(Code::Conflict, "cluster", message)
        .help("give one of them")
        .at(document.locate(&Path::from("cluster")));
}
