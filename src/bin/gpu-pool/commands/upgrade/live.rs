//! `upgrade --live`: plans everything, and then goes pool by pool.

use gpu_pool_composer::cluster::ManagementCluster;
use gpu_pool_composer::live::{PoolUpgrade, UpgradeInputs, UpgradePlan, Upgrading};
use gpu_pool_composer::plan::RenderOutputs;
use gpu_pool_composer::registry::Downloads;
use gpu_pool_composer::{Finding, Findings, Source};

use super::Upgrade;
use super::watch::Watch;
use crate::commands::live::Refusal;
use crate::commands::shared::{TextOrJson, registry_with};
use crate::report::{self, Outcome};

pub fn run(command: &Upgrade) -> Outcome {
    let work = async |mut cluster: ManagementCluster| {
        if command.names_workloads() {
            let file = command.workload_kubeconfig.as_deref();
            let file = file.or(command.writing.connection.kubeconfig());
            cluster = cluster.with_workload_contexts(file, command.workload_context.as_deref());
        }
        Ok(upgrade(command, &cluster).await)
    };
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
        let verb = match (pool.is_resumed, pool.objects.is_empty()) {
            (false, _) => "upgrading",
            (true, false) => "retrying",
            (true, true) => "waiting for",
        };
        report::note(format_args!(
            "{verb} {} ({} of {})",
            pool.name,
            position + 1,
            pools.len()
        ));
        let is_followed = pools[position + 1..]
            .iter()
            .any(|it| !it.objects.is_empty());
        if let Err(findings) = upgrade_pool(command, cluster, (pool, is_followed), &inputs).await {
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

/// `is_followed` says whether a later pool is yet to be written.
async fn upgrade_pool(
    command: &Upgrade,
    cluster: &ManagementCluster,
    (pool, is_followed): (&PoolUpgrade, bool),
    inputs: &UpgradeInputs,
) -> Result<(), Findings> {
    let written = cluster
        .upgrade_pool(pool, &command.options(), inputs)
        .await?;
    if written.partial {
        report::note(format_args!("{}", written.plan));
        return Err(written.plan.findings);
    }
    let watch = Watch {
        command,
        cluster,
        pool,
    };
    watch.until_done(is_followed).await
}
