//! The pure library, through its public interface.

#[path = "../support/fresh_cluster.rs"]
mod fresh_cluster;
#[path = "../support/mod.rs"]
mod support;
#[path = "../support/workload_objects.rs"]
mod workload_objects;

mod accelerators;
mod adoption;
mod allow;
mod architecture;
mod bug_reports;
mod capacity;
mod chart_keys;
mod companions;
mod compose;
mod costs;
mod credentials;
mod disclosure;
mod docs;
mod edits;
mod flux_fields;
mod formats;
mod generated_files;
mod import;
mod input;
mod karpenter_drift;
mod karpenter_fit;
mod karpenter_limits;
mod launches;
mod live;
mod manifests;
mod memory_cluster;
mod models;
mod pin;
mod plan;
mod planted;
mod prices;
mod properties;
mod released_requests;
mod rendering;
mod repository;
mod rules;
mod sizes;
mod skew;
mod surroundings;
mod tools;
mod typed_input;
mod upgrade;
mod values_files;
mod vultr;
