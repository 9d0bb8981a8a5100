//! `gpu-pool init`.

use std::io;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use gpu_pool_composer::Imported;
use gpu_pool_composer::cluster::ManagementCluster;
use gpu_pool_composer::contract::{Accelerator, Size};
use gpu_pool_composer::internal::IMAGE_ORIGIN;
use gpu_pool_composer::live::{self, CreateArguments, LiveOptions};
use gpu_pool_composer::names::{
    ChartVersion, Domain, KubernetesVersion, MachineImage, Organization, PoolName, Region, Zone,
};
use gpu_pool_composer::request::{Cluster, MaxGpus, Request, request_schema};

use super::live::{Connection, Which, WorkloadConnection};
use super::settings::ChartRegistry;
use super::shared::{TextOrJson, accelerators};
use crate::files::is_stdin;
use crate::report::{self, Failure, Outcome};
use crate::writing::create_file;

const SCHEMA_FILE: &str = "request.schema.json";

/// Write a first request, with comments: from a live cluster, or from flags
#[derive(Args)]
#[command(after_help = "\
With any of the cluster's facts as a flag, no cluster is asked.

A request is no manifest. In a Flux path without a kustomization it stops Flux's build, so keep it
elsewhere, or name it in .sourceignore.

Examples:
  gpu-pool init wc1.yaml --cluster wc1 --accelerator nvidia-l40s
  gpu-pool init --cluster wc1 --organization acme --base-domain acme.example.io \\
    --management-cluster gazelle \\
    --machine-image flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs")]
#[command(group(ArgGroup::new("offline").multiple(true).conflicts_with_all(["kubeconfig", "context", "workload_context", "workload_kubeconfig"])))]
pub struct Init {
    /// The file to make, with the editor's schema beside it [default: standard output]
    file: Option<PathBuf>,
    #[command(flatten)]
    which: Which,
    /// The pool's name [default: after the accelerator, such as gpu-l4]
    #[arg(long)]
    name: Option<PoolName>,
    #[arg(long, help = format!("One of {} [default: {}]", accelerators(), Accelerator::default()))]
    accelerator: Option<Accelerator>,
    /// The instance sizes [default: xlarge,2xlarge,4xlarge]
    #[arg(long, value_delimiter = ',')]
    sizes: Option<Vec<Size>>,
    #[arg(long, help = format!("The most GPUs across all nodes [default: {}]", MaxGpus::default()))]
    max_gpus: Option<MaxGpus>,
    /// The availability zones [default: all of the cluster's]
    #[arg(long, value_delimiter = ',')]
    zones: Option<Vec<Zone>>,
    /// The chart's version [default: that of the cluster's other pools, else the newest known]
    #[arg(long, value_name = "VERSION")]
    chart_version: Option<ChartVersion>,
    /// The GPU operator's chart version [default: the newest known]
    #[arg(long, value_name = "VERSION", conflicts_with = "no_operator")]
    operator_version: Option<ChartVersion>,
    /// Leave out the GPU operator, which is added unless the cluster has one
    #[arg(long)]
    no_operator: bool,
    /// Print the request, and write no file
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    registry: ChartRegistry,
    #[command(flatten)]
    facts: Facts,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    workload: WorkloadConnection,
}

#[derive(Args)]
#[command(next_help_heading = "The cluster's facts")]
#[group(skip)]
struct Facts {
    /// The organization that owns the cluster
    #[arg(long, value_name = "NAME", group = "offline")]
    organization: Option<Organization>,
    /// The installation's base domain
    #[arg(long, value_name = "DOMAIN", group = "offline")]
    base_domain: Option<Domain>,
    /// The image that the nodes boot
    #[arg(long, value_name = "NAME", group = "offline")]
    machine_image: Option<MachineImage>,
    /// The control plane's Kubernetes version [default: the image's]
    #[arg(long, value_name = "VERSION", group = "offline")]
    control_plane_version: Option<KubernetesVersion>,
    /// The cluster's AWS region
    #[arg(long, group = "offline")]
    region: Option<Region>,
}

impl Facts {
    fn are_given(&self) -> bool {
        self.organization.is_some()
            || self.base_domain.is_some()
            || self.machine_image.is_some()
            || self.control_plane_version.is_some()
            || self.region.is_some()
    }
}

