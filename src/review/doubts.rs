//! What was not seen of a pool whose release was.

use std::collections::BTreeSet;

use crate::findings::{list, quoted};
use crate::manifest::{Fingerprint, FoundRelease, Manifest, RootKind};
use crate::repository::{BlindSpot, variables_in};
use crate::yaml::{Node, Origin};

const MOST_VARIABLES_NAMED: usize = 5;

/// Values that are absent or encrypted are not among these. A check has a code of its own for them.
pub(crate) fn doubts_about(pool: &FoundRelease) -> Vec<BlindSpot> {
    let doubts = [
        unresolved_variables(pool),
        ambiguity(pool),
        encrypted_source(pool),
    ];
    doubts.into_iter().flatten().collect()
}

fn unresolved_variables(pool: &FoundRelease) -> Option<BlindSpot> {
    if pool.release.root().kind == RootKind::Requested {
        return None;
    }
    let places = places_with_variables(pool);
    if places.is_empty() {
        return None;
    }
    let texts: BTreeSet<&str> = places.iter().filter_map(|node| node.text()).collect();
    let mut fingerprint = Fingerprint::default().and_all(texts.iter().map(Fingerprint::of));
    for variable in texts.iter().flat_map(|text| variables_in(text)) {
        let hidden = pool
            .objects()
            .filter_map(|it| it.root().unresolved.get(variable.name));
        fingerprint = fingerprint.and_all(hidden.copied());
    }
    // In another folder, the same placeholders may well name another pool.
    if pool.name().contains("${") || pool.release.shown_namespace().contains("${") {
        fingerprint = fingerprint.and(&pool.release.root().name);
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
    let span = open()
        .map(|node| node.span)
        .min()
        .unwrap_or(pool.release.node.span);
    let help =
        "give the folder with its Flux Kustomization, and set the variable there or in a ConfigMap";
    Some(BlindSpot::about(pool, "variables", span, fingerprint).because(cause, help))
}

fn places_with_variables(pool: &FoundRelease) -> Vec<Node> {
    let mut places = Vec::new();
    let mut search = |object: &Manifest, part: &Node, origin: Option<Origin>| {
        let dialect = object.dialect();
        for node in part
            .descendants()
            .into_iter()
            .filter(|it| dialect.is_variable(it))
        {
            let mut node = node.clone();
            node.span.origin = origin.unwrap_or(node.span.origin);
            places.push(node);
        }
    };
    for object in pool.sources().chain([&*pool.release]) {
        let parts = [
            object.checked_name().node(),
            object.checked_namespace().node(),
            object.node.at("spec"),
        ];
        parts
            .into_iter()
            .flatten()
            .for_each(|part| search(object, part, None));
    }
    for input in &pool.inputs {
        match (&input.object, &input.values) {
            (Some(holder), Some(values)) => search(holder, values, None),
            (Some(holder), None) => search(holder, &holder.node, Some(Origin::Secret)),
            (None, _) => {}
        }
    }
    places
}

fn ambiguity(pool: &FoundRelease) -> Option<BlindSpot> {
    let rival = pool.rivals.first()?;
    let taken = pool
        .objects()
        .filter(|it| pool.rivals.iter().any(|rival| rival.name() == it.name()));
    let taken = taken.filter(|it| it.kind_name() != pool.release.kind_name());
    let contents = taken
        .chain(&pool.rivals)
        .map(|it| Fingerprint::of_node(&it.node));
    let cause = format!(
        "it could mean this {} as well as another of that name",
        rival.kind_and_name()
    );
    let spot = BlindSpot::about(
        pool,
        "namesakes",
        rival.node.span,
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
