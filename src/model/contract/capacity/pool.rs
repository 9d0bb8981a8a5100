//! A pool's capacity, from its values and the defaults of its chart.

use super::nodes::Capacity;
use super::resource::{Amounts, Resource, UNLIMITED};
use crate::base::decode::{Field, List, Optional};
use crate::model::contract::{
    Accelerator, Contract, GPU, Key, LibSource, Literal, PoolValues, Size, Values, Volumes,
};
use crate::model::names::{Quantity, VolumeSize};

impl Capacity {
    /// `None` if the accelerator is not known.
    pub fn of(values: &Values, contract: &Contract) -> Option<Self> {
        let pool = values.pool();
        let sizes = pool.effective_sizes(contract);
        let limits = pool.effective_limits(contract);
        let has_whole_sizes = !sizes.is_empty() && pool.sizes.get().is_none_or(List::is_whole);
        let is_known = has_whole_sizes && limits[Resource::Gpu as usize] != UNLIMITED;

        let unset = Volumes::default();
        let volumes = pool.volumes.effective(Some, Some(&unset));
        let mib = |gib: Option<f64>| (gib.unwrap_or_default() * 1024.0) as u64;
        let default_pods = contract.default_number(Key::MaxPods);
        let max_pods = values.cluster().kubelet.effective(
            |kubelet| {
                kubelet
                    .max_pods
                    .effective(|pods| Some(pods.get()), default_pods)
            },
            default_pods,
        );
        let capacity = Self {
            accelerator: pool.effective_accelerator(contract)?,
            sizes: sizes.into_iter().map(|(_, size)| size).collect(),
            limits,
            root_mib: mib(
                volumes.and_then(|volume| gib_of(&volume.root, Key::RootVolume, contract))
            ),
            lib_mib: match volumes.and_then(|volume| volume.is_lib_on_ebs(contract)) {
                Some(false) => None,
                Some(true) => Some(mib(volumes.and_then(|volume| volume.lib_gib(contract)))),
                None => Some(0),
            },
            max_pods: max_pods.unwrap_or_default().into(),
            replicas: 1,
            is_known,
            doubt: None,
        };
        Some(capacity.bounded())
    }

    /// The same under the limits that a chart has rendered, which need not be those of its values.
    /// `family` and `sizes` are what that lets Karpenter launch.
    pub fn limited_as_rendered(
        mut self,
        limit: impl Fn(&str) -> Option<Quantity>,
        family: &[&str],
        sizes: &[&str],
    ) -> Self {
        let amount = |resource: Resource| Some(resource.amount_in(&limit(resource.key())?));
        let is_listed = |name: &&str| self.sizes.iter().any(|size| size.as_str() == *name);
        self.doubt = if amount(Resource::Gpu).is_none() {
            Some("the chart renders no GPU limit")
        } else if family != [self.accelerator.family()]
            || sizes.is_empty()
            || !sizes.iter().all(is_listed)
        {
            Some("the chart lets other instance types launch than the pool's values name")
        } else {
            None
        };
        self.is_known &= self.doubt.is_none();
        self.limits = Resource::ALL.map(|resource| amount(resource).unwrap_or(UNLIMITED));
        self.bounded()
    }

    /// With one limit that always holds, every count is finite.
    fn bounded(mut self) -> Self {
        let gpus = &mut self.limits[Resource::Gpu as usize];
        *gpus = (*gpus).min(u32::MAX.into());
        self
    }
}

impl Volumes {
    pub(crate) fn is_lib_on_ebs(&self, contract: &Contract) -> Option<bool> {
        let source = self
            .lib_source
            .text_or(contract.default_text(Key::LibSource))?;
        Some(source == LibSource::Ebs.as_str())
    }

    pub(crate) fn lib_gib(&self, contract: &Contract) -> Option<f64> {
        gib_of(&self.lib, Key::LibVolume, contract)
    }
}

fn gib_of(size: &Optional<VolumeSize>, key: Key, contract: &Contract) -> Option<f64> {
    let text = size.text_or(contract.default_text(key))?;
    Some(text.parse::<VolumeSize>().ok()?.gib())
}

impl PoolValues {
    pub(crate) fn effective_accelerator(&self, contract: &Contract) -> Option<Accelerator> {
        self.accelerator
            .text_or(contract.default_text(Key::Accelerator))?
            .parse()
            .ok()
    }

    /// The sound sizes. Those that were written, rather than defaulted, come with their positions.
    pub(crate) fn effective_sizes(&self, contract: &Contract) -> Vec<(Option<usize>, Size)> {
        match (&self.sizes, contract.default(Key::Sizes)) {
            (Optional::Set(sizes), _) => sizes
                .indexed()
                .map(|(index, size)| (Some(index), *size))
                .collect(),
            (Optional::Unset, Some(Literal::Texts(sizes))) => sizes
                .iter()
                .filter_map(|size| Some((None, size.parse().ok()?)))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// Whether the pool's size rests on a default, which values that were not seen could replace.
    pub(crate) fn leaves_capacity_to_defaults(&self) -> bool {
        let has_gpu_limit = self.max_size.get().is_some_and(|limits| limits.has(GPU));
        !(has_gpu_limit && self.sizes.is_given() && self.accelerator.is_given())
    }

    fn effective_limits(&self, contract: &Contract) -> Amounts {
        // Helm merges the limits that are written with the default one.
        let has_default_gpus = self
            .max_size
            .effective(|limits| Some(!limits.has(GPU)), Some(true))
            == Some(true);
        let limit = |resource: Resource| match resource {
            Resource::Gpu if has_default_gpus => {
                contract.default_number(Key::MaxSize).map(u64::from)
            }
            _ => Some(resource.amount_in(self.max_size.get()?.get(resource.key())?)),
        };
        Resource::ALL.map(|resource| limit(resource).unwrap_or(UNLIMITED))
    }
}
