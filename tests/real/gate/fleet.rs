//! Generated repositories, and changes to them.

use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::files::*;
use crate::support::generate::Dice;

/// How a pool gets its accelerator, and its namespace.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Plain,
    ValuesBeside,
    JsonPatch,
    MergePatch,
    Component,
    Generator,
    Replacement,
    FluxPlain,
    FluxPatch,
    FluxVariable,
    FluxVariableFromMap,
    FluxVariableInPath,
}

impl Style {
    const ALL: [Self; 12] = [
        Self::Plain,
        Self::ValuesBeside,
        Self::JsonPatch,
        Self::MergePatch,
        Self::Component,
        Self::Generator,
        Self::Replacement,
        Self::FluxPlain,
        Self::FluxPatch,
        Self::FluxVariable,
        Self::FluxVariableFromMap,
        Self::FluxVariableInPath,
    ];

    pub fn is_flux(self) -> bool {
        format!("{self:?}").starts_with("Flux")
    }
}

/// How a pool's file lies on the disk.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Plain,
    Windows,
    Utf16,
    ReturnsAlone,
    DotsBetween,
    LinkedFile,
    LinkedFolder,
}

/// Where a pattern stands that matches a pool's file.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Ignored {
    Nowhere,
    AtTop,
    Beside,
    InSource,
    AtTopAndTakenBack,
}

#[derive(Clone, Debug)]
pub struct Unit {
    pub cluster: &'static str,
    pub name: &'static str,
    pub style: Style,
    pub folder: String,
    pub is_listed: bool,
    pub accelerator: &'static str,
    namespace: &'static str,
    tag: &'static str,
    form: Form,
    ignored: Ignored,
}

impl Unit {
    fn pool_path(&self) -> String {
        use Style::*;
        match self.style {
            JsonPatch | MergePatch | Component | Replacement | FluxPatch => {
                format!("bases/{}/pool.yaml", self.name)
            }
            FluxVariable | FluxVariableFromMap => format!("{}/deep/pool.yml", self.folder),
            _ => format!("{}/pool.yaml", self.folder),
        }
    }
}

/// Two management clusters, whose pools may have the same names and share their bases.
#[derive(Clone, Debug)]
pub struct Fleet {
    pub units: Vec<Unit>,
    /// Whether each cluster's own kustomization transforms what it lists.
    pub labels_everything: bool,
    /// Whether each cluster's folder has the Flux Kustomization that applies it.
    pub is_bootstrapped: bool,
    /// The cluster that lacks the pools' Namespace.
    without_namespace: &'static str,
    gpus: &'static str,
    note: &'static str,
}

pub const CLUSTERS: [&str; 2] = ["east", "west"];
const NAMES: [&str; 2] = ["gpu-a", "gpu-b"];

impl Fleet {
    pub fn random(dice: &mut Dice) -> Self {
        let mut units = Vec::new();
        for (cluster, name) in CLUSTERS
            .into_iter()
            .flat_map(|it| NAMES.map(|name| (it, name)))
        {
            if units.is_empty() || dice.below(3) > 0 {
                let folder = dice.pick(&[
                    format!("apps/{cluster}/{name}"),
                    format!("{cluster}-{name}"),
                ]);
                units.push(Unit {
                    cluster,
                    name,
                    folder,
                    style: dice.pick(&Style::ALL),
                    is_listed: true,
                    accelerator: "nvidia-l4",
                    namespace: "org-acme",
                    tag: "0.7.7",
                    form: Form::Plain,
                    ignored: Ignored::Nowhere,
                });
            }
        }
        Self {
            units,
            labels_everything: dice.below(4) == 0,
            is_bootstrapped: dice.below(4) > 0,
            without_namespace: "",
            gpus: "4",
            note: "one",
        }
    }

