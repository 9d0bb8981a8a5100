//! One pool through the typed builder: `cargo run --example one_pool`.

use gpu_pool_composer::contract::{Accelerator, Size};
use gpu_pool_composer::request::{Chart, Cluster, MaxGpus, Pool, Request};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let cluster = Cluster::new(
        "wc1".parse()?,
        "acme".parse()?,
        "acme.example.io".parse()?,
        "gazelle".parse()?,
        "1.34.10".parse()?,
    )
    .with_region("eu-central-1".parse()?);
    let image = "flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs".parse()?;
    let pool = Pool::new("gpu-l40s".parse()?, image, Chart::new("0.8.0".parse()?))
        .with_accelerator(Accelerator::L40s)
        .with_sizes([Size::Xlarge2, Size::Xlarge12])
        .with_max_gpus(MaxGpus::new(8)?);
    let composition = Request::new(cluster).with_pool(pool).compose()?;

    for pool in composition.pools() {
        eprintln!(
            "{}: up to {} nodes, selected by {}",
            pool.name, pool.max_nodes, pool.node_label.key
        );
        if let Some(ceiling) = pool.cost.ceiling_per_month_usd {
            eprintln!("at most ${ceiling:.0} a month; {}", pool.cost.note);
        }
    }
    print!("{}", composition.to_yaml());
    Ok(())
}
