//! What `delete` does where it finds no Cluster, which may as well be a mistyped namespace.

use crate::base::findings::{Code, list};
use crate::base::yaml::Path;
use crate::live::guards::Owner;
use crate::live::observed::{Observations, Observed, Stop};
use crate::live::shared::{Backend, find_backends};
use crate::live::writes::Decision;
use crate::live::{LiveOptions, Target};
use crate::model::names::organization_of;
use crate::rules::manifest::ClusterView;

/// The Clusters in other namespaces that have the target's name. `None` if the account may not look.
pub(super) struct ClustersElsewhere(Option<Vec<ClusterView>>);

impl ClustersElsewhere {
    pub fn of(target: &Target, seen: &Observations) -> Result<Self, Stop> {
        let mut clusters = match seen.list::<ClusterView>(None)? {
            Observed::Found(clusters) => clusters,
            Observed::Absent => Vec::new(),
            Observed::Forbidden(_) => return Ok(Self(None)),
        };
        clusters.retain(|cluster| cluster.name() == Some(target.cluster.as_str()));
        Ok(Self(Some(clusters)))
    }

    /// The backend lies in another namespace than its cluster, so it is not deleted with it.
    pub fn remove_orphaned_backends(
        &self,
        target: &Target,
        options: &LiveOptions,
        seen: &Observations,
        decision: &mut Decision,
    ) -> Result<(), Stop> {
        let owner = Owner {
            cluster: &target.cluster,
            manager: options.manager(),
            seen,
        };
        let named = target.namespace.as_ref();
        let organization = named.and_then(|namespace| organization_of(namespace.as_str()));
        let backends = find_backends(seen, &target.cluster, organization, options)?;
        for backend in backends.or_refuse()?.unwrap_or_default() {
            if owner.owns(&backend.0) && self.is_orphaned(&backend, organization) {
                decision.remove(&backend.0);
            }
        }
        if self.0.is_none() && !decision.writes_nothing() {
            let message = format!(
                "the account may not search other namespaces, so cluster {} is taken to have been \
                 in its organization's",
                target.cluster
            );
            decision.report.warning(Code::Assumed, Path::ROOT, message);
        }
        Ok(())
    }

    /// Whether no Cluster is left whose backend this may be. `named` is the organization whose
    /// namespace was found to have none.
    fn is_orphaned(&self, backend: &Backend, named: Option<&str>) -> bool {
        let is_of_named = named.is_some() && backend.organization().as_deref() == named;
        let is_of_another = |cluster: &ClusterView| {
            let organization = cluster.effective_organization();
            organization.is_some_and(|theirs| !backend.may_be_for(theirs))
        };
        match self.0.as_deref() {
            Some([]) => true,
            Some(elsewhere) => is_of_named && elsewhere.iter().all(is_of_another),
            None => is_of_named,
        }
    }

    /// For a run that has found nothing to delete.
    pub fn refuse_if_any(&self, target: &Target) -> Result<(), Stop> {
        let elsewhere = self.0.iter().flatten();
        let namespaces: Vec<&str> = elsewhere.map(|object| object.shown_namespace()).collect();
        match &target.namespace {
            Some(named) if !namespaces.is_empty() => Err(Stop::refusal(
                Code::NotFound,
                format!("there is no cluster {} in {named}", target.cluster),
                format!("there is one in {}", list(namespaces)),
            )),
            _ => Ok(()),
        }
    }
}
