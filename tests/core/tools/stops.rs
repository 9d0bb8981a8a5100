//! What the one loop answers when a call cannot go on. Rust and Go only carry out its steps.

use std::time::Duration;

use gpu_pool_composer::live::{self, Answer, PulledChart, Reply, Run, Step};
use gpu_pool_composer::pin::ResolvedChart;
use gpu_pool_composer::request::Request;
use gpu_pool_composer::{Findings, Source};
use serde_json::json;

use super::installation::*;
use super::teardown::{let_flux_work, serving};
use crate::memory_cluster::{accepted, assert_refused, assert_warns, drive, writes_of};
use crate::support::{request, source};
use crate::workload_objects::*;

/// Carries out a run, and gives `fault` in the place of real write number `cut`, counted from 0.
fn cut_off<T>(
    it: &mut Installation,
    run: Run<T>,
    cut: usize,
    fault: impl Fn() -> Reply,
) -> Result<T, Findings> {
    let mut writes = 0;
    drive(run, |step| {
        writes += usize::from(matches!(step, Step::Write { dry_run: false, .. }));
        match step {
            Step::Write { dry_run: false, .. } if writes == cut + 1 => fault(),
            step => it.reply_to(step),
        }
    })
}

/// Karpenter holds a claim until its node is gone.
fn last_pool() -> Installation {
    let mut it = serving();
    let held = json!({"metadata.finalizers": ["karpenter.sh/termination"]});
    it.workload.edit("NodeClaim", "wc1-gpu-l4-aaaaa", held);
    it
}

fn status(status: u16) -> Reply {
    Reply::Written(Answer::Status(status, "no".into()))
}

#[test]
fn a_creation_that_stops_at_any_write_says_what_is_written_and_what_is_pending() {
    let mut whole = Installation::new();
    let all = writes_of(&whole.create(json!({})).unwrap().plan);
    let forbidden: fn() -> Reply = || status(403);
    let faults = [
        (forbidden, "forbidden"),
        (|| status(500), "cluster-unavailable"),
        (
            || Reply::Written(Answer::Failed("reset".into())),
            "cluster-unavailable",
        ),
        (|| Reply::Deadline, "cluster-unavailable"),
    ];
    for (fault, code) in faults {
        for cut in 1..all.len() {
            let mut it = Installation::new();
            let run = it.creation(&call(json!({})));
            let result = cut_off(&mut it, run, cut, fault).unwrap();
            assert!(result.partial && result.plan.next_step.is_some());
            assert_eq!(writes_of(&result.plan), all[..cut]);
            assert_eq!(result.plan.pending.len(), all.len() - cut);
            assert_eq!(errors(&result.plan.findings), [format!("{code} cluster")]);

            assert!(!it.create(json!({})).unwrap().partial);
            assert_eq!(it.management.content(), whole.management.content());
        }
    }
}

#[test]
fn a_first_write_is_an_error_only_if_it_is_known_not_to_be_made() {
    let first = |fault: fn() -> Reply| {
        let mut it = Installation::new();
        let run = it.creation(&call(json!({})));
        cut_off(&mut it, run, 0, fault)
    };
    assert_refused(
        first(|| status(422)),
        "invalid-value",
        "nothing was written",
    );
    for fault in [|| status(504), || Reply::Deadline] {
        let result = first(fault).unwrap();
        assert!(result.partial && result.plan.objects.is_empty());
        assert!(
            result
                .plan
                .findings
                .to_string()
                .contains("may have made this write")
        );
    }
}

#[test]
fn a_refused_dry_run_stops_all_writes_and_its_message_is_masked() {
    let mut it = Installation::new();
    let login = json!({"cluster.registryCredentials": {"m.io": {"password": "hunter2-of-ours"}}});
    let requests = Request::read(&source(request(login))[0]).unwrap();
    let refusal = drive(
        live::apply(&requests, &Default::default()),
        |step| match step {
            Step::Write { write, dry_run } if write.resource == "helmreleases" => {
                assert!(dry_run);
                Reply::Written(Answer::Status(
                    400,
                    "the webhook saw hunter2-of-ours".into(),
                ))
            }
            step => it.reply_to(step),
        },
    );
    assert!(!format!("{refusal:?}").contains("hunter2"));
    assert_refused(refusal, "invalid-value", "the webhook saw <redacted>");
    assert!(it.management.owned().is_empty());
}

#[test]
fn a_conflict_is_decided_again_and_the_eighth_ends_the_call() {
    let mut it = Installation::new();
    let run = it.creation(&call(json!({})));
    let result = cut_off(&mut it, run, 2, || status(409)).unwrap();
    assert_eq!(
        json!([
            result.partial,
            result.plan.objects.len(),
            result.plan.pools[0].impact
        ]),
        json!([false, 7, "creates-pool"])
    );

    let mut conflicts = 0;
    let refusal = drive(
        it.creation(&call(json!({"maxGpus": 8}))),
        |step| match step {
            Step::Write { .. } => {
                conflicts += 1;
                status(409)
            }
            step => it.reply_to(step),
        },
    );
    assert_refused(refusal, "cluster-unavailable", "keeps changing");
    assert_eq!(conflicts, 8);
}

#[test]
fn a_refusal_in_a_later_round_does_not_hide_that_the_controller_is_gone() {
    let mut it = last_pool();
    let result = drive(it.deletion(json!({})), |step| {
        if matches!(step, Step::Sleep(_)) {
            let_flux_work(&mut it);
            it.put(node(POOL, "bbbbb"));
            it.put([gpu_pod(
                "jobs",
                "training",
                json!({"spec.nodeName": "node-bbbbb"}),
            )]);
        }
        it.reply_to(step)
    });
    let result = result.unwrap();
    assert!(result.partial && result.pool_pending);
    assert_eq!(errors(&result.plan.findings), ["pool-in-use name"]);
    assert!(
        writes_of(&result.plan).contains(&"delete HelmRelease wc1-kserve-llmisvc-resources".into())
    );
    assert!(result.plan.pending.iter().any(|object| object.name == POOL));
}

