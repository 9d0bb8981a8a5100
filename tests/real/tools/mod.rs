//! cluster-manager's tools on two real API servers. The tests play every controller.

mod charts;
mod examples;
mod faults;
mod mcp_client;
mod mcp_server;
mod preview;
mod resolving;
mod teardown;
pub mod two_clusters;
mod workloads;
