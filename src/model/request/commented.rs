//! A request as a file to start from, with a comment on each key that a newcomer changes first.

use super::Request;
use crate::base::findings::printable;
use crate::base::yaml::{Span, parse};

/// Each comment goes above the line of its key.
const COMMENTS: [(&str, &str); 9] = [
    ("cluster", "The cluster that the nodes join."),
    (
        "cluster.controlPlaneVersion",
        "No pool may be newer than this.",
    ),
    (
        "cluster.region",
        "For prices, and for the sizes that AWS offers there.",
    ),
    (
        "cluster.uid",
        "Ties the objects to this very Cluster. Remove it if the cluster may be made anew.",
    ),
    (
        "pools[0].machineImage",
        "Named after the cluster's Release. Another image replaces the nodes.",
    ),
    (
        "pools[0].chart",
        "One exact version. Pinning adds its digest.",
    ),
    (
        "pools[0].accelerator",
        "The GPU model. Another one replaces the nodes.",
    ),
    (
        "pools[0].maxGpus",
        "The most GPUs across all nodes. An idle pool has no node.",
    ),
    (
        "operator",
        "Makes the GPUs usable. Take it out if something else installs the GPU operator.",
    ),
];

impl Request {
    /// The request as YAML with short comments. Its first line tells an editor that its
    /// [JSON Schema](super::request_schema) is at `schema`, a path or a URL.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::Source;
    /// use gpu_pool_composer::request::Request;
    ///
    /// let source = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
    /// let requests = Request::read(&source)?;
    ///
    /// let text = requests[0].to_commented_yaml("request.schema.json");
    /// assert!(text.starts_with("# yaml-language-server: $schema=request.schema.json\n"));
    /// assert_eq!(Request::read(&Source::new("wc1.yaml", text))?, requests);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_commented_yaml(&self, schema: &str) -> String {
        let plain = self.to_yaml();
        let document = parse(&plain, Span::default())
            .ok()
            .and_then(|mut it| it.pop());
        let document = document.unwrap_or_default();
        let written = COMMENTS
            .iter()
            .filter(|(path, _)| document.at(*path).is_some());
        let comments: Vec<_> = written
            .map(|(path, it)| (document.locate(*path).line, it))
            .collect();

        let mut text = format!("# yaml-language-server: $schema={}\n", printable(schema));
        for (number, line) in (1..).zip(plain.lines()) {
            if let Some((_, comment)) = comments.iter().find(|(above, _)| *above == number) {
                let indent = &line[..line.len() - line.trim_start().len()];
                text += &format!("{indent}# {comment}\n");
            }
            text += &format!("{line}\n");
        }
        if self.operator().is_none() {
            text += "# No GPU is usable without a GPU operator. The block `operator` adds one.\n";
        }
        if self.serving().is_none() {
            text += "# The block `serving` adds model serving.\n";
        }
        text
    }
}
