//! Regions and prices on a real API server, the `~` in a real bash, and the script that refreshes
//! the prices.

use std::fs;
use std::io::Write;

use gpu_pool_composer::contract::{Accelerator, Prices, Size};
use gpu_pool_composer::names::ProxyUrl;
use serde_json::{Map, json};
use tempfile::TempDir;

use crate::command::{isolated, run};
use crate::installation::Installation;
use crate::rig::text;
use crate::support::*;

#[test]
#[ignore = "needs .ci/rig"]
fn a_live_pool_is_priced_and_judged_by_its_aws_cluster() {
    let it = Installation::new("regions");
    let flags = ["--name", "gpu-l4", "--no-serving", "--dry-run"];
    let dry_run = |more: &[&str]| it.run("create", &[&flags, more].concat());
    assert!(dry_run(&[]).ok().contains("  price      g6.xlarge $"));
    it.patch(
        "awscluster",
        it.name,
        json!({"spec": {"region": "eu-west-1"}}),
    );
    dry_run(&[]).fails(1, "error[not-offered]");
    let run = dry_run(&["--allow", "not-offered"]);
    assert!(run.stderr.contains("warning[not-offered]"), "{run:#?}");
    assert!(
        run.ok()
            .contains("not known: no node can launch in eu-west-1")
    );
}

#[test]
#[ignore = "needs bash"]
fn a_proxy_url_with_a_tilde_is_accepted_exactly_if_bash_keeps_it() {
    for login in [
        "u:~p",
        "u:~",
        "u:p~",
        "u:~:p",
        "u:~root:p",
        "u:~+:p",
        "~u:p",
        "u:a:~root",
    ] {
        let url = format!("http://{login}@proxy.test:3128");
        let script = format!("export HTTP_PROXY={url}; printf %s \"$HTTP_PROXY\"");
        let exported = run(isolated("bash").args(["-c", &script]), "").ok();
        assert_eq!(
            url.parse::<ProxyUrl>().is_ok(),
            exported == url,
            "{url} gives {exported}"
        );
    }
}

#[test]
#[ignore = "needs python3"]
fn the_script_turns_a_copy_of_the_price_list_into_the_table_or_writes_nothing() {
    let table = read("src/model/contract/prices/table.rs");
    let folder = TempDir::new().unwrap();
    let list_of = |location: &str| {
        folder
            .path()
            .join(format!("ec2-ondemand-without-sec-sel/{location}/Linux"))
    };
    for line in table
        .lines()
        .filter(|line| line.contains("Listing { region"))
    {
        let words: Vec<_> = line.split('"').collect();
        let (region, location) = (words[1].parse().unwrap(), words[3]);
        let mut rows = Map::from_iter([(
            "m5".into(),
            json!({"Instance Type": "m5.large", "price": "0.1"}),
        )]);
        for (accelerator, size) in Accelerator::ALL
            .iter()
            .flat_map(|it| Size::ALL.iter().map(move |size| (it, size)))
        {
            let row = Prices::default().size_row(*accelerator, *size, Some(&region));
            if let Some(row) = row.filter(|row| row.offered == Some(true)) {
                let price = format!("{:.10}", row.price_per_hour_usd.unwrap_or(0.0));
                let name = row.instance.instance_type;
                rows.insert(name.clone(), json!({"Instance Type": name, "price": price}));
            }
        }
        let mut body = json!({"regions": {location: rows}})
            .to_string()
            .into_bytes();
        if location.starts_with("EU") {
            let mut zipped = flate2::write::GzEncoder::new(Vec::new(), Default::default());
            zipped.write_all(&body).unwrap();
            body = zipped.finish().unwrap();
        }
        fs::create_dir_all(list_of(location)).unwrap();
        fs::write(list_of(location).join("index.json"), body).unwrap();
    }
    let (base, out) = (
        format!("file://{}", text(folder.path())),
        folder.path().join("table.rs"),
    );
    let refresh = || {
        run(
            isolated("python3").args([".ci/refresh-prices", "--from", &base, "--to", text(&out)]),
            "",
        )
    };
    refresh().ok();
    let written = fs::read_to_string(&out).unwrap();
    let listings = |text: &str| text.split_once("#[rustfmt::skip]").unwrap().1.to_owned();
    assert_eq!(listings(&written), listings(&table));

    fs::write(list_of("US West (Oregon)").join("index.json"), "{}").unwrap();
    refresh().fails(1, "US West (Oregon), so nothing was written");
    assert_eq!(fs::read_to_string(&out).unwrap(), written);
}
