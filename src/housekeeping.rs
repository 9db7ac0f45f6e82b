//! What is done now and then: deleting what has passed its retention, and posting checkpoints of the audit log.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use crate::app::App;
use crate::clock::{self, DAY};
use crate::store::audit::{self, By};
use crate::store::{Store, Tx};
use crate::{chats, workers};

const INTERVAL: Duration = Duration::from_secs(3600);

/// `[retention]` in the configuration file. By default nothing is deleted.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    transcripts_days: Option<NonZeroU32>,
    attachments_days: Option<NonZeroU32>,
}

/// Each takes a few hundred rows from before `?1`, so that nothing waits long for it. What unfinished work needs stays.
const TRANSCRIPTS: [&str; 4] = [
    "DELETE FROM entries WHERE id IN (SELECT entries.id FROM entries JOIN runs ON runs.id = run_id JOIN jobs ON jobs.id = job_id
         WHERE updated_at < ?1 AND jobs.status IN ('done', 'cancelled') LIMIT 500)",
    "UPDATE runs SET brief = '', output = '', log = '' WHERE id IN (SELECT runs.id FROM runs JOIN jobs ON jobs.id = job_id
         WHERE updated_at < ?1 AND jobs.status IN ('done', 'cancelled') AND brief != '' LIMIT 200)",
    "DELETE FROM recaps WHERE up_to NOT IN (SELECT id FROM turns WHERE at >= ?1);
     DELETE FROM turns WHERE id IN (SELECT id FROM turns WHERE at < ?1 AND NOT pending LIMIT 500)",
    "DELETE FROM web_messages WHERE id IN (SELECT id FROM web_messages WHERE at < ?1
         AND rev < (SELECT max(rev) FROM web_messages AS all_of WHERE all_of.chat = web_messages.chat) LIMIT 200)",
];
const ATTACHMENTS: [&str; 1] = ["DELETE FROM attachments WHERE id IN (
     SELECT id FROM attachments WHERE at < ?1 AND id NOT IN (SELECT attachment_id FROM attached WHERE owner IN (
         SELECT 'turn:' || id FROM turns WHERE pending
         UNION SELECT 'job:' || id FROM jobs WHERE status IN ('queued', 'running', 'waiting', 'blocked')
         UNION SELECT 'run:' || runs.id FROM jobs JOIN runs ON job_id = jobs.id WHERE jobs.status IN ('queued', 'running', 'waiting', 'blocked')))
     LIMIT 20)"];

pub async fn run(app: Arc<App>) {
    loop {
        match pass(&app.store, app.config.retention).await {
            Ok(()) => tokio::time::sleep(INTERVAL).await,
            Err(error) => workers::pause("housekeeping", &error).await,
        }
    }
}

async fn pass(store: &Store, retention: Retention) -> Result<()> {
    let kinds = [
        ("transcripts", retention.transcripts_days, &TRANSCRIPTS[..]),
        ("attachments", retention.attachments_days, &ATTACHMENTS),
    ];
    for (kind, days, statements) in kinds {
        let Some(days) = days else { continue };
        for statement in statements {
            while store.change(async |tx| delete_some(tx, kind, days, statement).await).await? {}
        }
    }
    if !chats::due_a_checkpoint(&mut *store.read().await?).await?.is_empty() {
        let mut tx = store.write().await?;
        for chat in chats::due_a_checkpoint(tx.db()).await? {
            chats::post_checkpoint(&mut tx, chat).await?;
        }
        tx.commit().await?;
    }
    Ok(())
}

async fn delete_some(
    tx: &mut Tx,
    kind: &str,
    days: NonZeroU32,
    statement: &'static str,
) -> Result<bool> {
    // Or the text would stay in the file's free pages.
    sqlx::query("PRAGMA secure_delete = ON").execute(tx.db()).await?;
    let rows = sqlx::query(statement)
        .bind(clock::now() - i64::from(days.get()) * DAY)
        .execute(tx.db())
        .await?
        .rows_affected();
    sqlx::query("PRAGMA secure_delete = OFF").execute(tx.db()).await?;
    if rows > 0 {
        audit::record(
            tx,
            By::SERVICE,
            "retention.delete",
            kind,
            None,
            json!({"days": days, "rows": rows}),
        )
        .await?;
    }
    Ok(rows > 0)
}
