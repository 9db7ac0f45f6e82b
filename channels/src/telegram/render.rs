//! Writes a message as plain text plus entities. Telegram parses nothing, so nothing needs escaping.

use teloxide::types::{
    ForceReply, InlineKeyboardButton, InlineKeyboardMarkup, MessageEntity, MessageEntityKind,
    ReplyMarkup,
};

use crate::{Block, Message, Span, Target, Unit};

const BUTTONS_PER_ROW: usize = 3;
/// Telegram ignores entities past this many.
const MAX_ENTITIES: usize = 100;

pub fn text(message: &Message) -> (String, Vec<MessageEntity>) {
    let mut writer = Writer::default();
    for (index, block) in message.blocks.iter().enumerate() {
        if index > 0 {
            writer.write("\n");
        }
        let start = writer.length;
        match block {
            Block::Line(spans) => spans.iter().for_each(|span| writer.span(span)),
            Block::Quote(spans) => {
                spans.iter().for_each(|span| writer.span(span));
                writer.mark(start, MessageEntityKind::Blockquote);
            }
            Block::Code { language, text } => {
                writer.write(text);
                writer.mark(start, MessageEntityKind::Pre { language: language.clone() });
            }
        }
    }
    // Code disarms mentions, so it is the last to be given up.
    let mut entities = writer.entities;
    entities.sort_by_key(|entity| {
        !matches!(entity.kind, MessageEntityKind::Code | MessageEntityKind::Pre { .. })
    });
    entities.truncate(MAX_ENTITIES);
    entities.sort_by_key(|entity| entity.offset);
    (writer.text, entities)
}

pub fn keyboard(message: &Message) -> InlineKeyboardMarkup {
    InlineKeyboardMarkup::new(message.buttons.chunks(BUTTONS_PER_ROW).map(|row| {
        row.iter().map(|button| InlineKeyboardButton::callback(&button.label, &button.id))
    }))
}

pub fn markup(message: &Message) -> Option<ReplyMarkup> {
    if message.wants_reply {
        return Some(ForceReply::new().selective().into());
    }
    (!message.buttons.is_empty()).then(|| keyboard(message).into())
}

#[derive(Default)]
struct Writer {
    text: String,
    /// In UTF-16 units, as entities count.
    length: usize,
    entities: Vec<MessageEntity>,
}

impl Writer {
    fn span(&mut self, span: &Span) {
        let start = self.length;
        if span.style.code || span.target.is_some() {
            self.write(&span.text);
        } else {
            self.write_disarmed(&span.text);
        }
        let address = span.target.as_ref().map(|target| match target {
            Target::Link(address) => address.clone(),
            Target::Person(id) => format!("tg://user?id={id}"),
        });
        let kinds = [
            span.style.bold.then_some(MessageEntityKind::Bold),
            span.style.italic.then_some(MessageEntityKind::Italic),
            span.style.strike.then_some(MessageEntityKind::Strikethrough),
            span.style.code.then_some(MessageEntityKind::Code),
            address.and_then(|url| url.parse().ok()).map(|url| MessageEntityKind::TextLink { url }),
        ];
        kinds.into_iter().flatten().for_each(|kind| self.mark(start, kind));
    }

    /// Telegram finds `@name` in plain text and notifies that person, unless it is code.
    fn write_disarmed(&mut self, mut text: &str) {
        while let Some(at) = text.find('@') {
            let name =
                text[at + 1..].bytes().take_while(|b| b.is_ascii_alphanumeric() || *b == b'_');
            let end = at + 1 + name.count();
            self.write(&text[..at]);
            let start = self.length;
            self.write(&text[at..end]);
            if end > at + 1 {
                self.mark(start, MessageEntityKind::Code);
            }
            text = &text[end..];
        }
        self.write(text);
    }

    fn write(&mut self, text: &str) {
        self.text.push_str(text);
        self.length += Unit::Utf16.measure(text);
    }

    fn mark(&mut self, start: usize, kind: MessageEntityKind) {
        if self.length > start {
            self.entities.push(MessageEntity::new(kind, start, self.length - start));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_shown_as_typed_and_notifies_nobody() {
        let typed = "😀<b>x</b> @everyone _a_ [b](c)";
        let (shown, entities) = text(&Message::plain(typed));
        assert_eq!(shown, typed);
        assert_eq!(entities, [MessageEntity::code(11, 9)]);
    }
}
