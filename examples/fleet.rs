//! The same pools for a fleet of clusters, checked together: `cargo run --example fleet`.

use gpu_pool_composer::Composition;
use gpu_pool_composer::contract::Accelerator;
use gpu_pool_composer::request::{Chart, Cluster, MaxGpus, Operator, Pool, Request};

/// Name, region and GPU budget.
const CLUSTERS: [(&str, &str, u32); 3] = [
    ("dev", "eu-north-1", 1),
    ("staging", "eu-central-1", 4),
    ("prod", "us-east-1", 16),
];
const IMAGE: &str = "flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs";
const POOLS: [(&str, Accelerator); 2] =
    [("gpu-l4", Accelerator::L4), ("gpu-l40s", Accelerator::L40s)];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut requests = Vec::new();
    for (name, region, gpus) in CLUSTERS {
        let cluster = Cluster::new(
            name.parse()?,
            "acme".parse()?,
            "acme.example.io".parse()?,
            "gazelle".parse()?,
            "1.34.10".parse()?,
        )
        .with_region(region.parse()?);
        let mut request =
            Request::new(cluster).with_operator(Operator::new(Chart::new("1.3.0".parse()?)));
        for (name, accelerator) in POOLS {
            let pool = Pool::new(name.parse()?, IMAGE.parse()?, Chart::new("0.8.0".parse()?));
            request = request.with_pool(
                pool.with_accelerator(accelerator)
                    .with_max_gpus(MaxGpus::new(gpus)?),
            );
        }
        requests.push(request);
    }
    print!("{}", Composition::of(&requests)?.to_yaml());
    Ok(())
}
