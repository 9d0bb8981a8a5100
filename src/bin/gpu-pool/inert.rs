//! Keeps users' text from acting on a terminal, or on the runner that reads a CI log.

use gpu_pool_composer::internal::printable;

/// GitHub's and Azure's runners act on these anywhere in a line.
const COMMAND_STARTS: [&str; 2] = ["##[", "##vso["];

/// One line of a message, whatever the text holds.
pub fn line(text: &str) -> String {
    lines(&printable(text))
}

/// Lines in which users' text is printable already, without anything that starts a command.
pub fn lines(text: &str) -> String {
    without_commands(text.into(), "\\u{23}")
}

/// The same JSON, with more of its text escaped.
pub fn json(text: &str) -> String {
    let mut inert = String::with_capacity(text.len());
    for character in text.chars() {
        let is_escaped = !matches!(character, '\n' | ' '..='~')
            && printable(character.encode_utf8(&mut [0; 4])).starts_with('\\');
        if is_escaped {
            inert.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            inert.push(character);
        }
    }
    without_commands(inert, "\\u0023")
}

fn without_commands(text: String, escaped_hash: &str) -> String {
    COMMAND_STARTS.iter().fold(text, |text, start| {
        text.replace(start, &format!("#{escaped_hash}{}", &start[2..]))
    })
}
