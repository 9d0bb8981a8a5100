//! A pull request chooses the names of its files, and a CI log shows them.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::command::{binary, run};
use crate::support::files::pool_file;
use crate::support::*;

const NAMES: [&str; 4] = [
    "a\n::error::b",
    "::error::b",
    "\u{1b}[2J\u{9b}2J\r\u{202e}",
    "a##[error]b",
];

#[test]
fn no_name_starts_a_workflow_command_or_reaches_the_terminal() {
    // From the 201st finding on, each is one line that starts with the file's name.
    let faulty = request(json!({"pools.0.sizes": vec!["x"; 201]})).to_string();
    for name in NAMES {
        let top = TempDir::new().unwrap();
        let (file, missing, flag) = (
            format!("{name}.yaml"),
            format!("{name}.gone"),
            format!("--{name}"),
        );
        fs::create_dir(top.path().join(name)).unwrap();
        fs::write(top.path().join(&file), &faulty).unwrap();
        for twin in [&file, "twin.yaml"] {
            fs::write(top.path().join(name).join(twin), pool_file(json!({}))).unwrap();
        }
        fs::write(
            top.path().join("sound.yaml"),
            request(json!({})).to_string(),
        )
        .unwrap();
        let written = format!("{name}-written");
        let mut commands = vec![
            vec!["compose", &file],
            vec!["compose", &missing],
            vec!["compose", &flag],
            vec!["compose", "sound.yaml", "--dir", &written],
            vec!["import", name],
        ];
        for output in ["text", "json", "markdown"] {
            commands.push(vec!["check", &file, name, "-o", output]);
            commands.push(vec!["plan", ".", "sound.yaml", "-o", output]);
        }
        commands.push(vec!["check", &file, name, "-o", "github"]);
        for arguments in commands {
            let done = run(binary(&arguments).current_dir(top.path()), "");
            let shown = done.stdout + &done.stderr;
            assert!(
                shown.contains("error") || shown.contains("2J"),
                "{arguments:?}: {shown}"
            );
            for line in shown.split('\n') {
                let is_annotation = arguments.contains(&"github") && line.contains(" file=");
                assert!(
                    is_annotation || !line.trim_start().starts_with("::"),
                    "{arguments:?}: {line}"
                );
                assert!(
                    !line.contains("##[")
                        && !line.contains(|c: char| c.is_control() || c == '\u{202e}'),
                    "{arguments:?}: {line:?}"
                );
            }
        }
        let done = run(
            binary(&["check", &file, "-o", "json"]).current_dir(top.path()),
            "",
        );
        assert_eq!(done.json()["findings"][0]["file"], file);
    }
}

#[test]
fn a_terminal_gets_only_our_own_colours() {
    let top = TempDir::new().unwrap();
    let name = "\u{1b}[2J.yaml";
    fs::write(top.path().join(name), "pools: 1").unwrap();
    for arguments in [
        ["check", name],
        ["compose", name],
        ["check", "\u{1b}[2J.gone"],
    ] {
        let done = run(
            binary(&arguments)
                .current_dir(top.path())
                .env("CLICOLOR_FORCE", "1"),
            "",
        );
        let shown = done.stdout + &done.stderr;
        assert!(
            shown.contains(r"\u{1b}[2J") && !shown.contains("\u{1b}[2J"),
            "{shown}"
        );
    }
}
