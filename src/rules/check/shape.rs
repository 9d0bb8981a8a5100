//! Refuses the HelmReleases and OCIRepositories that the API server refuses.

use crate::base::decode::{Decoder, InvalidValue, UnknownKeys};
use crate::base::findings::{Code, Report, nearest, quoted, suggestion};
use crate::base::kubernetes::{Kind, group_of};
use crate::base::yaml::{At, Data, Entry, Node, Path, Typed, type_as_helm};
use crate::model::contract::Key;
use crate::rules::manifest::Manifest;
use crate::rules::manifest::flux_fields::{
    FieldShape, FluxField, HELM_RELEASE, Necessity, OCI_REPOSITORY,
};

/// `kind` is what the object stands for.
pub(super) fn check_shape(object: &Manifest, kind: Kind) -> Report {
    let mut decoder = Decoder::new(object.dialect());
    if object.is_live() {
        // Its own server has taken its fields, whichever Flux that has.
        decoder.dialect.unknown_keys = UnknownKeys::Ignored;
    }
    check_type(object, kind, &mut decoder.report);
    let fields = if kind == Kind::HelmRelease {
        HELM_RELEASE
    } else {
        OCI_REPOSITORY
    };
    check_object(&object.node, fields, &At::ROOT, &mut decoder);
    object.locate(decoder.report)
}

fn check_type(object: &Manifest, kind: Kind, report: &mut Report) {
    if !object.has_kind(kind) {
        let message = format!(
            "Flux has no kind {}",
            quoted(object.kind_name().unwrap_or_default())
        );
        report
            .error(Code::InvalidValue, "kind", message)
            .help(format!("did you mean `{kind}`?"));
    }
    let written = object.api_version().unwrap_or_default();
    let is_served_by_its_own = object.is_live() && group_of(written) == kind.group();
    if written != kind.api_version() && !is_served_by_its_own {
        let (code, message) = if group_of(written) == kind.group() {
            (
                Code::UnservedApiVersion,
                format!("Flux 2.8 does not serve {}", quoted(written)),
            )
        } else {
            (
                Code::InvalidValue,
                format!("{} is not the API of Flux's {kind}", quoted(written)),
            )
        };
        report
            .error(code, "apiVersion", message)
            .help(format!("write `{}`", kind.api_version()));
    }
}

fn check(node: &Node, shape: FieldShape, at: &At<'_>, decoder: &mut Decoder) {
    if decoder.dialect.is_variable(node) {
        return;
    }
    match shape {
        FieldShape::Any => {}
        _ if node.is_null() => {
            let invalid = InvalidValue::new(
                Code::WrongType,
                "the API server refuses a null here",
                "give a value, or leave it out",
            );
            decoder.refuse(invalid, at, node.span);
        }
        FieldShape::Flag if matches!(typed(node), Some(Typed::Bool(_))) => {}
        FieldShape::Flag => {
            _ = decoder.wrong_type::<()>(node, at, "true or false", "write it without quotes")
        }
        FieldShape::Integer => _ = decoder.integer(node, at),
        FieldShape::Text(..) | FieldShape::Code | FieldShape::Form(..) | FieldShape::Choice(_) => {
            if let Some(invalid) = decoder
                .text(node, at)
                .and_then(|text| fault_in(&text, shape))
            {
                decoder.refuse(invalid, at, node.span);
            }
        }
        FieldShape::List(_) if !matches!(node.data, Data::List(_)) => {
            decoder.wrong_type::<()>(node, at, "a list", "start each item with `- `");
        }
        FieldShape::List(item_shape) => {
            for (index, item) in node.items().iter().enumerate() {
                check(item, *item_shape, &at.index(index), decoder);
            }
        }
        FieldShape::Table(key_shape, value_shape) => {
            for entry in decoder.entries(node, at).unwrap_or_default() {
                if let Some(invalid) =
                    fault_in(&entry.key, *key_shape).filter(|_| !entry.key.contains("${"))
                {
                    decoder.refuse_key(invalid, entry, at);
                }
                if !(entry.value.is_null() && is_metadata(at)) {
                    check(&entry.value, *value_shape, &at.key(&entry.key), decoder);
                }
            }
        }
        FieldShape::Object(fields) => check_object(node, fields, at, decoder),
        FieldShape::Ruled(fields, holds, message) => {
            check_object(node, fields, at, decoder);
            if node.is_map() && !holds(node) {
                decoder.report.error(Code::Conflict, at, message);
            }
        }
    }
}

/// The server reads this part itself, and takes a null in it for nothing.
fn is_metadata(at: &At<'_>) -> bool {
    Path::from(at).starts_with(Manifest::METADATA)
}

fn typed(node: &Node) -> Option<Typed> {
    match &node.data {
        Data::Bare(text) => Some(type_as_helm(text)),
        _ => None,
    }
}

fn fault_in(text: &str, shape: FieldShape) -> Option<InvalidValue> {
    match shape {
        FieldShape::Text(shortest, _) if text.len() < shortest => Some(InvalidValue::new(
            Code::InvalidValue,
            "it must not be empty",
            "give a value, or leave it out",
        )),
        FieldShape::Text(_, longest) if text.chars().count() > longest => {
            let message = format!("it is longer than {longest} characters");
            Some(InvalidValue::new(Code::InvalidValue, message, "shorten it"))
        }
        FieldShape::Form(is_valid, what) if !is_valid(text) => Some(InvalidValue::not_a(
            text,
            what,
            "the API server refuses the whole object for it",
        )),
        FieldShape::Choice(choices) if !choices.contains(&text) => Some(InvalidValue::not_a(
            text,
            "known to Flux",
            suggestion(text, choices),
        )),
        _ => None,
    }
}

fn check_object(node: &Node, fields: &[FluxField], at: &At<'_>, decoder: &mut Decoder) {
    let Some(entries) = decoder.entries(node, at) else {
        return;
    };
    for entry in entries {
        match fields.iter().find(|field| field.key == &*entry.key) {
            None => refuse_field(entry, fields, at, decoder),
            Some(field)
                if entry.value.is_null()
                    && (field.presence != Necessity::Optional || is_metadata(at)) => {}
            Some(field) => check(&entry.value, field.shape, &at.key(field.key), decoder),
        }
    }
    for FluxField { key, .. } in fields
        .iter()
        .filter(|field| field.presence == Necessity::Required)
    {
        if node.get(key).is_none_or(Node::is_null) {
            let missing = decoder.report.error(
                Code::MissingKey,
                at.key(key),
                format!("`{key}` is required"),
            );
            missing.help(format!("add `{key}`"));
        }
    }
}

fn refuse_field(entry: &Entry, fields: &[FluxField], at: &At<'_>, decoder: &mut Decoder) {
    if decoder.dialect.unknown_keys == UnknownKeys::Ignored
        || decoder.refuse_if_run_together(entry, at, Code::UnknownFluxField)
    {
        return;
    }
    let key = &*entry.key;
    let is_chart_key = Key::ALL
        .iter()
        .any(|entry| entry.path().split('.').any(|step| step == key));
    let help = match nearest(key, fields.iter().map(|field| field.key)) {
        Some(known) => format!("did you mean `{known}`?"),
        None if is_chart_key => {
            "if it is one of the chart's values, indent it below `values`".into()
        }
        None => "remove it, or allow this code if your Flux is newer".into(),
    };
    let message = format!("Flux 2.9 has no field {} here", quoted(key));
    decoder.refuse_key(
        InvalidValue::new(Code::UnknownFluxField, message, help),
        entry,
        at,
    );
}
