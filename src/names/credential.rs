use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;

use super::kubernetes::free_text;
use crate::findings::REDACTED;
use crate::record::{InvalidValue, Read, Reader};
use crate::yaml::{At, Node};

/// A user name, password or token. It has no `Display`, and `Debug` hides it; serializing shows it.
#[derive(Clone, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Credential(pub(crate) Arc<str>);

impl Credential {
    /// The secret text.
    pub fn expose(&self) -> &str {
        &self.0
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

impl Read for Credential {
    // `null` may be the password, and `password: #x` must not pass for no password.
    const TAKES_NULL: bool = true;

    fn read(node: &Node, at: &At<'_>, reader: &mut Reader) -> Option<Self> {
        let text = reader.text(node, at)?;
        reader.accept(text.parse(), node, at)
    }

    fn stand_in(_: &str) -> Self {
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
