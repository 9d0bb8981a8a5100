//! Declares checked text, choices and bounded numbers.

/// Declares text that a function has checked. Nothing outside the type's own file can skip the
/// check.
///
/// ```text
/// text_type! {
///     /// A Vultr region.
///     pub struct Region;
///     check = region;
///     schema = {"minLength": 1};
/// }
/// ```
///
/// After `check`, `check_in_document = ..;` names a milder check for the decoder, where a rule
/// decides whether the full one applies.
///
/// `schema` holds the JSON Schema keywords beside `"type": "string"`. After it, `outline = ..;` is
/// for text that may hold a credential, and `if_missing = ..;` names a function that adds advice to
/// the error for an absent key. A last line `read = numeric_text;` names another method of
/// the decoder to get the text with.
macro_rules! text_type {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident;
        check = $check:expr;
        $(check_in_document = $milder:expr;)?
        schema = {$($schema:tt)*};
        $(outline = $outline:expr;)?
        $(if_missing = $missing:expr;)?
    ) => {
        $crate::base::decode::text_type! {
            $(#[$attribute])*
            $visibility struct $name;
            check = $check;
            $(check_in_document = $milder;)?
            schema = {$($schema)*};
            $(outline = $outline;)?
            $(if_missing = $missing;)?
            read = text;
        }
    };
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident;
        check = $check:expr;
        $(check_in_document = $milder:expr;)?
        schema = {$($schema:tt)*};
        $(outline = $outline:expr;)?
        $(if_missing = $missing:expr;)?
        read = $read:ident;
    ) => {
        $(#[$attribute])*
        #[derive(Clone, PartialEq, Eq, Hash)]
        $visibility struct $name(::std::sync::Arc<str>);

        impl $name {
            /// The text itself.
            pub fn as_str(&self) -> &str {
                &self.0
            }

            /// A literal of this crate. Every debug build, and so every test, checks it.
            #[allow(dead_code, reason = "not every type has a constant")]
            pub(crate) fn constant(literal: &'static str) -> Self {
                debug_assert!($check(literal).is_ok(), "{literal}");
                Self(literal.into())
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = $crate::base::decode::InvalidValue;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                $check(text).map(|_| Self(text.into()))
            }
        }

        impl $crate::base::decode::Decode for $name {
            // The first is the one that was given, if there is one.
            const OUTLINE: $crate::base::decode::Outline =
                [$($outline,)? $crate::base::decode::Outline::Plain][0];

            fn decode(
                node: &$crate::base::yaml::Node,
                at: &$crate::base::yaml::At<'_>,
                decoder: &mut $crate::base::decode::Decoder,
            ) -> Option<Self> {
                let text = decoder.$read(node, at)?;
                let check: fn(&str) -> Result<(), $crate::base::decode::InvalidValue> =
                    [$($milder,)? |text: &str| $check(text).map(drop)][0];
                decoder.accept(check(&text), node, at)?;
                Some(Self(text))
            }

            fn placeholder(as_written: &str) -> Self {
                Self(as_written.into())
            }

            $(fn explain_absence(plain: $crate::base::decode::InvalidValue) -> $crate::base::decode::InvalidValue {
                $missing(plain)
            })?
        }

        /// Hides free or malformed text, and the user and password of a URL.
        impl ::std::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                use $crate::base::findings::redact;
                match <Self as $crate::base::decode::Decode>::OUTLINE {
                    $crate::base::decode::Outline::FreeText => f.write_str(redact::REDACTED),
                    _ if $check(&self.0).is_err() => f.write_str(redact::REDACTED),
                    _ => ::std::fmt::Debug::fmt(&redact::url(&self.0), f),
                }
            }
        }

        $crate::base::decode::text_traits!($name, {$($schema)*});
    };
}

/// The standard traits of a type that has `as_str` and `Decode`.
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

        $crate::base::decode::deserialize_by_decoding!($name);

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

/// Declares an enum whose variants are words in a document. The literal after its name says what it
/// is, for messages.
macro_rules! choice {
    (
        $(#[doc = $summary:literal])+
        $visibility:vis enum $name:ident: $what:literal {
            $($(#[$doc:meta])* $variant:ident = $text:literal,)+
        }
    ) => {
        $(#[doc = $summary])+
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
            type Err = $crate::base::decode::InvalidValue;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                match text {
                    $($text => Ok(Self::$variant),)+
                    _ => {
                        let help = $crate::base::findings::suggestion(text, &[$($text),+]);
                        Err(Self::Err::not_a(text, $what, help))
                    }
                }
            }
        }

        impl $crate::base::decode::Decode for $name {
            const OUTLINE: $crate::base::decode::Outline = $crate::base::decode::Outline::Plain;

            fn decode(
                node: &$crate::base::yaml::Node,
                at: &$crate::base::yaml::At<'_>,
                decoder: &mut $crate::base::decode::Decoder,
            ) -> Option<Self> {
                let text = decoder.text(node, at)?;
                decoder.accept(text.parse(), node, at)
            }

            fn placeholder(_: &str) -> Self {
                Self::ALL[0]
            }
        }

        $crate::base::decode::text_traits!($name, {
            "description": $crate::base::decode::first_paragraph(&[$($summary),+]),
            "enum": [$($text),+],
        });
    };
}

/// Declares a whole number within bounds.
macro_rules! bounded {
    ($(#[$attribute:meta])* $visibility:vis $name:ident, $min:literal..=$max:literal) => {
        $(#[$attribute])*
        #[doc = concat!("\n\nFrom ", $min, " to ", $max, ".")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, ::serde::Serialize)]
        #[serde(transparent)]
        $visibility struct $name(u32);

        impl $name {
            /// Checks the bounds.
            pub fn new(value: u32) -> Result<Self, $crate::base::decode::InvalidValue> {
                Self::checked(value.into())
            }

            /// The number itself.
            pub fn get(self) -> u32 {
                self.0
            }

            /// A number that is checked when the crate is compiled.
            #[allow(dead_code, reason = "not every type has a constant")]
            pub(crate) const fn constant<const VALUE: u32>() -> Self {
                const { assert!(matches!(VALUE, $min..=$max)) };
                Self(VALUE)
            }

            fn checked(value: i64) -> Result<Self, $crate::base::decode::InvalidValue> {
                match u32::try_from(value) {
                    Ok(value @ $min..=$max) => Ok(Self(value)),
                    _ => Err($crate::base::decode::InvalidValue::out_of_range(value, $min, $max)),
                }
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = $crate::base::decode::InvalidValue;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                match text.parse() {
                    Ok(value) => Self::checked(value),
                    Err(_) => Err(Self::Err::not_a(text, "a whole number", "write digits only")),
                }
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                ::std::fmt::Display::fmt(&self.0, f)
            }
        }

        impl $crate::base::decode::Decode for $name {
            const OUTLINE: $crate::base::decode::Outline = $crate::base::decode::Outline::Plain;

            fn decode(
                node: &$crate::base::yaml::Node,
                at: &$crate::base::yaml::At<'_>,
                decoder: &mut $crate::base::decode::Decoder,
            ) -> Option<Self> {
                let value = decoder.integer(node, at)?;
                decoder.accept(Self::checked(value), node, at)
            }

            fn placeholder(_: &str) -> Self {
                Self($min)
            }
        }

        $crate::base::decode::deserialize_by_decoding!($name);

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
