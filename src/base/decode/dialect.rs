//! The conventions that differ between requests, manifests and values that came through serde.

use crate::base::yaml::{At, Node, Path};

#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub scalars: Scalars,
    /// Text may hold `${VAR}` or `{{ }}`, which another tool fills in later.
    pub has_variables: bool,
    /// A required key may be missing, because values that were not seen may supply it.
    pub is_partial: bool,
    pub unknown_keys: UnknownKeys,
    /// Set if a schema checks the keys too: the path of the block that it leaves open.
    pub has_schema_outside: Option<&'static str>,
}

/// What an unquoted scalar such as `570` or `12.50` means where text is expected.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scalars {
    /// It is text, exactly as it was typed.
    AsWritten,
    /// It has the type that Helm and kubectl give it.
    AsHelm,
    /// Another parser has made a number of it already, so its spelling is lost.
    Parsed,
}

/// Where an unknown key is only a warning.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum UnknownKeys {
    Refused,
    Allowed,
    /// Anywhere, unless it looks like a misspelling of a known key.
    AllowedUnlessMisspelt,
    /// The same, but only in the map at this path.
    AllowedIn(&'static str),
    /// Another check reports them.
    Ignored,
}

impl Dialect {
    pub const REQUEST: Self = Self {
        scalars: Scalars::AsWritten,
        has_variables: false,
        is_partial: false,
        unknown_keys: UnknownKeys::Refused,
        has_schema_outside: None,
    };
    pub const MANIFEST: Self = Self {
        scalars: Scalars::AsHelm,
        ..Self::REQUEST
    };
    pub const SERDE: Self = Self {
        scalars: Scalars::Parsed,
        ..Self::REQUEST
    };

    pub fn is_for_helm(&self) -> bool {
        self.scalars == Scalars::AsHelm
    }

    /// Advice on YAML's syntax helps only someone who has written the YAML.
    pub fn help<'a>(&self, for_argument: &'a str, for_file: &'a str) -> &'a str {
        match self.scalars {
            Scalars::Parsed => for_argument,
            Scalars::AsWritten | Scalars::AsHelm => for_file,
        }
    }

    /// Whether the value is only known once another tool has filled it in.
    pub fn is_variable(&self, node: &Node) -> bool {
        self.has_variables
            && node
                .text()
                .is_some_and(|text| text.contains("${") || text.contains("{{"))
    }

    /// Whether an unknown key in this map is for another check to report. A schema takes the place
    /// of a warning, but never of an error or of a hint at a misspelling.
    pub(super) fn ignores_unknown_key(&self, map: &At<'_>, is_misspelt: bool) -> bool {
        let has_schema = self
            .has_schema_outside
            .is_some_and(|block| !Path::from(map).starts_with(block));
        self.unknown_keys == UnknownKeys::Ignored
            || (has_schema && !is_misspelt && self.unknown_keys.allows(map, is_misspelt))
    }
}

impl UnknownKeys {
    pub(super) fn allows(self, map: &At<'_>, is_misspelt: bool) -> bool {
        match self {
            Self::Refused => false,
            Self::Allowed | Self::Ignored => true,
            Self::AllowedUnlessMisspelt => !is_misspelt,
            Self::AllowedIn(path) => !is_misspelt && Path::from(map).is(path),
        }
    }
}
