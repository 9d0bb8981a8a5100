//! `gpu-pool vultr`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use gpu_pool_composer::request::MaxGpus;
use gpu_pool_composer::vultr::{NewVultrPool, NodePoolName, NonEmptyLabel, PlanId, add_pool};

use crate::report::{self, Outcome};
use crate::writing::read_for_editing;

/// Work on Modelplane's VultrCluster manifests
#[derive(Subcommand)]
pub enum Vultr {
    Add(Add),
}

/// Add a GPU node pool to a VultrCluster, and keep everything else in its file
#[derive(Args)]
#[command(
    after_help = "Example:\n  gpu-pool vultr add cluster.yaml --name gpu-l40s --accelerator \
                  nvidia-l40s --max-gpus 4"
)]
pub struct Add {
    /// The file with the VultrCluster
    file: PathBuf,
    /// The pool's name
    #[arg(long)]
    name: NodePoolName,
    /// The GPU, such as nvidia-l40s
    #[arg(long)]
    accelerator: NonEmptyLabel,
    /// The most GPUs across all nodes
    #[arg(long)]
    max_gpus: MaxGpus,
    /// Vultr's plan [default: the smallest known one for the accelerator]
    #[arg(long)]
    plan: Option<PlanId>,
    /// The GPUs of one node [default: as the plan's name says]
    #[arg(long, value_name = "COUNT")]
    gpus_per_node: Option<MaxGpus>,
    /// Change the file instead of printing it
    #[arg(long)]
    write: bool,
}

impl Vultr {
    pub fn run(self) -> Outcome {
        let Self::Add(add) = self;
        let (sources, locked) = read_for_editing(&[add.file], add.write)?;
        let mut pool = NewVultrPool::new(add.name, add.accelerator, add.max_gpus);
        pool.plan = add.plan;
        pool.gpus_per_node = add.gpus_per_node;
        let added = add_pool(&sources[0], &pool)
            .map_err(|findings| report::refusal(&findings, &sources))?;
        report::warnings(&added.warnings, &sources);
        match locked {
            Some(file) => file.replace([&added.content[..]])?,
            None => report::result(added.text)?,
        }
        report::note("");
        report::note(format_args!(
            "To place models on it, set modelServing.gpuPool: {}",
            serde_json::json!(added.gpu_pool)
        ));
        Ok(())
    }
}
