//! Points each value of a built object at the place where the user wrote it.

use std::collections::BTreeMap;

use super::job::Job;
use crate::base::kubernetes::Kind;
use crate::base::yaml::{Data, Entry, Node, Span, parse_last};
use crate::gitops::repository::Repository;
use crate::gitops::repository::file::is_checked;
use crate::rules::manifest::{CIPHERTEXT, Fingerprint, Location, Manifest, MetadataMap, SOPS};

const ORIGIN: &str = "config.kubernetes.io/origin";
/// What `flux build` prints in the place of encrypted content, as text and in base64.
const SOPS_MASKS: [&str; 2] = ["**SOPS**", "KipTT1BTKio="];

/// The files of one build.
struct Origins<'a> {
    repository: &'a Repository,
    job: &'a Job<'a>,
    files: BTreeMap<&'a Location, usize>,
}

impl Job<'_> {
    /// The objects with the user's positions, and without the traces of the build.
    pub fn traced(&self, built: &[Manifest]) -> Vec<Manifest> {
        let origins = Origins {
            repository: self.repository,
            job: self,
            files: self
                .contents
                .places()
                .map(|(at, file)| (at, *file))
                .collect(),
        };
        built.iter().map(|object| origins.trace(object)).collect()
    }
}

impl Origins<'_> {
    fn trace(&self, built: &Manifest) -> Manifest {
        let written = self.written_form(built);
        let node = without_origin(&built.node);
        let start = written.map_or(self.job.span, |it| it.node.span);
        // A finding about any other kind points only at its start.
        if !is_checked(built) && !built.is(Kind::FluxKustomization) {
            return Manifest::new(Node {
                span: start,
                ..node
            });
        }
        let patches = self
            .job
            .contents
            .inputs()
            .flat_map(|it| &self.repository.files[it].manifests);
        let patches = patches.filter(|patch| patch.kind_name() == built.kind_name());
        let forms: Vec<&Node> = written
            .into_iter()
            .chain(patches)
            .map(|it| &it.node)
            .collect();
        // The line of a generator's file would be shown beside a finding about the Secret.
        let node = if built.has_kind(Kind::Secret) && written.is_none() {
            node.embedded_at(Span::of_file(self.job.span.file as usize))
        } else {
            self.placed(&node, &forms, start)
        };
        Manifest::new(self.with_ciphertext(node, written))
    }

    /// The object as its own file has it, unless it was generated.
    fn written_form(&self, built: &Manifest) -> Option<&Manifest> {
        let files: Vec<usize> = match built.annotation(ORIGIN).and_then(parse_last) {
            Some(origin) => {
                let location = self.job.tree.folder.join(origin.text_at("path")?);
                let real = || self.files.get(&self.repository.real(&location));
                vec![*self.files.get(&location).or_else(real)?]
            }
            None => self.job.contents.resources().collect(),
        };
        let manifests = files
            .into_iter()
            .flat_map(|it| &self.repository.files[it].manifests);
        let of_kind = manifests.filter(|it| it.kind_name() == built.kind_name());
        // A prefix, a patch or a variable may have changed the name.
        let likeness = |it: &&Manifest| {
            let (name, new_name) = (it.shown_name(), built.shown_name());
            (
                name == new_name,
                new_name.contains(name),
                it.namespace() == built.namespace(),
            )
        };
        of_kind.rev().max_by_key(likeness)
    }

    /// `forms` are the same place in the written object and in the patches.
    fn placed(&self, node: &Node, forms: &[&Node], outer: Span) -> Node {
        let span = forms.first().map_or(outer, |form| form.span);
        let data = match &node.data {
            Data::Map(entries) => Data::Map(
                entries
                    .iter()
                    .map(|entry| self.placed_entry(entry, forms, outer))
                    .collect(),
            ),
            Data::List(items) => Data::List(
                (items.iter().enumerate())
                    .map(|(index, item)| {
                        let inner = forms.iter().filter_map(|form| form.items().get(index));
                        self.placed(item, &inner.collect::<Vec<_>>(), span)
                    })
                    .collect(),
            ),
            scalar => {
                let found = node.text().and_then(|text| self.place_of(text, forms));
                return Node {
                    data: scalar.clone(),
                    span: found.unwrap_or(Span {
                        is_block: false,
                        ..span
                    }),
                };
            }
        };
        Node { data, span }
    }

    fn placed_entry(&self, entry: &Entry, forms: &[&Node], outer: Span) -> Entry {
        let written = || forms.iter().filter_map(|form| form.entry(&entry.key));
        let key_span = written().next().map_or(outer, |it| it.key_span);
        let inner: Vec<&Node> = written().map(|it| &it.value).collect();
        Entry {
            key: entry.key.clone(),
            key_span,
            value: self.placed(&entry.value, &inner, key_span),
        }
    }

    /// Where a scalar is written: in the object or a patch, as a variable, or anywhere in an input.
    fn place_of(&self, text: &str, forms: &[&Node]) -> Option<Span> {
        if let Some(same) = forms.iter().find(|form| form.text() == Some(text)) {
            return Some(same.span);
        }
        let has_variable = |form: &&&Node| form.text().is_some_and(|text| text.contains("${"));
        if let Some(variable) = forms.iter().rfind(has_variable) {
            return Some(variable.span);
        }
        let files = self
            .job
            .contents
            .inputs()
            .chain([self.job.span.file as usize]);
        files.filter(|_| !text.is_empty()).find_map(|file| {
            let content = self.repository.sources().get(file)?.text();
            let before = &content[..content.find(text)?];
            let line = before.rsplit('\n').next().unwrap_or_default();
            Some(Span {
                line: u32::try_from(before.matches('\n').count() + 1).ok()?,
                column: u32::try_from(line.chars().count() + 1).ok()?,
                is_block: content == text,
                ..Span::of_file(file)
            })
        })
    }

    /// Flux masks what is encrypted, so that a change in it would not show.
    fn with_ciphertext(&self, node: Node, written: Option<&Manifest>) -> Node {
        let object = Manifest::new(node);
        let mut contents = object.held_entries().filter_map(|entry| entry.value.text());
        if !contents.any(|content| SOPS_MASKS.contains(&content)) {
            return object.node.clone();
        }
        if let Some(written) = written.filter(|it| it.is_encrypted()) {
            let metadata = object.node.with_keys(|key| key == Manifest::METADATA);
            return written.node.merged(&metadata);
        }
        let sources = self
            .job
            .contents
            .files()
            .map(|file| &self.repository.sources()[file]);
        let encrypted = sources.filter(|source| source.text().contains(CIPHERTEXT));
        let all = Fingerprint::default().and_all(encrypted.map(|it| Fingerprint::of(it.bytes())));
        let mark = Node::from_value(&all.to_string().into(), object.node.span);
        mark.nested_under(SOPS).merged(&object.node)
    }
}

fn without_origin(object: &Node) -> Node {
    let Some(annotations) = object.at(MetadataMap::Annotations.path()) else {
        return object.clone();
    };
    let others = annotations.with_keys(|key| key != ORIGIN);
    let metadata = object.get(Manifest::METADATA).cloned().unwrap_or_default();
    let mut metadata = metadata.with_keys(|key| key != "annotations");
    if !others.is_blank() {
        metadata = metadata.merged(&others.nested_under("annotations"));
    }
    let rest = object.with_keys(|key| key != Manifest::METADATA);
    rest.merged(&metadata.nested_under(Manifest::METADATA))
}
