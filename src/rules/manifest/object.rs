//! What every Kubernetes object has.

use std::fmt;
use std::sync::{Arc, LazyLock};

use serde_json::Value;

use super::{Property, Root};
use crate::base::decode::Dialect;
use crate::base::findings::{Report, nearest};
use crate::base::kubernetes::{Kind, flux, group_of, labels};
use crate::base::yaml::{Entry, JsonPaths, Node, Path, Span};
use crate::model::names::{Namespace, ObjectName, OwnerApiVersion, Uid};

/// The key under which SOPS records how it has encrypted a document.
pub(crate) const SOPS: &str = "sops";

/// How a value starts that SOPS has encrypted.
pub(crate) const CIPHERTEXT: &str = "ENC[";

/// One object of any kind. Clones share their content.
#[derive(Clone)]
pub(crate) struct Manifest {
    pub node: Node,
    /// Where it stands in its document, such as `items[3]` in a list.
    pub place: Path,
    /// The part of a repository that it is applied with, if it comes from one.
    root: Option<Arc<Root>>,
}

/// A manifest that is known to be of one kind.
pub(crate) trait View {
    const KIND: Kind;

    fn of(manifest: Manifest) -> Self;
}

/// Declares a view. Through `Deref` it has all that a [`Manifest`] has.
macro_rules! view {
    ($(#[$doc:meta])* pub(crate) struct $name:ident: $kind:expr;) => {
        $(#[$doc])*
        #[derive(Clone)]
        pub(crate) struct $name($crate::rules::manifest::Manifest);

        impl $crate::rules::manifest::View for $name {
            const KIND: $crate::base::kubernetes::Kind = $kind;

            fn of(manifest: $crate::rules::manifest::Manifest) -> Self {
                Self(manifest)
            }
        }

        impl ::std::ops::Deref for $name {
            type Target = $crate::rules::manifest::Manifest;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }
    };
}

pub(crate) use view;

/// The two maps of text in an object's metadata.
#[derive(Clone, Copy)]
pub(crate) enum MetadataMap {
    Labels,
    Annotations,
}

impl MetadataMap {
    pub const BOTH: [Self; 2] = [Self::Labels, Self::Annotations];

    pub fn path(self) -> &'static str {
        match self {
            Self::Labels => "metadata.labels",
            Self::Annotations => "metadata.annotations",
        }
    }

    pub fn key(self, key: &str) -> Path {
        Path::from(self.path()).key(key)
    }

    /// Where an entry of `managedFields` lists the keys that its manager wrote.
    fn path_in_managed_fields(self) -> &'static str {
        match self {
            Self::Labels => "fieldsV1.f:metadata.f:labels",
            Self::Annotations => "fieldsV1.f:metadata.f:annotations",
        }
    }
}

/// An entry of `ownerReferences`.
pub(crate) struct OwnerView<'a>(pub(super) &'a Node);

impl OwnerView<'_> {
    pub fn is_cluster(&self) -> bool {
        self.has_kind(Kind::Cluster)
    }

    pub fn has_kind(&self, kind: Kind) -> bool {
        self.0.text_at("kind") == Some(kind.name())
    }

    pub fn uid(&self) -> Property<'_, Uid> {
        self.0.property("uid")
    }

    pub fn api_version(&self) -> Property<'_, OwnerApiVersion> {
        self.0.property("apiVersion")
    }
}

impl Manifest {
    pub const METADATA: &str = "metadata";
    pub const NAME: &str = "metadata.name";
    pub const SPEC: &str = "spec";
    pub const FINALIZERS: &str = "metadata.finalizers";
    pub const NAMESPACE: &str = "metadata.namespace";
    pub const RESOURCE_VERSION: &str = "metadata.resourceVersion";
    pub const OWNERS: &str = "metadata.ownerReferences";
    pub(super) const MANAGED_FIELDS: &str = "metadata.managedFields";

    /// A whole document.
    pub fn new(node: Node) -> Self {
        Self {
            node,
            place: Path::ROOT,
            root: None,
        }
    }

    /// The same object, as a part of this root.
    pub fn within(&self, root: &Arc<Root>) -> Self {
        Self {
            root: Some(root.clone()),
            ..self.clone()
        }
    }

    /// Objects that come from no repository share a root without a name.
    pub fn root(&self) -> &Root {
        static NONE: LazyLock<Root> = LazyLock::new(Root::default);
        self.root.as_deref().unwrap_or(&NONE)
    }

    /// An object that stands in no file.
    pub fn from_value(value: &Value) -> Self {
        Self::new(Node::from_value(value, Span::NOWHERE))
    }

    /// The object itself, or if it is a list, the objects in it.
    pub fn flattened(self) -> Vec<Self> {
        if !self.kind_name().is_some_and(|kind| kind.ends_with("List")) {
            return vec![self];
        }
        let mut objects = Vec::new();
        for (index, item) in self.node.items_at("items").iter().enumerate() {
            let item = Self {
                node: item.clone(),
                place: self.place.key("items").index(index),
                root: self.root.clone(),
            };
            objects.extend(item.flattened());
        }
        objects
    }

