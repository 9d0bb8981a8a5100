//! The rounds of a dry run against slow API servers, and the Go server's peak memory. Run it with
//! `.ci/rig cargo bench --features cli --bench tools`.
#![allow(
    dead_code,
    unused_imports,
    reason = "it shares the real tests' helpers"
)]

#[path = "../tests/real/tools/charts.rs"]
mod charts;
#[path = "../tests/support/command.rs"]
mod command;
#[path = "../tests/support/fresh_cluster.rs"]
mod fresh_cluster;
#[path = "../tests/real/installation.rs"]
mod installation;
#[path = "../tests/real/intercepted.rs"]
mod intercepted;
#[path = "../tests/real/tools/mcp_client.rs"]
mod mcp_client;
#[path = "../tests/support/proxy.rs"]
mod proxy;
#[path = "../tests/real/rig.rs"]
mod rig;
#[path = "../tests/support/mod.rs"]
mod support;
#[path = "../tests/real/tools/two_clusters.rs"]
mod two_clusters;
#[path = "../tests/support/workload_objects.rs"]
mod workload_objects;

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use intercepted::Intercepted;
use mcp_client::McpClient;
use two_clusters::TwoClusters;

const LATENCY: Duration = Duration::from_millis(150);
const CREATE: &str = "create_node_pool";

/// When each request came, and when it was answered.
type Requests = Arc<Mutex<Vec<Range<Instant>>>>;

fn slow(context: &str, requests: &Requests) -> Intercepted {
    let requests = requests.clone();
    Intercepted::before(context, move |request, address| {
        let start = Instant::now();
        std::thread::sleep(LATENCY);
        let answer = request.forward(address);
        requests.lock().unwrap().push(start..Instant::now());
        answer
    })
}

/// The longest chain of requests of which each began after the one before had ended.
fn rounds(mut requests: Vec<Range<Instant>>) -> usize {
    requests.sort_by_key(|request| request.end);
    let mut ends: Vec<Instant> = Vec::new();
    for request in requests {
        if ends.last().is_none_or(|end| *end <= request.start) {
            ends.push(request.end);
        }
    }
    ends.len()
}

fn report(what: &str, requests: &Requests, call: impl FnOnce()) {
    let start = Instant::now();
    call();
    let (seconds, made) = (
        start.elapsed().as_secs_f64(),
        std::mem::take(&mut *requests.lock().unwrap()),
    );
    println!(
        "{what:42} {:2} requests in {:2} rounds, {seconds:.1} s",
        made.len(),
        rounds(made)
    );
}

fn dry_runs() {
    let requests = Requests::default();
    let (management, workload) = (slow("rig", &requests), slow("workload", &requests));
    let second = json!({
        "clusters.1": {"name": "b", "cluster": {"server": format!("http://{}", workload.proxy.address)}},
        "contexts.1": {"name": "b", "context": {"cluster": "b", "user": "a"}},
    });
    let (kubeconfig, content) = (management.kubeconfig(), management.proxy.kubeconfig());
    std::fs::write(&kubeconfig, support::edited(content, second).to_string()).unwrap();

    let mut client = McpClient::start(&kubeconfig, &["-workload-context=b"]);
    for (what, name) in [
        ("a first pool", "gpu-l4"),
        ("a second pool", "gpu-b"),
        ("a pool that exists", "gpu-l4"),
    ] {
        let arguments = json!({"cluster": "bench", "name": name, "cache": true, "dryRun": true});
        report(&format!("Go, {what}"), &requests, || {
            drop(client.call(CREATE, &arguments).unwrap())
        });
        let flags = [
            "create",
            "--cluster=bench",
            "--name",
            name,
            "--cache",
            "--kubeconfig",
        ];
        let dry_run = [
            &flags[..],
            &[&kubeconfig, "--workload-context=b", "--dry-run"],
        ]
        .concat();
        report(&format!("the command, {what}"), &requests, || {
            drop(command::gpu_pool(&dry_run, "").ok())
        });
        command::gpu_pool(&[&flags[..], &[&rig::state("kubeconfig")]].concat(), "").ok();
    }
}

fn peak_memory(client: &McpClient) -> String {
    let node = client.child.id();
    let server = std::fs::read_to_string(format!("/proc/{node}/task/{node}/children")).unwrap();
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.trim())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kib: u64 = line.unwrap().trim_end_matches("kB").trim().parse().unwrap();
    format!("{} MiB", kib / 1024)
}

fn memory() {
    let registry = charts::push_charts("bench").0;
    let flags = [
        "-workload-context=workload",
        "-plain-http",
        "-chart-registry",
        &registry,
    ];
    let mut client = McpClient::start(&rig::state("kubeconfig"), &flags);
    println!(
        "the server's peak memory at its start: {}",
        peak_memory(&client)
    );
    let pool = |rest: Value| support::edited(json!({"cluster": "bench", "name": "gpu-new"}), rest);
    let calls = [
        (CREATE, pool(json!({"dryRun": true}))),
        (CREATE, pool(json!({}))),
        ("list_node_pools", json!({"cluster": "bench"})),
        ("delete_node_pool", pool(json!({}))),
    ];
    for (tool, arguments) in calls.iter().cycle().take(100) {
        client.call(tool, arguments).unwrap();
    }
    println!("and after 100 calls: {}", peak_memory(&client));
}

fn main() {
    let both = TwoClusters::new("bench");
    let platform = fresh_cluster::object("v1", "Namespace", "", "agent-platform", json!({}));
    rig::apply(&platform.to_string());
    two_clusters::put([fresh_cluster::object(
        "v1",
        "Namespace",
        "",
        "model-serving",
        json!({}),
    )]);
    two_clusters::put(workload_objects::cache(
        "model-serving",
        "hf-cache",
        Some("eu-central-1a"),
    ));
    dry_runs();
    both.it
        .kubectl(&["delete", "helmreleases,ocirepositories", "--all"]);
    memory();
}
