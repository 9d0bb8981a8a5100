//! What is known about the content of each place in a typed document.

/// What may stand at a place, as far as showing it goes. A list has the outline of its items.
#[derive(Clone, Copy)]
pub(crate) enum Outline {
    /// Nothing is known about it.
    Untyped,
    /// A credential.
    Credential,
    /// A value that is no credential, such as a name, a version or a number.
    Plain,
    /// The same, but only if it passes this test.
    PlainIf(fn(&str) -> bool),
    /// Any text. It is plain under a key with a fixed name, which says what it is for.
    FreeText,
    /// Text that holds another document.
    Document,
    /// A map with keys of the user's choice.
    Table(&'static Outline),
    /// A map with these keys.
    Record(&'static [(&'static str, Outline)]),
}

impl Outline {
    /// The outline of what these keys lead to.
    pub fn at(self, keys: &[&str]) -> Self {
        keys.iter().fold(self, |outline, key| outline.child(key))
    }

    fn child(self, key: &str) -> Self {
        let unknown = if self.is_all_credentials() {
            Self::Credential
        } else {
            Self::Untyped
        };
        match self {
            Self::Table(Self::FreeText) => Self::Untyped,
            Self::Table(value) => *value,
            Self::Record(fields) => {
                let field = fields.iter().find(|(name, _)| *name == key);
                field.map_or(unknown, |(_, outline)| *outline)
            }
            _ => unknown,
        }
    }

    /// Whether it is a credential, or a collection of nothing else.
    pub const fn is_all_credentials(self) -> bool {
        match self {
            Self::Credential => true,
            Self::Table(value) => value.is_all_credentials(),
            Self::Record([(_, only)]) => only.is_all_credentials(),
            Self::Record([(_, first), rest @ ..]) => {
                first.is_all_credentials() && Self::Record(rest).is_all_credentials()
            }
            _ => false,
        }
    }
}
