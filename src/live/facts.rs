//! A request's `cluster` block and machine image, from the live objects.

use super::LiveOptions;
use super::layers::cluster_values;
use super::observe::{Kind, Stop, refusal};
use super::scene::Scene;
use crate::contract::{Cilium, Mirrors, Proxy, RegistryCredential, Switch};
use crate::findings::{Code, Findings, quoted};
use crate::inspect::Manifest;
use crate::names::{Domain, MachineImage, Namespace, Organization, RegistryEndpoint};
use crate::record::{Dialect, InvalidValue, Optional, Read, Reader, Required, Slot, Table};
use crate::request::Cluster;
use crate::yaml::{At, Node, Origin, Span};

const ORGANIZATION_LABEL: &str = "giantswarm.io/organization";
const RELEASE_LABEL: &str = "release.giantswarm.io/version";
const REGISTRIES: &str = "global.components.containerd.containerRegistries";

pub(super) fn require_aws(cluster: &Manifest) -> Result<(), Stop> {
    match cluster.text("spec.infrastructureRef.kind") {
        "" | "AWSCluster" => Ok(()),
        kind => {
            let message = format!(
                "cluster {} runs on a {}, and GPU pools exist only for an AWSCluster",
                cluster.name(),
                quoted(kind)
            );
            Err(refusal(
                Code::UnsupportedCluster,
                message,
                "use a Cluster API cluster on AWS with a kubeadm control plane",
            ))
        }
    }
}

/// The image of the cluster's current Release.
pub(super) fn machine_image(scene: &Scene<'_>, cluster: &Manifest) -> Result<MachineImage, Stop> {
    let missing = |what: String| {
        refusal(Code::NotFound, format!("{what}, so the machine image is not known"), "write a request, and apply that")
    };
    let version =
        cluster.label(RELEASE_LABEL).ok_or_else(|| missing(format!("the Cluster has no label {RELEASE_LABEL}")))?;
    // Each provider has a Release of this version, with components of its own.
    let name = format!("aws-{}", version.trim_start_matches('v'));
    let release = scene
        .seen
        .get(Kind::RELEASE, "", &name)?
        .ok_or_else(|| missing(format!("there is no Release {}", quoted(&name))))?;
    let component = |wanted: &str| {
        let found =
            release.node.items_at("spec.components").iter().find(|component| component.text_at("name") == Some(wanted));
        found
            .and_then(|component| component.text_at("version"))
            .map(|version| version.trim_start_matches('v'))
            .ok_or_else(|| missing(format!("Release {name} has no component {wanted}")))
    };
    let image = format!(
        "flatcar-stable-{}-kube-{}-tooling-{}-gs",
        component("flatcar")?,
        component("kubernetes")?,
        component("os-tooling")?
    );
    image.parse().map_err(|invalid: InvalidValue| {
        refusal(invalid.code(), format!("Release {name}: {invalid}"), "write a request, and apply that")
    })
}

/// The cluster's facts, credentials included.
pub(super) fn cluster_facts(
    scene: &Scene<'_>,
    cluster: &Manifest,
    options: &LiveOptions,
    findings: &mut Findings,
) -> Result<Cluster, Stop> {
    require_aws(cluster)?;
    let values = cluster_values(scene, findings)?;
    let control_plane_version = match scene.control_plane_version()? {
        Some(version) => version,
        None => {
            let version = machine_image(scene, cluster)?.kubernetes_version();
            findings.warning(
                Code::Assumed,
                "cluster.controlPlaneVersion",
                format!("the control plane cannot be read, so its Release's {version} is assumed"),
            );
            version
        }
    };
    let mut reader = Reader::new(Dialect::MANIFEST);
    let organization =
        cluster.label(ORGANIZATION_LABEL).unwrap_or(scene.namespace.strip_prefix("org-").unwrap_or(scene.namespace));
    let organization: Required<Organization> = required(parsed(organization, "cluster.organization", &mut reader));
    let base_domain = Required::<Domain>::read_from(
        values.at("global.connectivity").unwrap_or(&Node::default()),
        "baseDomain",
        &At::Path("global.connectivity"),
        &mut reader,
    );
    let management_cluster =
        reader.read_at(&values, "global.managementCluster").or_else(|| options.management_cluster.clone());
    if management_cluster.is_none() {
        reader
            .findings
            .error(Code::MissingKey, "global.managementCluster", "the management cluster's name is not known")
            .help("give it with `--management-cluster`");
    }
    let (registry_mirrors, registry_credentials) = registries(&values, &mut reader);
    let facts = Cluster {
        name: required(parsed(scene.name, "cluster.name", &mut reader)),
        namespace: Some(Namespace(scene.namespace.into()))
            .filter(|namespace| *namespace != organization.value.namespace())
            .into(),
        organization,
        management_cluster: required(management_cluster),
        control_plane_version: control_plane_version.into(),
        uid: reader.read_at(&cluster.node, "metadata.uid").into(),
        owner_api_version: reader
            .read_at(&cluster.node, "apiVersion")
            .filter(|_| cluster.text("apiVersion") != Cluster::OWNER_API_VERSIONS[0])
            .into(),
        teleport: scene.lacks("Secret", &join_secret(scene.name))?.then(|| Switch::new(false)).into(),
        registry_mirrors,
        registry_credentials,
        proxy: proxy(&values, cluster, base_domain.value.as_str(), &mut reader).into(),
        cilium: reader
            .read_at(&values, "global.connectivity.cilium.ipamMode")
            .map(|mode| Cilium::default().with_ipam_mode(mode))
            .into(),
        base_domain,
        ..Cluster::stand_in("")
    };
    for finding in reader.findings.iter_mut() {
        finding.message = format!("in the cluster's own values, {}", finding.message);
    }
    reader.findings.finished(&[]).into_result()?;
    Ok(facts)
}

