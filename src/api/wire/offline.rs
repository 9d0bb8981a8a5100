//! The forms for files, requests and repositories.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::base::findings::Findings;
use crate::base::yaml::Source;
use crate::compose::objects::Object;
use crate::compose::pin::Pinned;
use crate::compose::sizes::ModelFile;
use crate::gitops::import::Imported;
use crate::gitops::plan::{Impact, Plan, RenderOutput, RenderOutputs};
use crate::gitops::repository;
use crate::model::contract::{Accelerator, Instance, PoolSummary};
use crate::model::names::KubernetesVersion;
use crate::model::request::{Discovery, GpuPool, Request, Scheduling, Toleration};
use crate::model::vultr::AddedPool;

/// A file's name and content, as YAML or JSON. The library reads no files itself.
#[derive(Deserialize, Serialize, JsonSchema)]
#[schemars(rename = "File")]
pub struct FileJson {
    /// The name that findings carry.
    pub name: String,
    /// The content.
    #[schemars(extend("contentEncoding" = "base64"))]
    pub content: Option<String>,
    /// Whether it was found by searching a folder. Unrelated content in such a file is no error.
    #[serde(default)]
    pub discovered: bool,
    /// The JavaScript package sets it in the place of content that is past the limit.
    #[serde(default, skip_serializing, rename = "tooLarge")]
    #[schemars(skip)]
    pub too_large: bool,
}

impl FileJson {
    /// `None` if the content is not base64.
    pub fn into_source(self) -> Option<Source> {
        if self.too_large {
            return Some(Source::too_large(&self.name));
        }
        let source = Source::new(
            self.name,
            STANDARD.decode(self.content.unwrap_or_default()).ok()?,
        );
        Some(if self.discovered {
            source.discovered()
        } else {
            source
        })
    }
}

/// One file of a model's folder, of which only the start is needed.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ModelFile")]
pub struct ModelFileJson {
    /// Its name, which may be a path.
    pub name: String,
    /// All of a config or an index, the header of a safetensors file, or else the first KiB.
    #[schemars(extend("contentEncoding" = "base64"))]
    pub content: Option<String>,
    /// The size of the whole file, if the content is only its start.
    pub size: Option<u64>,
}

impl ModelFileJson {
    /// `None` if the content is not base64.
    pub fn into_file(self) -> Option<ModelFile> {
        let content = STANDARD.decode(self.content.unwrap_or_default()).ok()?;
        let size = self.size.unwrap_or(content.len() as u64);
        Some(ModelFile::new(self.name, content).with_size(size))
    }
}

/// A GitOps repository or a part of one, with the answers to what it has needed so far.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Repository")]
pub struct RepositoryJson {
    /// Its files, each named by its path from the top of the repository.
    pub files: Vec<FileJson>,
    /// The folders to look at. Without any, it is the one that holds all discovered files.
    pub folders: Vec<String>,
    /// Where each symbolic link really leads.
    pub links: BTreeMap<String, String>,
    /// The needed paths that were dealt with, and whether each exists.
    pub searched: BTreeMap<String, bool>,
    /// What the needed builds gave.
    pub built: Vec<Built>,
    /// The version that each named cluster's control plane runs. Its pools are held to that.
    #[serde(rename = "controlPlanes")]
    pub control_planes: BTreeMap<String, KubernetesVersion>,
}

/// What a build gave.
#[derive(Deserialize, JsonSchema)]
pub struct Built {
    /// The build's id.
    pub id: String,
    /// What the tool printed.
    #[schemars(extend("contentEncoding" = "base64"))]
    pub output: Option<String>,
    /// Why there is no output.
    pub failure: Option<String>,
    /// Whether the tool has run, and the failure is its own. Flux would then fail too.
    #[serde(default)]
    pub refused: bool,
}

