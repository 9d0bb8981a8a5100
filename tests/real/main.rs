//! Tests against a real API server, garbage collector, registry and clients. Run them with
//! `.ci/rig cargo test --features cli --test real -- --ignored`.

#[path = "../support/command.rs"]
mod command;
#[path = "../support/fresh_cluster.rs"]
mod fresh_cluster;
#[path = "../support/released.rs"]
mod released;
#[path = "../support/mod.rs"]
mod support;

mod api_server;
mod compatibility;
mod delivery;
mod faulty_registry;
mod installation;
mod live;
mod live_faults;
mod proxy;
mod registry;
mod rig;
mod upstream;
mod vultr;
