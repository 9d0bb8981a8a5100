//! The `gpu-pool` command as a process, with no real server.

#[path = "../support/command.rs"]
mod command;
#[expect(dead_code, reason = "there is no real server to forward to")]
#[path = "../support/proxy.rs"]
mod proxy;
#[path = "../support/mod.rs"]
mod support;

mod basics;
mod file_names;
mod folder;
mod init;
mod kubeconfig;
mod pull_request;
mod repository;
mod several_files;
mod signals;
mod sizes;
mod tools;
mod writing;
