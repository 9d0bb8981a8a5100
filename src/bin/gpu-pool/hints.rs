//! Adds this command's own flags to the library's help, which names none.

use gpu_pool_composer::{Finding, Remedy};

/// The finding's help, followed by how to do what it asks for.
pub fn help_with_hint(finding: &Finding) -> Option<String> {
    let help = finding.help.as_deref()?;
    let remedy = finding.remedy();
    Some(
        match (remedy.and_then(spelling), remedy.and_then(addition)) {
            (Some(flags), _) => format!("{help}: {flags}"),
            (None, Some(more)) => format!("{help}; {more}"),
            (None, None) => help.to_owned(),
        },
    )
}

/// What a user of the command can do, and a tool's caller cannot.
fn addition(remedy: Remedy) -> Option<&'static str> {
    Some(match remedy {
        Remedy::ApplyRequest => "or write a request that has the facts, and `gpu-pool apply` that",
        Remedy::CheckConnection => "check the kubeconfig and the network",
        Remedy::ForceCacheOff => "or turn it off with `--force`",
        Remedy::LogIn => "the token of an `oidc` auth-provider is renewed by running kubectl",
        _ => return None,
    })
}

fn spelling(remedy: Remedy) -> Option<&'static str> {
    Some(match remedy {
        Remedy::Adopt => "`gpu-pool compose --dir --adopt`",
        Remedy::AllowNodeReplacement => "`--allow-node-replacement`",
        Remedy::AllowNotSeen => "`--allow not-seen`",
        Remedy::AllowOrphans => "`--allow orphans-nodes`",
        Remedy::AllowPossibleReplacement => {
            "`--allow may-replace-nodes`, or `--allow-node-replacement`"
        }
        Remedy::CheckValues => "`gpu-pool check --values`",
        Remedy::ComposeFolder => "`gpu-pool compose --dir`",
        Remedy::ComposeSecrets => "`gpu-pool compose --output secrets`",
        Remedy::Create => "`gpu-pool create`",
        Remedy::FollowCluster => "`--follow-cluster`",
        Remedy::Force => "`--force`",
        Remedy::GiveChartVersion => "`--chart-version`",
        Remedy::GiveControlPlaneVersion => "`--control-plane-version`",
        Remedy::GiveFolder => "`--dir`",
        Remedy::GiveGatewayApi => "`--gateway-api-crds`, or the key in a request",
        Remedy::GiveGpusPerNode => "`--gpus-per-node`",
        Remedy::GiveIdentity => "`--issuer-url` and `--client-id`",
        Remedy::GiveManagementCluster => "`--management-cluster`",
        Remedy::GiveOperatorVersion => "`--operator-version`",
        Remedy::GiveNamespace => "`--namespace`",
        Remedy::GivePoolName => "`--name`",
        Remedy::GiveServingVersion => "`--serving-version`",
        Remedy::GiveVultrPlan => "`--plan`",
        Remedy::GiveWorkloadAccess => "`--workload-context`",
        Remedy::Import => "`gpu-pool import`",
        Remedy::LookUpImage => {
            "`gpu-pool init --cluster NAME` shows it, and `gpu-pool upgrade --image` moves a pool \
             to it"
        }
        Remedy::Pin => "`gpu-pool pin`",
        Remedy::PinToRange => "`gpu-pool pin --to RANGE`",
        Remedy::Plan => "`gpu-pool plan`",
        Remedy::Resolve => "`--resolve`",
        Remedy::Snapshot => "`gpu-pool snapshot`",
        Remedy::UpgradeImage => "`gpu-pool upgrade --image`",
        _ => return None,
    })
}
