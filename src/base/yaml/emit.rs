//! Writes YAML and JSON whose text stays text for kubectl, Helm, kustomize and YAML 1.1 or 1.2
//! libraries.

use std::fmt::{self, Display, Write as _};

use serde::ser::{self, Impossible, Serialize};

use super::scalar::is_safe_bare;

/// One YAML document in block style, ending in a newline.
pub(crate) fn to_yaml(value: &impl Serialize) -> String {
    let mut out = String::new();
    write_yaml(&mut out, value);
    out
}

pub(crate) fn to_yaml_documents<T: Serialize>(documents: &[T]) -> String {
    let mut out = String::with_capacity(documents.len() * 1024);
    for (index, document) in documents.iter().enumerate() {
        if index > 0 {
            out.push_str("---\n");
        }
        write_yaml(&mut out, document);
    }
    out
}

fn write_yaml(out: &mut String, value: &impl Serialize) {
    // The only errors are shapes, such as byte strings, that no type of this crate has.
    let written = value.serialize(Emitter {
        out,
        indent: 0,
        after: After::Nothing,
    });
    debug_assert!(written.is_ok());
}

/// A value of this crate's as JSON. That cannot fail, since every map here has text for its keys.
pub(crate) fn to_value(value: &impl Serialize) -> serde_json::Value {
    serde_json::to_value(value).unwrap_or_default()
}

/// Indented JSON that is valid YAML as well, ending in a newline.
pub(crate) fn to_json(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).unwrap_or_default();
    let mut out = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        if c != '\n' && needs_escape(c) {
            push_escape(&mut out, c);
        } else {
            out.push(c);
        }
    }
    out + "\n"
}

/// Characters that YAML forbids in a file, or reads as line breaks.
fn needs_escape(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}'
        )
}

fn push_escape(out: &mut String, c: char) {
    let _ = write!(out, "\\u{:04X}", u32::from(c));
}

pub(super) fn push_quoted(out: &mut String, text: &str) {
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            _ if needs_escape(c) => push_escape(out, c),
            _ => out.push(c),
        }
    }
    out.push('"');
}

pub(super) fn push_text(out: &mut String, text: &str) {
    if is_safe_bare(text) {
        out.push_str(text)
    } else {
        push_quoted(out, text)
    }
}

/// Whether a `|` block gives this text back without indentation or chomping indicators.
fn suits_literal_block(text: &str) -> bool {
    text.ends_with('\n')
        && !text.ends_with("\n\n")
        && !text.starts_with([' ', '\n'])
        && !text.contains(" \n")
        && !text.contains(|c| c != '\n' && needs_escape(c))
}

fn push_indent(out: &mut String, levels: usize) {
    for _ in 0..levels {
        out.push_str("  ");
    }
}

/// What already stands on the line.
#[derive(Clone, Copy, PartialEq)]
enum After {
    Nothing,
    Key,
    Dash,
    /// The value is itself a key.
    Indent,
}

struct Emitter<'a> {
    out: &'a mut String,
    /// The level of this value's keys, should it be a map.
    indent: usize,
    after: After,
}

impl<'a> Emitter<'a> {
    fn scalar(self, write: impl FnOnce(&mut String)) -> fmt::Result {
        if self.after == After::Key {
            self.out.push(' ');
        }
        write(self.out);
        self.out.push(if self.after == After::Indent {
            ':'
        } else {
            '\n'
        });
        Ok(())
    }

    fn display(self, value: impl Display) -> fmt::Result {
        self.scalar(|out| _ = write!(out, "{value}"))
    }

    fn block(self, if_empty: &'static str) -> Result<Block<'a>, fmt::Error> {
        Ok(Block {
            emitter: self,
            if_empty: Some(if_empty),
        })
    }
}

struct Block<'a> {
    emitter: Emitter<'a>,
    /// What to write at the end, until the first entry comes.
    if_empty: Option<&'static str>,
}

