//! Writes one value in any of the ways in which people write YAML and JSON.

use serde_json::Value;

use super::generate::Dice;

/// JSON, or YAML in which each map, list and text has a style of its own. A line may end in
/// `comment`.
pub fn written(document: &Value, comment: &str, dice: &mut Dice) -> String {
    let text = match dice.below(8) {
        0 => document.to_string(),
        1 => format!("{document:#}"),
        _ => {
            let flow_odds = dice.pick(&[2, 6, 1000]);
            let mut writer = Writer {
                dice,
                comment,
                flow_odds,
                anchors: 0,
            };
            writer.block(document, 0)
        }
    };
    if dice.below(6) == 0 {
        text.replace('\n', "\r\n")
    } else {
        text
    }
}

struct Writer<'a> {
    dice: &'a mut Dice,
    comment: &'a str,
    /// One in so many collections is in flow style.
    flow_odds: usize,
    anchors: usize,
}

impl Writer<'_> {
    fn block(&mut self, collection: &Value, indent: usize) -> String {
        let mut text = String::new();
        for (key, child) in children(collection) {
            let start = key.map_or("-".into(), |key| format!("{}:", self.scalar(&key.into())));
            text += &format!("{:indent$}{start}{}", "", self.after_key(child, indent + 2));
        }
        text
    }

    fn after_key(&mut self, value: &Value, indent: usize) -> String {
        let anchor = self.anchor();
        let end = match self.dice.below(6) {
            0 => format!(" # {}\n", self.comment),
            _ => "\n".into(),
        };
        if !children(value).is_empty() && self.dice.below(self.flow_odds) > 0 {
            return format!("{anchor}{end}{}", self.block(value, indent));
        }
        let header = match value.as_str() {
            Some(text) if text.ends_with('\n') && self.dice.below(4) > 0 => "|",
            Some(text) if is_word(text) && self.dice.below(12) == 0 => {
                self.dice.pick(&["|-", ">-"])
            }
            _ => return format!("{anchor} {}{end}", self.flow(value)),
        };
        let lines = value.as_str().unwrap().lines();
        let lines: String = lines
            .map(|line| format!("{:indent$}{line}\n", ""))
            .collect();
        format!("{anchor} {header}{end}{lines}")
    }

    fn flow(&mut self, value: &Value) -> String {
        let items = children(value).into_iter().map(|(key, child)| match key {
            Some(key) => format!("{}: {}", self.scalar(&key.into()), self.flow(child)),
            None => self.flow(child),
        });
        let items = items.collect::<Vec<_>>().join(", ");
        match value {
            Value::Object(_) => format!("{{{items}}}"),
            Value::Array(_) => format!("[{items}]"),
            _ => self.scalar(value),
        }
    }

    fn scalar(&mut self, value: &Value) -> String {
        match (value.as_str(), self.dice.below(8)) {
            (Some(text), 0) if !text.contains('\n') => format!("'{}'", text.replace('\'', "''")),
            (Some(text), 2..) if is_word(text) => text.into(),
            _ => value.to_string(),
        }
    }

    fn anchor(&mut self) -> String {
        self.anchors += 1;
        match self.dice.below(15) {
            0 => format!(" &a{}", self.anchors),
            _ => String::new(),
        }
    }
}

fn children(value: &Value) -> Vec<(Option<&str>, &Value)> {
    match value {
        Value::Object(map) => map.iter().map(|(key, it)| (Some(&**key), it)).collect(),
        Value::Array(items) => items.iter().map(|it| (None, it)).collect(),
        _ => Vec::new(),
    }
}

/// Whether it stays this text without quotes.
fn is_word(text: &str) -> bool {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "-./=@:".contains(c);
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(is_safe)
        && !text.ends_with(':')
        && !["y", "n", "yes", "no", "on", "off", "true", "false", "null"]
            .contains(&&*text.to_lowercase())
}

/// The text with one slip of the hand, in the line of the byte at `near` or next to it.
pub fn with_slip(text: &str, near: usize, dice: &mut Dice) -> String {
    let mut lines: Vec<String> = text.split_inclusive('\n').map(String::from).collect();
    let number = (text[..near].matches('\n').count() + dice.below(3)).saturating_sub(1);
    let number = number.min(lines.len() - 1);
    let line = lines[number].clone();
    let places: Vec<usize> = line
        .match_indices([' ', ',', '"', '\'', '{', '}', '\n'])
        .map(|(at, _)| at)
        .collect();
    let place = dice.pick(&[&places[..], &[line.len()]].concat());
    lines[number] = match dice.below(7) {
        0 => format!("  {line}"),
        1 => line.replacen("  ", "", 1),
        2 => line.repeat(2),
        3 => line.replace(
            ": ",
            dice.pick(&[":", " ", "=", ": *", ": !", ": &", ": #"]),
        ),
        4 if place < line.len() => [&line[..place], &line[place + 1..]].concat(),
        _ => {
            let stray = dice.pick(&[
                ",", ",,", "\"", "'", "{", "]", "}", ": ", "\t", " #", "\n", "\u{1b}",
            ]);
            [&line[..place], stray, &line[place..]].concat()
        }
    };
    lines.concat()
}

/// The JSON pointer of every value, the document's own included.
pub fn pointers(value: &Value) -> Vec<String> {
    let mut all = vec![String::new()];
    for (index, (key, child)) in children(value).into_iter().enumerate() {
        let step = key.map_or(index.to_string(), |key| key.replace('/', "~1"));
        all.extend(pointers(child).iter().map(|rest| format!("/{step}{rest}")));
    }
    all
}