    pub fn api_version(&self) -> Option<&str> {
        self.node.text_at("apiVersion")
    }

    pub fn kind_name(&self) -> Option<&str> {
        self.node.text_at("kind")
    }

    /// Whether its `kind` is this one's, in whichever API group.
    pub fn has_kind(&self, kind: Kind) -> bool {
        self.kind_name() == Some(kind.name())
    }

    /// Whether it has this kind in the kind's own API group.
    pub fn is(&self, kind: Kind) -> bool {
        self.has_kind(kind) && self.api_version().and_then(group_of) == kind.group()
    }

    /// Whether it has this kind, or its `kind` or group is a near miss of it.
    pub fn resembles(&self, kind: Kind) -> bool {
        match self.kind_name() {
            Some(name) if name == kind.name() => true,
            Some(name) => {
                // Most kinds are told apart here, which saves measuring their distance.
                let ends = |name: &str| {
                    [name.bytes().next(), name.bytes().next_back()]
                        .map(|it| it.map(|it| it.to_ascii_lowercase()))
                };
                let ([first, last], [its_first, its_last]) = (ends(name), ends(kind.name()));
                (first == its_first || last == its_last)
                    && name != "GitRepository"
                    && nearest(name, [kind.name()]).is_some()
            }
            None => {
                kind == Kind::HelmRelease && self.api_version().and_then(group_of) == kind.group()
            }
        }
    }

    /// Whether it is of a kind from which Flux takes values and variables.
    pub fn holds_values(&self) -> bool {
        self.has_kind(Kind::ConfigMap) || self.has_kind(Kind::Secret)
    }

    pub fn name(&self) -> Option<&str> {
        self.checked_name().text()
    }

