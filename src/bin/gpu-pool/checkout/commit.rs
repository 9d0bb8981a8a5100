//! Writes the files of a commit into a private folder, and leaves the user's checkout and index alone.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::places::is_checkout;
use crate::programs::Program;
use crate::report::{Failure, Outcome};
use crate::scratch::Scratch;

/// A partial clone has to fetch the files first.
const TIMEOUT: Duration = Duration::from_secs(600);

pub struct Commit {
    /// Where its files lie.
    pub top: PathBuf,
    git: Program,
    scratch: Scratch,
}

impl Commit {
    pub fn export(checkout: &Path, revision: &str) -> Outcome<Self> {
        let git = Program::on_path("git")
            .ok_or_else(|| Failure::Trouble("--base needs git on the PATH".into()))?;
        let cannot_run = |error| Failure::Trouble(git.cannot_run(error));
        let scratch = Scratch::new().map_err(cannot_run)?;
        let top = scratch.path.join("commit");
        fs::create_dir(&top).map_err(cannot_run)?;
        let commit = Self { top, git, scratch };
        commit
            .write(checkout, revision, &commit.top)
            .map_err(|why| {
                Failure::Trouble(format!(
                    "cannot read {revision}: {why}; in a shallow clone, fetch it first"
                ))
            })?;
        Ok(commit)
    }

    /// The submodules that the user has checked out are written too.
    fn write(&self, checkout: &Path, revision: &str, target: &Path) -> Result<(), String> {
        let git = |arguments: &[&str]| self.run(checkout, arguments.iter().map(OsStr::new));
        let tree = git(&[
            "rev-parse",
            "--verify",
            "--end-of-options",
            &format!("{revision}^{{tree}}"),
        ])?;
        git(&["read-tree", tree.trim()])?;
        let prefix = target.join("");
        let arguments = ["checkout-index", "--all", "--prefix"].map(OsStr::new);
        self.run(checkout, arguments.into_iter().chain([prefix.as_os_str()]))?;
        if !target.join(".gitmodules").exists() {
            return Ok(());
        }
        let entries = git(&["ls-tree", "-r", "-z", tree.trim()])?;
        let submodules = entries
            .split('\0')
            .filter_map(|it| it.strip_prefix("160000 commit ")?.split_once('\t'));
        for (id, path) in submodules.filter(|(_, path)| is_checkout(&checkout.join(path))) {
            self.write(&checkout.join(path), id, &target.join(path))?;
        }
        Ok(())
    }

    fn run<'a>(
        &self,
        checkout: &Path,
        arguments: impl Iterator<Item = &'a OsStr>,
    ) -> Result<String, String> {
        let mut command = self.git.command(&self.scratch);
        command
            .current_dir(checkout)
            .args(arguments)
            .env("GIT_INDEX_FILE", self.scratch.path.join("index"))
            .env("GIT_LFS_SKIP_SMUDGE", "1")
            .env_remove("GIT_ALLOW_PROTOCOL")
            // A hook sets these for its own checkout.
            .env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE");
        let output = self
            .git
            .run(&mut command, &self.scratch, &self.top, TIMEOUT)??;
        Ok(String::from_utf8_lossy(&output).into())
    }
}