impl Block<'_> {
    fn start_line(&mut self, indent: usize) {
        match (self.if_empty.take(), self.emitter.after) {
            (Some(_), After::Dash) => return,
            (Some(_), After::Key) => self.emitter.out.push('\n'),
            _ => {}
        }
        push_indent(self.emitter.out, indent);
    }

    fn child(&mut self, indent: usize, after: After) -> Emitter<'_> {
        Emitter {
            out: self.emitter.out,
            indent,
            after,
        }
    }

    fn finish(self) -> fmt::Result {
        self.if_empty
            .map_or(Ok(()), |empty| self.emitter.display(empty))
    }
}

macro_rules! displayed {
    ($($method:ident: $type:ty),*) => {$(
        fn $method(self, value: $type) -> fmt::Result {
            self.display(value)
        }
    )*};
}

macro_rules! unsupported {
    ($($method:ident($($type:ty),*) -> $result:ty;)*) => {$(
        fn $method(self, $(_: $type),*) -> Result<$result, fmt::Error> {
            Err(fmt::Error)
        }
    )*};
}

type Never = Impossible<(), fmt::Error>;

impl<'a> ser::Serializer for Emitter<'a> {
    type Ok = ();
    type Error = fmt::Error;
    type SerializeSeq = Block<'a>;
    type SerializeMap = Block<'a>;
    type SerializeStruct = Block<'a>;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeStructVariant = Never;

    displayed!(serialize_bool: bool);
    displayed!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64);
    displayed!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64);

    unsupported! {
        serialize_char(char) -> ();
        serialize_f32(f32) -> ();
        serialize_bytes(&[u8]) -> ();
        serialize_unit_struct(&'static str) -> ();
        serialize_tuple(usize) -> Never;
        serialize_tuple_struct(&'static str, usize) -> Never;
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> Never;
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> Never;
    }

    fn serialize_f64(self, value: f64) -> fmt::Result {
        // YAML 1.1 wants a dot in every float, and `Display` never uses an exponent.
        self.display(format_args!(
            "{value}{}",
            if value.fract() == 0.0 { ".0" } else { "" }
        ))
    }

    fn serialize_str(self, text: &str) -> fmt::Result {
        if self.after != After::Key || !suits_literal_block(text) {
            return self.scalar(|out| push_text(out, text));
        }
        self.out.push_str(" |\n");
        for line in text.split_inclusive('\n') {
            push_indent(self.out, if line == "\n" { 0 } else { self.indent });
            self.out.push_str(line);
        }
        Ok(())
    }

    fn serialize_none(self) -> fmt::Result {
        self.display("null")
    }

    fn serialize_unit(self) -> fmt::Result {
        self.serialize_none()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> fmt::Result {
        value.serialize(self)
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> fmt::Result {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> fmt::Result {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        _: &str,
        _: &T,
    ) -> fmt::Result {
        Err(fmt::Error)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Block<'a>, fmt::Error> {
        self.block("[]")
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Block<'a>, fmt::Error> {
        self.block("{}")
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Block<'a>, fmt::Error> {
        self.block("{}")
    }
}

impl ser::SerializeSeq for Block<'_> {
    type Ok = ();
    type Error = fmt::Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> fmt::Result {
        // Dashes line up with their key, as kubectl writes them.
        let indent = self
            .emitter
            .indent
            .saturating_sub(usize::from(self.emitter.after == After::Key));
        self.start_line(indent);
        self.emitter.out.push_str("- ");
        item.serialize(self.child(indent + 1, After::Dash))
    }

    fn end(self) -> fmt::Result {
        self.finish()
    }
}

impl ser::SerializeMap for Block<'_> {
    type Ok = ();
    type Error = fmt::Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> fmt::Result {
        self.start_line(self.emitter.indent);
        key.serialize(self.child(0, After::Indent))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> fmt::Result {
        value.serialize(self.child(self.emitter.indent + 1, After::Key))
    }

    fn end(self) -> fmt::Result {
        self.finish()
    }
}

impl ser::SerializeStruct for Block<'_> {
    type Ok = ();
    type Error = fmt::Error;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        key: &'static str,
        value: &T,
    ) -> fmt::Result {
        ser::SerializeMap::serialize_entry(self, key, value)
    }

    fn end(self) -> fmt::Result {
        self.finish()
    }
}
