//! Cuts a long message into parts that each fit a platform.
//!
//! It works on the model, before any rendering, so every part is well-formed.

use std::mem::take;

use unicode_segmentation::UnicodeSegmentation;

use crate::{Block, Message, Span, TextLimit};

/// Short enough to fit any platform however it is marked up.
const SHORTEST_PART: usize = 40;

impl Message {
    /// For platforms that count markup too: parts whose `written` form fits.
    pub(crate) fn split_as(
        self,
        limit: TextLimit,
        written: &impl Fn(&Message) -> String,
    ) -> Vec<Message> {
        let mut parts = Vec::new();
        let mut pending = vec![(self, limit.max)];
        while let Some((message, max)) = pending.pop() {
            let size = limit.unit.measure(&written(&message));
            if size <= limit.max {
                parts.push(message);
                continue;
            }
            let visible = limit.unit.measure(&message.text());
            let max = (visible * limit.max / size).min(max) * 19 / 20;
            // Only a link can be that much longer than its text, and the text matters more.
            let message = if max < SHORTEST_PART { message.without_links() } else { message };
            let max = max.max(SHORTEST_PART);
            pending.extend(
                message.split(TextLimit { max, ..limit }).into_iter().rev().map(|part| (part, max)),
            );
        }
        parts
    }

    fn without_links(mut self) -> Self {
        for block in &mut self.blocks {
            if let Block::Line(spans) | Block::Quote(spans) = block {
                spans.iter_mut().for_each(|span| span.target = None);
            }
        }
        self
    }

    /// At least one part. The buttons and the file go with the last.
    pub fn split(mut self, limit: TextLimit) -> Vec<Message> {
        let mut parts = Vec::new();
        let (mut blocks, mut used) = (Vec::new(), 0);
        for piece in take(&mut self.blocks).into_iter().flat_map(|block| pieces(block, limit)) {
            let size = limit.unit.measure(&piece.text());
            if used + size > limit.max {
                parts.push(Message::new(take(&mut blocks)));
                used = 0;
            }
            used += size + 1;
            blocks.push(piece);
        }
        // Platforms refuse a message that is all white space.
        parts.push(Message::new(blocks));
        parts.retain(|part| !part.text().trim().is_empty());
        self.blocks = parts.pop().unwrap_or_default().blocks;
        parts.push(self);
        parts
    }
}

fn pieces(block: Block, limit: TextLimit) -> Vec<Block> {
    let text = block.text();
    if limit.unit.measure(&text) <= limit.max {
        return vec![block];
    }
    let mut pieces = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let end = start + first_cut(&text[start..], limit);
        pieces.push(match &block {
            Block::Line(spans) => Block::Line(slice(spans, start, end)),
            Block::Quote(spans) => Block::Quote(slice(spans, start, end)),
            Block::Code { language, .. } => {
                Block::Code { language: language.clone(), text: text[start..end].to_owned() }
            }
        });
        start = end;
    }
    pieces
}

/// The length of the first piece: up to a line end, else a space, else a whole character.
fn first_cut(text: &str, limit: TextLimit) -> usize {
    let mut used = 0;
    let overflow = text.char_indices().find(|(at, c)| {
        used += limit.unit.measure(&text[*at..*at + c.len_utf8()]);
        used > limit.max && *at > 0
    });
    let Some((end, next)) = overflow else { return text.len() };
    let late = |at: &usize| *at > end / 2;
    let after = |separator| text[..end].rfind(separator).map(|at| at + 1).filter(late);
    let graphemes = || text[..end + next.len_utf8()].grapheme_indices(true);
    after('\n')
        .or_else(|| after(' '))
        .or_else(|| graphemes().next_back().map(|(at, _)| at).filter(late))
        .unwrap_or(end)
}

fn slice(spans: &[Span], start: usize, end: usize) -> Vec<Span> {
    let mut at = 0;
    let within = |span: &Span| {
        let (from, to) = (start.max(at), end.min(at + span.text.len()));
        let text = (from < to).then(|| span.text[from - at..to - at].to_owned());
        at += span.text.len();
        Some(Span { text: text?, style: span.style, target: span.target.clone() })
    };
    spans.iter().filter_map(within).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::{Unit, markdown};

    #[test]
    fn code_is_cut_at_line_ends_and_stays_code() {
        let message = Message::new(vec![Block::code("let a = 1;\n".repeat(3))]);
        let parts = message.split(TextLimit { max: 25, unit: Unit::Chars });
        assert_eq!(parts[0].blocks, [Block::code("let a = 1;\n".repeat(2))]);
        assert_eq!(parts[1].blocks, [Block::code("let a = 1;\n")]);
    }

    #[test]
    fn a_joined_emoji_is_not_torn() {
        let family = "👨‍👩‍👧";
        let message = Message::plain(family.repeat(4));
        let parts = message.split(TextLimit { max: 21, unit: Unit::Utf16 });
        assert_eq!(
            parts.iter().map(Message::text).collect::<Vec<_>>(),
            [family.repeat(2), family.repeat(2)]
        );
    }

    #[test]
    fn parts_fit_once_they_are_escaped() {
        let dialect = markdown::Dialect { mention: |_, name| name.to_owned(), special: "" };
        let written = |message: &Message| markdown::write(message, &dialect);
        let mut blocks = markdown::parse(&format!("[a](https://example.com/{})", "x".repeat(900)));
        blocks.push(Block::Line(vec![Span::plain("*_".repeat(900))]));
        let parts =
            Message::new(blocks).split_as(TextLimit { max: 500, unit: Unit::Chars }, &written);
        assert!(parts.iter().all(|part| written(part).chars().count() <= 500));
        assert_eq!(
            parts.iter().map(|part| part.text().replace('\n', "")).collect::<String>(),
            format!("a{}", "*_".repeat(900))
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_part_fits_and_no_word_is_lost(
            source in r"([a-z]{1,30}|😀|漢| |\n|\n\n|\*\*|`|\n```\n|\n> |\n- ){0,200}",
            max in 8usize..120,
            unit in prop::sample::select(&[Unit::Utf16, Unit::Chars, Unit::Bytes][..]),
        ) {
            let message = Message::new(markdown::parse(&source));
            let ink = |text: String| text.split_whitespace().collect::<String>();
            let parts = message.clone().split(TextLimit { max, unit });
            for part in &parts {
                prop_assert!(unit.measure(&part.text()) <= max);
            }
            prop_assert_eq!(ink(parts.iter().map(Message::text).collect()), ink(message.text()));
        }
    }
}
