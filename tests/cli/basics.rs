//! What the commands print, and how they exit.

use serde_json::json;

use crate::command::gpu_pool;
use crate::support::files::{file, pair};
use crate::support::*;

#[test]
fn compose_prints_objects_and_keeps_warnings_off_the_result() {
    let run = gpu_pool(&["compose", "fixtures/requests/behind-proxy.yaml"], "");
    assert!(
        run.stderr.contains("warning[credentials-ignored]") && !run.stderr.contains("not-a-real"),
        "{}",
        run.stderr
    );
    assert_eq!(run.ok(), read("fixtures/expected/behind-proxy.yaml"));
}

#[test]
fn a_refusal_shows_the_offending_line_and_prints_no_object() {
    let expected = "\
error[invalid-value]: pools[0].sizes[0]: \"xlage\" is not an instance size
  --> <stdin>:14:13
   |
14 |     sizes: [xlage]
   |             ^^^^^
   |
   = help: did you mean `xlarge`?

1 error, 0 warnings
";
    gpu_pool(
        &["compose", "-"],
        read("fixtures/requests/minimal.yaml") + "    sizes: [xlage]\n",
    )
    .fails(1, expected);
}

#[test]
fn wrong_usage_and_unreadable_files_exit_with_2() {
    gpu_pool(&["compose"], "").fails(2, "Usage:");
    gpu_pool(&["compose", "no-such.yaml"], "").fails(2, "cannot read no-such.yaml");
    gpu_pool(&["check", "--values", "-"], "").fails(2, "--chart-version");
}

#[test]
fn check_reports_as_json_and_as_github_annotations() {
    let input = request(json!({"pools.0.name": "a%\n::error"}));
    let run = gpu_pool(&["check", "-", "--output", "json"], &input);
    let finding = &run.json()["findings"][0];
    assert_eq!(
        json!([
            run.status,
            finding["path"],
            finding["file"],
            finding["line"]
        ]),
        json!([1, "pools[0].name", "<stdin>", 1])
    );
    let annotations = gpu_pool(&["check", "-", "--output", "github"], &input).stdout;
    assert!(
        annotations.starts_with("::error file=<stdin>,line=1,col=")
            && annotations.contains("\"a%25"),
        "{annotations}"
    );
    assert_eq!(annotations.lines().count(), 1);
}

#[test]
fn check_takes_a_bare_values_file() {
    let values = edited(
        objects(&composed(&request(json!({}))))[1]["spec"]["values"].clone(),
        json!({"pool.zones": []}),
    );
    let status = |version| {
        gpu_pool(
            &["check", "--values", "--chart-version", version, "-"],
            &values,
        )
        .status
    };
    assert_eq!([status("0.5.0"), status("0.4.1")], [0, 1]);
}

#[test]
fn a_values_files_documents_are_merged_and_held_to_a_local_charts_schema() {
    let values = &objects(&composed(&request(json!({}))))[1]["spec"]["values"];
    let check = |capacity: &str| {
        let file = format!(
            "{values}\n---\n{}",
            json!({"pool": {"capacityType": capacity}})
        );
        gpu_pool(
            &[
                "check",
                "--values",
                "--chart",
                "fixtures/stand-in-chart",
                "-",
            ],
            file,
        )
    };
    check("spot").ok();
    let refused = check("cheap");
    assert!(
        refused.status == 1
            && refused
                .stdout
                .contains("error[chart-schema]: pool.capacityType"),
        "{refused:?}"
    );
}

#[test]
fn vultr_add_prints_the_manifest_or_writes_it() {
    let folder = tempfile::TempDir::new().unwrap();
    let file = folder.path().join("cluster.yaml");
    std::fs::write(&file, read("fixtures/vultr-cluster.yaml")).unwrap();
    let add = [
        "vultr",
        "add",
        file.to_str().unwrap(),
        "--name",
        "gpu",
        "--accelerator",
        "nvidia-l40s",
        "--max-gpus",
        "4",
    ];
    let printed = gpu_pool(&add, "");
    assert!(
        printed.stderr.contains("no-scale-to-zero")
            && printed.stderr.contains("modelplane.ai/pool"),
        "{printed:?}"
    );
    assert_eq!(
        documents(&printed.stdout)[0]["spec"]["nodePools"][1]["maxNodeCount"],
        4
    );
    assert_eq!(read(&file), read("fixtures/vultr-cluster.yaml"));
    assert_eq!(gpu_pool(&[&add[..], &["--write"]].concat(), "").ok(), "");
    assert_eq!(read(&file), printed.ok());
}

