//! The chart's history. To teach the library a new chart release, add an entry to [`RELEASES`].

use std::sync::LazyLock;

use super::Literal::{self, Bool, EmptyMap, GpuLimit, Number, Text, Texts};
use super::{Accelerator, DEFAULT_MAX_GPUS, Key};
use crate::model::names::{ChartVersion, Triple};
use KeyChange::{Assumed, Fixes, Offers, Unknown};

/// What changed in each release, oldest first. A release that changes no value has an empty list.
const RELEASES: &[(Triple, &[KeyChange])] = &[
    (
        Triple(0, 0, 0),
        &[
            Offers(Key::ClusterName, Text("")),
            Offers(Key::Organization, Text("")),
            Offers(Key::BaseDomain, Text("")),
            Offers(Key::ManagementCluster, Text("")),
            Offers(Key::ContainerRegistry, Text("gsoci.azurecr.io")),
            Offers(Key::RegistryMirrors, EmptyMap),
            Offers(Key::RegistryCredentials, EmptyMap),
            Offers(Key::ProxyEnabled, Bool(false)),
            Offers(Key::HttpProxy, Text("")),
            Offers(Key::HttpsProxy, Text("")),
            Offers(Key::NoProxy, Text("")),
            Offers(Key::IpamMode, Text("kubernetes")),
            Offers(Key::MaxPods, Number(110)),
            Offers(Key::Teleport, Bool(true)),
            Offers(Key::PoolName, Text("")),
            Offers(Key::KubernetesVersion, Text("")),
            Offers(Key::MachineImage, Text("")),
            Offers(Key::Accelerator, Text(Accelerator::DEFAULT.as_str())),
            Offers(Key::Sizes, Texts(&["xlarge", "2xlarge", "4xlarge"])),
            Offers(Key::MinSize, Number(0)),
            Offers(Key::MaxSize, GpuLimit(DEFAULT_MAX_GPUS)),
            Offers(Key::ConsolidateAfter, Text("10m")),
            Offers(Key::RootVolume, Text("15Gi")),
            Offers(Key::LibVolume, Text("200Gi")),
            Offers(Key::LogVolume, Text("30Gi")),
            Fixes(Key::LibSource, Text("ebs")),
            Fixes(Key::LibThroughput, Number(125)),
            Fixes(Key::LibIops, Number(3000)),
            Fixes(Key::Prewarm, Bool(false)),
            Fixes(Key::Zones, Texts(&[])),
            Fixes(Key::DriverSource, Text("image-build")),
            Fixes(Key::ConsolidationPolicy, Text("WhenEmptyOrUnderutilized")),
            Fixes(Key::PrefetchImages, Texts(&[])),
        ],
    ),
    (
        Triple(0, 4, 0),
        &[
            Offers(Key::LibThroughput, Number(500)),
            Offers(Key::LibIops, Number(4000)),
            Offers(Key::Prewarm, Bool(false)),
            Offers(Key::PrewarmMinutes, Number(15)),
            Offers(
                Key::PrewarmImage,
                Text("gsoci.azurecr.io/giantswarm/alpine:3.22.1"),
            ),
        ],
    ),
    (
        Triple(0, 4, 1),
        &[Offers(
            Key::PrewarmPriority,
            Text("agent-platform-prewarm-placeholder"),
        )],
    ),
    (Triple(0, 5, 0), &[Offers(Key::Zones, Texts(&[]))]),
    (
        Triple(0, 6, 0),
        &[
            Offers(Key::DriverSource, Text("flatcar-sysext")),
            Offers(Key::DriverBranch, Text("570")),
            Offers(Key::DriverUrl, Text("")),
        ],
    ),
    (
        Triple(0, 7, 0),
        &[Offers(Key::LibSource, Text("instance-store"))],
    ),
    (Triple(0, 7, 2), &[Fixes(Key::Teleport, Bool(true))]),
    (
        Triple(0, 7, 7),
        &[
            Offers(Key::ConsolidationPolicy, Text("WhenEmpty")),
            Assumed(
                Key::PrewarmImage,
                Text("gsoci.azurecr.io/giantswarm/alpine:3.24.1"),
            ),
        ],
    ),
    (
        Triple(0, 8, 0),
        &[
            Offers(Key::PrefetchImages, Texts(&[])),
            // It moves to 30m in this release or in a later one.
            Unknown(Key::ConsolidateAfter),
            Assumed(
                Key::PrewarmImage,
                Text("gsoci.azurecr.io/giantswarm/alpine:3.24.2"),
            ),
        ],
    ),
];

#[derive(Clone, Copy)]
enum KeyChange {
    /// The key can be set, and has this default.
    Offers(Key, Literal),
    /// The default moved to this, in this release or shortly before: upstream does not say when.
    Assumed(Key, Literal),
    /// The key can be set, and its default is not known.
    Unknown(Key),
    /// The key cannot be set, and the chart behaves as if it had this value.
    Fixes(Key, Literal),
}

/// The latest change of each key.
type KeyStates = [Option<KeyChange>; Key::ALL.len()];

