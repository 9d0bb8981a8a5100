//! The requests of format 1, as they were released, with what they composed then.

use gpu_pool_composer::plan::{Impact, plan};
use gpu_pool_composer::{ImportOptions, import};

use crate::support::*;

const RELEASED: &str = "fixtures/request-format-1";
const REQUESTS: [&str; 5] = [
    "behind-proxy.yaml",
    "lab.json",
    "management-cluster.yaml",
    "minimal.yaml",
    "production.yaml",
];

fn released(file: &str) -> (String, String) {
    let stem = file.split('.').next().unwrap();
    (
        read(format!("{RELEASED}/requests/{file}")),
        read(format!("{RELEASED}/expected/{stem}.yaml")),
    )
}

#[test]
fn each_composes_as_it_did_but_for_the_name_of_the_sharing_config_map() {
    for file in REQUESTS {
        let (request, output) = released(file);
        let renamed = output.replace("name: gpu-sharing\n", "name: gpu-sharing-timeslicing-4\n");
        assert_eq!(composed(&request).to_yaml(), renamed, "{file}");
        let plan = plan(&source(output), &source(request)).unwrap();
        assert_eq!(plan.impact(), Impact::None, "{file}");
    }
}

#[test]
fn sharing_under_its_released_name_is_still_imported_as_typed_keys() {
    let (_, output) = released("management-cluster.yaml");
    let mut options = ImportOptions::default();
    options.control_plane_version = "1.33.6".parse().ok();
    let imported = import(&source(output), &options).unwrap();
    let operator = imported.requests()[0].operator().unwrap();
    assert_eq!(operator.time_slicing().unwrap().replicas().get(), 4);
    assert_eq!(operator.extra_values(), None);
}
