//! Files that people send, and pictures that stages leave.
//!
//! A sent file is recorded with its message and fetched afterwards. What it is attached to waits for it.

mod fetch;
pub mod read;

use std::fmt;

use anyhow::Result;
use channels::Attachment;
use sqlx::types::Json;

pub use fetch::run as keep_fetching;

use crate::data_dir::DataDir;
use crate::ids::{AttachmentId, ChatId, JobId, RunId};
use crate::notices::Origin;
use crate::runner::environment::Mount;
use crate::runner::{ATTACHMENTS, Launch, Scratch};
use crate::store::{Db, Topic, Tx};
use crate::text::Text;

const MOST_IN_A_MESSAGE: usize = 10;
const MAX_NAME: usize = 60;

#[derive(Clone, Copy)]
pub enum Owner {
    Turn(i64),
    Job(JobId),
    Run(RunId),
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Turn(id) => write!(f, "turn:{id}"),
            Self::Job(id) => write!(f, "job:{id}"),
            Self::Run(id) => write!(f, "run:{id}"),
        }
    }
}

/// A picture, or a document and its text.
#[derive(sqlx::FromRow)]
pub struct Stored {
    pub id: AttachmentId,
    name: String,
    pub content: Vec<u8>,
    pub text: Option<String>,
}

impl Stored {
    /// Safe as a file's name, and unlike any other's.
    pub fn file_name(&self) -> String {
        format!("{}-{}", self.id, self.name)
    }

    pub fn picture_type(&self) -> Option<&'static str> {
        read::picture_type(&self.content).filter(|_| self.text.is_none())
    }
}

/// The end of the name, which has its extension.
fn tidy(name: &str) -> String {
    let name: String =
        name.chars().map(|c| if crate::ids::is_name_char(c) { c } else { '_' }).collect();
    name[name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME))..].to_owned()
}

/// Records what came with a message. A failure to fetch one is told at `origin`.
pub async fn receive(
    tx: &mut Tx,
    origin: &Origin,
    sent: &[Attachment],
) -> Result<Vec<AttachmentId>> {
    if sent.len() > MOST_IN_A_MESSAGE {
        refuse!(Invalid, "attachments-too-many", most = MOST_IN_A_MESSAGE);
    }
    let mut ids = Vec::new();
    for attachment in sent {
        let insert = sqlx::query_scalar(
            "INSERT INTO attachments (name, chat_id, reply_to, source) VALUES (?, ?, ?, ?) RETURNING id",
        );
        let insert = insert
            .bind(tidy(&attachment.name))
            .bind(origin.chat)
            .bind(&origin.message)
            .bind(&attachment.source);
        ids.push(insert.fetch_one(tx.db()).await?);
        tx.wake(Topic::Attachments);
    }
    Ok(ids)
}

pub async fn keep_picture(tx: &mut Tx, run: RunId, name: &str, content: &[u8]) -> Result<()> {
    let insert =
        sqlx::query_scalar("INSERT INTO attachments (name, content) VALUES (?, ?) RETURNING id");
    let id = insert.bind(tidy(name)).bind(content).fetch_one(tx.db()).await?;
    attach(tx, Owner::Run(run), &[id]).await
}

pub async fn attach(tx: &mut Tx, owner: Owner, ids: &[AttachmentId]) -> Result<()> {
    if !ids.is_empty() {
        let insert =
            sqlx::query("INSERT OR IGNORE INTO attached SELECT ?, value FROM json_each(?)");
        insert.bind(owner.to_string()).bind(Json(ids)).execute(tx.db()).await?;
    }
    Ok(())
}

/// Those that could be read.
pub async fn of(db: &mut Db, owner: Owner) -> Result<Vec<Stored>> {
    let query = sqlx::query_as(
        "SELECT attachments.* FROM attached JOIN attachments ON id = attachment_id WHERE owner = ? AND content IS NOT NULL ORDER BY id",
    );
    Ok(query.bind(owner.to_string()).fetch_all(db).await?)
}

/// Lays `files` out for a run, for as long as the result is kept.
pub async fn shelve(
    data: &DataDir,
    files: &[Stored],
    launch: &mut Launch,
) -> Result<Option<Scratch>> {
    let shelf = (!files.is_empty()).then(|| Scratch::new(data));
    if let Some(folder) = shelf.as_ref().map(Scratch::path) {
        tokio::fs::create_dir_all(&folder).await?;
        for file in files {
            tokio::fs::write(folder.join(file.file_name()), &file.content).await?;
        }
        launch.mounts.push(Mount::readable(folder, ATTACHMENTS));
    }
    Ok(shelf)
}

pub async fn get(db: &mut Db, id: AttachmentId) -> Result<Stored> {
    Ok(sqlx::query_as("SELECT * FROM attachments WHERE id = ?").bind(id).fetch_one(db).await?)
}

/// Why one of `owner`'s could not be read.
pub async fn problem(db: &mut Db, owner: Owner) -> Result<Option<Text>> {
    let query = sqlx::query_scalar(
        "SELECT problem FROM attached JOIN attachments ON id = attachment_id WHERE owner = ? AND problem IS NOT NULL",
    );
    Ok(query.bind(owner.to_string()).fetch_optional(db).await?.map(|Json(problem)| problem))
}

/// Lets `owner` go on without those that could not be read.
pub async fn drop_unreadable(tx: &mut Tx, owner: Owner) -> Result<()> {
    let delete = sqlx::query(
        "DELETE FROM attached WHERE owner = ? AND (SELECT problem FROM attachments WHERE id = attachment_id) IS NOT NULL",
    );
    delete.bind(owner.to_string()).execute(tx.db()).await?;
    Ok(())
}

/// What each stage left the last time that it finished.
pub async fn pictures(db: &mut Db, job: JobId) -> Result<Vec<AttachmentId>> {
    let query = sqlx::query_scalar(
        "SELECT attachment_id FROM attached WHERE owner IN (
             SELECT 'run:' || max(id) FROM runs WHERE job_id = ? AND agent IS NOT NULL AND status = 'succeeded' GROUP BY stage)
         ORDER BY attachment_id",
    );
    Ok(query.bind(job).fetch_all(db).await?)
}

/// What was sent in this conversation: all of it, or what the planner has seen and no job has had yet.
pub async fn of_conversation(
    db: &mut Db,
    chat: ChatId,
    scope: &str,
    all: bool,
) -> Result<Vec<AttachmentId>> {
    let query = sqlx::query_scalar(
        "SELECT attachment_id FROM turns JOIN attached AS sent ON owner = 'turn:' || turns.id
         WHERE chat_id = ? AND scope = ? AND NOT forgotten AND (SELECT problem IS NULL FROM attachments WHERE id = attachment_id)
           AND (? OR NOT pending AND NOT EXISTS (SELECT 1 FROM attached WHERE attachment_id = sent.attachment_id AND owner LIKE 'job:%'))
         ORDER BY attachment_id DESC LIMIT 20",
    );
    Ok(query.bind(chat).bind(scope).bind(all).fetch_all(db).await?)
}
