//! Adds a pool to a live cluster, with the operator, serving and the backend if it lacks them:
//! `cargo run --features kube --example create_node_pool -- KUBECONFIG wc1 gpu-l4 nvidia-l4`.

use gpu_pool_composer::cluster::ManagementCluster;
use gpu_pool_composer::live::{NewPool, Target};

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::process::ExitCode {
    match create_node_pool().await {
        Ok(()) => std::process::ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            std::process::ExitCode::FAILURE
        }
    }
}

async fn create_node_pool() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [kubeconfig, cluster, name, accelerator] = &arguments[..] else {
        return Err("usage: create_node_pool KUBECONFIG CLUSTER POOL ACCELERATOR".into());
    };
    let target = Target::new(cluster.parse()?);
    let mut pool = NewPool::new(name.parse()?);
    pool.accelerator = Some(accelerator.parse()?);

    let management = ManagementCluster::connect(Some(kubeconfig.as_ref()), None).await?;
    let plan = management.create(&target, &pool).await?;
    for warning in &plan.findings {
        eprintln!("{warning}");
    }
    print!("{plan}");
    Ok(())
}
