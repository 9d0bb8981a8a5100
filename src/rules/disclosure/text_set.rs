//! Takes many texts out of a message, in time that does not grow with their number.

use std::collections::BTreeSet;
use std::ops::Bound;

use crate::base::findings::redact::REDACTED;

/// A shorter text is no credential, and is a part of nearly every message.
const SHORTEST: usize = 4;
/// From this length on, a text is also found inside a longer word.
const UNMISTAKABLE: usize = 8;

#[derive(Default)]
pub(super) struct TextSet(pub BTreeSet<String>);

impl TextSet {
    pub fn removed_from(&self, message: &str) -> String {
        let (mut shown, mut rest) = (String::new(), message);
        while let Some(next) = rest.chars().next() {
            let is_found = |text: &&str| {
                let is_word = !shown.ends_with(char::is_alphanumeric)
                    && !rest[text.len()..].starts_with(char::is_alphanumeric);
                text.len() >= UNMISTAKABLE || is_word
            };
            let length = match self.longest_start_of(rest).filter(is_found) {
                Some(text) => {
                    shown.push_str(REDACTED);
                    text.len()
                }
                None => {
                    shown.push(next);
                    next.len_utf8()
                }
            };
            rest = &rest[length..];
        }
        shown
    }

    /// Each start of a text sorts before it. So the nearest member is one, or else tells how long
    /// one can be at most.
    fn longest_start_of(&self, mut text: &str) -> Option<&str> {
        while text.len() >= SHORTEST {
            let up_to_text = (Bound::Unbounded, Bound::Included(text));
            let nearest = self.0.range::<str, _>(up_to_text).next_back()?;
            let pairs = nearest.chars().zip(text.chars());
            let shared = pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8());
            text = &text[..shared.sum()];
            if text == nearest && text.len() >= SHORTEST {
                return Some(nearest);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_text_goes_and_a_short_one_only_as_a_word() {
        let texts = [
            "a",
            "name",
            "hunter22",
            "hunter22-more",
            "hunter22-a",
            "pässwort",
        ];
        let set = TextSet(texts.map(String::from).into());
        assert_eq!(
            set.removed_from("a name, a namespace, hunter22-more, xhunter22-b, pässwort"),
            "a <redacted>, a namespace, <redacted>, x<redacted>-b, <redacted>"
        );
    }
}