pub(super) fn join_secret(cluster: &str) -> String {
    format!("{cluster}-teleport-join-token")
}

fn required<T: Read>(value: Option<T>) -> Required<T> {
    value.map_or_else(Required::blank, Required::from)
}

fn parsed<T: Read>(text: &str, path: &str, reader: &mut Reader) -> Option<T> {
    reader.read(&Node::from_value(&text.into(), Span::default()), &At::Path(path))
}

type Registries = (
    crate::record::Keyed<crate::names::RegistryHost, Mirrors>,
    crate::record::Keyed<RegistryEndpoint, RegistryCredential>,
);

fn registries(values: &Node, reader: &mut Reader) -> Registries {
    let (mut mirrors, mut logins) = (Table::default(), Table::default());
    for entry in values.at(REGISTRIES).into_iter().flat_map(Node::entries) {
        let at = At::Key(&At::Path(REGISTRIES), &entry.key);
        let mut endpoints: Vec<RegistryEndpoint> = Vec::new();
        for mirror in entry.value.items() {
            let Some(endpoint) =
                mirror.at("endpoint").and_then(|endpoint| reader.read::<RegistryEndpoint>(endpoint, &at))
            else {
                continue;
            };
            // Whatever a template would print is the credential.
            let secret = |key| {
                mirror
                    .at("credentials")?
                    .text_at(key)
                    .map(|text| Node::from_value(&text.into(), Span { origin: Origin::Secret, ..Span::default() }))
            };
            let [auth, password, username] = ["auth", "password", "username"]
                .map(|key| Optional::from(secret(key).and_then(|text| reader.read(&text, &at))));
            if auth.is_given() || password.is_given() || username.is_given() {
                logins.set(endpoint.clone(), Some(RegistryCredential { auth, password, username }));
            }
            endpoints.extend((!endpoints.contains(&endpoint)).then_some(endpoint));
        }
        if let Some(host) = reader.accept(entry.key.parse(), &entry.value, &at).filter(|_| !endpoints.is_empty()) {
            mirrors.set(host, Some(endpoints.into_iter().collect()));
        }
    }
    ((!mirrors.is_empty()).then_some(mirrors).into(), (!logins.is_empty()).then_some(logins).into())
}

fn proxy(values: &Node, cluster: &Manifest, base_domain: &str, reader: &mut Reader) -> Option<Proxy> {
    reader.read_at::<bool>(values, "global.connectivity.proxy.enabled").filter(|enabled| *enabled)?;
    let texts = |node: Option<&'_ Node>| -> Vec<String> {
        let items = node
            .into_iter()
            .flat_map(|node| std::iter::once(node).chain(node.items()).chain(node.items_at("addresses")));
        items.filter_map(Node::text).flat_map(|text| text.split(',')).map(|entry| entry.trim().to_owned()).collect()
    };
    let blocks = |of: &str| {
        let on_cluster = cluster.node.at(&format!("spec.clusterNetwork.{of}.cidrBlocks"));
        texts(on_cluster.or(values.at(&format!("global.connectivity.network.{of}.cidrBlocks"))))
    };
    // The chart expects the list as the cluster's own charts compute it, not only the user's part of it.
    let own =
        ["127.0.0.1", "localhost", "svc", "local", &format!("{}.{base_domain}", cluster.name())].map(String::from);
    let of_aws = ["elb.amazonaws.com", "169.254.169.254"].map(String::from);
    let [vpc, users] =
        ["network.vpcCidr", "proxy.noProxy"].map(|path| texts(values.at(&format!("global.connectivity.{path}"))));
    let mut listed = std::collections::BTreeSet::new();
    let mut entries = [own.into(), blocks("services"), blocks("pods"), of_aws.into(), vpc, users].concat();
    entries.retain(|entry| !entry.is_empty() && listed.insert(entry.clone()));
    Some(Proxy {
        enabled: true.into(),
        http_proxy: reader.read_at(values, "global.connectivity.proxy.httpProxy").into(),
        https_proxy: reader.read_at(values, "global.connectivity.proxy.httpsProxy").into(),
        no_proxy: parsed(&entries.join(","), "global.connectivity.proxy.noProxy", reader).into(),
    })
}
