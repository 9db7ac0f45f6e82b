//! The loop that every worker shares.
//!
//! A wake-up carries no data. Each pass asks the database what is due,
//! so recovering from a crash is the same code as an ordinary pass.

use std::collections::HashSet;
use std::fmt::Display;
use std::hash::Hash;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use anyhow::{Result, anyhow};
use futures_util::FutureExt;
use tokio::task::JoinSet;

use crate::store::Wakeups;

/// Keeps a lasting fault, such as a full disk, from becoming a busy loop.
const PAUSE_AFTER_FAULT: Duration = Duration::from_secs(1);

/// Runs one task for each key that is due, and never two for the same key.
pub async fn run<K, Due, Work>(
    name: &'static str,
    mut wakeups: Wakeups,
    due: impl Fn(HashSet<K>) -> Due,
    work: impl Fn(K) -> Work,
) where
    K: Clone + Display + Eq + Hash + Send + 'static,
    Due: Future<Output = Result<Vec<K>>>,
    Work: Future<Output = Result<()>> + Send + 'static,
{
    let (mut busy, mut tasks) = (HashSet::new(), JoinSet::new());
    loop {
        let keys = match due(busy.clone()).await {
            Ok(keys) => keys,
            Err(error) => {
                pause(name, &error).await;
                continue;
            }
        };
        for key in keys.into_iter().filter(|key| busy.insert(key.clone())) {
            let task = AssertUnwindSafe(work(key.clone())).catch_unwind();
            tasks.spawn(async move {
                if let Err(error) = task.await.unwrap_or_else(|_| Err(anyhow!("it panicked"))) {
                    pause(&format!("{name} {key}"), &error).await;
                }
                key
            });
        }
        tokio::select! {
            () = wakeups.next() => {}
            Some(Ok(key)) = tasks.join_next() => drop(busy.remove(&key)),
        }
        while let Some(Ok(key)) = tasks.try_join_next() {
            busy.remove(&key);
        }
    }
}

pub async fn pause(name: &str, error: &anyhow::Error) {
    tracing::error!("{name}: {error:#}");
    tokio::time::sleep(PAUSE_AFTER_FAULT).await;
}

/// Runs blocking work, such as git's, off the async threads.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}
