//! Shared GPUs: the configuration that the operator gives to its device plugin.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::decode::{Dialect, Field};
use crate::base::findings::{Code, Report};
use crate::base::yaml::{Node, Path, Span, parse_last, to_value, to_yaml};
use crate::model::contract::GPU;
use crate::model::request::{Operator, Replicas, Sharing};

const CONFIG_MAP: &str = "gpu-operator.devicePlugin.config";
/// The ConfigMap's name starts with this. In folder format 1 it may be the whole name.
const NAME: &str = "gpu-sharing";
const MOST_MPS_CLIENTS: u32 = 48;

#[derive(Clone, Copy, PartialEq)]
enum SharingMode {
    TimeSlicing,
    Mps,
}

impl SharingMode {
    const BOTH: [Self; 2] = [Self::TimeSlicing, Self::Mps];

    /// Its key, in a request and in the plugin's configuration.
    fn key(self) -> &'static str {
        match self {
            Self::TimeSlicing => "timeSlicing",
            Self::Mps => "mps",
        }
    }
}

fn typed_sharing(operator: &Operator) -> Option<(SharingMode, &Sharing)> {
    match (operator.time_slicing(), operator.mps()) {
        (Some(sharing), _) => Some((SharingMode::TimeSlicing, sharing)),
        (None, sharing) => Some((SharingMode::Mps, sharing?)),
    }
}

/// What the operator's values configure for every node, whoever wrote them.
fn written_sharing(values: &Node) -> Option<(SharingMode, Sharing)> {
    let config_map = values.at(CONFIG_MAP)?;
    let in_use = config_map.at("data")?.get(config_map.text_at("default")?)?;
    let config = parse_last(in_use.text()?)?;
    SharingMode::BOTH.into_iter().find_map(|mode| {
        let shared = config.at("sharing")?.get(mode.key())?;
        let mut sharing = Sharing::new(shared.property("resources[0].replicas").value()?);
        sharing.rename_by_default = shared.property::<bool>("renameByDefault").value().into();
        Some((mode, sharing))
    })
}

fn extra_values(operator: &Operator) -> Option<Node> {
    Some(Node::from_value(
        operator.extra_values()?.as_value(),
        Span::default(),
    ))
}

// What a node advertises

/// Renamed GPUs do not count as `nvidia.com/gpu` at all.
fn counted_replicas(sharing: &Sharing) -> Option<u32> {
    let replicas = sharing.replicas.get()?.get();
    (!sharing.rename_by_default.is_on()).then_some(replicas)
}

pub(super) fn requested_replicas(operator: &Operator) -> Option<u32> {
    match typed_sharing(operator) {
        Some((_, sharing)) => counted_replicas(sharing),
        None => installed_replicas(&extra_values(operator)?),
    }
}

pub(super) fn installed_replicas(values: &Node) -> Option<u32> {
    counted_replicas(&written_sharing(values)?.1)
}

// Rules

pub(super) fn check(operator: &Operator, report: &mut Report) {
    if operator.time_slicing.is_given() && operator.mps.is_given() {
        refuse_both_modes("operator.mps".into(), report);
    }
    if let Some(mps) = operator.mps() {
        check_clients(*mps.replicas(), "operator.mps.replicas".into(), report);
    }
    let block = || Path::from("operator");
    if let Some((mode, sharing)) = typed_sharing(operator) {
        check_name(
            sharing,
            block().key(mode.key()).key("renameByDefault"),
            report,
        );
    } else if let Some(values) = extra_values(operator) {
        report.append(check_installed(&values).rebased(|it| block().key("extraValues").join(it)));
    }
}

/// The paths in the report start at the operator's values.
pub(super) fn check_installed(values: &Node) -> Report {
    let mut report = Report::default();
    if let Some((_, sharing)) = written_sharing(values) {
        check_name(&sharing, CONFIG_MAP.into(), &mut report);
    }
    // A node's label can choose any entry, so each is held to the bounds.
    let entries = values
        .at(CONFIG_MAP)
        .and_then(|config_map| config_map.at("data"));
    for entry in entries.map_or(&[][..], Node::entries) {
        if let Some(config) = entry.value.text().and_then(parse_last) {
            check_config(
                &config,
                &Path::from(CONFIG_MAP).key("data").key(&entry.key),
                &mut report,
            );
        }
    }
    report
}

