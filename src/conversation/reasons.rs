//! Remembers whose next plain message in a chat is the reason for a rejection.

use anyhow::Result;

use crate::clock::{self, MINUTE};
use crate::decisions::{self, Decision};
use crate::ids::{ChatId, DecisionId};
use crate::people::Actor;
use crate::store::Tx;

/// For this long after someone else decided, a message is still taken for a reason that came too late.
const STILL_TYPING: i64 = 5 * MINUTE;

pub async fn expect(tx: &mut Tx, actor: &Actor, chat: ChatId, decision: DecisionId) -> Result<()> {
    let insert = sqlx::query("INSERT OR REPLACE INTO awaited_reasons VALUES (?, ?, ?)");
    insert.bind(chat).bind(actor.user.id).bind(decision).execute(tx.db()).await?;
    Ok(())
}

pub async fn take(tx: &mut Tx, actor: &Actor, chat: ChatId) -> Result<Option<Decision>> {
    let delete = sqlx::query_scalar(
        "DELETE FROM awaited_reasons WHERE chat_id = ? AND user_id = ? RETURNING decision_id",
    );
    let Some(id) = delete.bind(chat).bind(actor.user.id).fetch_optional(tx.db()).await? else {
        return Ok(None);
    };
    let Ok(decision) = decisions::numbered(tx.db(), actor, id).await else { return Ok(None) };
    let was_overtaken = decision.answered_by.as_ref().is_some_and(|name| *name != actor.user.name)
        && decision.closed_at.is_some_and(|at| clock::now() - at.0 < STILL_TYPING);
    Ok((decision.is_open() || was_overtaken).then_some(decision))
}
