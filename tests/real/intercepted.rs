//! A real API server whose requests and answers a test can change.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use tempfile::TempDir;

use crate::command::isolated;
use crate::proxy::{Message, Proxy};
use crate::rig::{state, text};

/// The API server behind a proxy. `handle` gets each request, and the address to forward it to.
pub struct Intercepted {
    plain: Child,
    pub proxy: Proxy,
    folder: TempDir,
}

impl Intercepted {
    pub fn start(handle: impl Fn(&Message, &str) -> Message + Send + Sync + 'static) -> Self {
        Self::before("rig", handle)
    }

    pub fn before(
        context: &str,
        handle: impl Fn(&Message, &str) -> Message + Send + Sync + 'static,
    ) -> Self {
        let mut plain = isolated("kubectl")
            .args([
                "--kubeconfig",
                &state("kubeconfig"),
                "--context",
                context,
                "proxy",
                "--port=0",
            ])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(plain.stdout.take().unwrap()).lines();
        let banner = lines.next().unwrap().unwrap();
        let address = banner.rsplit(' ').next().unwrap().to_owned();
        let proxy = Proxy::start(move |request| {
            let mut answer = handle(request, &address);
            answer.head += "Connection: close\r\n";
            Some(answer)
        });
        let folder = TempDir::new().unwrap();
        std::fs::write(
            folder.path().join("kubeconfig"),
            proxy.kubeconfig().to_string(),
        )
        .unwrap();
        Self {
            plain,
            proxy,
            folder,
        }
    }

    pub fn kubeconfig(&self) -> String {
        text(&self.folder.path().join("kubeconfig")).into()
    }
}

impl Drop for Intercepted {
    fn drop(&mut self) {
        let _ = (self.plain.kill(), self.plain.wait());
    }
}

pub fn is_write(request: &Message) -> bool {
    let is_trial = request.line().contains("dryRun")
        || String::from_utf8_lossy(&request.body).contains("\"dryRun\"");
    !request.line().starts_with("GET") && !is_trial
}

/// A server that does not serve the list of HelmReleases.
pub fn without_the_list_of_releases() -> Intercepted {
    Intercepted::start(|request, address| {
        let path = request.line().split([' ', '?']).nth(1).unwrap();
        match request.line().starts_with("GET") && path.ends_with("/helmreleases") {
            true => Message::answer("404 Not Found", "", "404 page not found\n"),
            false => request.forward(address),
        }
    })
}

/// A server that gets each HelmRelease with a field that its CRD lacks, as one of an older Flux would.
pub fn lacking_a_field() -> Intercepted {
    Intercepted::start(|request, address| {
        let mut request = request.clone();
        if request.line().starts_with("POST") && request.line().contains("/helmreleases") {
            let mut release: serde_json::Value = serde_json::from_slice(&request.body).unwrap();
            release["spec"]["ofANewerFlux"] = true.into();
            let body = release.to_string().into_bytes();
            let [old, new] = [&request.body, &body].map(|it| format!("ength: {}\r", it.len()));
            (request.head, request.body) = (request.head.replace(&old, &new), body);
        }
        request.forward(address)
    })
}
