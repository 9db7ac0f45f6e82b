//! What people do in a chat. Ids are the platform's own, kept as text.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    /// The same each time the platform delivers this event.
    pub key: String,
    pub place: Place,
    pub sender: Person,
    pub kind: EventKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub chat: String,
    /// A topic or thread within the chat.
    pub thread: Option<String>,
    /// One person alone with the bot.
    pub direct: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    pub id: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EventKind {
    Said(Said),
    /// `token` is for [`Channel::answer_press`](crate::Channel::answer_press).
    Pressed {
        button: String,
        token: String,
    },
    /// The answer to a [`Dialog`](crate::Dialog).
    Filled {
        button: String,
        text: String,
    },
    /// The chat has a new id.
    Moved {
        to: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Said {
    pub id: String,
    /// Without the command prefix or the mention of the bot.
    pub text: String,
    pub addressed: Addressed,
    /// The bot's message that this one answers.
    pub reply_to: Option<String>,
    /// Whether a picture, file or recording came with it.
    pub has_attachment: bool,
}

/// How a message was aimed at the bot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Addressed {
    /// With the platform's command prefix.
    Command,
    Mention,
    /// In a direct chat, or in answer to the bot.
    Implied,
    /// Talk between people in a group.
    No,
}

impl Addressed {
    /// For a direct chat in which commands start with a slash: how `text` is aimed, and what is left of it.
    pub fn in_direct_chat(text: &str) -> (Self, &str) {
        Self::slash_command(text).map_or((Self::Implied, text), |command| (Self::Command, command))
    }

    /// The text after a leading slash, unless it reads as a path such as `/src/main.rs`.
    pub fn slash_command(text: &str) -> Option<&str> {
        let rest = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let rest = rest.strip_prefix(['/', '／'])?;
        let name = rest.split(char::is_whitespace).next()?;
        (!name.is_empty() && !name.contains('/')).then_some(rest)
    }
}
