//! The library's arguments and results as JSON, for callers in other languages.

mod schema;
mod tools;
pub mod wire;

pub use schema::api_schema;
pub use tools::{ToolSchema, tool_schemas};
