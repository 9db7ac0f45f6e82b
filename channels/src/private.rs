//! Remembers the short-lived ways to answer one person privately, which come with their commands.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::Message;

/// Discord's last for 15 minutes, the others' for 30.
const LIFETIME: Duration = Duration::from_secs(14 * 60);

/// By chat and person.
#[derive(Default)]
pub struct PrivateWays(Mutex<HashMap<(String, String), Way>>);

struct Way {
    address: String,
    since: Instant,
    is_warned: bool,
}

impl PrivateWays {
    pub fn remember(&self, chat: &str, person: &str, address: &str) {
        let mut ways = self.0.lock();
        ways.retain(|_, way| way.since.elapsed() < LIFETIME);
        let way = Way { address: address.to_owned(), since: Instant::now(), is_warned: false };
        ways.insert((chat.to_owned(), person.to_owned()), way);
    }

    pub fn find(&self, chat: &str, person: &str) -> Option<String> {
        let ways = self.0.lock();
        let way = ways.get(&(chat.to_owned(), person.to_owned()))?;
        (way.since.elapsed() < LIFETIME).then(|| way.address.clone())
    }

    /// Every way into `chat`, once. They lead to anyone, so only [`cannot_post`] may go by them.
    pub fn unwarned(&self, chat: &str) -> Vec<String> {
        let mut ways = self.0.lock();
        let here = ways.iter_mut().filter(|((at, _), way)| at == chat && !way.is_warned);
        here.map(|(_, way)| {
            way.is_warned = true;
            way.address.clone()
        })
        .collect()
    }
}

/// A slash command reaches us also from chats that the bot is not in.
pub fn cannot_post() -> Message {
    let words = "I got your command, but I cannot post my answer here. Add me to this channel, \
                 or use our direct chat. Check the status there before you repeat a command.";
    Message::plain(words)
}
