//! A reference to a Secret or ConfigMap that holds more values.

use serde_json::Value;

use crate::base::decode::{Field, choice, record};
use crate::base::findings::{Code, Report, quoted};
use crate::base::kubernetes::Kind;
use crate::base::yaml::At;
use crate::model::names::{FreeText, ObjectName, SecretKey, values_secret_of};

record!(
    /// An entry of a HelmRelease's `valuesFrom`.
    pub struct ValuesReference {
        /// The kind of object.
        #[field(key = "kind")]
        kind: Required<ValuesKind>,
        /// Its name, in the release's namespace.
        #[field(key = "name")]
        name: Required<ObjectName>,
        /// The key that holds the values.
        #[field(
            key = "valuesKey",
            setter = with_values_key,
            default = "values.yaml",
            constant = DEFAULT_KEY
        )]
        values_key: Optional<SecretKey>,
        /// Takes the content as one value, to be set at this dotted path.
        #[field(key = "targetPath", setter = with_target_path)]
        target_path: Optional<FreeText>,
        /// Lets Flux go on if the object does not exist.
        #[field(key = "optional", setter = with_optional, default = false)]
        optional: Optional<bool>,
    }
);

choice! {
    /// A kind of object that holds values.
    pub enum ValuesKind: "a kind that holds values" {
        /// A Secret.
        Secret = "Secret",
        /// A ConfigMap.
        ConfigMap = "ConfigMap",
    }
}

impl ValuesKind {
    pub(crate) fn object_kind(self) -> Kind {
        match self {
            Self::Secret => Kind::Secret,
            Self::ConfigMap => Kind::ConfigMap,
        }
    }
}

/// Where a `targetPath` leads.
pub(crate) struct TargetPath {
    /// The keys up to the first list index.
    pub keys: Vec<String>,
    pub has_index: bool,
}

impl ValuesReference {
    /// A reference to the key `values.yaml` of an object.
    pub fn new(kind: ValuesKind, name: ObjectName) -> Self {
        Self {
            kind: kind.into(),
            name: name.into(),
            ..Self::unset()
        }
    }

    /// The reference to a Secret that holds a pool's credentials.
    pub(crate) fn to_credentials(secret: ObjectName) -> Self {
        Self::new(ValuesKind::Secret, secret)
            .with_values_key(SecretKey::constant(Self::DEFAULT_KEY))
    }

    /// Whether its values may replace a chart's default. A release's own Secret holds only
    /// credentials.
    pub(crate) fn may_override_defaults(&self, release: &str) -> bool {
        *self.kind() != ValuesKind::Secret || self.name().as_str() != values_secret_of(release)
    }

    pub(crate) fn key(&self) -> &str {
        self.values_key.text().unwrap_or(Self::DEFAULT_KEY)
    }

    pub(crate) fn is_to_same_values(&self, other: &Self) -> bool {
        self.kind() == other.kind()
            && self.name() == other.name()
            && self.key() == other.key()
            && self.target_path.text() == other.target_path.text()
    }

    pub(crate) fn target(&self) -> Option<TargetPath> {
        let path = self.target_path.text().filter(|path| !path.is_empty())?;
        let (keys, has_index) = match path.split_once('[') {
            Some((keys, _)) => (keys, true),
            None => (path, false),
        };
        // A dot after a backslash belongs to its key, so it is set aside during the split.
        let protected = keys.replace("\\.", "\0");
        let keys = protected
            .split('.')
            .map(|key| key.replace('\0', "."))
            .collect();
        Some(TargetPath { keys, has_index })
    }

    /// Refuses a target path that is also set inline. Which of the two Flux takes differs from case
    /// to case.
    pub(crate) fn check_target(&self, inline: &Value, at: &At<'_>, report: &mut Report) {
        if let Some(target) = self.target()
            && inline.is_object()
            && overlaps(inline, &target.keys)
        {
            let message = format!(
                "{} is set inline too, and which one wins is not reliable",
                quoted(&target.keys.join("."))
            );
            report
                .error(Code::Conflict, at.key("targetPath"), message)
                .help("set the value in one place only");
        }
    }
}

/// Whether there is a value at these keys, or something other than a map on the way to them.
fn overlaps(value: &Value, keys: &[String]) -> bool {
    match (value, keys.split_first()) {
        (Value::Object(map), Some((key, rest))) => {
            map.get(key).is_some_and(|child| overlaps(child, rest))
        }
        _ => true,
    }
}