    /// Makes one change, and says which.
    pub fn change(&mut self, unit: usize, dice: &mut Dice) -> &'static str {
        let has_namesake = self
            .units
            .iter()
            .filter(|it| it.name == self.units[unit].name)
            .count()
            > 1;
        let unit = &mut self.units[unit];
        let change = dice.pick(&[
            "accelerator",
            "tag",
            "namespace",
            "unlist",
            "remove",
            "move",
            "restyle",
            "base",
            "cluster",
            "unrelated",
            "encoding",
            "link",
            "ignore",
            "drop namespace",
        ]);
        match change {
            "accelerator" => unit.accelerator = "nvidia-t4",
            "tag" => unit.tag = "0.8.0",
            "namespace" => unit.namespace = "org-other",
            "unlist" => unit.is_listed = false,
            "remove" => unit.folder.clear(),
            "move" => unit.folder = format!("moved/{}", unit.folder),
            // Leaving a Flux Kustomization deletes a pool, which no build shows.
            "restyle" => {
                let styles: Vec<_> = Style::ALL
                    .into_iter()
                    .filter(|it| it.is_flux() == unit.style.is_flux())
                    .filter(|it| {
                        (*it == Style::FluxVariableInPath)
                            == (unit.style == Style::FluxVariableInPath)
                    })
                    .collect();
                unit.style = dice.pick(&styles);
            }
            "cluster" if !has_namesake => {
                unit.cluster = CLUSTERS[usize::from(unit.cluster == CLUSTERS[0])]
            }
            "encoding" => {
                unit.form = dice.pick(&[
                    Form::Windows,
                    Form::Utf16,
                    Form::ReturnsAlone,
                    Form::DotsBetween,
                ])
            }
            "link" => unit.form = dice.pick(&[Form::LinkedFile, Form::LinkedFolder]),
            "ignore" => {
                unit.ignored = dice.pick(&[
                    Ignored::AtTop,
                    Ignored::Beside,
                    Ignored::InSource,
                    Ignored::AtTopAndTakenBack,
                ])
            }
            "drop namespace" => self.without_namespace = unit.cluster,
            "base" => self.gpus = "8",
            _ => self.note = "two",
        }
        change
    }

    fn applied(&self, cluster: &str) -> impl Iterator<Item = &Unit> {
        self.units
            .iter()
            .filter(move |it| it.cluster == cluster && it.is_listed && !it.folder.is_empty())
    }

    pub fn files(&self) -> Files {
        let mut files = Files::default();
        for unit in self.present() {
            files.0.extend(self.files_of(unit).0);
        }
        for cluster in CLUSTERS {
            let entries = self
                .applied(cluster)
                .map(|unit| match unit.style.is_flux() {
                    true => format!("{}.yaml", unit.name),
                    false => format!("../../{}", unit.folder),
                });
            let others = self.others_in(cluster);
            let entries: Vec<_> = entries.chain(others.0.keys().cloned()).collect();
            files
                .0
                .extend(others.moving("", &format!("clusters/{cluster}/")).0);
            let mut kustomization = json!({"resources": entries});
            if self.labels_everything {
                kustomization["labels"] = json!([{"pairs": {"region": cluster}}]);
            }
            files = files.with(
                &format!("clusters/{cluster}/kustomization.yaml"),
                yaml(&kustomization),
            );
        }
        for unit in self.present().filter(|it| it.ignored == Ignored::Beside) {
            let (folder, name) = unit
                .pool_path()
                .rsplit_once('/')
                .map(|(a, b)| (a.to_owned(), b.to_owned()))
                .unwrap();
            files = files.with(&format!("{folder}/.sourceignore"), format!("/{name}\n"));
        }
        let patterns = self.patterns(&[Ignored::AtTop, Ignored::AtTopAndTakenBack], "")
            + &self.patterns(&[Ignored::AtTopAndTakenBack], "!");
        files
            .with(".sourceignore", format!("*.md\n{patterns}"))
            .with(
                "web/kustomization.yaml",
                "namespace: web\nresources:\n- site.yaml\n",
            )
            .with(
                "web/site.yaml",
                yaml(&holder("ConfigMap", "site", self.note)),
            )
    }

    /// Writes its files, each in its form.
    pub fn write(&self, top: &Path) {
        let files = self.files();
        files.write(top);
        std::fs::create_dir(top.join(".git")).unwrap();
        for (number, unit) in self.present().enumerate() {
            let (path, text) = (top.join(unit.pool_path()), &files.0[&unit.pool_path()]);
            let leave_link = |place: &Path| {
                let target = top
                    .join(format!("linked-{number}"))
                    .join(place.file_name().unwrap());
                std::fs::create_dir(target.parent().unwrap()).unwrap();
                std::fs::rename(place, &target).unwrap();
                symlink(target, place).unwrap();
            };
            let save = |content: &[u8]| std::fs::write(&path, content).unwrap();
            match unit.form {
                Form::Plain => {}
                Form::Windows => save(format!("\u{FEFF}{}", text.replace('\n', "\r\n")).as_bytes()),
                Form::Utf16 => save(&Vec::from_iter(
                    format!("\u{FEFF}{text}")
                        .encode_utf16()
                        .flat_map(u16::to_le_bytes),
                )),
                Form::ReturnsAlone => save(text.replace('\n', "\r").as_bytes()),
                Form::DotsBetween => save(text.replace("\n---\n", "\n...\n").as_bytes()),
                Form::LinkedFile => leave_link(&path),
                Form::LinkedFolder => leave_link(path.parent().unwrap()),
            }
        }
    }

    fn present(&self) -> impl Iterator<Item = &Unit> {
        self.units.iter().filter(|it| !it.folder.is_empty())
    }

    fn patterns(&self, places: &[Ignored], start: &str) -> String {
        let units = self.present().filter(|it| places.contains(&it.ignored));
        units
            .map(|unit| format!("{start}/{}\n", unit.pool_path()))
            .collect()
    }

    /// What a cluster's folder has beside its pools. The files that start with `other` feed none.
    fn others_in(&self, cluster: &str) -> Files {
        let tenant = git_repository("shop", "shop", json!({}))
            + &flux("shop", "./apps", json!({"sourceRef.name": "shop"}));
        let set = json!({"spec": {"inputs": [{"team": "blog"}], "resources": crate::support::documents(&tenant.replace("shop", "<< inputs.team >>"))}});
        let mut files = file(
            "other-notes.yaml",
            yaml(&holder("ConfigMap", "notes", self.note)),
        )
        .with("other-namespace.yaml", namespace("shop"))
        .with(
            "other-secret.yaml",
            object(
                "bitnami.com/v1alpha1",
                "SealedSecret",
                "shop",
                json!({"spec.encryptedData.a": "AgAA"}),
            ),
        )
        .with("org-other.yaml", namespace("org-other"));
        if self.without_namespace != cluster {
            files = files.with("org-acme.yaml", namespace("org-acme"));
        }
        if !self.is_bootstrapped {
            return files;
        }
        let source = git_repository(
            "flux-system",
            "fleet",
            json!({"ignore": self.patterns(&[Ignored::InSource], "")}),
        );
        files
            .with(
                "sync.yaml",
                source + &flux("flux-system", &format!("./clusters/{cluster}"), json!({})),
            )
            .with("other-tenant.yaml", tenant)
            .with(
                "other-set.yaml",
                object("fluxcd.controlplane.io/v1", "ResourceSet", "blog", set),
            )
            .with("other-web.yaml", flux("web", "./web", json!({})))
    }

    fn pool(&self, unit: &Unit, changes: Value) -> String {
        let mut changes = changes;
        changes["1.spec.values.pool.maxSize"] = json!({"nvidia.com/gpu": self.gpus});
        pool_file(changes).replace("gpu-l4", unit.name)
    }

    fn files_of(&self, unit: &Unit) -> Files {
        let Unit {
            accelerator,
            namespace,
            tag,
            name,
            ..
        } = *unit;
        let at = |file: &str| format!("{}/{file}", unit.folder);
        let whole = |accelerator: Value, values_from: Value| {
            self.pool(unit, json!({
                "0.metadata.namespace": namespace, "1.metadata.namespace": namespace, "0.spec.ref.tag": tag,
                "1.spec.values.pool.accelerator": accelerator, "1.spec.valuesFrom": values_from,
            }))
        };
        let own = |pool: String, kustomization: Value| {
            file(&at("pool.yaml"), pool).with(&at("kustomization.yaml"), yaml(&kustomization))
        };
        let values_name = format!("{name}-values");
        let with_values = || {
            whole(
                Value::Null,
                json!([{"kind": "ConfigMap", "name": values_name}]),
            )
        };
        let values = format!("pool: {{accelerator: {accelerator}}}\n");

        let base = format!("bases/{name}");
        let bare = self.pool(
            unit,
            json!({"0.metadata.namespace": null, "1.metadata.namespace": null}),
        );
        let shared = file(&format!("{base}/pool.yaml"), bare).with(
            &format!("{base}/kustomization.yaml"),
            "resources:\n- pool.yaml\n",
        );
        let to_base = format!("{}{base}", "../".repeat(unit.folder.split('/').count()));
        let tag_patch = json!({"target": {"kind": "OCIRepository"}, "patch": json!([{"op": "replace", "path": "/spec/ref/tag", "value": tag}]).to_string()});
        let gpu_patch = values_patch("pool/accelerator", json!(accelerator));
        let overlay = |more: Value| {
            let kustomization = crate::support::edited(
                json!({"resources": [to_base], "namespace": namespace, "patches": [tag_patch]}),
                more,
            );
            shared.with(&at("kustomization.yaml"), yaml(&kustomization))
        };
        let applied = |files: Files, settings: Value, beside: &str| {
            let text = flux(name, &format!("./{}", unit.folder), settings) + beside;
            files.with(&format!("clusters/{}/{name}.yaml", unit.cluster), text)
        };
        let variable = || file(&at("deep/pool.yml"), whole(json!("${gpu}"), Value::Null));

        match unit.style {
            Style::Plain => own(
                whole(json!(accelerator), Value::Null),
                json!({"resources": ["pool.yaml"]}),
            ),
            Style::ValuesBeside => {
                let map = yaml(&holder("ConfigMap", &values_name, &values))
                    .replace("org-acme", namespace);
                own(with_values(), json!({"resources": ["pool.yaml", "values"]}))
                    .with(&at("values"), map)
            }
            Style::JsonPatch => overlay(json!({"patches.1": gpu_patch})),
            Style::MergePatch => {
                let patch = json!({
                    "apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"name": format!("wc1-{name}")},
                    "spec": {"interval": "10m", "values": {"pool": {"accelerator": accelerator}}},
                });
                overlay(json!({"patches.1": {"path": "patch.yaml"}}))
                    .with(&at("patch.yaml"), yaml(&patch))
            }
            Style::Component => {
                let component = json!({"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component", "patches": [gpu_patch]});
                overlay(json!({"components": ["gpu"]}))
                    .with(&at("gpu/kustomization.yaml"), yaml(&component))
            }
            Style::Generator => {
                let references = "nameReference:\n- kind: ConfigMap\n  fieldSpecs: [{kind: HelmRelease, path: spec/valuesFrom/name}]\n";
                let generator = json!([{"name": values_name, "namespace": namespace, "files": ["values.yaml=gpu.values"]}]);
                own(with_values(), json!({"resources": ["pool.yaml"], "configMapGenerator": generator, "configurations": ["names.yaml"]}))
                    .with(&at("gpu.values"), values)
                    .with(&at("names.yaml"), references)
            }
            Style::Replacement => {
                let replacement = json!({
                    "source": {"kind": "ConfigMap", "name": name, "fieldPath": "data.gpu"},
                    "targets": [{"select": {"kind": "HelmRelease"}, "fieldPaths": ["spec.values.pool.accelerator"]}],
                });
                overlay(json!({"resources.1": "gpu.yaml", "replacements": [replacement]}))
                    .with(&at("gpu.yaml"), settings(name, namespace, accelerator))
            }
            Style::FluxPlain => applied(
                file(&at("pool.yaml"), whole(json!(accelerator), Value::Null)),
                json!({}),
                "",
            ),
            Style::FluxPatch => {
                let files = shared.with(
                    &at("kustomization.yaml"),
                    format!("resources:\n- {to_base}\n"),
                );
                applied(
                    files,
                    json!({"targetNamespace": namespace, "patches": [tag_patch, gpu_patch]}),
                    "",
                )
            }
            Style::FluxVariable => applied(
                variable(),
                json!({"postBuild.substitute.gpu": accelerator}),
                "",
            ),
            Style::FluxVariableInPath => {
                let route = format!("routes/{}-{name}", unit.cluster);
                let outer = flux(
                    &format!("{name}-outer"),
                    &route,
                    json!({"postBuild.substitute.folder": unit.folder}),
                );
                file(&at("pool.yaml"), whole(json!(accelerator), Value::Null))
                    .with(
                        &format!("{route}/inner.yaml"),
                        flux(name, "./${folder}", json!({})),
                    )
                    .with(&format!("clusters/{}/{name}.yaml", unit.cluster), outer)
            }
            Style::FluxVariableFromMap => {
                let from =
                    json!({"postBuild.substituteFrom": [{"kind": "ConfigMap", "name": name}]});
                applied(
                    variable(),
                    from,
                    &settings(name, "flux-system", accelerator),
                )
            }
        }
    }
}

fn settings(name: &str, namespace: &str, gpu: &str) -> String {
    stream(&[
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": namespace}, "data": {"gpu": gpu}}),
    ])
}

fn yaml(value: &Value) -> String {
    serde_yaml::to_string(value).unwrap()
}
