//! What the releases of pools and companions have in common.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::objects::{
    ChartRef, DriftDetectionSpec, HelmAction, HelmRelease, HelmReleaseSpec, LayerSelector,
    Metadata, Object, OciRepository, OciRepositorySpec, OwnerReference, Pin, ReleaseValues,
    Remediation, Secret, Strategy,
};
use crate::base::decode::Field;
use crate::base::kubernetes::{Kind, flux, labels};
use crate::model::names::{Credential, FluxVersion, Interval, ObjectName, PoolName};
use crate::model::request::{
    Chart, Cluster, Companion, Release, Request, Role, SignatureProvider, ValuesReference, Verify,
};

const REMEDIATION_RETRIES: u32 = 3;

/// A request, and what is worked out once for all of its releases.
pub(super) struct PairContext<'a> {
    pub request: &'a Request,
    /// Whether any of its text would be changed by Flux's substitution. If not, no object needs to
    /// be searched for that.
    may_substitute: bool,
}

impl<'a> PairContext<'a> {
    pub fn new(request: &'a Request) -> Self {
        Self {
            request,
            may_substitute: flux::has_substitution(request),
        }
    }
}

/// Builds the objects of one release.
pub(super) struct PairBuilder<'a> {
    role: Role,
    settings: &'a Release,
    metadata: Metadata,
    may_substitute: bool,
}

impl<'a> PairBuilder<'a> {
    pub fn of_pool(context: &PairContext<'a>, pool: &PoolName) -> Self {
        let mut pair = Self::new(
            context,
            Role::Pool,
            &pool.within(context.request.cluster().name()),
        );
        pair.metadata
            .labels
            .insert(labels::POOL.into(), pool.as_str().into());
        pair
    }

    pub fn of_companion(context: &PairContext<'a>, companion: Companion) -> Self {
        Self::new(
            context,
            Role::Companion(companion),
            &companion.release_name(context.request.cluster().name()),
        )
    }

    fn new(context: &PairContext<'a>, role: Role, name: &ObjectName) -> Self {
        static DEFAULTS: LazyLock<Release> = LazyLock::new(Release::default);
        let cluster = context.request.cluster();
        let settings = context.request.release().unwrap_or(&DEFAULTS);
        let own_labels = [
            (labels::CHART, role.chart()),
            (labels::MANAGED_BY, settings.manager()),
            (labels::CLUSTER, cluster.name().as_str()),
        ];
        let users_labels = settings
            .labels()
            .map(|(key, value)| (key.as_str(), value.as_str()));
        let metadata = Metadata {
            name: name.as_str().into(),
            namespace: cluster.effective_namespace().as_str().into(),
            labels: users_labels
                .chain(own_labels)
                .map(|(key, value)| (key.into(), value.into()))
                .collect(),
            annotations: settings
                .annotations()
                .map(|(key, value)| (key.to_string(), value.to_string()))
                .collect(),
            owner_references: owner(cluster).into_iter().collect(),
        };
        Self {
            role,
            settings,
            metadata,
            may_substitute: context.may_substitute,
        }
    }

    pub fn source(&self, chart: &Chart) -> Object {
        let spec = OciRepositorySpec {
            interval: self.interval(),
            url: chart.effective_url(self.role),
            reference: Pin {
                tag: chart.version().tag(),
                digest: chart.digest().cloned(),
                emptied: BTreeMap::new(),
            },
            layer_selector: LayerSelector {
                media_type: flux::CHART_LAYER,
                operation: flux::COPY_LAYER,
            },
            insecure: chart.insecure.is_on().then_some(true),
            secret_ref: chart.secret_ref().cloned(),
            cert_secret_ref: chart.cert_secret_ref().cloned(),
            provider: chart.provider().copied(),
            verify: chart.verify().map(with_explicit_provider),
        };
        let source = OciRepository {
            api_version: Kind::OciRepository.api_version(),
            kind: Kind::OciRepository.name(),
            metadata: self.metadata.clone(),
            spec,
        };
        guard_from_substitution(Object::OciRepository(Box::new(source)), self.may_substitute)
    }

