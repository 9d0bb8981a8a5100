//! Declares checked text, choices and bounded numbers.

/// Text that `check` accepted. The braces hold JSON Schema keywords beside `"type": "string"`.
macro_rules! text_type {
    ($(#[$attribute:meta])* $visibility:vis $name:ident, $check:expr, {$($schema:tt)*}) => {
        $(#[$attribute])*
        #[derive(Clone, PartialEq, Eq, Hash)]
        $visibility struct $name(pub(crate) ::std::sync::Arc<str>);

        impl $name {
            /// The text itself.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = $crate::record::InvalidValue;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                $check(text).map(|_| Self(text.into()))
            }
        }

        impl $crate::record::Read for $name {
            fn read(
                node: &$crate::yaml::Node,
                at: &$crate::yaml::At<'_>,
                reader: &mut $crate::record::Reader,
            ) -> Option<Self> {
                let text = reader.text(node, at)?;
                reader.accept($check(&text).map(|_| ()), node, at).map(|()| Self(text))
            }

            fn stand_in(as_typed: &str) -> Self {
                Self(as_typed.into())
            }
        }

        /// Hides the user and password of a URL.
        impl ::std::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                ::std::fmt::Debug::fmt(&$crate::findings::without_userinfo(&self.0), f)
            }
        }

        $crate::record::text_traits!($name, {$($schema)*});
    };
}

/// The standard traits of a type that has `as_str` and `Read`.
macro_rules! text_traits {
    ($name:ident, {$($schema:tt)*}) => {
        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                self.as_str()
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl ::serde::Serialize for $name {
            fn serialize<S: ::serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        $crate::record::deserialize_by_reading!($name);

        impl ::schemars::JsonSchema for $name {
            fn schema_name() -> ::std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut ::schemars::SchemaGenerator) -> ::schemars::Schema {
                ::schemars::json_schema!({"type": "string", $($schema)*})
            }
        }
    };
}

/// One of a list of words. The literal after the name says what it is, for messages.
macro_rules! choice {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident: $what:literal {$($(#[$doc:meta])* $variant:ident = $text:literal,)+}
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        $visibility enum $name {
            $($(#[$doc])* $variant,)+
        }

        impl $name {
            /// Every choice.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The word for it in a document.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = $crate::record::InvalidValue;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                match text {
                    $($text => Ok(Self::$variant),)+
                    _ => Err(Self::Err::not_a(text, $what, $crate::findings::suggestion(text, &[$($text),+]))),
                }
            }
        }

        impl $crate::record::Read for $name {
            fn read(
                node: &$crate::yaml::Node,
                at: &$crate::yaml::At<'_>,
                reader: &mut $crate::record::Reader,
            ) -> Option<Self> {
                let text = reader.text(node, at)?;
                reader.accept(text.parse(), node, at)
            }

            fn stand_in(_: &str) -> Self {
                Self::ALL[0]
            }
        }

        $crate::record::text_traits!($name, {"enum": [$($text),+]});
    };
}

/// A whole number within bounds.
macro_rules! bounded {
    ($(#[$attribute:meta])* $visibility:vis $name:ident, $min:literal..=$max:literal) => {
        $(#[$attribute])*
        #[doc = concat!("\n\nFrom ", $min, " to ", $max, ".")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, ::serde::Serialize)]
        #[serde(transparent)]
        $visibility struct $name(pub(crate) u32);

        impl $name {
            /// Checks the bounds.
            pub fn new(value: u32) -> Result<Self, $crate::record::InvalidValue> {
                Self::checked(value.into())
            }

            /// The number itself.
            pub fn get(self) -> u32 {
                self.0
            }

            fn checked(value: i64) -> Result<Self, $crate::record::InvalidValue> {
                u32::try_from(value).ok().filter(|value| ($min..=$max).contains(value)).map(Self).ok_or_else(|| {
                    let help = if $min == $max { concat!("write ", $min) } else { concat!("write ", $min, " to ", $max) };
                    $crate::record::InvalidValue::new($crate::findings::Code::OutOfRange, format!("{value} is out of range"), help)
                })
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = $crate::record::InvalidValue;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Self::checked(text.parse().map_err(|_| Self::Err::not_a(text, "a whole number", "write digits only"))?)
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                ::std::fmt::Display::fmt(&self.0, f)
            }
        }

        impl $crate::record::Read for $name {
            fn read(
                node: &$crate::yaml::Node,
                at: &$crate::yaml::At<'_>,
                reader: &mut $crate::record::Reader,
            ) -> Option<Self> {
                let value = reader.integer(node, at)?;
                reader.accept(Self::checked(value), node, at)
            }

            fn stand_in(_: &str) -> Self {
                Self($min)
            }
        }

        $crate::record::deserialize_by_reading!($name);

        impl ::schemars::JsonSchema for $name {
            fn schema_name() -> ::std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut ::schemars::SchemaGenerator) -> ::schemars::Schema {
                ::schemars::json_schema!({"type": "integer", "minimum": $min, "maximum": $max})
            }
        }
    };
}

pub(crate) use {bounded, choice, text_traits, text_type};
