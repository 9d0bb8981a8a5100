//! The library's arguments and results as JSON, for callers in other languages.

mod schema;
pub mod wire;

pub use schema::api_schema;
