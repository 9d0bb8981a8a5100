//! Composes the pinned Flux `OCIRepository` and `HelmRelease` of a GPU node pool, and refuses
//! whatever would give a broken pool.
//!
//! A *pool* is one release of Giant Swarm's `gpu-node-pool` chart. A [*request*](request::Request)
//! describes one cluster, its pools, and their *companions*: the GPU operator and model serving.
//! Whatever is wrong comes back as [`Findings`], all at once and before anything is written.
//!
//! ```
//! use gpu_pool_composer::contract::Accelerator;
//! use gpu_pool_composer::request::{Chart, Cluster, Pool, Request};
//!
//! let cluster = Cluster::new(
//!     "wc1".parse()?,             // The cluster's name.
//!     "acme".parse()?,            // Its organization.
//!     "acme.example.io".parse()?, // The installation's base domain.
//!     "gazelle".parse()?,         // The management cluster.
//!     "1.34.10".parse()?,         // The control plane's version.
//! );
//! let image = "flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs".parse()?;
//! let pool = Pool::new("gpu-l40s".parse()?, image, Chart::new("0.8.0".parse()?))
//!     .with_accelerator(Accelerator::L40s);
//!
//! let composition = Request::new(cluster).with_pool(pool).compose()?;
//! assert!(composition.to_yaml().contains("releaseName: wc1-gpu-l40s"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Where to start
//!
//! | To | Use |
//! |---|---|
//! | Stand in for cluster-manager's node pool tools | [`live::create_node_pool`], [`tool_schemas`] |
//! | Find the size that serves a model, and its price | [`sizes::find_sizes`] |
//! | Compose typed input | [`request::Request::compose`] |
//! | Compose request files | [`compose()`] |
//! | Write for GitOps, Argo CD, Terraform, Pulumi or Crossplane | [`Composition`] |
//! | Check requests, manifests or values | [`check()`], [`contract::check_values`] |
//! | See what a change does to nodes | [`plan::plan`] |
//! | Take that from the charts themselves | [`plan::render_jobs`] |
//! | Move pools to a new image or chart | [`upgrade`], [`live::plan_upgrade`] |
//! | Check or plan overlays and variables | [`repository::Repository`] |
//! | Turn manifests into a request | [`import()`] |
//! | Pin charts by digest | [`pin`] |
//! | Work on a live management cluster | [`live`] |
//! | Reconcile a Crossplane composite | [`live::reconcile_composite`] |
//! | Add a pool to a Vultr cluster | [`vultr::add_pool`] |
//! | Drive a form, or generate types | [`request::request_schema`], [`api_schema`] |
//!
//! # Features
//!
//! By default the crate is pure: it does no I/O, and builds for WebAssembly. With
//! `default-features = false`, only the library that composes requests is compiled.
//!
//! - `gitops`, a default, adds what works on the files of a repository: `check`, `plan`, `import`,
//!   `upgrade`, `repository` and folders.
//! - `live`, a default, adds the module `live`.
//! - `registry` adds the module `registry`, which resolves charts in an OCI registry. It uses the
//!   system's TLS library.
//! - `kube` adds the module `cluster`, which reads and writes a management cluster. It picks
//!   OpenSSL, and the oldest Kubernetes version of k8s-openapi.
//! - `kube-client` adds the same module and picks neither. It is for a program that has its own
//!   `v1_*` feature of k8s-openapi, and its own TLS feature of kube.
//! - `cli` builds the `gpu-pool` command.
#![deny(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::unreachable
)]
// The lower layers have helpers that only the upper ones call. The default build finds dead code.
#![cfg_attr(not(feature = "live"), allow(dead_code, unused_imports))]

// A layer uses only those above it in this list. The empty lines keep rustfmt from sorting it.
mod base;

mod model;

mod rules;

mod compose;

#[cfg(feature = "gitops")]
mod gitops;

#[cfg(feature = "live")]
pub mod live;

#[cfg(feature = "live")]
mod api;

mod io;

#[doc(hidden)]
pub mod internal;

#[cfg(feature = "live")]
pub use api::{ToolSchema, api_schema, tool_schemas};
pub use base::decode::InvalidValue;
pub use base::findings::{About, Code, Finding, Findings, NamedClaim, Remedy, Severity};
pub use base::yaml::Source;
pub use compose::formats::{Format, PulumiProject, Rendered};
pub use compose::{ComposeOptions, Composition, compose, compose_with, objects, pin, sizes};
#[cfg(feature = "gitops")]
pub use gitops::folder::FolderUpdate;
#[cfg(feature = "gitops")]
pub use gitops::import::{ImportOptions, Imported, import};
#[cfg(feature = "gitops")]
pub use gitops::review::{Checked, Verdict, check};
#[cfg(feature = "gitops")]
pub use gitops::{plan, repository, upgrade};
#[cfg(feature = "kube-client")]
pub use io::cluster;
#[cfg(feature = "registry")]
pub use io::registry;
pub use model::{contract, names, request, vultr};
pub use rules::disclosure::Excerpt;

/// Runs the README's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

/// Runs the programs of the Rust guide as tests.
#[cfg(all(doctest, feature = "gitops"))]
#[doc = include_str!("../docs/rust.md")]
struct Guide;