impl RepositoryJson {
    /// `None` if some content is not base64.
    pub fn into_repository(self) -> Option<repository::Repository> {
        let sources: Option<Vec<Source>> =
            self.files.into_iter().map(FileJson::into_source).collect();
        let mut repository = repository::Repository::default();
        if self.folders.is_empty() {
            repository = repository::Repository::new(sources?);
        } else {
            for source in sources? {
                let path = source.name().to_owned();
                repository.add_file(&path, source);
            }
        }
        self.folders
            .iter()
            .for_each(|folder| repository.add_folder(folder));
        self.links
            .iter()
            .for_each(|(link, target)| repository.add_link(link, target));
        self.searched
            .iter()
            .for_each(|(path, exists)| repository.mark_searched(path, *exists));
        for (cluster, version) in self.control_planes {
            repository.control_planes.insert(Some(cluster), version);
        }
        for built in self.built {
            let output = built
                .output
                .map(|it| STANDARD.decode(it))
                .transpose()
                .ok()?;
            match (&built.failure, &output) {
                (Some(why), _) if built.refused => repository.add_build(&built.id, Err(why)),
                (Some(why), _) => repository.fail_build(&built.id, why),
                (None, Some(output)) => repository.add_build(&built.id, Ok(output)),
                (None, None) => repository.skip_build(&built.id, "no output was given"),
            }
        }
        Some(repository)
    }
}

/// What a render job gave.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RenderedChart {
    /// The job's id.
    pub id: String,
    /// What Helm and the post-renderers printed.
    #[schemars(extend("contentEncoding" = "base64"))]
    pub output: Option<String>,
    /// The name in the chart's Chart.yaml.
    #[serde(default)]
    pub chart_name: String,
    /// Whether the chart has a `values.schema.json`.
    #[serde(default)]
    pub has_schema: bool,
    /// All files of the chart and of its subcharts, each named by its path in the chart. Without
    /// them, the plan of an upgrade has the warning cannot-tell.
    pub files: Option<Vec<FileJson>>,
    /// Why there is no output.
    pub failure: Option<String>,
}

impl RenderedChart {
    /// `None` if some output is not base64.
    pub fn into_outputs(all: Vec<Self>) -> Option<RenderOutputs> {
        let mut outputs = RenderOutputs::default();
        for answer in all {
            let printed = STANDARD.decode(answer.output.unwrap_or_default()).ok()?;
            let output = match answer.failure.as_deref() {
                Some(why) => Err(why),
                // Without the name, a chart that is renamed would pass for the same.
                None if answer.chart_name.is_empty() => Err("the chart's name was not given"),
                None => {
                    let output = RenderOutput::new(&answer.chart_name, answer.has_schema, &printed);
                    let files = answer
                        .files
                        .into_iter()
                        .flatten()
                        .map(FileJson::into_source);
                    match &files.collect::<Option<Vec<_>>>()?[..] {
                        [] => Ok(output),
                        files => Ok(output.with_files(files)),
                    }
                }
            };
            outputs.add(&answer.id, output);
        }
        Some(outputs)
    }
}

/// What would let more of a repository be seen. Deal with the paths first, and then ask again.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Needs")]
pub struct NeedsJson {
    /// Files or folders that a kustomization or Flux Kustomization names. Add the file, or the YAML
    /// and JSON files below the folder, and mark the path as searched.
    paths: Vec<String>,
    /// The folders that only kustomize or Flux can build.
    builds: Vec<BuildJson>,
}

/// A folder to build. Write its files into an empty folder, and run the tool there.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Build")]
pub struct BuildJson {
    /// Builds with one id have the same output, in whichever repository.
    id: String,
    /// The folder to build, among the files.
    folder: String,
    /// The files, whose names are relative and have no `..`. They name no remote base.
    files: Vec<FileJson>,
    /// The Flux Kustomization to give to Flux. Its name is `build`.
    flux_kustomization: String,
    /// Whether only Flux can build it. Otherwise kustomize gives the same objects.
    needs_flux: bool,
}

impl From<repository::Needs> for NeedsJson {
    fn from(needs: repository::Needs) -> Self {
        let file = |(name, content)| FileJson {
            name,
            content: Some(STANDARD.encode::<Vec<u8>>(content)),
            discovered: false,
            too_large: false,
        };
        let builds = needs.builds.into_iter().map(|build| BuildJson {
            id: build.id,
            folder: build.folder,
            files: build.files.into_iter().map(file).collect(),
            flux_kustomization: build.flux_kustomization,
            needs_flux: build.needs_flux,
        });
        Self {
            paths: needs.paths,
            builds: builds.collect(),
        }
    }
}

