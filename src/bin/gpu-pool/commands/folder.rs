//! `--dir`: the GitOps folder of a tool's commit mode.

use std::path::{Path, PathBuf};

use clap::Args;
use gpu_pool_composer::FolderUpdate;
use gpu_pool_composer::live::{Arguments, ToolInputs};
use serde_json::json;

use super::shared::TextOrJson;
use crate::report::{self, Outcome};
use crate::writing::LockedFolder;

#[derive(Args)]
pub struct Folder {
    /// Make the change in this GitOps folder instead of on the cluster, as in commit mode
    #[arg(long, value_name = "FOLDER")]
    dir: Option<PathBuf>,
}

impl Folder {
    pub fn is_given(&self) -> bool {
        self.dir.is_some()
    }

    pub fn set_mode(&self, arguments: Arguments) -> Arguments {
        match self.dir {
            Some(_) => arguments.with(&json!({"mode": "commit"})),
            None => arguments,
        }
    }

    /// Locks the folder, and gives its files to the tool.
    pub fn open(&self, inputs: &mut ToolInputs) -> Outcome<Option<LockedFolder>> {
        let mut locked = self.dir.as_deref().map(LockedFolder::open).transpose()?;
        inputs.folder = locked.as_mut().map(LockedFolder::read).transpose()?;
        Ok(locked)
    }

    /// Writes a commit's files, or without a folder, shows them.
    pub fn finish(
        &self,
        locked: Option<LockedFolder>,
        commit: Option<&FolderUpdate>,
        is_dry_run: bool,
        output: TextOrJson,
    ) -> Outcome {
        match (commit, locked.zip(self.dir.as_deref()), output) {
            (Some(update), Some((locked, path)), _) if !is_dry_run => write(locked, path, update)?,
            (Some(update), None, TextOrJson::Text) => {
                for (name, content) in &update.write {
                    report::coloured(&format!("\n--- # {name}\n{content}"))?;
                }
            }
            _ => {}
        }
        if is_dry_run {
            report::note("dry run: nothing was written");
        }
        Ok(())
    }
}

pub fn write(locked: LockedFolder, path: &Path, update: &FolderUpdate) -> Outcome {
    locked.write(update)?;
    for name in update.write.keys() {
        report::note(format_args!("wrote {}", path.join(name).display()));
    }
    for name in &update.remove {
        report::note(format_args!("removed {}", path.join(name).display()));
    }
    Ok(())
}
