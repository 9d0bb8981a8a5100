//! Moves a pool that exists to what its cluster has now, or says what has fallen behind.

use serde_json::Value;

use super::call::Call;
use crate::base::decode::{Field, List};
use crate::base::findings::{Code, Remedy, Report, list};
use crate::base::kubernetes::Kind;
use crate::base::yaml::{JsonPaths, Node, Path, to_value};
use crate::compose::take_credentials;
use crate::live::commands::pool_draft::PoolDraft;
use crate::live::guards::Owner;
use crate::live::observed::{Observed, Stop, cluster_facts, machine_image};
use crate::model::names::{MachineImage, values_secret_of};
use crate::model::request::Cluster;
use crate::rules::manifest::{FoundRelease, HelmReleaseView, Manifest, SecretView};

pub(super) const ARGUMENT: &str = "followCluster";

/// A part of a pool's values that is a copy of its cluster's.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Mirrors,
    Proxy,
    Credentials,
}

impl Part {
    const ALL: [Self; 3] = [Self::Mirrors, Self::Proxy, Self::Credentials];
    /// These may stand in the pool's Secret.
    const SECRET: [Self; 2] = [Self::Proxy, Self::Credentials];

    fn key(self) -> &'static str {
        match self {
            Self::Mirrors => "registryMirrors",
            Self::Proxy => "proxy",
            Self::Credentials => "registryCredentials",
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Mirrors => "registry mirrors",
            Self::Proxy => "proxy",
            Self::Credentials => "registry credentials",
        }
    }

    /// What it says in a `cluster` block, however that is spelt.
    fn within(self, cluster: Option<&Node>) -> Node {
        let part = cluster.and_then(|cluster| cluster.get(self.key()));
        let part = part.filter(|it| self != Self::Proxy || it.property("enabled").is_on());
        let said = part.map(|it| {
            it.filtered(&|entry| entry.value.text() != Some("") && !entry.value.is_blank())
        });
        said.filter(|it| !it.is_blank()).unwrap_or_default()
    }
}

/// The pool's copies beside the cluster's own.
struct Comparison<'a> {
    pool: &'a FoundRelease,
    current: Cluster,
    /// The `cluster` block of a pool that is made now.
    current_values: Node,
    /// Whether some of the cluster's values were not read.
    is_partial: bool,
}

impl Comparison<'_> {
    fn held(&self, part: Part) -> Node {
        part.within(self.pool.values.get("cluster"))
    }

    fn current(&self, part: Part) -> Node {
        part.within(Some(&self.current_values))
    }

    /// What the pool has and the cluster seems to lack may stand in the values that were not read.
    fn is_known(&self, part: Part) -> bool {
        let (held, current) = (self.held(part), self.current(part));
        let would_lose = held
            .entries()
            .iter()
            .any(|it| current.get(&it.key).is_none());
        let may_be_unseen = self.pool.has_unseen_values() && self.needs_secret(part);
        !(may_be_unseen || (self.is_partial && would_lose))
    }

    fn differs(&self, part: Part) -> bool {
        self.held(part).to_value() != self.current(part).to_value()
    }

    /// Whether the pool's Secret holds some of this part, or would.
    fn needs_secret(&self, part: Part) -> bool {
        let mut open = self.current.values();
        take_credentials(&mut open);
        let open = Node::from_value(&to_value(&open), Default::default());
        part.within(Some(&open)).to_value() != self.current(part).to_value()
            || part
                .within(self.pool.open_values().get("cluster"))
                .to_value()
                != self.held(part).to_value()
    }
}

/// Returns whether the pool's Secret is made anew.
pub(super) fn follow_cluster(
    call: &Call<'_>,
    draft: &mut PoolDraft,
    report: &mut Report,
) -> Result<bool, Stop> {
    let Some(pool) = call.state.pool(draft.pool.name()) else {
        return Ok(false);
    };
    let mut gaps = Report::default();
    let image = machine_image(call.state.seen, call.cluster);
    let current = cluster_facts(call.state, call.cluster, call.options, &mut gaps);
    let (image, current) = (
        or_unknown(call, image, report),
        or_unknown(call, current, report),
    );
    let (image, current) = (image?, current?);
    if let Some(image) = image {
        follow_image(call, draft, image, report);
    }
    let Some(current) = current else {
        return Ok(false);
    };

    let comparison = Comparison {
        pool,
        current_values: Node::from_value(&to_value(&current.values()), Default::default()),
        current,
        is_partial: gaps
            .drafts()
            .iter()
            .any(|gap| gap.code == Code::ValuesNotAtHand),
    };
    let (known, unknown): (Vec<Part>, Vec<Part>) = Part::ALL
        .iter()
        .partition(|part| comparison.is_known(**part));
    let mut behind: Vec<Part> = known
        .into_iter()
        .filter(|part| comparison.differs(*part))
        .collect();
    let named = |parts: &[Part]| list(parts.iter().map(|part| part.name()));
    if !unknown.is_empty() {
        let message = format!(
            "some values of the cluster or of {} are in Secrets that were not read, so these \
             stay as they are: {}",
            pool.name(),
            named(&unknown)
        );
        report.warning(Code::NotSeen, ARGUMENT, message);
    }
    if !call.new.follow_cluster.is_on() {
        if !behind.is_empty() {
            warn_of_lag(
                Code::FallenBehind,
                format!(
                    "{} has fallen behind its cluster in: {}",
                    pool.name(),
                    named(&behind)
                ),
                report,
            );
        }
        return Ok(false);
    }
    report.append(gaps);

    let rewrites_secret =
        Part::SECRET.iter().all(|part| !unknown.contains(part)) && may_write_secret(call, pool)?;
    let (current, cluster) = (&comparison.current, &mut draft.cluster);
    let mut moves = |part: Part| {
        let is_free = behind.contains(&part) && !comparison.needs_secret(part);
        let moves = is_free || (rewrites_secret && Part::SECRET.contains(&part));
        behind.retain(|it| *it != part || !moves);
        moves
    };
    if moves(Part::Mirrors) {
        cluster.registry_mirrors = current.registry_mirrors.clone();
    }
    if moves(Part::Proxy) {
        cluster.proxy = current.proxy.clone();
    }
    if moves(Part::Credentials) {
        cluster.registry_credentials = current.registry_credentials.clone();
    }
    if rewrites_secret {
        // Composing refers to the Secret again if there are any credentials.
        let secret = values_secret_of(pool.name());
        let others = draft
            .pool
            .values_from()
            .iter()
            .filter(|it| it.name().as_str() != secret);
        let others: Vec<_> = others.cloned().collect();
        draft.pool.values_from = (!others.is_empty()).then(|| List::from_iter(others)).into();
    }
    if !behind.is_empty() {
        let message = format!(
            "this call cannot write the Secret of {}, which stays behind its cluster in: {}",
            pool.name(),
            named(&behind)
        );
        report
            .warning(Code::FallenBehind, ARGUMENT, message)
            .help("update the Secret where it is managed");
    }
    Ok(rewrites_secret)
}

