//! One file for each command: its arguments, and the calls into the library.

mod live;
mod planning;
mod settings;
mod shared;

pub mod apply;
pub mod check;
pub mod compose;
pub mod create;
mod create_flags;
pub mod delete;
mod fleet;
mod folder;
pub mod import;
pub mod init;
pub mod pin;
pub mod plan;
pub mod schema;
pub mod serving;
pub mod sizes;
pub mod snapshot;
pub mod status;
pub mod upgrade;
pub mod vultr;
mod waiting;
