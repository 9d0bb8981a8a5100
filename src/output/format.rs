use super::{argocd, crossplane, pulumi, terraform};
use crate::compose::Composition;
use crate::compose::objects::Object;
use crate::findings::Findings;
use crate::record::choice;
use crate::request::Role;
use crate::yaml::to_yaml_documents;

choice! {
    /// A form in which a tool takes the objects. Only the first three hold credentials.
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
#[derive(Clone, serde::Serialize)]
#[non_exhaustive]
pub struct Rendered {
    /// The file's content.
    pub text: String,
    /// The Secrets that were left out, and how to supply them.
    pub warnings: Findings,
}

impl std::fmt::Debug for Rendered {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rendered").field("warnings", &self.warnings).finish_non_exhaustive()
    }
}

/// An object in the order of delivery.
pub(super) struct Step<'a> {
    pub object: &'a Object,
    /// Sources, pools, operators, serving: 0 to 3.
    pub stage: u8,
    /// Its own source, and its cluster's releases of the latest earlier stage.
    pub after: Vec<&'a Object>,
}

fn steps(objects: &[Object]) -> Vec<Step<'_>> {
    let stage = |object: &Object| match (object, object.role()) {
        (Object::HelmRelease(_), Role::Pool) => 1,
        (Object::HelmRelease(_), Role::Operator) => 2,
        (Object::HelmRelease(_), Role::Serving) => 3,
        _ => 0,
    };
    let mut by_stage = std::collections::BTreeMap::<_, Vec<_>>::new();
    objects.iter().for_each(|object| by_stage.entry((object.cluster(), stage(object))).or_default().push(object));
    // Without the Secrets, each release follows its source.
    let sources = [None].into_iter().chain(objects.iter().map(Some));
    let steps = objects.iter().zip(sources).map(|(object, source)| {
        let stage = stage(object);
        let earlier = (1..stage).rev().find_map(|earlier| by_stage.get(&(object.cluster(), earlier)));
        Step {
            object,
            stage,
            after: source.filter(|_| stage > 0).into_iter().chain(earlier.into_iter().flatten().copied()).collect(),
        }
    });
    let mut steps: Vec<_> = steps.collect();
    steps.sort_by_key(|step| step.stage);
    steps
}

impl Composition {
    /// The objects in the form that a tool takes. The delivery tools get sources, pools, operators and serving, in
    /// that order, and no Secret.
    ///
    /// # Errors
    ///
    /// The tool would change some text on its way, as Terraform does with text that is not in Unicode's NFC.
    pub fn render(&self, format: Format) -> Result<Rendered, Findings> {
        let complete = |text| Ok(Rendered { text, warnings: Findings::default() });
        let write: fn(&[Step<'_>], &mut Findings) -> String = match format {
            Format::Yaml => return complete(self.to_yaml()),
            Format::Json => return complete(self.to_json()),
            Format::Secrets => {
                return complete(to_yaml_documents(
                    &self.objects.iter().filter(|object| matches!(object, Object::Secret(_))).collect::<Vec<_>>(),
                ));
            }
            Format::ArgoCd => argocd::write,
            Format::Terraform => terraform::write,
            Format::Pulumi => |steps, _| pulumi::write(steps),
            Format::Crossplane => |steps, _| crossplane::write(steps),
        };
        let (objects, mut findings) = self.without_secrets();
        let text = write(&steps(&objects), &mut findings);
        Ok(Rendered { text, warnings: findings.into_result()? })
    }
}

/// A name that no other object has, as long as `separator` occurs in no kind or namespace.
pub(super) fn unique_name(object: &Object, separator: &str) -> String {
    [&object.kind().to_ascii_lowercase(), &*object.metadata().namespace, &object.metadata().name].join(separator)
}
