//! What an upgrade writes into one request file.

use super::CurrentImage;
use super::options::UpgradeOptions;
use crate::base::decode::Field;
use crate::base::findings::{Findings, Report};
use crate::base::yaml::{Node, Path, Source};
use crate::compose::pin::{ResolvedChart, Setting, write_settings};
use crate::model::request::Request;

#[derive(Debug)]
pub(super) struct EditedFile {
    pub source: Source,
    pub requests: Vec<Request>,
    pub documents: Vec<Node>,
    pub moves: Vec<Move>,
}

/// One pool that is taken. All of these are positions.
#[derive(Debug)]
pub(super) struct Move {
    pub document: usize,
    pub pool: usize,
    pub cluster: Option<usize>,
    pub query: Option<usize>,
}

impl EditedFile {
    /// Its text after the moves. The report gets what is found about the charts.
    pub fn edited(
        &self,
        options: &UpgradeOptions,
        images: &[CurrentImage],
        charts: &[ResolvedChart],
        report: &mut Report,
    ) -> Result<String, Findings> {
        let mut settings = Vec::new();
        for step in &self.moves {
            let request = &self.requests[step.document];
            let Some((_, pool)) = request.pools.indexed().find(|it| it.0 == step.pool) else {
                continue;
            };
            let name = pool.name().within(request.cluster().name());
            if let Some(current) = step.cluster.and_then(|cluster| images.get(cluster)) {
                let own = pool.machine_image.get();
                if options.moves_image(name.as_str(), own, &current.image, report) {
                    settings.extend(self.image_settings(step, current));
                }
            }
            if let Some(found) = step.query.and_then(|it| charts.get(it))
                && options.moves_chart(name.as_str(), pool.chart(), found, report)
            {
                let block = Path::from("pools").index(step.pool).key("chart");
                settings.extend(Setting::of_chart(step.document, &block, found));
            }
        }
        write_settings(&self.source, &self.documents, &settings)
            .map_err(|faults| faults.finish(std::slice::from_ref(&self.source)))
    }

    fn image_settings(&self, step: &Move, current: &CurrentImage) -> Vec<Setting> {
        let pool = Path::from("pools").index(step.pool);
        let setting = |map: &Path, key, text: &str| Setting {
            document: step.document,
            map: map.clone(),
            key,
            text: text.into(),
            after: "name",
        };
        let written = |path: &Path| self.documents[step.document].text_at(path);
        let mut settings = vec![setting(&pool, "machineImage", current.image.as_str())];
        if written(&pool.key("kubernetesVersion")).is_some() {
            let version = current.image.kubernetes_version();
            settings.push(setting(&pool, "kubernetesVersion", version.as_str()));
        }
        // The same version may be written with a `v`, and stays so.
        let stated = self.requests[step.document]
            .cluster()
            .control_plane_version();
        if let Some(running) = current
            .control_plane_version
            .as_ref()
            .filter(|it| *it != stated)
        {
            settings.push(setting(
                &"cluster".into(),
                "controlPlaneVersion",
                running.as_str(),
            ));
        }
        settings
    }
}