#[test]
fn schemas_and_completions_are_printed() {
    assert_eq!(
        gpu_pool(&["schema", "request"], "").ok(),
        read("schemas/request.schema.json")
    );
    assert!(
        gpu_pool(&["completions", "bash"], "")
            .ok()
            .contains("--chart-version")
    );
}

#[test]
fn the_command_adds_its_own_flags_to_the_librarys_help() {
    let floating = read("fixtures/expected/minimal.yaml").replace("tag: 0.8.0", "semver: 0.x");
    gpu_pool(
        &["import", "-", "--control-plane-version", "1.34.10"],
        floating,
    )
    .fails(1, "help: give the version to pin: `--chart-version`");
}

#[test]
fn schema_api_describes_what_the_command_prints() {
    let printed = gpu_pool(&["schema", "api"], "");
    let api = printed.json();
    assert_eq!(printed.ok(), read("schemas/api.schema.json"));
    let (old, new) = (
        "fixtures/requests/minimal.yaml",
        "fixtures/requests/production.yaml",
    );
    let results = [
        ("Plan", gpu_pool(&["plan", old, new, "-o", "json"], "")),
        (
            "Verdict",
            gpu_pool(
                &["check", "-", "-o", "json"],
                request(json!({"pools.0.name": "X"})),
            ),
        ),
    ];
    for (name, run) in results {
        let schema = edited(api.clone(), json!({"$ref": format!("#/$defs/{name}")}));
        let validator = jsonschema::validator_for(&schema).unwrap();
        validator.validate(&run.json()).unwrap();
        assert!(!validator.is_valid(&json!({})));
    }
}

#[test]
fn the_help_of_create_states_the_real_default_sizes() {
    let schema = gpu_pool(&["schema", "values"], "").json();
    let sizes = &schema["properties"]["pool"]["properties"]["sizes"]["default"];
    let sizes: Vec<String> = serde_json::from_value(sizes.clone()).unwrap();
    let help = gpu_pool(&["create", "--help"], "").ok();
    let line = help.lines().find(|line| line.contains("--sizes")).unwrap();
    let named: Vec<&str> = line.split('`').skip(1).step_by(2).collect();
    assert_eq!(named, sizes);
}

#[test]
fn a_command_that_writes_nothing_has_no_flags_for_writing() {
    for command in ["status", "snapshot"] {
        let help = gpu_pool(&[command, "--help"], "").ok();
        for flag in ["--dry-run", "--deadline", "--model-manager-namespace"] {
            assert!(!help.contains(flag), "{help}");
        }
    }
}

#[test]
fn values_that_a_newer_chart_has_checked_are_not_called_unchecked() {
    let chart = tempfile::tempdir().unwrap();
    let files = file("Chart.yaml", "{name: gpu-node-pool, version: 0.9.0}");
    files.write(chart.path());
    let values = pair(json!({}))[1]["spec"]["values"].to_string();
    let check = || {
        gpu_pool(
            &[
                "check",
                "--values",
                "-",
                "--chart",
                chart.path().to_str().unwrap(),
            ],
            &values,
        )
    };
    assert!(format!("{:?}", check()).contains("chart-unknown"));
    files.with("values.schema.json", "{}").write(chart.path());
    let checked = check();
    assert!(
        checked.status == 0 && !format!("{checked:?}").contains("chart-unknown"),
        "{checked:#?}"
    );
}

#[test]
fn a_pulumi_program_and_no_other_output_can_be_given_a_name() {
    let compose = |output, project| {
        let flags = ["--output", output, "--project", project];
        gpu_pool(
            &[&["compose", "fixtures/requests/minimal.yaml"], &flags[..]].concat(),
            "",
        )
    };
    assert!(
        compose("pulumi", "gpu-pools")
            .ok()
            .starts_with("name: gpu-pools\n")
    );
    compose("pulumi", "gpu pools").fails(2, "is not a Pulumi project's name");
    compose("argocd", "gpu-pools").fails(2, "it needs `--output pulumi`");
}
