//! A marker at any untyped or secret place, in any style and beside any fault, is never shown.

use std::collections::BTreeSet;

use gpu_pool_composer::contract::check_values;
use gpu_pool_composer::live::{Arguments, preview_node_pool, read_facts};
use gpu_pool_composer::pin::{PinOptions, Pinning};
use gpu_pool_composer::plan::plan;
use gpu_pool_composer::repository::Repository;
use gpu_pool_composer::request::Request;
use gpu_pool_composer::vultr::VultrCluster;
use gpu_pool_composer::{Findings, ImportOptions, Source, compose, import};
use serde_json::{Value, json};

use crate::support::files::{holder, pair};
use crate::support::generate::Dice;
use crate::support::styles::{pointers, with_slip, written};
use crate::support::*;

/// It is all digits, so that it can stand as a number too.
const MARKER: &str = "7311942";

/// The maps whose keys the user chooses, and whose values are typed whatever the key.
const TYPED_TABLES: [&str; 5] = [
    "labels",
    "limits",
    "maxSize",
    "nodeSelector",
    "registryMirrors",
];

/// Documents, and the secret or untyped places that they have or could have.
struct Input {
    documents: Value,
    places: &'static [&'static str],
}

fn full_request() -> Value {
    request(json!({
        "operator": {"chart": {"version": "1.3.0"}, "timeSlicing": {"replicas": 4}}, "serving": serving(),
        "release.interval": "5m", "cluster.proxy": {"enabled": true, "httpProxy": "http://p.io", "httpsProxy": "http://p.io"},
    }))
}

fn inputs() -> Vec<Input> {
    let with_holders = [
        pair(
            json!({"1.spec.valuesFrom": [{"kind": "ConfigMap", "name": "more"}, {"kind": "Secret", "name": "more"}]}),
        ),
        vec![
            holder("ConfigMap", "more", ""),
            holder("Secret", "more", ""),
        ],
    ];
    let values = json!({"pool": {"sizes": ["xlarge"]}, "cluster": {"kubelet": {"maxPods": 50}}});
    let with_holders = edited(
        json!(with_holders.concat()),
        json!({"2.data.values~yaml": values, "3.stringData.values~yaml": values}),
    );
    vec![
        Input {
            documents: json!([full_request()]),
            places: &[
                "0.cluster.registryCredentials.r~io.password",
                "0.cluster.registryCredentials.r~io.username",
                "0.cluster.registryCredentials.r~io",
                "0.cluster.registryCredentials",
                "0.release.annotations.note",
                "0.pools.0.extraValues.global.any",
                "0.operator.extraValues.gpu-operator.driver.args",
                "0.operator.extraValues.gpu-operator.validator.env",
                "0.serving.extraValues.any",
                "0.serving.identity.clientSecret",
            ],
        },
        Input {
            documents: json!(objects(&composed(&full_request()))),
            places: &[
                "0.metadata.annotations.note",
                "0.spec.ignore",
                "1.spec.values.cluster.registryCredentials.r~io.auth",
                "1.spec.values.global.any",
                "1.spec.postRenderers",
                "1.spec.commonMetadata.annotations.note",
                "3.spec.values.gpu-operator.validator.cuda.env.0.value",
                "5.spec.values.global.identity.clientSecret",
            ],
        },
        Input {
            documents: with_holders,
            places: &[
                "2.data.values~yaml.cluster.registryCredentials.r~io.password",
                "2.data.values~yaml.global.any",
                "2.data.other",
                "3.stringData.other",
                "3.data.other",
                "3.stringData.values~yaml",
                "3.stringData.values~yaml.pool.sizes",
                "3.stringData.values~yaml.pool.zones",
                "3.stringData.values~yaml.cluster.containerRegistry",
                "3.stringData.values~yaml.cluster.kubelet.maxPods",
                "3.stringData.values~yaml.pool.prewarm.image",
                "3.stringData.values~yaml.pool.nvidiaDriver.branch",
            ],
        },
        Input {
            documents: json!([pair(json!({}))[1]["spec"]["values"]]),
            places: &[
                "0.cluster.registryCredentials.r~io.password",
                "0.global.any",
                "0.clusterCA",
            ],
        },
        Input {
            documents: json!(documents(&read("fixtures/vultr-cluster.yaml"))),
            places: &["0.metadata.annotations.note", "0.spec.crossplane.any"],
        },
    ]
}

