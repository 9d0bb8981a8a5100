//! Says in words what a size lacks.

use super::demand::{Cache, Demand, Lack, Trial, amount};
use super::gpu_memory::{RESERVE_GIB, gib, rounded};
use crate::base::findings::counted;
use crate::model::names::GIB;

impl Demand {
    /// `None` if it lacks nothing.
    pub fn shortfall(&self, trial: Trial<'_>) -> Option<String> {
        let Trial { size, gpus, lack } = trial;
        let (node, name) = (&size.instance, &size.instance.instance_type);
        let on_gpus = counted(gpus as usize, "GPU");
        Some(match lack? {
            Lack::Generation => format!(
                "it needs {}, and {} has {}",
                self.generation.as_ref()?,
                size.accelerator,
                size.compute_capability
            ),
            Lack::EvenSplit => format!("{} cannot be split evenly over {on_gpus}", self.heads()?),
            Lack::RoomForOverhead => format!(
                "it needs {} GiB of GPU memory ({} for weights, {} overhead) on {on_gpus}, and \
                 one {} has {}",
                rounded(self.stated_gib()?),
                gib(self.weights.bytes),
                self.overhead_gib?,
                size.accelerator,
                node.gpu_memory_gib
            ),
            Lack::RoomForCache => self.cache_shortfall(trial)?,
            Lack::Gpus => format!("it needs {gpus} GPUs, and {name} has {}", node.gpus),
            Lack::CpuOrMemory => format!(
                "it requests {} vCPUs and {} GiB of memory, and {name} leaves {} and {}",
                rounded(amount(&self.cpu)),
                rounded(amount(&self.memory) / GIB),
                node.usable_vcpu,
                node.usable_memory_gib
            ),
        })
    }

    fn cache_shortfall(&self, trial: Trial<'_>) -> Option<String> {
        let Trial { size, gpus, .. } = trial;
        let (memory, in_use) = (self.on_each_gpu(size, gpus), self.gpus_in_use(gpus));
        let place = match in_use {
            1 => "1 GPU".into(),
            _ => format!("each of {in_use} GPUs"),
        };
        let weights = format!("{:.2} for weights", gib(memory.weights));
        let (before, parts) = match memory.cache {
            0 => (" before any KV cache", weights),
            cache => ("", format!("{weights}, {:.2} for the cache", gib(cache))),
        };
        let limit = if in_use < gpus {
            format!("; its `tensor-parallel-size` uses {in_use} of its {gpus} GPUs")
        } else if self.gpus.is_none() && gpus < size.instance.gpus {
            format!("; {} cannot be split over more", self.heads()?)
        } else {
            String::new()
        };
        let is_beyond_context =
            matches!(self.cache, Cache::Computed(..)) && self.longest_context(trial).is_none();
        let outlook = if is_beyond_context {
            "; no context is short enough"
        } else {
            ""
        };
        Some(format!(
            "on {place} it needs {:.2} GiB{before} ({parts}, {RESERVE_GIB} in reserve), and vLLM \
             gets {:.2} of one {}{limit}{outlook}",
            gib(memory.needed()),
            gib(memory.available),
            size.accelerator
        ))
    }

    fn heads(&self) -> Option<String> {
        let Cache::Computed(model, _) = &self.cache else {
            return None;
        };
        Some(format!(
            "its layers, with {} and {},",
            counted(model.heads as usize, "attention head"),
            counted(model.kv_heads as usize, "KV head")
        ))
    }
}
