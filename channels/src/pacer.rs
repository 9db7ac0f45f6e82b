//! Keeps calls inside a platform's rate limits.
//!
//! The windows slide. A token bucket that allowed the same burst would allow twice the
//! limit across the burst and the refill that follows it.

use std::collections::{HashMap, VecDeque};

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

use crate::{Place, Rate, Rates};

pub struct Pacer {
    rates: Rates,
    calls: Mutex<Calls>,
    /// Hands out the overall allowance in order of arrival.
    queue: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Calls {
    overall: Window,
    edits: Window,
    chats: HashMap<String, Window>,
}

/// When the latest calls were made, oldest first.
#[derive(Default)]
struct Window(VecDeque<Instant>);

impl Window {
    /// When the next call may go, if not now, using one `share`th of each rate.
    fn blocked_until(&self, rates: &[Rate], share: usize) -> Option<Instant> {
        let reopens = |rate: &Rate| {
            let oldest = self.0.len().checked_sub((rate.count / share).max(1))?;
            Some(self.0[oldest] + rate.per)
        };
        rates.iter().filter_map(reopens).max().filter(|at| *at > Instant::now())
    }

    fn record(&mut self, rates: &[Rate]) {
        self.0.push_back(Instant::now());
        if rates.iter().all(|rate| self.0.len() > rate.count) {
            self.0.pop_front();
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Call {
    Send,
    Edit,
}

impl Pacer {
    pub fn new(rates: Rates) -> Self {
        Self { rates, calls: Mutex::default(), queue: tokio::sync::Mutex::default() }
    }

    /// Waits until one call may go to `place`, and counts it. Topics share their chat's limit.
    pub async fn turn(&self, place: &Place, call: Call) {
        loop {
            let first = self.queue.lock().await;
            loop {
                let Some(at) = self.calls.lock().overall.blocked_until(self.rates.overall, 1)
                else {
                    break;
                };
                sleep_until(at).await;
            }
            let Some(at) = self.take(place, call) else { return };
            // One busy chat must not hold up the others.
            drop(first);
            sleep_until(at).await;
        }
    }

    /// When an edit that only shows progress may go, if not now. Such edits get at most half
    /// of any allowance, so that a question never queues behind them.
    pub fn progress_at(&self, place: &Place) -> Option<Instant> {
        let calls = self.calls.lock();
        let gap = self.own(place).iter().map(|rate| rate.per.div_f32(rate.count as f32) * 2).max();
        let last = calls.chats.get(&place.chat).and_then(|window| window.0.back());
        let after_gap =
            last.zip(gap).map(|(last, gap)| *last + gap).filter(|at| *at > Instant::now());
        after_gap
            .max(calls.overall.blocked_until(self.rates.overall, 2))
            .max(calls.edits.blocked_until(self.rates.edits, 2))
    }

    /// Counts a call that is only a courtesy, if the channel is quiet enough to afford it.
    pub fn spare(&self) -> bool {
        let overall = &mut self.calls.lock().overall;
        let quiet = overall.blocked_until(self.rates.overall, 3).is_none();
        if quiet {
            overall.record(self.rates.overall);
        }
        quiet
    }

    fn own(&self, place: &Place) -> &'static [Rate] {
        if place.direct { self.rates.direct } else { self.rates.group }
    }

    fn take(&self, place: &Place, call: Call) -> Option<Instant> {
        let (calls, own) = (&mut *self.calls.lock(), self.own(place));
        let edits = if call == Call::Edit { self.rates.edits } else { &[] };
        let chat = calls.chats.entry(place.chat.clone()).or_default();
        let blocked = chat.blocked_until(own, 1).max(calls.edits.blocked_until(edits, 1));
        if blocked.is_none() {
            chat.record(own);
            calls.overall.record(self.rates.overall);
            if call == Call::Edit {
                calls.edits.record(edits);
            }
        }
        blocked
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::time::Duration;

    use super::*;

    const SECOND: Duration = Duration::from_secs(1);
    const RATES: Rates = Rates {
        direct: &[Rate { count: 1, per: SECOND }],
        group: &[],
        overall: &[Rate { count: 3, per: SECOND }],
        edits: &[Rate { count: 4, per: Duration::from_secs(60) }],
    };

    /// The simulated second in which each call goes.
    async fn seconds(chats: &[&str]) -> Vec<u64> {
        let (pacer, start) = (Arc::new(Pacer::new(RATES)), Instant::now());
        let call = |chat: &&str| {
            let place = Place { chat: (*chat).to_owned(), thread: None, direct: true };
            let pacer = pacer.clone();
            tokio::spawn(async move {
                pacer.turn(&place, Call::Send).await;
                start.elapsed().as_secs()
            })
        };
        let mut seconds = Vec::new();
        for task in chats.iter().map(call).collect::<Vec<_>>() {
            seconds.push(task.await.unwrap());
        }
        seconds
    }

    #[tokio::test(start_paused = true)]
    async fn a_crowd_shares_the_overall_rate_in_order() {
        assert_eq!(seconds(&["a", "b", "c", "d", "e", "f", "g"]).await, [0, 0, 0, 1, 1, 1, 2]);
    }

    #[tokio::test(start_paused = true)]
    async fn progress_leaves_half_of_the_edits_for_questions() {
        let (pacer, start) = (Pacer::new(RATES), Instant::now());
        for chat in ["a", "b"] {
            assert_eq!(pacer.progress_at(&Place::new(chat, None, true)), None);
            pacer.turn(&Place::new(chat, None, true), Call::Edit).await;
            tokio::time::advance(SECOND).await;
        }
        let place = Place::new("c", None, true);
        assert_eq!(pacer.progress_at(&place), Some(start + 60 * SECOND));
        pacer.turn(&place, Call::Edit).await;
        assert_eq!(Instant::now(), start + 2 * SECOND);
    }

    #[tokio::test(start_paused = true)]
    async fn a_busy_chat_holds_up_only_itself() {
        assert_eq!(seconds(&["a", "a", "b"]).await, [0, 1, 0]);
    }
}
