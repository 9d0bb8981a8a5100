use serde_json::Value;

use super::settings::{field, unless};
use crate::compose::take_credentials;
use crate::contract::{GPU, Values, read_values};
use crate::findings::{Code, Findings, is_credential};
use crate::inspect::{FoundRelease, shown};
use crate::record::{Dialect, Optional, Slot, Table};
use crate::request::{Chart, Cluster, ExtraValues, MaxGpus, Pool, ValuesKind, ValuesReference};
use crate::yaml::{Node, Origin};

/// The values that a request may hold: none from a Secret, and no null.
pub(super) fn open_values(found: &FoundRelease) -> Node {
    found.values.filtered(&|entry| {
        entry.value.is_map() || (entry.value.span.origin != Origin::Secret && !entry.value.is_null())
    })
}

/// What `values` has and `typed` lacks, less anything that looks like a credential.
pub(super) fn leftover(values: &Value, typed: &Value) -> Optional<ExtraValues> {
    fn rest(values: &Value, typed: &Value) -> Option<Value> {
        let entries = values.as_object()?.iter().filter_map(|(key, value)| match typed.get(key) {
            _ if is_credential(key, value.as_str()) => None,
            Some(typed) => Some((key, rest(value, typed)?)),
            None if shown(key, value) == *value => Some((key, value.clone())),
            None => Some((key, rest(value, &Value::Null)?)),
        });
        Some(entries.collect::<Value>()).filter(|rest| rest.as_object().is_some_and(|rest| !rest.is_empty()))
    }
    rest(values, typed).and_then(|rest| rest.try_into().ok()).into()
}

pub(crate) fn pool_of(found: &FoundRelease, chart: Chart, findings: &mut Findings) -> Option<(Cluster, Pool)> {
    let (open, contract) = (open_values(found), found.contract());
    let (values, mut faults) = read_values(&open, &contract, Dialect::MANIFEST);
    // A referenced Secret may supply what these ask for.
    faults.retain(|fault| {
        fault.is_error()
            && matches!(fault.code, Code::MissingKey | Code::WrongType | Code::InvalidValue | Code::UnsafeText)
    });
    let values: Option<Values> = values.filter(|_| faults.is_empty());
    findings.append(found.place_values(faults));
    let values = values?;
    let extra_values = leftover(&open.to_value(), &serde_json::to_value(&values).unwrap_or_default());
    let (mut cluster, pool) = (values.cluster.value, values.pool.value);

    let kept = found.inputs.iter().filter(|input| !input.is_merged || *input.reference.kind() == ValuesKind::Secret);
    let mut references: Vec<ValuesReference> = kept.map(|input| input.reference.clone()).collect();
    let mut notes = Findings::default();
    if take_credentials(&mut cluster).is_some() {
        let own = ValuesReference::credentials_of(&pool.name().within(cluster.name()));
        let message = format!(
            "the credentials in these values are left out, and the request refers to Secret {} for them",
            own.name()
        );
        notes
            .warning(Code::SecretWithheld, "spec.values.cluster", message)
            .help("move them into that Secret, under the key `values.yaml`");
        references.retain(|other| other.name() != own.name());
        references.push(own);
    }
    for (position, _) in found.inputs.iter().enumerate().filter(|(_, input)| !input.is_merged) {
        let message =
            "its values were not seen; the request refers to it, and overrides any accelerator or GPU limit in it";
        notes
            .warning(Code::ValuesNotAtHand, format!("spec.valuesFrom[{position}]"), message)
            .help("import it as well, unless it holds credentials only");
    }
    findings.append(found.release.place(notes));

    let node = &found.release.node;
    let owner = node.items_at("metadata.ownerReferences").iter().find(|owner| owner.text_at("kind") == Some("Cluster"));
    let limits = pool
        .max_size()
        .filter(|(resource, _)| resource.as_str() != GPU)
        .map(|(resource, limit)| (resource.clone(), limit.clone()));
    let accelerator = pool.effective_accelerator(&contract);
    let gpus = pool.max_size.get().and_then(|limits| MaxGpus::new(limits.get(GPU)?.amount() as u32).ok());
    let cluster = Cluster {
        namespace: unless(cluster.organization().namespace().as_str(), node, "metadata.namespace"),
        control_plane_version: pool.kubernetes_version.clone(),
        uid: owner.and_then(|owner| field(owner, "uid")).into(),
        owner_api_version: owner
            .map_or(Optional::Unset, |owner| unless(Cluster::OWNER_API_VERSIONS[0], owner, "apiVersion")),
        teleport: values.teleport,
        registry_mirrors: cluster.registry_mirrors.get().filter(|mirrors| !mirrors.is_empty()).cloned().into(),
        name: cluster.name,
        organization: cluster.organization,
        base_domain: cluster.base_domain,
        management_cluster: cluster.management_cluster,
        container_registry: cluster.container_registry,
        registry_credentials: Optional::Unset,
        proxy: cluster.proxy,
        cilium: cluster.cilium,
        kubelet: cluster.kubelet,
    };
    let pool = Pool {
        chart: chart.into(),
        kubernetes_version: Optional::Unset,
        accelerator: accelerator.into(),
        max_gpus: gpus.into(),
        limits: Some(limits.collect::<Table<_, _>>()).filter(|limits| !limits.is_empty()).into(),
        values_from: (!references.is_empty()).then(|| references.into_iter().collect()).into(),
        extra_values,
        name: pool.name,
        machine_image: pool.machine_image,
        min_size: pool.min_size,
        sizes: pool.sizes,
        zones: pool.zones,
        consolidate_after: pool.consolidate_after,
        consolidation_policy: pool.consolidation_policy,
        volumes: pool.volumes,
        prewarm: pool.prewarm,
        nvidia_driver: pool.nvidia_driver,
        prefetch_images: pool.prefetch_images,
    };
    Some((cluster, pool))
}
