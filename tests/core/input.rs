//! Files as people save them, and files that are out to do harm.

use gpu_pool_composer::pin::{PinOptions, Pinning};
use gpu_pool_composer::{Finding, Source, check, compose};
use serde_json::json;

use crate::support::*;

fn clean() -> String {
    read("fixtures/requests/minimal.yaml")
}

fn refusal(content: impl AsRef<[u8]>) -> Finding {
    let findings = compose(&[Source::new("f", content)]).unwrap_err();
    assert_eq!(findings.len(), 1, "{findings}");
    findings[0].clone()
}

#[test]
fn encodings_line_ends_and_empty_documents_change_nothing() {
    let clean = clean();
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}")
            .encode_utf16()
            .flat_map(unit)
            .collect()
    };
    let variants: [Vec<u8>; 8] = [
        format!("\u{feff}{clean}").into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "  # é\n").into(),
        format!("---\n# nothing\n---\n{clean}...\n---\n").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        format!("{:#}", documents(&clean)[0])
            .replace("  ", "\t")
            .replace(": ", ":\t")
            .into(),
        documents(&clean)[0]
            .to_string()
            .replace('"', "")
            .replace(':', ": ")
            .into(),
    ];
    for (index, variant) in variants.into_iter().enumerate() {
        assert_eq!(
            compose(&[Source::new("f", variant)]).unwrap().to_yaml(),
            composed(&clean).to_yaml(),
            "variant {index}"
        );
    }
}

#[test]
fn own_keys_beat_merged_ones_and_earlier_merges_beat_later_ones() {
    let text = clean().replace(
        "  - name: gpu-l4",
        "  - &first\n    maxGpus: 1\n    name: gpu-l4",
    ) + "  - <<: [{maxGpus: 2}, *first]\n    name: second\n";
    let pools: Vec<_> = composed(&text)
        .pools()
        .iter()
        .map(|pool| (pool.name.clone(), pool.max_gpus))
        .collect();
    assert_eq!(
        pools,
        [("wc1-gpu-l4".to_owned(), 1), ("wc1-second".to_owned(), 2)]
    );
}

#[test]
fn a_bare_scalar_is_taken_as_typed() {
    for password in ["1.10", "0123", "no", "null", "1e3", "2026-01-01"] {
        let login =
            format!("cluster:\n  registryCredentials:\n    a.io:\n      password: {password}\n");
        let text = clean().replace("cluster:\n", &login)
            + "    nvidiaDriver: {branch: 570}\nrelease: {fluxVersion: 2.10}\n";
        let objects = objects(&composed(&text));
        let secret = &documents(objects[1]["stringData"]["values.yaml"].as_str().unwrap())[0];
        assert_eq!(
            secret["cluster"]["registryCredentials"]["a.io"]["password"],
            password
        );
        assert_eq!(
            objects[2]["spec"]["values"]["pool"]["nvidiaDriver"]["branch"],
            "570"
        );
        assert_eq!(
            objects[2]["spec"]["install"]["strategy"]["name"], "RetryOnFailure",
            "2.10 is not 2.1"
        );
    }
}

#[test]
fn json_with_a_surrogate_pair_is_read() {
    let text = request(json!({"release.annotations.note": "X"}))
        .to_string()
        .replace('X', "\\ud83e\\uddea\\/");
    assert_eq!(
        objects(&composed(&text))[0]["metadata"]["annotations"]["note"],
        "🧪/"
    );
}

#[test]
fn a_broken_file_is_refused_with_its_cause_and_place() {
    let cases: [(&[u8], &str); 8] = [
        (b"", "f:1:1: error[empty-input]: the file holds no document"),
        (
            b"# only\n---\n",
            "f:1:1: error[empty-input]: the file holds no document",
        ),
        (
            b"a: 1\nb: 2\na: 3\n",
            "f:3:1: error[duplicate-key]: the key \"a\" is given twice (keep this one or the one \
             on line 1)",
        ),
        (
            b"{\"a\": 1,\n \"a\": 2}",
            "f:2:2: error[duplicate-key]: the key \"a\" is given twice (keep this one or the one \
             on line 1)",
        ),
        (
            b"a: b: c\n",
            "f:1:5: error[syntax]: mapping values are not allowed in this context",
        ),
        (
            b"a: 1\nb: caf\xe9\n",
            "f:2:7: error[encoding]: the file holds a byte that is not UTF-8 (save the file as \
             UTF-8)",
        ),
        (
            b"a: 1\n\0b: 2",
            "f:2:1: error[encoding]: the file holds a NUL byte (save the file as UTF-8)",
        ),
        (
            b"a: &a [*a]",
            "f:1:8: error[syntax]: an alias refers to itself or to another document",
        ),
    ];
    for (content, expected) in cases {
        assert_eq!(refusal(content).to_string(), expected);
    }
}

#[test]
fn a_file_that_breaks_after_its_first_request_is_refused_whole() {
    let [file] = source(format!("{}unknown: 1\n---\npools: [", clean()));
    let files = std::slice::from_ref(&file);
    let by_compose = compose(files).unwrap_err();
    assert_eq!(brief(&by_compose), ["error syntax"]);
    assert_eq!(check(files), by_compose);
    assert_eq!(
        Pinning::new(&file, &PinOptions::default()).err(),
        Some(by_compose)
    );
}

