//! Message ids for the platforms where a thread hangs off a message.
//!
//! A message in a thread has the id `ROOT/ID`, so that an answer to it can go under the root,
//! which is the only place where these platforms take one.

use crate::Delivery;

pub fn id(root: Option<&str>, message: &str) -> String {
    root.filter(|root| *root != message)
        .map_or_else(|| message.to_owned(), |root| format!("{root}/{message}"))
}

/// The root, if the message is in a thread, and the platform's own id.
pub fn parts(id: &str) -> (Option<&str>, &str) {
    id.split_once('/').map_or((None, id), |(root, message)| (Some(root), message))
}

/// The thread that answers to a message go in.
pub fn root_of(id: &str) -> &str {
    parts(id).0.unwrap_or(id)
}

/// The thread that a delivery goes in.
pub fn root_for<'a>(delivery: &Delivery<'a>) -> Option<&'a str> {
    delivery.place.thread.as_deref().or(delivery.reply_to.map(root_of))
}
