//! The `gpu-pool` command: a thin shell over the library.
#![deny(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::unreachable
)]

mod builds;
mod checkout;
mod commands;
mod created;
mod files;
mod hints;
mod inert;
mod invocation;
mod model_folder;
mod programs;
mod rendering;
mod report;
mod scratch;
mod table;
mod writing;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use commands::{
    apply, check, compose, create, delete, import, init, pin, plan, schema, serving, sizes,
    snapshot, status, upgrade, vultr,
};
use invocation::Invocation;
use report::Failure;

/// Composes the pinned Flux pair of a GPU node pool, and refuses whatever would give a broken pool.
#[derive(Parser)]
#[command(name = "gpu-pool", version, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
A file named `-` is standard input. Results go to standard output, messages to standard error.
Exit status: 0 done (warnings allowed), 1 refused or unfinished, 2 wrong usage or an I/O failure.

Examples:
  gpu-pool compose wc1.yaml
  gpu-pool check clusters/";

#[derive(Subcommand)]
enum Command {
    Init(Box<init::Init>),
    Sizes(sizes::Sizes),
    Compose(compose::Compose),
    Check(check::Check),
    Pin(pin::Pin),
    Import(import::Import),
    Plan(plan::Plan),
    Upgrade(Box<upgrade::Upgrade>),
    Snapshot(snapshot::Snapshot),
    Create(Box<create::Create>),
    Apply(apply::Apply),
    Status(status::Status),
    Delete(delete::Delete),
    #[command(subcommand)]
    Serving(serving::Serving),
    #[command(subcommand)]
    Vultr(vultr::Vultr),
    Schema(schema::Schema),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(gpu-pool completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn parse_and_remember() -> Result<Arguments, clap::Error> {
    let mut definition = Arguments::command();
    let matches = definition.try_get_matches_from_mut(std::env::args_os())?;
    Invocation::of(&definition, &matches).remember();
    Arguments::from_arg_matches(&matches)
}

/// A usage error quotes the argument, which may be a file's name that a shell has filled in.
fn arguments() -> Arguments {
    parse_and_remember().unwrap_or_else(|error| {
        let words = std::env::args_os().map(|word| inert::line(&word.to_string_lossy()));
        Arguments::try_parse_from(words)
            .err()
            .unwrap_or(error)
            .exit()
    })
}

fn main() -> ExitCode {
    let outcome = match arguments().command {
        Command::Init(command) => command.run(),
        Command::Sizes(command) => command.run(),
        Command::Compose(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Pin(command) => command.run(),
        Command::Import(command) => command.run(),
        Command::Plan(command) => command.run(),
        Command::Upgrade(command) => command.run(),
        Command::Snapshot(command) => command.run(),
        Command::Create(command) => command.run(),
        Command::Apply(command) => command.run(),
        Command::Status(command) => command.run(),
        Command::Delete(command) => command.run(),
        Command::Serving(command) => command.run(),
        Command::Vultr(command) => command.run(),
        Command::Schema(command) => command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "gpu-pool", &mut script);
            report::result(script)
        }
    };
    outcome.map_or_else(Failure::exit, |()| ExitCode::SUCCESS)
}
