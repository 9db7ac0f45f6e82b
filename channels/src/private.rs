//! Remembers the short-lived ways to answer one person privately, which come with their commands.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// Discord's last for 15 minutes, the others' for 30.
const LIFETIME: Duration = Duration::from_secs(14 * 60);

#[derive(Default)]
pub struct PrivateWays(Mutex<HashMap<(String, String), (String, Instant)>>);

impl PrivateWays {
    pub fn remember(&self, chat: &str, person: &str, way: &str) {
        let mut ways = self.0.lock();
        ways.retain(|_, (_, since)| since.elapsed() < LIFETIME);
        ways.insert((chat.to_owned(), person.to_owned()), (way.to_owned(), Instant::now()));
    }

    /// The newest way to `person` in `chat`, or to anyone there.
    pub fn find(&self, chat: &str, person: Option<&str>) -> Option<String> {
        let ways = self.0.lock();
        let fitting = ways
            .iter()
            .filter(|((at, who), _)| at == chat && person.is_none_or(|person| person == who));
        let (way, since) = fitting.map(|(_, way)| way).max_by_key(|(_, since)| *since)?;
        (since.elapsed() < LIFETIME).then(|| way.clone())
    }
}
