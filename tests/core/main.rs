//! The pure library, through its public interface.

#[path = "../support/fresh_cluster.rs"]
mod fresh_cluster;
#[path = "../support/mod.rs"]
mod support;

mod accelerators;
mod architecture;
mod bug_reports;
mod chart_keys;
mod companions;
mod compose;
mod disclosure;
mod edits;
mod flux_fields;
mod formats;
mod generated_files;
mod import;
mod input;
mod live;
mod manifests;
mod memory_cluster;
mod pin;
mod plan;
mod planted;
mod properties;
mod repository;
mod rules;
mod typed_input;
mod values_files;
mod vultr;
