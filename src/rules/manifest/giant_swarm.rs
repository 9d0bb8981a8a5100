//! Giant Swarm's own kinds.

use super::object::view;
use crate::base::kubernetes::Kind;
use crate::base::yaml::Node;

view! {
    /// The versions of the components that a cluster runs.
    pub(crate) struct ReleaseView: Kind::Release;
}

impl ReleaseView {
    /// The name of the Release for AWS. Each provider has one of the same version, with components
    /// of its own.
    pub fn name_on_aws(version: &str) -> String {
        format!("aws-{version}")
    }

    pub fn component_version(&self, name: &str) -> Option<&str> {
        let components = self.node.items_at("spec.components");
        let component = components
            .iter()
            .find(|component| component.text_at("name") == Some(name))?;
        Some(component.text_at("version")?.trim_start_matches('v'))
    }
}

view! {
    /// A chart that Giant Swarm's app platform installs.
    pub(crate) struct AppView: Kind::App;
}

// The priorities of an App's values. A higher one is laid over a lower one.
const EXTRA_CONFIG_PRIORITY: u32 = 25;
const CONFIG_PRIORITY: u32 = 50;
const USER_CONFIG_PRIORITY: u32 = 100;

/// A ConfigMap that an App takes values from.
pub(crate) struct AppConfig<'a> {
    pub name: &'a str,
    /// `None` for the App's own.
    pub namespace: Option<&'a str>,
    priority: u32,
}

impl<'a> AppConfig<'a> {
    fn of(reference: &'a Node, priority: u32) -> Option<Self> {
        let field = |key| reference.property::<String>(key).non_empty();
        Some(Self {
            name: field("name")?,
            namespace: field("namespace"),
            priority,
        })
    }
}

impl AppView {
    /// The chart's name, without the `-app` that many of Giant Swarm's end in.
    pub fn chart(&self) -> Option<&str> {
        Some(self.node.text_at("spec.name")?.trim_end_matches("-app"))
    }

    /// Whether it is installed into the management cluster itself.
    pub fn is_in_cluster(&self) -> bool {
        self.node.property("spec.kubeConfig.inCluster").is_on()
    }

    pub fn kubeconfig_secret(&self) -> Option<&str> {
        self.node.text_at("spec.kubeConfig.secret.name")
    }

    /// Its ConfigMaps, in the order in which they are laid over each other.
    pub fn config_maps(&self) -> Vec<AppConfig<'_>> {
        let mut configs = Vec::new();
        for extra in self
            .extra_configs()
            .iter()
            .filter(|extra| !is_secret(extra))
        {
            let priority = match extra.text_at("priority").map(str::parse) {
                Some(Ok(priority @ 1..)) => priority,
                _ => EXTRA_CONFIG_PRIORITY,
            };
            configs.extend(AppConfig::of(extra, priority));
        }
        for (path, priority) in [
            ("spec.config.configMap", CONFIG_PRIORITY),
            ("spec.userConfig.configMap", USER_CONFIG_PRIORITY),
        ] {
            configs.extend(
                self.node
                    .at(path)
                    .and_then(|reference| AppConfig::of(reference, priority)),
            );
        }
        // The sort is stable, so at equal priority an extra config stays below the others.
        configs.sort_by_key(|config| config.priority);
        configs
    }

    /// Each ConfigMap and Secret that it takes values from.
    pub fn holders(&self) -> Vec<(Kind, AppConfig<'_>)> {
        let paths = ["spec.config.secret", "spec.userConfig.secret"];
        let extra = self.extra_configs().iter().filter(|it| is_secret(it));
        let secrets = paths
            .into_iter()
            .filter_map(|path| self.node.at(path))
            .chain(extra);
        let secrets = secrets.filter_map(|it| Some((Kind::Secret, AppConfig::of(it, 0)?)));
        let config_maps = self.config_maps().into_iter();
        config_maps
            .map(|it| (Kind::ConfigMap, it))
            .chain(secrets)
            .collect()
    }

    pub fn has_secret_values(&self) -> bool {
        let names = ["spec.config.secret.name", "spec.userConfig.secret.name"];
        names
            .into_iter()
            .any(|path| self.node.property::<String>(path).non_empty().is_some())
            || self.extra_configs().iter().any(is_secret)
    }

    fn extra_configs(&self) -> &[Node] {
        self.node.items_at("spec.extraConfigs")
    }
}

fn is_secret(extra_config: &Node) -> bool {
    extra_config
        .text_at("kind")
        .is_some_and(|kind| kind.eq_ignore_ascii_case(Kind::Secret.name()))
}
