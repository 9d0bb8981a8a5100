//! The forms in which a composition is written as text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::delivery::{DeliveryStep, steps};
use super::storable::storable;
use super::{PulumiProject, argocd, crossplane, pulumi, terraform};
use crate::base::decode::choice;
use crate::base::findings::{Findings, Report};
use crate::base::yaml::{to_json, to_yaml_documents};
use crate::compose::Composition;
use crate::compose::objects::Object;

choice! {
    /// A form in which a tool takes the objects.
    ///
    /// Only the first three hold the Secrets. The others leave out the owner references too.
    pub enum Format: "an output format" {
        /// YAML documents.
        Yaml = "yaml",
        /// A `v1` `List`.
        Json = "json",
        /// Only the Secrets, which the formats below and a folder leave out.
        Secrets = "secrets",
        /// The objects with Argo CD's sync waves.
        ArgoCd = "argocd",
        /// A `.tf.json` of `kubernetes_manifest` resources.
        Terraform = "terraform",
        /// A Pulumi YAML program.
        Pulumi = "pulumi",
        /// `Object`s of Crossplane's provider-kubernetes.
        Crossplane = "crossplane",
    }
}

/// A composition as text for one tool.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Rendered {
    /// The file's content.
    pub text: String,
    /// The Secrets that were left out, and how to supply them.
    pub warnings: Findings,
}

impl std::fmt::Debug for Rendered {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rendered")
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ObjectList<'a> {
    api_version: &'static str,
    kind: &'static str,
    items: &'a [Object],
}

impl Composition {
    /// The objects as YAML documents, Secrets included.
    pub fn to_yaml(&self) -> String {
        to_yaml_documents(self.objects())
    }

    /// The objects as a `v1` `List` in JSON, Secrets included.
    pub fn to_json(&self) -> String {
        to_json(&ObjectList {
            api_version: "v1",
            kind: "List",
            items: self.objects(),
        })
    }

    /// The objects in the form that a tool takes.
    ///
    /// A delivery tool gets the sources, pools, operators and serving slices, in that order as far
    /// as it can keep one safely, and neither a Secret nor an owner reference.
    ///
    /// # Errors
    ///
    /// It is refused if the tool would change some text on its way, as Terraform does with text
    /// that is not in Unicode's NFC.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::{Format, Source, compose};
    ///
    /// let source = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
    /// let rendered = compose(&[source])?.render(Format::Terraform)?;
    /// assert!(rendered.text.contains("helmrelease_org-acme_wc1-gpu-l4"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn render(&self, format: Format) -> Result<Rendered, Findings> {
        let plain = |text| {
            let warnings = Findings::default();
            Ok(Rendered { text, warnings })
        };
        match format {
            Format::Yaml => plain(self.to_yaml()),
            Format::Json => plain(self.to_json()),
            Format::Secrets => plain(self.secrets_to_yaml()),
            Format::ArgoCd => self.deliver(&argocd::write),
            Format::Terraform => self.deliver(&terraform::write),
            Format::Pulumi => self.render_pulumi(None),
            Format::Crossplane => self.deliver(&|steps, _| crossplane::write(steps)),
        }
    }

    /// The objects as a Pulumi program of this name. Without one, it is named after its clusters.
    ///
    /// # Errors
    ///
    /// It is refused if Pulumi would round a number.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::{Source, compose};
    ///
    /// let source = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
    /// let program = compose(&[source])?.render_pulumi(Some(&"gpu-pools".parse()?))?;
    /// assert!(program.text.starts_with("name: gpu-pools\n"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn render_pulumi(&self, project: Option<&PulumiProject>) -> Result<Rendered, Findings> {
        let project = match project {
            Some(given) => given.to_string(),
            None => pulumi::project_of(&self.clusters),
        };
        self.deliver(&|steps, report| pulumi::write(&project, steps, report))
    }

    fn secrets_to_yaml(&self) -> String {
        let secrets: Vec<&Object> = self
            .objects
            .iter()
            .filter(|object| matches!(object, Object::Secret(_)))
            .collect();
        to_yaml_documents(&secrets)
    }

    fn deliver(
        &self,
        write: &dyn Fn(&[DeliveryStep<'_>], &mut Report) -> String,
    ) -> Result<Rendered, Findings> {
        let mut report = Report::in_order();
        let objects = storable(&self.objects, &mut report);
        Ok(Rendered {
            text: write(&steps(&objects), &mut report),
            warnings: report.conclude(&[])?,
        })
    }
}
