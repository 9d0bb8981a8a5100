//! What a pull request gets to see.

use gpu_pool_composer::Code;
use serde_json::json;

use super::*;
use crate::support::files::*;
use crate::support::*;

#[test]
fn an_allowed_code_is_a_warning_and_stops_nothing() {
    let floating = file(
        "old.yaml",
        pool_file(json!({"0.spec.ref": {"semver": "0.x"}})).replace("gpu-l4", "older"),
    );
    let old = floating.with("p.yaml", pool_file(json!({})));
    let new = old.replacing("p.yaml", "nvidia-l4", "${GPU}");
    let planned =
        |allowed: &[Code]| plan_repositories(&old.repository(), &new.repository(), allowed);
    assert_eq!(planned(&[]).unwrap_err().checked.pools, 2);
    assert!(planned(&[Code::FloatingVersion]).unwrap().needs_review);
    let plan = planned(&[Code::FloatingVersion, Code::CannotTell]).unwrap();
    assert!(!plan.needs_review && !plan.findings.has_errors());
    assert!(
        plan.to_string().ends_with("not everything was seen.\n"),
        "{plan}"
    );
}

#[test]
fn a_comment_has_a_table_and_folds_the_details() {
    let old = file("p.yaml", pool_file(json!({})));
    let expected = "\
### GPU pools

**The impact is replaces-nodes.** 1 pool seen, 0 skipped.

| Pool | Namespace | Impact |
|---|---|---|
| <code>wc1-gpu-l4</code> | <code>org-acme</code> | **replaces-nodes** |

<details><summary>Details</summary>

<pre lang=\"diff\">
~ HelmRelease org-acme/wc1-gpu-l4
";
    let comment = plan_of(&old, &old.replacing("p.yaml", "nvidia-l4", "nvidia-t4")).to_markdown();
    assert!(
        comment.starts_with(expected) && comment.ends_with("</pre>\n\n</details>\n"),
        "{comment}"
    );
}

#[test]
fn users_text_in_a_comment_does_nothing() {
    let hostile = "x|y\n\n</pre></details><img src=x> @admin [a](b) ``` \u{202E}";
    let old = file(
        &format!("{hostile}.yaml").replace('/', ""),
        pool_file(json!({
            "1.spec.values.pool.name": hostile, "1.metadata.annotations.a": hostile,
        })),
    );
    let new = file("p.yaml", pool_file(json!({})));
    for comment in [
        plan_of(&old, &new).to_markdown(),
        old.repository().check().to_markdown(),
    ] {
        for mark in ["x|y", "<img", "@admin", "[a]", "```", "\u{202E}"] {
            assert!(!comment.contains(mark), "{mark} in {comment}");
        }
        assert_eq!(
            comment.matches("<details").count(),
            comment.matches("</details").count()
        );
        assert_eq!(
            comment.matches("<pre").count(),
            comment.matches("</pre").count()
        );
    }
}

#[test]
fn a_comment_on_many_pools_fits_into_github_and_has_the_most_severe_first() {
    let fleet = |last| {
        let pools: Vec<_> = (100..400)
            .chain([last])
            .map(|it| pool(&format!("gpu{it}")))
            .collect();
        file("wc1.yaml", request(json!({"pools": pools})))
    };
    let changed = fleet(998).replacing("wc1.yaml", "acme.example.io", "other.example.io");
    let comment = plan_of(&fleet(999), &changed).to_markdown();
    assert!(
        comment.len() < 65_536 && comment.contains("| 252 more | | at most may-replace-nodes |")
    );
    assert!(comment.contains("|---|\n| <code>wc1-gpu999</code>"));
}
