//! The rules of a request, applied to the values of a release that exists.

use super::FoundRelease;
use crate::compose::discovered_pools;
use crate::contract::read_values;
use crate::findings::{Code, Findings, list, quoted};
use crate::names::Organization;
use crate::record::{Dialect, Reader};
use crate::request::{GpuPool, ValuesReference};

pub(super) fn check_pool_values(found: &FoundRelease) -> Findings {
    let dialect = Dialect { partial: found.is_partial(), ..found.release.dialect() };
    let mut contract = found.contract();
    let (_, mut findings) = read_values(&found.values, &contract, dialect);
    // Values that are not at hand may override a default. Those of the usual Secret are credentials only.
    let usual = ValuesReference::credentials_of(found.release.name());
    if findings.has_errors()
        && found.inputs.iter().any(|input| {
            !input.is_merged && (input.reference.kind(), input.reference.name()) != (usual.kind(), usual.name())
        })
    {
        contract.defaults_unknown = true;
        let certain: std::collections::BTreeSet<_> = read_values(&found.values, &contract, dialect)
            .1
            .into_iter()
            .map(|finding| (finding.code, finding.path))
            .collect();
        for finding in findings.iter_mut() {
            finding.soften_if(!certain.contains(&(finding.code, finding.path.clone())));
        }
    }
    let namespace = found.release.node.text_at("spec.targetNamespace").unwrap_or(found.release.namespace());
    let organization = found.values.text_at("cluster.organization").and_then(|name| name.parse::<Organization>().ok());
    if let Some(organization) = organization.filter(|_| !namespace.is_empty() && !namespace.contains(['$', '{'])) {
        organization.check_namespace(namespace, "cluster.organization", &mut findings);
    }
    findings
}

pub(super) fn check_operator_values(found: &FoundRelease, pools: &[String]) -> Findings {
    let (values, mut findings) = (found.values.to_value(), Findings::default());
    let covered = discovered_pools(&values)
        .filter(|covered| !covered.iter().any(|name| name.as_str().is_some_and(|name| name.contains('$'))));
    let missed: Vec<_> =
        pools.iter().filter(|pool| covered.is_some_and(|covered| !covered.iter().any(|name| name == *pool))).collect();
    if !missed.is_empty() {
        let message = format!(
            "feature discovery leaves out {}, whose GPUs never become allocatable",
            list(missed.iter().map(|pool| quoted(pool)))
        );
        findings
            .warning(Code::MissesPools, "gpu-operator.node-feature-discovery.worker.affinity", message)
            .help("compose the operator with all pools");
    }
    findings
}

pub(super) fn check_serving_values(found: &FoundRelease, pools: &[String]) -> Findings {
    const PATH: &str = "modelServing.gpuPool";
    let mut reader = Reader::new(Dialect { tolerates: |_, is_slip| !is_slip, ..found.release.dialect() });
    if let Some(gpu_pool) = reader.read_at::<GpuPool>(&found.values, PATH) {
        gpu_pool.check_against(pools, PATH, &mut reader.findings);
    }
    reader.findings
}
