//! Adds this command's own flags and command lines to the library's help, which names none.
//!
//! A flag is named only if the running command has it. Another command is named with all of its
//! arguments, or else by its help.

use std::path::Path;

use gpu_pool_composer::names::ChartVersion;
use gpu_pool_composer::{Finding, Remedy};

use crate::invocation::{Invocation, as_argument, command_line};

const CONSENT: &str = "--allow-node-replacement";

/// The finding's help, followed by how to do what it asks for.
pub fn help_with_hint(finding: &Finding) -> Option<String> {
    let (help, call) = (finding.help.as_deref()?, Invocation::current());
    let Some(remedy) = finding.remedy() else {
        return Some(help.into());
    };
    let flags = spelling(remedy, finding).filter(|flags| has_flags(call, flags));
    Some(
        match flags.or_else(|| other_command(remedy, finding, call)) {
            Some(words) => format!("{help}: {words}"),
            None => match addition(remedy, call) {
                Some(more) => format!("{help}; {more}"),
                None => help.into(),
            },
        },
    )
}

fn has_flags(call: &Invocation, text: &str) -> bool {
    let mut flags = text.split("`--").skip(1);
    flags.all(|rest| call.takes(rest.split([' ', '`']).next().unwrap_or_default()))
}

/// What a user of the command can do, and a tool's caller cannot, or where to read on.
fn addition(remedy: Remedy, call: &Invocation) -> Option<String> {
    let see = |command| format!("see {}", command_line(&[command, "--help"]));
    Some(match remedy {
        Remedy::ApplyRequest => format!("or apply a request that has the facts: {}", see("apply")),
        Remedy::CheckConnection => "check the kubeconfig and the network".into(),
        Remedy::ForceCacheOff if call.takes("force") => "or turn it off with `--force`".into(),
        Remedy::LogIn => {
            "the token of an `oidc` auth-provider is renewed by running kubectl".into()
        }
        Remedy::Adopt | Remedy::ComposeFolder | Remedy::ComposeSecrets => see("compose"),
        Remedy::CheckValues => see("check"),
        Remedy::Create | Remedy::FollowCluster => see("create"),
        Remedy::Import => see("import"),
        Remedy::LookUpImage | Remedy::UpgradeImage => see("upgrade"),
        Remedy::Pin | Remedy::PinToRange => see("pin"),
        Remedy::Plan => see("plan"),
        _ => return None,
    })
}

/// `None` unless all of its arguments are known.
fn other_command(remedy: Remedy, finding: &Finding, call: &Invocation) -> Option<String> {
    let folder = Path::new(call.values("dir").first().map_or("", String::as_str));
    let named = finding.file.as_deref();
    // What is found about a folder names its files without the folder.
    let in_folder = named.map(|name| folder.join(name).to_string_lossy().into_owned());
    let file = [in_folder.as_deref(), named].into_iter().flatten();
    let file = file
        .filter(|it| Path::new(it).is_file())
        .map(as_argument)
        .next();
    let blocks = ["pools", "cluster", "operator", "serving"];
    let is_in_request = blocks.iter().any(|it| finding.path.starts_with(it));
    let request = file.as_deref().filter(|_| is_in_request);
    let paths: Vec<&str> = call.values("paths").iter().map(String::as_str).collect();
    let are_files = !paths.is_empty() && !paths.iter().any(|it| it.starts_with('-'));
    let paths = (call.name == "compose" && are_files).then_some(paths);

    Some(match remedy {
        Remedy::CheckValues => {
            let newest = ChartVersion::newest_known().to_string();
            command_line(&["check", "--values", &file?, "--chart-version", &newest])
        }
        Remedy::ComposeSecrets => {
            command_line(&[&["compose"], &paths?[..], &["--output", "secrets"]].concat())
        }
        Remedy::Import => command_line(&["import", &file?]),
        Remedy::Pin => command_line(&["pin", request?, "--write"]),
        Remedy::Snapshot => call.on_same_cluster(&["snapshot"], &["cluster", "namespace"]),
        Remedy::LookUpImage | Remedy::UpgradeImage => match (request, pools_of(finding)) {
            (Some(request), _) => {
                call.on_same_cluster(&["upgrade", request, "--image", CONSENT, "--write"], &[])
            }
            (None, pools) => {
                let words = ["upgrade", "--live", "--image", CONSENT, "--pool", &pools?];
                call.on_same_cluster(&words, &["namespace"])
            }
        },
        _ => return None,
    })
}

fn pools_of(finding: &Finding) -> Option<String> {
    let pools = &finding.about.as_ref()?.pools;
    (!pools.is_empty()).then(|| pools.join(","))
}

fn spelling(remedy: Remedy, finding: &Finding) -> Option<String> {
    let flags = match remedy {
        Remedy::Adopt => "`--adopt`",
        Remedy::AllowDowngrade => "`--allow-downgrade`",
        Remedy::AllowNodeReplacement => "`--allow-node-replacement`",
        Remedy::AllowNotSeen => "`--allow not-seen`",
        Remedy::AllowOrphans => "`--allow orphans-nodes`",
        Remedy::AllowPossibleReplacement => {
            "`--allow may-replace-nodes`, or `--allow-node-replacement`"
        }
        Remedy::Exclude => return Some(format!("`--exclude {}`", pools_of(finding)?)),
        Remedy::FollowCluster => "`--follow-cluster`",
        Remedy::Force => "`--force`",
        Remedy::GiveChartVersion => "`--chart-version`",
        Remedy::GiveControlPlaneVersion => "`--control-plane-version`",
        Remedy::GiveFolder => "`--dir`",
        Remedy::GiveGatewayApi => "`--gateway-api-crds`",
        Remedy::GiveGpusPerNode => "`--gpus-per-node`",
        Remedy::GiveIdentity => "`--issuer-url` and `--client-id`",
        Remedy::GiveKubeVersion => "`--kube-version`",
        Remedy::GiveManagementCluster => "`--management-cluster`",
        Remedy::GiveOperatorVersion => "`--operator-version`",
        Remedy::GiveNamespace => "`--namespace`",
        Remedy::GivePoolName => "`--name`",
        Remedy::GiveServingVersion => "`--serving-version`",
        Remedy::GiveVultrPlan => "`--plan`",
        Remedy::GiveWorkloadAccess => "`--workload-context`",
        Remedy::Resolve => "`--resolve`",
        _ => return None,
    };
    Some(flags.into())
}