#[test]
fn a_failure_after_the_pool_is_deleted_says_so() {
    let (mut it, mut has_written) = (Installation::with_pools(&["gpu-l4", "gpu-t4"]), false);
    let result = drive(it.deletion(json!({})), |step| {
        has_written |= matches!(step, Step::Write { dry_run: false, .. });
        match step {
            Step::Read(reads) if has_written => {
                Reply::Read(vec![Answer::Failed("down".into()); reads.len()])
            }
            step => it.reply_to(step),
        }
    });
    let result = result.unwrap();
    assert!(result.partial && !result.pool_pending);
    assert_warns(
        &result.plan.findings,
        "being-deleted",
        "the pool is deleted",
    );
}

#[test]
fn a_pool_that_someone_else_deletes_meanwhile_is_no_error() {
    let (mut it, mut is_raced) = (Installation::with_pools(&["gpu-l4", "gpu-t4"]), false);
    let result = drive(it.deletion(json!({})), |step| match step {
        Step::Write {
            write,
            dry_run: false,
        } if write.to_string() == "delete HelmRelease org-acme/wc1-gpu-l4" => {
            it.write(&write);
            is_raced = true;
            status(404)
        }
        step => it.reply_to(step),
    });
    assert!(is_raced && !result.unwrap().partial);
}

#[test]
fn a_deletion_waits_until_its_timeout_or_its_deadline() {
    let (mut it, mut slept) = (last_pool(), Duration::ZERO);
    let run = it
        .deletion(json!({}))
        .with_timeout(Duration::from_millis(2500));
    let waiting = drive(run, |step| {
        if let Step::Sleep(pause) = step {
            slept += pause;
        }
        it.reply_to(step)
    });
    let waiting = waiting.unwrap();
    assert!(waiting.partial && !waiting.plan.findings.has_errors());
    assert_eq!(slept, Duration::from_millis(2500));

    let mut it = last_pool();
    let late = drive(it.deletion(json!({})), |step| match step {
        Step::Sleep(_) => Reply::Deadline,
        step => it.reply_to(step),
    });
    let late = late.unwrap();
    assert!(late.partial && late.plan.findings.to_string().contains("deadline"));
    assert_eq!(writes_of(&late.plan), writes_of(&waiting.plan));
}

#[test]
fn an_object_that_keeps_coming_back_leaves_a_deletion_partial() {
    let mut it = Installation::with_pools(&["gpu-l4", "gpu-t4"]);
    let result = drive(it.deletion(json!({})), |step| match step {
        Step::Write { write, .. } if write.resource == "configmaps" => accepted(),
        step => it.reply_to(step),
    });
    let result = result.unwrap();
    assert!(result.partial);
    assert_eq!(errors(&result.plan.findings), ["conflict cluster"]);
}

#[test]
fn a_dead_workload_cluster_is_waited_for_once() {
    let (mut it, mut waits) = (Installation::new(), 0);
    it.outage = Some("no answer from https://me:hunter2@wc1.example.io");
    let refusal = drive(it.creation(&call(json!({}))), |step| {
        waits += usize::from(
            matches!(&step, Step::Read(reads) if reads.iter().any(|read| read.workload)),
        );
        it.reply_to(step)
    });
    assert_eq!(waits, 1);
    assert!(!format!("{refusal:?}").contains("hunter2"));
    assert_refused(refusal, "not-seen", "no answer");
}

#[test]
fn a_failed_read_names_its_object_beside_the_arguments_faults() {
    let run = Installation::new().creation(&call(json!({"maxGpus": 0})));
    let findings = drive(run, |step| match step {
        Step::Read(reads) => Reply::Read(vec![
            Answer::Status(401, "Unauthorized".into());
            reads.len()
        ]),
        _ => panic!("it goes on"),
    });
    let findings = findings.unwrap_err();
    assert_eq!(errors(&findings), ["out-of-range maxGpus"]);
    assert_warns(
        &findings,
        "cluster-unavailable",
        "cannot read clusters across namespaces",
    );
    assert_warns(&findings, "cluster-unavailable", "log in again");
}

#[test]
fn a_chart_that_does_not_answer_its_query_is_not_asked_for_again() {
    let mut it = Installation::new();
    it.inputs.charts = Some(Vec::new());
    let digest = format!("sha256:{}", "a".repeat(64));
    let ancient = ResolvedChart::new(
        "0.0.1".parse().unwrap(),
        digest.parse().unwrap(),
        "0.0.1".into(),
    );
    let refusal = drive(it.creation(&call(json!({}))), |step| match step {
        Step::Pull(queries) => {
            let files = vec![Source::new("values.yaml", "{}")];
            Reply::Pulled(
                queries
                    .into_iter()
                    .map(|query| PulledChart::new(query.url, ancient.clone(), files.clone()))
                    .collect(),
            )
        }
        step => it.reply_to(step),
    });
    assert_refused(refusal, "no-such-version", "not what was asked for");
}

#[test]
fn a_reply_that_does_not_fit_ends_the_run() {
    let run = Installation::new().creation(&call(json!({})));
    assert_refused(
        drive(run, |_| Reply::Read(Vec::new())),
        "invalid-value",
        "does not fit",
    );
}
