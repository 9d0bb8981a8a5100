//! What is known of a cluster where it cannot be read, as in a form.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::base::decode::{Decoder, Dialect, Field, Optional, record};
use crate::base::findings::Report;
use crate::base::yaml::{At, Node, Span};
use crate::model::names::{MachineImage, Region};
use crate::model::request::{Cluster, Operator, Pool, Release, Request, RequestAllowance, Serving};

/// The start of the path of each finding about the facts.
pub(crate) const FACTS: &str = "facts";

record!(
    /// What is known of a cluster without reading it: the request that a snapshot gives, and the
    /// image for new nodes.
    pub(crate) struct ClusterFacts {
        /// The cluster itself.
        #[field(key = "cluster")]
        cluster: Required<Cluster>,
        /// The image that a new pool boots; by default the newest among the pools.
        #[field(key = "machineImage")]
        machine_image: Optional<MachineImage>,
        /// Whether the cluster has credentials, which each pool takes from a Secret of its own; by
        /// default if one of the pools does.
        #[field(key = "hasCredentials")]
        has_credentials: Optional<bool>,
        /// The GPU pools that it has.
        #[field(key = "pools")]
        pools: Many<Pool>,
        /// How Flux handles their releases.
        #[field(key = "release")]
        release: Optional<Release>,
        /// Its GPU operator.
        #[field(key = "operator")]
        operator: Optional<Operator>,
        /// Its model serving.
        #[field(key = "serving")]
        serving: Optional<Serving>,
        /// What the cluster's request allows. A new pool needs its own call's `allow`.
        #[field(key = "allow")]
        allow: Many<RequestAllowance>,
    }
);

impl ClusterFacts {
    /// The cluster with all that it has.
    pub(crate) fn installed(&self) -> Request {
        Request {
            cluster: self.cluster.clone(),
            pools: self.pools.clone(),
            release: self.release.clone(),
            operator: self.operator.clone(),
            serving: self.serving.clone(),
            allow: self.allow.clone(),
        }
    }

    pub(crate) fn image_for_new_pools(&self) -> Option<&MachineImage> {
        if self.machine_image.is_given() {
            return self.machine_image();
        }
        let images = self
            .pools()
            .iter()
            .filter_map(|pool| pool.machine_image.get());
        images.max_by_key(|image| image.kubernetes_version().triple())
    }

    /// Where the cluster does not name its region, the zones of its pools tell it.
    pub(crate) fn region(&self) -> Optional<Region> {
        match &self.cluster().region {
            Optional::Unset => self.installed().surroundings().region.into(),
            given => given.clone(),
        }
    }

    pub(crate) fn pools_have_secrets(&self) -> bool {
        let has_secret = |pool: &Pool| pool.refers_to_own_secret(self.cluster());
        let of_pools = || self.pools().iter().any(has_secret);
        self.has_credentials().copied().unwrap_or_else(of_pools)
    }
}

/// What [`preview_node_pool`](crate::live::preview_node_pool) knows of the cluster.
///
/// They come from a request, from a file through [`read_facts`](crate::live::read_facts), or from
/// the JSON of a form. That has the keys of a request, `machineImage` and `hasCredentials`. Its
/// faults are kept, so that they come together with those of the arguments.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::live::{Arguments, Facts, preview_node_pool};
/// use serde_json::json;
///
/// let facts = Facts::from(&json!({"cluster": {"name": "wc1", "region": "Frankfurt"}}));
/// let arguments = Arguments::from(&json!({"cluster": "wc1", "name": "gpu-l4"}));
///
/// let preview = preview_node_pool(&arguments, &facts, &[], &Default::default());
/// assert!(preview.findings.iter().any(|it| it.path == "facts.cluster.region"));
/// ```
#[derive(Clone)]
pub struct Facts {
    /// With a fault, some of its fields hold placeholders.
    pub(crate) known: ClusterFacts,
    pub(crate) faults: Report,
}

impl From<&Value> for Facts {
    fn from(facts: &Value) -> Self {
        let mut decoder = Decoder::new(Dialect::SERDE);
        let known = decoder.decode(&Node::from_value(facts, Span::NOWHERE), &At::Start(FACTS));
        Self {
            known: known.unwrap_or_else(ClusterFacts::unset),
            faults: decoder.report,
        }
    }
}

impl From<Request> for Facts {
    fn from(request: Request) -> Self {
        let known = ClusterFacts {
            cluster: request.cluster,
            pools: request.pools,
            release: request.release,
            operator: request.operator,
            serving: request.serving,
            allow: request.allow,
            ..ClusterFacts::unset()
        };
        Self {
            known,
            faults: Report::default(),
        }
    }
}

impl Facts {
    /// Names the image that a new pool boots, which a cluster without pools does not tell.
    #[must_use]
    pub fn with_machine_image(mut self, image: MachineImage) -> Self {
        self.known.machine_image = image.into();
        self
    }
}

impl Serialize for Facts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.known.serialize(serializer)
    }
}

// A refused value may be anything.
impl fmt::Debug for Facts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Facts").finish_non_exhaustive()
    }
}
