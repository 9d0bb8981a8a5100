//! Finds the inputs of a pool that are hidden although its HelmRelease was read. For example, the
//! release has `accelerator: ${GPU}`, and no value was seen for `GPU`.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::base::findings::{list, quoted};
use crate::base::yaml::{Node, Origin};
use crate::gitops::repository::{BlindSpot, pools_of_vultr, variables_in};
use crate::rules::manifest::{Fingerprint, FoundRelease, Manifest, RootKind};

const MOST_VARIABLES_NAMED: usize = 5;

/// Values that are absent or encrypted are not among these. A check has a code of its own for them.
pub(crate) fn blind_spots_of(pool: &FoundRelease) -> Vec<BlindSpot> {
    let spots = [
        variables_of_pool(pool),
        ambiguity(pool),
        encrypted_source(pool),
    ];
    spots.into_iter().flatten().collect()
}

/// A VultrCluster refers to nothing, so only a variable can hide a part of it.
pub(crate) fn blind_spots_of_vultr(cluster: &Manifest) -> Vec<BlindSpot> {
    let mut hidden = unresolved_variables(cluster, &[cluster], &variables_of_object(cluster));
    if let Some(spot) = &mut hidden {
        spot.affected.extend(pools_of_vultr(cluster));
    }
    Vec::from_iter(hidden)
}

fn variables_of_pool(pool: &FoundRelease) -> Option<BlindSpot> {
    if pool.release.root().kind == RootKind::Requested {
        return None;
    }
    let objects: Vec<&Manifest> = pool.objects().collect();
    let mut spot = unresolved_variables(&pool.release, &objects, &places_with_variables(pool))?;
    spot.affected.insert((pool.role, pool.pool_name()));
    Some(spot)
}

/// `objects` are `main` and all that it refers to, and `places` the variables in them.
fn unresolved_variables(
    main: &Manifest,
    objects: &[&Manifest],
    places: &[Node],
) -> Option<BlindSpot> {
    if places.is_empty() {
        return None;
    }
    let texts: BTreeSet<&str> = places.iter().filter_map(|node| node.text()).collect();
    let mut fingerprint = Fingerprint::default().and_all(texts.iter().map(Fingerprint::of));
    for variable in texts.iter().flat_map(|text| variables_in(text)) {
        let hidden = objects
            .iter()
            .filter_map(|object| object.root().unresolved.get(variable.name));
        fingerprint = fingerprint.and_all(hidden.copied());
    }
    // In another folder, the same placeholders may well name another pool.
    if main.shown_name().contains("${") || main.shown_namespace().contains("${") {
        fingerprint = fingerprint.and(&main.root().name);
    }
    // What looks like a variable in a Secret may be a part of a password.
    let open = || {
        places
            .iter()
            .filter(|node| node.span.origin != Origin::Secret)
    };
    let variables = open().filter_map(|node| node.text()).flat_map(variables_in);
    let names: BTreeSet<&str> = variables.map(|variable| variable.name).collect();
    let cause = match list(names.into_iter().take(MOST_VARIABLES_NAMED).map(quoted)) {
        names if names.is_empty() => "it has a placeholder that another tool fills in".into(),
        names => format!("no value was seen for its variable {names}"),
    };
    let span = open().map(|node| node.span).min().unwrap_or(main.node.span);
    let help =
        "give the folder with its Flux Kustomization, and set the variable there or in a ConfigMap";
    let root = Arc::new(main.root().clone());
    Some(BlindSpot::new("variables", &root, span, fingerprint).because(cause, help))
}

fn places_with_variables(pool: &FoundRelease) -> Vec<Node> {
    let objects = pool.sources().chain([&*pool.release]);
    let mut places: Vec<Node> = objects.flat_map(variables_of_object).collect();
    for input in &pool.inputs {
        match (&input.object, &input.values) {
            (Some(holder), Some(values)) => places.extend(variables_below(holder, values)),
            (Some(holder), None) => {
                for mut node in variables_below(holder, &holder.node) {
                    node.span.origin = Origin::Secret;
                    places.push(node);
                }
            }
            (None, _) => {}
        }
    }
    places
}

fn variables_of_object(object: &Manifest) -> Vec<Node> {
    let parts = [
        object.checked_name().node(),
        object.checked_namespace().node(),
        object.node.at("spec"),
    ];
    let parts = parts.into_iter().flatten();
    parts
        .flat_map(|part| variables_below(object, part))
        .collect()
}

fn variables_below(object: &Manifest, part: &Node) -> Vec<Node> {
    let dialect = object.dialect();
    let nodes = part.descendants().into_iter();
    nodes
        .filter(|node| dialect.is_variable(node))
        .cloned()
        .collect()
}

fn ambiguity(pool: &FoundRelease) -> Option<BlindSpot> {
    let other = pool.other_matches.first()?;
    let taken = pool.objects().filter(|object| {
        pool.other_matches
            .iter()
            .any(|other| other.name() == object.name())
    });
    let taken = taken.filter(|object| object.kind_name() != pool.release.kind_name());
    let contents = taken
        .chain(&pool.other_matches)
        .map(|object| Fingerprint::of_node(&object.node));
    let cause = format!(
        "it could mean this {} as well as another of that name",
        other.kind_and_name()
    );
    let spot = BlindSpot::about(
        pool,
        "ambiguous",
        other.node.span,
        Fingerprint::default().and_all(contents),
    );
    Some(spot.because(
        cause,
        "list the right one in the pool's kustomization, or move it nearer",
    ))
}

fn encrypted_source(pool: &FoundRelease) -> Option<BlindSpot> {
    let source = pool.sources().find(|source| source.is_encrypted())?;
    let spot = BlindSpot::about(
        pool,
        "source",
        source.node.span,
        Fingerprint::of_node(&source.node),
    );
    let cause = format!("{} is encrypted", source.kind_and_name());
    Some(spot.because(cause, BlindSpot::DECRYPT))
}
