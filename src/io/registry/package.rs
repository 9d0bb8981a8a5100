//! The files of a chart that a check or a creation needs, read into memory.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::GzDecoder;

use super::schema::{ChartSchema, check_against_schemas};
use crate::base::findings::{Code, Findings, Report};
use crate::base::yaml::{Node, ParseError, Source};
use crate::compose::pin::check_declared;
use crate::compose::sizes::PRESETS_IN_CHART;
use crate::gitops::repository::Repository;
use crate::gitops::review::{State, Verdict};
use crate::model::contract::{Contract, read_values_file};
use crate::model::names::ChartVersion;
use crate::model::request::Role;
use crate::rules::check::{Known, ValuesToValidate};

pub(super) const MOST_ARCHIVE_BYTES: usize = 20 << 20;
// These two are Helm's own limits.
const MOST_UNPACKED_BYTES: u64 = 100 << 20;
const MOST_FILE_BYTES: u64 = 5 << 20;
const FILES: [&str; 3] = ["Chart.yaml", "values.yaml", "values.schema.json"];

#[derive(Default)]
struct ChartContents {
    /// The content of each of [`FILES`], if the chart has it.
    main: [Option<Vec<u8>>; 3],
    presets: Vec<Source>,
}

/// A Helm chart's name, version, default values and values schema.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::registry::ChartPackage;
/// use gpu_pool_composer::{Code, Source};
///
/// let chart = ChartPackage::open("fixtures/stand-in-chart".as_ref())?;
/// let values = Source::new("values.yaml", "pool: {capacityType: cheap}");
///
/// let findings = chart.check_values(&values);
/// let mut errors = findings.iter().filter(|finding| finding.is_error());
/// let by_schema = errors.find(|finding| finding.path == "pool.capacityType");
/// assert_eq!(by_schema.map(|finding| finding.code), Some(Code::ChartSchema));
/// # Ok::<(), gpu_pool_composer::Findings>(())
/// ```
#[derive(Clone, Debug)]
pub struct ChartPackage {
    name: String,
    version: String,
    pub(super) schema: ChartSchema,
    has_schema: bool,
    files: Vec<Source>,
}

impl ChartPackage {
    /// Reads a chart's folder or `.tgz`, for use without a registry.
    ///
    /// # Errors
    ///
    /// It fails if the path cannot be read, is not a chart, or is too large.
    pub fn open(path: &Path) -> Result<Self, Findings> {
        let unreadable =
            |error: io::Error| not_a_chart(&format!("cannot read {}: {error}", path.display()));
        let package = if path.is_dir() {
            read_folder(path)
                .map_err(unreadable)
                .and_then(Self::from_contents)
        } else {
            File::open(path).map_err(unreadable).and_then(unpack)
        };
        package.map_err(|report| report.finish(&[]))
    }

    fn from_contents(contents: ChartContents) -> Result<Self, Report> {
        let ([chart, values, schema], mut files) = (contents.main, contents.presets);
        files.extend(values.as_ref().map(|values| Source::new(FILES[1], values)));
        let Some(Ok(chart)) = chart.as_deref().map(first_document) else {
            return Err(not_a_chart("it has no readable Chart.yaml"));
        };
        let (Some(name), Some(version)) = (chart.text_at("name"), chart.text_at("version")) else {
            return Err(not_a_chart("its Chart.yaml lacks a name or version"));
        };
        let has_schema = schema.is_some();
        let schema = match (first_document(&values.unwrap_or_default()), schema) {
            (Err(error), _) => {
                ChartSchema::missing(format!("its values.yaml cannot be read: {}", error.message))
            }
            (Ok(_), None) => ChartSchema::missing("it has no values.schema.json"),
            (Ok(defaults), Some(schema)) => ChartSchema::parse(&schema, defaults.to_value()),
        };
        Ok(Self {
            name: name.into(),
            version: version.into(),
            schema,
            has_schema,
            files,
        })
    }

    /// The name in its Chart.yaml.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The version in its Chart.yaml.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Whether it has a `values.schema.json`, against which Helm checks the values.
    pub fn has_schema(&self) -> bool {
        self.has_schema
    }

    /// Its `values.yaml`, and the serving presets of an archive, as a
    /// `live::PulledChart` takes them.
    pub fn files(&self) -> &[Source] {
        &self.files
    }

    /// Like [`check`](crate::check()), and also checks each release of this chart against its
    /// schema and version.
    ///
    /// The chart counts as that of the pools unless it is named `gpu-operator` or `agent-platform`.
    pub fn check(&self, sources: &[Source]) -> Findings {
        self.check_repository(&Repository::new(sources.iter().cloned()))
            .findings
    }

