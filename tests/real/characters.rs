//! A control character is refused where kubectl or kustomize refuses it.

use serde_json::json;

use crate::command::{gpu_pool, isolated, run};
use crate::rig::{text, tool};
use crate::support::files::*;

#[test]
#[ignore = "needs kubectl and kustomize from the rig"]
fn a_manifest_is_refused_for_the_characters_that_the_tools_refuse() {
    let changes = json!({"1.metadata.annotations.note": "a PLACE b"});
    let layouts = [
        pool_file(changes.clone()).replace("a PLACE b", "\"a PLACE b\""),
        pool_file(json!({})) + "# a PLACE\n",
        json!({"apiVersion": "v1", "kind": "List", "items": pair(changes)}).to_string(),
    ];
    for character in [
        "\u{1}", "\u{c}", "\u{1b}", "\u{7f}", "\u{9b}", "\u{a0}", "\u{fffe}", "é",
    ] {
        for layout in &layouts {
            let (content, top) = (
                layout.replace("PLACE", character),
                tempfile::tempdir().unwrap(),
            );
            file("pool.yaml", &content)
                .with("kustomization.yaml", "resources: [pool.yaml]")
                .write(top.path());
            let by_kubectl = tool(
                "kubectl",
                &["label", "--local", "-f", "-", "a=b", "-o", "name"],
                &content,
            );
            assert_eq!(
                gpu_pool(&["check", "-"], &content).status,
                by_kubectl.status,
                "{character:?} in {layout}"
            );
            let by_kustomize = run(isolated("kustomize").arg("build").arg(top.path()), "");
            assert_eq!(
                gpu_pool(&["check", text(top.path())], "").status,
                by_kustomize.status,
                "{character:?} in {layout}"
            );
        }
    }
}