/// What cannot be read of the cluster stops only a call that is to follow it.
fn or_unknown<T>(
    call: &Call<'_>,
    read: Result<T, Stop>,
    report: &mut Report,
) -> Result<Option<T>, Stop> {
    match read {
        Err(Stop::Refused(why)) if !call.new.follow_cluster.is_on() => {
            let why = why.first().map_or("", |finding| &finding.message);
            report.warning(
                Code::NotSeen,
                ARGUMENT,
                format!("the pool may have fallen behind its cluster: {why}"),
            );
            Ok(None)
        }
        read => Stop::noted_in(read, report),
    }
}

/// An image that is ahead of the Release's was chosen on purpose, and stays.
fn follow_image(
    call: &Call<'_>,
    draft: &mut PoolDraft,
    current: MachineImage,
    report: &mut Report,
) {
    let is_behind = |held: &MachineImage| *held != current && !held.is_newer_than(&current);
    if !draft.pool.machine_image.get().is_none_or(is_behind) {
        return;
    }
    if call.new.follow_cluster.is_on() {
        draft.pool = draft.pool.clone().with_machine_image(current);
    } else {
        let message = format!(
            "the pool boots {}, and its cluster's current image is {current}",
            draft.pool.machine_image()
        );
        warn_of_lag(Code::ImageOutdated, message, report);
    }
}

pub(super) fn warn_of_lag(code: Code, message: String, report: &mut Report) {
    report
        .warning(code, ARGUMENT, message)
        .help("to move it, give `followCluster`")
        .remedy(Remedy::FollowCluster);
}

/// A Secret in git is encrypted, and one that someone else supplies stays theirs.
fn may_write_secret(call: &Call<'_>, pool: &FoundRelease) -> Result<bool, Stop> {
    let name = values_secret_of(pool.name());
    let is_in_git = call.state.is_commit()
        && pool
            .inputs
            .iter()
            .any(|it| it.reference.name().as_str() == name);
    Ok(!is_in_git
        && match call.state.get::<SecretView>(&name)? {
            Observed::Found(secret) => Owner::of(call.state, call.options).owns(&secret),
            Observed::Absent => true,
            Observed::Forbidden(_) => false,
        })
}

/// Has the pool's patched release take from its Secret just what the `composed` one does, and puts
/// the Secret first. A request shows neither credentials in plain values nor every `valuesFrom`,
/// so the difference of two requests cannot do this.
pub(super) fn with_new_secret(
    mut objects: Vec<Manifest>,
    live: &FoundRelease,
    composed: &[Manifest],
) -> Vec<Manifest> {
    let is_pool = |object: &&Manifest| object.is_same_object(&live.release);
    let position = objects.iter().position(|object| is_pool(&object));
    let (Some(position), Some(composed)) = (position, composed.iter().find(is_pool)) else {
        return objects;
    };

    let mut release = objects[position].node.to_value();
    for part in Part::SECRET {
        let path = Path::from(HelmReleaseView::VALUES)
            .key("cluster")
            .key(part.key());
        match composed.node.at(&path) {
            Some(wanted) => release.put(&path, wanted.to_value()),
            None => drop(release.take_at(&path)),
        }
    }
    let secret = values_secret_of(live.name());
    let is_own = |entry: &&Node| {
        entry.text_at("name") == Some(&secret) && entry.text_at("kind") == Some(Kind::Secret.name())
    };
    let own = composed
        .node
        .items_at(HelmReleaseView::VALUES_FROM)
        .iter()
        .find(is_own);
    let held = live
        .release
        .node
        .items_at(HelmReleaseView::VALUES_FROM)
        .iter();
    let mut references: Vec<&Node> = held
        .filter(|entry| own.is_some() || !is_own(entry))
        .collect();
    references.extend(own.filter(|_| !references.iter().any(is_own)));
    release.take_at(HelmReleaseView::VALUES_FROM);
    if !references.is_empty() {
        release.put(
            HelmReleaseView::VALUES_FROM,
            references
                .into_iter()
                .map(Node::to_value)
                .collect::<Value>(),
        );
    }
    objects[position] = Manifest::from_value(&release);

    let (secrets, others): (Vec<_>, Vec<_>) = objects
        .into_iter()
        .partition(|it| it.has_kind(Kind::Secret));
    [secrets, others].concat()
}
