//! Writes a message in Block Kit's rich text, which Slack does not parse, so nothing needs escaping.

use serde_json::{Value, json};
use slack_morphism::prelude::*;

use crate::{Block, Button, Dialog, Message, Span, Target, Tone};

/// The block and the input of a modal.
pub const REASON: &str = "reason";
const MAX_FALLBACK: usize = 300;

/// The arguments that posting and updating share.
pub fn content(chat: &str, message: &Message) -> Value {
    let mut blocks: Vec<SlackBlock> = vec![SlackRichTextBlock::new(elements(message)).into()];
    if !message.buttons.is_empty() {
        blocks.push(SlackActionsBlock::new(message.buttons.iter().map(button).collect()).into());
    }
    // Notifications show this. Updates parse it unless told not to.
    let fallback = escaped(&message.text().chars().take(MAX_FALLBACK).collect::<String>());
    json!({"channel": chat, "blocks": blocks, "text": fallback, "parse": "none"})
}

/// For the few places that take only Slack's own markup.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn elements(message: &Message) -> Vec<SlackRichTextElement> {
    let mut elements = Vec::new();
    let inline = |spans: &[Span]| {
        spans.iter().filter(|span| !span.text.is_empty()).map(span).collect::<Vec<_>>()
    };
    for run in message.blocks.chunk_by(|a, b| matches!((a, b), (Block::Line(_), Block::Line(_)))) {
        let lines = run.iter().map(|block| match block {
            Block::Line(spans) | Block::Quote(spans) => inline(spans),
            Block::Code { text, .. } => inline(&[Span::plain(text)]),
        });
        let content = lines.collect::<Vec<_>>().join(&span(&Span::plain("\n")));
        // Slack refuses an empty element.
        elements.extend((!content.is_empty()).then(|| match &run[0] {
            Block::Line(_) => SlackRichTextSection::new(content).into(),
            Block::Quote(_) => SlackRichTextQuote::new(content).into(),
            Block::Code { .. } => SlackRichTextPreformatted::new(content).into(),
        }));
    }
    elements
}

fn span(span: &Span) -> SlackRichTextInlineElement {
    let on = |flag: bool| flag.then_some(true);
    let style = (span.style != crate::Style::default()).then(|| SlackRichTextStyle {
        bold: on(span.style.bold),
        italic: on(span.style.italic),
        strike: on(span.style.strike),
        code: on(span.style.code),
        ..SlackRichTextStyle::new()
    });
    match &span.target {
        None => SlackRichTextText::new(span.text.clone()).opt_style(style).into(),
        Some(Target::Link(url)) => SlackRichTextLink::new(url.clone().into())
            .with_text(span.text.clone())
            .opt_style(style)
            .into(),
        Some(Target::Person(id)) => SlackRichTextUser::new(id.as_str().into()).into(),
    }
}

fn button(button: &Button) -> SlackActionBlockElement {
    let style = match button.tone {
        Tone::Primary => Some(SlackBlockButtonStyle::Primary),
        Tone::Danger => Some(SlackBlockButtonStyle::Danger),
        Tone::Plain => None,
    };
    let element = SlackBlockButtonElement::new(button.label.as_str().into())
        .with_action_id(button.id.as_str().into());
    element.with_value(button.id.clone()).opt_style(style).into()
}

pub fn modal(dialog: &Dialog, metadata: String) -> SlackView {
    let input =
        SlackBlockPlainTextInputElement::new().with_action_id(REASON.into()).with_multiline(true);
    let block = SlackInputBlock::new(dialog.question.as_str().into(), input.into())
        .with_block_id(REASON.into());
    let view = SlackModalView::new(dialog.title.as_str().into(), vec![block.into()])
        .with_submit(dialog.title.as_str().into());
    SlackView::Modal(
        view.with_callback_id(dialog.button.as_str().into()).with_private_metadata(metadata),
    )
}
