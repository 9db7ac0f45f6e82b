//! Writes messages, buttons and modals for Discord.

use serenity::all::{
    ButtonStyle, CreateActionRow, CreateAllowedMentions, CreateButton, CreateInputText,
    CreateInteractionResponse, CreateInteractionResponseFollowup, CreateInteractionResponseMessage,
    CreateMessage, CreateModal, EditMessage, InputTextStyle, MessageFlags, Nonce, UserId,
};
use sha2::{Digest, Sha256};

use crate::markdown::{self, Dialect};
use crate::{Block, Button, Message, PressReply, Span, Target, Tone};

const DIALECT: Dialect = Dialect { mention: |id, _| format!("<@{id}>"), special: "" };
const BUTTONS_PER_ROW: usize = 5;

pub fn text(message: &Message) -> String {
    markdown::write(message, &DIALECT)
}

fn clipped(text: &str, most: usize) -> String {
    text.chars().take(most).collect()
}

/// Only the people whom the message itself mentions. An edit does not inherit this.
fn mentions(message: &Message) -> CreateAllowedMentions {
    let spans = message
        .blocks
        .iter()
        .filter_map(|block| if let Block::Line(spans) = block { Some(spans) } else { None })
        .flatten();
    let people = spans.filter_map(|span| {
        if let Some(Target::Person(id)) = &span.target { id.parse::<UserId>().ok() } else { None }
    });
    CreateAllowedMentions::new().users(people).replied_user(false)
}

fn rows(message: &Message) -> Vec<CreateActionRow> {
    let button = |button: &Button| {
        CreateButton::new(&button.id).label(&button.label).style(match button.tone {
            Tone::Primary => ButtonStyle::Success,
            Tone::Plain => ButtonStyle::Secondary,
            Tone::Danger => ButtonStyle::Danger,
        })
    };
    message
        .buttons
        .chunks(BUTTONS_PER_ROW)
        .map(|row| CreateActionRow::Buttons(row.iter().map(button).collect()))
        .collect()
}

/// Discord drops a second message with the same `key` for a few minutes.
pub fn create(message: &Message, key: &str) -> CreateMessage {
    let nonce = Nonce::String(hex::encode(&Sha256::digest(key)[..12]));
    let created = CreateMessage::new()
        .content(text(message))
        .components(rows(message))
        .allowed_mentions(mentions(message));
    created.flags(MessageFlags::SUPPRESS_EMBEDS).nonce(nonce).enforce_nonce(true)
}

pub fn edit(message: &Message) -> EditMessage {
    EditMessage::new()
        .content(text(message))
        .components(rows(message))
        .allowed_mentions(CreateAllowedMentions::new())
}

pub fn follow_up(message: &Message) -> CreateInteractionResponseFollowup {
    CreateInteractionResponseFollowup::new()
        .content(text(message))
        .allowed_mentions(CreateAllowedMentions::new())
        .ephemeral(true)
}

/// An answer that only the person who acted sees.
pub fn privately(span: Span) -> CreateInteractionResponse {
    let content = text(&Message::new(vec![Block::Line(vec![Span {
        text: clipped(&span.text, 900),
        ..span
    }])]));
    CreateInteractionResponse::Message(
        CreateInteractionResponseMessage::new()
            .content(content)
            .allowed_mentions(CreateAllowedMentions::new())
            .ephemeral(true),
    )
}

pub fn press_reply(reply: PressReply) -> CreateInteractionResponse {
    match reply {
        PressReply::Quiet => CreateInteractionResponse::Acknowledge,
        PressReply::Tell(words) => privately(Span::plain(words)),
        PressReply::Ask(dialog) => {
            let input = CreateInputText::new(
                InputTextStyle::Paragraph,
                clipped(&dialog.question, 45),
                "reason",
            );
            CreateInteractionResponse::Modal(
                CreateModal::new(dialog.button, dialog.title)
                    .components(vec![CreateActionRow::InputText(input)]),
            )
        }
    }
}

/// From the first line of the message that the thread hangs off, without its markup.
pub fn thread_name(content: &str) -> String {
    let first = Message::new(markdown::parse(content.lines().next().unwrap_or_default())).text();
    let words: Vec<_> = first.split_whitespace().filter(|word| !word.starts_with("<@")).collect();
    if words.is_empty() { "nodgate".to_owned() } else { clipped(&words.join(" "), 90) }
}
