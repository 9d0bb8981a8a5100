//! The three files of a chart that a check needs, read in memory.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use flate2::read::GzDecoder;

use super::schema::{self, ValuesSchema};
use crate::findings::{Code, Findings};
use crate::names::ChartVersion;
use crate::request::Role;
use crate::yaml::{Node, Source};

pub(super) const MOST_ARCHIVE_BYTES: usize = 20 << 20;
// These two are Helm's own limits.
const MOST_UNPACKED_BYTES: u64 = 100 << 20;
const MOST_FILE_BYTES: u64 = 5 << 20;
const FILES: [&str; 3] = ["Chart.yaml", "values.yaml", "values.schema.json"];

/// A Helm chart's name, version, default values and values schema.
#[derive(Clone, Debug)]
pub struct ChartPackage {
    name: String,
    version: String,
    /// Or why there is none to use.
    pub(super) schema: Result<Arc<ValuesSchema>, String>,
}

impl ChartPackage {
    /// Reads a chart's folder or `.tgz`, for use without a registry.
    ///
    /// # Errors
    ///
    /// It cannot be read, is no chart, or is too large.
    pub fn open(path: &Path) -> Result<Self, Findings> {
        let unreadable = |error: io::Error| not_a_chart(&format!("cannot read {}: {error}", path.display()));
        if !path.is_dir() {
            return unpack(File::open(path).map_err(unreadable)?);
        }
        let [chart, values, schema] = FILES.map(|name| match File::open(path.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            file => file.and_then(read_file).map(Some).map_err(unreadable),
        });
        Self::from_files([chart?, values?, schema?])
    }

    fn from_files([chart, values, schema]: [Option<Vec<u8>>; 3]) -> Result<Self, Findings> {
        let parse = |content: &[u8]| {
            Source::new("", content).documents(0).map(|documents| documents.into_iter().next().unwrap_or_default())
        };
        let chart: Node =
            chart.and_then(|chart| parse(&chart).ok()).ok_or_else(|| not_a_chart("it has no readable Chart.yaml"))?;
        let (name, version) = chart
            .text_at("name")
            .zip(chart.text_at("version"))
            .ok_or_else(|| not_a_chart("its Chart.yaml lacks a name or version"))?;
        let defaults = parse(&values.unwrap_or_default())
            .map_err(|error| format!("its values.yaml cannot be read: {}", error.message));
        let schema = defaults.and_then(|defaults| {
            ValuesSchema::new(&schema.ok_or("it has no values.schema.json")?, defaults.to_value())
        });
        Ok(Self { name: name.into(), version: version.into(), schema: schema.map(Arc::new) })
    }

    /// The name in its Chart.yaml.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The version in its Chart.yaml.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Like [`check`](crate::check), and also checks each release of this chart against its schema and version.
    ///
    /// The chart counts as the pools' unless it is named `gpu-operator` or `agent-platform`.
    pub fn check(&self, sources: &[Source]) -> Findings {
        let role = Role::of_chart(&self.name).unwrap_or(Role::Pool);
        let (releases, findings) = crate::inspect::check_with_subjects(sources);
        let releases: Vec<_> = releases.into_iter().filter(|release| release.role == role).collect();
        let mut mismatches = Findings::default();
        for release in &releases {
            let mut found = Findings::default();
            release.version.iter().for_each(|version| {
                crate::pin::check_declared(version, &self.version, &release.version_path, &mut found)
            });
            mismatches.append(found.located(&release.document));
        }
        let findings = mismatches.finished(sources).into_iter().chain(findings).collect();
        schema::check_all(releases.into_iter().map(|release| (release, self)), findings, sources)
    }

    /// Like [`check_values`](crate::contract::check_values) at this chart's version, and also against its schema.
    pub fn check_values(&self, source: &Source) -> Findings {
        let version = self.version.trim_start_matches('v').parse().unwrap_or_else(|_| ChartVersion::newest_known());
        let (document, findings) = crate::contract::read_values_file(source, &version);
        let releases = document.map(|document| (crate::inspect::Subject::bare(document), self));
        schema::check_all(releases.into_iter(), findings, std::slice::from_ref(source))
    }
}

fn not_a_chart(why: &str) -> Findings {
    Findings::refusal(Code::NotAChart, format!("not a Helm chart: {why}"), "use what `helm package` makes")
}

fn read_file(file: impl Read) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    file.take(MOST_FILE_BYTES + 1).read_to_end(&mut content)?;
    if content.len() as u64 > MOST_FILE_BYTES { Err(io::Error::other("a file is over 5 MiB")) } else { Ok(content) }
}

pub(super) fn unpack(archive: impl Read) -> Result<ChartPackage, Findings> {
    let mut archive = tar::Archive::new(GzDecoder::new(archive).take(MOST_UNPACKED_BYTES));
    let mut files = [None, None, None];
    let read = archive.entries().and_then(|mut entries| {
        entries.try_for_each(|entry| {
            let entry = entry?;
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            // One level down, and so not a subchart's.
            let name = path.trim_start_matches("./").split_once('/').map(|(_, name)| name);
            if let Some(index) = FILES.iter().position(|wanted| Some(*wanted) == name) {
                files[index] = Some(read_file(entry)?);
            }
            Ok(())
        })
    });
    if archive.into_inner().limit() == 0 {
        return Err(not_a_chart("it unpacks to over 100 MiB"));
    }
    read.map_err(|error| not_a_chart(&format!("its archive cannot be read: {}", error.to_string().escape_debug())))?;
    ChartPackage::from_files(files)
}
