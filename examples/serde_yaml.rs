//! A pair through `serde_yaml`, for a program that has its own YAML: `cargo run --example serde_yaml`.
//!
//! Requests and objects are plain serde types. Our own reader and writer do more: findings get
//! their lines, and text such as `no` is quoted for the YAML 1.1 that Kubernetes reads.

use gpu_pool_composer::request::Request;

const REQUEST: &str = include_str!("../fixtures/requests/minimal.yaml");

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let request: Request = serde_yaml::from_str(REQUEST)?;
    for object in request.compose()?.objects() {
        print!("---\n{}", serde_yaml::to_string(object)?);
    }
    Ok(())
}
