//! Remembers whose next plain message in a chat is the reason for a rejection.

use anyhow::Result;

use crate::clock::{self, MINUTE};
use crate::decisions::{self, Decision};
use crate::ids::{ChatId, DecisionId, Subject};
use crate::people::Actor;
use crate::store::Tx;

/// After this long, a message is the reason only if it answers the question.
const ON_THEIR_MIND: i64 = 30 * MINUTE;
/// For this long after someone else decided, a message is still taken for a reason that came too late.
const STILL_TYPING: i64 = 5 * MINUTE;

pub async fn expect(tx: &mut Tx, actor: &Actor, chat: ChatId, decision: DecisionId) -> Result<()> {
    let insert = sqlx::query("INSERT OR REPLACE INTO awaited_reasons VALUES (?, ?, ?, ?)");
    insert
        .bind(chat)
        .bind(actor.user.id)
        .bind(decision)
        .bind(clock::now())
        .execute(tx.db())
        .await?;
    Ok(())
}

/// A message that answers one about a job can be the reason for that job alone. Any other is
/// for the latest question.
pub async fn take(
    tx: &mut Tx,
    actor: &Actor,
    chat: ChatId,
    quoted: Option<Subject>,
) -> Result<Option<Decision>> {
    let delete = sqlx::query_scalar(
        "DELETE FROM awaited_reasons WHERE rowid = (
             SELECT awaited.rowid FROM awaited_reasons AS awaited JOIN decisions ON id = decision_id
             WHERE user_id = ?2 AND iif(?3 IS NULL, chat_id = ?1 AND at > ?4, subject = ?3)
               AND (closed_at IS NULL OR closed_at > ?5 AND answered_by != ?6)
             ORDER BY awaited.rowid DESC LIMIT 1)
         RETURNING decision_id",
    );
    let delete = delete.bind(chat).bind(actor.user.id).bind(quoted.map(String::from));
    let delete = delete
        .bind(clock::now() - ON_THEIR_MIND)
        .bind(clock::now() - STILL_TYPING)
        .bind(&actor.user.name);
    let Some(id) = delete.fetch_optional(tx.db()).await? else { return Ok(None) };
    Ok(decisions::numbered(tx.db(), actor, id).await.ok())
}
