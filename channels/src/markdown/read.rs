//! Reads a model's Markdown into the message model.

use std::mem::take;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::{Block, Span, Style, Target};

/// Deeper lists are not indented further, so output stays in proportion to input.
const MAX_INDENT: usize = 6;
const MAX_LANGUAGE: usize = 20;

pub fn parse(source: &str) -> Vec<Block> {
    let mut reader = Reader::default();
    for event in Parser::new_ext(source, Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TABLES) {
        reader.read(event);
    }
    reader.end_line();
    while reader.blocks.last() == Some(&Block::BLANK) {
        reader.blocks.pop();
    }
    reader.blocks
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    line: Vec<Span>,
    /// One entry for each open tag: the style and link in force inside it.
    open: Vec<(Style, Option<Target>)>,
    /// The next number of each open list; `None` for bullets.
    lists: Vec<Option<u64>>,
    quotes: usize,
    language: Option<String>,
}

impl Reader {
    fn read(&mut self, event: Event<'_>) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Code(text) => self.write(&text, true),
            // HTML is shown as typed: `Vec<T>` in prose is far likelier than markup.
            Event::Text(text)
            | Event::Html(text)
            | Event::InlineHtml(text)
            | Event::InlineMath(text)
            | Event::DisplayMath(text)
            | Event::FootnoteReference(text) => self.write(&text, false),
            Event::SoftBreak | Event::HardBreak => self.end_line(),
            Event::Rule => self.end_paragraph(),
            Event::TaskListMarker(_) => {}
        }
    }

    fn start(&mut self, tag: Tag<'_>) {
        let (mut style, mut target) = self.open.last().cloned().unwrap_or_default();
        match tag {
            Tag::Strong | Tag::Heading { .. } | Tag::TableHead => style.bold = true,
            Tag::Emphasis => style.italic = true,
            Tag::Strikethrough => style.strike = true,
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                target = url::Url::parse(&dest_url)
                    .ok()
                    .filter(|url| matches!(url.scheme(), "http" | "https"))
                    .map(|url| Target::Link(url.into()));
            }
            Tag::BlockQuote(_) => self.quotes += 1,
            Tag::CodeBlock(kind) => {
                self.end_line();
                self.language = match kind {
                    CodeBlockKind::Fenced(info) => info
                        .split_whitespace()
                        .next()
                        .filter(|name| name.len() <= MAX_LANGUAGE)
                        .map(Into::into),
                    CodeBlockKind::Indented => None,
                };
            }
            Tag::List(first) => {
                self.end_line();
                self.lists.push(first);
            }
            Tag::Item => self.start_item(),
            Tag::TableCell if !self.line.is_empty() => self.line.push(Span::plain(" | ")),
            _ => {}
        }
        self.open.push((style, target));
    }

    fn start_item(&mut self) {
        let indent = "  ".repeat(self.lists.len().saturating_sub(1).min(MAX_INDENT));
        let marker = match self.lists.last_mut() {
            Some(Some(number)) => {
                *number += 1;
                format!("{}.", *number - 1)
            }
            _ => "•".to_owned(),
        };
        self.line.push(Span::plain(format!("{indent}{marker} ")));
    }

    fn end(&mut self, tag: TagEnd) {
        self.open.pop();
        match tag {
            TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::HtmlBlock | TagEnd::Table => {
                self.end_paragraph();
            }
            TagEnd::Item | TagEnd::TableHead | TagEnd::TableRow => self.end_line(),
            TagEnd::List(_) => {
                self.lists.pop();
                self.end_paragraph();
            }
            TagEnd::BlockQuote(_) => self.quotes -= 1,
            TagEnd::CodeBlock => {
                let text = Block::Line(take(&mut self.line)).text().trim_end().to_owned();
                self.blocks.push(Block::Code { language: self.language.take(), text });
                self.end_paragraph();
            }
            _ => {}
        }
    }

    fn write(&mut self, text: &str, code: bool) {
        let (style, target) = self.open.last().cloned().unwrap_or_default();
        let style = Style { code, ..style };
        match self.line.last_mut() {
            Some(last) if last.style == style && last.target == target => last.text.push_str(text),
            _ => self.line.push(Span { text: text.to_owned(), style, target }),
        }
    }

    fn end_line(&mut self) {
        if !self.line.is_empty() {
            let kind = if self.quotes > 0 { Block::Quote } else { Block::Line };
            self.blocks.push(kind(take(&mut self.line)));
        }
    }

    fn end_paragraph(&mut self) {
        self.end_line();
        if self.lists.is_empty() && self.blocks.last().is_some_and(|last| *last != Block::BLANK) {
            self.blocks.push(Block::BLANK);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Message;

    #[test]
    fn keeps_structure_and_shows_html_as_typed() {
        let blocks = parse(
            "# Plan\n\nUse `Vec` or Box<T>.\n\n2. a\n   - b\n3. c\n\n```rust\nlet x;\n```\n\n\
             | k | v |\n|---|---|\n| 1 | 2 |\n",
        );
        assert_eq!(blocks[0], Block::Line(vec![Span::bold("Plan")]));
        assert!(
            blocks.contains(&Block::Code { language: Some("rust".into()), text: "let x;".into() })
        );
        assert_eq!(
            Message::new(blocks).text(),
            "Plan\n\nUse Vec or Box<T>.\n\n2. a\n  • b\n3. c\n\nlet x;\n\nk | v\n1 | 2"
        );
    }

    #[test]
    fn only_web_addresses_become_links() {
        let blocks =
            parse("[a](https://example.com/) [b](javascript:alert(1)) [c](tg://user?id=1)");
        let Block::Line(spans) = &blocks[0] else { panic!("{blocks:?}") };
        let targets: Vec<_> = spans.iter().filter_map(|span| span.target.clone()).collect();
        assert_eq!(targets, [Target::Link("https://example.com/".into())]);
    }
}
