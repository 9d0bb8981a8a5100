//! The chart of a release, and how Flux gets and verifies it.

use super::Role;
use crate::base::decode::{Field, Optional, choice, record};
use crate::base::findings::{Code, Report};
use crate::base::yaml::At;
use crate::model::names::{ChartUrl, ChartVersion, Digest, FreeText, ObjectName};

record!(
    /// One exact chart, and how Flux gets it.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::request::{Chart, LocalReference};
    ///
    /// let mirrored = Chart::new("0.8.0".parse()?)
    ///     .with_url("oci://registry.example.io/charts/gpu-node-pool".parse()?)
    ///     .with_secret_ref(LocalReference::new("registry-login".parse()?));
    /// assert_eq!(mirrored.version().as_str(), "0.8.0");
    /// # Ok::<(), gpu_pool_composer::InvalidValue>(())
    /// ```
    pub struct Chart {
        /// The exact version; never a range.
        #[field(key = "version")]
        version: Required<ChartVersion>,
        /// The manifest's digest, which holds even if the tag moves.
        #[field(key = "digest", setter = with_digest)]
        digest: Optional<Digest>,
        /// The chart's repository, if it is not Giant Swarm's.
        #[field(key = "url", setter = with_url)]
        url: Optional<ChartUrl>,
        /// Allows plain HTTP. Without `certSecretRef`, Flux also stops checking certificates.
        #[field(key = "insecure", setter = with_insecure, default = false)]
        insecure: Optional<bool>,
        /// A `dockerconfigjson` Secret with the registry's login.
        #[field(key = "secretRef", setter = with_secret_ref)]
        secret_ref: Optional<LocalReference>,
        /// A Secret with `ca.crt`, or a client certificate, for the registry.
        #[field(key = "certSecretRef", setter = with_cert_secret_ref)]
        cert_secret_ref: Optional<LocalReference>,
        /// The cloud whose identity logs in to the registry.
        #[field(key = "provider", setter = with_provider, default = "generic")]
        provider: Optional<RegistryProvider>,
        /// Has Flux verify the chart's signature.
        #[field(key = "verify", setter = with_verify)]
        verify: Optional<Verify>,
    }
);

record!(
    /// A reference to an object in the same namespace.
    #[record(shorthand = "name")]
    pub struct LocalReference {
        /// Its name.
        #[field(key = "name")]
        name: Required<ObjectName>,
    }
);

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

record!(
    /// How Flux verifies a chart's signature: by key, or keyless by the signer's identity.
    #[derive(Default)]
    pub struct Verify {
        /// The signing tool.
        #[field(key = "provider", setter = with_provider, default = "cosign")]
        provider: Optional<SignatureProvider>,
        /// A Secret with the trusted keys. Cosign's must be named `*.pub`.
        #[field(key = "secretRef", setter = with_secret_ref)]
        secret_ref: Optional<LocalReference>,
        /// The signers that keyless verification accepts; any one suffices.
        #[field(key = "matchOIDCIdentity", setter = with_match_oidc_identity)]
        match_oidc_identity: Many<OidcIdentity>,
    }
);

choice! {
    /// A signing tool.
    pub enum SignatureProvider: "a signature provider" {
        /// Sigstore's cosign.
        Cosign = "cosign",
        /// Notary's notation.
        Notation = "notation",
    }
}

record!(
    /// A signer, as two Go regular expressions.
    pub struct OidcIdentity {
        /// Matches the certificate's issuer. Anchor it with `^` and `$`.
        #[field(key = "issuer")]
        issuer: Required<FreeText>,
        /// Matches the certificate's subject. Anchor it with `^` and `$`.
        #[field(key = "subject")]
        subject: Required<FreeText>,
    }
);

impl OidcIdentity {
    /// The signers whose issuer and subject both match.
    pub fn new(issuer: FreeText, subject: FreeText) -> Self {
        Self {
            issuer: issuer.into(),
            subject: subject.into(),
        }
    }
}

impl Chart {
    /// This version, from Giant Swarm's registry.
    pub fn new(version: ChartVersion) -> Self {
        Self {
            version: version.into(),
            ..Self::unset()
        }
    }

    /// Moves to this version. The digest of another version is dropped, because Flux would go on
    /// using that chart.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::request::Chart;
    ///
    /// let digest = format!("sha256:{}", "a".repeat(64));
    /// let pinned = Chart::new("0.7.0".parse()?).with_digest(digest.parse()?);
    /// assert!(pinned.clone().with_version("0.7.0".parse()?).digest().is_some());
    /// assert!(pinned.with_version("0.8.0".parse()?).digest().is_none());
    /// # Ok::<(), gpu_pool_composer::InvalidValue>(())
    /// ```
    #[must_use]
    pub fn with_version(mut self, version: ChartVersion) -> Self {
        if self.version() != &version {
            self.digest = Optional::Unset;
        }
        self.version = version.into();
        self
    }

    pub(crate) fn effective_url(&self, role: Role) -> ChartUrl {
        self.url().cloned().unwrap_or_else(|| role.default_url())
    }

    pub(crate) fn check(&self, at: &At<'_>, report: &mut Report) {
        if let Some(verify) = self.verify() {
            verify.check(&At::Key(at, "verify"), report);
        }
    }
}

impl Verify {
    pub(crate) fn check(&self, at: &At<'_>, report: &mut Report) {
        if !self.secret_ref.is_given() {
            self.check_keyless(at, report);
        }
        let identities = at.key("matchOIDCIdentity");
        for (index, identity) in self.match_oidc_identity.indexed() {
            let at = identities.index(index);
            check_pattern(identity.issuer.text(), &at.key("issuer"), report);
            check_pattern(identity.subject.text(), &at.key("subject"), report);
        }
    }

    fn check_keyless(&self, at: &At<'_>, report: &mut Report) {
        let names_no_signer = self
            .match_oidc_identity
            .effective(|list| Some(list.was_empty()), Some(true))
            == Some(true);
        if self.provider() == Some(&SignatureProvider::Notation) {
            report
                .error(
                    Code::UnverifiedSigner,
                    at,
                    "notation needs a trust policy and certificates",
                )
                .help("add `secretRef`");
        } else if names_no_signer {
            let message = "keyless verification without an identity accepts anyone's signature";
            report
                .error(Code::UnverifiedSigner, at, message)
                .help("add `matchOIDCIdentity`, or `secretRef` with a public key");
        }
    }
}

fn check_pattern(pattern: Option<&str>, at: &At<'_>, report: &mut Report) {
    let Some(pattern) = pattern else { return };
    if !(pattern.starts_with('^') && pattern.ends_with('$')) {
        report
            .error(
                Code::UnverifiedSigner,
                at,
                "the pattern matches any text that contains it",
            )
            .help("anchor it with `^` and `$`")
            .warn_only_if(!pattern.is_empty());
    }
}
