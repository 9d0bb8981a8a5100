//! Who has which release name. Helm adopts objects that exist, so a second release of a name takes over the first's.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::{Request, Role};
use crate::findings::{Code, Findings, quoted};
use crate::record::Slot;
use crate::yaml::{Node, Source, Span};

pub(crate) struct Claim {
    pub cluster: String,
    pub is_request: bool,
    pub span: Span,
}

#[derive(Default)]
pub(crate) struct Claims<'a> {
    sources: &'a [Source],
    /// By namespace and name: the first claim of a request, and the first of a manifest.
    names: BTreeMap<(String, String), [Option<Claim>; 2]>,
}

impl<'a> Claims<'a> {
    pub fn among(sources: &'a [Source]) -> Self {
        Self { sources, names: BTreeMap::new() }
    }

    pub fn add(
        &mut self,
        namespace: &str,
        name: String,
        claim: Claim,
        path: &dyn std::fmt::Display,
        findings: &mut Findings,
    ) {
        let slot = usize::from(claim.is_request);
        let mut holders = match self.names.entry((namespace.to_owned(), name)) {
            Entry::Occupied(holders) => holders,
            Entry::Vacant(free) => free.insert_entry([None, None]),
        };
        // A request and the manifests that were composed from it may well lie in one repository.
        let is_rival = |held: &&Claim| held.is_request == claim.is_request || held.cluster != claim.cluster;
        let Some(rival) = holders.get().iter().flatten().find(is_rival) else {
            holders.get_mut()[slot] = Some(claim);
            return;
        };
        let source = self
            .sources
            .get(rival.span.file as usize)
            .filter(|source| rival.span.line > 0 && !source.name().is_empty());
        let place = source.map(|source| format!(", at {}:{}", source.name(), rival.span.line)).unwrap_or_default();
        let message = format!(
            "a release of cluster {} is named {} already{place}",
            quoted(&rival.cluster),
            quoted(&holders.key().1)
        );
        findings
            .error(Code::NameCollision, path, message)
            .help("rename one of them: each would take over the other's objects");
    }

    pub(super) fn add_request(&mut self, request: &Request, document: Option<&Node>, findings: &mut Findings) {
        let Some(cluster) = request.cluster().name.get() else { return };
        let namespace = request.cluster().effective_namespace();
        let pools = request
            .indexed_pools()
            .filter_map(|(index, pool)| Some((pool.name.get()?.within(cluster), format!("pools[{index}].name"))));
        let companions = [(Role::Operator, request.operator.is_given()), (Role::Serving, request.serving.is_given())];
        let companions = companions.into_iter().filter(|(_, is_given)| *is_given);
        for (name, path) in
            pools.chain(companions.map(|(role, _)| (role.companion_of(cluster.as_str()), role.key().into())))
        {
            let span = document.map(|document| document.locate(&path)).unwrap_or_default();
            self.add(
                namespace.as_str(),
                name,
                Claim { cluster: cluster.to_string(), is_request: true, span },
                &path,
                findings,
            );
        }
    }
}
