//! Finds other programs, and runs them in a private folder with a limit on their time.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{env, thread};

use wait_timeout::ChildExt;

use crate::files::content_of;
use crate::scratch::Scratch;

/// How often a wait looks whether this command has been told to stop.
const SIGNAL_CHECK: Duration = Duration::from_millis(50);

/// How a program has ended: with its output, or with its message.
pub type Exit = Result<Vec<u8>, String>;

pub struct Program {
    pub name: &'static str,
    path: PathBuf,
}

impl Program {
    /// An empty or relative entry of the PATH could lead to a program from the pull request.
    pub fn on_path(name: &'static str) -> Option<Self> {
        let listed = env::var_os("PATH")?;
        let folders = env::split_paths(&listed).filter(|folder| folder.is_absolute());
        let path = which::which_in_global(name, env::join_paths(folders).ok())
            .ok()?
            .next()?;
        Some(Self { name, path })
    }

    /// kustomize, or else the one in kubectl.
    pub fn kustomize() -> Option<Self> {
        Self::on_path("kustomize").or_else(|| Self::on_path("kubectl"))
    }

    /// A command that reaches no cluster and no git server. That of kustomize is to build a folder.
    pub fn command(&self, scratch: &Scratch) -> Command {
        let mut command = Command::new(&self.path);
        command
            .stdin(Stdio::null())
            .env("KUBECONFIG", scratch.path.join("no-cluster"))
            .env("GIT_ALLOW_PROTOCOL", "none");
        match self.name {
            "kustomize" => command.arg("build"),
            "kubectl" => command.arg("kustomize"),
            _ => &mut command,
        };
        command
    }

    /// The answer, or why there is none. Its message names files from `place` on.
    pub fn run(
        &self,
        command: &mut Command,
        scratch: &Scratch,
        place: &Path,
        timeout: Duration,
    ) -> Result<Exit, String> {
        let (out, err) = (scratch.path.join("output"), scratch.path.join("messages"));
        let mut attempt = || -> io::Result<Option<Exit>> {
            command
                .stdout(File::create(&out)?)
                .stderr(File::create(&err)?);
            Ok(match wait(command.spawn()?, scratch, timeout)? {
                Some(status) if status.success() => Some(Ok(content_of(&out)?)),
                Some(status) => {
                    let why = reason(&content_of(&err)?, status, place);
                    Some(Err(format!("{} fails: {why}", self.name)))
                }
                None => None,
            })
        };
        let answer = attempt().map_err(|error| self.cannot_run(error))?;
        answer.ok_or_else(|| format!("{} did not end within {timeout:?}", self.name))
    }

    pub fn cannot_run(&self, error: io::Error) -> String {
        format!("{} cannot be run: {error}", self.name)
    }
}

/// Does the work for each item on as many threads as there are cores. The results have any order.
pub fn in_parallel<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let workers = thread::available_parallelism()
        .map_or(1, usize::from)
        .min(items.len());
    let open = Mutex::new(items.into_iter());
    let next = || open.lock().ok()?.next();
    let work_through = || -> Vec<R> { std::iter::from_fn(next).map(&work).collect() };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..workers).map(|_| scope.spawn(work_through)).collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap_or_default())
            .collect()
    })
}

/// `None` if the time ran out, and the program was ended.
fn wait(mut child: Child, scratch: &Scratch, timeout: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    while start.elapsed() < timeout && scratch.require_running().is_ok() {
        if let Some(status) = child.wait_timeout(SIGNAL_CHECK)? {
            return Ok(Some(status));
        }
    }
    child.kill()?;
    child.wait()?;
    scratch.require_running().map(|()| None)
}

/// What a program has said, without its notes on deprecated keys, its advice on its own flags, and
/// the place of the files.
fn reason(messages: &[u8], status: ExitStatus, place: &Path) -> String {
    let place = format!("{}/", place.display());
    let messages = String::from_utf8_lossy(messages).replace(&place, "");
    let lines: Vec<&str> = messages
        .lines()
        .filter(|line| !line.starts_with("# Warning") && !line.starts_with("Use --debug"))
        .collect();
    if lines.is_empty() {
        status.to_string()
    } else {
        lines.join("\n")
    }
}
