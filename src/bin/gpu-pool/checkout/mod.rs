//! Reads a state of a repository from the disk or from a commit.

mod commit;
mod places;
mod reader;
mod states;

pub use reader::IGNORE_FILE;
pub use states::{read, read_as_given, read_since, read_two, read_what_is_applied, request_files};
