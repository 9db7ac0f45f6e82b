//! The stored conversation with the planner. A person's turn is pending until it has been answered.

use anyhow::Result;

use crate::catalog::agents::{self, PLANNER};
use crate::ids::{ChatId, UserId};
use crate::lite::Turn;
use crate::notices::Origin;
use crate::people::{Actor, Role};
use crate::store::{Db, Topic, Tx};

const MOST_TURNS: u32 = 60;
const MAX_HISTORY: usize = 64 * 1024;
/// Each one costs money, so a flood is refused and not queued.
const MOST_PENDING: u32 = 20;

#[derive(Debug, sqlx::FromRow)]
pub struct Pending {
    pub id: i64,
    pub chat_id: ChatId,
    pub project: String,
    pub user_id: UserId,
    pub message_id: Option<String>,
}

pub async fn add(
    tx: &mut Tx,
    actor: &Actor,
    origin: &Origin,
    project: &str,
    text: &str,
    wants_plan: bool,
) -> Result<()> {
    actor.require(Role::Operator)?;
    if agents::in_role(tx.db(), project, PLANNER).await?.is_none() {
        refuse!(Conflict, "no-planner", project = project);
    }
    let insert = sqlx::query(
        "INSERT INTO turns (chat_id, project, user_id, message_id, text, wants_plan, pending)
         SELECT ?1, ?2, ?3, ?4, ?5, ?6, 1 WHERE (SELECT count(*) FROM turns WHERE chat_id = ?1 AND pending) < ?7",
    );
    let insert = insert
        .bind(origin.chat)
        .bind(project)
        .bind(actor.user.id)
        .bind(&origin.message)
        .bind(text)
        .bind(wants_plan);
    if insert.bind(MOST_PENDING).execute(tx.db()).await?.rows_affected() == 0 {
        refuse!(Conflict, "planner-busy", count = MOST_PENDING);
    }
    tx.wake(Topic::Planner);
    Ok(())
}

pub async fn chats_due(db: &mut Db) -> Result<Vec<ChatId>> {
    Ok(sqlx::query_scalar("SELECT DISTINCT chat_id FROM turns WHERE pending").fetch_all(db).await?)
}

pub async fn next(db: &mut Db, chat: ChatId) -> Result<Option<Pending>> {
    Ok(sqlx::query_as("SELECT * FROM turns WHERE chat_id = ? AND pending ORDER BY id LIMIT 1")
        .bind(chat)
        .fetch_optional(db)
        .await?)
}

/// As much of the conversation as fits, ending with `turn`.
pub async fn history(db: &mut Db, turn: &Pending) -> Result<Vec<Turn>> {
    let newest_first = sqlx::query_as::<_, (Option<String>, String, bool)>(
        "SELECT (SELECT name FROM users WHERE id = user_id), text, wants_plan FROM (
             SELECT * FROM turns WHERE chat_id = ?1 AND project = ?2 AND NOT forgotten AND coalesce(answers, id) <= ?3
             ORDER BY id DESC LIMIT ?4)
         ORDER BY coalesce(answers, id) DESC, id DESC",
    );
    let rows = newest_first
        .bind(turn.chat_id)
        .bind(&turn.project)
        .bind(turn.id)
        .bind(MOST_TURNS)
        .fetch_all(db)
        .await?;
    let (mut turns, mut size) = (Vec::new(), 0);
    for (name, text, wants_plan) in rows {
        size += text.len();
        if size > MAX_HISTORY && !turns.is_empty() {
            break;
        }
        turns.push(match name {
            Some(name) if wants_plan => Turn::User(prompt!("plan_now", name = name, text = text)),
            Some(name) => Turn::User(prompt!("said_by", name = name, text = text)),
            None => Turn::Assistant(text),
        });
    }
    Ok(turns.into_iter().rev().skip_while(|turn| !matches!(turn, Turn::User(_))).collect())
}

/// Returns `false`, and stores nothing, if the conversation was started afresh meanwhile.
pub async fn close(tx: &mut Tx, turn: &Pending, answer: Option<&str>) -> Result<bool> {
    let close =
        sqlx::query("UPDATE turns SET pending = 0 WHERE id = ? AND chat_id = ? AND pending");
    if close.bind(turn.id).bind(turn.chat_id).execute(tx.db()).await?.rows_affected() == 0 {
        return Ok(false);
    }
    if let Some(answer) = answer {
        let insert = sqlx::query(
            "INSERT INTO turns (chat_id, project, text, answers, pending) VALUES (?, ?, ?, ?, 0)",
        );
        insert
            .bind(turn.chat_id)
            .bind(&turn.project)
            .bind(answer)
            .bind(turn.id)
            .execute(tx.db())
            .await?;
    }
    Ok(true)
}

pub async fn forget(tx: &mut Tx, chat: ChatId, project: &str) -> Result<()> {
    let update = sqlx::query(
        "UPDATE turns SET forgotten = 1, pending = 0 WHERE chat_id = ? AND project = ? AND NOT forgotten",
    );
    update.bind(chat).bind(project).execute(tx.db()).await?;
    Ok(())
}
