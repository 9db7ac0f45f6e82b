//! What people do in a chat. Ids are the platform's own, kept as text.

use std::ops::Range;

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

impl Place {
    /// Threads in a direct chat are all one conversation.
    pub(crate) fn new(chat: &str, thread: Option<&str>, direct: bool) -> Self {
        Self { chat: chat.to_owned(), thread: thread.filter(|_| !direct).map(String::from), direct }
    }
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
        message: String,
        token: String,
    },
    /// The answer to a [`Dialog`](crate::Dialog) that a press on `message` opened.
    Filled {
        button: String,
        message: String,
        text: String,
    },
    /// The chat has a new id.
    Moved {
        to: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Said {
    /// A native slash command is no message, and has none.
    pub id: Option<String>,
    /// Without the command prefix or the mention of the bot.
    pub text: String,
    pub addressed: Addressed,
    /// The message that this one answers, or else the root of its thread.
    pub reply_to: Option<String>,
    pub attachments: Vec<Attachment>,
    /// Unix seconds by the platform's clock, for a message that can arrive long after it was sent.
    pub sent_at: Option<i64>,
}

impl Said {
    /// A command that came as the platform's own slash command.
    pub fn command(text: &str) -> Self {
        Self {
            id: None,
            text: text.to_owned(),
            addressed: Addressed::Command,
            reply_to: None,
            attachments: Vec::new(),
            sent_at: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    pub name: String,
    /// What [`Channel::download`](crate::Channel::download) fetches it by.
    pub source: String,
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
    /// For the platforms with `/nod`: how a message is aimed, given the ways to mention the bot,
    /// and what is left of it.
    pub(crate) fn of(text: &str, mentions: &[String], implied: bool) -> (Self, String) {
        // It arrives as a message where slash commands do not work, as in Slack's threads.
        let typed = Self::slash_command(text)
            .map(|rest| rest.split_once(char::is_whitespace).unwrap_or((rest, "")));
        if let Some((_, command)) =
            typed.filter(|(name, _)| name.eq_ignore_ascii_case(crate::SLASH_COMMAND))
        {
            return (Self::Command, command.to_owned());
        }
        let lower = text.to_ascii_lowercase();
        let is_name = |c: char| c.is_alphanumeric() || "-_".contains(c);
        let found = mentions.iter().find_map(|mention| {
            let spans = lower
                .match_indices(&mention.to_ascii_lowercase())
                .map(|(at, found)| at..at + found.len())
                .collect::<Vec<_>>();
            let stands_alone = |span: &Range<usize>| {
                !text[..span.start].ends_with(is_name) && !text[span.end..].starts_with(is_name)
            };
            spans.into_iter().find(|span| mention.ends_with('>') || stands_alone(span))
        });
        Self::around(text, found, implied)
    }

    /// `mention` is where in `text` the bot is mentioned, if it is.
    pub(crate) fn around(
        text: &str,
        mention: Option<Range<usize>>,
        implied: bool,
    ) -> (Self, String) {
        match mention {
            Some(mention) => {
                let after = text[mention.end..].trim_start_matches([',', ':', ' ']);
                (Self::Mention, format!("{}{after}", &text[..mention.start]).trim().to_owned())
            }
            None if implied => (Self::Implied, text.to_owned()),
            None => (Self::No, text.to_owned()),
        }
    }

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_ours_only_when_aimed_at_us() {
        let read = |text| Addressed::of(text, &["@nod".to_owned()], false);
        assert_eq!(read("@Nod: status"), (Addressed::Mention, "status".into()));
        assert_eq!(read(" /NOD job 3"), (Addressed::Command, "job 3".into()));
        for text in ["@nodder hi", "me@nod", "@nod-2 hi", "/nodding"] {
            assert_eq!(read(text), (Addressed::No, text.into()));
        }
    }
}
