//! The `gpu-pool` command as a process, with no server.

#[path = "../support/command.rs"]
mod command;
#[path = "../support/released.rs"]
mod released;
#[path = "../support/mod.rs"]
mod support;

mod basics;
mod compatibility;
mod file_names;
mod folder;
mod repository;
mod sizes;
mod writing;
