//! What the releases of pools and companions have in common.

use std::collections::BTreeMap;
use std::io;
use std::sync::LazyLock;

use serde::Serialize;

use super::objects::{
    ChartRef, DriftDetectionSpec, HelmAction, HelmRelease, HelmReleaseSpec, LayerSelector, Metadata, Object,
    OciRepository, OciRepositorySpec, OwnerReference, Pin, ReleaseValues, Remediation, Secret, Strategy,
};
use crate::names::{Credential, FluxVersion, Interval, PoolName};
use crate::record::Slot;
use crate::request::{
    CHART_LABEL, CLUSTER_LABEL, Chart, Cluster, MANAGED_BY_LABEL, POOL_LABEL, Release, Request, Role,
    SignatureProvider, ValuesReference,
};

pub(crate) const HELM_CHART_LAYER: &str = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";
pub(crate) const SUBSTITUTE_ANNOTATION: &str = "kustomize.toolkit.fluxcd.io/substitute";
const WATCH_LABEL: &str = "reconcile.fluxcd.io/watch";

/// Builds the objects of one release.
pub(super) struct Pair<'a> {
    role: Role,
    release: &'a Release,
    metadata: Metadata,
    may_substitute: bool,
}

/// A request, and what is worked out once for all of its releases.
pub(super) struct Context<'a> {
    pub request: &'a Request,
    /// Text that Flux would substitute in can come only from the request.
    may_substitute: bool,
}

impl<'a> Context<'a> {
    pub fn new(request: &'a Request) -> Self {
        Self { request, may_substitute: has_substitution(request) }
    }
}

impl<'a> Pair<'a> {
    pub fn new(context: &Context<'a>, role: Role, pool: Option<&PoolName>) -> Self {
        let Context { request, may_substitute } = *context;
        static DEFAULTS: LazyLock<Release> = LazyLock::new(Release::default);
        let (cluster, release) = (request.cluster(), request.release().unwrap_or(&DEFAULTS));
        let own = [
            (CHART_LABEL, role.chart()),
            (MANAGED_BY_LABEL, release.manager()),
            (CLUSTER_LABEL, cluster.name().as_str()),
        ];
        let labels = release.labels().map(|(key, value)| (key.as_str(), value.as_str()));
        let labels = labels.chain(own).chain(pool.map(|pool| (POOL_LABEL, pool.as_str())));
        let owner = cluster.uid().map(|uid| OwnerReference {
            api_version: cluster.owner_api_version.text().unwrap_or(Cluster::OWNER_API_VERSIONS[0]).into(),
            kind: "Cluster",
            name: cluster.name().as_str().into(),
            uid: uid.as_str().into(),
        });
        let metadata = Metadata {
            name: pool.map_or_else(|| role.companion_of(cluster.name().as_str()), |pool| pool.within(cluster.name())),
            namespace: cluster.effective_namespace().as_str().into(),
            labels: labels.map(|(key, value)| (key.into(), value.into())).collect(),
            annotations: release.annotations().map(|(key, value)| (key.to_string(), value.to_string())).collect(),
            owner_references: owner.into_iter().collect(),
        };
        Self { role, release, metadata, may_substitute }
    }

    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    fn interval(&self) -> Interval {
        self.release.interval().cloned().unwrap_or_else(|| Interval(Release::INTERVAL.into()))
    }

    fn retries_in_place(&self) -> bool {
        self.release.flux_version().is_some_and(FluxVersion::retries_in_place)
    }

    pub fn source(&self, chart: &Chart) -> Object {
        let verify = chart
            .verify()
            .map(|verify| verify.clone().with_provider(*verify.provider().unwrap_or(&SignatureProvider::Cosign)));
        let spec = OciRepositorySpec {
            interval: self.interval(),
            url: chart.effective_url(self.role),
            reference: Pin { tag: chart.version().tag(), digest: chart.digest().cloned() },
            layer_selector: LayerSelector { media_type: HELM_CHART_LAYER, operation: "copy" },
            insecure: chart.insecure().copied().filter(|insecure| *insecure),
            secret_ref: chart.secret_ref().cloned(),
            cert_secret_ref: chart.cert_secret_ref().cloned(),
            provider: chart.provider().copied(),
            verify,
        };
        let (api_version, metadata) = ("source.toolkit.fluxcd.io/v1", self.metadata.clone());
        shielded(
            self.may_substitute,
            Object::OciRepository(Box::new(OciRepository { api_version, kind: "OCIRepository", metadata, spec })),
        )
    }

    pub fn secret(&self, reference: &ValuesReference, values: String) -> Object {
        let mut metadata = Metadata { name: reference.name().to_string(), ..self.metadata.clone() };
        if self.retries_in_place() {
            metadata.labels.insert(WATCH_LABEL.into(), "Enabled".into());
        }
        let string_data = BTreeMap::from([(reference.key().to_owned(), Credential(values.into()))]);
        shielded(
            self.may_substitute,
            Object::Secret(Box::new(Secret {
                api_version: "v1",
                kind: "Secret",
                metadata,
                secret_type: "Opaque",
                string_data,
            })),
        )
    }

    /// A specification for the caller to complete.
    pub fn spec(&self, values: ReleaseValues) -> HelmReleaseSpec {
        let (is_pool, retries_in_place) = (self.role == Role::Pool, self.retries_in_place());
        let action = HelmAction {
            crds: (!is_pool).then_some("CreateReplace"),
            disable_wait_for_jobs: is_pool,
            remediation: (!retries_in_place).then_some(Remediation { retries: 3 }),
            strategy: retries_in_place.then_some(Strategy { name: "RetryOnFailure" }),
        };
        let account = self.release.service_account_name.text().unwrap_or(Release::SERVICE_ACCOUNT);
        HelmReleaseSpec {
            interval: self.interval(),
            release_name: self.name().into(),
            chart_ref: ChartRef { kind: "OCIRepository", name: self.name().into() },
            install: action.clone(),
            upgrade: action,
            values,
            values_from: Vec::new(),
            uninstall: None,
            service_account_name: (!account.is_empty()).then(|| account.into()),
            kube_config: None,
            target_namespace: None,
            storage_namespace: None,
            timeout: self.release.timeout().cloned(),
            suspend: self.release.suspend().copied().filter(|suspend| *suspend),
            drift_detection: self
                .release
                .drift_detection()
                .map(|drift| DriftDetectionSpec { mode: *drift.mode(), ignore: Vec::new() }),
            depends_on: Vec::new(),
        }
    }

    pub fn release(self, spec: HelmReleaseSpec) -> Object {
        let (api_version, metadata) = ("helm.toolkit.fluxcd.io/v2", self.metadata);
        shielded(
            self.may_substitute,
            Object::HelmRelease(Box::new(HelmRelease { api_version, kind: "HelmRelease", metadata, spec })),
        )
    }
}

/// Turns Flux's variable substitution off where it would change the object.
fn shielded(may_substitute: bool, mut object: Object) -> Object {
    if may_substitute && has_substitution(&object) {
        object.metadata_mut().annotations.insert(SUBSTITUTE_ANNOTATION.into(), "disabled".into());
    }
    object
}

/// Whether any key or text holds `${` or `$$`.
pub(crate) fn has_substitution(value: &impl Serialize) -> bool {
    // The JSON writer splits text only at escapes, so it never splits these pairs.
    struct Finder(bool);
    impl io::Write for Finder {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 |= bytes.contains(&b'$') && bytes.array_windows().any(|pair| matches!(pair, b"${" | b"$$"));
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut finder = Finder(false);
    serde_json::to_writer(&mut finder, value).is_err() || finder.0
}
