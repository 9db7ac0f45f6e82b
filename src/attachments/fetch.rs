//! Fetches sent files, at once, because the platforms' links expire.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use channels::{Attachment, Channel, SendError};
use sqlx::types::Json;
use tokio::sync::Semaphore;

use super::read;
use crate::ids::{AttachmentId, ChatId};
use crate::notices::{self, Origin};
use crate::store::{Store, Topic};
use crate::text::Text;
use crate::workers;

/// The most that Telegram hands a bot.
const MAX_FILE: usize = 20 << 20;
const MOST_AT_ONCE: usize = 4;
const MOST_ATTEMPTS: u32 = 4;

struct Fetcher {
    store: Store,
    channels: HashMap<&'static str, Arc<dyn Channel>>,
    slots: Semaphore,
}

pub async fn run(store: Store, channels: HashMap<&'static str, Arc<dyn Channel>>) {
    let names: Vec<_> = channels.keys().copied().collect();
    let due = |_| async {
        let query = sqlx::query_scalar(
            "SELECT attachments.id FROM attachments INDEXED BY attachments_pending JOIN chats ON chats.id = chat_id
             WHERE source IS NOT NULL AND channel IN (SELECT value FROM json_each(?))",
        );
        Ok(query.bind(Json(&names)).fetch_all(&mut *store.read().await?).await?)
    };
    let fetcher =
        Arc::new(Fetcher { store: store.clone(), channels, slots: Semaphore::new(MOST_AT_ONCE) });
    workers::run("attachment", store.wakeups(Topic::Attachments), due, |id| {
        fetch(fetcher.clone(), id)
    })
    .await;
}

async fn fetch(fetcher: Arc<Fetcher>, id: AttachmentId) -> Result<()> {
    let _slot = fetcher.slots.acquire().await?;
    let query = sqlx::query_as::<_, (String, String, String, ChatId, Option<String>)>(
        "SELECT name, source, channel, chat_id, reply_to FROM attachments JOIN chats ON chats.id = chat_id WHERE attachments.id = ?",
    );
    let (name, source, channel, chat, message) =
        query.bind(id).fetch_one(&mut *fetcher.store.read().await?).await?;
    let (channel, attachment) =
        (fetcher.channels.get(&*channel).context("it was due")?, Attachment { name, source });
    let outcome = async {
        let content = download(&**channel, &attachment).await?;
        Ok((read::text_of(&content).await?, content))
    };
    let (text, content, problem) = match outcome.await {
        Ok((text, content)) => (text, Some(content), None),
        Err::<_, Text>(why) => {
            (None, None, Some(text!("attachment-unread", name = attachment.name, why = why)))
        }
    };

    let mut tx = fetcher.store.write().await?;
    let update = sqlx::query(
        "UPDATE attachments SET source = NULL, content = ?, text = ?, problem = ? WHERE id = ?",
    );
    update
        .bind(content)
        .bind(text)
        .bind(problem.as_ref().map(Json))
        .bind(id)
        .execute(tx.db())
        .await?;
    if let Some(problem) = problem {
        notices::reply(&mut tx, &Origin { chat, message }, problem).await?;
    }
    tx.wake(Topic::Planner);
    tx.wake(Topic::Jobs);
    tx.commit().await
}

async fn download(channel: &dyn Channel, attachment: &Attachment) -> Result<Vec<u8>, Text> {
    let mut attempts = 0;
    loop {
        attempts += 1;
        match channel.download(attachment, MAX_FILE).await {
            Ok(content) => return Ok(content),
            Err(SendError::TooLarge) => {
                return Err(text!("attachment-too-large", megabytes = MAX_FILE >> 20));
            }
            Err(SendError::RateLimited(wait)) if attempts < MOST_ATTEMPTS => {
                tokio::time::sleep(wait).await
            }
            Err(SendError::Transient(_)) if attempts < MOST_ATTEMPTS => {
                tokio::time::sleep(Duration::from_secs(attempts.into())).await
            }
            Err(error) => return Err(text!("attachment-unfetched", cause = &error)),
        }
    }
}