/// A credential in one of the forms that such a thing has.
fn secret(form: usize, marker: &str) -> Value {
    let forms = json!([
        format!("pw{marker}"), marker.parse::<u64>().unwrap(), format!("0{marker}"), format!("a b, {marker}: c"),
        format!("first\npw{marker}\nlast\n"), format!("http://u:pw{marker}@h.io"), format!("https://h.io/hook/{marker}"),
        [format!("--password={marker}")], [{"name": "KEY", "value": format!("pw{marker}")}],
        [{"kustomize": {"patches": [{"patch": format!("- op: add\n  value: pw{marker}\n")}]}}],
        {"inner": {"word": format!("pw{marker}")}},
    ]);
    forms[form % forms.as_array().unwrap().len()].clone()
}

/// A URL with a credential in it, well formed or not.
fn url(form: usize, marker: &str) -> Value {
    let forms = [
        "http://u:pwM@p.io",
        "http://u:pwM%40p:1",
        "u:pwM@p.io:3128",
        "http://u:pwM",
        "https://p.io/a?sig=M",
        "oci://u:a/M@r.io/c",
    ];
    forms[form % forms.len()].replace('M', marker).into()
}

/// The documents twice, with different secrets at one place. The marker is part of both.
fn planted(input: &Input, dice: &mut Dice) -> [Value; 2] {
    let documents = &input.documents;
    let is_open_map = |pointer: &String| {
        documents.pointer(pointer).unwrap().is_object()
            && !TYPED_TABLES.iter().any(|it| pointer.ends_with(it))
    };
    let is_url = |pointer: &String| {
        documents
            .pointer(pointer)
            .unwrap()
            .as_str()
            .is_some_and(|it| it.contains("://"))
    };
    let dotted = |pointer: String| {
        pointer[1..]
            .replace('.', "~")
            .replace('/', ".")
            .replace("~1", "/")
    };
    let maps: Vec<_> = pointers(documents)
        .into_iter()
        .filter(is_open_map)
        .collect();
    let urls: Vec<_> = pointers(documents).into_iter().filter(is_url).collect();
    let (place, value): (String, fn(usize, &str) -> Value) = match dice.below(5) {
        0 if !urls.is_empty() => (dotted(dice.pick(&urls)), url),
        1 | 2 => {
            let key = dice.pick(&["word", "pasword", "acelerator", "apiKey"]);
            (format!("{}.{key}", dotted(dice.pick(&maps))), secret)
        }
        _ => (dice.pick(input.places).into(), secret),
    };
    let form = dice.below(66);
    ["1", "2"].map(|end| {
        edited(
            documents.clone(),
            json!({&place: value(form, &format!("{MARKER}{end}"))}),
        )
    })
}

/// Spoils a value that is not the marker, or adds a key beside it.
fn with_fault(mut documents: Value, dice: &mut Dice) -> Value {
    let is_innocent = |pointer: &String| {
        !documents
            .pointer(pointer)
            .unwrap()
            .to_string()
            .contains(MARKER)
    };
    let places: Vec<_> = pointers(&documents)
        .into_iter()
        .filter(is_innocent)
        .collect();
    let fault = dice.pick(&[
        json!("No Good"),
        json!([[]]),
        json!({"odd": 1}),
        json!(null),
        json!(-1),
    ]);
    *documents.pointer_mut(&dice.pick(&places)).unwrap() = fault;
    documents
}

