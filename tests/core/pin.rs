//! Editing a request in place. The registry's side is among the real tests.

use gpu_pool_composer::pin::{Pinned, Pinning, ResolvedChart};
use gpu_pool_composer::{Findings, Source};
use serde_json::{Value, json};

use crate::support::*;

fn digest() -> String {
    format!("sha256:{}", "a".repeat(64))
}

fn pin(content: impl AsRef<[u8]>, options: Value) -> Result<Pinned, Findings> {
    let pinning = Pinning::new(
        &Source::new("f", content),
        &serde_json::from_value(options).unwrap(),
    )?;
    let answer = |query: &gpu_pool_composer::pin::ChartQuery| {
        let version = query
            .version
            .clone()
            .or_else(|| {
                query
                    .range
                    .as_ref()?
                    .select(["0.7.9", "0.8.0", "latest", "1.4.0"])
            })
            .unwrap();
        ResolvedChart::new(
            version.clone(),
            digest().parse().unwrap(),
            format!("v{version}"),
        )
    };
    pinning.finish(&pinning.queries().iter().map(answer).collect::<Vec<_>>())
}

fn with_pools(charts: &[&str]) -> String {
    let head = read("fixtures/requests/minimal.yaml")
        .split_inclusive("pools:\n")
        .next()
        .unwrap()
        .to_owned();
    charts.iter().enumerate().fold(head, |text, (n, chart)| {
        format!("{text}- name: pool-{n} # é\n  machineImage: {IMAGE}\n  chart:{chart}\n")
    })
}

#[test]
fn only_versions_and_digests_change_in_any_layout() {
    let layouts = [
        (
            "\n    version: 0.7.7   # keep\n\n    insecure: false",
            "\n    version: 0.8.0   # keep\n    digest: D\n\n    insecure: false",
        ),
        (
            " {version: '0.7.7', insecure: false} # keep",
            " {version: '0.8.0', digest: 'D', insecure: false} # keep",
        ),
        (
            " {\n    version: \"0.x\"\n  }",
            " {\n    version: \"0.8.0\",\n    digest: \"D\"\n  }",
        ),
        (
            "\n    digest:\n    version: 0.7.7",
            "\n    digest: D\n    version: 0.8.0",
        ),
    ];
    for (before, after) in layouts {
        for newline in ["\n", "\r\n"] {
            let [before, after] = [before, after]
                .map(|chart| with_pools(&[&chart.replace('D', &digest())]).replace('\n', newline));
            assert_eq!(pin(before, json!({"to": "0.x"})).unwrap().text(), after);
        }
    }
}

#[test]
fn json_stays_json_and_utf_16_stays_utf_16() {
    let (before, after) = (
        request(json!({})),
        request(json!({"pools.0.chart.digest": digest()})),
    );
    for text in [before.to_string(), format!("{before:#}")] {
        assert_eq!(
            serde_json::from_str::<Value>(pin(text, json!({})).unwrap().text()).unwrap(),
            after
        );
    }
    let utf16 = |text: String| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    let pinned = pin(utf16(with_pools(&[" {version: 0.8.0}"])), json!({})).unwrap();
    assert_eq!(
        pinned.content(),
        utf16(with_pools(&[&format!(
            " {{version: 0.8.0, digest: {}}}",
            digest()
        )]))
    );
}

#[test]
fn an_anchor_is_edited_once_and_never_for_only_one_of_its_users() {
    let shared = with_pools(&[" &chart {version: 0.7.7}", " *chart"]);
    let pinned = format!(" &chart {{version: 0.8.0, digest: {}}}", digest());
    assert_eq!(
        pin(&shared, json!({"to": "0.8.0"})).unwrap().text(),
        with_pools(&[&pinned, " *chart"])
    );
    assert_eq!(
        brief(&pin(&shared, json!({"to": "0.8.0", "only": ["pool-1"]})).unwrap_err()),
        ["error cannot-edit"]
    );
    let version = with_pools(&[" {version: &v 0.7.7}", " {version: *v}"]);
    assert!(
        pin(version, json!({"to": "0.8.0"}))
            .unwrap()
            .text()
            .contains("{version: *v, digest")
    );
}

#[test]
fn to_moves_the_pools_or_what_only_names() {
    let versions = |options: Value| {
        let pinned = pin(
            request(json!({"pools.0.chart.version": "0.7.7", "operator.chart.version": "1.3.0"}))
                .to_string(),
            options,
        )
        .unwrap();
        let request = &pinned.requests()[0];
        [
            request.pools()[0].chart(),
            request.operator().unwrap().chart(),
        ]
        .map(|chart| (chart.version().to_string(), chart.digest().is_some()))
    };
    assert_eq!(
        versions(json!({"to": "<1"})),
        [("0.8.0".into(), true), ("1.3.0".into(), true)]
    );
    assert_eq!(
        versions(json!({"to": "1.x", "only": ["operator"]})),
        [("0.7.7".into(), true), ("1.4.0".into(), true)]
    );
    let unknown = pin(
        request(json!({})).to_string(),
        json!({"to": "1.x", "only": ["gpu-k4"]}),
    )
    .unwrap_err();
    assert_eq!(unknown[0].help.as_deref(), Some("did you mean `gpu-l4`?"));
}

#[test]
fn a_chart_that_is_not_understood_is_not_asked_for() {
    for chart in [
        json!({"version": "0.8.0", "urll": "oci://r.io/a"}),
        json!({"version": "newest"}),
        json!({}),
    ] {
        assert!(
            Pinning::new(
                &source(request(json!({"pools.0.chart": chart})))[0],
                &Default::default()
            )
            .unwrap_err()
            .has_errors()
        );
    }
}

#[test]
fn the_moved_pool_is_checked_against_its_new_chart_at_the_lines_that_the_user_has() {
    let text = with_pools(&["\n    version: 0.8.0\n  prefetchImages: []"]);
    let findings = pin(&text, json!({"to": "0.7.9"})).unwrap_err();
    assert_eq!(
        (brief(&findings)[0].as_str(), findings[0].line),
        (
            "error key-not-in-chart pools[0].prefetchImages",
            Some(text.lines().count() as u32)
        )
    );
}

#[test]
fn a_pool_named_like_a_companion_moves_only_when_it_is_meant() {
    let versions = |request: &Value, only: &str| {
        let pinned = pin(format!("{request:#}"), json!({"to": "1.x", "only": [only]})).unwrap();
        let pinned = json!(pinned.requests()[0]);
        json!([
            pinned["pools"][0]["chart"]["version"],
            pinned["operator"]["chart"]["version"]
        ])
    };
    let alone = request(json!({"pools.0.name": "operator"}));
    let both = edited(alone.clone(), json!({"operator.chart.version": "1.3.0"}));
    assert_eq!(versions(&both, "operator"), json!(["0.8.0", "1.4.0"]));
    assert_eq!(versions(&both, "pool/operator"), json!(["1.4.0", "1.3.0"]));
    assert_eq!(versions(&alone, "operator"), json!(["1.4.0", null]));
}
