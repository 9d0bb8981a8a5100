//! `gpu-pool sizes`, `--prices`, and the manual's page about both.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;
use tempfile::TempDir;

use crate::command::{assert_says, binary, gpu_pool, run};
use crate::support::*;

const RATES: &str = "region,instanceType,usdPerHour\neu-central-1,g6.4xlarge,2\n";

#[test]
fn the_manuals_commands_lead_from_a_model_to_a_request_and_print_what_it_shows() {
    let (page, folder) = (read("docs/sizes.md"), TempDir::new().unwrap());
    symlink(root().join("fixtures"), folder.path().join("fixtures")).unwrap();
    let blocks = page.split("```console\n$ gpu-pool ").skip(1);
    let examples: Vec<String> = blocks
        .map(|it| it.split("```").next().unwrap().replace("\\\n", ""))
        .collect();
    assert!(examples.len() >= 3);
    for example in &examples {
        let (command, shown) = example.split_once('\n').unwrap();
        let words: Vec<_> = command.split_whitespace().collect();
        let ran = run(binary(&words).current_dir(folder.path()), "");
        let printed = ran.stderr.clone() + &ran.ok();
        for line in shown.lines().filter(|line| *line != "...") {
            assert!(
                printed.lines().any(|it| it == line),
                "{command} does not print {line:?}:\n{printed}"
            );
        }
    }
    let advised = examples[0].lines().find(|it| it.starts_with("  --"));
    assert!(examples[1].contains(advised.unwrap().trim()));
    assert_eq!(
        findings_of(&read(folder.path().join("wc1.yaml"))).to_string(),
        ""
    );
}

#[test]
fn the_preset_that_it_prints_for_a_model_gets_the_same_size() {
    let config = read("fixtures/models/chat-8b/config.json");
    for weights in ["0.001", "15", "16", "61", "131.5"] {
        let about = [
            "sizes",
            "--region",
            "eu-central-1",
            "--model",
            "-",
            "--context",
            "8192",
            "--weights",
            weights,
        ];
        let text = gpu_pool(&about, &config).ok();
        let preset = format!("spec:{}", text.split_once("Its preset needs:").unwrap().1);
        let model = gpu_pool(&[&about[..], &["-o", "json"]].concat(), &config).json();
        let model = &model["presetFit"]["presets"][0];
        let gpu = model["accelerator"].as_str().unwrap();
        let again = gpu_pool(
            &[
                "sizes",
                "--accelerator",
                gpu,
                "--presets",
                "-",
                "-o",
                "json",
            ],
            preset,
        )
        .json();
        assert_eq!(
            again["presetFit"]["presets"][0]["size"], model["size"],
            "{text}"
        );
    }
}

#[test]
fn a_folder_is_read_through_its_links_and_up_to_its_headers() {
    let cache = TempDir::new().unwrap();
    let at = |name: &str| cache.path().join(name);
    fs::create_dir_all(at("snapshots/abc/onnx.bin")).unwrap();
    fs::create_dir(at("refs")).unwrap();
    fs::write(at("refs/main"), "abc").unwrap();
    let tensor = json!({"dtype": "BF16", "data_offsets": [0, 100u64 << 30]});
    let header = format!("{:4000}", json!({"a": tensor}).to_string());
    fs::write(
        at("blob"),
        [&4000u64.to_le_bytes(), header.as_bytes()].concat(),
    )
    .unwrap();
    // The file has a hole in the place of its weights, which would take minutes to read.
    let blob = fs::File::options().append(true).open(at("blob")).unwrap();
    blob.set_len(4008 + (100 << 30)).unwrap();
    symlink("../../blob", at("snapshots/abc/model.safetensors")).unwrap();
    symlink(
        root().join("fixtures/models/chat-8b/config.json"),
        at("snapshots/abc/config.json"),
    )
    .unwrap();
    symlink("absent", at("snapshots/abc/tokenizer.json")).unwrap();

    let sizes = |path: &str| {
        gpu_pool(
            &["sizes", "--model", at(path).to_str().unwrap(), "-o", "json"],
            "",
        )
    };
    for path in ["", "snapshots/abc/"] {
        let result = sizes(path).json();
        assert_eq!(
            result["presetFit"]["presets"][0]["estimate"]["weightsBytes"],
            100u64 << 30
        );
        let mut schema = gpu_pool_composer::api_schema();
        schema["$ref"] = "#/$defs/Sizes".into();
        assert!(jsonschema::is_valid(&schema, &result));
    }
    assert_says(
        &sizes("snapshots/abc/config.json"),
        1,
        &["state the GiB of its weights"],
    );
    assert_says(
        &sizes("snapshots/abc/model.safetensors"),
        1,
        &["no `config.json`"],
    );
    sizes("refs").fails(2, "no config.json");
    sizes("acme/chat-8b").fails(2, "cannot read");
    fs::remove_file(at("blob")).unwrap();
    sizes("").fails(2, "model.safetensors");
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

    symlink("absent", folder.path().join("gone.yaml")).unwrap();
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
    gpu_pool(&["sizes", "--weights", "9", "--context", "8192"], "").fails(2, "--model");
    gpu_pool(&["sizes", "--model", "-", "--prices", "-"], "").fails(2, "standard input");
    gpu_pool(&["sizes", "--accelerator", "nvidia-h100"], "").fails(2, "use one of");
    gpu_pool(&["sizes", "--presets", "absent"], "").fails(2, "cannot read absent");
    gpu_pool(&["sizes", "--presets", "-", "--prices", "-"], "").fails(2, "standard input");
    gpu_pool(&["apply", "-", "--prices", "-"], RATES).fails(2, "standard input");
    gpu_pool(&["plan", "-", "-"], "").fails(2, "standard input");
}
