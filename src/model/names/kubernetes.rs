//! Names, labels and annotations of Kubernetes objects.

use super::syntax::{
    Validity, has_alphanumeric_ends, is_digits, is_dns_label, is_dns_name, is_made_of, require,
};
use crate::base::decode::{InvalidValue, Outline, text_type};
use crate::base::findings::{Code, quoted};
use crate::base::yaml::is_retyped;

const ORGANIZATION_PREFIX: &str = "org-";
const LONGEST_PART: usize = 20;
const LONGEST_RELEASE_NAME: usize = 53;
const _: () = assert!(
    LONGEST_PART + "-".len() + LONGEST_PART <= LONGEST_RELEASE_NAME,
    "<cluster>-<pool> must fit"
);

text_type! {
    /// A cluster's name: 2 to 20 of `a-z`, `0-9` and `-`, and nothing that YAML reads as a number
    /// or boolean.
    #[derive(PartialOrd, Ord)]
    pub struct ClusterName;
    check = cluster_name;
    schema = {"pattern": "^[a-z0-9][-a-z0-9]{0,18}[a-z0-9]$"};
}

text_type! {
    /// A pool's name within its cluster: 5 to 20 of `a-z`, `0-9` and `-`, and not a companion
    /// release's.
    #[derive(PartialOrd, Ord)]
    pub struct PoolName;
    check = pool_name;
    schema = {"pattern": "^[a-z0-9][-a-z0-9]{3,18}[a-z0-9]$"};
}

text_type! {
    /// A Giant Swarm organization, short enough for the namespace `org-<organization>`.
    pub struct Organization;
    check = |text| dns_label(text, "an organization name", 1, 59);
    schema = {"pattern": "^[a-z0-9]([-a-z0-9]{0,57}[a-z0-9])?$"};
}

text_type! {
    /// A namespace's name.
    #[derive(PartialOrd, Ord)]
    pub struct Namespace;
    check = |text| dns_label(text, "a namespace name", 1, 63);
    schema = {"pattern": "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"};
}

text_type! {
    /// The name of a Secret, a ConfigMap or the like: a DNS subdomain.
    #[derive(PartialOrd, Ord)]
    pub struct ObjectName;
    check = object_name;
    schema = {"pattern": "^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$", "maxLength": 253};
}

text_type! {
    /// An [`ObjectName`], or empty for none.
    pub struct OptionalName;
    check = optional_name;
    schema = {"pattern": "^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$", "maxLength": 253};
}

text_type! {
    /// A key in a Secret or ConfigMap.
    pub struct SecretKey;
    check = secret_key;
    schema = {"pattern": "^[-._a-zA-Z0-9]{1,253}$"};
}

text_type! {
    /// A qualified name, as the keys of labels, annotations and resource limits are:
    /// `[prefix/]name`.
    pub struct LabelKey;
    check = label_key;
    schema = {"pattern": "^([a-z0-9]([-.a-z0-9]*[a-z0-9])?/)?[A-Za-z0-9]([-._A-Za-z0-9]{0,61}[A-Za-z0-9])?$"};
}

text_type! {
    /// A label's value, which may be empty.
    pub struct LabelValue;
    check = label_value;
    schema = {"pattern": "^([A-Za-z0-9]([-._A-Za-z0-9]{0,61}[A-Za-z0-9])?)?$"};
}

text_type! {
    /// Any text that reaches a cluster unchanged, which is all text without U+007F to U+009F,
    /// U+FFFE and U+FFFF.
    ///
    /// It may hold anything, so `Debug` hides it.
    pub struct FreeText;
    check = free_text;
    schema = {};
    outline = Outline::FreeText;
}

text_type! {
    /// An object's `metadata.uid`.
    pub struct Uid;
    check = uid;
    schema = {"pattern": "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"};
}

text_type! {
    /// An API version of Cluster API, such as `cluster.x-k8s.io/v1beta1`.
    pub struct OwnerApiVersion;
    check = owner_api_version;
    schema = {"pattern": "^cluster\\.x-k8s\\.io/v[0-9]+((alpha|beta)[0-9]+)?$"};
}

fn dns_label(text: &str, what: &str, shortest: usize, longest: usize) -> Validity {
    if is_dns_label(text) && (shortest..=longest).contains(&text.len()) {
        return Ok(());
    }
    let help = format!(
        "use {shortest} to {longest} lower-case letters, digits and `-`, with no `-` at either end"
    );
    Err(InvalidValue::not_a(text, what, help))
}

fn cluster_name(text: &str) -> Validity {
    dns_label(text, "a cluster name", 2, LONGEST_PART)?;
    stays_text(text)
}

/// For a name that the chart writes without quotes.
pub(crate) fn stays_text(name: &str) -> Validity {
    if !is_retyped(name) {
        return Ok(());
    }
    let message = format!(
        "the chart writes {} unquoted, and YAML does not read that as text",
        quoted(name)
    );
    Err(InvalidValue::new(
        Code::RetypedName,
        message,
        "choose a name that is no number, date, boolean or null",
    ))
}

fn pool_name(text: &str) -> Validity {
    dns_label(text, "a pool name", 5, LONGEST_PART)?;
    // The serving slice names its children `<cluster>-<component>` too.
    if matches!(
        text,
        "gpu-operator"
            | "agent-platform"
            | "agentgateway"
            | "kserve-llmisvc-crd"
            | "gateway-api-crds"
    ) {
        let message = format!(
            "{} names a companion release of every cluster",
            quoted(text)
        );
        return Err(InvalidValue::new(
            Code::NameCollision,
            message,
            "choose another name, such as `gpu-l4`",
        ));
    }
    Ok(())
}

