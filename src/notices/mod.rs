//! The outbox: typed notices and cards that wait to be shown in a chat.
//!
//! Subjects write here, in the transaction that made the news. Only `conversation` turns it into words.
//! A card is rendered when it is sent, so a burst of changes is one edit.

pub mod sending;

use anyhow::Result;
use channels::Person;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use crate::ids::{AttachmentId, CardId, ChatId, DecisionId, JobId, PlanId, Subject, UserId};
use crate::store::{Db, Topic, Tx};
use crate::text::Text;
use crate::workflow::CommitId;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    Lines(Vec<Text>),
    /// A model's Markdown.
    Answer(String),
    /// As much of one as has come.
    Draft(String),
    /// Posts a card for the first time, in its turn among the messages.
    Card(CardId),
    /// The same, in the thread of another card.
    CardUnder {
        card: CardId,
        under: CardId,
    },
    /// Edits notify nobody, so a question also gets a short reply under its card.
    Attention {
        card: CardId,
        decision: DecisionId,
        round: Round,
    },
    /// Goes under the card.
    Picture {
        card: CardId,
        job: JobId,
        picture: AttachmentId,
    },
    /// Under the card too: its pull request is open, or has been updated.
    Offered {
        card: CardId,
        job: JobId,
    },
    /// About a job, with one button.
    Offer {
        job: JobId,
        text: Text,
        button: String,
    },
    AskReason {
        person: Person,
        job: JobId,
    },
    Diff {
        job: JobId,
        base: CommitId,
        head: CommitId,
    },
    /// All that a job's card shows only the end of.
    Output(JobId),
    WholePlan(PlanId),
    /// As CSV.
    Usage {
        project: String,
        content: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Round {
    First,
    Reminder,
    Escalation,
}

impl From<Text> for Notice {
    fn from(text: Text) -> Self {
        Self::Lines(vec![text])
    }
}

/// Where a request came from, and so where its answer goes.
#[derive(Clone, Debug)]
pub struct Origin {
    pub chat: ChatId,
    pub message: Option<String>,
}

/// Progress may wait for a quiet moment, so that it never uses up the rate that an approval needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum News {
    Progress,
    Urgent,
}

pub async fn reply(tx: &mut Tx, origin: &Origin, notice: impl Into<Notice>) -> Result<()> {
    reply_to_one(tx, origin, None, notice.into()).await
}

/// Where the platform can, only the person with the id `only_for` sees it.
pub async fn reply_to_one(
    tx: &mut Tx,
    origin: &Origin,
    only_for: Option<&str>,
    notice: Notice,
) -> Result<()> {
    let insert =
        sqlx::query("INSERT INTO outbox (chat_id, notice, reply_to, only_for) VALUES (?, ?, ?, ?)");
    insert
        .bind(origin.chat)
        .bind(Json(notice))
        .bind(&origin.message)
        .bind(only_for)
        .execute(tx.db())
        .await?;
    tx.wake(Topic::Outbox);
    Ok(())
}

/// Tells the chats that follow `project` or show `job`. With none, it is the chat that last had its work or talk,
/// then the admins directly, and then the project's operators.
pub async fn tell_project(
    tx: &mut Tx,
    project: Option<&str>,
    job: Option<JobId>,
    text: Text,
) -> Result<()> {
    let chats = sqlx::query_scalar::<_, ChatId>(
        "WITH places (chat, rank) AS (
             SELECT id, 0 FROM chats WHERE project = ?1
             UNION SELECT chat_id, 0 FROM cards WHERE subject IN ('job:' || ?2, (SELECT 'plan:' || plan_id FROM jobs WHERE id = ?2))
             UNION SELECT chat_id, 1 FROM cards WHERE subject = (SELECT 'job:' || max(id) FROM jobs WHERE project = ?1)
             UNION SELECT (SELECT chat_id FROM turns WHERE scope = 'project:' || ?1 ORDER BY id DESC), 2
             UNION SELECT chats.id, iif(role = 'admin', 3, 4) FROM chats JOIN users ON users.id = user_id
                   WHERE role = 'admin' OR role = 'operator' AND ?1 IS NOT NULL),
         able AS (SELECT places.chat, rank, channel, chats.chat AS place FROM places JOIN chats ON id = places.chat
                  WHERE NOT direct OR user_id IN (SELECT user_id FROM access WHERE ?1 IS NULL OR project = ?1))
         SELECT min(chat) FROM able WHERE rank = (SELECT min(rank) FROM able) GROUP BY channel, place",
    );
    for chat in chats.bind(project).bind(job).fetch_all(tx.db()).await? {
        reply(tx, &Origin { chat, message: None }, text.clone()).await?;
    }
    Ok(())
}

