//! The charts that the caller has pulled: their pins, and what is read from their files.

use std::cell::RefCell;

use crate::base::findings::{Code, Findings, Remedy, Report};
use crate::base::yaml::{Node, Source, parse_last};
use crate::compose::pin::{ChartQuery, ResolvedChart, check_declared};
use crate::live::commands::charts::pick_chart;
use crate::live::inputs::ValuesSchema;
use crate::live::views::VolumeTier;
use crate::live::{LiveOptions, PulledChart, ToolInputs};
use crate::model::names::{ChartUrl, ChartVersion, Quantity, VersionRange};
use crate::model::request::{Chart, Role};
use crate::rules::companion::serving::CONNECTIVITY;

/// By default none is given, and each chart stays as it is named.
#[derive(Default)]
pub(super) struct Charts<'a> {
    /// `None` if the caller pulls no charts.
    pulled: Option<Vec<&'a PulledChart>>,
    /// Where the charts of new releases lie, and whether that registry speaks plain HTTP.
    registry: Option<(&'a ChartUrl, bool)>,
    /// What was looked for and not found. The decision goes on without it, to find the other queries.
    missing: RefCell<Vec<ChartQuery>>,
}

/// What is read from one chart.
pub(super) struct ChartFiles {
    /// Its address and version.
    pub name: String,
    pub values: Node,
    pub presets: Vec<Source>,
}

type PullOutcome<'a> = Result<(&'a ResolvedChart, &'a [Source]), &'a Findings>;

impl<'a> Charts<'a> {
    /// `by_run` are those that were pulled after the inputs were given.
    pub fn new(
        inputs: &'a ToolInputs,
        by_run: &'a [PulledChart],
        options: &'a LiveOptions,
    ) -> Self {
        Self {
            pulled: inputs
                .charts
                .as_ref()
                .map(|given| given.iter().chain(by_run).collect()),
            registry: options
                .chart_registry
                .as_ref()
                .map(|url| (url, options.plain_http)),
            missing: RefCell::default(),
        }
    }

    fn are_given(&self) -> bool {
        self.pulled.is_some()
    }

    pub fn warn_unless_given(&self, path: &'static str, report: &mut Report) {
        if !self.are_given() {
            let message = "no chart was read, so this call pins no digest, and leaves out the \
                           chart's presets, the images to prefetch and the slim runtime";
            report
                .warning(Code::NotSeen, path, message)
                .help("have the charts resolved")
                .remedy(Remedy::Resolve);
        }
    }

    pub fn missing(&self) -> Vec<ChartQuery> {
        self.missing.take()
    }

    /// The chart of a new release. `installed` is what the cluster's other releases suggest.
    pub fn fresh(
        &self,
        role: Role,
        mentioned: Option<&ChartVersion>,
        installed: Option<Chart>,
        report: &mut Report,
    ) -> Chart {
        let mut assumptions = Report::default();
        let chart = pick_chart(role, mentioned, installed, &mut assumptions);
        let chart = self.in_registry(role, chart);
        if !self.are_given() {
            report.append(assumptions);
        }
        if mentioned.is_some() {
            return self.pinned(role, chart, report);
        }
        let range = role.usual_range(chart.version());
        match self.pull(role, &chart, range, report) {
            Some((newest, _)) => chart
                .with_version(newest.version.clone())
                .with_digest(newest.digest.clone()),
            None => chart,
        }
    }

    /// The same version in the registry of new releases, if the options name one.
    pub fn in_registry(&self, role: Role, chart: Chart) -> Chart {
        let Some((registry, is_plain_http)) = self.registry else {
            return chart;
        };
        Chart {
            url: registry.below(role.chart()).into(),
            insecure: is_plain_http.then_some(true).into(),
            ..Chart::new(chart.version().clone())
        }
    }

    /// The chart with the digest of its version. A digest that it has already stays.
    pub fn pinned(&self, role: Role, chart: Chart, report: &mut Report) -> Chart {
        let Some((resolved, _)) = self.pull(role, &chart, chart.version().clone().into(), report)
        else {
            return chart;
        };
        match chart.digest() {
            Some(digest) if *digest != resolved.digest => {
                let message = format!(
                    "the tag {} no longer gives the digest that is pinned, which stays",
                    resolved.version
                );
                report.warning(Code::DigestMoved, role.version_path(), message);
                chart
            }
            _ => chart.with_digest(resolved.digest.clone()),
        }
    }