// A name that is joined from checked parts needs no check of its own: the parts are short enough,
// and begin and end with a letter or digit.
impl ClusterName {
    /// `<cluster>-<suffix>`, as the cluster's own objects are named.
    pub(crate) fn with_suffix(&self, suffix: &'static str) -> ObjectName {
        debug_assert!(is_dns_label(suffix), "{suffix}");
        ObjectName([self.as_str(), suffix].join("-").into())
    }

    /// The Secret in which Cluster API keeps the cluster's kubeconfig.
    pub(crate) fn kubeconfig_secret(&self) -> ObjectName {
        self.with_suffix("kubeconfig")
    }

    /// The Secret without which no node joins Teleport.
    pub(crate) fn teleport_secret(&self) -> ObjectName {
        self.with_suffix("teleport-join-token")
    }
}

impl PoolName {
    /// `<cluster>-<pool>`: the name of the release and of the objects that the chart renders.
    pub(crate) fn within(&self, cluster: &ClusterName) -> ObjectName {
        ObjectName([cluster.as_str(), self.as_str()].join("-").into())
    }

    pub(crate) fn check_within(&self, cluster: &ClusterName) -> Validity {
        stays_text(self.within(cluster).as_str())
    }

    /// The Secret that holds the pool's credentials.
    pub(crate) fn values_secret(&self, cluster: &ClusterName) -> ObjectName {
        ObjectName(values_secret_of(self.within(cluster).as_str()).into())
    }
}

/// The name of the Secret that holds the credentials of a release.
pub(crate) fn values_secret_of(release: &str) -> String {
    [release, "-values"].concat()
}

impl Organization {
    /// `org-<organization>`.
    pub(crate) fn namespace(&self) -> Namespace {
        Namespace([ORGANIZATION_PREFIX, self.as_str()].concat().into())
    }
}

/// The organization that a namespace is named after.
pub(crate) fn organization_of(namespace: &str) -> Option<&str> {
    namespace.strip_prefix(ORGANIZATION_PREFIX)
}

impl ObjectName {
    pub(crate) fn check_as_release_name(&self) -> Validity {
        require(
            self.0.len() <= LONGEST_RELEASE_NAME,
            &self.0,
            "a release name",
            "use at most 53 characters",
        )
    }
}

fn object_name(text: &str) -> Validity {
    let help = "use lower-case letters, digits, `-` and `.`, with a letter or digit at both ends";
    require(is_subdomain(text), text, "an object name", help)
}

fn optional_name(text: &str) -> Validity {
    if text.is_empty() {
        Ok(())
    } else {
        object_name(text)
    }
}

// Unlike DNS, Kubernetes does not limit the length of each part.
fn is_subdomain(text: &str) -> bool {
    let is_part = |part: &str| has_alphanumeric_ends(part) && is_made_of(part, b"-");
    is_dns_name(text)
        || (text.len() <= 253 && !text.contains(char::is_uppercase) && text.split('.').all(is_part))
}

fn secret_key(text: &str) -> Validity {
    let is_valid = (1..=253).contains(&text.len()) && is_made_of(text, b"-._");
    require(
        is_valid,
        text,
        "a key of a Secret or ConfigMap",
        "use letters, digits, `-`, `.` and `_`",
    )
}

fn is_label_word(text: &str) -> bool {
    text.len() <= 63 && has_alphanumeric_ends(text) && is_made_of(text, b"-._")
}

fn label_key(text: &str) -> Validity {
    let is_valid = match text.split_once('/') {
        Some((prefix, name)) => is_subdomain(prefix) && is_label_word(name),
        None => is_label_word(text),
    };
    let help =
        "write an optional DNS prefix and `/`, then up to 63 letters, digits, `-`, `.` and `_`";
    require(is_valid, text, "a qualified key", help)
}

fn label_value(text: &str) -> Validity {
    let help =
        "use up to 63 letters, digits, `-`, `.` and `_`, with a letter or digit at both ends";
    require(
        text.is_empty() || is_label_word(text),
        text,
        "a label value",
        help,
    )
}

pub(super) fn free_text(text: &str) -> Validity {
    // kubectl and Flux write these unescaped into JSON, and then read that as YAML.
    let Some(c) = text
        .chars()
        .find(|c| matches!(c, '\u{7F}'..='\u{9F}' | '\u{FFFE}' | '\u{FFFF}'))
    else {
        return Ok(());
    };
    let message = format!(
        "the text holds U+{:04X}, which does not survive the way into the cluster",
        u32::from(c)
    );
    Err(InvalidValue::new(
        Code::UnsafeText,
        message,
        "remove that character",
    ))
}

fn uid(text: &str) -> Validity {
    let is_valid = text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text
            .bytes()
            .all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f' | b'-'));
    require(
        is_valid,
        text,
        "a uid",
        "copy the Cluster's `metadata.uid`: with any other uid, Kubernetes deletes the pool at \
         once",
    )
}

fn owner_api_version(text: &str) -> Validity {
    let is_valid = text
        .strip_prefix("cluster.x-k8s.io/v")
        .is_some_and(|version| {
            let stage = version
                .split_once("alpha")
                .or_else(|| version.split_once("beta"));
            stage.map_or(is_digits(version), |(major, minor)| {
                is_digits(major) && is_digits(minor)
            })
        });
    require(
        is_valid,
        text,
        "an API version of Cluster API",
        "write `cluster.x-k8s.io/v1beta1` or `cluster.x-k8s.io/v1beta2`",
    )
}
