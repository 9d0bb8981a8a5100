//! The pure library, through its public interface.

#[path = "../support/mod.rs"]
mod support;

mod bug_reports;
mod companions;
mod compose;
mod formats;
mod generated_files;
mod import;
mod input;
mod manifests;
mod pin;
mod plan;
mod properties;
mod rules;
mod values_files;
mod vultr;
