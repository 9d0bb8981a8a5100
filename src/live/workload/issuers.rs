//! The two issuers that serving needs: of users' tokens, and of its gateway's certificate.

use super::access::Workload;
use crate::base::decode::Field;
use crate::base::findings::{Code, Report, quoted};
use crate::base::kubernetes::Kind;
use crate::live::observed::{ClusterState, Stop, cluster_values_if_readable};
use crate::live::views::{ClusterIssuerView, DefinitionView};
use crate::model::request::{Cluster, Identity, Serving};
use crate::rules::manifest::ClusterChartValues;

/// model-manager calls a workload cluster with the user's own token. What counts is that token's
/// audience, which is not the client that the platform logs in with.
pub(crate) fn check_trust(
    state: &ClusterState<'_>,
    identity: &Identity,
    audience: &str,
    report: &mut Report,
) -> Result<(), Stop> {
    let mut gaps = Report::default();
    let values = cluster_values_if_readable(state, &mut gaps)?;
    let issuer = identity.issuer_url();
    if values
        .as_ref()
        .is_some_and(|it| it.trusts(issuer.as_str(), audience))
    {
        return Ok(());
    }
    let is_certain = values.is_some() && gaps.is_empty();
    let message = format!(
        "{} the cluster does not trust {issuer} for the audience {}, so \
         model-manager cannot act there for a user",
        if is_certain {
            "going by its values,"
        } else {
            "as far as its values were seen,"
        },
        quoted(audience)
    );
    let oidc = ClusterChartValues::OIDC;
    report
        .error(Code::IssuerNotTrusted, "cluster", message)
        .help(format!(
            "add both to the cluster's values under `{oidc}`, which rolls the control plane"
        ))
        .warn_only_if(!is_certain);
    Ok(())
}

/// The host at which models answer.
pub(crate) fn models_host(serving: &Serving, cluster: &Cluster) -> String {
    let domain = serving.domain.text().map(String::from);
    format!("models.{}", domain.unwrap_or_else(|| cluster.domain()))
}

/// Whether DNS would answer a challenge is not checked.
pub(crate) fn check_certificate_issuer(
    workload: Workload<'_>,
    serving: &Serving,
    cluster: &Cluster,
    report: &mut Report,
) -> Result<(), Stop> {
    if serving.tls_secret_name().is_some() {
        return Ok(());
    }
    let name = serving.certificate_issuer.text().unwrap_or(Serving::ISSUER);
    let is_host_known = serving.domain().is_some() || cluster.base_domain.get().is_some();
    let host = models_host(serving, cluster);
    let (fault, is_uncertain) = match workload.get::<ClusterIssuerView>(name)? {
        Ok(Some(issuer)) if !is_host_known || issuer.may_issue_for(&host) => return Ok(()),
        Ok(Some(_)) => ("has no solver that selects it", false),
        // An installation without cert-manager gets its certificates in some other way.
        Ok(None) => (
            "does not exist",
            cluster.is_management_cluster() && lacks_cert_manager(workload)?,
        ),
        Err(unread) => {
            workload.warn(&unread, "serving", "the certificate is unchecked", report);
            return Ok(());
        }
    };
    let message = format!("{host} would get no certificate: ClusterIssuer {name} {fault}");
    report
        .error(Code::NoCertificate, "serving", message)
        .help("fix the issuer")
        .warn_only_if(is_uncertain);
    Ok(())
}

fn lacks_cert_manager(workload: Workload<'_>) -> Result<bool, Stop> {
    let definition = workload.get::<DefinitionView>(&Kind::ClusterIssuer.definition())?;
    Ok(matches!(definition, Ok(None)))
}
