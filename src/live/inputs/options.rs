//! Which cluster a decision is about, and under which settings it is made.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::contract::Prices;
use crate::model::names::{
    ChartUrl, ClusterName, FreeText, IssuerUrl, LabelValue, Namespace, ObjectName, OptionalName,
};
use crate::model::request::{Allowance, Release, Serving};

/// A cluster, by name.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Target {
    /// The Cluster's name.
    pub cluster: ClusterName,
    /// Its namespace. Without one, all namespaces are searched.
    pub namespace: Option<Namespace>,
}

impl Target {
    /// The cluster of this name, in whichever namespace.
    pub fn new(cluster: ClusterName) -> Self {
        Self {
            cluster,
            namespace: None,
        }
    }
}

/// The installation's settings, and which guards to lift.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct LiveOptions {
    /// The `managed-by` label of our own objects, if it is not `cluster-manager`. A request's own
    /// takes precedence.
    pub managed_by: Option<LabelValue>,
    /// The management cluster's name, for a cluster whose values lack it.
    pub management_cluster: Option<ObjectName>,
    /// Where the backend document goes, if not to `agent-platform`.
    pub model_manager_namespace: Option<Namespace>,
    /// Where models run on the cluster, if not in `model-serving`.
    pub serving_namespace: Option<Namespace>,
    /// The account that Flux installs a pool and the slice as; empty for none. By default it is the
    /// other pools', or else `automation`.
    pub tenant_service_account: Option<OptionalName>,
    /// The ClusterIssuer of the models' certificate, if not `letsencrypt-giantswarm`.
    pub models_certificate_issuer: Option<ObjectName>,
    /// Whether the GPU operator exports metrics. In a new one it is off by default.
    pub gpu_operator_dcgm_exporter: Option<bool>,
    /// How the names of the model cache's claims start, if not with `hf-cache`.
    pub serving_cache_claim: Option<ObjectName>,
    /// The audience of users' tokens, which a workload cluster must trust, if not
    /// `dex-k8s-authenticator`.
    pub cluster_oidc_client_id: Option<FreeText>,
    /// The OpenID Connect issuer whose users may call the models; by default the platform's.
    pub issuer_url: Option<IssuerUrl>,
    /// The slice's client at that issuer; by default the platform's.
    pub client_id: Option<FreeText>,
    /// The Secret of that client; by default the platform's.
    pub identity_secret: Option<ObjectName>,
    /// Allows a change that replaces a pool's nodes, or may do so.
    pub allow_node_replacement: bool,
    /// Deletes a pool or serving, or turns the model cache off, although it is in use.
    pub force: bool,
    /// The errors to let through as warnings.
    pub allow: Vec<Allowance>,
    /// The address below which the charts of new releases lie, such as
    /// `oci://registry.example.io/charts`. By default a pool takes that of the other pools.
    pub chart_registry: Option<ChartUrl>,
    /// Whether that registry speaks plain HTTP.
    pub plain_http: bool,
    #[serde(skip)]
    pub(crate) prices: Prices,
}

impl LiveOptions {
    /// Has each instance type with a price of your own count as offered in that region. The tools
    /// take these from their [inputs](crate::live::ToolInputs) instead.
    #[must_use]
    pub fn with_prices(self, prices: &Prices) -> Self {
        Self {
            prices: prices.clone(),
            ..self
        }
    }

    pub(crate) fn manager(&self) -> &str {
        self.managed_by
            .as_ref()
            .map_or(Release::MANAGED_BY, LabelValue::as_str)
    }

    pub(crate) fn audience(&self) -> &str {
        self.cluster_oidc_client_id
            .as_ref()
            .map_or("dex-k8s-authenticator", FreeText::as_str)
    }

    /// Puts those of a release's settings in force that the options give.
    pub(crate) fn impose_on(&self, settings: &mut Release) {
        settings.managed_by.update(self.managed_by.clone());
        settings
            .service_account_name
            .update(self.tenant_service_account.clone());
    }

    pub(crate) fn serving_namespace(&self) -> &str {
        self.serving_namespace
            .as_ref()
            .map_or("model-serving", Namespace::as_str)
    }

    pub(crate) fn backend_namespace(&self) -> &str {
        self.model_manager_namespace
            .as_ref()
            .map_or(Serving::NAMESPACE, Namespace::as_str)
    }
}
