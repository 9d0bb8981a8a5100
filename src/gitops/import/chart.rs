//! The `chart` block of an existing release.

use crate::base::decode::sound_value;
use crate::model::names::ChartVersion;
use crate::model::request::{Chart, RegistryProvider};
use crate::rules::manifest::FoundRelease;

/// The release's chart, at this version. A field that is not sound is left out, and is named later
/// as a loss.
pub(crate) fn chart_of(found: &FoundRelease, version: ChartVersion) -> Chart {
    let Some(source) = &found.source else {
        return Chart::new(version);
    };
    let verify = source.verify_without_trusted_root();
    Chart {
        version: version.into(),
        digest: source.digest().value().into(),
        url: source
            .url()
            .unless_default(found.role.default_url().as_str()),
        insecure: source.insecure().value().into(),
        secret_ref: source.secret_ref().value().into(),
        cert_secret_ref: source.cert_secret_ref().value().into(),
        provider: source
            .provider()
            .unless_default(RegistryProvider::Generic.as_str()),
        verify: verify.as_ref().and_then(sound_value).into(),
    }
}
