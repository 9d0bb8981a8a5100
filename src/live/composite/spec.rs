//! Reads the request in a composite, and refuses what a composite cannot hold.

use crate::base::decode::Field;
use crate::base::findings::{Code, Report};
use crate::base::yaml::{EXACT_IN_A_FLOAT, Node, Path};
use crate::model::contract::{Prices, Proxy};
use crate::model::names::ProxyUrl;
use crate::model::request::{Cluster, Request};
use crate::rules::check::{Claims, Known, read_request};
use crate::rules::manifest::{FoundRelease, Manifest};

/// The findings' paths start below `spec`. With an error, the request may hold placeholders.
pub(super) fn request_of(composite: &Manifest, prices: &Prices) -> (Option<Request>, Report) {
    let spec = composite.request_of_composite();
    let mut claims = Claims::among(&[], prices, &Known::default());
    let (request, mut report) = read_request(&spec, &mut claims);
    refuse_large_numbers(&spec, Path::ROOT, &mut report);
    if let Some(cluster) = request.as_ref().map(Request::cluster) {
        refuse_credentials(cluster, &mut report);
        check_namespace(composite, cluster, &mut report);
        if cluster.uid.is_given() {
            let message = "the composite owns its objects, so the Cluster cannot";
            report
                .error(Code::Conflict, "cluster.uid", message)
                .help("remove it, and make the Cluster an owner of the composite");
        }
    }
    (request, report)
}

/// Crossplane hands every number over as a float, so such a one may have been rounded already.
fn refuse_large_numbers(node: &Node, path: Path, report: &mut Report) {
    let number = node.text().and_then(|_| node.to_value().as_f64());
    if number.is_some_and(|it| it.abs() >= EXACT_IN_A_FLOAT as f64) {
        let message = "Crossplane rounds a number of this size";
        report
            .error(Code::OutOfRange, path.clone(), message)
            .help("put each number from 2^53 on in double quotes");
    }
    for (index, item) in node.items().iter().enumerate() {
        refuse_large_numbers(item, path.index(index), report);
    }
    for entry in node.entries() {
        refuse_large_numbers(&entry.value, path.key(&entry.key), report);
    }
}

/// The code is one that no request can allow, since no Secret is composed.
fn refuse_credentials(cluster: &Cluster, report: &mut Report) {
    let has_login = |url: fn(&Proxy) -> Option<&ProxyUrl>| {
        let url = cluster.proxy().and_then(url);
        url.is_some_and(ProxyUrl::has_credential)
    };
    let places = [
        (
            "registryCredentials",
            cluster.registry_credentials.is_given(),
        ),
        ("proxy.httpProxy", has_login(Proxy::http_proxy)),
        ("proxy.httpsProxy", has_login(Proxy::https_proxy)),
    ];
    for (place, _) in places.into_iter().filter(|(_, is_login)| *is_login) {
        let message = "a composite holds no login, since whoever reads it would see that";
        report
            .error(
                Code::InvalidValue,
                Path::from("cluster").join(place),
                message,
            )
            .help("keep it in a Secret of your own, and name that in each pool's `valuesFrom`");
    }
}

/// Crossplane puts the objects into the composite's namespace, whichever they name.
fn check_namespace(composite: &Manifest, cluster: &Cluster, report: &mut Report) {
    let (path, is_sound) = match cluster.namespace.is_given() {
        true => ("cluster.namespace", cluster.namespace.get().is_some()),
        false => ("cluster.organization", cluster.organization.get().is_some()),
    };
    let wanted = cluster.effective_namespace();
    let own = composite.namespace();
    if let Some(own) = own.filter(|own| is_sound && *own != wanted.as_str()) {
        let message = format!("the cluster lies in {wanted}, and the composite in {own}");
        report
            .error(Code::Conflict, path, message)
            .help("put the composite into its Cluster's namespace");
    }
}

/// Each of a request's composed releases, with the path of its block. Both are in one order.
pub(super) fn with_places<'a>(
    releases: &'a [FoundRelease],
    request: &Request,
) -> impl Iterator<Item = (&'a FoundRelease, Path)> {
    let places = request.releases().into_iter().map(|it| it.path());
    releases.iter().zip(places)
}
