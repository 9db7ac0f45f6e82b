//! The contract between an adapter and the service.

use std::time::Duration;

use async_trait::async_trait;

use crate::{Capabilities, Event, Message, Place};

#[async_trait]
pub trait Channel: Send + Sync {
    /// A stable name. Chats and paired accounts are stored under it.
    fn name(&self) -> &'static str;

    fn capabilities(&self) -> Capabilities;

    /// Registers `menu` and hands every event to `inbox` before acknowledging it.
    /// Reconnects by itself, and returns only when trying again cannot help.
    async fn listen(&self, inbox: &dyn Inbox, menu: &[CommandHint]);

    /// Posts a message that fits [`Capabilities::max_text`], and returns its id.
    async fn send(&self, delivery: Delivery<'_>, message: &Message) -> Result<String, SendError>;

    /// Replaces a message whole, buttons included.
    async fn edit(&self, place: &Place, id: &str, message: &Message) -> Result<(), SendError>;

    /// Answers a press to the presser alone. Platforms allow a few seconds for this.
    async fn answer_press(&self, token: &str, reply: PressReply) -> Result<(), SendError>;

    /// Shows for a few seconds that an answer is on its way.
    async fn typing(&self, place: &Place) -> Result<(), SendError>;
}

/// The service's side of a channel.
#[async_trait]
pub trait Inbox: Send + Sync {
    /// Stores events durably and drops those whose key it has seen.
    async fn store(&self, events: Vec<Event>) -> Result<(), NotStored>;

    /// Adapters may repeat themselves; only changes reach the operator.
    fn report(&self, link: Link);
}

/// The events must not be acknowledged, so that the platform sends them again.
#[derive(Debug, thiserror::Error)]
#[error("messages could not be stored: {0}")]
pub struct NotStored(pub String);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Link {
    Up {
        bot: String,
    },
    /// `cause` also says what to do about it.
    Down {
        cause: String,
    },
}

/// One entry of the platform's command menu.
#[derive(Clone, Debug)]
pub struct CommandHint {
    pub name: String,
    pub description: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Delivery<'a> {
    pub place: &'a Place,
    /// The same on every attempt, for platforms that can drop a repeated send.
    pub key: &'a str,
    /// The message this one answers. Where threads hang off messages, it goes in that thread.
    pub reply_to: Option<&'a str>,
    /// Shown to this person alone, where the platform can do that.
    pub only_for: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PressReply {
    Quiet,
    Tell(String),
    /// Only for channels with [`Capabilities::dialogs`].
    Ask(Dialog),
}

/// Its answer arrives as [`EventKind::Filled`](crate::EventKind::Filled).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dialog {
    pub button: String,
    pub question: String,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SendError {
    #[error("the platform asked for a pause of {0:?}")]
    RateLimited(Duration),
    /// The call may or may not have taken effect.
    #[error("{0}")]
    Transient(String),
    #[error("the message to edit is gone")]
    MessageGone,
    #[error("the chat has moved to {0}")]
    Moved(String),
    /// The same call will never succeed.
    #[error("{0}")]
    Refused(String),
}
