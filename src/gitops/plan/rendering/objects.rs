//! Rates the differences between two sets of rendered objects. One that is not listed here may
//! replace nodes.

use std::collections::BTreeMap;

use serde_json::Value;

use super::bootstrap::{bootstrap_changes, shortened};
use super::karpenter;
use super::requirements::requirement_reasons;
use crate::base::findings::list;
use crate::base::kubernetes::{Kind, group_of, labels};
use crate::base::yaml::Path;
use crate::gitops::plan::effects::{BOOTSTRAP, NODES_STAY, Rated, UNRECOGNISED};
use crate::gitops::plan::{BootstrapChange, Impact, Reason};
use crate::rules::disclosure::MaskedValues;
use crate::rules::manifest::{
    Difference, KarpenterPoolView, KubeadmConfigView, MachinePoolView, Manifest, MetadataMap, View,
    differences,
};

const VERSION_ONLY: &str = "only the chart's version labels differ in what is rendered";
const MOST_PARTS_NAMED: usize = 8;

/// What tells an object from the others of its release.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ObjectKey<'a> {
    kind: Option<&'a str>,
    group: Option<&'a str>,
    namespace: &'a str,
    /// A bootstrap is named by its hash, so it goes by the name of the MachinePool that uses it.
    name: &'a str,
    is_bootstrap: bool,
}

/// The pool whose objects are compared.
pub(super) struct Subject<'a> {
    /// Its full name.
    pub name: String,
    /// The release's namespace, which an object without one gets.
    pub namespace: &'a str,
    /// No node has had one of these so far.
    pub unlaunchable_sizes: Vec<Value>,
    pub masked: MaskedValues,
}

/// The reasons so far, for one pool.
pub(super) struct Comparison<'a> {
    pool: &'a Subject<'a>,
    pub reasons: Vec<Reason>,
    pub bootstrap: Vec<BootstrapChange>,
    has_other_version: bool,
}

impl<'a> Comparison<'a> {
    pub fn of(old: &[Manifest], new: &[Manifest], pool: &'a Subject<'a>) -> Self {
        let mut comparison = Self {
            pool,
            reasons: Vec::new(),
            bootstrap: Vec::new(),
            has_other_version: false,
        };
        let mut pairs = BTreeMap::<ObjectKey<'_>, [Vec<&Manifest>; 2]>::new();
        for (side, objects) in [old, new].into_iter().enumerate() {
            for object in objects {
                let identity = identity_of(object, objects, pool.namespace);
                pairs.entry(identity).or_default()[side].push(object);
            }
        }
        for [before, after] in pairs.into_values() {
            for position in 0..before.len().max(after.len()) {
                match (before.get(position), after.get(position)) {
                    // Helm takes a hook for no part of the release, and makes it anew each time.
                    (Some(old), Some(new))
                        if is_hook(new) && (holds_nodes(new) || !is_hook(old)) =>
                    {
                        comparison.add(new, "is a hook", removal(old));
                    }
                    (Some(old), Some(new)) => comparison.compare(old, new),
                    (Some(old), None) => comparison.add(old, "is no longer rendered", removal(old)),
                    (None, Some(new)) => comparison.add(new, "is new", UNRECOGNISED),
                    (None, None) => {}
                }
            }
        }
        if comparison.reasons.is_empty() {
            let message = match comparison.has_other_version {
                true => VERSION_ONLY,
                false => "the chart renders the same objects as before",
            };
            comparison.reasons.push(Reason::new(Impact::None, message));
        }
        comparison
    }

    fn add(&mut self, object: &Manifest, what: &str, (impact, why): Rated) {
        // Without the pool's name, the same change reads the same in every pool.
        let is_its_own = object.shown_name() == self.pool.name || object.is(Kind::KubeadmConfig);
        let subject = match object.kind_name().filter(|_| is_its_own) {
            Some(kind) => format!("its {kind}"),
            None => object.kind_and_name(),
        };
        let subject = self.pool.masked.removed_from_rendered(&subject);
        let message = format!("{subject} {what}: {why}");
        self.reasons.push(Reason::new(impact, message));
    }

    fn compare(&mut self, old: &Manifest, new: &Manifest) {
        let mut found = differences(&old.node.to_value(), &new.node.to_value());
        let count = found.len();
        let is_version =
            |path: &Path| own_label(path).is_some_and(|it| labels::CHART_VERSIONS.contains(&it));
        found.retain(|entry| !is_version(&entry.path));
        self.has_other_version |= found.len() < count;
        if new.is(Kind::KubeadmConfig) {
            let is_rated = |difference: &mut Difference| {
                difference.path.starts_with(KubeadmConfigView::SPEC)
                    || difference.path.is(Manifest::NAME)
            };
            if found.extract_if(.., is_rated).count() > 0 {
                self.compare_bootstraps(old, new);
            }
        }
        if new.is(Kind::KarpenterMachinePool) {
            let is_rated =
                |difference: &mut Difference| difference.path.is(KarpenterPoolView::REQUIREMENTS);
            if found.extract_if(.., is_rated).count() > 0 {
                self.compare_requirements(old, new);
            }
        }
        for difference in found.into_iter().flat_map(item_by_item) {
            let known = rate(old, new, &difference);
            let what = self.words_for(&difference, known.is_some());
            self.add(new, &what, known.unwrap_or(UNRECOGNISED));
        }
    }

