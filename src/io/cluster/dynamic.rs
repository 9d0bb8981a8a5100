//! Composed objects in the form that kube's dynamic API takes.

use kube::api::DynamicObject;

use crate::compose::objects::Object;

/// # Examples
///
/// ```
/// use gpu_pool_composer::cluster::kube::api::DynamicObject;
/// use gpu_pool_composer::{Source, compose};
///
/// let source = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
/// let release = DynamicObject::try_from(&compose(&[source])?.objects()[1])?;
///
/// assert_eq!(release.metadata.name.as_deref(), Some("wc1-gpu-l4"));
/// assert_eq!(release.data["spec"]["values"]["pool"]["name"], "gpu-l4");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
impl TryFrom<&Object> for DynamicObject {
    type Error = serde_json::Error;

    fn try_from(object: &Object) -> Result<Self, Self::Error> {
        serde_json::from_value(object.to_value())
    }
}
