//! The places where people talk to us: a direct chat, a group, or one topic of a group.

use anyhow::Result;
use channels::{Place, Recent};
use serde_json::json;

use crate::ids::{ChatId, UserId};
use crate::notices::{self, Origin};
use crate::people::{Actor, Role};
use crate::projects::{self, Project};
use crate::store::{Db, Topic, Tx, audit, checkpoint};
use crate::{clip, clock};

/// History is read from a little earlier, in case the platform's clock is behind ours.
const CLOCK_SKEW: i64 = clock::MINUTE;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Chat {
    pub id: ChatId,
    pub channel: String,
    chat: String,
    thread: String,
    pub direct: bool,
    /// Whose direct chat it is.
    pub user_id: Option<UserId>,
    pub language: Option<String>,
    /// A thread that began with a question to the planner, so that talk in it needs no mention.
    pub is_conversation: bool,
    /// What its conversation is about, if that is wider than its project.
    pub scope: Option<String>,
    /// Who answers in place of the planner.
    pub responder: Option<String>,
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
            _ => refuse!(Conflict, "chat-pick-project", known = self.names(&visible)),
        }
    }

    /// Not everyone in a group may know of a team's projects.
    pub fn names(&self, projects: &[Project]) -> String {
        let listed = projects.iter().filter(|project| self.direct || project.team.is_none());
        listed.map(|project| project.id.as_str()).collect::<Vec<_>>().join(", ")
    }
}

/// The chat at `place`, noting that `sender` acted there. Only a message moves the time up to which it has been heard.
pub async fn hear(
    tx: &mut Tx,
    channel: &str,
    place: &Place,
    sender: Option<&Actor>,
    is_message: bool,
) -> Result<Chat> {
    let upsert = sqlx::query_as(
        "INSERT INTO chats (channel, chat, thread, direct, user_id, heard_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
         ON CONFLICT DO UPDATE SET user_id = ?5, heard_at = iif(?7, ?6, heard_at);
         SELECT * FROM chats_now WHERE (channel, chat, thread) = (?1, ?2, ?3)",
    );
    let upsert = upsert
        .bind(channel)
        .bind(&place.chat)
        .bind(place.thread.as_deref().unwrap_or_default())
        .bind(place.direct);
    let user = sender.filter(|_| place.direct).map(|sender| sender.user.id);
    Ok(upsert.bind(user).bind(clock::now()).bind(is_message).fetch_one(tx.db()).await?)
}

/// The thread under the message `root`, as a conversation of its own.
pub async fn open_conversation(tx: &mut Tx, above: &Chat, root: &str) -> Result<ChatId> {
    let thread = hear(
        tx,
        &above.channel,
        &Place { thread: Some(root.to_owned()), ..above.place() },
        None,
        true,
    )
    .await?;
    sqlx::query("UPDATE chats SET is_conversation = 1 WHERE id = ?")
        .bind(thread.id)
        .execute(tx.db())
        .await?;
    Ok(thread.id)
}

/// The chats heard in the last month, and the threads under cards of unfinished work. At most a
/// day is caught up on. Threads in which the bot has had no part come last.
pub async fn recent(db: &mut Db, channel: &str) -> Result<Vec<Recent>> {
    let query = sqlx::query_as::<_, (String, Option<String>, bool, i64)>(
        "WITH live (subject, at) AS (
             SELECT subject, asked_at FROM decisions WHERE closed_at IS NULL AND subject NOT LIKE 'job:%'
             UNION ALL SELECT 'job:' || id, created_at FROM jobs WHERE status IN ('queued', 'running', 'waiting', 'blocked'))
         SELECT chat, nullif(thread, ''), direct, max(at - ?2, ?3) FROM (
             SELECT chat, thread, direct, heard_at AS at, thread = '' OR is_conversation AS is_ours
             FROM chats WHERE channel = ?1 AND heard_at > ?4
             UNION SELECT chat, iif(thread = '', message_id, thread), direct, at, 1
             FROM live JOIN cards USING (subject) JOIN chats ON chats.id = chat_id
             WHERE channel = ?1 AND message_id != '')
         ORDER BY is_ours DESC, at DESC LIMIT 200",
    );
    let query = query
        .bind(channel)
        .bind(CLOCK_SKEW)
        .bind(clock::now() - clock::DAY)
        .bind(clock::now() - 30 * clock::DAY);
    let recent =
        |(chat, thread, direct, since)| Recent { place: Place { chat, thread, direct }, since };
    Ok(query.fetch_all(db).await?.into_iter().map(recent).collect())
}

