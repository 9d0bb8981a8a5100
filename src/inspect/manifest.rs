use crate::compose::SUBSTITUTE_ANNOTATION;
use crate::findings::Findings;
use crate::record::Dialect;
use crate::yaml::{Node, Span};

/// The name under which the API server records what this library writes.
pub(crate) const FIELD_MANAGER: &str = "gpu-pool-composer";

/// One Kubernetes object.
#[derive(Clone)]
pub(crate) struct Manifest {
    pub node: Node,
    /// Its path in its document, with the dot: `items[3].` in a list.
    pub prefix: String,
}

impl Manifest {
    /// An object that stands in no file.
    pub fn from_value(value: &serde_json::Value) -> Self {
        Self { node: Node::from_value(value, Span { file: u32::MAX, ..Span::default() }), prefix: String::new() }
    }

    pub fn text(&self, path: &str) -> &str {
        self.node.text_at(path).unwrap_or_default()
    }

    pub fn kind(&self) -> &str {
        self.text("kind")
    }

    /// Whether it is of this kind in this API group; the core group is empty.
    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind() == kind && self.text("apiVersion").rsplit_once('/').map_or("", |(group, _)| group) == group
    }

    pub fn name(&self) -> &str {
        self.text("metadata.name")
    }

    /// Empty where kustomize is to fill it in.
    pub fn namespace(&self) -> &str {
        self.text("metadata.namespace")
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.node.at("metadata.labels")?.get(key)?.text()
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.node.at("metadata.annotations")?.get(key)?.text()
    }

    pub fn is_on(&self, path: &str) -> bool {
        self.node.is_on(path)
    }

    pub fn is_encrypted(&self) -> bool {
        self.node.get("sops").is_some()
    }

    pub fn is_being_deleted(&self) -> bool {
        self.node.at("metadata.deletionTimestamp").is_some()
    }

    /// Whether it was read from an API server.
    pub fn is_live(&self) -> bool {
        self.node.at("metadata.resourceVersion").or(self.node.at("metadata.uid")).is_some()
    }

    /// The keys of `labels` or `annotations` that the server has on record as written by this library.
    pub fn keys_written_here(&self, map: &str) -> impl Iterator<Item = &str> {
        let ours = self
            .node
            .items_at("metadata.managedFields")
            .iter()
            .filter(|entry| entry.text_at("manager") == Some(FIELD_MANAGER));
        let fields = ours.filter_map(move |entry| entry.at("fieldsV1")?.get("f:metadata")?.get(&format!("f:{map}")));
        fields.flat_map(Node::entries).filter_map(|entry| entry.key.strip_prefix("f:"))
    }

    pub fn dialect(&self) -> Dialect {
        let placeholders = !self.is_live() && self.annotation(SUBSTITUTE_ANNOTATION) != Some("disabled");
        Dialect { placeholders, ..Dialect::MANIFEST }
    }

    /// Places findings whose paths start at this object.
    pub fn place(&self, findings: Findings) -> Findings {
        findings.located(&self.node).rebased(|path| format!("{}{path}", self.prefix))
    }
}
