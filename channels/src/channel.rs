//! The contract between an adapter and the service.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use crate::{Attachment, Capabilities, Event, Message, Place};

#[async_trait]
pub trait Channel: Send + Sync {
    /// A stable name. Chats and paired accounts are stored under it.
    fn name(&self) -> &'static str;

    fn capabilities(&self) -> Capabilities;

    /// Registers `menu` and hands every event to `inbox` before acknowledging it.
    /// Reconnects by itself, and returns only when trying again cannot help.
    async fn listen(&self, inbox: Arc<dyn Inbox>, menu: &[CommandHint]);

    /// Cuts a message into parts that the platform takes. The same message gives the same parts.
    fn split(&self, message: Message) -> Vec<Message> {
        message.split(self.capabilities().max_text)
    }

    /// Posts one of the parts from [`Channel::split`], and returns its id.
    async fn send(&self, delivery: Delivery<'_>, message: &Message) -> Result<String, SendError>;

    /// Replaces a message whole, buttons included.
    async fn edit(&self, place: &Place, id: &str, message: &Message) -> Result<(), SendError>;

    /// Answers a press to the presser alone. Platforms allow a few seconds for this.
    async fn answer_press(&self, token: &str, reply: PressReply) -> Result<(), SendError>;

    /// Shows for a few seconds that an answer to the message `asked` is on its way.
    async fn typing(&self, place: &Place, asked: Option<&str>) -> Result<(), SendError>;

    /// Fetches a file of at most `max` bytes.
    async fn download(&self, _attachment: &Attachment, _max: usize) -> Result<Vec<u8>, SendError> {
        Err(SendError::Refused("this channel has no files".to_owned()))
    }

    /// For a platform whose server calls us over HTTP. `None` refuses a call that is not genuine.
    async fn callback(&self, _inbox: &dyn Inbox, _call: Callback<'_>) -> Option<serde_json::Value> {
        None
    }

    /// Checks the set-up, changing nothing and without connecting as the bot.
    async fn diagnose(&self) -> Vec<Finding> {
        Vec::new()
    }
}

/// The service's side of a channel.
#[async_trait]
pub trait Inbox: Send + Sync {
    /// Stores events durably and drops those whose key it has seen.
    async fn store(&self, events: Vec<Event>) -> Result<(), NotStored>;

    /// Where to look for messages that were sent while we were not connected.
    async fn recent(&self) -> Vec<Recent>;

    /// Adapters may repeat themselves; only changes reach the operator.
    fn report(&self, link: Link);
}

/// A chat or thread, and the time up to which we have heard it, in Unix milliseconds.
/// The thread may be named by any message in it.
#[derive(Clone, Debug)]
pub struct Recent {
    pub place: Place,
    pub since: i64,
}

impl Recent {
    /// One chat's history failing must not stop the others'.
    pub(crate) fn log_if_unread(&self, channel: &str, read: Result<(), SendError>) {
        if let Err(error) = read {
            tracing::debug!("{channel}: cannot read the history of {}: {error}", self.place.chat);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Callback<'a> {
    /// The last segment of the path.
    pub name: &'a str,
    pub body: &'a [u8],
}

/// Each text that is not fine also says what to do.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase", tag = "verdict", content = "detail")]
pub enum Finding {
    Ok(String),
    Warn(String),
    Failed(String),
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
    /// At most 24 characters, the least that any platform shows.
    pub title: String,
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
    #[error("the file is too large")]
    TooLarge,
    /// A token that must be corrected. Messages wait for that, and are not given up.
    #[error("the token was refused")]
    Unauthorized,
    /// The same call will never succeed.
    #[error("{0}")]
    Refused(String),
}
