//! A JSON body with its long strings emptied. They are nearly all of its bytes, and none bears on its cost.
//!
//! Only quotes are looked for, which is many times faster than parsing. What is inside a string is the provider's to check.

use std::ops::Range;

/// Longer than any name that is read, even with every letter escaped.
const LONGEST_KEPT: usize = 256;

pub struct Outline {
    pub json: Vec<u8>,
    /// For each string that was emptied: where its closing quote is in `json`, and how much has been left out by then.
    gaps: Vec<(usize, usize)>,
}

impl Outline {
    pub fn of(body: &[u8]) -> Self {
        let (mut outline, mut copied, mut opened) =
            (Self { json: Vec::new(), gaps: Vec::new() }, 0, None);
        for quote in memchr::memchr_iter(b'"', body) {
            let Some(start) = opened else {
                opened = Some(quote + 1);
                continue;
            };
            if body[start..quote].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1 {
                continue;
            }
            if quote - start > LONGEST_KEPT {
                outline.json.extend_from_slice(&body[copied..start]);
                outline.gaps.push((outline.json.len(), quote - outline.json.len()));
                copied = quote;
            }
            opened = None;
        }
        outline.json.extend_from_slice(&body[copied..]);
        outline
    }

    /// Where `part`, a value that borrows from `json`, is in the body.
    pub fn locate(&self, part: &str) -> Range<usize> {
        let in_body = |at: usize| {
            at + self.gaps[..self.gaps.partition_point(|(gap, _)| *gap <= at)]
                .last()
                .map_or(0, |(_, left_out)| *left_out)
        };
        let start = part.as_ptr().addr() - self.json.as_ptr().addr();
        in_body(start)..in_body(start + part.len())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::value::RawValue;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_ends_strings_where_a_parser_does(texts in prop::collection::vec(r#"[a"\\é\n]{0,5}|[a"\\é\n]{120,300}"#, 0..8)) {
            let body = serde_json::to_vec(&texts).unwrap();
            let outline = Outline::of(&body);
            let parts: Vec<&RawValue> = serde_json::from_slice(&outline.json).unwrap();
            prop_assert!(parts.iter().all(|part| part.get().len() <= LONGEST_KEPT + 2));
            let found: Vec<String> = parts.iter().map(|part| serde_json::from_slice(&body[outline.locate(part.get())]).unwrap()).collect();
            prop_assert_eq!(found, texts);
        }
    }
}
