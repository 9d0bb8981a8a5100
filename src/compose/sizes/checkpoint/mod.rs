//! Reads what a model needs from its own files, as Hugging Face lays them out.

mod architecture;
mod config;
mod file;
mod kv_cache;
mod layers;
mod precision;
mod reader;
mod weights;

pub(super) use architecture::Architecture;
pub use file::ModelFile;
pub(super) use reader::Checkpoint;
pub(super) use weights::Weights;
