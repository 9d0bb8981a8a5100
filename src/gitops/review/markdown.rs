//! Writes Markdown in which users' text can neither format, link, mention nor hide anything.

use std::fmt::Write as _;

use crate::base::findings::Findings;

/// GitHub refuses a comment of more than 65,536 characters, and one has two such sections.
const LONGEST_SECTION: usize = 20_000;

/// Text for a table's cell. Only letters, digits and `-` stay as they are.
pub(crate) fn cell(text: &str) -> String {
    let short: String = text.chars().take(100).collect();
    format!("<code>{}</code>", escaped(&short, "-"))
}

/// Preformatted text under a title, folded unless `is_open`.
pub(crate) fn section(title: &str, language: &str, text: &str, is_open: bool) -> String {
    let mut body = String::new();
    for line in text.lines() {
        let line = escaped(line, " -+~.,:;/_=\"'{}?");
        if body.len() + line.len() > LONGEST_SECTION {
            body.push_str("(The rest is left out. The text output has it.)\n");
            break;
        }
        let _ = writeln!(body, "{line}");
    }
    let open = if is_open { " open" } else { "" };
    format!(
        "\n<details{open}><summary>{title}</summary>\n\n<pre lang=\"{language}\">\n\
         {body}</pre>\n\n</details>\n"
    )
}

/// The findings, unfolded if one is an error. It is empty if there are none.
pub(crate) fn findings(findings: &Findings) -> String {
    if findings.is_empty() {
        return String::new();
    }
    // If the list is cut short, the errors stay.
    let (errors, warnings): (Vec<_>, Vec<_>) =
        findings.iter().partition(|finding| finding.is_error());
    let lines = errors.into_iter().chain(warnings);
    let lines: Vec<String> = lines
        .map(|line| line.to_string().replace('\n', " "))
        .collect();
    section(
        &findings.tally(),
        "text",
        &lines.join("\n"),
        findings.has_errors(),
    )
}

fn escaped(text: &str, harmless: &str) -> String {
    let mut out = String::new();
    for character in text.chars() {
        let _ = match character {
            _ if character.is_alphanumeric() || harmless.contains(character) => {
                out.write_char(character)
            }
            _ if character.is_ascii() && !character.is_control() => {
                write!(out, "&#{};", u32::from(character))
            }
            // This covers the characters that reverse or hide text.
            _ => out.write_char(char::REPLACEMENT_CHARACTER),
        };
    }
    out
}
