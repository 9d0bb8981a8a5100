//! `gpu-pool plan`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gpu_pool_composer::plan::{Impact, plan};

use super::shared::TextOrJson;
use crate::files;
use crate::report::{self, Failure, Outcome};

/// Say what a change does to each object, and to each pool's nodes
#[derive(Args)]
#[command(after_help = "\
Examples:
  gpu-pool plan old.yaml new.yaml
  git show main:wc1.yaml | gpu-pool plan - wc1.yaml --fail-on may-replace-nodes
  gpu-pool plan clusters/wc1/ wc1.yaml --output json")]
pub struct Plan {
    /// The old state: a request, manifests or a folder. Its faults never block the plan
    old: PathBuf,
    /// The new state
    new: PathBuf,
    /// The form of the result
    #[arg(short, long, default_value = "text")]
    output: TextOrJson,
    /// Exit with 1 if a pool's impact is this or a later one of the list
    #[arg(long, value_name = "IMPACT", value_parser = impacts())]
    fail_on: Option<Impact>,
}

fn impacts() -> impl TypedValueParser<Value = Impact> {
    let harmful = Impact::ALL.iter().filter(|impact| **impact != Impact::None);
    PossibleValuesParser::new(harmful.map(|impact| impact.as_str())).try_map(|name| name.parse())
}

impl Plan {
    pub fn run(self) -> Outcome {
        if files::is_stdin(&self.old) && files::is_stdin(&self.new) {
            return Err(Failure::Trouble(
                "only one of OLD and NEW can be standard input".into(),
            ));
        }
        let (old, new) = (
            files::read_trees(&[self.old])?,
            files::read_trees(&[self.new])?,
        );
        let outcome = plan(&old, &new);
        let plan = match (outcome, self.output) {
            (Ok(plan), _) => plan,
            (Err(findings), TextOrJson::Text) => return Err(report::refusal(&findings, &new)),
            (Err(findings), TextOrJson::Json) => {
                let mut refused = gpu_pool_composer::plan::Plan::default();
                refused.findings = findings;
                refused
            }
        };
        match self.output {
            TextOrJson::Json => report::json(&plan)?,
            TextOrJson::Text => {
                report::warnings(&plan.findings, &[old, new].concat());
                report::coloured(&format!("{plan:#}"))?;
            }
        }
        if let Some(least) = self.fail_on
            && plan.impact() >= least
        {
            report::note(format_args!(
                "error: the impact is {}, and --fail-on is {least}",
                plan.impact()
            ));
            return Err(Failure::Refused);
        }
        if plan.findings.has_errors() {
            Err(Failure::Refused)
        } else {
            Ok(())
        }
    }
}