/// Posts a new copy of `subject`'s card.
pub async fn show(tx: &mut Tx, origin: &Origin, to: UserId, subject: Subject) -> Result<()> {
    let insert = sqlx::query_scalar(
        "INSERT INTO cards (chat_id, subject, shown_to) VALUES (?, ?, ?) RETURNING id",
    );
    let card =
        insert.bind(origin.chat).bind(subject.to_string()).bind(to).fetch_one(tx.db()).await?;
    reply(tx, origin, Notice::Card(card)).await
}

/// Brings every copy of a card up to date. A job's is [`spread`] too.
pub async fn touch(tx: &mut Tx, subject: Subject, project: Option<&str>, news: News) -> Result<()> {
    let touched = sqlx::query(
        "UPDATE cards SET wanted_rev = wanted_rev + 1, urgent_rev = iif(?3, wanted_rev + 1, urgent_rev)
         WHERE subject = ?1 AND (?2 IS NULL OR EXISTS (SELECT 1 FROM access WHERE access.user_id = shown_to AND project = ?2)
                                 OR NOT (SELECT direct FROM chats WHERE id = chat_id))",
    );
    if touched
        .bind(subject.to_string())
        .bind(project)
        .bind(news == News::Urgent)
        .execute(tx.db())
        .await?
        .rows_affected()
        > 0
    {
        tx.wake(Topic::Outbox);
    }
    match (subject, project) {
        (Subject::Job(_), Some(project)) => spread(tx, subject, project).await,
        _ => Ok(()),
    }
}

/// Posts a card in each chat that follows `project`, unless one of that chat's threads has it, or it is a quiet job's.
pub async fn spread(tx: &mut Tx, subject: Subject, project: &str) -> Result<()> {
    let insert = sqlx::query(
        "INSERT INTO cards (chat_id, subject, shown_to)
         SELECT id, ?1, used_by FROM chats JOIN access ON access.user_id = used_by AND access.project = chats.project
         WHERE chats.project = ?2 AND NOT EXISTS (SELECT 1 FROM jobs WHERE id = ?3 AND is_quiet) AND NOT EXISTS (
             SELECT 1 FROM cards JOIN chats AS shown ON shown.id = chat_id
             WHERE subject = ?1 AND (shown.channel, shown.chat) = (chats.channel, chats.chat)
               AND chats.thread IN (shown.thread, ''))",
    );
    let job = if let Subject::Job(id) = subject { Some(id) } else { None };
    if insert
        .bind(subject.to_string())
        .bind(project)
        .bind(job)
        .execute(tx.db())
        .await?
        .rows_affected()
        > 0
    {
        tx.wake(Topic::Outbox);
    }
    Ok(())
}

/// Posts `new`'s card in each chat that has `subject`'s and lacks it. In a group it goes under that one.
pub async fn show_beside(tx: &mut Tx, subject: Subject, new: Subject, project: &str) -> Result<()> {
    let copies = sqlx::query_as::<_, (ChatId, UserId, Option<String>, i64)>(
        "SELECT chat_id, shown_to, iif(direct, NULL, nullif(message_id, '')), max(cards.id) FROM cards JOIN chats ON chats.id = chat_id
         WHERE subject = ?1 AND chat_id NOT IN (SELECT chat_id FROM cards WHERE subject = ?2)
           AND (NOT direct OR shown_to IN (SELECT user_id FROM access WHERE access.project = ?3))
         GROUP BY chat_id",
    );
    for (chat, to, message, _) in copies
        .bind(subject.to_string())
        .bind(new.to_string())
        .bind(project)
        .fetch_all(tx.db())
        .await?
    {
        show(tx, &Origin { chat, message }, to, new).await?;
    }
    Ok(())
}

pub async fn is_in_a_group(db: &mut Db, subject: Subject) -> Result<bool> {
    let query = sqlx::query(
        "SELECT 1 FROM cards JOIN chats ON chats.id = chat_id WHERE subject = ? AND NOT direct",
    );
    Ok(query.bind(subject.to_string()).fetch_optional(db).await?.is_some())
}

