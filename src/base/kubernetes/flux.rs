//! The words of Flux's API that this library both writes and looks for.

use std::io;

use serde::Serialize;

/// The media type of the layer that holds a chart.
pub(crate) const CHART_LAYER: &str = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";
/// The layer operation that leaves a chart's archive as it is.
pub(crate) const COPY_LAYER: &str = "copy";
/// The strategy that retries a failed install or upgrade without undoing it first.
pub(crate) const RETRY_ON_FAILURE: &str = "RetryOnFailure";
/// The field of a MachinePool that drift correction must leave to Karpenter.
pub(crate) const REPLICAS_POINTER: &str = "/spec/replicas";
/// Without it, a deleted HelmRelease is not uninstalled.
pub(crate) const FINALIZER: &str = "finalizers.fluxcd.io";
/// Has Flux notice at once that a Secret with values has changed.
pub(crate) const WATCH_LABEL: &str = "reconcile.fluxcd.io/watch";
/// A new value in this annotation has any Flux look at an object at once.
pub(crate) const REQUESTED_AT: &str = "reconcile.fluxcd.io/requestedAt";
/// With the same value as that, this has Flux forget a release's failures, and try again.
pub(crate) const RESET_AT: &str = "reconcile.fluxcd.io/resetAt";
/// With the value [`SUBSTITUTE_OFF`], this keeps Flux from filling in `${VAR}` in an object.
pub(crate) const SUBSTITUTE_ANNOTATION: &str = "kustomize.toolkit.fluxcd.io/substitute";
pub(crate) const SUBSTITUTE_OFF: &str = "disabled";

/// Whether any key or text holds `${` or `$$`, which Flux's substitution would change.
pub(crate) fn has_substitution(value: &impl Serialize) -> bool {
    let mut finder = SubstitutionFinder { has_found: false };
    serde_json::to_writer(&mut finder, value).is_err() || finder.has_found
}

/// Searches JSON as it is written. The writer splits text only at escapes, so never within a pair.
struct SubstitutionFinder {
    has_found: bool,
}

impl io::Write for SubstitutionFinder {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.has_found |= bytes.contains(&b'$')
            && bytes
                .array_windows()
                .any(|pair| matches!(pair, b"${" | b"$$"));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
