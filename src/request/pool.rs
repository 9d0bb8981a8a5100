use serde_json::Value;

use super::{Chart, Cluster, ExtraValues, Role};
use crate::contract::{
    Accelerator, ConsolidationPolicy, Contract, GPU, Key, MinSize, NvidiaDriver, PoolValues, Prewarm, Size, Values,
    Volumes, rules,
};
use crate::findings::{Code, Findings, quoted};
use crate::names::{
    ConsolidateAfter, FreeText, ImageReference, KubernetesVersion, LabelKey, MachineImage, ObjectName, PoolName,
    Quantity, SecretKey, Zone,
};
use crate::record::{InvalidValue, Optional, Read, Required, Slot, bounded, choice, record};
use crate::yaml::{At, child_path, is_within};

record! {
    /// One GPU node pool. What is unset takes the default of its chart version.
    pub struct Pool {
        /// The pool's name within the cluster.
        name / with_name("name"): Required<PoolName>,
        /// The image that the nodes boot.
        machine_image / with_machine_image("machineImage"): Required<MachineImage>,
        /// The `gpu-node-pool` chart to install.
        chart / with_chart("chart"): Required<Chart>,
        /// The nodes' Kubernetes version. It follows from the image, and must agree with it.
        kubernetes_version / with_kubernetes_version("kubernetesVersion"): Optional<KubernetesVersion>,
        /// The GPU model.
        accelerator / with_accelerator("accelerator"): Optional<Accelerator>,
        /// The most GPUs across all nodes.
        max_gpus / with_max_gpus("maxGpus"): Optional<MaxGpus> = MaxGpus::DEFAULT.get(),
        /// Other limits across all nodes, such as `cpu` and `memory`.
        limits / with_limits("limits"): Keyed<LabelKey, Quantity>,
        /// The fewest nodes, which is always 0.
        min_size / with_min_size("minSize"): Optional<MinSize>,
        /// The instance sizes that Karpenter may launch.
        sizes / with_sizes("sizes"): Many<Size>,
        /// The availability zones; empty for all of the cluster's.
        zones / with_zones("zones"): Many<Zone>,
        /// How long a node stays once it could be removed.
        consolidate_after / with_consolidate_after("consolidateAfter"): Optional<ConsolidateAfter>,
        /// Which nodes Karpenter removes.
        consolidation_policy / with_consolidation_policy("consolidationPolicy"): Optional<ConsolidationPolicy>,
        /// A node's disks.
        volumes / with_volumes("volumes"): Optional<Volumes>,
        /// Launches a first node at install.
        prewarm / with_prewarm("prewarm"): Optional<Prewarm>,
        /// How a node gets its driver.
        nvidia_driver / with_nvidia_driver("nvidiaDriver"): Optional<NvidiaDriver>,
        /// Images that a node pulls while it boots.
        prefetch_images / with_prefetch_images("prefetchImages"): Many<ImageReference>,
        /// Secrets and ConfigMaps that exist already and hold more values, such as credentials.
        values_from / with_values_from("valuesFrom"): Many<ValuesReference>,
        /// Values that have no key here, laid out as in the chart's values file.
        extra_values / with_extra_values("extraValues"): Optional<ExtraValues>,
    }
    explain = |key| match key {
        "maxSize" => Some(InvalidValue::new(Code::UnknownKey, "a request has no `maxSize`", "use `maxGpus` and `limits`")),
        _ => super::operator::explain_mig(key),
    };
}

bounded! {
    /// The most GPUs in a pool.
    pub MaxGpus, 1..=999_999
}

impl MaxGpus {
    pub(crate) const DEFAULT: Self = Self(4);
}

record! {
    /// An entry of a HelmRelease's `valuesFrom`.
    pub struct ValuesReference {
        /// The kind of object.
        kind("kind"): Required<ValuesKind>,
        /// Its name, in the release's namespace.
        name("name"): Required<ObjectName>,
        /// The key that holds the values.
        values_key / with_values_key("valuesKey"): Optional<SecretKey> = ValuesReference::DEFAULT_KEY,
        /// Takes the content as one value, to be set at this dotted path.
        target_path / with_target_path("targetPath"): Optional<FreeText>,
        /// Goes on without it if it does not exist.
        optional / with_optional("optional"): Optional<bool> = false,
    }
}

choice! {
    /// A kind of object that holds values.
    pub enum ValuesKind: "a kind that holds values" {
        /// A Secret.
        Secret = "Secret",
        /// A ConfigMap.
        ConfigMap = "ConfigMap",
    }
}

impl ValuesReference {
    pub(crate) const DEFAULT_KEY: &str = "values.yaml";

    /// A reference to the key `values.yaml` of an object.
    pub fn new(kind: ValuesKind, name: ObjectName) -> Self {
        Self { kind: kind.into(), name: name.into(), ..Self::stand_in("") }
    }

    /// The reference to the Secret that holds a release's credentials.
    pub(crate) fn credentials_of(release: &str) -> Self {
        Self::new(ValuesKind::Secret, ObjectName([release, "-values"].concat().into()))
            .with_values_key(SecretKey(Self::DEFAULT_KEY.into()))
    }

    pub(crate) fn key(&self) -> &str {
        self.values_key.text().unwrap_or(Self::DEFAULT_KEY)
    }

    /// The keys of `targetPath` up to its first list index, and whether there is such an index.
    pub(crate) fn target_keys(&self) -> Option<(Vec<String>, bool)> {
        let path = self.target_path.text().filter(|path| !path.is_empty())?;
        let (keys, has_index) = path.split_once('[').map_or((path, false), |(keys, _)| (keys, true));
        Some((keys.replace("\\.", "\0").split('.').map(|key| key.replace('\0', ".")).collect(), has_index))
    }

