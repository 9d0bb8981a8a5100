//! An input that may decide about a pool, and that was not seen.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::ground::Standing;
use super::telltales::{Mentions, may_be_same};
use crate::base::findings::{Code, Report, list, quoted};
use crate::base::yaml::{Path, Span};
use crate::model::request::Role;
use crate::rules::manifest::{Fingerprint, FoundRelease, Manifest, Root};

const MOST_POOLS_NAMED: usize = 5;

#[derive(Clone)]
pub(crate) struct BlindSpot {
    /// Tells it from the other blind spots of its root, in either state.
    pub name: String,
    pub root: Arc<Root>,
    /// What was not seen, and why.
    pub cause: String,
    /// The way out.
    pub help: &'static str,
    pub span: Span,
    pub notice: Notice,
    /// Where this is the same in two states, so is all that the spot hides.
    pub fingerprint: Fingerprint,
    /// The pools and companions that it is known to hide.
    pub releases: BTreeSet<(Role, String)>,
    /// Those that were seen, and that it bears on.
    pub affected: BTreeSet<(Role, String)>,
    /// Whether it hides a pool, even if none can be named.
    pub hides_pool: bool,
    /// The objects outside of it that its releases may refer to.
    pub mentions: Mentions,
    /// The names of the sources and values that it hides.
    pub hidden_names: BTreeSet<String>,
    /// The pools and routes in it. What they stand on is compared although they are hidden.
    pub anchors: Vec<Standing>,
    /// Set if the spot is a file that should say what else is applied.
    pub broken_file: Option<BrokenFile>,
}

/// A file that leads Flux to other files, and that cannot be read.
#[derive(Clone, Copy)]
pub(crate) enum BrokenFile {
    /// A `kustomization.yaml`, which may list anything for its root.
    Kustomization,
    /// A file of Flux Kustomizations, which may hold any whose name is in its text.
    FluxKustomizations,
}

/// When a blind spot is worth a finding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Notice {
    /// It concerns no pool, as far as this state tells.
    Never,
    /// In a plan that adds, changes or removes it.
    IfChanged,
    /// In a check too.
    Always,
}

impl BlindSpot {
    /// The way out for an encrypted release or source.
    pub const DECRYPT: &str = "keep only the credentials encrypted, in a Secret";

    pub fn new(
        name: impl Into<String>,
        root: &Arc<Root>,
        span: Span,
        fingerprint: Fingerprint,
    ) -> Self {
        Self {
            name: name.into(),
            root: root.clone(),
            cause: String::new(),
            help: "",
            span,
            notice: Notice::Always,
            fingerprint,
            releases: BTreeSet::new(),
            affected: BTreeSet::new(),
            hides_pool: false,
            mentions: Mentions::default(),
            hidden_names: BTreeSet::new(),
            anchors: Vec::new(),
            broken_file: None,
        }
    }

    /// One that bears on a pool which was seen.
    pub fn about(pool: &FoundRelease, name: &str, span: Span, fingerprint: Fingerprint) -> Self {
        let mut spot = Self::new(
            name,
            &Arc::new(pool.release.root().clone()),
            span,
            fingerprint,
        );
        spot.affected.insert((pool.role, pool.pool_name()));
        spot
    }

    pub fn because(self, cause: impl Into<String>, help: &'static str) -> Self {
        Self {
            cause: cause.into(),
            help,
            ..self
        }
    }

    pub fn noticed(self, notice: Notice) -> Self {
        Self { notice, ..self }
    }

    /// Has it bear on these pools, and be noticed at least like this.
    pub fn concern(&mut self, notice: Notice, releases: &BTreeSet<(Role, String)>) {
        self.notice = self.notice.max(notice);
        self.affected.extend(releases.iter().cloned());
    }

    pub fn add_anchor(&mut self, anchor: Standing) {
        self.fingerprint = self.fingerprint.and(anchor.object.to_string());
        self.anchors.push(anchor);
    }

    /// Notes an object that lies within it.
    pub fn note_hidden(&mut self, object: &Manifest) {
        if object.is_flux_source() || object.holds_values() {
            self.hidden_names.insert(object.shown_name().into());
        }
    }

    /// Whether a source or values of this name may lie hidden here.
    pub fn may_hide_object(&self, name: &str) -> bool {
        self.hidden_names
            .iter()
            .any(|hidden| may_be_same(hidden, name))
    }

    /// How many pools it hides, at the least.
    pub fn pool_count(&self) -> usize {
        pools(&self.releases).count().max(self.hides_pool.into())
    }

    /// Whether an object that the other state shows may lie hidden here. `releases` are the pools
    /// or the companion that it gives there.
    pub fn may_hide(&self, object: &Manifest, releases: &[(Role, String)]) -> bool {
        let is_it = |(hidden_role, hidden): &(Role, String)| {
            releases.iter().any(|(role, name)| {
                role == hidden_role
                    && (may_be_same(hidden, name) || may_be_same(hidden, object.shown_name()))
            })
        };
        self.root.top == object.root().top && self.releases.iter().any(is_it)
    }

    /// Warns of it where only one state is looked at, if it is worth that.
    pub fn report_in_check(&self, report: &mut Report) {
        if self.notice == Notice::Always {
            self.report("what Flux applies for", report);
        }
    }

    /// Warns that it differs between two states.
    pub fn report_in_plan(&self, report: &mut Report) {
        self.report("what becomes of", report);
    }

    fn report(&self, what: &str, report: &mut Report) {
        let all: BTreeSet<&str> = pools(&self.releases).chain(pools(&self.affected)).collect();
        let named = list(all.iter().take(MOST_POOLS_NAMED).map(|name| quoted(name)));
        let pools = match all.len() {
            0 => "any pool that depends on this".into(),
            1 => format!("pool {named}"),
            2..=MOST_POOLS_NAMED => format!("pools {named}"),
            all => format!("pools {named} and {} more", all - MOST_POOLS_NAMED),
        };
        let message = format!("cannot tell {what} {pools}: {}", self.cause);
        report
            .warning(Code::CannotTell, Path::ROOT, message)
            .help(self.help)
            .at(self.span);
    }
}

fn pools(releases: &BTreeSet<(Role, String)>) -> impl Iterator<Item = &str> {
    let pools = releases.iter().filter(|(role, _)| *role == Role::Pool);
    pools.map(|(_, name)| name.as_str())
}