    fn compare_requirements(&mut self, old: &Manifest, new: &Manifest) {
        let [old, new] = [old, new].map(|object| KarpenterPoolView::of(object.clone()));
        let reasons =
            requirement_reasons(&old, &new, &self.pool.unlaunchable_sizes, &self.pool.masked);
        if reasons.is_empty() && new.requirements().next().is_none() {
            self.add(&new, "has requirements that are no list", UNRECOGNISED);
        } else if reasons.is_empty() {
            self.add(
                &new,
                "lists the same requirements in another way",
                NODES_STAY,
            );
        }
        self.reasons.extend(reasons);
    }

    fn compare_bootstraps(&mut self, old: &Manifest, new: &Manifest) {
        let [old, new] = [old, new].map(|object| KubeadmConfigView::of(object.clone()));
        let changes = bootstrap_changes(&old, &new, &self.pool.masked);
        let mut parts: Vec<&str> = changes.iter().map(|change| change.part.as_str()).collect();
        if parts.len() > MOST_PARTS_NAMED {
            parts.truncate(MOST_PARTS_NAMED);
            parts.push("more");
        }
        let what = match parts[..] {
            [] => "has another name".into(),
            _ => format!("differs in {}", list(parts)),
        };
        self.add(&new, &what, BOOTSTRAP);
        self.bootstrap.extend(changes);
    }

    /// At a place that is not known, a value may be anything, such as the content of a Secret.
    fn words_for(&self, difference: &Difference, shows_values: bool) -> String {
        let show = |text: String| shortened(self.pool.masked.removed_from_rendered(&text));
        let path = show(difference.path.to_string());
        if !shows_values {
            return format!("changes in {path}");
        }
        let [old, new] = [&difference.old, &difference.new].map(|value| {
            value
                .as_ref()
                .map_or("nothing".into(), |it| show(it.to_string()))
        });
        format!("changes in {path} from {old} to {new}")
    }
}

fn identity_of<'a>(object: &'a Manifest, all: &'a [Manifest], namespace: &'a str) -> ObjectKey<'a> {
    let is_user = |it: &&Manifest| {
        it.is(Kind::MachinePool)
            && MachinePoolView::of((*it).clone()).bootstrap_name() == object.name()
    };
    let user = object
        .is(Kind::KubeadmConfig)
        .then(|| all.iter().find(is_user))
        .flatten();
    ObjectKey {
        kind: object.kind_name(),
        group: object.api_version().and_then(group_of),
        namespace: object.namespace().unwrap_or(namespace),
        name: user.unwrap_or(object).shown_name(),
        is_bootstrap: user.is_some(),
    }
}

fn is_hook(object: &Manifest) -> bool {
    object.annotation("helm.sh/hook").is_some()
}

fn holds_nodes(object: &Manifest) -> bool {
    object.is(Kind::MachinePool) || object.is(Kind::KarpenterMachinePool)
}

fn removal(object: &Manifest) -> Rated {
    let why = "Helm deletes it, and its nodes with it";
    match holds_nodes(object) {
        true if object.is(Kind::MachinePool) => (Impact::DeletesPool, why),
        true => (Impact::ReplacesNodes, why),
        false => UNRECOGNISED,
    }
}

/// `None` if nothing is known about this place.
fn rate(old: &Manifest, new: &Manifest, difference: &Difference) -> Option<Rated> {
    let path = &difference.path;
    if let Some(label) = own_label(path) {
        // Cluster API finds its objects by its own labels.
        (!label.starts_with("cluster.x-k8s.io/")).then_some(NODES_STAY)
    } else if new.is(Kind::KarpenterMachinePool) {
        let pools = [old, new].map(|object| KarpenterPoolView::of(object.clone()));
        karpenter::rate(&pools, difference)
    } else if new.is(Kind::MachinePool) && path.is(MachinePoolView::VERSION) {
        Some(NODES_STAY)
    } else if new.is(Kind::MachinePool) && path.is(MachinePoolView::BOOTSTRAP_NAME) {
        Some((BOOTSTRAP.0, "it refers to another bootstrap"))
    } else {
        None
    }
}

/// The key of the label at this path, if that is in the object's own metadata.
fn own_label(path: &Path) -> Option<&str> {
    let (map, key) = path.split_key()?;
    map.is(MetadataMap::Labels.path()).then_some(key)
}

/// Of two lists that are equally long, only the items that differ are named. One that has only
/// another order stays whole.
fn item_by_item(whole: Difference) -> Vec<Difference> {
    let (Some(Value::Array(old)), Some(Value::Array(new))) = (&whole.old, &whole.new) else {
        return vec![whole];
    };
    if old.len() != new.len() || karpenter::hashes_alike(&whole) {
        return vec![whole];
    }
    let mut found = Vec::new();
    for (index, (old, new)) in old.iter().zip(new).enumerate() {
        found.extend(
            differences(old, new)
                .into_iter()
                .map(|difference| Difference {
                    path: whole.path.index(index).join(&difference.path),
                    ..difference
                }),
        );
    }
    found
}
