//! `init` from flags.

use std::fs;

use tempfile::TempDir;

use crate::command::{Run, gpu_pool};
use crate::support::*;

const FACTS: &str =
    "--cluster wc1 --organization acme --base-domain acme.example.io --management-cluster gazelle";

fn init(more: &[&str]) -> Run {
    gpu_pool(
        &[&["init"], &FACTS.split(' ').collect::<Vec<_>>()[..], more].concat(),
        "",
    )
}

#[test]
fn flags_give_a_request_with_comments_that_composes_as_the_minimal_one() {
    let bare = init(&["--machine-image", IMAGE, "--no-operator"]);
    assert!(bare.stderr.contains("warning[no-operator]"), "{bare:?}");
    let text = bare.ok();
    assert!(text.starts_with("# yaml-language-server: $schema=request.schema.json\n"));
    assert_eq!(
        text.lines()
            .filter(|it| it.trim_start().starts_with("# "))
            .count(),
        9
    );
    assert_eq!(
        composed(&text).to_yaml(),
        read("fixtures/expected/minimal.yaml")
    );
}

#[test]
fn the_request_has_the_gpu_operator_and_takes_both_charts_from_the_given_registry() {
    let run = init(&[
        "--machine-image",
        IMAGE,
        "--chart-registry",
        "oci://r.example.io/charts",
    ]);
    assert_eq!(run.stderr.matches("warning").count(), 0, "{run:?}");
    let objects = objects(&composed(&run.ok()));
    for (name, chart) in [
        ("wc1-gpu-l4", "gpu-node-pool"),
        ("wc1-gpu-operator", "gpu-operator"),
    ] {
        let url = &find(&objects, "OCIRepository", name)["spec"]["url"];
        assert_eq!(*url, format!("oci://r.example.io/charts/{chart}"));
    }
}

#[test]
fn a_missing_image_is_explained_and_a_pool_that_cannot_work_is_refused() {
    init(&[]).fails(2, "os-tooling in its Release");
    init(&["--machine-image", IMAGE, "--sizes", "metal"]).fails(1, "size-not-in-family");
    init(&["--machine-image", IMAGE, "--context", "a"]).fails(2, "cannot be used with");
}

#[test]
fn no_file_is_overwritten() {
    let folder = TempDir::new().unwrap();
    let [first, second, schema] =
        ["a.yaml", "b.yaml", "request.schema.json"].map(|it| folder.path().join(it));
    let write = |file: &std::path::Path| init(&["--machine-image", IMAGE, file.to_str().unwrap()]);
    write(&first).ok();
    fs::write(&first, "mine").unwrap();
    fs::write(&schema, "mine").unwrap();
    write(&first).fails(2, "it exists already");
    write(&second).ok();
    assert_eq!(
        [first, schema].map(|it| fs::read_to_string(it).unwrap()),
        ["mine"; 2]
    );
}
