//! The `cluster` block and the pool that give an existing pool's values.

use crate::base::decode::{Dialect, Field, List, Many, Optional, Table};
use crate::base::findings::{Code, Report};
use crate::base::yaml::{Node, Path, to_value};
use crate::compose::take_credentials;
use crate::model::contract::{ClusterValues, Contract, GPU, Key, PoolValues, Values, read_values};
use crate::model::request::{
    Chart, Cluster, Companion, ExtraValues, MaxGpus, Pool, Request, Role, ValuesKind,
    ValuesReference,
};
use crate::rules::manifest::{FoundRelease, HelmReleaseView};

/// What becomes of a release that has an error.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Faulty {
    Skipped,
    /// It is imported with its faulty values, so that the request is refused until someone has
    /// fixed them. Only a faulty entry of a list or map is lost.
    Kept,
}

pub(crate) struct ImportedPool {
    /// Its control plane version is only the pool's own, for the caller to replace.
    pub cluster: Cluster,
    pub pool: Pool,
    /// Whether credentials stood in the plain values. They are left out, and the pool refers to its
    /// Secret.
    pub had_plain_credentials: bool,
}

/// `None` if the values are too faulty to be read. Where faulty pools are skipped, the report then
/// says why.
pub(crate) fn pool_of(
    found: &FoundRelease,
    chart: Chart,
    faulty: Faulty,
    report: &mut Report,
) -> Option<ImportedPool> {
    let open = importable_values(found);
    let contract = found.contract();
    let (values, faults) = decode_values(&open, &contract);
    if faulty == Faulty::Skipped && !faults.is_empty() {
        report.append(found.locate_in_values(faults));
        return None;
    }
    let has_name = |values: &Values| values.pool.get().is_some_and(|it| it.name.get().is_some());
    let mut values = values.filter(has_name)?;
    let extra_values = ExtraValues::left_over(&open.to_value(), &to_value(&values));

    let mut references = kept_references(found, report);
    let had_plain_credentials = take_credentials(&mut values.cluster.value).is_some();
    if had_plain_credentials {
        refer_to_own_secret(found, &values, &mut references, report);
    }
    let cluster = cluster_of(&found.release, &values);
    let mut pool = typed_pool(values.pool.value, chart, &contract);
    pool.extra_values = extra_values.into();
    pool.values_from = listed(references);
    Some(ImportedPool {
        cluster,
        pool,
        had_plain_credentials,
    })
}

/// A request always sets the accelerator and the GPU limit, so it must keep those of a Secret.
fn importable_values(found: &FoundRelease) -> Node {
    let mut open = found.open_values();
    for path in [Key::Accelerator.path().into(), Key::gpu_limit()] {
        if let Some(value) = found.values.at(&path) {
            let keys = path.keys().into_iter().rev();
            open = keys.fold(value.clone(), Node::nested_under).merged(&open);
        }
    }
    open
}

fn decode_values(open: &Node, contract: &Contract) -> (Option<Values>, Report) {
    let (values, mut faults) = read_values(open, contract, Dialect::MANIFEST);
    // The other rules may be satisfied by values in a Secret, which are not among the open ones.
    let fatal = [
        Code::MissingKey,
        Code::WrongType,
        Code::InvalidValue,
        Code::UnsafeText,
    ];
    faults.retain(|fault| fault.is_error() && fatal.contains(&fault.code));
    (values, faults)
}

/// Sets the request's block to the one that gives this companion.
pub(crate) fn read_companion(
    companion: Companion,
    found: &FoundRelease,
    chart: Chart,
    request: &mut Request,
    report: &mut Report,
) {
    let references = listed(kept_references(found, report));
    companion.read_back(found, chart, references, request, report);
}

fn listed(references: Vec<ValuesReference>) -> Many<ValuesReference> {
    let has_any = !references.is_empty();
    has_any.then(|| List::from_iter(references)).into()
}

