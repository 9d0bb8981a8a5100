//! One field of a view.

use std::marker::PhantomData;

use crate::base::decode::{Decode, Decoder, Dialect, Optional, sound_value};
use crate::base::yaml::{At, Node};

/// A field that should hold a `T`. It knows its own path, so a finding can point at it.
pub(crate) struct Property<'a, T> {
    node: Option<&'a Node>,
    path: &'static str,
    expected: PhantomData<T>,
}

impl Node {
    pub(crate) fn property<T>(&self, path: &'static str) -> Property<'_, T> {
        Property {
            node: self.at(path),
            path,
            expected: PhantomData,
        }
    }
}

impl<'a, T> Property<'a, T> {
    pub fn path(&self) -> &'static str {
        self.path
    }

    pub fn at(&self) -> At<'static> {
        At::Start(self.path)
    }

    /// The field as it was written, unless it is absent or null.
    pub fn node(&self) -> Option<&'a Node> {
        self.node
    }

    pub fn is_set(&self) -> bool {
        self.node.is_some()
    }

    /// A scalar as it was written, whether or not it is a sound `T`.
    pub fn text(&self) -> Option<&'a str> {
        self.node?.text()
    }

    /// The text of a field in which an empty string means that it is not set.
    pub fn non_empty(self) -> Option<&'a str> {
        self.unless_empty().text()
    }

    /// Such a field itself.
    pub fn unless_empty(self) -> Self {
        Self {
            node: self.node.filter(|node| node.text() != Some("")),
            ..self
        }
    }

    pub fn is_variable(&self, dialect: &Dialect) -> bool {
        self.node.is_some_and(|node| dialect.is_variable(node))
    }
}

impl<T: Decode> Property<'_, T> {
    /// The value, if it is set and sound. A fault is not reported.
    pub fn value(&self) -> Option<T> {
        sound_value(self.node?)
    }

    /// The value, if it is set and sound. A fault goes into the decoder's report.
    pub fn check(&self, decoder: &mut Decoder) -> Option<T> {
        decoder.decode(self.node?, &self.at())
    }

    /// The value for a request, which leaves out what applies anyway.
    pub fn unless_default(&self, default: &str) -> Optional<T>
    where
        T: AsRef<str>,
    {
        Optional::unless_default(self.value(), default)
    }
}

impl Property<'_, bool> {
    pub fn is_on(&self) -> bool {
        self.node.is_some_and(Node::is_true)
    }
}
