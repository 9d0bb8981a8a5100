//! What becomes of each release in one round.

use super::HeldBack;
use super::held::held_back;
use super::spec::place_of;
use crate::base::findings::Report;
use crate::live::guards::check_unmentioned_pool;
use crate::model::contract::Surroundings;
use crate::model::request::Request;
use crate::rules::manifest::{FoundRelease, Manifest};

pub(super) enum Fate<'a> {
    Created(&'a FoundRelease),
    Applied {
        old: &'a FoundRelease,
        new: &'a FoundRelease,
    },
    Held(Box<FoundRelease>, HeldBack),
    Deleted(&'a FoundRelease),
}

impl Fate<'_> {
    /// The release as it is after this round, or else as it was.
    pub fn release(&self) -> &FoundRelease {
        match self {
            Self::Created(found) | Self::Applied { new: found, .. } | Self::Deleted(found) => found,
            Self::Held(found, _) => found,
        }
    }
}

/// The releases that a composite has, and those that its request gives.
pub(super) struct Releases {
    old: Vec<FoundRelease>,
    new: Vec<FoundRelease>,
    pub before: Surroundings,
    after: Surroundings,
}

impl Releases {
    pub fn new(old: &[FoundRelease], new: &[FoundRelease], after: Surroundings) -> Self {
        // A cluster does not move, and the prices are the caller's.
        let mut before = Surroundings {
            region: after.region.clone(),
            prices: after.prices.clone(),
            ..Surroundings::default()
        };
        for found in old {
            before.complete_from(&found.told_surroundings());
        }
        let surround = |releases: &[FoundRelease], surroundings: &Surroundings| {
            let releases = releases.iter();
            releases.map(|it| it.surrounded_by(surroundings)).collect()
        };
        Self {
            old: surround(old, &before),
            new: surround(new, &after),
            before,
            after,
        }
    }

    /// Those of the request come first, in its order.
    pub fn fates(
        &self,
        composite: &Manifest,
        request: &Request,
        report: &mut Report,
    ) -> Vec<Fate<'_>> {
        let removed = self
            .old
            .iter()
            .filter(|old| named(&self.new, old).is_none());
        let mut fates = Vec::new();
        for found in self.new.iter().chain(removed) {
            let Some(old) = named(&self.old, found) else {
                fates.push(Fate::Created(found));
                continue;
            };
            let (new, place) = (named(&self.new, found), place_of(found, request));
            fates.push(
                match (held_back(composite, old, new, &place, report), new) {
                    (Some(held), _) => {
                        // Its companions change all the same.
                        report.append(check_unmentioned_pool(old, &self.before, &self.after));
                        Fate::Held(Box::new(old.surrounded_by(&self.after)), held)
                    }
                    (None, Some(new)) => Fate::Applied { old, new },
                    (None, None) => Fate::Deleted(old),
                },
            );
        }
        fates
    }
}

fn named<'a>(releases: &'a [FoundRelease], like: &FoundRelease) -> Option<&'a FoundRelease> {
    releases.iter().find(|found| found.name() == like.name())
}
