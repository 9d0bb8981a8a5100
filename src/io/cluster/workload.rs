//! The connection to a workload cluster, which may be made only when a call has found that.

use std::fmt::Display;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::api::Api;
use crate::live::{FoundCluster, WorkloadAccess};

/// The error is why there is no connection.
pub(super) type Connected = Result<Api, String>;

#[derive(Clone)]
pub(super) enum WorkloadConnection {
    Made(Api),
    OnDemand(Arc<dyn Fn(FoundCluster) -> BoxFuture<'static, Connected> + Send + Sync>),
}

impl WorkloadConnection {
    pub fn on_demand<F, E>(connect: impl Fn(FoundCluster) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<kube::Client, E>> + Send + 'static,
        E: Display,
    {
        Self::OnDemand(Arc::new(move |cluster| {
            connect(cluster)
                .map(|client| client.map(Api).map_err(|why| why.to_string()))
                .boxed()
        }))
    }

    pub fn access(&self) -> WorkloadAccess {
        match self {
            Self::Made(_) => WorkloadAccess::Connected,
            Self::OnDemand(_) => WorkloadAccess::OnDemand,
        }
    }

    /// `None` while the run has no use for it.
    pub async fn open(&self, found: Option<FoundCluster>) -> Option<Connected> {
        match self {
            Self::Made(api) => Some(Ok(api.clone())),
            Self::OnDemand(connect) => Some(connect(found?).await),
        }
    }
}