/// The state after each of [`RELEASES`].
static STATES: LazyLock<Vec<KeyStates>> = LazyLock::new(|| {
    let mut state: KeyStates = [None; Key::ALL.len()];
    let mut states = Vec::new();
    for (_, changes) in RELEASES {
        for change @ (Offers(key, _) | Assumed(key, _) | Unknown(key) | Fixes(key, _)) in *changes {
            state[*key as usize] = Some(*change);
        }
        states.push(state);
    }
    states
});

/// The keys and defaults of one chart version.
#[derive(Clone, Copy)]
pub(crate) struct Contract {
    state: &'static KeyStates,
    /// `None` if the version is not known. The newest contract is used then.
    pub version: Option<Triple>,
    /// Values that were not seen may override the defaults.
    pub defaults_unknown: bool,
    /// The chart comes from another repository than Giant Swarm's, so it may have more keys.
    pub may_be_fork: bool,
    /// The chart's own schema checks the values too.
    pub is_validated: bool,
}

impl Contract {
    pub const NEWEST: Triple = RELEASES[RELEASES.len() - 1].0;

    /// A prerelease counts as the release that it leads to.
    pub fn of(version: Option<&ChartVersion>) -> Self {
        let version = version.map(ChartVersion::triple);
        let known =
            RELEASES.partition_point(|(since, _)| version.is_none_or(|version| *since <= version));
        Self {
            state: &STATES[known.saturating_sub(1)],
            version,
            defaults_unknown: false,
            may_be_fork: false,
            is_validated: false,
        }
    }

    pub fn oldest() -> Self {
        Self {
            state: &STATES[0],
            version: Some(Triple::default()),
            ..Self::of(None)
        }
    }

    /// Whether the chart is newer than any known one, or may be. It may then have more keys.
    pub fn is_unknown(&self) -> bool {
        self.version.is_none_or(|version| version > Self::NEWEST)
    }

    pub fn offers(&self, key: Key) -> bool {
        is_offered(self.state, key)
    }

    /// What applies when the key is not set.
    pub fn default(&self, key: Key) -> Option<Literal> {
        match self.state[key as usize].filter(|_| !self.defaults_unknown)? {
            Offers(_, value) | Assumed(_, value) | Fixes(_, value) => Some(value),
            Unknown(_) => None,
        }
    }

    pub fn is_default_unknown(&self, key: Key) -> bool {
        matches!(self.state[key as usize], Some(Unknown(_)))
    }

    pub fn is_default_assumed(&self, key: Key) -> bool {
        matches!(self.state[key as usize], Some(Assumed(..)))
    }

    pub fn default_text(&self, key: Key) -> Option<&'static str> {
        if let Text(text) = self.default(key)? {
            Some(text)
        } else {
            None
        }
    }

    pub fn default_number(&self, key: Key) -> Option<u32> {
        if let Number(number) | GpuLimit(number) = self.default(key)? {
            Some(number)
        } else {
            None
        }
    }

    /// The versions that offer `key`, in words.
    pub fn versions_with(key: Key) -> String {
        let mut since = None;
        for ((version, _), state) in RELEASES.iter().zip(STATES.iter()) {
            match (since, is_offered(state, key)) {
                (None, true) => since = Some(*version),
                (Some(Triple(0, 0, 0)), false) => return format!("before {version}"),
                (Some(since), false) => return format!("from {since} and before {version}"),
                _ => {}
            }
        }
        format!("from {} on", since.unwrap_or_default())
    }
}

fn is_offered(state: &KeyStates, key: Key) -> bool {
    matches!(
        state[key as usize],
        Some(Offers(..) | Assumed(..) | Unknown(_))
    )
}

impl ChartVersion {
    /// The newest `gpu-node-pool` release whose contract this library knows.
    pub fn newest_known() -> Self {
        Self::from_triple(Contract::NEWEST)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use schemars::generate::SchemaSettings;
    use serde_json::Value;

    use super::*;
    use crate::model::contract::Values;

    fn leaves(schema: &Value, path: &str, found: &mut BTreeSet<String>) {
        let Some(properties) = schema["properties"].as_object() else {
            found.insert(path.trim_start_matches('.').to_owned());
            return;
        };
        for (key, property) in properties {
            leaves(property, &format!("{path}.{key}"), found);
        }
    }

    /// A field without a key would have no effect on nodes, and so would plan as `none`.
    #[test]
    fn the_keys_are_exactly_the_fields_of_the_values() {
        let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
        let schema = settings.into_generator().into_root_schema_for::<Values>();
        let mut fields = BTreeSet::new();
        leaves(schema.as_value(), "", &mut fields);
        let keys: BTreeSet<_> = Key::ALL.iter().map(|key| key.path().to_owned()).collect();
        let unmatched: Vec<_> = fields.symmetric_difference(&keys).collect();
        assert!(
            unmatched.is_empty(),
            "in only one of `Values` and `keys!`: {unmatched:?}"
        );
    }

    #[test]
    fn every_key_is_offered_by_some_release() {
        for key in Key::ALL {
            assert!(
                STATES.iter().any(|state| is_offered(state, *key)),
                "RELEASES lacks {key:?}"
            );
        }
    }
}