/// Posts the card in the direct chats of `users`, where it is not already.
pub async fn show_directly(
    tx: &mut Tx,
    subject: Subject,
    project: Option<&str>,
    users: &[UserId],
) -> Result<()> {
    let insert = sqlx::query(
        "INSERT INTO cards (chat_id, subject, shown_to) SELECT id, ?1, user_id FROM chats
         WHERE user_id IN (SELECT value FROM json_each(?3)) AND id NOT IN (SELECT chat_id FROM cards WHERE subject = ?1)
           AND (?2 IS NULL OR user_id IN (SELECT user_id FROM access WHERE project = ?2))",
    );
    insert.bind(subject.to_string()).bind(project).bind(Json(users)).execute(tx.db()).await?;
    tx.wake(Topic::Outbox);
    Ok(())
}

/// Posts a notice under the newest copy in each chat. Call it after [`touch`], which finds the copies that are kept up.
pub async fn under_cards(
    tx: &mut Tx,
    subject: Subject,
    notice: impl Fn(CardId) -> Notice,
) -> Result<()> {
    for (chat, card) in kept_up(tx.db(), subject).await? {
        reply(tx, &Origin { chat, message: None }, notice(card)).await?;
    }
    Ok(())
}

/// Posts `new`'s card under the newest copy of `subject`'s in each chat. Call it after [`touch`].
pub async fn show_under_cards(tx: &mut Tx, subject: Subject, new: Subject) -> Result<()> {
    for (chat, under) in kept_up(tx.db(), subject).await? {
        let insert = sqlx::query_scalar(
            "INSERT INTO cards (chat_id, subject, shown_to) SELECT chat_id, ?, shown_to FROM cards WHERE id = ? RETURNING id",
        );
        let card = insert.bind(new.to_string()).bind(under).fetch_one(tx.db()).await?;
        reply(tx, &Origin { chat, message: None }, Notice::CardUnder { card, under }).await?;
    }
    Ok(())
}

async fn kept_up(db: &mut Db, subject: Subject) -> Result<Vec<(ChatId, CardId)>> {
    let copies = sqlx::query_as(
        "SELECT chat_id, max(id) FROM cards WHERE subject = ? AND wanted_rev > sent_rev GROUP BY chat_id",
    );
    Ok(copies.bind(subject.to_string()).fetch_all(db).await?)
}

pub async fn call_attention(
    tx: &mut Tx,
    subject: Subject,
    decision: DecisionId,
    round: Round,
) -> Result<()> {
    under_cards(tx, subject, |card| Notice::Attention { card, decision, round }).await
}

/// Takes the place of the turn's draft, sent or not.
pub async fn answer_turn(
    tx: &mut Tx,
    origin: &Origin,
    turn: i64,
    notice: Option<Notice>,
) -> Result<()> {
    let replace = sqlx::query(
        "DELETE FROM outbox WHERE chat_id = ?1 AND turn_id = ?2;
         INSERT INTO outbox (chat_id, turn_id, notice, reply_to) SELECT ?1, ?2, ?3, ?4 WHERE ?3 IS NOT NULL",
    );
    replace
        .bind(origin.chat)
        .bind(turn)
        .bind(notice.map(Json))
        .bind(&origin.message)
        .execute(tx.db())
        .await?;
    tx.wake(Topic::Outbox);
    Ok(())
}

/// What our message `message_id` is about. It may be the root of this thread, and so in the chat above.
pub async fn subject_of(db: &mut Db, chat: ChatId, message_id: &str) -> Result<Option<Subject>> {
    let query = sqlx::query_scalar::<_, String>(
        "WITH near AS (SELECT other.id FROM chats AS here JOIN chats AS other USING (channel, chat)
                       WHERE here.id = ?1 AND other.thread IN (here.thread, ''))
         SELECT subject FROM cards WHERE chat_id IN near AND message_id = ?2
         UNION ALL SELECT subject FROM sent_about WHERE chat_id IN near AND message_id = ?2",
    );
    Ok(query
        .bind(chat)
        .bind(message_id)
        .fetch_optional(db)
        .await?
        .and_then(|subject| subject.try_into().ok()))
}
