//! A request file in, its Flux objects out:
//! `cargo run --example compose -- fixtures/requests/minimal.yaml`.

use std::io::Write;
use std::process::ExitCode;

use gpu_pool_composer::{Source, compose};

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::from(2)
    })
}

fn run() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let path = std::env::args_os()
        .nth(1)
        .ok_or("usage: compose REQUEST_FILE")?;
    let name = path.to_string_lossy();
    let content = std::fs::read(&path).map_err(|error| format!("cannot read {name}: {error}"))?;
    match compose(&[Source::new(name, content)]) {
        Ok(composition) => {
            for warning in composition.warnings() {
                eprintln!("{warning}");
            }
            std::io::stdout().write_all(composition.to_yaml().as_bytes())?;
            Ok(ExitCode::SUCCESS)
        }
        Err(findings) => {
            eprintln!("{findings}");
            Ok(ExitCode::FAILURE)
        }
    }
}
