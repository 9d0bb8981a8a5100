//! A patch or an encrypted release may refer to a source, values or a namespace that lie in plain
//! sight. Only its words can tell which.

use crate::base::kubernetes::Kind;
use crate::gitops::repository::BlindSpot;
use crate::gitops::repository::ground::{Catalog, owners_of_namespace};
use crate::rules::manifest::{Fingerprint, Manifest, SourceReference};

const INPUT_KINDS: [Kind; 4] = [
    Kind::ConfigMap,
    Kind::Secret,
    Kind::OciRepository,
    Kind::HelmChart,
];

/// One fingerprint for each such object. It tells the object from its namesake on another cluster.
pub(super) fn mentioned_in(spot: &BlindSpot, catalog: &Catalog) -> Vec<Fingerprint> {
    let place = |object: &Manifest| {
        let root = object.root();
        let route = root.appliers.iter().map(|it| &it.name);
        route.fold(
            Fingerprint::of([root.top == spot.root.top, root.is_reached()].map(u8::from)),
            Fingerprint::and,
        )
    };
    let mut found = Vec::new();
    for name in spot.mentions.words() {
        for owner in owners_of_namespace(name) {
            found.extend(
                catalog
                    .find(owner, &spot.root)
                    .iter()
                    .map(|it| place(it).and(name)),
            );
        }
        for kind in INPUT_KINDS
            .iter()
            .filter(|_| !spot.hidden_names.contains(name))
        {
            let input = SourceReference {
                kind: kind.name(),
                name,
                namespace: None,
            };
            found.extend(
                catalog
                    .find(input, &spot.root)
                    .iter()
                    .map(|it| place(it).and_node(&it.node)),
            );
        }
    }
    found
}
