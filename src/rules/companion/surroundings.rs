//! What requests and releases tell about the cluster that their pools land in.

use super::{sharing, slim_runtime};
use crate::base::yaml::{Node, Span};
use crate::model::contract::{Key, Surroundings};
use crate::model::names::{Region, Zone};
use crate::model::request::{Companion, Request, Role, Serving};
use crate::rules::manifest::FoundRelease;

impl Request {
    /// Without a region of its own, the first zone of any pool tells it.
    pub(crate) fn surroundings(&self) -> Surroundings {
        let mut zones = self.pools().iter().flat_map(|pool| pool.zones());
        let region = self.cluster().region().cloned();
        let extra_values = self.serving().and_then(Serving::extra_values);
        Surroundings {
            region: region.or_else(|| zones.next().map(Region::from)),
            replicas: self.operator().and_then(sharing::requested_replicas),
            has_slim_runtime: extra_values.is_some_and(|extra| {
                let values = Node::from_value(extra.as_value(), Span::default());
                slim_runtime::is_set_in(&values)
            }),
            ..Surroundings::default()
        }
    }
}

impl FoundRelease {
    /// What this release alone tells about its cluster.
    pub(crate) fn told_surroundings(&self) -> Surroundings {
        let mut told = Surroundings::default();
        match self.role {
            Role::Pool => {
                let mut zones = self.values.items_at(Key::Zones.path()).iter();
                let zone = zones.find_map(|zone| zone.text()?.parse::<Zone>().ok());
                told.region = zone.as_ref().map(Region::from);
            }
            Role::Companion(Companion::Operator) => {
                told.replicas = sharing::installed_replicas(&self.values);
            }
            Role::Companion(Companion::Serving) => {
                told.has_slim_runtime = slim_runtime::is_set_in(&self.values);
            }
        }
        told
    }
}
