//! The files of a model's folder.

use std::fmt;

pub(super) const CONFIG: &str = "config.json";
/// Older checkpoints from NVIDIA's ModelOpt keep their quantisation here.
pub(super) const QUANTIZATION: &str = "hf_quant_config.json";
pub(super) const INDEX: &str = ".safetensors.index.json";
pub(super) const SAFETENSORS: &str = ".safetensors";
/// A repository often has the same weights in several of these. The first one that it has counts.
pub(super) const OTHER_FORMATS: [&str; 8] = [
    ".bin", ".pt", ".pth", ".gguf", ".ckpt", ".h5", ".msgpack", ".onnx",
];

/// The largest index or header that is read.
pub(super) const MOST_JSON_BYTES: u64 = 64 << 20;
/// Git LFS leaves a pointer of at most this size in the place of a file that it has not fetched.
const MOST_POINTER_BYTES: u64 = 1024;

/// One file of a model's folder: its name, its size and its first bytes.
///
/// The library reads no files itself, and needs no weights.
/// [`bytes_to_read`](Self::bytes_to_read) says how much of each file to give it.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::contract::Prices;
/// use gpu_pool_composer::sizes::{ModelFile, SizeQuery, find_sizes};
///
/// let mut query = SizeQuery::default();
/// for name in ["config.json", "model.safetensors.index.json"] {
///     let content = std::fs::read(format!("fixtures/models/chat-8b/{name}"))?;
///     query.model_files.push(ModelFile::new(name, content));
/// }
/// let found = find_sizes(&query, &[], &Prices::default())?;
/// assert_eq!(found.preset_fit.presets[0].instance_type.as_deref(), Some("g6e.xlarge"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct ModelFile {
    pub(super) name: String,
    pub(super) size: u64,
    pub(super) content: Vec<u8>,
}

impl ModelFile {
    /// A file with its whole content. The name may be a path.
    pub fn new(name: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        let content = content.into();
        Self {
            name: name.into(),
            size: content.len() as u64,
            content,
        }
    }

    /// Says that the content is only the start of a file of this many bytes.
    #[must_use]
    pub fn with_size(mut self, size: u64) -> Self {
        self.size = size;
        self
    }

    /// How many of a file's first bytes are looked at, given those that you have read so far.
    ///
    /// Ask with none, read that much, and ask once more: a safetensors file begins with the length
    /// of its header. A file that does not count gives 0.
    pub fn bytes_to_read(name: &str, start: &[u8]) -> u64 {
        let name = base_name(name);
        if name.starts_with('.') {
            0
        } else if name == CONFIG || name == QUANTIZATION || name.ends_with(INDEX) {
            MOST_JSON_BYTES
        } else if name.ends_with(SAFETENSORS) {
            header_end(start).map_or(MOST_POINTER_BYTES, |end| end as u64)
        } else if OTHER_FORMATS.iter().any(|ending| name.ends_with(ending)) {
            MOST_POINTER_BYTES
        } else {
            0
        }
    }

    pub(super) fn base_name(&self) -> String {
        base_name(&self.name)
    }

    /// Its path up to its own name.
    pub(super) fn folder(&self) -> &str {
        self.name.trim_end_matches(|c| c != '/' && c != '\\')
    }

    /// The JSON that describes the tensors of a safetensors file.
    pub(super) fn header(&self) -> Option<&[u8]> {
        self.content.get(8..header_end(&self.content)?)
    }

    /// The size of the real file, if this is Git LFS's pointer to one.
    pub(super) fn size_in_pointer(&self) -> Option<u64> {
        let text = std::str::from_utf8(&self.content).ok()?;
        let mut lines = text.strip_prefix("version https://git-lfs")?.lines();
        lines.find_map(|line| line.strip_prefix("size ")?.parse().ok())
    }
}

/// In lower case, since Windows and macOS take either.
fn base_name(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.to_ascii_lowercase()
}

fn header_end(start: &[u8]) -> Option<usize> {
    let length = u64::from_le_bytes(*start.first_chunk()?);
    (length <= MOST_JSON_BYTES).then(|| 8 + length as usize)
}

impl fmt::Debug for ModelFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelFile")
            .field("name", &self.name)
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}
