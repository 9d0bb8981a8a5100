//! cluster-manager's five tools: arguments in, the whole result or every fault out.
//!
//! ```sh
//! cargo run --features kube --example create_node_pool -- \
//!     KUBECONFIG create_node_pool '{"cluster": "wc1", "name": "gpu-l4", "dryRun": true}' [CONTEXT]
//! ```
//!
//! `CONTEXT` is that of the workload cluster.

use std::error::Error;
use std::process::ExitCode;

use gpu_pool_composer::cluster::ManagementCluster;
use gpu_pool_composer::live::Arguments;
use gpu_pool_composer::{Code, Finding, Findings};
use serde_json::{Value, json};

/// The handler. An MCP server lists `gpu_pool_composer::tool_schemas()` for it, and sends a refusal
/// as text with `isError`.
async fn call_tool(
    cluster: &ManagementCluster,
    tool: &str,
    call: &Value,
) -> Result<Value, Findings> {
    let arguments = Arguments::from(call);
    match tool {
        "create_node_pool" => Ok(json!(cluster.create_node_pool(&arguments).await?)),
        "delete_node_pool" => Ok(json!(cluster.delete_node_pool(&arguments).await?)),
        "list_node_pools" => Ok(json!(cluster.list_node_pools(&arguments).await?)),
        "enable_model_serving" => Ok(json!(cluster.enable_model_serving(&arguments).await?)),
        "disable_model_serving" => Ok(json!(cluster.disable_model_serving(&arguments).await?)),
        _ => Err(Finding::error(Code::NotFound, "", "there is no such tool").into()),
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<ExitCode, Box<dyn Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [kubeconfig, tool, call, workload @ ..] = &words[..] else {
        return Err("usage: create_node_pool KUBECONFIG TOOL ARGUMENTS [CONTEXT]".into());
    };
    let kubeconfig = Some(kubeconfig.as_ref());
    let mut cluster = ManagementCluster::connect(kubeconfig, None).await?;
    if let Some(context) = workload.first() {
        cluster = cluster.connect_workload(kubeconfig, Some(context)).await?;
    }
    let (answer, status) = match call_tool(&cluster, tool, &serde_json::from_str(call)?).await {
        Ok(result) => (result, ExitCode::SUCCESS),
        Err(findings) => (json!({"findings": findings}), ExitCode::FAILURE),
    };
    println!("{answer:#}");
    Ok(status)
}
