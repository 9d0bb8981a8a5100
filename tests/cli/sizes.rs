//! `gpu-pool sizes`, `--prices`, and the manual's page about both.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::command::gpu_pool;
use crate::support::*;

const RATES: &str = "region,instanceType,usdPerHour\neu-central-1,g6.4xlarge,2\n";

#[test]
fn the_manuals_commands_print_what_it_shows_and_its_request_has_no_finding() {
    let page = read("docs/sizes.md");
    let blocks = |language: &str| -> Vec<&str> {
        let fence = format!("```{language}\n");
        let starts = page.split(&fence).skip(1);
        starts.map(|it| it.split("```").next().unwrap()).collect()
    };
    let request = blocks("yaml")[0];
    assert_eq!(findings_of(&request).to_string(), "");
    let examples = blocks("console");
    assert!(examples.len() >= 3);
    for example in examples {
        let (command, shown) = example.split_once('\n').unwrap();
        let words = command.strip_prefix("$ gpu-pool ").unwrap().split(' ');
        let words: Vec<_> = words
            .map(|it| if it == "wc1.yaml" { "-" } else { it })
            .collect();
        let printed = gpu_pool(&words, request).ok();
        for line in shown.lines().filter(|line| *line != "...") {
            assert!(
                printed.lines().any(|it| it == line),
                "{command} does not print {line:?}:\n{printed}"
            );
        }
    }
}

#[test]
fn a_folder_of_presets_is_placed_and_its_text_cannot_act_on_a_terminal() {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("more")).unwrap();
    let preset = |name: &str| json!({"kind": "ServingPreset", "metadata": {"name": name}, "spec": {"requirements": {"weightsGiB": 9, "overheadGiB": 6}}});
    fs::write(
        folder.path().join("more/a.yaml"),
        preset("a\u{1b}[2J\n::error::b").to_string(),
    )
    .unwrap();
    fs::write(folder.path().join("b.json"), preset("b").to_string()).unwrap();
    fs::write(folder.path().join("values.yaml"), "a: b").unwrap();
    let arguments = [
        "sizes",
        "--accelerator",
        "nvidia-t4",
        "--presets",
        folder.path().to_str().unwrap(),
    ];

    let text = gpu_pool(&arguments, "").ok();
    assert!(
        text.contains("a\\u{1b}[2J\\n::error::b") && !text.contains('\u{1b}'),
        "{text}"
    );
    let result = gpu_pool(&[&arguments[..], &["-o", "json"]].concat(), "").json();
    assert_eq!(
        (
            result["sizes"].as_array().unwrap().len(),
            &result["findings"]
        ),
        (7, &json!([]))
    );
    assert_eq!(result["presetFit"]["presets"][1]["size"], "xlarge");
    let mut schema = gpu_pool_composer::api_schema();
    schema["$ref"] = "#/$defs/Sizes".into();
    assert!(jsonschema::is_valid(&schema, &result));

    std::os::unix::fs::symlink("absent", folder.path().join("gone.yaml")).unwrap();
    gpu_pool(&arguments, "").fails(2, "gone.yaml");
}

#[test]
fn own_prices_reach_sizes_and_plans() {
    let sizes = gpu_pool(
        &[
            "sizes",
            "--region",
            "eu-central-1",
            "--prices",
            "-",
            "-o",
            "json",
        ],
        RATES,
    )
    .json();
    assert_eq!(sizes["sizes"][2]["pricePerHourUSD"], 2.0);
    let plan = gpu_pool(
        &[
            "plan",
            "/dev/null",
            "fixtures/requests/minimal.yaml",
            "--prices",
            "-",
        ],
        RATES,
    );
    assert!(plan.ok().contains("at most $5,840 a month"));
}

#[test]
fn a_refusal_is_json_too_and_wrong_usage_is_named() {
    for command in [
        &["sizes"][..],
        &["plan", "/dev/null", "fixtures/requests/minimal.yaml"],
    ] {
        let run = gpu_pool(
            &[command, &["--prices", "-", "-o", "json"]].concat(),
            RATES.replace(",2", ",two"),
        );
        assert_eq!(
            (run.status, &run.json()["findings"][0]["line"]),
            (1, &json!(2))
        );
    }
    gpu_pool(&["sizes", "--max-price", "2"], "").fails(2, "--region");
    gpu_pool(&["sizes", "--weights", "9", "--memory", "32"], "").fails(2, "32Gi");
    gpu_pool(&["sizes", "--accelerator", "nvidia-h100"], "").fails(2, "use one of");
    gpu_pool(&["sizes", "--presets", "absent"], "").fails(2, "cannot read absent");
    gpu_pool(&["sizes", "--presets", "-", "--prices", "-"], "").fails(2, "standard input");
    gpu_pool(&["apply", "-", "--prices", "-"], RATES).fails(2, "standard input");
    gpu_pool(&["plan", "-", "-"], "").fails(2, "standard input");
}
