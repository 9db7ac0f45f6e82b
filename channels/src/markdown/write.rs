//! Writes a message as Markdown in which all text stays text.

use crate::{Block, Message, Span, Target};

const ZERO_WIDTH_SPACE: char = '\u{200b}';

pub struct Dialect {
    /// Notifies a person, given their id and their name.
    pub mention: fn(&str, &str) -> String,
    /// Punctuation that means something here, beyond the usual.
    pub special: &'static str,
}

pub fn write(message: &Message, dialect: &Dialect) -> String {
    let line =
        |spans: &[Span]| spans.iter().map(|span| write_span(span, dialect)).collect::<String>();
    let mut lines = Vec::new();
    for (index, block) in message.blocks.iter().enumerate() {
        lines.push(match block {
            Block::Line(spans) => line(spans),
            // Without a blank line after it, a quote would swallow the line that follows.
            Block::Quote(spans) => {
                let ends = matches!(message.blocks.get(index + 1), Some(Block::Line(next)) if !next.is_empty());
                format!("> {}{}", line(spans).replace('\n', "\n> "), if ends { "\n" } else { "" })
            }
            Block::Code { language, text } => {
                let language = language.as_deref().filter(|name| name.chars().all(char::is_alphanumeric));
                format!("```{}\n{}\n```", language.unwrap_or_default(), part_backticks(text.trim_end_matches('\n')))
            }
        });
    }
    lines.join("\n")
}

/// No two backticks in a row, so that none closes the code that it is in.
fn part_backticks(code: &str) -> String {
    let parted = format!("`{ZERO_WIDTH_SPACE}`");
    code.replace("``", &parted).replace("``", &parted)
}

/// Styles do not span lines, and their marks must touch the words.
fn write_span(span: &Span, dialect: &Dialect) -> String {
    if let Some(Target::Person(id)) = &span.target {
        return (dialect.mention)(id, &span.text);
    }
    let marks = [(span.style.bold, "**"), (span.style.italic, "*"), (span.style.strike, "~~")];
    let open: String = marks.iter().filter(|(on, _)| *on).map(|(_, mark)| *mark).collect();
    let close: String = open.chars().rev().collect();
    let write_line = |line: &str| {
        let words = line.trim();
        let Some((before, after)) = line.split_once(words).filter(|_| !words.is_empty()) else {
            return line.to_owned();
        };
        let mut written = match span.style.code {
            true if words.contains('`') => format!("`` {} ``", part_backticks(words)),
            true => format!("`{words}`"),
            false => escape(words, dialect, span.target.is_none()),
        };
        if let Some(Target::Link(address)) = &span.target {
            written = format!("[{written}](<{address}>)");
        }
        // Leading spaces would start a code block or be dropped.
        let before = if before.len() > 1 || before == "\t" {
            "\u{a0}".repeat(before.len())
        } else {
            before.to_owned()
        };
        format!("{before}{open}{written}{close}{after}")
    };
    span.text.split(['\n', '\r']).map(write_line).collect::<Vec<_>>().join("\n")
}

fn escape(line: &str, dialect: &Dialect, keep_addresses: bool) -> String {
    let is_address = |word: &str| {
        (word.starts_with("https://") || word.starts_with("http://"))
            && !word.ends_with('_')
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-._/:?=&%#+,".contains(c))
    };
    let numbering = line.bytes().take_while(u8::is_ascii_digit).count();
    let (mut escaped, mut at) = (String::new(), 0);
    for word in line.split_inclusive(' ') {
        if keep_addresses && is_address(word.trim_end()) {
            escaped.push_str(word);
        } else {
            for (offset, c) in word.char_indices() {
                let starts_block = match at + offset {
                    0 => "#>-+=".contains(c),
                    index => index == numbering && ".)".contains(c),
                };
                if starts_block || "\\*_~`|[]<&".contains(c) || dialect.special.contains(c) {
                    escaped.push('\\');
                }
                escaped.push(c);
                // A backslash does not disarm a mention.
                escaped.extend((c == '@').then_some(ZERO_WIDTH_SPACE));
            }
        }
        at += word.len();
    }
    escaped
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::markdown::parse;

    const PLAIN: Dialect = Dialect { mention: |_, name| format!("@{name}"), special: "" };

    #[test]
    fn styles_survive_a_round_trip() {
        let source = "**Bold** and *slanted*, `a*b` and [a link](<https://example.com/a_b>)\n\n> quoted\n\n```rust\nlet a = 1;\n```";
        assert_eq!(write(&Message::new(parse(source)), &PLAIN), source);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn text_stays_text(text in r"([ -~]|\n|\t|```|    |1\. |&amp;|@all|<b>|\[a\]\(b\)){0,30}", as_code: bool) {
            let block = if as_code { Block::code(&text) } else { Block::Line(vec![Span::plain(&text)]) };
            let written = write(&Message::new(vec![block]), &PLAIN);
            let read = Message::new(parse(&written));
            let ink = |text: &str| text.split(|c: char| c.is_whitespace() || c == ZERO_WIDTH_SPACE).collect::<String>();
            prop_assert_eq!(ink(&read.text()), ink(&text), "{}", written);
            prop_assert!(as_code || !written.contains("@all"));
        }
    }
}
