use super::Role;
use crate::findings::{Code, Findings};
use crate::names::{ChartUrl, ChartVersion, Digest, FreeText, ObjectName};
use crate::record::{Read, Slot, choice, record};
use crate::yaml::At;

record! {
    /// One exact chart, and how Flux gets it.
    pub struct Chart {
        /// The exact version; never a range.
        version / with_version("version"): Required<ChartVersion>,
        /// The manifest's digest, which holds even if the tag moves.
        digest / with_digest("digest"): Optional<Digest>,
        /// The chart's repository, if it is not Giant Swarm's.
        url / with_url("url"): Optional<ChartUrl>,
        /// Allows plain HTTP. Without `certSecretRef`, Flux also stops checking certificates.
        insecure / with_insecure("insecure"): Optional<bool> = false,
        /// A `dockerconfigjson` Secret with the registry's login.
        secret_ref / with_secret_ref("secretRef"): Optional<LocalReference>,
        /// A Secret with `ca.crt`, or a client certificate, for the registry.
        cert_secret_ref / with_cert_secret_ref("certSecretRef"): Optional<LocalReference>,
        /// The cloud whose identity logs in to the registry.
        provider / with_provider("provider"): Optional<RegistryProvider> = "generic",
        /// Has Flux verify the chart's signature.
        verify / with_verify("verify"): Optional<Verify>,
    }
}

record! {
    /// An object in the same namespace.
    pub struct LocalReference {
        /// Its name.
        name("name"): Required<ObjectName>,
    }
    shorthand = "name";
}

impl LocalReference {
    /// A reference to the object of this name.
    pub fn new(name: ObjectName) -> Self {
        Self { name: name.into() }
    }
}

choice! {
    /// Whose identity Flux logs in to a registry with when it has no Secret.
    pub enum RegistryProvider: "a provider" {
        /// Nobody's.
        Generic = "generic",
        /// An AWS role's.
        Aws = "aws",
        /// An Azure identity's.
        Azure = "azure",
        /// A Google service account's.
        Gcp = "gcp",
    }
}

record! {
    /// How Flux verifies a chart's signature: by key, or keyless by the signer's identity.
    #[derive(Default)]
    pub struct Verify {
        /// The signing tool.
        provider / with_provider("provider"): Optional<SignatureProvider> = "cosign",
        /// A Secret with the trusted keys. Cosign's must be named `*.pub`.
        secret_ref / with_secret_ref("secretRef"): Optional<LocalReference>,
        /// The signers that keyless verification accepts; any one suffices.
        match_oidc_identity / with_match_oidc_identity("matchOIDCIdentity"): Many<OidcIdentity>,
    }
}

choice! {
    /// A signing tool.
    pub enum SignatureProvider: "a signature provider" {
        /// Sigstore's cosign.
        Cosign = "cosign",
        /// Notary's notation.
        Notation = "notation",
    }
}

record! {
    /// A signer, as two Go regular expressions.
    pub struct OidcIdentity {
        /// Matches the certificate's issuer. Anchor it with `^` and `$`.
        issuer("issuer"): Required<FreeText>,
        /// Matches the certificate's subject. Anchor it with `^` and `$`.
        subject("subject"): Required<FreeText>,
    }
}

impl OidcIdentity {
    /// The signers whose issuer and subject both match.
    pub fn new(issuer: FreeText, subject: FreeText) -> Self {
        Self { issuer: issuer.into(), subject: subject.into() }
    }
}

impl Chart {
    /// This version, from Giant Swarm's registry.
    pub fn new(version: ChartVersion) -> Self {
        Self { version: version.into(), ..Self::stand_in("") }
    }

    pub(crate) fn effective_url(&self, role: Role) -> ChartUrl {
        self.url().cloned().unwrap_or_else(|| role.default_url())
    }

    pub(super) fn check(&self, at: &At<'_>, findings: &mut Findings) {
        if let Some(verify) = self.verify() {
            verify.check(&At::Key(at, "verify"), findings);
        }
    }
}

impl Verify {
    pub(crate) fn check(&self, at: &At<'_>, findings: &mut Findings) {
        let names_signers =
            self.match_oidc_identity.effective(|list| Some(!list.is_whole() || !list.items.is_empty()), Some(false));
        if self.provider() == Some(&SignatureProvider::Notation) && !self.secret_ref.is_given() {
            findings
                .error(Code::UnverifiedSigner, at, "notation needs a trust policy and certificates")
                .help("add `secretRef`");
        } else if !self.secret_ref.is_given() && names_signers == Some(false) {
            findings
                .error(
                    Code::UnverifiedSigner,
                    at,
                    "keyless verification without an identity accepts anyone's signature",
                )
                .help("add `matchOIDCIdentity`, or `secretRef` with a public key");
        }
        let at = At::Key(at, "matchOIDCIdentity");
        for (index, identity) in self.match_oidc_identity.get().into_iter().flat_map(|list| list.indexed()) {
            for (key, pattern) in [("issuer", identity.issuer.text()), ("subject", identity.subject.text())] {
                let Some(pattern) = pattern.filter(|text| !(text.starts_with('^') && text.ends_with('$'))) else {
                    continue;
                };
                findings
                    .error(
                        Code::UnverifiedSigner,
                        At::Key(&At::Index(&at, index), key),
                        "the pattern matches any text that contains it",
                    )
                    .help("anchor it with `^` and `$`")
                    .soften_if(!pattern.is_empty());
            }
        }
    }
}