/// The objects of requests that passed every check.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Composition")]
pub struct CompositionJson<'a> {
    /// For each pool its OCIRepository, its Secret if it has credentials, and its HelmRelease. The
    /// companions follow.
    #[schemars(with = "Vec<Map<String, Value>>")]
    objects: &'a [Object],
    /// What each pool will be.
    pools: &'a [PoolSummary],
    /// What may not work as meant.
    warnings: &'a Findings,
}

impl<'a> From<&'a crate::compose::Composition> for CompositionJson<'a> {
    fn from(composition: &'a crate::compose::Composition) -> Self {
        Self {
            objects: composition.objects(),
            pools: composition.pools(),
            warnings: composition.warnings(),
        }
    }
}

/// The result of an import, a snapshot or a pin.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Requests")]
pub struct RequestsJson<'a> {
    /// The requests.
    requests: &'a [Request],
    /// A file that holds them.
    #[schemars(extend("contentEncoding" = "base64"))]
    content: String,
    /// What was assumed or left out, or may not work as meant.
    warnings: &'a Findings,
}

impl<'a> From<&'a Imported> for RequestsJson<'a> {
    fn from(imported: &'a Imported) -> Self {
        Self {
            requests: imported.requests(),
            content: STANDARD.encode(imported.to_yaml()),
            warnings: imported.warnings(),
        }
    }
}

impl<'a> From<&'a Pinned> for RequestsJson<'a> {
    fn from(pinned: &'a Pinned) -> Self {
        Self {
            requests: pinned.requests(),
            content: STANDARD.encode(pinned.content()),
            warnings: pinned.warnings(),
        }
    }
}

/// A GPU model that the chart offers, with its instance types.
#[derive(Serialize, JsonSchema)]
pub struct AcceleratorOffer {
    /// Its name in a request.
    name: Accelerator,
    /// The EC2 instance family.
    family: &'static str,
    /// The family's instance types.
    instances: Vec<Instance>,
}

impl From<Accelerator> for AcceleratorOffer {
    fn from(name: Accelerator) -> Self {
        Self {
            name,
            family: name.family(),
            instances: name.instances().collect(),
        }
    }
}

/// What follows from a `gpuPool` for one preset.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Placement")]
pub struct PlacementJson {
    /// The taint as a toleration. There is none for a taint with an empty key.
    toleration: Option<Toleration>,
    /// The preset's scheduling, with the pool's toleration first, equal tolerations once, and the
    /// preset's selector keys winning. There is none if neither side asks for anything.
    scheduling: Option<Scheduling>,
    /// The block that the platform publishes for model-manager.
    discovery: Discovery,
}

impl PlacementJson {
    /// Merges the pool's taint and selector into the preset's scheduling.
    pub fn new(pool: &GpuPool, preset: &Scheduling) -> Self {
        Self {
            toleration: pool.toleration(),
            scheduling: pool.schedule(preset),
            discovery: pool.discovery(),
        }
    }
}

/// A VultrCluster manifest with one more pool.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AddedVultrPool<'a> {
    /// The file, in which all else is as it was.
    #[schemars(extend("contentEncoding" = "base64"))]
    content: String,
    /// The `modelServing.gpuPool` that places models on the new pool.
    gpu_pool: &'a GpuPool,
    /// What may not work as meant.
    warnings: &'a Findings,
}

impl<'a> From<&'a AddedPool> for AddedVultrPool<'a> {
    fn from(added: &'a AddedPool) -> Self {
        Self {
            content: STANDARD.encode(&added.content),
            gpu_pool: &added.gpu_pool,
            warnings: &added.warnings,
        }
    }
}

/// The difference between two states, with its most severe impact and its text. It holds no credential.
#[derive(Serialize, JsonSchema)]
pub struct PlanResult<'a> {
    #[serde(flatten)]
    plan: &'a Plan,
    /// The most severe impact on any pool.
    impact: Impact,
    /// The plan as a diff.
    text: String,
}

impl<'a> From<&'a Plan> for PlanResult<'a> {
    fn from(plan: &'a Plan) -> Self {
        Self {
            plan,
            impact: plan.impact(),
            text: plan.to_string(),
        }
    }
}
