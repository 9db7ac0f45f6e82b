//! The places where people talk to us: a direct chat, a group, or one topic of a group.

use anyhow::Result;
use channels::Place;
use serde_json::json;

use crate::ids::ChatId;
use crate::people::Actor;
use crate::projects::{self, Project};
use crate::store::{Db, Topic, Tx, audit};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Chat {
    pub id: ChatId,
    pub channel: String,
    chat: String,
    thread: String,
    pub direct: bool,
    /// Set by `use`.
    project: Option<String>,
}

impl Chat {
    pub fn place(&self) -> Place {
        let thread = Some(self.thread.clone()).filter(|thread| !thread.is_empty());
        Place { chat: self.chat.clone(), thread, direct: self.direct }
    }

    /// The project that `actor` means here. With only one to choose from, they need not say.
    pub async fn project(&self, db: &mut Db, actor: &Actor) -> Result<Project> {
        let mut visible = projects::list(db, actor).await?;
        if let Some(chosen) = &self.project {
            let found = visible.into_iter().find(|project| project.id == *chosen);
            return found.ok_or_else(|| refusal!(Denied, "chat-project-closed"));
        }
        match visible.len() {
            0 => refuse!(NotFound, "chat-no-projects"),
            1 => Ok(visible.remove(0)),
            _ => refuse!(Conflict, "chat-pick-project", known = names(&visible)),
        }
    }
}

pub fn names(projects: &[Project]) -> String {
    projects.iter().map(|project| project.id.as_str()).collect::<Vec<_>>().join(", ")
}

pub async fn at(tx: &mut Tx, channel: &str, place: &Place) -> Result<Chat> {
    let known =
        "SELECT * FROM chats WHERE channel = ?1 AND chat = ?2 AND thread = coalesce(?3, '')";
    let new = "INSERT INTO chats (channel, chat, thread, direct) VALUES (?1, ?2, coalesce(?3, ''), ?4) RETURNING *";
    let query = |sql| sqlx::query_as(sql).bind(channel).bind(&place.chat).bind(&place.thread);
    match query(known).fetch_optional(tx.db()).await? {
        Some(chat) => Ok(chat),
        None => Ok(query(new).bind(place.direct).fetch_one(tx.db()).await?),
    }
}

pub async fn get(db: &mut Db, id: ChatId) -> Result<Chat> {
    Ok(sqlx::query_as("SELECT * FROM chats WHERE id = ?").bind(id).fetch_one(db).await?)
}

/// From now on the chat talks about `project` and gets its cards.
pub async fn follow(tx: &mut Tx, actor: &Actor, chat: &Chat, project: &str) -> Result<Project> {
    // In a group this decides what everyone there sees, and what their next command means.
    if !chat.direct {
        actor.require(crate::people::Role::Operator)?;
    }
    let project = projects::named(tx.db(), actor, project).await?;
    let update = sqlx::query("UPDATE chats SET project = ?, used_by = ? WHERE id = ?");
    update.bind(&project.id).bind(actor.user.id).bind(chat.id).execute(tx.db()).await?;
    let detail = json!({"channel": chat.channel, "place": chat.place()});
    audit::record(
        tx,
        actor.by(),
        "chat.use",
        format!("chat:{}", chat.id),
        Some(&project.id),
        detail,
    )
    .await?;
    Ok(project)
}

/// The platform gave the chat a new id. Its old messages cannot be edited any more.
pub async fn moved(tx: &mut Tx, chat: &Chat, to: &str) -> Result<()> {
    // Someone may have spoken at the new place already, so all that was here goes to that row.
    let new = at(tx, &chat.channel, &Place { chat: to.to_owned(), ..chat.place() }).await?;
    for sql in [
        "UPDATE chats SET (project, used_by) = (SELECT project, used_by FROM chats WHERE id = ?1) WHERE id = ?2 AND project IS NULL",
        "UPDATE chats SET project = NULL WHERE id = ?1 AND id != ?2",
        "UPDATE cards SET chat_id = ?2, message_id = NULL,
             wanted_rev = wanted_rev + (subject IN (SELECT subject FROM decisions WHERE closed_at IS NULL))
         WHERE chat_id = ?1",
        "UPDATE outbox SET chat_id = ?2, reply_to = NULL WHERE chat_id = ?1",
        "UPDATE turns SET chat_id = ?2, message_id = NULL WHERE chat_id = ?1",
        "UPDATE plans SET chat_id = ?2 WHERE chat_id = ?1",
    ] {
        sqlx::query(sql).bind(chat.id).bind(new.id).execute(tx.db()).await?;
    }
    tx.wake(Topic::Outbox);
    tx.wake(Topic::Planner);
    Ok(())
}
