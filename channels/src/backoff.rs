//! Pauses between attempts to connect.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(500);
const LONGEST: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Backoff {
    failures: u32,
}

impl Backoff {
    pub async fn pause(&mut self) {
        tokio::time::sleep((FIRST * (1 << self.failures.min(6))).min(LONGEST)).await;
        self.failures += 1;
    }

    pub fn reset(&mut self) {
        self.failures = 0;
    }
}
