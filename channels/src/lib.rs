//! One message model and one trait for every chat platform.
//!
//! This crate knows messages, buttons and people, and nothing of jobs. Callers ask a channel
//! what it can do through [`Capabilities`], never which platform it is.

mod capabilities;
mod channel;
mod event;
pub mod markdown;
mod message;
mod pacer;
mod split;
pub mod telegram;

pub use capabilities::{Capabilities, Rate, Rates, TextLimit, Unit};
pub use channel::{
    Channel, CommandHint, Delivery, Dialog, Inbox, Link, NotStored, PressReply, SendError,
};
pub use event::{Addressed, Event, EventKind, Person, Place, Said};
pub use message::{Block, Button, File, Message, Span, Style, Target, Tone};
pub use pacer::Pacer;
