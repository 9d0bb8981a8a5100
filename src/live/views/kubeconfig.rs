//! The kubeconfig that Cluster API keeps for a cluster. This view never touches its `users`.

use crate::base::yaml::{Node, parse_last};
use crate::rules::manifest::SecretView;
use crate::rules::manifest::from_base64;

pub(crate) struct KubeconfigView(Node);

impl KubeconfigView {
    /// The key of the Secret that holds the kubeconfig.
    pub const KEY: &str = "value";

    pub fn in_secret(secret: &SecretView) -> Option<Self> {
        parse_last(&secret.content(Self::KEY)?.text).map(Self)
    }

    pub fn server(&self) -> Option<&str> {
        self.cluster()?.text_at("cluster.server")
    }

    /// The cluster's CA, in PEM.
    pub fn certificate_authority(&self) -> Option<String> {
        from_base64(
            self.cluster()?
                .text_at("cluster.certificate-authority-data")?,
        )
    }

    /// The current context's cluster, or else the first.
    fn cluster(&self) -> Option<&Node> {
        self.current_cluster().or(self.0.at("clusters[0]"))
    }

    fn current_cluster(&self) -> Option<&Node> {
        let context = self.named("contexts", self.0.text_at("current-context")?)?;
        self.named("clusters", context.text_at("context.cluster")?)
    }

    fn named(&self, list: &'static str, name: &str) -> Option<&Node> {
        self.0
            .items_at(list)
            .iter()
            .find(|entry| entry.text_at("name") == Some(name))
    }
}
