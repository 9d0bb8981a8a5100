//! kustomize's `kustomization.yaml`.

use crate::base::kubernetes::Kind;
use crate::base::yaml::{Node, Span, parse};

/// The keys that change no object.
const PLAIN_KEYS: [&str; 9] = [
    "apiVersion",
    "kind",
    "metadata",
    "resources",
    "bases",
    "sortOptions",
    "buildMetadata",
    "generatorOptions",
    "configurations",
];

/// The keys whose entries are files, or maps that name files.
const KEYS_WITH_INPUTS: [&str; 10] = [
    "crds",
    "helmCharts",
    "configurations",
    "openapi",
    "patches",
    "patchesJson6902",
    "patchesStrategicMerge",
    "replacements",
    "configMapGenerator",
    "secretGenerator",
];

/// A kustomization, or the configuration of a generator or transformer, which names files in the
/// same ways.
#[derive(Clone)]
pub(crate) struct KustomizationView(pub Node);

/// A file or folder that a kustomization names.
pub(crate) struct Listed {
    pub path: String,
    pub purpose: Purpose,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Objects to apply.
    Resource,
    Component,
    /// A patch, or something else that is read and not applied.
    Input,
    /// The configuration of a generator or transformer.
    Plugin,
}

impl Listed {
    pub fn new(entry: &Node, purpose: Purpose) -> Option<Self> {
        Some(Self {
            path: entry.text()?.into(),
            purpose,
            span: entry.span,
        })
    }

    /// Whether kustomize would fetch it over the network.
    pub fn is_remote(&self) -> bool {
        let path = self.path.to_ascii_lowercase();
        let has_login = path
            .split_once(':')
            .is_some_and(|(host, _)| host.contains('@'));
        has_login
            || path.contains("://")
            || path.starts_with("git::")
            || path.starts_with("github.com")
    }
}

impl KustomizationView {
    /// The names of its file, in the order in which kustomize tries them.
    pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

    pub const RESOURCE_KEYS: [&str; 2] = ["resources", "bases"];

    /// Whether it has nothing but its type, which kustomize refuses.
    pub fn is_empty(&self) -> bool {
        let mut entries = self.0.entries().iter();
        entries.all(|entry| matches!(&*entry.key, "apiVersion" | "kind"))
    }

    pub fn is_component(&self) -> bool {
        self.0.text_at("kind") == Some("Component")
    }

    /// Whether it does more than to list objects. A key that is not known may do anything.
    pub fn transforms(&self) -> bool {
        let mut entries = self.0.entries().iter();
        entries.any(|entry| {
            let is_plain = PLAIN_KEYS.contains(&&*entry.key);
            !is_plain && !entry.value.is_blank()
        })
    }

    /// Whether all that it names can be told. kustomize matches keys by Unicode's folding of case,
    /// which is followed here only for ASCII.
    pub fn is_understood(&self) -> bool {
        let mut maps = self.0.descendants().into_iter();
        let has_plain_keys = maps.all(|map| map.entries().iter().all(|entry| entry.key.is_ascii()));
        let lists = ["resources", "bases", "components"].map(|key| self.0.at(key));
        let is_list = |list: &Node| list.is_blank() || !list.items().is_empty();
        self.0.is_map() && has_plain_keys && lists.into_iter().flatten().all(is_list)
    }

    /// Every file and folder that it names.
    pub fn listed(&self) -> Vec<Listed> {
        let mut listed = Vec::new();
        for entry in entries_of(&self.0, &Self::RESOURCE_KEYS) {
            listed.extend(Listed::new(entry, Purpose::Resource));
        }
        for entry in entries_of(&self.0, &["components"]) {
            listed.extend(Listed::new(entry, Purpose::Component));
        }
        for entry in entries_of(&self.0, &KEYS_WITH_INPUTS) {
            listed.extend(Listed::new(entry, Purpose::Input).filter(|_| !is_inline(entry)));
            listed.extend(files_of(entry));
        }
        for entry in entries_of(&self.0, &["generators", "transformers", "validators"]) {
            if !is_inline(entry) {
                listed.extend(Listed::new(entry, Purpose::Plugin));
                continue;
            }
            let configurations = parse(entry.text().unwrap_or_default(), Span::default());
            for configuration in configurations.unwrap_or_default() {
                listed.extend(Self(configuration.embedded_at(entry.span)).inputs_of_plugin());
            }
        }
        listed
    }

    /// The files that a generator or transformer with this configuration reads.
    pub fn inputs_of_plugin(&self) -> Vec<Listed> {
        let replacements = entries_of(&self.0, &["replacements"]);
        let maps = std::iter::once(&self.0).chain(replacements);
        maps.flat_map(files_of).collect()
    }

    /// The kind and name of each object that it generates.
    pub fn generated(&self) -> Vec<(Kind, &str)> {
        let mut generated = Vec::new();
        for (kind, key) in [
            (Kind::ConfigMap, "configMapGenerator"),
            (Kind::Secret, "secretGenerator"),
        ] {
            let generators = entries_of(&self.0, &[key]).into_iter();
            generated.extend(generators.filter_map(|it| Some((kind, it.text_at("name")?))));
        }
        generated
    }

    /// Whether it has a chart or plugin make objects, which may be of any kind.
    pub fn generates_anything(&self) -> bool {
        !entries_of(&self.0, &["helmCharts", "generators"]).is_empty()
    }

    /// Whether it may run a plugin or Helm, which a build here never does.
    pub fn may_run_programs(&self) -> bool {
        self.generates_anything()
            || !entries_of(&self.0, &["transformers", "validators"]).is_empty()
    }
}

/// The items of the lists under these keys. Any other value counts as a list of one.
fn entries_of<'a>(map: &'a Node, keys: &[&str]) -> Vec<&'a Node> {
    let mut found = Vec::new();
    for entry in map.entries() {
        if keys.iter().any(|key| key.eq_ignore_ascii_case(&entry.key)) && !entry.value.is_blank() {
            match entry.value.items() {
                [] => found.push(&entry.value),
                items => found.extend(items),
            }
        }
    }
    found
}

/// The files that a patch, a replacement or a generator names.
fn files_of(map: &Node) -> Vec<Listed> {
    let paths = entries_of(
        map,
        &[
            "path",
            "paths",
            "env",
            "envs",
            "targetFilePath",
            "valuesFile",
            "additionalValuesFiles",
        ],
    );
    let mut files: Vec<Listed> = Vec::new();
    for entry in paths.into_iter().filter(|entry| !is_inline(entry)) {
        files.extend(Listed::new(entry, Purpose::Input));
    }
    for entry in entries_of(map, &["files"]) {
        // A generator's file may be written as `key=path`.
        files.extend(Listed::new(entry, Purpose::Input).map(|file| Listed {
            path: file.path.splitn(2, '=').last().unwrap_or_default().into(),
            ..file
        }));
    }
    files
}

/// Whether the text is a document rather than the name of one.
fn is_inline(entry: &Node) -> bool {
    let documents = parse(entry.text().unwrap_or_default(), Span::default());
    documents.is_ok_and(|documents| documents.first().is_some_and(Node::is_map))
}
