//! Reads and checks whole requests.

use super::Known;
use super::claims::{Claim, Claimant, Claims, Scope};
use crate::base::decode::{Decoder, Dialect, Field, List};
use crate::base::findings::{Code, Findings, Remedy, Report, quoted};
use crate::base::yaml::{At, Node, Path, Source};
use crate::model::contract::Prices;
use crate::model::contract::rules::{WithUnseenValues, check_release_of_cluster};
use crate::model::names::ObjectName;
use crate::model::request::{Chart, Companion, Request, Role};
use crate::rules::disclosure::{Document, Masker};
use crate::rules::manifest::Manifest;

const POOLS: At<'static> = At::Start("pools");

impl Request {
    /// Reads the requests of a file, so that they can be changed before they are composed.
    ///
    /// Their warnings come from [`check`](Self::check), and from whatever is done with them. So do
    /// the errors that a call can [allow](crate::request::Allowance).
    ///
    /// # Errors
    ///
    /// Returns everything else that [`compose`](crate::compose()) would refuse.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::Source;
    /// use gpu_pool_composer::request::Request;
    ///
    /// let source = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
    /// let requests = Request::read(&source)?;
    /// assert_eq!(requests[0].pools()[0].name().as_str(), "gpu-l4");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read(source: &Source) -> Result<Vec<Self>, Findings> {
        let sources = std::slice::from_ref(source);
        let (requests, report) = read_requests(sources, &Known::default());
        if report.has_certain_errors() {
            return Err(report.finish(sources));
        }
        Ok(requests.into_iter().map(|(request, _)| request).collect())
    }

    /// Every error and warning that takes more than one field to see.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::contract::Size;
    /// use gpu_pool_composer::request::Request;
    /// use gpu_pool_composer::{Code, Source};
    ///
    /// let source = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
    /// let request = Request::read(&source)?.remove(0);
    /// let on_metal = request.pools()[0].clone().with_sizes([Size::Metal]);
    ///
    /// let findings = request.with_pools([on_metal]).check();
    /// assert_eq!(findings[0].code, Code::SizeNotInFamily);
    /// assert_eq!(findings[0].path, "pools[0].sizes[0]");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn check(&self) -> Findings {
        self.report().finish(&[])
    }

    /// The same, for a caller in this crate that has more to add.
    pub(crate) fn report(&self) -> Report {
        self.report_given(&Known::default())
    }

    pub(crate) fn report_given(&self, known: &Known) -> Report {
        check_request(
            self,
            None,
            &mut Claims::among(&[], &Prices::default(), known),
        )
    }
}

/// Checks requests whose names must not collide. Each draft says which request it is about.
pub(crate) fn check_together(requests: &[Request]) -> Report {
    let mut report = Report::in_order();
    for of_request in check_each(requests, &Known::default()) {
        report.append(of_request);
    }
    report
}

/// The same, with one report for each request.
pub(crate) fn check_each(requests: &[Request], known: &Known) -> Vec<Report> {
    let mut claims = Claims::among(&[], &Prices::default(), known);
    let check = |(index, request)| {
        let mut report = check_request(request, None, &mut claims).sorted();
        for draft in report.drafts_mut() {
            draft.request = Some(index);
        }
        report
    };
    requests.iter().enumerate().map(check).collect()
}

/// Every document of the sources as a request, faulty or not, beside its tree.
pub(crate) fn read_requests(sources: &[Source], known: &Known) -> (Vec<(Request, Node)>, Report) {
    let both = |request, document, _: &Report| (request, document);
    read_requests_with(sources, &Prices::default(), known, both)
}

/// Gives each request to `take` as soon as it is read, with its tree and its own findings.
pub(crate) fn read_requests_with<T>(
    sources: &[Source],
    prices: &Prices,
    known: &Known,
    mut take: impl FnMut(Request, Node, &Report) -> T,
) -> (Vec<T>, Report) {
    let mut results = Vec::new();
    let mut report = Report::default();
    let mut claims = Claims::among(sources, prices, known);
    for (file, source) in sources.iter().enumerate() {
        let of_file = report.parse_with(source, file, |document, report| {
            let (request, of_request) = read_request(&document, &mut claims);
            let result = request.map(|request| take(request, document, &of_request));
            report.append(of_request);
            result
        });
        results.extend(of_file.into_iter().flatten());
    }
    (results, report)
}

/// Decodes and checks one document. If the report has an error, the request may hold placeholders.
pub(crate) fn read_request(document: &Node, claims: &mut Claims<'_>) -> (Option<Request>, Report) {
    decode_request(document, |request| {
        check_request(request, Some(document), claims)
    })
}