    /// Flux lets sometimes the target path win and sometimes the inline value.
    pub(crate) fn check_target(&self, inline: &Value, at: &At<'_>, findings: &mut Findings) {
        let Some((keys, _)) = self.target_keys() else { return };
        let reached =
            keys.iter().try_fold(inline, |value, key| if value.is_object() { value.get(key) } else { Some(value) });
        if reached.is_some() && inline.is_object() {
            let message = format!("{} is set inline too, and which one wins is not reliable", quoted(&keys.join(".")));
            findings.error(Code::Conflict, At::Key(at, "targetPath"), message).help("set the value in one place only");
        }
    }
}

impl Pool {
    /// A pool of up to four NVIDIA L4 GPUs.
    pub fn new(name: PoolName, machine_image: MachineImage, chart: Chart) -> Self {
        Self { name: name.into(), machine_image: machine_image.into(), chart: chart.into(), ..Self::stand_in("") }
    }

    pub(crate) fn contract(&self) -> Contract {
        let mut contract = Contract::of(self.chart().version.get());
        contract.may_be_fork = self.chart().url().is_some_and(|url| *url != Role::Pool.default_url());
        contract
    }

    /// The chart's typed values, credentials included.
    pub(crate) fn values(&self, cluster: &Cluster) -> Values {
        let contract = self.contract();
        let of_image = || self.machine_image.get().map(MachineImage::kubernetes_version);
        let kubernetes_version = self.kubernetes_version().cloned().or_else(of_image);
        let mut max_size = self.limits.get().cloned().unwrap_or_default();
        let gpus = self.max_gpus.effective(|gpus| Some(*gpus), Some(MaxGpus::DEFAULT));
        max_size.set(LabelKey(GPU.into()), gpus.map(|gpus| Quantity(gpus.to_string().into())));
        let pool = PoolValues {
            name: self.name.clone(),
            kubernetes_version: kubernetes_version.map_or_else(Required::blank, Required::from),
            machine_image: self.machine_image.clone(),
            accelerator: if self.accelerator.is_given() { self.accelerator.clone() } else { Accelerator::L4.into() },
            sizes: self.sizes.clone(),
            zones: self.zones.clone(),
            min_size: self.min_size.clone(),
            max_size: max_size.into(),
            consolidate_after: self.consolidate_after.clone(),
            consolidation_policy: self.consolidation_policy.clone(),
            volumes: self.volumes.clone(),
            prewarm: self.prewarm.clone(),
            nvidia_driver: self.nvidia_driver.clone(),
            prefetch_images: self.prefetch_images.clone(),
        };
        // A chart without the key always joins Teleport.
        let teleport =
            cluster.teleport().filter(|teleport| contract.offers(Key::Teleport) || teleport.enabled() == Some(&false));
        Values { cluster: cluster.values().into(), pool: pool.into(), teleport: Optional::from(teleport.cloned()) }
    }

    /// `values` as JSON, with the extra values added.
    pub(crate) fn all_values(&self, values: &Values) -> Value {
        let mut all = serde_json::to_value(values).unwrap_or_default();
        self.extra_values().into_iter().for_each(|extra| extra.add_to(&mut all));
        all
    }

    /// The place in the request of a path into the values of pool number `index`.
    pub(crate) fn path_of(&self, index: usize, path: &str) -> String {
        let max_size = Key::MaxSize.path();
        match path {
            _ if self.extra_values().is_some_and(|extra| extra.sets(path)) => {
                format!("pools[{index}].extraValues.{path}").replace(".[", "[")
            }
            _ if is_within(path, "cluster") => path.to_owned(),
            _ if is_within(path, "teleport") => format!("cluster.{path}"),
            _ if path == child_path(max_size, GPU) => format!("pools[{index}].maxGpus"),
            _ if is_within(path, max_size) => format!("pools[{index}].limits{}", &path[max_size.len()..]),
            _ if is_within(path, "pool") => format!("pools[{index}]{}", &path["pool".len()..]),
            _ => format!("pools[{index}]"),
        }
    }

    pub(super) fn check(&self, index: usize, cluster: &Cluster, findings: &mut Findings) {
        let at = At::Index(&At::Path("pools"), index);
        let (values, contract) = (self.values(cluster), self.contract());
        let mut found = Findings::default();
        rules::check_pool(&values, &contract, &mut found);
        if let Some((version, control_plane)) =
            values.pool().kubernetes_version.get().zip(cluster.control_plane_version.get())
        {
            let key = if self.kubernetes_version().is_some() { Key::KubernetesVersion } else { Key::MachineImage };
            rules::check_skew(version, control_plane, key.path(), &mut found);
        }
        rules::check_chart_version(&contract, "pool.chart.version", &mut found);
        findings.append(found.rebased(|path| self.path_of(index, path)));

        if self.limits.get().is_some_and(|limits| limits.has(GPU)) {
            let at = At::Key(&at, "limits");
            findings
                .error(Code::Conflict, At::Key(&at, GPU), "the GPU limit has a key of its own")
                .help("use `maxGpus`");
        }
        self.chart().check(&At::Key(&at, "chart"), findings);
        if let Some(extra) = self.extra_values() {
            extra.check_for_pool(&contract, &At::Key(&at, "extraValues"), findings);
        }
        let references = self.values_from.get().into_iter().flat_map(|references| references.indexed());
        for (position, reference) in references.filter(|(_, reference)| reference.target_path().is_some()) {
            let inline = self.all_values(&values);
            reference.check_target(&inline, &At::Index(&At::Key(&at, "valuesFrom"), position), findings);
        }
    }
}
