//! What becomes of each release in one round.

use std::collections::BTreeMap;

use super::HeldBack;
use super::held::held_back;
use super::spec::with_places;
use crate::base::findings::Report;
use crate::base::yaml::Path;
use crate::live::guards::check_unmentioned_pool;
use crate::model::contract::Surroundings;
use crate::model::request::{Request, Role};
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
        let names = self.old.iter().map(|found| found.name().to_owned());
        let mut unmatched: BTreeMap<String, usize> = names.zip(0..).collect();
        let mut fates = Vec::new();
        for (new, place) in with_places(&self.new, request) {
            let old = unmatched.remove(new.name()).and_then(|it| self.old.get(it));
            fates.push(match old {
                Some(old) => self.fate_of(composite, old, Some(new), &place, report),
                None => Fate::Created(new),
            });
        }
        for old in self
            .old
            .iter()
            .filter(|it| unmatched.contains_key(it.name()))
        {
            let place = Path::from(match old.role {
                Role::Pool => "pools",
                Role::Companion(companion) => companion.key(),
            });
            fates.push(self.fate_of(composite, old, None, &place, report));
        }
        fates
    }

    fn fate_of<'a>(
        &self,
        composite: &Manifest,
        old: &'a FoundRelease,
        new: Option<&'a FoundRelease>,
        place: &Path,
        report: &mut Report,
    ) -> Fate<'a> {
        let Some(held) = held_back(composite, old, new, place, report) else {
            return new.map_or(Fate::Deleted(old), |new| Fate::Applied { old, new });
        };
        // Its companions change all the same.
        report.append(check_unmentioned_pool(old, &self.before, &self.after));
        Fate::Held(Box::new(old.surrounded_by(&self.after)), held)
    }
}
