//! Reads the requests of several files together.

use super::{Claims, Request};
use crate::findings::Findings;
use crate::yaml::{Node, Source};

/// Every document of the sources as a request, faulty or not, beside its tree.
pub(crate) fn read_all(sources: &[Source]) -> (Vec<(Request, Node)>, Findings) {
    read_with(sources, |request, document, _| (request, document))
}

/// Gives each request to `take` as soon as it is read, with its tree and its own findings.
pub(crate) fn read_with<T>(
    sources: &[Source],
    mut take: impl FnMut(Request, Node, &Findings) -> T,
) -> (Vec<T>, Findings) {
    let (mut results, mut findings, mut claims) = (Vec::new(), Findings::default(), Claims::among(sources));
    for (file, source) in sources.iter().enumerate() {
        let of_file = findings.parse_with(source, file, |document, findings| {
            let (request, found) = Request::from_node(&document, &mut claims);
            let result = request.map(|request| take(request, document, &found));
            findings.append(found);
            result
        });
        results.extend(of_file.into_iter().flatten());
    }
    (results, findings)
}