    /// The same for a repository, whose overlays may have been built.
    pub fn check_repository(&self, repository: &Repository) -> Verdict {
        let role = Role::of_chart(&self.name).unwrap_or(Role::Pool);
        let known = Known {
            validated_role: self.schema.is_usable().then_some(role),
            ..Known::default()
        };
        let (state, sources) = (
            State::read_given(repository, repository.survey().into(), &known),
            repository.sources(),
        );
        let requests = state.requests.iter();
        let mut releases: Vec<_> = requests
            .flat_map(|request| ValuesToValidate::of_request(&request.request, &request.document))
            .chain(
                state
                    .inventory
                    .releases
                    .iter()
                    .map(ValuesToValidate::of_release),
            )
            .collect();
        releases.retain(|release| release.role == role);
        let mut mismatches = Report::default();
        for release in &releases {
            let Some(version) = &release.version else {
                continue;
            };
            let mut mismatch = Report::default();
            check_declared(version, &self.version, &release.version_path, &mut mismatch);
            mismatches.append(mismatch.located(release.document));
        }
        let with_schema = releases.into_iter().map(|release| (release, &self.schema));
        let of_rules = state.report_with_blind_spots().finish(sources);
        let of_schemas = of_rules.followed_by(check_against_schemas(with_schema, sources));
        Verdict {
            findings: mismatches.finish(sources).followed_by(of_schemas),
            checked: state.checked(),
        }
    }

    /// Like [`check_values`](crate::contract::check_values) at this chart's version, and also
    /// checks against its schema.
    pub fn check_values(&self, source: &Source) -> Findings {
        let version = ChartVersion::from_declared(&self.version);
        let version = version.unwrap_or_else(ChartVersion::newest_known);
        let mut contract = Contract::of(Some(&version));
        contract.is_validated = self.schema.is_usable();
        let (document, report) = read_values_file(source, &contract);
        let with_schema = document
            .as_ref()
            .map(|document| (ValuesToValidate::of_values_file(document), &self.schema));
        let sources = std::slice::from_ref(source);
        report
            .finish(sources)
            .followed_by(check_against_schemas(with_schema, sources))
    }
}

fn not_a_chart(why: &str) -> Report {
    Report::refusal(
        Code::NotAChart,
        format!("not a Helm chart: {why}"),
        "use what `helm package` makes",
    )
}

fn first_document(content: &[u8]) -> Result<Node, ParseError> {
    Ok(Source::new("", content)
        .documents(0)?
        .into_iter()
        .next()
        .unwrap_or_default())
}

fn read_file(file: impl Read) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    file.take(MOST_FILE_BYTES + 1).read_to_end(&mut content)?;
    if content.len() as u64 > MOST_FILE_BYTES {
        Err(io::Error::other("a file is over 5 MiB"))
    } else {
        Ok(content)
    }
}

fn read_folder(folder: &Path) -> io::Result<ChartContents> {
    let mut contents = ChartContents::default();
    for (name, content) in FILES.iter().zip(&mut contents.main) {
        match File::open(folder.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            file => *content = Some(read_file(file?)?),
        }
    }
    Ok(contents)
}

pub(super) fn unpack(archive: impl Read) -> Result<ChartPackage, Report> {
    let mut archive = tar::Archive::new(GzDecoder::new(archive).take(MOST_UNPACKED_BYTES));
    let contents = read_archive(&mut archive);
    if archive.into_inner().limit() == 0 {
        return Err(not_a_chart("it unpacks to over 100 MiB"));
    }
    match contents {
        Ok(contents) => ChartPackage::from_contents(contents),
        Err(error) => Err(not_a_chart(&format!(
            "its archive cannot be read: {}",
            error.to_string().escape_debug()
        ))),
    }
}

fn read_archive(archive: &mut tar::Archive<impl Read>) -> io::Result<ChartContents> {
    let mut contents = ChartContents::default();
    for entry in archive.entries()? {
        let entry = entry?;
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        // The chart's own files lie one level down. Those of a subchart lie deeper.
        let name = path
            .trim_start_matches("./")
            .split_once('/')
            .map(|(_, name)| name);
        if let Some(position) = FILES.iter().position(|wanted| Some(*wanted) == name) {
            contents.main[position] = Some(read_file(entry)?);
        } else if let Some(name) = name.filter(|name| name.starts_with(PRESETS_IN_CHART)) {
            contents.presets.push(Source::new(name, read_file(entry)?));
        }
    }
    Ok(contents)
}
