//! Derives a request's `cluster` block from the live objects.

use super::cluster_values::cluster_values;
use super::{ClusterState, Stop, machine_image};
use crate::base::decode::{Decode, Decoder, Dialect, Field, Optional, Required, Table};
use crate::base::findings::{Code, Remedy, Report, quoted};
use crate::base::kubernetes::Kind;
use crate::base::yaml::{At, Node, Span};
use crate::live::LiveOptions;
use crate::model::contract::{
    Cilium, Kubelet, MaxPods, Mirrors, Proxy, RegistryCredential, Switch,
};
use crate::model::names::{
    Credential, Domain, KubernetesVersion, Namespace, ObjectName, Organization, RegistryEndpoint,
    RegistryHost,
};
use crate::model::request::Cluster;
use crate::rules::manifest::{ClusterChartValues, ClusterView, MirrorView};

/// The default of both cluster-aws and the pool's chart.
const USUAL_MAX_PODS: u32 = 110;

pub(crate) fn require_aws(cluster: &ClusterView) -> Result<(), Stop> {
    match cluster
        .infrastructure()
        .and_then(|reference| reference.kind())
    {
        Some(kind) if kind != Kind::AwsCluster.name() => {
            let (name, kind) = (cluster.shown_name(), quoted(kind));
            let message = format!(
                "cluster {name} runs on a {kind}, and GPU pools exist only for an AWSCluster"
            );
            Err(Stop::refusal(
                Code::UnsupportedCluster,
                message,
                "use a Cluster API cluster on AWS with a kubeadm control plane",
            ))
        }
        _ => Ok(()),
    }
}

/// The cluster's facts, credentials included.
pub(crate) fn cluster_facts(
    state: &ClusterState<'_>,
    cluster: &ClusterView,
    options: &LiveOptions,
    report: &mut Report,
) -> Result<Cluster, Stop> {
    let (facts, faults) = facts_and_faults(state, cluster, options, report)?;
    faults.conclude(&[])?;
    Ok(facts)
}

/// The same for a decision that goes on past a fault. A faulty fact holds a placeholder.
pub(crate) fn facts_and_faults(
    state: &ClusterState<'_>,
    cluster: &ClusterView,
    options: &LiveOptions,
    report: &mut Report,
) -> Result<(Cluster, Report), Stop> {
    require_aws(cluster)?;
    let values = cluster_values(state, report)?;
    let control_plane_version = control_plane_version(state, cluster, report)?;
    let lacks_teleport = state.lacks(Kind::Secret, state.name.teleport_secret().as_str())?;

    let mut reader = FactReader {
        cluster,
        values,
        decoder: Decoder::new(Dialect::MANIFEST),
    };
    let organization = reader.organization(&state.namespace);
    let registries = reader.registries();
    let owner_api_version = cluster.served_version().check(&mut reader.decoder);
    // Every field is named, so that a new one does not build until it is decided where it comes
    // from.
    let facts = Cluster {
        name: state.name.clone().into(),
        namespace: reader
            .unusual_namespace(&state.namespace, organization.as_ref())
            .into(),
        organization: Required::or_unset(organization),
        base_domain: Required::or_unset(reader.base_domain()),
        management_cluster: Required::or_unset(reader.management_cluster(options)),
        control_plane_version: control_plane_version.into(),
        region: state.region()?.into(),
        uid: cluster.uid().check(&mut reader.decoder).into(),
        owner_api_version: Optional::unless_default(owner_api_version, Cluster::OWNER_API_VERSION),
        teleport: lacks_teleport.then(|| Switch::new(false)).into(),
        registry_mirrors: registries.mirrors.if_any().into(),
        registry_credentials: registries.logins.if_any().into(),
        proxy: reader.proxy().into(),
        cilium: reader.cilium().into(),
        kubelet: reader.kubelet().into(),
        // The cluster's values do not tell this. A snapshot takes it from the pools.
        container_registry: Optional::Unset,
    };
    Ok((facts, reader.faults()))
}

fn control_plane_version(
    state: &ClusterState<'_>,
    cluster: &ClusterView,
    report: &mut Report,
) -> Result<KubernetesVersion, Stop> {
    if let Some(running) = state.control_plane_version()? {
        return Ok(running);
    }
    let version = machine_image(state.seen, cluster)?.kubernetes_version();
    let message =
        format!("the control plane cannot be read, so its Release's {version} is assumed");
    report.warning(Code::Assumed, "cluster.controlPlaneVersion", message);
    Ok(version)
}

/// Reads one fact at a time, and gathers the faults of all.
struct FactReader<'a> {
    cluster: &'a ClusterView,
    values: ClusterChartValues,
    decoder: Decoder,
}

#[derive(Default)]
struct Registries {
    mirrors: Table<RegistryHost, Mirrors>,
    logins: Table<RegistryEndpoint, RegistryCredential>,
}