/// Secrets stay references, and so does whatever was not seen. The other ConfigMaps are inlined.
fn kept_references(found: &FoundRelease, report: &mut Report) -> Vec<ValuesReference> {
    let mut references = Vec::new();
    let mut notes = Report::default();
    for (position, input) in found.inputs.iter().enumerate() {
        if !input.is_merged() || *input.reference.kind() == ValuesKind::Secret {
            references.push(input.reference.clone());
        }
        if !input.is_merged() {
            let path = Path::from(HelmReleaseView::VALUES_FROM).index(position);
            let message = match found.role {
                Role::Pool => {
                    "its values were not seen; the request refers to it, and overrides any \
                     accelerator or GPU limit in it"
                }
                Role::Companion(_) => "its values were not seen; the request refers to it",
            };
            notes
                .warning(Code::ValuesNotAtHand, path, message)
                .help("import it as well, unless it holds credentials only");
        }
    }
    report.append(found.release.locate(notes));
    references
}

fn refer_to_own_secret(
    found: &FoundRelease,
    values: &Values,
    references: &mut Vec<ValuesReference>,
    report: &mut Report,
) {
    let secret = values.pool().name().values_secret(values.cluster().name());
    let message = format!(
        "the credentials in these values are left out, and the request refers to Secret {secret} \
         for them"
    );
    let mut note = Report::default();
    note.warning(
        Code::SecretWithheld,
        Path::from(HelmReleaseView::VALUES).key("cluster"),
        message,
    )
    .help("move them into that Secret, under the key `values.yaml`");
    report.append(found.release.locate(note));
    references.retain(|other| *other.name() != secret);
    references.push(ValuesReference::to_credentials(secret));
}

// The next two functions name every field on both sides, so that a new key does not build until it
// is carried over.

fn cluster_of(release: &HelmReleaseView, values: &Values) -> Cluster {
    let ClusterValues {
        name,
        organization,
        base_domain,
        management_cluster,
        container_registry,
        registry_mirrors,
        registry_credentials: _,
        proxy,
        cilium,
        kubelet,
    } = values.cluster().clone();
    let owner = release.owners().find(|owner| owner.is_cluster());
    let owner_api_version = owner.as_ref().and_then(|owner| owner.api_version().value());
    Cluster {
        namespace: release
            .checked_namespace()
            .unless_default(organization.value.namespace().as_str()),
        control_plane_version: values.pool().kubernetes_version.clone(),
        // No manifest holds it.
        region: Optional::Unset,
        uid: owner.and_then(|owner| owner.uid().value()).into(),
        owner_api_version: Optional::unless_default(owner_api_version, Cluster::OWNER_API_VERSION),
        teleport: values.teleport.clone(),
        registry_mirrors: registry_mirrors
            .get()
            .cloned()
            .and_then(Table::if_any)
            .into(),
        registry_credentials: Optional::Unset,
        name,
        organization,
        base_domain,
        management_cluster,
        container_registry,
        proxy,
        cilium,
        kubelet,
    }
}

fn typed_pool(values: PoolValues, chart: Chart, contract: &Contract) -> Pool {
    let effective_accelerator = values.effective_accelerator(contract);
    let PoolValues {
        name,
        kubernetes_version: _,
        machine_image,
        accelerator,
        sizes,
        zones,
        min_size,
        max_size,
        consolidate_after,
        consolidation_policy,
        volumes,
        prewarm,
        nvidia_driver,
        prefetch_images,
    } = values;
    let all_limits = max_size.get().cloned().unwrap_or_default();
    let max_gpus = all_limits
        .get(GPU)
        .and_then(|gpus| MaxGpus::new(gpus.amount() as u32).ok());
    let other_limits = all_limits
        .iter()
        .filter(|(resource, _)| resource.as_str() != GPU);
    let limits: Table<_, _> = other_limits
        .map(|(resource, limit)| (resource.clone(), limit.clone()))
        .collect();
    Pool {
        chart: chart.into(),
        // It follows from the image.
        kubernetes_version: Optional::Unset,
        accelerator: effective_accelerator.map_or(accelerator, Optional::Set),
        max_gpus: max_gpus.into(),
        limits: match max_size {
            Optional::Refused(written) => Optional::Refused(written),
            _ => limits.if_any().into(),
        },
        values_from: Optional::Unset,
        extra_values: Optional::Unset,
        name,
        machine_image,
        min_size,
        sizes,
        zones,
        consolidate_after,
        consolidation_policy,
        volumes,
        prewarm,
        nvidia_driver,
        prefetch_images,
    }
}