    pub fn secret(&self, reference: &ValuesReference, values: Credential) -> Object {
        let mut metadata = Metadata {
            name: reference.name().to_string(),
            ..self.metadata.clone()
        };
        if self.has_flux_2_7() {
            metadata
                .labels
                .insert(flux::WATCH_LABEL.into(), "Enabled".into());
        }
        let secret = Secret {
            api_version: Kind::Secret.api_version(),
            kind: Kind::Secret.name(),
            metadata,
            secret_type: "Opaque",
            string_data: BTreeMap::from([(reference.key().to_owned(), values)]),
        };
        guard_from_substitution(Object::Secret(Box::new(secret)), self.may_substitute)
    }

    /// A specification for the caller to complete.
    pub fn spec(&self, values: ReleaseValues) -> HelmReleaseSpec {
        let account = self
            .settings
            .service_account_name
            .text()
            .unwrap_or(Release::SERVICE_ACCOUNT);
        let drift = self.settings.drift_detection();
        HelmReleaseSpec {
            interval: self.interval(),
            release_name: self.metadata.name.clone(),
            chart_ref: ChartRef {
                kind: Kind::OciRepository.name(),
                name: self.metadata.name.clone(),
            },
            install: self.action(),
            upgrade: self.action(),
            values,
            values_from: Vec::new(),
            uninstall: None,
            service_account_name: (!account.is_empty()).then(|| account.into()),
            kube_config: None,
            target_namespace: None,
            storage_namespace: None,
            timeout: self.settings.timeout().cloned(),
            suspend: self.settings.suspend.is_on().then_some(true),
            drift_detection: drift.map(|drift| DriftDetectionSpec {
                mode: *drift.mode(),
                ignore: Vec::new(),
            }),
            depends_on: Vec::new(),
        }
    }

    pub fn release(self, spec: HelmReleaseSpec) -> Object {
        let release = HelmRelease {
            api_version: Kind::HelmRelease.api_version(),
            kind: Kind::HelmRelease.name(),
            metadata: self.metadata,
            spec,
        };
        guard_from_substitution(Object::HelmRelease(Box::new(release)), self.may_substitute)
    }

    fn action(&self) -> HelmAction {
        let is_pool = self.role == Role::Pool;
        let retries_in_place = self.has_flux_2_7();
        HelmAction {
            crds: (!is_pool).then_some("CreateReplace"),
            disable_wait_for_jobs: is_pool,
            remediation: (!retries_in_place).then_some(Remediation {
                retries: REMEDIATION_RETRIES,
            }),
            strategy: retries_in_place.then_some(Strategy {
                name: flux::RETRY_ON_FAILURE,
            }),
        }
    }

    fn interval(&self) -> Interval {
        self.settings
            .interval()
            .cloned()
            .unwrap_or_else(|| Interval::constant(Release::INTERVAL))
    }

    /// Flux 2.7 brought both `RetryOnFailure` and the watch label.
    fn has_flux_2_7(&self) -> bool {
        self.settings
            .flux_version()
            .is_some_and(FluxVersion::retries_in_place)
    }
}

fn owner(cluster: &Cluster) -> Option<OwnerReference> {
    let uid = cluster.uid()?;
    Some(OwnerReference {
        api_version: cluster
            .owner_api_version
            .text()
            .unwrap_or(Cluster::OWNER_API_VERSION)
            .into(),
        kind: Kind::Cluster.name(),
        name: cluster.name().as_str().into(),
        uid: uid.as_str().into(),
    })
}

fn with_explicit_provider(verify: &Verify) -> Verify {
    let provider = verify
        .provider()
        .copied()
        .unwrap_or(SignatureProvider::Cosign);
    verify.clone().with_provider(provider)
}

/// Turns Flux's variable substitution off where it would change the object.
fn guard_from_substitution(mut object: Object, may_substitute: bool) -> Object {
    if may_substitute && flux::has_substitution(&object) {
        let annotations = &mut object.metadata_mut().annotations;
        annotations.insert(
            flux::SUBSTITUTE_ANNOTATION.into(),
            flux::SUBSTITUTE_OFF.into(),
        );
    }
    object
}