impl FactReader<'_> {
    fn faults(self) -> Report {
        let mut report = self.decoder.report;
        for draft in report.drafts_mut() {
            draft.message = format!("in the cluster's own values, {}", draft.message);
        }
        report
    }

    fn organization(&mut self, namespace: &str) -> Option<Organization> {
        let name = self.cluster.effective_organization().unwrap_or(namespace);
        parse_text(name, &At::Start("cluster.organization"), &mut self.decoder)
    }

    fn unusual_namespace(
        &mut self,
        namespace: &str,
        organization: Option<&Organization>,
    ) -> Option<Namespace> {
        let namespace: Namespace = parse_text(
            namespace,
            &At::Start("cluster.namespace"),
            &mut self.decoder,
        )?;
        (namespace != organization?.namespace()).then_some(namespace)
    }

    fn base_domain(&mut self) -> Option<Domain> {
        let written = self.values.base_domain();
        if !written.is_set() {
            self.decoder
                .report
                .error(Code::MissingKey, written.path(), "`baseDomain` is required")
                .help("add `baseDomain` to the cluster's values");
        }
        written.check(&mut self.decoder)
    }

    fn management_cluster(&mut self, options: &LiveOptions) -> Option<ObjectName> {
        let written = self.values.management_cluster();
        let name = written
            .check(&mut self.decoder)
            .or_else(|| options.management_cluster.clone());
        if name.is_none() {
            self.decoder
                .report
                .error(
                    Code::MissingKey,
                    written.path(),
                    "the management cluster's name is not known",
                )
                .help("give the management cluster's name")
                .remedy(Remedy::GiveManagementCluster);
        }
        name
    }

    fn cilium(&mut self) -> Option<Cilium> {
        let mode = self.values.ipam_mode().check(&mut self.decoder)?;
        Some(Cilium::default().with_ipam_mode(mode))
    }

    /// cluster-aws gives a node no more pods than its block has addresses.
    fn kubelet(&self) -> Option<Kubelet> {
        let addresses = self.values.pod_addresses_per_node()?;
        let max_pods = MaxPods::new(addresses).ok()?;
        (addresses < USUAL_MAX_PODS).then(|| Kubelet::default().with_max_pods(max_pods))
    }

    fn registries(&mut self) -> Registries {
        let mut registries = Registries::default();
        let all = At::Start(ClusterChartValues::REGISTRIES);
        for registry in self.values.registries() {
            let at = all.key(&registry.key);
            let endpoints = read_mirrors(
                registry.value.items(),
                &at,
                &mut registries.logins,
                &mut self.decoder,
            );
            if let Some(host) = self
                .decoder
                .accept(registry.key.parse(), &registry.value, &at)
                && !endpoints.is_empty()
            {
                registries
                    .mirrors
                    .set(host, Some(endpoints.into_iter().collect()));
            }
        }
        registries
    }

    fn proxy(&mut self) -> Option<Proxy> {
        if self.values.proxy_enabled().check(&mut self.decoder) != Some(true) {
            return None;
        }
        let no_proxy = self.unproxied_addresses().join(",");
        Some(Proxy {
            enabled: true.into(),
            http_proxy: self.values.http_proxy().check(&mut self.decoder).into(),
            https_proxy: self.values.https_proxy().check(&mut self.decoder).into(),
            no_proxy: parse_text(&no_proxy, &self.values.no_proxy().at(), &mut self.decoder).into(),
        })
    }

    /// The pool's chart expects the whole list as the cluster's own charts compute it, not only the
    /// user's part.
    fn unproxied_addresses(&self) -> Vec<String> {
        let (cluster, values) = (self.cluster, &self.values);
        let domain = values
            .base_domain()
            .text()
            .map(|base| format!("{}.{base}", cluster.shown_name()));
        let mut all = vec!["127.0.0.1", "localhost", "svc", "local"];
        all.extend(domain.as_deref());
        all.extend(addresses_in(
            cluster.service_blocks().or(values.service_blocks()),
        ));
        all.extend(addresses_in(cluster.pod_blocks().or(values.pod_blocks())));
        all.extend(["elb.amazonaws.com", "169.254.169.254"]);
        all.extend(addresses_in(values.vpc_block()));
        all.extend(addresses_in(values.no_proxy().node()));

        let mut listed = std::collections::BTreeSet::new();
        all.retain(|address| !address.is_empty() && listed.insert(*address));
        all.into_iter().map(String::from).collect()
    }
}

fn addresses_in(list: Option<&Node>) -> Vec<&str> {
    list.map(ClusterChartValues::addresses_in)
        .unwrap_or_default()
}

/// The distinct endpoints of one registry's mirrors. Their logins go into `logins`.
fn read_mirrors(
    mirrors: &[Node],
    at: &At<'_>,
    logins: &mut Table<RegistryEndpoint, RegistryCredential>,
    decoder: &mut Decoder,
) -> Vec<RegistryEndpoint> {
    let mut endpoints = Vec::new();
    for mirror in mirrors.iter().map(MirrorView) {
        let Some(endpoint) = mirror
            .endpoint()
            .and_then(|written| decoder.decode::<RegistryEndpoint>(written, at))
        else {
            continue;
        };
        let login = RegistryCredential {
            auth: credential(mirror.auth(), at, decoder),
            password: credential(mirror.password(), at, decoder),
            username: credential(mirror.username(), at, decoder),
        };
        if login.auth.is_given() || login.password.is_given() || login.username.is_given() {
            logins.set(endpoint.clone(), Some(login));
        }
        if !endpoints.contains(&endpoint) {
            endpoints.push(endpoint);
        }
    }
    endpoints
}

/// A password may be written as a number, so any scalar is taken as its text.
fn credential(text: Option<&str>, at: &At<'_>, decoder: &mut Decoder) -> Optional<Credential> {
    text.and_then(|text| parse_text(text, at, decoder)).into()
}

fn parse_text<T: Decode>(text: &str, at: &At<'_>, decoder: &mut Decoder) -> Option<T> {
    decoder.decode(&Node::from_value(&text.into(), Span::default()), at)
}