    pub fn checked_name(&self) -> Property<'_, ObjectName> {
        self.node.property(Self::NAME)
    }

    /// The name for a message or a result, in which an object without one shows as empty.
    pub fn shown_name(&self) -> &str {
        self.name().unwrap_or_default()
    }

    /// `None` for a cluster-scoped object, and where kustomize is to fill it in.
    pub fn namespace(&self) -> Option<&str> {
        self.checked_namespace().non_empty()
    }

    pub fn checked_namespace(&self) -> Property<'_, Namespace> {
        self.node.property(Self::NAMESPACE)
    }

    /// The namespace for a message or a result, in which none shows as empty.
    pub fn shown_namespace(&self) -> &str {
        self.namespace().unwrap_or_default()
    }

    pub fn uid(&self) -> Property<'_, Uid> {
        self.node.property("metadata.uid")
    }

    pub fn resource_version(&self) -> Option<&str> {
        self.node.text_at(Self::RESOURCE_VERSION)
    }

    /// The same without its resource version, so that a write holds whatever that is by then.
    pub fn of_any_version(&self) -> Self {
        let mut object = self.node.to_value();
        object.take_at(Self::RESOURCE_VERSION);
        Self::from_value(&object)
    }

    /// Whether Flux is told to leave it alone, be it a source or a release.
    pub fn is_suspended(&self) -> bool {
        self.node.property("spec.suspend").is_on()
    }

    pub fn generation(&self) -> Option<&str> {
        self.node.text_at("metadata.generation")
    }

    pub fn entries(&self, map: MetadataMap) -> &[Entry] {
        self.node.at(map.path()).map_or(&[], Node::entries)
    }

    pub fn entry(&self, map: MetadataMap, key: &str) -> Option<&Node> {
        self.node
            .at(map.path())?
            .get(key)
            .filter(|value| !value.is_null())
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.entry(MetadataMap::Labels, key)?.text()
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.entry(MetadataMap::Annotations, key)?.text()
    }

    pub fn owners(&self) -> impl Iterator<Item = OwnerView<'_>> {
        self.node.items_at(Self::OWNERS).iter().map(OwnerView)
    }

    pub fn finalizers(&self) -> impl Iterator<Item = &str> {
        let finalizers = self.node.items_at(Self::FINALIZERS);
        finalizers.iter().filter_map(Node::text)
    }

    pub fn has_finalizer(&self, name: &str) -> bool {
        self.finalizers().any(|finalizer| finalizer == name)
    }

    /// The API server writes times in UTC, so they order as text.
    pub fn created_at(&self) -> Option<&str> {
        self.node.text_at("metadata.creationTimestamp")
    }

    /// Whether Flux has installed it as a part of this HelmRelease.
    pub fn is_installed_by(&self, namespace: &str, release: &str) -> bool {
        self.label(labels::RELEASE_NAME) == Some(release)
            && self
                .label(labels::RELEASE_NAMESPACE)
                .is_none_or(|it| it == namespace)
    }

    /// The Kustomization, HelmRelease or Argo CD application that applies it from git.
    pub fn applier(&self) -> Option<&str> {
        let by_flux = labels::APPLIED_BY_FLUX
            .iter()
            .find_map(|key| self.label(key));
        by_flux.or(self.annotation(labels::APPLIED_BY_ARGO_CD))
    }

    /// The namespace and name of the Flux Kustomization that has applied it.
    pub fn kustomization(&self) -> Option<(&str, &str)> {
        self.label(labels::KUSTOMIZATION_NAMESPACE)
            .zip(self.label(labels::KUSTOMIZATION_NAME))
    }

    /// A label by which Argo CD may track it, with its value. A request may set such a label too.
    pub fn tracking_label(&self) -> Option<(&'static str, &str)> {
        let ours = self.keys_written_here(MetadataMap::Labels);
        let mut keys = labels::TRACKED_BY_ARGO_CD.into_iter();
        keys.find_map(|key| Some((key, self.label(key).filter(|_| !ours.contains(&key))?)))
    }

    /// The tool that the server has on record as a writer of it, if that keeps a state of its own.
    pub fn delivery_tool(&self) -> Option<&'static str> {
        let records = self.node.items_at(Self::MANAGED_FIELDS).iter();
        let mut managers = records.filter_map(|record| record.text_at("manager"));
        let of_composite = || {
            self.label(labels::CROSSPLANE_COMPOSITE)
                .map(|_| "Crossplane")
        };
        managers
            .find_map(labels::delivery_tool)
            .or_else(of_composite)
    }

    /// Whether Karpenter is told to leave this pod or node alone. Any value but `false` counts,
    /// since newer versions take a duration too.
    pub fn forbids_disruption(&self) -> bool {
        let value = self.annotation(labels::DO_NOT_DISRUPT);
        value.is_some_and(|it| it != "false")
    }

    /// Whether the two have the same kind, namespace and name.
    pub fn is_same_object(&self, other: &Self) -> bool {
        (self.name(), self.kind_name(), self.namespace())
            == (other.name(), other.kind_name(), other.namespace())
    }

    pub fn is_encrypted(&self) -> bool {
        self.node.get(SOPS).is_some()
    }

    /// Whether kustomize leaves it out of what it builds.
    pub fn is_local_config(&self) -> bool {
        self.annotation("config.kubernetes.io/local-config")
            .is_some_and(|value| value != "false")
    }

    /// Whether even its kind is encrypted.
    pub fn is_wholly_encrypted(&self) -> bool {
        self.is_encrypted()
            && self
                .kind_name()
                .is_none_or(|kind| kind.starts_with(CIPHERTEXT))
    }

    pub fn is_being_deleted(&self) -> bool {
        self.node.at("metadata.deletionTimestamp").is_some()
    }

    pub fn deleted_at(&self) -> Option<&str> {
        self.node.text_at("metadata.deletionTimestamp")
    }

    /// Whether it was read from an API server.
    pub fn is_live(&self) -> bool {
        self.resource_version().is_some() || self.uid().is_set()
    }

    /// The keys of its labels or annotations that the server has on record as written by this
    /// library.
    pub fn keys_written_here(&self, map: MetadataMap) -> Vec<&str> {
        let mut keys = Vec::new();
        for record in self.node.items_at(Self::MANAGED_FIELDS) {
            if record.text_at("manager") == Some(labels::FIELD_MANAGER)
                && let Some(fields) = record.at(map.path_in_managed_fields())
            {
                keys.extend(
                    fields
                        .entries()
                        .iter()
                        .filter_map(|field| field.key.strip_prefix("f:")),
                );
            }
        }
        keys
    }

    pub fn dialect(&self) -> Dialect {
        let is_final = self.is_live()
            || MetadataMap::BOTH.iter().any(|map| {
                self.entry(*map, flux::SUBSTITUTE_ANNOTATION)
                    .and_then(Node::text)
                    == Some(flux::SUBSTITUTE_OFF)
            });
        Dialect {
            has_variables: !is_final,
            ..Dialect::MANIFEST
        }
    }

    /// Gives positions and full paths to findings whose paths start at this object.
    pub fn locate(&self, report: Report) -> Report {
        report
            .located(&self.node)
            .rebased(|path| self.place.join(path))
    }

    /// `<kind> <name>`, for a message about objects in one namespace.
    pub fn kind_and_name(&self) -> String {
        format!(
            "{} {}",
            self.kind_name().unwrap_or_default(),
            self.shown_name()
        )
    }
}

/// `<kind> <namespace>/<name>`, or `<kind> <name>` for an object without a namespace.
impl fmt::Display for Manifest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = self.kind_name().unwrap_or_default();
        match self.namespace() {
            Some(namespace) => write!(f, "{kind} {namespace}/{}", self.shown_name()),
            None => write!(f, "{kind} {}", self.shown_name()),
        }
    }
}
