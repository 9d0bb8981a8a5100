//! Moves the pools in request files to their cluster's current image, to a newer chart, or both.
//! This module decides and edits, and fetches nothing.
//!
//! [`live::plan_upgrade`](crate::live::plan_upgrade) does the same on a live cluster.
//!
//! # Examples
//!
//! ```
//! use gpu_pool_composer::Source;
//! use gpu_pool_composer::plan::plan;
//! use gpu_pool_composer::upgrade::{CurrentImage, FileUpgrade, UpgradeOptions};
//!
//! let old = [Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?)];
//! let mut options = UpgradeOptions::default();
//! options.image = true;
//! let upgrade = FileUpgrade::new(&old, &options)?;
//! assert_eq!(upgrade.clusters()[0].name().as_str(), "wc1");
//!
//! // `live::current_images` reads this from the cluster.
//! let image = "flatcar-stable-4593.2.5-kube-1.35.1-tooling-1.33.1-gs".parse()?;
//! let current = CurrentImage::new(image, Some("1.35.1".parse()?));
//! let new = [Source::new("wc1.yaml", &upgrade.finish(&[current], &[])?.contents[0])];
//!
//! assert!(options.objections_to(&plan(&old, &new)?).has_errors());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod edits;
mod files;
mod image;
mod options;

pub use files::{FileUpgrade, Upgraded};
pub use image::CurrentImage;
pub use options::UpgradeOptions;
pub(crate) use options::{Unmatched, chart_query};
