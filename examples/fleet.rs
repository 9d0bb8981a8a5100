//! The same pools for a fleet of clusters, checked together: `cargo run --example fleet`.

use gpu_pool_composer::Composition;
use gpu_pool_composer::contract::Accelerator;
use gpu_pool_composer::request::{Chart, Cluster, MaxGpus, Operator, Pool, Request};

/// Name, Kubernetes version and GPU budget.
const CLUSTERS: [(&str, &str, u32); 3] = [
    ("dev", "1.33.6", 1),
    ("staging", "1.33.6", 4),
    ("prod", "1.32.9", 16),
];
const POOLS: [(&str, Accelerator); 2] =
    [("gpu-l4", Accelerator::L4), ("gpu-l40s", Accelerator::L40s)];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut requests = Vec::new();
    for (name, version, gpus) in CLUSTERS {
        let cluster = Cluster::new(
            name.parse()?,
            "acme".parse()?,
            "acme.example.io".parse()?,
            "gazelle".parse()?,
            version.parse()?,
        );
        let mut request =
            Request::new(cluster).with_operator(Operator::new(Chart::new("1.3.0".parse()?)));
        for (name, accelerator) in POOLS {
            let image =
                format!("flatcar-stable-4459.2.1-kube-{version}-tooling-1.26.2-gs").parse()?;
            let pool = Pool::new(name.parse()?, image, Chart::new("0.8.0".parse()?));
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
