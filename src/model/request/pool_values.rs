//! From a pool to the chart's values, and from a place in those values back to the request.

use serde_json::Value;

use super::{Cluster, MaxGpus, Pool, Role};
use crate::base::decode::{Field, Optional, Required, Table};
use crate::base::yaml::{Path, to_value};
use crate::model::contract::{Accelerator, Contract, GPU, Key, PoolValues, Switch, Values};
use crate::model::names::{KubernetesVersion, LabelKey, MachineImage, Quantity};

impl Pool {
    pub(crate) fn contract(&self) -> Contract {
        let mut contract = Contract::of(self.chart().version.get());
        contract.may_be_fork = self
            .chart()
            .url()
            .is_some_and(|url| *url != Role::Pool.default_url());
        contract
    }

    /// The chart's typed values, credentials included.
    pub(crate) fn values(&self, cluster: &Cluster) -> Values {
        let pool = PoolValues {
            name: self.name.clone(),
            kubernetes_version: Required::or_unset(self.effective_kubernetes_version()),
            machine_image: self.machine_image.clone(),
            accelerator: match &self.accelerator {
                Optional::Unset => Accelerator::DEFAULT.into(),
                given => given.clone(),
            },
            sizes: self.sizes.clone(),
            zones: self.zones.clone(),
            min_size: self.min_size.clone(),
            max_size: self.all_limits().into(),
            consolidate_after: self.consolidate_after.clone(),
            consolidation_policy: self.consolidation_policy.clone(),
            volumes: self.volumes.clone(),
            prewarm: self.prewarm.clone(),
            nvidia_driver: self.nvidia_driver.clone(),
            prefetch_images: self.prefetch_images.clone(),
        };
        Values {
            cluster: cluster.values().into(),
            pool: pool.into(),
            teleport: self.teleport(cluster).into(),
        }
    }

    /// Whether it refers to values that may replace a chart's default.
    pub(crate) fn may_override_defaults(&self, cluster: &Cluster) -> bool {
        let release = || self.name().within(cluster.name());
        let mut references = self.values_from().iter();
        references.any(|reference| reference.may_override_defaults(release().as_str()))
    }

    /// Whether it takes values from the Secret that composing makes for credentials.
    pub(crate) fn refers_to_own_secret(&self, cluster: &Cluster) -> bool {
        let release = self.name().within(cluster.name());
        let mut references = self.values_from().iter();
        references.any(|reference| !reference.may_override_defaults(release.as_str()))
    }

    /// `values` as JSON, with the extra values added.
    pub(crate) fn all_values(&self, values: &Values) -> Value {
        let mut all = to_value(values);
        if let Some(extra) = self.extra_values() {
            extra.add_to(&mut all);
        }
        all
    }

    /// Where a path into the values was written in the request, in which this is pool number
    /// `index`.
    pub(crate) fn path_in_request(&self, index: usize, path: &Path) -> Path {
        let pool = Path::from("pools").index(index);
        if self.extra_values().is_some_and(|extra| extra.sets(path)) {
            pool.key("extraValues").join(path)
        } else if path.starts_with("cluster") {
            path.clone()
        } else if path.starts_with("teleport") {
            Path::from("cluster").join(path)
        } else if *path == Key::gpu_limit() {
            pool.key("maxGpus")
        } else if let Some(resource) = path.strip_prefix(Key::MaxSize.path()) {
            pool.key("limits").join(&resource)
        } else if let Some(rest) = path.strip_prefix("pool") {
            pool.join(&rest)
        } else {
            pool
        }
    }

    pub(super) fn effective_kubernetes_version(&self) -> Option<KubernetesVersion> {
        match self.kubernetes_version() {
            Some(version) => Some(version.clone()),
            None => self
                .machine_image
                .get()
                .map(MachineImage::kubernetes_version),
        }
    }

    fn all_limits(&self) -> Table<LabelKey, Quantity> {
        let mut limits = self.limits.get().cloned().unwrap_or_default();
        let gpus = self
            .max_gpus
            .effective(|gpus| Some(*gpus), Some(MaxGpus::default()));
        limits.set(
            LabelKey::constant(GPU),
            gpus.map(|gpus| Quantity::whole(gpus.get())),
        );
        limits
    }

    /// A chart without the key always joins Teleport. So `true` is left out, and `false` is kept to
    /// be refused.
    fn teleport(&self, cluster: &Cluster) -> Option<Switch> {
        let teleport = cluster.teleport()?;
        (teleport.enabled.is_off() || self.contract().offers(Key::Teleport))
            .then(|| teleport.clone())
    }
}
