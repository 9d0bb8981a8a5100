//! Tests against a real API server, garbage collector, registry and clients. Run them with
//! `.ci/rig cargo test --features cli --test real -- --ignored --skip argocd::`, and those of Argo CD
//! with `.ci/rig --argocd`.

#[path = "../support/command.rs"]
mod command;
#[path = "../support/fresh_cluster.rs"]
mod fresh_cluster;
#[path = "../support/proxy.rs"]
mod proxy;
#[path = "../support/mod.rs"]
mod support;
#[path = "../support/workload_objects.rs"]
mod workload_objects;

mod api_server;
mod argocd;
mod characters;
mod crossplane;
mod delivery;
mod faulty_registry;
mod gate;
mod installation;
mod intercepted;
mod launches;
mod live;
mod live_faults;
mod live_waiting;
mod manual;
mod models;
mod recipes;
mod registry;
mod rendering;
mod rig;
mod rollout;
mod shape;
mod tools;
mod upstream;
mod vultr;
