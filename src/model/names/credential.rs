//! Secret text.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;

use super::kubernetes::free_text;
use crate::base::decode::{Decode, Decoder, Dialect, InvalidValue, Outline, Scalars};
use crate::base::findings::redact::REDACTED;
use crate::base::yaml::{At, Data, Node, to_yaml};

/// A user name, password or token.
///
/// It has no `Display`, and `Debug` hides it. Serializing shows it.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::names::Credential;
///
/// let password: Credential = "12.50".parse()?;
/// assert_eq!(format!("{password:?}"), "<redacted>");
/// assert_eq!(password.expose(), "12.50");
/// # Ok::<(), gpu_pool_composer::InvalidValue>(())
/// ```
#[derive(Clone, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Credential(Arc<str>);

impl Credential {
    /// The secret text.
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// A document that holds credentials. The YAML writer escapes all that the check would refuse.
    pub(crate) fn of_document(document: &impl Serialize) -> Self {
        Self(to_yaml(document).into())
    }
}

impl FromStr for Credential {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        free_text(text).map(|()| Self(text.into()))
    }
}

impl fmt::Debug for Credential {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(REDACTED)
    }
}

impl Decode for Credential {
    const OUTLINE: Outline = Outline::Credential;

    // In YAML, `null` may be the password, and `password: #x` must not pass for no password.
    // Through serde, there is no telling a null from either of these.
    fn decodes_null(null: &Node, dialect: &Dialect) -> bool {
        matches!(null.data, Data::Bare(_)) || dialect.scalars == Scalars::Parsed
    }

    fn decode(node: &Node, at: &At<'_>, decoder: &mut Decoder) -> Option<Self> {
        let text = decoder.text(node, at)?;
        decoder.accept(text.parse(), node, at)
    }

    fn placeholder(_: &str) -> Self {
        Self("".into())
    }
}

impl JsonSchema for Credential {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Credential".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "writeOnly": true})
    }
}
