//! Running `gpu-pool` and other programs.
#![allow(dead_code)]

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// The result of a run that must succeed.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, 0, "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Requires this status, a message with `words`, and no result.
    #[track_caller]
    pub fn fails(self, status: i32, words: &str) {
        assert!(
            self.status == status && self.stderr.contains(words) && self.stdout.is_empty(),
            "want {status} and {words:?}: {self:#?}"
        );
    }

    /// Has a shell run the first command line that its messages advise.
    #[track_caller]
    pub fn follow_advice(&self, folder: &std::path::Path) -> Run {
        let said = format!("{}{}", self.stderr, self.stdout);
        let line = said.split('`').find_map(|it| it.strip_prefix("gpu-pool "));
        let line = line.unwrap_or_else(|| panic!("it advises no command: {self:?}"));
        let script = format!("\"$0\" {line}");
        let mut shell = isolated("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_gpu-pool")]);
        run(shell.current_dir(folder), "")
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:#?}"))
    }
}

pub fn run(command: &mut Command, input: &str) -> Run {
    let spawned = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let mut child =
        spawned.unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Run {
        status: output.status.code().unwrap_or(-1),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

/// A command that knows nothing of the developer's clusters, logins and proxies.
pub fn isolated(program: &str) -> Command {
    let mut command = Command::new(program);
    command
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env("KUBECONFIG", "/nonexistent")
        .env("HELM_REGISTRY_CONFIG", "/nonexistent")
        .env("DOCKER_CONFIG", "/nonexistent");
    for name in [
        "http_proxy",
        "https_proxy",
        "all_proxy",
        "no_proxy",
        "clicolor_force",
    ] {
        command.env_remove(name).env_remove(name.to_uppercase());
    }
    command
}

pub fn binary(arguments: &[&str]) -> Command {
    let mut command = isolated(env!("CARGO_BIN_EXE_gpu-pool"));
    command.args(arguments);
    command
}

pub fn gpu_pool(arguments: &[&str], input: impl ToString) -> Run {
    run(&mut binary(arguments), &input.to_string())
}

/// The words may be on either stream.
#[track_caller]
pub fn assert_says(run: &Run, status: i32, words: &[&str]) {
    let all = format!("{}{}", run.stdout, run.stderr);
    assert!(
        run.status == status && words.iter().all(|it| all.contains(it)),
        "{run:#?}"
    );
}

pub fn git(top: &std::path::Path, arguments: &[&str]) -> String {
    let mut command = Command::new("git");
    command
        .current_dir(top)
        .env("GIT_CONFIG_GLOBAL", "/dev/null");
    command.args([
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.org",
        "-c",
        "protocol.file.allow=always",
    ]);
    run(command.args(arguments), "").ok()
}
