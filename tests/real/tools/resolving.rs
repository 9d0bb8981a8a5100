//! `create --resolve`, with charts that Helm has pushed to the rig's registry.

use serde_json::json;

use super::charts::{push_chart, push_companions, registry_of};
use crate::installation::Installation;

#[test]
#[ignore = "needs .ci/rig"]
fn the_newest_charts_are_pinned_checked_and_read() {
    let it = Installation::new("resolved");
    let registry = registry_of("resolved");
    let schema =
        json!({"properties": {"pool": {"properties": {"accelerator": {"enum": ["nvidia-l4"]}}}}});
    let schema = ("values.schema.json", schema.to_string());
    let create = |flags: &[&str]| {
        let resolve = [
            "--resolve",
            "--chart-registry",
            &registry,
            "--plain-http",
            "-o",
            "json",
        ];
        it.run("create", &[flags, &resolve].concat())
    };
    let files = [("values.yaml", "{}".to_string()), schema.clone()];
    let [_, newest, _] =
        ["0.8.0", "0.9.1", "1.0.0"].map(|it| push_chart("resolved", "gpu-node-pool", it, &files));
    let refused = create(&["--name", "gpu-l4"]);
    assert_eq!(
        super::two_clusters::errors(&refused.json()),
        [
            "no-such-repository operatorVersion",
            "no-such-repository servingVersion"
        ]
    );

    push_companions("resolved", &[schema]);
    let refused = create(&["--name", "gpu-t4", "--accelerator", "nvidia-t4"]);
    assert_eq!(
        super::two_clusters::errors(&refused.json()),
        ["chart-schema accelerator"]
    );
    assert!(it.owned().is_empty());

    let result = create(&["--name", "gpu-l4"]).json();
    let source = crate::support::find(&it.owned(), "OCIRepository", "resolved-gpu-l4").clone();
    assert_eq!(
        source["spec"]["ref"],
        json!({"tag": "0.9.1", "digest": newest})
    );
    assert_eq!(
        json!([
            result["presetFit"]["origin"],
            result["presetFit"]["presets"][0]["size"]
        ]),
        json!(["chart", "xlarge"])
    );
    let prefetched = &it.release("gpu-l4")["spec"]["values"]["pool"]["prefetchImages"];
    assert_eq!(
        *prefetched,
        it.release("agent-platform")["spec"]["values"]["modelServing"]["prepull"]["images"]
    );
    assert!(prefetched[1].as_str().unwrap().contains("llm-d-slim"));
    assert!(
        !result["findings"].to_string().contains("chart-unknown"),
        "{}",
        result["findings"]
    );
    assert_eq!(create(&["--name", "gpu-l4"]).json()["objects"], json!([]));
}