/// In a direct chat it is the person's, wherever they are. In a group it is the group's.
pub async fn set_language(tx: &mut Tx, actor: &Actor, chat: &Chat, language: &str) -> Result<()> {
    let (sql, id, subject) = if chat.direct {
        (
            "UPDATE users SET language = ? WHERE id = ?",
            actor.user.id.0,
            format!("user:{}", actor.user.name),
        )
    } else {
        actor.require(Role::Operator)?;
        ("UPDATE chats SET language = ? WHERE id = ?", chat.id.0, format!("chat:{}", chat.id))
    };
    sqlx::query(sql).bind(language).bind(id).execute(tx.db()).await?;
    audit::record(tx, actor.by(), "language.set", subject, None, json!({"language": language}))
        .await
}

pub async fn get(db: &mut Db, id: ChatId) -> Result<Chat> {
    Ok(sqlx::query_as("SELECT * FROM chats_now WHERE id = ?").bind(id).fetch_one(db).await?)
}

/// From now on the chat talks about `project` and gets its cards.
pub async fn follow(tx: &mut Tx, actor: &Actor, chat: &Chat, project: &str) -> Result<Project> {
    // In a group this decides what everyone there sees, and what their next command means.
    if !chat.direct {
        actor.require(Role::Operator)?;
    }
    let visible = projects::list(tx.db(), actor).await?;
    let known = chat.names(&visible);
    let Some(project) =
        visible.into_iter().find(|visible| visible.id.eq_ignore_ascii_case(project))
    else {
        refuse!(
            NotFound,
            "name-unknown",
            what = text!("noun-project"),
            name = clip::line(project, 64),
            count = known.len(),
            known = known,
            how = text!("how-use")
        );
    };
    let update = sqlx::query("UPDATE chats SET project = ?, used_by = ?, scope = '' WHERE id = ?");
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
    let new = hear(tx, &chat.channel, &Place { chat: to.to_owned(), ..chat.place() }, None, false)
        .await?;
    for sql in [
        "UPDATE chats SET (project, used_by) = (SELECT project, used_by FROM chats WHERE id = ?1) WHERE id = ?2 AND project IS NULL",
        "UPDATE chats SET project = NULL WHERE id = ?1 AND id != ?2",
        "UPDATE cards SET chat_id = ?2, message_id = NULL,
             wanted_rev = wanted_rev + (subject IN (SELECT subject FROM decisions WHERE closed_at IS NULL))
         WHERE chat_id = ?1",
        "UPDATE outbox SET chat_id = ?2, reply_to = NULL WHERE chat_id = ?1",
        "UPDATE turns SET chat_id = ?2, message_id = NULL WHERE chat_id = ?1",
        "UPDATE OR REPLACE recaps SET chat_id = ?2 WHERE chat_id = ?1",
        "UPDATE chats SET (scope, responder, checkpoint_at) = (SELECT scope, responder, checkpoint_at FROM chats WHERE id = ?1) WHERE id = ?2",
        "UPDATE plans SET chat_id = ?2 WHERE chat_id = ?1",
    ] {
        sqlx::query(sql).bind(chat.id).bind(new.id).execute(tx.db()).await?;
    }
    tx.wake(Topic::Outbox);
    tx.wake(Topic::Planner);
    Ok(())
}

/// From now on the chat gets a checkpoint of the audit log each day, or no longer does.
pub async fn set_checkpoints(tx: &mut Tx, actor: &Actor, chat: &Chat, is_on: bool) -> Result<()> {
    actor.require(Role::Admin)?;
    sqlx::query("UPDATE chats SET checkpoint_at = NULL WHERE id = ?")
        .bind(chat.id)
        .execute(tx.db())
        .await?;
    audit::record(
        tx,
        actor.by(),
        "chat.checkpoints",
        format!("chat:{}", chat.id),
        None,
        json!({"on": is_on}),
    )
    .await?;
    if is_on { post_checkpoint(tx, chat.id).await } else { Ok(()) }
}

pub async fn due_a_checkpoint(db: &mut Db) -> Result<Vec<ChatId>> {
    let query = sqlx::query_scalar(
        "SELECT id FROM chats WHERE checkpoint_at < min(?, (SELECT at FROM audit ORDER BY seq DESC))",
    );
    Ok(query.bind(clock::now() - clock::DAY).fetch_all(db).await?)
}

pub async fn post_checkpoint(tx: &mut Tx, chat: ChatId) -> Result<()> {
    sqlx::query("UPDATE chats SET checkpoint_at = ? WHERE id = ?")
        .bind(clock::now())
        .bind(chat)
        .execute(tx.db())
        .await?;
    let text = text!("checkpoint-posted", checkpoint = checkpoint::portable(tx.db()).await?);
    notices::reply(tx, &Origin { chat, message: None }, text).await
}
