//! Pins the charts of a request file to version and digest. This module decides and edits, and
//! fetches nothing.
//!
//! With the `registry` feature, `registry::Registry::pin` does it all in one call. With a client of
//! your own, answer each of [`Pinning::queries`], and then call [`Pinning::finish`].
//!
//! # Examples
//!
//! ```
//! use gpu_pool_composer::Source;
//! use gpu_pool_composer::pin::{PinOptions, Pinning, ResolvedChart};
//!
//! let source = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
//! let pinning = Pinning::new(&source, &PinOptions::default())?;
//! assert_eq!(pinning.queries()[0].version, Some("0.8.0".parse()?));
//!
//! // This is where your client asks the registry.
//! let digest = format!("sha256:{}", "a".repeat(64));
//! let answer = ResolvedChart::new("0.8.0".parse()?, digest.parse()?, "0.8.0".into());
//!
//! let pinned = pinning.finish(&[answer])?;
//! assert!(pinned.text().contains(&format!("digest: {digest}")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chart_block;
mod edit;
mod options;
mod pinned;
mod pinning;
mod query;

pub(crate) use edit::{Setting, write_settings};
pub use options::PinOptions;
pub use pinned::Pinned;
pub use pinning::Pinning;
pub(crate) use query::check_declared;
pub use query::{ChartQuery, ResolvedChart};
