//! The stored conversation with the planner. A person's turn is pending until it has been answered.

use anyhow::Result;

use super::setting::Scope;
use crate::ids::{ChatId, JobId, UserId};
use crate::notices::Origin;
use crate::people::{Actor, Role};
use crate::store::{Db, Topic, Tx};

/// Each one costs money, so a flood is refused and not queued.
const MOST_PENDING: u32 = 20;

#[derive(Debug, sqlx::FromRow)]
pub struct Pending {
    pub id: i64,
    pub chat_id: ChatId,
    #[sqlx(try_from = "String")]
    pub scope: Scope,
    pub user_id: UserId,
    message_id: Option<String>,
    pub said_id: Option<String>,
    /// The job that it asks about.
    pub job_id: Option<JobId>,
}

impl Pending {
    pub fn origin(&self) -> Origin {
        Origin { chat: self.chat_id, message: self.message_id.clone() }
    }
}

pub struct NewTurn<'a> {
    pub scope: &'a Scope,
    pub text: &'a str,
    pub wants_plan: bool,
    pub job: Option<JobId>,
    pub said_id: Option<&'a str>,
}

pub async fn add(tx: &mut Tx, actor: &Actor, origin: &Origin, new: NewTurn<'_>) -> Result<i64> {
    actor.require(Role::Operator)?;
    let insert = sqlx::query_scalar(
        "INSERT INTO turns (chat_id, scope, user_id, message_id, said_id, text, wants_plan, job_id, pending)
         SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?9, 1 WHERE (SELECT count(*) FROM turns WHERE chat_id = ?1 AND pending) < ?8 RETURNING id",
    );
    let insert = insert
        .bind(origin.chat)
        .bind(new.scope.to_string())
        .bind(actor.user.id)
        .bind(&origin.message)
        .bind(new.said_id);
    let added = insert
        .bind(new.text)
        .bind(new.wants_plan)
        .bind(MOST_PENDING)
        .bind(new.job)
        .fetch_optional(tx.db())
        .await?;
    tx.wake(Topic::Planner);
    added.ok_or_else(|| refusal!(Conflict, "planner-busy", count = MOST_PENDING))
}

/// The chats whose next turn is not waiting for a file.
pub async fn chats_due(db: &mut Db) -> Result<Vec<ChatId>> {
    let query = "SELECT chat_id FROM turns WHERE pending GROUP BY chat_id HAVING 'turn:' || min(id) NOT IN awaiting_files";
    Ok(sqlx::query_scalar(query).fetch_all(db).await?)
}

pub async fn next(db: &mut Db, chat: ChatId) -> Result<Option<Pending>> {
    Ok(sqlx::query_as("SELECT * FROM turns WHERE chat_id = ? AND pending ORDER BY id LIMIT 1")
        .bind(chat)
        .fetch_optional(db)
        .await?)
}

pub async fn draft_id(db: &mut Db, turn: i64) -> Result<Option<String>> {
    Ok(sqlx::query_scalar("SELECT draft_id FROM turns WHERE id = ?")
        .bind(turn)
        .fetch_one(db)
        .await?)
}

pub async fn set_draft_id(tx: &mut Tx, turn: i64, message_id: &str) -> Result<()> {
    sqlx::query("UPDATE turns SET draft_id = ? WHERE id = ?")
        .bind(message_id)
        .bind(turn)
        .execute(tx.db())
        .await?;
    Ok(())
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
            "INSERT INTO turns (chat_id, scope, text, answers, pending) VALUES (?, ?, ?, ?, 0)",
        );
        insert
            .bind(turn.chat_id)
            .bind(turn.scope.to_string())
            .bind(answer)
            .bind(turn.id)
            .execute(tx.db())
            .await?;
    }
    Ok(true)
}

pub async fn forget(tx: &mut Tx, chat: ChatId, scope: &Scope) -> Result<()> {
    let update = sqlx::query(
        "UPDATE turns SET forgotten = 1, pending = 0 WHERE chat_id = ?1 AND scope = ?2 AND NOT forgotten;
         DELETE FROM recaps WHERE chat_id = ?1 AND scope = ?2",
    );
    update.bind(chat).bind(scope.to_string()).execute(tx.db()).await?;
    Ok(())
}
