//! An approval that waits reminds those who must act once, and then tells the admins. It never approves itself.
//! A job that was paused for a limit goes on when its time comes.

use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use crate::decisions::{self, Decision, Kind};
use crate::ids::Subject;
use crate::notices::{self, News, Round};
use crate::store::audit::{self, By};
use crate::store::{Store, Topic, Tx};
use crate::workflow::Event;
use crate::{clock, jobs, workers};

/// Timers stand still while a laptop sleeps, so the clock is read again this often.
const LONGEST_SLEEP: Duration = Duration::from_secs(60);

pub async fn run(store: Store) {
    let mut wakeups = store.wakeups(Topic::Reminders);
    loop {
        match pass(&store).await {
            Ok(Some(wait)) => {
                drop(tokio::time::timeout(wait.min(LONGEST_SLEEP), wakeups.next()).await)
            }
            Ok(None) => wakeups.next().await,
            Err(error) => workers::pause("reminders", &error).await,
        }
    }
}

/// Returns how long it is until the next one.
async fn pass(store: &Store) -> Result<Option<Duration>> {
    let Some(due) = decisions::next_nudge(&mut *store.read().await?).await? else {
        return Ok(None);
    };
    if let Ok(wait @ 1..) = u64::try_from(due - clock::now()) {
        return Ok(Some(Duration::from_millis(wait)));
    }
    let mut tx = store.write().await?;
    for (decision, round) in decisions::take_nudges(&mut tx).await? {
        nudge(&mut tx, &decision, round).await?;
    }
    tx.commit().await.map(|()| Some(Duration::ZERO))
}

async fn nudge(tx: &mut Tx, decision: &Decision, round: Round) -> Result<()> {
    let (subject, project) = (decision.subject, decision.project.as_deref());
    if let (Kind::Stop, Subject::Job(job)) = (decision.kind, subject) {
        let job = jobs::get(tx.db(), job).await?;
        return jobs::advance(tx, By::SERVICE, job, Event::Resumed).await.map(drop);
    }
    let people = decision.who_must_act(tx.db(), round).await?;
    notices::touch(tx, subject, project, News::Urgent).await?;
    notices::show_directly(tx, subject, project, &people).await?;
    notices::call_attention(tx, subject, decision.id, round).await?;
    let action = if round == Round::Escalation { "decision.escalate" } else { "decision.remind" };
    audit::record(tx, By::SERVICE, action, subject, project, json!({"decision": decision.id})).await
}
