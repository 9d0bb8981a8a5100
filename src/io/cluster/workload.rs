//! The connection to a workload cluster, which may be made only when a call has found that.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::api::Api;
use super::connect;
use crate::base::findings::list;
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

    /// Each client is made once, since that may run a login plugin.
    pub fn by_pattern(kubeconfig: Option<&Path>, context: Option<&str>) -> Self {
        let (kubeconfig, context) = (kubeconfig.map(Path::to_owned), context.map(String::from));
        let made = Arc::new(Mutex::new(BTreeMap::<_, kube::Client>::new()));
        Self::on_demand(move |cluster| {
            let filled = |pattern: &str| {
                let named = pattern.replace("{cluster}", cluster.name.as_str());
                named.replace("{namespace}", &cluster.namespace)
            };
            let file = kubeconfig.as_ref();
            let file = file.map(|it| it.to_str().map_or(it.clone(), |it| filled(it).into()));
            let (key, made) = ((file, context.as_deref().map(filled)), Arc::clone(&made));
            async move {
                if let Some(client) = made.lock().ok().and_then(|it| it.get(&key).cloned()) {
                    return Ok(client);
                }
                let client = connect::client(key.0.as_deref(), key.1.as_deref()).await;
                let client = client.map_err(|why| list(why.iter().map(|it| &it.message)))?;
                if let Ok(mut made) = made.lock() {
                    made.insert(key, client.clone());
                }
                Ok::<_, String>(client)
            }
        })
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
