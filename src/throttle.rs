//! Counts failed attempts, and refuses more from whoever has had too many.

use std::collections::HashMap;

use anyhow::Result;
use parking_lot::Mutex;

use crate::clock::{self, MINUTE};
use crate::secrets;

const WINDOW_MINUTES: u32 = 10;
const MOST_KEYS: usize = 100_000;

/// By the digest of who or what: when its window ends, and its failures in it.
#[derive(Default)]
pub struct Throttle(Mutex<HashMap<String, (i64, u32)>>);

impl Throttle {
    /// An attempt counts as failed until it is forgiven, so that many at once gain nothing.
    pub fn attempt(&self, key: &str, most: u32) -> Result<()> {
        let (mut failures, now, key) = (self.0.lock(), clock::now(), secrets::digest(key));
        if failures.len() >= MOST_KEYS {
            failures.retain(|_, (until, _)| *until > now);
        }
        let (until, count) = failures
            .get(&key)
            .copied()
            .filter(|(until, _)| *until > now)
            .unwrap_or((now + i64::from(WINDOW_MINUTES) * MINUTE, 0));
        if count >= most || failures.len() >= MOST_KEYS {
            refuse!(Throttled, "too-many-attempts", minutes = WINDOW_MINUTES);
        }
        failures.insert(key, (until, count + 1));
        Ok(())
    }

    pub fn forgive(&self, key: &str) {
        if let Some((_, count)) = self.0.lock().get_mut(&secrets::digest(key)) {
            *count = count.saturating_sub(1);
        }
    }
}