#[test]
fn oversized_deep_and_exploding_input_is_refused() {
    let laughs: String = (1..10)
        .map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)))
        .collect();
    let stacked: String = (1..99)
        .map(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1))
        .collect();
    let inputs = [
        "#".repeat(Source::MAX_BYTES + 1),
        "[".repeat(5_000_000),
        format!("a: {}", "[".repeat(5_000_000)),
        "- ".repeat(100_000),
        format!("{{a: &a [x], b: [{}]}}", "*a, ".repeat(1_000_000)),
        format!("a0: &a0 x\n{laughs}"),
        format!("a0: &a0 x\n{stacked}"),
        format!(
            "a: &a [{}]\nb: [{}]",
            "x, ".repeat(5000),
            "*a, ".repeat(5000)
        ),
        format!(
            "a: &a {}\nb: [{}]",
            "x".repeat(1_000_000),
            "*a, ".repeat(5000)
        ),
    ];
    for input in inputs {
        assert_eq!(
            refusal(&input).code.as_str(),
            "input-limit",
            "{}",
            &input[..20]
        );
    }
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    assert_eq!(
        [64, 65].map(|depth| refusal(nested(depth)).code.as_str()),
        ["wrong-type", "input-limit"]
    );
}

#[test]
fn a_slip_from_pasting_is_named() {
    for (content, cause) in [
        ("a:\u{a0}b\nc: d", "line 1 has a no-break space"),
        ("{\n// a\n\"b\": {\n}", "line 2 starts with `//`"),
        ("```yaml\na: b", "Markdown fence"),
    ] {
        assert!(
            refusal(content).message.contains(cause),
            "{}",
            refusal(content)
        );
    }
}

#[test]
fn a_control_character_is_refused_in_a_manifest_and_not_in_a_request() {
    let comment = "# \u{1b}[0m\n";
    let pool = files::pool_file(json!({}));
    assert_eq!(
        check(&source(format!("{comment}{pool}")))[0].to_string(),
        "input.yaml:1:3: error[syntax]: the control character U+001B is not allowed; remove it, or \
         escape it in double quotes"
    );
    let with_values =
        files::pair(json!({"1.spec.valuesFrom": [{"kind": "ConfigMap", "name": "more"}]}));
    let objects = [
        with_values,
        vec![files::holder("ConfigMap", "more", comment)],
    ]
    .concat();
    assert_eq!(
        brief(&check(&source(files::stream(&objects)))),
        ["error syntax spec.valuesFrom[0]"]
    );
    // Requests that were stored with one must still open.
    assert!(check(&source(comment.to_owned() + &clean())).is_empty());
}

#[test]
fn a_large_file_in_block_style_is_read_to_its_end() {
    let unrelated = "---\nkind: A\nitems: [a, b, c, d, e, f, g, h]\n".repeat(25_000);
    assert_eq!(
        brief(&gpu_pool_composer::check(&source(format!(
            "{unrelated}---\n{}    sizes: []\n",
            clean()
        )))),
        ["error no-node-fits pools[0].sizes"]
    );
}

#[test]
fn a_finding_points_at_its_line_and_column() {
    let finding = refusal(clean().replace('\n', "\r\n") + "    sizes: [xlarge, xlage]\r\n");
    let expected = "f:14:21: error[invalid-value]: pools[0].sizes[1]: \"xlage\" is not an \
                    instance size (did you mean `xlarge`?)";
    assert_eq!(finding.to_string(), expected);
    let finding = refusal(clean() + "    sizes: [48xlarge]\n    maxGpus: 7\n");
    assert_eq!(
        (finding.path.as_str(), finding.line, finding.column),
        ("pools[0].maxGpus", Some(15), Some(14))
    );
}

#[test]
fn a_mistyped_credential_is_refused_and_never_shown() {
    let slips = [
        "registryCredentials: {a.io: {username: u, password:hunter2}}",
        "registryCredentials: {a.io: {password: a,hunter2}}",
        "registryCredentials: {a.io: {pasword: hunter2}}",
        "registryCredentials: {a.io: hunter2}",
        "registryCredentials: {u:hunter2}",
        "registryCredential:\n    a.io: {password: hunter2}",
        "registryCredentials:\n    a.io:\n      password: !hunter2",
        "registryCredentials:\n    a.io:\n      password: &hunter2",
        "registryCredentials:\n    a.io:\n      password: #hunter2",
        "registryCredentials:\n    a.io:\n      password:\n        \"hunter2",
        "uid: &it hunter2\n  registryCredentials: {a.io: {password: *it}}",
        "proxy: {enabled: true, httpProxy: 'http://u:hunter2%40@p.io'}",
        "proxy: {httpProxy: http://u:hunter2,x@p.io}",
        "proxy: {enabled: true, httpProxy: 'http://u:hunter2%40p:1'}",
        "containerRegistry: 'r.io\n    word: hunter2'",
        "registryMirrors: {a.io: ['https://u:hunter2@m.io']}",
        "registryMirrors: {'u:hunter2@a.io': [m.io]}",
    ];
    for slip in slips {
        let sources = source(clean().replace("cluster:\n", &format!("cluster:\n  {slip}\n")));
        let findings = compose(&sources).expect_err(slip);
        let shown = format!("{findings:?} {:?} {sources:?}", findings.excerpts(&sources));
        assert!(!shown.contains("hunter2"), "{slip}: {shown}");
    }
}