    /// The chart's own schema, if it was pulled with that.
    pub fn schema_of(&self, role: Role, chart: &Chart) -> Option<&'a dyn ValuesSchema> {
        let url = chart.effective_url(role);
        let mut pulled = self.pulled.iter().flatten().copied();
        let is_it = |pulled: &&PulledChart| {
            let version = pulled.outcome.as_ref().map(|resolved| &resolved.version);
            pulled.url == url && version == Ok(chart.version())
        };
        pulled.rfind(is_it)?.schema.as_deref()
    }

    pub fn files_of(&self, role: Role, chart: &Chart, report: &mut Report) -> Option<ChartFiles> {
        let (resolved, files) = self.pull(role, chart, chart.version().clone().into(), report)?;
        let read = ChartFiles::of(&chart.effective_url(role), resolved, files);
        read.map_err(|why| {
            report
                .error(Code::NotAChart, role.version_path(), why)
                .help("check the registry");
        })
        .ok()
    }

    /// The chart of the slice's component that has the presets, or why it was not read.
    pub fn connectivity(
        &self,
        slice: Option<&ChartFiles>,
        of: &Chart,
    ) -> Result<ChartFiles, String> {
        const UNREAD: &str = "the charts were not read";
        let query = connectivity_query(&slice.ok_or(UNREAD)?.values, of)?;
        match self.answer(&query).ok_or(UNREAD)? {
            Ok((resolved, files)) => ChartFiles::of(&query.url, resolved, files),
            Err(why) => {
                let why = why.first().map_or("", |finding| &finding.message);
                Err(format!("{} cannot be read: {why}", query.url))
            }
        }
    }

    fn pull(
        &self,
        role: Role,
        chart: &Chart,
        range: VersionRange,
        report: &mut Report,
    ) -> Option<(&'a ResolvedChart, &'a [Source])> {
        let mut query = ChartQuery::new(chart.effective_url(role), range);
        query.insecure = chart.insecure.is_on();
        let path = role.version_path();
        match self.answer(&query)? {
            Ok(pulled @ (resolved, _)) => {
                check_declared(&resolved.version, &resolved.declared_version, &path, report);
                Some(pulled)
            }
            Err(findings) => {
                for finding in findings {
                    report.error(finding.code, &path, &finding.message).help = finding.help.clone();
                }
                if findings.is_empty() {
                    report.error(Code::RegistryUnavailable, path, "the chart cannot be had");
                }
                None
            }
        }
    }

    /// `None` if the caller gives no charts, or is to be asked for this one.
    fn answer(&self, query: &ChartQuery) -> Option<PullOutcome<'a>> {
        let charts = self.pulled.as_ref()?;
        let of_repository = || {
            charts
                .iter()
                .copied()
                .filter(|chart| chart.url == query.url)
        };
        let pulled = of_repository().filter_map(|it| Some((it.outcome.as_ref().ok()?, &*it.files)));
        let fitting = pulled.filter(|(resolved, _)| query.is_answered_by(resolved));
        let newest = fitting.max_by_key(|(resolved, _)| &resolved.version);
        let failure = || of_repository().find_map(|chart| chart.outcome.as_ref().err());
        let answer = newest.map(Ok).or_else(|| failure().map(Err));
        let mut missing = self.missing.borrow_mut();
        // A later query for the same repository rests on the answer to the first.
        if answer.is_none() && missing.iter().all(|earlier| earlier.url != query.url) {
            missing.push(query.clone());
        }
        answer
    }
}

fn connectivity_query(values: &Node, slice: &Chart) -> Result<ChartQuery, String> {
    let component = values.at("components").and_then(|it| it.get(CONNECTIVITY));
    let component = component.cloned().unwrap_or_default();
    let text = |key| component.property::<String>(key).non_empty();
    let address = text("repository").zip(text("chart"));
    let url: ChartUrl = address
        .and_then(|(repository, chart)| {
            let repository = repository.trim_end_matches('/');
            format!("{repository}/{chart}").parse().ok()
        })
        .ok_or("the slice's chart does not say where its connectivity chart is")?;
    let range = match (text("versionRange"), text("semverFilter")) {
        (None, None) if component.property("releasedWithChart").is_on() => {
            Some(slice.version().clone().into())
        }
        (Some(range), None) => range.parse().ok(),
        _ => None,
    };
    let range = range.ok_or("it is not known which connectivity chart the slice's chart takes")?;
    let is_same_registry = slice
        .url()
        .is_some_and(|it| it.registry() == url.registry());
    let mut query = ChartQuery::new(url, range);
    query.insecure = slice.insecure.is_on() && is_same_registry;
    Ok(query)
}

impl ChartFiles {
    fn of(url: &ChartUrl, resolved: &ResolvedChart, files: &[Source]) -> Result<Self, String> {
        let name = format!("{url} {}", resolved.version);
        let values = files.iter().find(|file| file.name() == "values.yaml");
        let values = values.and_then(|file| parse_last(file.text()));
        let is_preset = |file: &&Source| {
            file.name().starts_with(PulledChart::PRESETS) && file.name().ends_with(".yaml")
        };
        Ok(Self {
            values: values.ok_or_else(|| format!("{name} has no readable values.yaml"))?,
            presets: files.iter().filter(is_preset).cloned().collect(),
            name,
        })
    }

    /// The images that the connectivity chart pulls onto every GPU node.
    pub fn prepulled(&self) -> Vec<String> {
        let is_on = self.values.property("modelServing.prepull.enabled").is_on();
        let images = self.values.items_at("modelServing.prepull.images").iter();
        let images = images.filter(|_| is_on).filter_map(Node::text);
        images.map(String::from).collect()
    }

    /// The size and the tier that the connectivity chart gives a new cache.
    pub fn cache(&self) -> (Option<Quantity>, VolumeTier) {
        let size = self.values.text_at("modelServing.cache.pvc.size");
        let tier = self.values.at("modelServing.cache.storageClass.parameters");
        (
            size.and_then(|text| text.parse().ok()),
            VolumeTier::of(tier),
        )
    }
}