impl Init {
    pub fn run(self) -> Outcome {
        let arguments = self.arguments()?;
        let first = match self.facts.are_given() {
            true => self.request_from_flags(&arguments)?,
            false => self.request_from_cluster(&arguments)?,
        };
        report::warnings(first.warnings(), &[]);
        let request = first.requests().first().ok_or(Failure::Refused)?;
        let text = request.to_commented_yaml(SCHEMA_FILE);
        let file = self.file.as_deref().filter(|file| !is_stdin(file));
        match file.filter(|_| !self.dry_run) {
            Some(file) => write(file, &text, request),
            None => {
                report::result(text)?;
                report::note(format_args!(
                    "for your editor: gpu-pool schema request > {SCHEMA_FILE}"
                ));
                Ok(())
            }
        }
    }

    fn arguments(&self) -> Outcome<CreateArguments> {
        let accelerator = self.accelerator.unwrap_or_default();
        let after_accelerator = || {
            let name = accelerator.as_str().replace("nvidia", "gpu");
            name.parse()
                .map_err(|invalid| Failure::about("give --name", invalid))
        };
        let (target, name) = (
            self.which.target(),
            self.name.clone().map_or_else(after_accelerator, Ok)?,
        );
        let mut arguments = CreateArguments::new(target.cluster, name)
            .with_accelerator(accelerator)
            .with_max_gpus(self.max_gpus.unwrap_or_default());
        if let Some(namespace) = target.namespace {
            arguments = arguments.with_namespace(namespace);
        }
        if let Some(sizes) = self.sizes.clone() {
            arguments = arguments.with_sizes(sizes);
        }
        if let Some(zones) = self.zones.clone() {
            arguments = arguments.with_zones(zones);
        }
        if let Some(version) = self.chart_version.clone() {
            arguments = arguments.with_chart_version(version);
        }
        if let Some(version) = self.operator_version.clone() {
            arguments = arguments.with_operator_version(version);
        }
        Ok(arguments.with_operator(!self.no_operator))
    }

    fn request_from_cluster(&self, arguments: &CreateArguments) -> Outcome<Imported> {
        let read = async |cluster: ManagementCluster| {
            let cluster = self.workload.add_to(cluster, &self.connection).await?;
            cluster.first_request(arguments).await
        };
        self.connection
            .run(
                TextOrJson::Text,
                |options| self.registry.add_to(options),
                read,
            )
            .inspect_err(|failure| {
                if matches!(failure, Failure::Reported) {
                    report::note(
                        "without access to a cluster, give its facts: see `gpu-pool init --help`",
                    );
                }
            })
    }

    fn request_from_flags(&self, arguments: &CreateArguments) -> Outcome<Imported> {
        let (facts, target) = (&self.facts, self.which.target());
        let (Some(organization), Some(domain), Some(management), Some(image)) = (
            facts.organization.clone(),
            facts.base_domain.clone(),
            self.connection.management_cluster().cloned(),
            facts.machine_image.clone(),
        ) else {
            return Err(Failure::Trouble(format!(
                "without a live cluster, give all of --organization, --base-domain, \
                 --management-cluster and --machine-image; {IMAGE_ORIGIN}, such as \
                 flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs"
            )));
        };
        let version = facts.control_plane_version.clone();
        let version = version.unwrap_or_else(|| image.kubernetes_version());
        let mut cluster = Cluster::new(target.cluster, organization, domain, management, version);
        if let Some(namespace) = target.namespace {
            cluster = cluster.with_namespace(namespace);
        }
        if let Some(region) = facts.region.clone() {
            cluster = cluster.with_region(region);
        }
        let mut options = LiveOptions::default();
        self.registry.add_to(&mut options);
        live::first_request_from_facts(arguments, &options, cluster, image)
            .map_err(|findings| report::refusal(&findings, &[]))
    }
}

/// A schema that is there already may serve other requests, and stays.
fn write(file: &Path, text: &str, request: &Request) -> Outcome {
    let newest = ChartVersion::newest_known();
    let version = request
        .pools()
        .first()
        .map_or(&newest, |pool| pool.chart().version());
    let schema = format!("{:#}\n", request_schema(version));
    for (path, content) in [(file, text), (&file.with_file_name(SCHEMA_FILE), &schema)] {
        match create_file(path, content.as_bytes()) {
            Ok(()) => report::note(format_args!("wrote {}", path.display())),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists && path != file => {}
            Err(error) => {
                return Err(Failure::about(
                    format_args!("cannot write {}", path.display()),
                    error,
                ));
            }
        }
    }
    Ok(())
}
