//! The two issuers that serving needs: of users' tokens, and of its gateway's certificate.

use super::access::Workload;
use crate::base::decode::Field;
use crate::base::findings::{Code, Report};
use crate::base::kubernetes::Kind;
use crate::live::observed::{ClusterState, Stop, cluster_values_if_readable};
use crate::live::views::{ClusterIssuerView, DefinitionView};
use crate::model::request::{Cluster, Identity, Serving};
use crate::rules::manifest::ClusterChartValues;

/// model-manager calls a workload cluster with the user's own token.
pub(crate) fn check_trust(
    state: &ClusterState<'_>,
    identity: &Identity,
    report: &mut Report,
) -> Result<(), Stop> {
    let mut gaps = Report::default();
    let values = cluster_values_if_readable(state, &mut gaps)?;
    let (issuer, client) = (identity.issuer_url(), identity.client_id());
    if values
        .as_ref()
        .is_some_and(|it| it.trusts(issuer.as_str(), client.as_str()))
    {
        return Ok(());
    }
    let is_certain = values.is_some() && gaps.is_empty();
    let message = format!(
        "{} the cluster does not trust {issuer} for the serving identity's client, so \
         model-manager cannot act there for a user",
        if is_certain {
            "going by its values,"
        } else {
            "as far as its values were seen,"
        }
    );
    let oidc = ClusterChartValues::OIDC;
    report
        .error(Code::IssuerNotTrusted, "cluster", message)
        .help(format!(
            "add that issuer and client under `{oidc}`, which rolls the control plane"
        ))
        .warn_only_if(!is_certain);
    Ok(())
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
    let domain = serving.domain.text().map(String::from);
    let host = format!("models.{}", domain.unwrap_or_else(|| cluster.domain()));
    let (fault, is_uncertain) = match workload.get::<ClusterIssuerView>(name)? {
        Ok(Some(issuer)) if issuer.may_issue_for(&host) => return Ok(()),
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
        .help("fix the issuer, or do without serving")
        .warn_only_if(is_uncertain);
    Ok(())
}

fn lacks_cert_manager(workload: Workload<'_>) -> Result<bool, Stop> {
    let definition = workload.get::<DefinitionView>(&Kind::ClusterIssuer.definition())?;
    Ok(matches!(definition, Ok(None)))
}
