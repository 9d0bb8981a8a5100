//! The figures of docs/performance.md: `cargo bench`.
#![allow(missing_docs, reason = "criterion's macros declare public functions")]

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use gpu_pool_composer::request::{Chart, Cluster, Pool, Request};
use gpu_pool_composer::{Source, compose};

const IMAGE: &str = "flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs";

fn typed_pool() -> Result<String, Box<dyn std::error::Error>> {
    let cluster = Cluster::new(
        "wc1".parse()?,
        "acme".parse()?,
        "acme.example.io".parse()?,
        "gazelle".parse()?,
        "1.34.10".parse()?,
    )
    .with_region("eu-central-1".parse()?)
    .with_uid("3b1f6c52-7d0e-4a89-b6f4-52c9e0a17d33".parse()?)
    .with_registry_mirrors([(
        "docker.io".parse()?,
        ["mirror.example.io".parse()?].into_iter().collect(),
    )]);
    let pool = Pool::new(
        "gpu-l4".parse()?,
        black_box(IMAGE).parse()?,
        Chart::new("0.8.0".parse()?),
    );
    Ok(Request::new(cluster).with_pool(pool).compose()?.to_yaml())
}

/// A file of clusters with ten pools each.
fn fleet(pools: usize) -> String {
    let pool = |n| {
        format!(
            "- name: gpu-{n:03}\n  machineImage: {IMAGE}\n  chart:\n    version: 0.8.0\n  sizes: \
             [xlarge, 2xlarge]\n"
        )
    };
    let cluster = |n| {
        let facts = "organization: acme, baseDomain: acme.example.io, managementCluster: gazelle, \
                     controlPlaneVersion: 1.34.10";
        format!(
            "---\ncluster: {{name: wc{n}, {facts}}}\npools:\n{}",
            (0..10).map(pool).collect::<String>()
        )
    };
    (0..pools / 10).map(cluster).collect()
}

fn benchmarks(criterion: &mut Criterion) {
    criterion.bench_function("typed pool to YAML", |b| b.iter(|| typed_pool().unwrap()));

    let mut group = criterion.benchmark_group("request file to YAML");
    group.sample_size(20);
    for pools in [1_000, 10_000] {
        let text = fleet(pools);
        group.throughput(Throughput::Elements(pools as u64));
        group.bench_function(BenchmarkId::from_parameter(pools), |b| {
            b.iter(|| compose(&[Source::new("fleet", &text)]).unwrap().to_yaml())
        });
    }
    group.finish();
}

criterion_group!(benches, benchmarks);
criterion_main!(benches);
