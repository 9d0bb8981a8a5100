//! A file's name and decoded content.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::characters::{refuse_control_characters, refuse_in_json};
use super::parse::parse_each;
use super::readers::{refuse_ambiguity, refuse_lost_documents};
use super::{Node, ParseError, ParseErrorKind, Span};

/// A file's name and content, as YAML or JSON in UTF-8, or in UTF-16 with a byte order mark.
///
/// The library reads no files itself. Findings carry the name, and with an empty name they have no
/// position.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::Source;
///
/// let path = "fixtures/requests/minimal.yaml";
/// let source = Source::new(path, std::fs::read(path)?);
/// assert_eq!(source.name(), path);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone)]
pub struct Source {
    name: Arc<str>,
    text: Result<Arc<str>, ParseError>,
    /// The content as it came, kept only if it could not be decoded.
    undecoded: Option<Arc<[u8]>>,
    encoding: &'static Encoding,
    has_byte_order_mark: bool,
    discovered: bool,
}

impl Source {
    /// The largest content that is read. A caller need not load more than one byte beyond it.
    pub const MAX_BYTES: usize = 16 << 20;

    /// Takes a file that the user named. Undecodable content becomes a finding when the source is
    /// used.
    pub fn new(name: impl AsRef<str>, content: impl AsRef<[u8]>) -> Self {
        let content = content.as_ref();
        let (decoded, encoding, is_malformed) = UTF_8.decode(content);
        let text = if content.len() > Self::MAX_BYTES {
            Err(too_large())
        } else {
            whole_text(&decoded, is_malformed, encoding)
        };
        Self {
            name: name.as_ref().into(),
            undecoded: text.is_err().then(|| content.into()),
            text,
            encoding,
            has_byte_order_mark: Encoding::for_bom(content).is_some(),
            discovered: false,
        }
    }

    /// Stands for a named file of more than [`MAX_BYTES`](Self::MAX_BYTES) that was not read.
    pub(crate) fn too_large(name: &str) -> Self {
        Self {
            text: Err(too_large()),
            // Like any content with a NUL, it may say anything.
            ..Self::new(name, [0])
        }
    }

    /// Marks a file that was found by searching a folder, so that unrelated content in it is no
    /// error.
    #[must_use]
    pub fn discovered(mut self) -> Self {
        self.discovered = true;
        self
    }

    /// The name that findings carry.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn is_discovered(&self) -> bool {
        self.discovered
    }

    /// The decoded content. It is empty if the file could not be decoded.
    pub(crate) fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    /// The content as it came.
    pub(crate) fn bytes(&self) -> Cow<'_, [u8]> {
        match &self.undecoded {
            Some(bytes) => Cow::Borrowed(bytes),
            None if self.has_byte_order_mark => self.encode(self.text()).into(),
            None => Cow::Borrowed(self.text().as_bytes()),
        }
    }

    /// Text in which to look for words. A byte that cannot be decoded reads as U+FFFD.
    pub(crate) fn searchable_text(&self) -> Cow<'_, str> {
        match &self.undecoded {
            Some(bytes) => UTF_8.decode(bytes).0,
            None => self.text().into(),
        }
    }

    /// The same, for a reader that skips parts of a file and looks for U+FFFD in the others. It is
    /// still an error if the file is too large, or has NULs and so is no text.
    pub(crate) fn lossy_text(&self, file: usize) -> Result<Cow<'_, str>, ParseError> {
        let text = self.searchable_text();
        match self.decoded(file) {
            Err(error) if error.kind == ParseErrorKind::Limit || text.contains('\0') => Err(error),
            _ => Ok(text),
        }
    }

    /// Whether `says` holds for the text, or may hold. NULs can hide any word, as they do in UTF-16
    /// without a byte order mark.
    pub(crate) fn may_say(&self, says: impl FnOnce(&str) -> bool) -> bool {
        let text = self.searchable_text();
        text.contains('\0') || says(&text)
    }

    /// The non-empty documents, with spans that name this source as number `file`.
    pub(crate) fn documents(&self, file: usize) -> Result<Vec<Node>, ParseError> {
        let mut documents = Vec::new();
        self.each_document(file, &mut |document| documents.push(document))?;
        Ok(documents)
    }

    /// Hands over the same documents one at a time, up to an error.
    pub(crate) fn each_document(
        &self,
        file: usize,
        take: &mut dyn FnMut(Node),
    ) -> Result<(), ParseError> {
        let start = Span::of_file(file);
        parse_each(self.decoded(file)?, start, take).map_err(|mut error| {
            error.span.file = start.file;
            error
        })
    }

    /// The decoded content, or an error that names this source as number `file`.
    pub(crate) fn decoded(&self, file: usize) -> Result<&str, ParseError> {
        self.text.as_deref().map_err(|error| {
            let mut error = error.clone();
            error.span.file = Span::of_file(file).file;
            error
        })
    }

    /// Why kubectl or Flux would not read this source, although it parses. A request need not
    /// pass, since only this library reads it.
    pub(crate) fn control_character(&self, file: usize) -> Option<ParseError> {
        // Flux reads the JSON in a repository as YAML.
        let checked = if !self.discovered && self.text().trim_start().starts_with('{') {
            refuse_in_json(self.text())
        } else {
            refuse_control_characters(self.text())
        };
        let mut error = checked.err()?;
        error.span.file = Span::of_file(file).file;
        Some(error)
    }

    /// Why Flux would read something other than `documents` from this manifest.
    pub(crate) fn misreading(&self, file: usize, documents: &[Node]) -> Option<ParseError> {
        let checked = refuse_lost_documents(self.text(), self.encoding == UTF_8, documents)
            .and_then(|()| refuse_ambiguity(self.text(), documents));
        let mut error = checked.err()?;
        error.span.file = Span::of_file(file).file;
        Some(error)
    }

    /// Encodes edited text the way this source was saved.
    pub(crate) fn encode(&self, text: &str) -> Vec<u8> {
        let units = || std::iter::once(0xFEFF).chain(text.encode_utf16());
        match self.encoding {
            encoding if encoding == UTF_16LE => units().flat_map(u16::to_le_bytes).collect(),
            encoding if encoding == UTF_16BE => units().flat_map(u16::to_be_bytes).collect(),
            _ if self.has_byte_order_mark => format!("\u{FEFF}{text}").into(),
            _ => text.into(),
        }
    }
}

impl Span {
    /// The name of the file that this place lies in, if it has one.
    pub(crate) fn file_name(self, sources: &[Source]) -> Option<&str> {
        let name = sources.get(self.file as usize)?.name();
        (!name.is_empty()).then_some(name)
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

fn too_large() -> ParseError {
    ParseError::limit("the file is larger than 16 MiB", Span::default())
}

fn whole_text(
    text: &str,
    is_malformed: bool,
    encoding: &'static Encoding,
) -> Result<Arc<str>, ParseError> {
    let before = |mark| text.split(mark).next().unwrap_or_default().as_bytes();
    if is_malformed {
        let what = if encoding == UTF_8 {
            "a byte that is not UTF-8"
        } else {
            "broken UTF-16"
        };
        return Err(ParseError::encoding(
            what,
            before(char::REPLACEMENT_CHARACTER),
        ));
    }
    // The YAML scanner takes a NUL for the end of the file and would drop the rest.
    if text.contains('\0') {
        return Err(ParseError::encoding("a NUL byte", before('\0')));
    }
    Ok(text.into())
}
