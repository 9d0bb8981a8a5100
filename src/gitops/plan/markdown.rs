//! Shows a plan as a comment on a pull request.

use std::cmp::Reverse;
use std::fmt::Write as _;

use super::{Impact, Plan, PoolPlan};
use crate::base::findings::Code;
use crate::gitops::review::markdown::{cell, findings, section};
use crate::model::contract::Cost;

const MOST_ROWS: usize = 50;

impl Plan {
    /// A table of the pools and their impacts, with the diff and the findings folded.
    ///
    /// Users' text in it has no effect, and it fits into a comment on GitHub.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::Source;
    /// use gpu_pool_composer::plan::plan;
    ///
    /// let request = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
    /// assert!(plan(&[], &[request])?.to_markdown().contains("| **creates-pool** |"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_markdown(&self) -> String {
        let mut out = format!(
            "### GPU pools\n\n**{}** {}.\n",
            self.headline(),
            self.checked
        );
        for code in Code::NEED_REVIEW {
            if self.findings.iter().any(|finding| finding.code == code) {
                let _ = writeln!(out, "\n**{code}**: {}", code.meaning());
            }
        }
        let mut pools: Vec<&PoolPlan> = self.pools.iter().collect();
        pools.sort_by_key(|pool| Reverse(pool.impact));
        let has_ceilings = pools.iter().any(|pool| pool.ceiling().is_some());
        if has_ceilings {
            out.push_str("\n| Pool | Namespace | Impact | Ceiling |\n|---|---|---|---|\n");
        } else if !pools.is_empty() {
            out.push_str("\n| Pool | Namespace | Impact |\n|---|---|---|\n");
        }
        out.extend(
            pools
                .iter()
                .take(MOST_ROWS)
                .map(|pool| row(pool, has_ceilings)),
        );
        if let Some(next) = pools.get(MOST_ROWS) {
            let _ = writeln!(
                out,
                "| {} more | | at most {} |",
                pools.len() - MOST_ROWS,
                next.impact
            );
        }
        if has_ceilings {
            let _ = writeln!(out, "\nAt on-demand prices, {}.", Cost::LEAVES_OUT);
        }
        if !self.shows_no_change() {
            out.push_str(&section("Details", "diff", &self.to_string(), false));
        }
        out + &findings(&self.findings)
    }
}

fn row(pool: &PoolPlan, has_ceilings: bool) -> String {
    let ceiling = pool.ceiling().unwrap_or_else(|| "not known".into());
    // Two bare dollar signs would enclose a formula.
    let ceiling = has_ceilings.then(|| format!(" {} |", ceiling.replace('$', "\\$")));
    let root = pool.root.as_ref().map(|root| format!(" in {}", cell(root)));
    let stress = if pool.impact > Impact::InPlace {
        "**"
    } else {
        ""
    };
    format!(
        "| {}{} | {} | {stress}{}{stress} |{}\n",
        cell(&pool.name),
        root.unwrap_or_default(),
        cell(&pool.namespace),
        pool.impact,
        ceiling.unwrap_or_default()
    )
}
