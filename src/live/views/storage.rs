//! The volume of the model cache: its claim, itself, and its class.

use crate::base::kubernetes::Kind;
use crate::base::yaml::Node;
use crate::model::names::{Quantity, Zone};
use crate::rules::manifest::view;

const ZONE_LABELS: [&str; 3] = [
    "topology.kubernetes.io/zone",
    "topology.ebs.csi.aws.com/zone",
    "failure-domain.beta.kubernetes.io/zone",
];

/// The kind of EBS volume and what is provisioned for it, as they were written.
#[derive(Clone, Default)]
pub(crate) struct VolumeTier {
    pub volume_type: Option<String>,
    pub iops: Option<String>,
    pub throughput: Option<String>,
}

impl VolumeTier {
    /// From the parameters of a StorageClass.
    pub fn of(parameters: Option<&Node>) -> Self {
        Self::by(|key| parameters?.get(key)?.text())
    }

    fn by<'a>(value_of: impl Fn(&str) -> Option<&'a str>) -> Self {
        let [volume_type, iops, throughput] =
            ["type", "iops", "throughput"].map(|key| value_of(key).map(String::from));
        Self {
            volume_type,
            iops,
            throughput,
        }
    }
}

view! {
    /// A PersistentVolumeClaim.
    pub(crate) struct ClaimView: Kind::PersistentVolumeClaim;
}

impl ClaimView {
    /// Its volume's name, once it is bound.
    pub fn volume(&self) -> Option<&str> {
        let is_bound = self.node.text_at("status.phase") == Some("Bound");
        self.node.text_at("spec.volumeName").filter(|_| is_bound)
    }

    pub fn storage_class(&self) -> Option<&str> {
        self.node.text_at("spec.storageClassName")
    }

    /// What its volume has, or else what it asks for.
    pub fn size(&self) -> Option<Quantity> {
        let mut sizes = ["status.capacity.storage", "spec.resources.requests.storage"].into_iter();
        sizes.find_map(|path| self.node.text_at(path))?.parse().ok()
    }

    /// The chart notes this on the claim, which outlives its StorageClass.
    pub fn noted_tier(&self) -> VolumeTier {
        VolumeTier::by(|key| self.annotation(&format!("agent-platform.giantswarm.io/volume-{key}")))
    }
}

view! {
    /// A PersistentVolume.
    pub(crate) struct VolumeView: Kind::PersistentVolume;
}

impl VolumeView {
    /// The zone that it can be mounted in, if there is just one.
    pub fn zone(&self) -> Option<Zone> {
        let terms = self
            .node
            .items_at("spec.nodeAffinity.required.nodeSelectorTerms");
        let expressions = terms
            .iter()
            .flat_map(|term| term.items_at("matchExpressions"));
        let on_zone = expressions.filter(|expression| {
            ZONE_LABELS.contains(&expression.text_at("key").unwrap_or_default())
                && expression.text_at("operator") == Some("In")
        });
        let mut zones = on_zone.flat_map(|it| it.items_at("values")).map(Node::text);
        let first = zones.next()??;
        zones
            .all(|other| other == Some(first))
            .then(|| first.parse().ok())?
    }
}

view! {
    /// A StorageClass.
    pub(crate) struct StorageClassView: Kind::StorageClass;
}

impl StorageClassView {
    pub fn tier(&self) -> VolumeTier {
        VolumeTier::of(self.node.at("parameters"))
    }
}
