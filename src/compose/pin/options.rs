//! Which charts move to another version.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::findings::{Code, Report, quoted, suggestion};
use crate::base::yaml::Path;
use crate::model::names::VersionRange;
use crate::model::request::{Companion, Member, Request};

/// Marks a name as a pool's, for a pool that is named like a companion.
const POOL_PREFIX: &str = "pool/";

/// The charts that move to another version. By default none does, and only digests are filled in.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PinOptions {
    /// Moves charts to the highest version in this range.
    pub to: Option<VersionRange>,
    /// The charts that move: names of pools, `operator` or `serving`. Empty means every pool. Where
    /// a pool has the same name as a companion in the file, the name means the companion, and
    /// `pool/<name>` means the pool.
    pub only: Vec<String>,
}

/// The options, applied to the requests of one file.
pub(super) struct Selection<'a> {
    options: &'a PinOptions,
    members: Vec<Member<'a>>,
    /// The companions that the file has.
    companions: Vec<Companion>,
}

impl<'a> Selection<'a> {
    pub fn new(options: &'a PinOptions, requests: &[&'a Request]) -> Self {
        let members = requests
            .iter()
            .flat_map(|request| request.releases())
            .map(|release| release.member)
            .collect();
        let is_in_file = |companion: &Companion| {
            requests
                .iter()
                .any(|request| request.chart_of(*companion).is_some())
        };
        Self {
            options,
            members,
            companions: Companion::ALL.iter().copied().filter(is_in_file).collect(),
        }
    }

    /// The range that this release's chart is to move into, if it moves.
    pub fn range_for(&self, member: Member<'_>) -> Option<&'a VersionRange> {
        let moves = match &self.options.only[..] {
            [] => matches!(member, Member::Pool(..)),
            names => names.iter().any(|name| self.means(name, member)),
        };
        if moves {
            self.options.to.as_ref()
        } else {
            None
        }
    }

    /// Refuses each name that means nothing in the file. Returns whether there was none.
    pub fn check_names(&self, report: &mut Report) -> bool {
        let mut are_known = true;
        for name in &self.options.only {
            if !self.members.iter().any(|member| self.means(name, *member)) {
                let known: Vec<&str> = self.members.iter().copied().map(name_of).collect();
                let message = format!("there is no {} to move", quoted(name));
                report
                    .error(Code::InvalidValue, Path::ROOT, message)
                    .help(suggestion(name, &known));
                are_known = false;
            }
        }
        are_known
    }

    fn means(&self, name: &str, member: Member<'_>) -> bool {
        match (member, name.strip_prefix(POOL_PREFIX)) {
            (Member::Companion(companion), _) => name == companion.key(),
            (Member::Pool(..), Some(pool)) => pool == name_of(member),
            (Member::Pool(..), None) => {
                name == name_of(member)
                    && !self
                        .companions
                        .iter()
                        .any(|companion| companion.key() == name)
            }
        }
    }
}

fn name_of(member: Member<'_>) -> &str {
    match member {
        Member::Pool(_, pool) => pool.name().as_str(),
        Member::Companion(companion) => companion.key(),
    }
}
