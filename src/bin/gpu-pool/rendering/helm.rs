//! Runs Helm, and kustomize for the post-renderers.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use flate2::read::GzDecoder;
use gpu_pool_composer::Source;
use gpu_pool_composer::names::KubernetesVersion;
use gpu_pool_composer::plan::RenderJob;

use super::charts::Chart;
use crate::files;
use crate::programs::{Exit, Program};
use crate::report::{Failure, Outcome};
use crate::scratch::Scratch;

pub struct Helm {
    program: Program,
    timeout: Duration,
    /// Without it, Helm renders for a version of its own.
    kube_version: Option<KubernetesVersion>,
}

/// A chart that has Flux's version.
pub struct Packed {
    archive: Vec<u8>,
    /// Helm has unpacked its subcharts, and left out what it ignores.
    pub files: Vec<Source>,
}

impl Helm {
    pub fn find(timeout: Duration, kube_version: Option<KubernetesVersion>) -> Outcome<Self> {
        let program = Program::on_path("helm").ok_or_else(|| {
            Failure::Trouble("--render runs helm, which is not on the PATH; install Helm".into())
        })?;
        Ok(Self {
            program,
            timeout,
            kube_version,
        })
    }

    /// The inner error is Helm's message about the chart.
    pub fn pack(&self, chart: &Chart, version: &str) -> Outcome<Result<Packed, String>> {
        let scratch = Scratch::new().map_err(cannot_render)?;
        let (unpacked, packed) = (scratch.path.join("unpacked"), scratch.path.join("packed"));
        let folder = match chart {
            Chart::Given(given) if given.path.is_dir() => std::path::absolute(&given.path),
            Chart::Given(given) => File::open(&given.path).and_then(|it| unpack(it, &unpacked)),
            Chart::Pulled(pulled) => unpack(&pulled.content[..], &unpacked),
        };
        let mut command = self.command(&scratch);
        command
            .arg("package")
            .arg(folder.map_err(cannot_render)?)
            .args([format!("--version={version}"), "--destination".into()])
            .arg(&packed);
        if let Err(message) = self.run(&self.program, &mut command, &scratch)? {
            return Ok(Err(message));
        }
        let made = files::entries(&packed)?.pop();
        let (archive, _) =
            made.ok_or_else(|| Failure::Trouble("helm has packed nothing".into()))?;
        let archive = fs::read(archive).map_err(cannot_render)?;
        let files = files_in(&archive).map_err(cannot_render)?;
        Ok(Ok(Packed { archive, files }))
    }

    pub fn render(&self, job: &RenderJob, chart: &Packed) -> Outcome<Exit> {
        let scratch = Scratch::new().map_err(cannot_render)?;
        let archive = scratch.path.join("chart.tgz");
        fs::write(&archive, &chart.archive).map_err(cannot_render)?;
        let values = nameless_file(&job.values, &scratch).map_err(cannot_render)?;
        let mut command = self.command(&scratch);
        command
            .args(["template", "--skip-tests"])
            .args(job.is_upgrade.then_some("--is-upgrade"))
            .args(job.skips_schema.then_some("--skip-schema-validation"))
            .args(
                self.kube_version
                    .iter()
                    .map(|it| format!("--kube-version={it}")),
            )
            .args([
                format!("--namespace={}", job.namespace),
                "--values=-".into(),
            ])
            .stdin(values)
            // The name comes from a manifest, and must not be read as a flag.
            .args(["--", &job.release_name])
            .arg(archive);
        let mut answer = self.run(&self.program, &mut command, &scratch)?;
        for kustomization in &job.post_renderers {
            if let Ok(so_far) = &answer {
                answer = self.post_render(kustomization, so_far)?;
            }
        }
        Ok(answer)
    }

    /// Helm 4 takes only plugins as post-renderers, so kustomize runs over its output.
    fn post_render(&self, kustomization: &str, input: &[u8]) -> Outcome<Exit> {
        let kustomize = Program::kustomize().ok_or_else(|| {
            Failure::Trouble(
                "a pool has a post-renderer, and neither kustomize nor kubectl is on the PATH"
                    .into(),
            )
        })?;
        let scratch = Scratch::new().map_err(cannot_render)?;
        fs::write(scratch.path.join("kustomization.yaml"), kustomization)
            .and_then(|()| fs::write(scratch.path.join(RenderJob::POST_RENDERER_INPUT), input))
            .map_err(cannot_render)?;
        self.run(
            &kustomize,
            kustomize.command(&scratch).arg(&scratch.path),
            &scratch,
        )
    }

    fn command(&self, scratch: &Scratch) -> Command {
        let mut command = self.program.command(scratch);
        // With this set, Helm would print the whole rendered text beside a failure.
        command.env_remove("HELM_DEBUG");
        command
    }

    fn run(&self, program: &Program, command: &mut Command, scratch: &Scratch) -> Outcome<Exit> {
        let answer = program.run(command, scratch, &scratch.path, self.timeout);
        answer.map_err(Failure::Trouble)
    }
}

/// A file without a name goes with the process, however that ends.
fn nameless_file(content: &str, scratch: &Scratch) -> io::Result<File> {
    let mut file = tempfile::tempfile_in(&scratch.path)?;
    file.write_all(content.as_bytes())?;
    file.rewind()?;
    Ok(file)
}

fn cannot_render(error: io::Error) -> Failure {
    Failure::about("cannot render", error)
}

/// Returns the chart's folder. Only plain files are unpacked, since Helm would follow a link to any
/// file of this machine. The archive's size has been checked when it was first read.
fn unpack(archive: impl Read, into: &Path) -> io::Result<PathBuf> {
    fs::create_dir(into)?;
    for entry in tar::Archive::new(GzDecoder::new(archive)).entries()? {
        let mut entry = entry?;
        if entry.header().entry_type().is_file() {
            entry.unpack_in(into)?;
        }
    }
    let folders: Vec<_> = fs::read_dir(into)?.collect::<io::Result<_>>()?;
    let mut folders = folders.iter().map(fs::DirEntry::path);
    let chart = folders.find(|folder| folder.join("Chart.yaml").is_file());
    chart.ok_or_else(|| io::Error::other("the chart's archive has no Chart.yaml"))
}

/// Each is named by its path below the chart's folder.
fn files_in(archive: &[u8]) -> io::Result<Vec<Source>> {
    let mut files = Vec::new();
    for entry in tar::Archive::new(GzDecoder::new(archive)).entries()? {
        let (mut entry, mut content) = (entry?, Vec::new());
        entry.read_to_end(&mut content)?;
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let name = path.split_once('/').map_or(&*path, |(_, name)| name);
        files.push(Source::new(name, content));
    }
    Ok(files)
}
