//! `upgrade --live`: plans everything, and then goes pool by pool.

use gpu_pool_composer::cluster::ManagementCluster;
use gpu_pool_composer::live::{
    ClusterStatus, Phase, PoolStatus, PoolUpgrade, UpgradeInputs, UpgradePlan, Upgrading,
};
use gpu_pool_composer::plan::RenderOutputs;
use gpu_pool_composer::registry::Downloads;
use gpu_pool_composer::{Code, Finding, Findings, Source};

use super::Upgrade;
use crate::commands::live::Refusal;
use crate::commands::shared::{TextOrJson, registry_with};
use crate::commands::waiting::{Awaited, wait_for};
use crate::report::{self, Outcome};

pub fn run(command: &Upgrade) -> Outcome {
    let work = async |cluster| Ok(upgrade(command, &cluster).await);
    command.writing.run(command.output, |_| {}, work)?
}

async fn upgrade(command: &Upgrade, cluster: &ManagementCluster) -> Outcome {
    let (
        UpgradePlan {
            mut plan, pools, ..
        },
        inputs,
    ) = plan(command, cluster).await?;
    let names: Vec<String> = pools.iter().map(|pool| pool.name.clone()).collect();
    command.present(&mut plan, &names, &[])?;
    if command.writing.dry_run {
        report::note("dry run: nothing was written");
        return command.conclude(&plan, &[], &names);
    }
    for (position, pool) in pools.iter().enumerate() {
        let verb = if pool.objects.is_empty() {
            "waiting for"
        } else {
            "upgrading"
        };
        report::note(format_args!(
            "{verb} {} ({} of {})",
            pool.name,
            position + 1,
            pools.len()
        ));
        if let Err(findings) = upgrade_pool(command, cluster, pool, &inputs).await {
            let failure = Refusal::new(TextOrJson::Text, &[]).show(&findings);
            let (done, remaining) = names.split_at(position);
            report::note(format_args!(
                "stopped with {} of {} done; the same command goes on at {}",
                done.len(),
                names.len(),
                pool.name
            ));
            plan.findings.extend(findings);
            command.conclude(&plan, done, remaining)?;
            return Err(failure);
        }
        report::note(format_args!("Flux has released {}", pool.name));
    }
    command.conclude(&plan, &names, &[])
}

async fn plan(
    command: &Upgrade,
    cluster: &ManagementCluster,
) -> Outcome<(UpgradePlan, UpgradeInputs)> {
    let registry = registry_with(command.ca_file.as_deref())?;
    let mut renderer = command.rendering.renderer(&registry)?;
    let (options, mut inputs) = (command.options(), UpgradeInputs::default());
    inputs.rendered = renderer.as_ref().map(|_| RenderOutputs::default());
    let mut downloads = Downloads::default();
    let refuse = |findings| command.refuse(&findings, &[]);
    let mut planned = loop {
        match cluster
            .plan_upgrade(&options, &inputs)
            .await
            .map_err(refuse)?
        {
            Upgrading::NeedsCharts(queries) => {
                let charts = registry.resolve_all(&queries, &mut downloads).await;
                inputs.validated = downloads.validated();
                inputs
                    .charts
                    .extend(queries.into_iter().zip(charts.map_err(refuse)?));
            }
            Upgrading::Planned(planned) => match renderer.take() {
                Some(mut renderer) => {
                    inputs.rendered =
                        Some(renderer.render(&planned.unrendered, &mut downloads).await?);
                }
                None => break *planned,
            },
        }
    };
    let changing = planned.pools.iter().filter(|pool| !pool.objects.is_empty());
    let requests: Vec<_> = changing
        .map(|pool| Source::new(&pool.name, pool.request.to_json()))
        .collect();
    let verdicts = downloads.check(&requests).into_iter();
    planned.plan.findings.extend(verdicts.map(without_line));
    Ok((planned, inputs))
}

/// The request that was checked stands in no file. The name of its pool stays.
fn without_line(mut finding: Finding) -> Finding {
    (finding.line, finding.column) = (None, None);
    finding
}

async fn upgrade_pool(
    command: &Upgrade,
    cluster: &ManagementCluster,
    pool: &PoolUpgrade,
    inputs: &UpgradeInputs,
) -> Result<(), Findings> {
    let written = cluster
        .upgrade_pool(pool, &command.options(), inputs)
        .await?;
    if written.partial {
        report::note(format_args!("{}", written.plan));
        return Err(written.plan.findings);
    }
    let read = async || {
        let ClusterStatus {
            pools, findings, ..
        } = cluster.cluster_status(&pool.target, None).await?;
        let status = pools.into_iter().find(|it| it.name == pool.name);
        Ok(Watched { status, findings })
    };
    let watched = wait_for(command.timeout, read).await?;
    if let Some(watched) = &watched {
        report::warnings(&watched.findings, &[]);
    }
    let why = match watched.map(|it| it.status) {
        Some(Some(status)) if is_done(&status) => return Ok(()),
        Some(Some(status)) if status.stalled => format!("Flux has given up: {}", status.message),
        Some(Some(status)) => format!("the time has run out: {}", status.message),
        Some(None) => "it is gone".into(),
        None => "the API server has not answered".into(),
    };
    let message = format!("{} has not become ready; {why}", pool.name);
    let help = "fix it, or name the other clusters or pools to go on without it";
    Err(Finding::error(Code::NotReady, "", message)
        .with_help(help)
        .into())
}

/// The pool that is waited for, unless it is gone, and the warnings about its cluster.
struct Watched {
    status: Option<PoolStatus>,
    findings: Findings,
}

fn is_done(status: &PoolStatus) -> bool {
    status.ready && status.phase != Some(Phase::Failed)
}

impl Awaited for Watched {
    fn is_settled(&self) -> bool {
        self.status
            .as_ref()
            .is_none_or(|status| is_done(status) || status.stalled)
    }

    fn progress(&self) -> Vec<String> {
        Vec::from_iter(
            self.status
                .as_ref()
                .map(|it| format!("{}: {}", it.name, it.message)),
        )
    }
}
