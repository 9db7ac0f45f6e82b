//! One message model and one trait for every chat platform.
//!
//! This crate knows messages, buttons and people, and nothing of jobs. Callers ask a channel
//! what it can do through [`Capabilities`], never which platform it is.

mod backoff;
mod capabilities;
mod channel;
pub mod discord;
mod event;
pub mod markdown;
pub mod mattermost;
mod message;
mod pacer;
mod private;
mod rest;
pub mod slack;
mod split;
pub mod telegram;
mod threads;

pub use capabilities::{Capabilities, Rate, Rates, TextLimit, Unit};
pub use channel::{
    Callback, Channel, CommandHint, Delivery, Dialog, Finding, Inbox, Link, NotStored, PressReply,
    Recent, SendError,
};
pub use event::{Addressed, Attachment, Event, EventKind, Person, Place, Said};
pub use message::{Block, Button, File, Message, Span, Style, Target, Tone};
pub use pacer::{Call, Pacer};
pub use rest::root_cause;

/// The one slash command on the platforms where ours are its subcommands.
const SLASH_COMMAND: &str = "nod";

/// A file of real payloads, where it is at hand.
#[cfg(test)]
fn recorded(name: &str) -> Option<serde_json::Value> {
    let samples =
        std::fs::read(format!("{}/../../shared/specs/{name}", env!("CARGO_MANIFEST_DIR")));
    Some(
        serde_json::from_slice(
            &samples.inspect_err(|_| eprintln!("skipped: there is no {name}")).ok()?,
        )
        .unwrap(),
    )
}