/// The same, with other `rules` across fields.
pub(crate) fn decode_request(
    document: &Node,
    rules: impl FnOnce(&Request) -> Report,
) -> (Option<Request>, Report) {
    if let Some(refusal) = refuse_manifest(document) {
        return (None, refusal);
    }
    let mut decoder = Decoder::new(Dialect::REQUEST);
    let request: Option<Request> = decoder.decode(document, &At::ROOT);
    let mut report = decoder.report;
    if let Some(request) = &request {
        report.append(rules(request));
    }
    let masker = || Masker::of([(Document::Request, document)]);
    (request, Masker::apply(report.located(document), masker))
}

/// One finding says more than one for each of a manifest's keys would.
fn refuse_manifest(document: &Node) -> Option<Report> {
    let object = Manifest::new(document.clone());
    let kind = object
        .kind_name()
        .filter(|_| document.get("pools").is_none())?;
    let message = format!(
        "this is a manifest of kind {}, and not a request",
        quoted(kind)
    );
    let mut report = Report::default();
    report
        .error(Code::UnknownKey, Path::ROOT, message)
        .help("import the manifests, and work on the request that this gives")
        .remedy(Remedy::Import);
    Some(report.located(document))
}

fn check_request(request: &Request, document: Option<&Node>, claims: &mut Claims<'_>) -> Report {
    let mut report = Report::default();
    let (cluster, is_live) = (request.cluster(), claims.known.is_live);
    let has_companion = Companion::ALL
        .iter()
        .any(|companion| request.mentions(*companion));
    cluster.check(unseen_values(request), &mut report);
    if !request.pools.is_given() {
        report
            .error(Code::MissingKey, POOLS, "`pools` is required")
            .help("add a list `pools`");
    } else if request.pools.get().is_some_and(List::was_empty) && !(is_live && has_companion) {
        report
            .warning(Code::EmptyInput, POOLS, "the request has no pool")
            .help("add one to the list");
    }
    if let Some(version) = cluster.control_plane_version.get()
        && !request.pools().is_empty()
        && !is_live
    {
        check_release_of_cluster(
            version,
            &At::Start("cluster.controlPlaneVersion"),
            &mut report,
        );
    }
    let known = &claims.known;
    let neighbours = claims
        .neighbours
        .meet(request, &claims.root.0, is_live, &mut report);
    for (index, pool) in request.pools.indexed() {
        let is_in = |document: &Node| {
            !known.validated_places.is_empty()
                && known
                    .validated_places
                    .contains(&document.locate(&Path::from(POOLS.index(index))))
        };
        let is_validated =
            known.is_validated(Role::Pool, pool.chart().digest()) || document.is_some_and(is_in);
        let capacity = pool.check(
            index,
            cluster,
            &neighbours.surroundings,
            is_validated,
            &mut report,
        );
        neighbours
            .pools
            .extend(pool.name.text().map(String::from).zip(capacity));
    }
    if let Some(release) = request.release() {
        release.check(&mut report);
    }
    for &companion in Companion::ALL {
        let digest = request.chart_of(companion).and_then(Chart::digest);
        companion.check(
            request,
            known.is_validated(Role::Companion(companion), digest),
            &mut report,
        );
    }
    claim_names(request, document, claims, &mut report);
    report.name_subjects(|path| request.subject_at(path));
    report.allow(request.allow());
    report
}

fn unseen_values(request: &Request) -> WithUnseenValues {
    let pools = request.pools();
    match pools
        .iter()
        .filter(|pool| !pool.values_from().is_empty())
        .count()
    {
        referring if referring == pools.len() => WithUnseenValues::EveryPool,
        0 => WithUnseenValues::NoPool,
        _ => WithUnseenValues::SomePools,
    }
}

fn claim_names(
    request: &Request,
    document: Option<&Node>,
    claims: &mut Claims<'_>,
    report: &mut Report,
) {
    let Some(cluster) = request.cluster().name.get() else {
        return;
    };
    let namespace = request.cluster().effective_namespace();
    let mut claim = |name: ObjectName, at: &At<'_>| {
        let span = document
            .map(|document| document.locate(&Path::from(at)))
            .unwrap_or_default();
        let claim = Claim {
            claimant: Claimant::Request,
            cluster: Some(cluster.as_str().into()),
            management_cluster: request
                .cluster()
                .management_cluster
                .text()
                .map(String::from),
            root: claims.root.clone(),
            span,
        };
        claims.add(
            Scope::Namespace(namespace.as_str().into()),
            name.as_str(),
            claim,
            at,
            report,
        );
    };
    for (index, pool) in request.pools.indexed() {
        if let Some(name) = pool.name.get() {
            claim(name.within(cluster), &POOLS.index(index).key("name"));
        }
    }
    for &companion in Companion::ALL {
        if request.mentions(companion) {
            claim(companion.release_name(cluster), &At::Start(companion.key()));
        }
    }
}
