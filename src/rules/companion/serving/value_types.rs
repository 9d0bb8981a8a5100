//! The keys of the slice's chart, as far as the library writes them.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::model::contract::Switch;
use crate::model::names::{Namespace, ObjectName};
use crate::model::request::{GpuPool, Identity, Jwks, LocalReference, Port};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SliceValues<'a> {
    pub components: BTreeMap<&'static str, Switch>,
    pub gitops: Gitops<'a>,
    pub global: Global<'a>,
    pub model_serving: ModelServing<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gateway: Option<Gateway<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gateway_api: Option<GatewayApi<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Gitops<'a> {
    pub target: GitopsTarget<'a>,
    pub target_namespace: Namespace,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct GitopsTarget<'a> {
    pub name: &'a str,
    pub kube_config: TargetKubeConfig,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TargetKubeConfig {
    pub secret_ref: LocalReference,
}

#[derive(Serialize)]
pub(super) struct Global<'a> {
    pub domain: String,
    pub identity: &'a Identity,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ModelServing<'a> {
    pub serving: Runtime,
    pub models_gateway: ModelsGateway<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache: Option<CacheValues<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpu_pool: Option<&'a GpuPool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network_policy: Option<NetworkPolicy<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Runtime {
    pub runtime_class_name: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ModelsGateway<'a> {
    pub enabled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tls: Option<IssuedTls<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jwt_authentication: Option<JwtAuthentication<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct IssuedTls<'a> {
    pub issuer_ref: Named<'a>,
}

#[derive(Serialize)]
pub(super) struct JwtAuthentication<'a> {
    pub jwks: &'a Jwks,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum CacheValues<'a> {
    Enabled(bool),
    Pvc(Named<'a>),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct NetworkPolicy<'a> {
    pub additional_ingress_namespaces: [&'a str; 2],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Gateway<'a> {
    pub jwks_egress: JwksEgress<'a>,
}

#[derive(Serialize)]
pub(super) struct JwksEgress<'a> {
    pub enabled: bool,
    pub namespace: &'a str,
    pub port: Port,
}

#[derive(Serialize)]
pub(super) struct GatewayApi<'a> {
    pub gateway: Listener<'a>,
}

#[derive(Serialize)]
pub(super) struct Listener<'a> {
    pub tls: ListenerTls<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ListenerTls<'a> {
    pub secret_name: &'a ObjectName,
}

#[derive(Serialize)]
pub(super) struct Named<'a> {
    pub name: &'a str,
}