/// Holds one configuration of the plugin, which is a text at `path`, to the bounds of a request.
fn check_config(config: &Node, path: &Path, report: &mut Report) {
    let resources = |mode: SharingMode| {
        let shared = config
            .at("sharing")
            .and_then(|sharing| sharing.get(mode.key()));
        shared.map_or(&[][..], |shared| shared.items_at("resources"))
    };
    if SharingMode::BOTH
        .iter()
        .all(|mode| !resources(*mode).is_empty())
    {
        refuse_both_modes(path.clone(), report);
    }
    for mode in SharingMode::BOTH {
        for resource in resources(mode) {
            let written = resource.property::<Replicas>("replicas");
            match written.value() {
                Some(replicas) if mode == SharingMode::Mps => {
                    check_clients(replicas, path.clone(), report)
                }
                Some(_) => {}
                None if written.is_variable(&Dialect::MANIFEST) => {}
                None => {
                    let message = format!(
                        "the device plugin does not start with these `replicas` of `{}`",
                        mode.key()
                    );
                    let most = match mode {
                        SharingMode::Mps => MOST_MPS_CLIENTS,
                        SharingMode::TimeSlicing => 999_999,
                    };
                    report
                        .error(Code::OutOfRange, path.clone(), message)
                        .help(format!("write 2 to {most}"));
                }
            }
        }
    }
}

fn refuse_both_modes(path: Path, report: &mut Report) {
    report
        .error(
            Code::Conflict,
            path,
            "time-slicing and MPS exclude each other",
        )
        .help("keep one");
}

fn check_clients(replicas: Replicas, path: Path, report: &mut Report) {
    if replicas.get() > MOST_MPS_CLIENTS {
        report
            .error(Code::OutOfRange, path, "MPS serves at most 48 clients")
            .help("write 2 to 48");
    }
}

fn check_name(sharing: &Sharing, path: Path, report: &mut Report) {
    if sharing.rename_by_default.is_on() {
        let message = format!(
            "Karpenter launches no node for a pod that asks for `{GPU}.shared`, and one that it \
             launches for `{GPU}` never becomes ready and stays billed"
        );
        report.error(Code::GpusRenamed, path, message).help(
            "leave `renameByDefault` out; if a NodeOverlay tells Karpenter the new name, \
                 allow `gpus-renamed`",
        );
    }
}

// Reading back

/// A configuration that someone wrote differently is not taken, and so stays among the extra
/// values.
pub(super) fn read_back(values: &Node, operator: &mut Operator) {
    let Some((mode, sharing)) = written_sharing(values) else {
        return;
    };
    let written = values.at(CONFIG_MAP).map(Node::to_value);
    let ours = config_map(mode, &sharing);
    let with_bare_name = PluginConfigMap {
        name: NAME.into(),
        ..ours.clone()
    };
    if [ours, with_bare_name]
        .iter()
        .any(|it| Some(to_value(it)) == written)
    {
        match mode {
            SharingMode::TimeSlicing => operator.time_slicing = sharing.into(),
            SharingMode::Mps => operator.mps = sharing.into(),
        }
    }
}

// Values

pub(super) fn device_plugin(operator: &Operator) -> Option<DevicePlugin> {
    let (mode, sharing) = typed_sharing(operator)?;
    Some(DevicePlugin {
        config: config_map(mode, sharing),
    })
}

/// The plugin does not watch its ConfigMap. So the name says all that is in it, and a change
/// restarts the plugin on running nodes.
fn config_map(mode: SharingMode, sharing: &Sharing) -> PluginConfigMap {
    const ENTRY: &str = "any";
    let replicas = *sharing.replicas();
    let shared = SharedResources {
        rename_by_default: sharing.rename_by_default().copied(),
        resources: vec![SharedResource {
            name: GPU,
            replicas,
        }],
    };
    let config = PluginConfig {
        version: "v1",
        sharing: [(mode.key(), shared)].into(),
    };
    let renamed = if sharing.rename_by_default.is_on() {
        "-renamed"
    } else {
        ""
    };
    PluginConfigMap {
        create: true,
        name: format!(
            "{NAME}-{}-{replicas}{renamed}",
            mode.key().to_ascii_lowercase()
        ),
        default: ENTRY,
        data: [(ENTRY, to_yaml(&config))].into(),
    }
}

#[derive(Serialize)]
pub(super) struct DevicePlugin {
    config: PluginConfigMap,
}

#[derive(Clone, Serialize)]
struct PluginConfigMap {
    create: bool,
    name: String,
    default: &'static str,
    data: BTreeMap<&'static str, String>,
}

#[derive(Serialize)]
struct PluginConfig {
    version: &'static str,
    sharing: BTreeMap<&'static str, SharedResources>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SharedResources {
    #[serde(skip_serializing_if = "Option::is_none")]
    rename_by_default: Option<bool>,
    resources: Vec<SharedResource>,
}

#[derive(Serialize)]
struct SharedResource {
    name: &'static str,
    replicas: Replicas,
}