fn as_text(documents: &Value, dice: &mut Dice) -> String {
    let comment = format!("was pw{MARKER}");
    let mut texts = Vec::new();
    for document in documents.as_array().unwrap() {
        let mut document = document.clone();
        for holder in ["/data/values.yaml", "/stringData/values.yaml"] {
            if let Some(values) = document.pointer_mut(holder).filter(|it| it.is_object()) {
                *values = written(values, &comment, dice).replace('\r', "").into();
            }
        }
        texts.push(written(&document, &comment, dice));
    }
    texts.join("\n---\n")
}

/// All that the library can be made to say, and the codes among it.
#[derive(Default)]
struct Said {
    text: String,
    codes: BTreeSet<&'static str>,
}

impl Said {
    fn findings(&mut self, findings: &Findings, sources: &[Source]) {
        self.codes
            .extend(findings.iter().map(|it| it.code.as_str()));
        self.text += &format!("{findings}\n{:?}\n", findings.excerpts(sources));
    }

    fn result<T: std::fmt::Debug>(&mut self, result: &Result<T, Findings>, sources: &[Source]) {
        self.text += &format!("{result:?}\n");
        if let Err(findings) = result {
            self.findings(findings, sources);
        }
    }

    fn about(&mut self, old: &[Source; 1], new: &[Source; 1]) {
        let repository = Repository::new(new.clone());
        self.findings(&repository.check().findings, new);
        self.findings(&check_values(&new[0], &"0.8.0".parse().unwrap()), new);
        let composition = compose(new);
        self.result(&composition, new);
        if let Ok(composition) = composition {
            self.result(&composition.update_folder(&[], false), new);
        }
        self.result(&Request::read(&new[0]), new);
        let facts = read_facts(&new[0]);
        self.result(&facts, new);
        if let Ok(facts) = facts {
            let call = Arguments::from(&json!({"cluster": "wc1", "name": "gpu-new"}));
            let preview = preview_node_pool(&call, &facts, &[], &Default::default());
            self.text += &json!(preview).to_string();
        }
        self.result(&Pinning::new(&new[0], &PinOptions::default()), new);
        self.result(&VultrCluster::read(&new[0]), new);
        self.result(&import(new, &ImportOptions::default()), new);
        for (old, new) in [(old, new), (new, old)] {
            let sources = [old.clone(), new.clone()].concat();
            let planned = plan(old, new);
            self.result(&planned, &sources);
            if let Ok(plan) = planned {
                self.findings(&plan.findings, &sources);
                self.text += &format!("{plan}\n{}\n", plan.to_markdown());
            }
        }
    }
}

#[test]
fn a_planted_marker_is_in_no_message_plan_or_debug_output() {
    let (mut dice, inputs) = (Dice::new(), inputs());
    let (mut codes, mut masked_changes) = (BTreeSet::new(), 0);
    let cases = Dice::cases(400);
    for case in 0..cases {
        let [old, mut new] = planted(&inputs[case % inputs.len()], &mut dice);
        let trouble = dice.below(3);
        if trouble == 1 {
            new = with_fault(new, &mut dice);
        }
        let (old, mut new) = (as_text(&old, &mut dice), as_text(&new, &mut dice));
        if trouble == 2 {
            new = with_slip(&new, new.find(&format!("{MARKER}2")).unwrap(), &mut dice);
        }
        let mut said = Said::default();
        said.about(
            &[Source::new("old.yaml", &old)],
            &[Source::new("new.yaml", &new)],
        );
        if let Some(at) = said.text.find(MARKER) {
            let start = said.text.floor_char_boundary(at.saturating_sub(300));
            panic!(
                "case {case} shows {}\n\nof\n{new}",
                &said.text[start..at + MARKER.len()]
            );
        }
        masked_changes += usize::from(said.text.contains(": \"<redacted>\"\n"));
        codes.extend(said.codes);
    }
    let expected = [
        "syntax",
        "duplicate-key",
        "unknown-key",
        "wrong-type",
        "invalid-value",
        "credential-exposed",
    ];
    assert!(
        expected.iter().all(|code| codes.contains(code)),
        "{codes:?}"
    );
    assert!(masked_changes > cases / 10, "{masked_changes} plans");
}
