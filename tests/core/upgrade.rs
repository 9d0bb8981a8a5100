//! Upgrades in request files.

use gpu_pool_composer::pin::ResolvedChart;
use gpu_pool_composer::upgrade::{CurrentImage, FileUpgrade, UpgradeOptions, Upgraded};
use gpu_pool_composer::{Findings, Source};
use serde_json::json;

use crate::memory_cluster::{assert_refused, assert_warns};
use crate::support::*;

const NEXT: &str = "flatcar-stable-4593.2.4-kube-1.35.1-tooling-1.33.1-gs";

fn upgrade(files: &[&[u8]], choose: impl Fn(&mut UpgradeOptions)) -> Result<Upgraded, Findings> {
    let mut options = UpgradeOptions::default();
    choose(&mut options);
    let sources: Vec<Source> = files.iter().map(|it| Source::new("a.yaml", it)).collect();
    let upgrade = FileUpgrade::new(&sources, &options)?;
    let image = CurrentImage::new(NEXT.parse().unwrap(), Some("1.35.1".parse().unwrap()));
    let digest = format!("sha256:{}", "a".repeat(64)).parse().unwrap();
    let chart = ResolvedChart::new("0.8.5".parse().unwrap(), digest, "0.8.5".into());
    upgrade.finish(
        &vec![image; upgrade.clusters().len()],
        &vec![chart; upgrade.queries().len()],
    )
}

fn to_image(text: &str) -> String {
    let upgraded = upgrade(&[text.as_bytes()], |it| it.image = true).unwrap();
    String::from_utf8(upgraded.contents[0].clone()).unwrap()
}

fn two_pools(first: &str, second: &str) -> String {
    let cluster = json!({"cluster": request(json!({}))["cluster"]});
    let chart = "    chart: {version: 0.8.0}";
    let cluster = serde_yaml::to_string(&cluster).unwrap();
    format!(
        "# ours\n{cluster}pools:\n  - name: gpu-a\n{first}{chart}\n  - name: gpu-b\n{second}{chart}\n"
    )
}

#[test]
fn only_the_image_and_the_versions_that_go_with_it_change() {
    let text = two_pools(
        &format!("    machineImage: &image '{IMAGE}' # why\n"),
        "    machineImage: *image\n    kubernetesVersion: \"1.34.10\"\n",
    );
    for text in [
        text.clone(),
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
    ] {
        let moved = to_image(&text);
        assert_eq!(moved, text.replace("1.34.10", "1.35.1"));
        assert!(
            upgrade(&[moved.as_bytes()], |it| it.image = true)
                .unwrap()
                .changed
                .is_empty()
        );
    }
}

#[test]
fn an_image_that_is_missing_or_faulty_is_filled_in() {
    let moved = to_image(&two_pools("", "    machineImage: latest\n"));
    assert_eq!(moved.matches(NEXT).count(), 2);
    assert!(findings_of(&moved).is_empty());
}

#[test]
fn an_anchor_is_not_moved_for_a_pool_that_is_not_named() {
    let text = two_pools(
        &format!("    machineImage: &image {IMAGE}\n"),
        "    machineImage: *image\n",
    );
    let only = |pool: &'static str| {
        upgrade(&[text.as_bytes()], |it| {
            (it.image, it.pools) = (true, vec![pool.into()])
        })
    };
    assert_refused(only("gpu-a"), "cannot-edit", "shares an anchor");
    let moved = String::from_utf8(only("wc1-gpu-b").unwrap().contents.remove(0)).unwrap();
    assert_eq!(
        (moved.matches(IMAGE).count(), moved.matches(NEXT).count()),
        (1, 1)
    );
}

#[test]
fn names_choose_across_files_and_one_that_means_nothing_is_refused() {
    let files = ["wc1", "wc2"].map(|name| request(json!({"cluster.name": name})).to_string());
    let with = |clusters: &[&str], pools: &[&str]| {
        upgrade(&files.each_ref().map(|it| it.as_bytes()), |it| {
            it.image = true;
            it.clusters = clusters.iter().map(|it| it.parse().unwrap()).collect();
            it.pools = pools.iter().map(|it| it.to_string()).collect();
        })
    };
    assert_eq!(with(&[], &["gpu-l4"]).unwrap().changed, [0, 1]);
    assert_eq!(with(&["wc2"], &[]).unwrap().changed, [1]);
    assert_eq!(with(&[], &["wc1-gpu-l4"]).unwrap().changed, [0]);
    assert_refused(with(&["wc1", "wc3"], &[]), "not-found", "cluster \"wc3\"");
    assert_refused(
        with(&["wc1"], &["wc2-gpu-l4"]),
        "not-found",
        "named \"wc2-gpu-l4\"",
    );
}

#[test]
fn a_chart_moves_only_forwards_and_a_companion_stays() {
    let newer = edited(pool("newer"), json!({"chart.version": "0.9.0"}));
    let file = request(json!({"pools.1": newer, "operator.chart.version": "1.3.0"}));
    let upgraded = upgrade(&[file.to_string().as_bytes()], |it| {
        it.to = "0.8.x".parse().ok()
    })
    .unwrap();
    let chart = json!({"version": "0.8.5", "digest": format!("sha256:{}", "a".repeat(64))});
    let written: serde_json::Value = serde_json::from_slice(&upgraded.contents[0]).unwrap();
    assert_eq!(written, edited(file, json!({"pools.0.chart": chart})));
    assert_warns(
        &upgraded.warnings,
        "doubtful-value",
        "wc1-newer stays on chart 0.9.0",
    );
}

#[test]
fn a_fault_that_would_send_a_question_elsewhere_stops_before_any_is_asked() {
    for fault in [
        json!({"pools.0.chart.ulr": "oci://a.io/b"}),
        json!({"cluster.namspace": "a"}),
        json!({"cluster.name": "WC 1"}),
        json!({"pools.0": "gpu-l4"}),
    ] {
        let mut options = UpgradeOptions::default();
        options.image = true;
        assert!(
            FileUpgrade::new(&source(request(fault.clone())), &options).is_err(),
            "{fault}"
        );
    }
}

#[test]
fn a_newer_image_and_chart_move_back_only_if_that_is_allowed_and_an_excluded_pool_stays() {
    let image = format!(
        "    machineImage: {}\n",
        NEXT.replace("4593.2.4", "4600.0.0")
    );
    let text = two_pools(&image, &image).replace("0.8.0", "0.8.9");
    let upgraded = |allows| {
        let options = |it: &mut UpgradeOptions| {
            (it.image, it.to, it.allow_downgrade) = (true, "0.8.x".parse().ok(), allows);
            it.exclude = vec!["gpu-b".into()];
        };
        upgrade(&[text.as_bytes()], options).unwrap()
    };
    assert!(upgraded(false).changed.is_empty());
    assert_warns(
        &upgraded(false).warnings,
        "doubtful-value",
        "wc1-gpu-a stays on image",
    );
    let pools = &documents(str::from_utf8(&upgraded(true).contents[0]).unwrap())[0]["pools"];
    assert_eq!(
        [&pools[0]["machineImage"], &pools[0]["chart"]["version"]],
        [NEXT, "0.8.5"]
    );
    assert_eq!(pools[1], documents(&text)[0]["pools"][1]);
}
