//! The audit log: a SHA-256 chain, written in the transaction that it describes.

use anyhow::Result;
use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Db, Topic, Tx};
use crate::clock::{self, Moment};

/// Who did something, and through which front end.
#[derive(Clone, Copy, Debug)]
pub struct By<'a> {
    pub actor: &'a str,
    pub via: &'a str,
}

impl By<'_> {
    /// No person can have this name.
    pub const SERVICE: By<'static> = By { actor: "(nodgate)", via: "service" };
}

#[derive(Debug, Serialize, Deserialize, sqlx::FromRow, utoipa::ToSchema)]
#[schema(as = AuditEntry)]
pub struct Entry {
    pub seq: i64,
    pub at: Moment,
    pub actor: String,
    pub via: String,
    pub action: String,
    pub subject: String,
    pub project: String,
    /// JSON.
    pub detail: String,
    pub hash: String,
}

impl Entry {
    /// Each field is preceded by its length, so text cannot move from one field to the next.
    fn hash_after(&self, previous: &str) -> String {
        let (seq, at) = (self.seq.to_string(), self.at.0.to_string());
        let mut hash = Sha256::new();
        for field in [
            previous,
            &seq,
            &at,
            &self.actor,
            &self.via,
            &self.action,
            &self.subject,
            &self.project,
            &self.detail,
        ] {
            hash.update((field.len() as u64).to_be_bytes());
            hash.update(field);
        }
        hex::encode(hash.finalize())
    }
}

/// `detail` must never hold a secret's value.
pub async fn record(
    tx: &mut Tx,
    by: By<'_>,
    action: &str,
    subject: impl ToString,
    project: Option<&str>,
    detail: impl Serialize,
) -> Result<()> {
    let (subject, detail) = (subject.to_string(), serde_json::to_string(&detail)?);
    let (last, previous) = head(tx.db()).await?.unwrap_or_default();
    let entry = Entry {
        seq: last + 1,
        at: Moment(clock::now()),
        actor: by.actor.to_owned(),
        via: by.via.to_owned(),
        action: action.to_owned(),
        subject,
        project: project.unwrap_or_default().to_owned(),
        detail,
        hash: String::new(),
    };
    let hash = entry.hash_after(&previous);
    sqlx::query("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")
        .bind(entry.seq)
        .bind(entry.at)
        .bind(entry.actor)
        .bind(entry.via)
        .bind(entry.action)
        .bind(entry.subject)
        .bind(entry.project)
        .bind(entry.detail)
        .bind(hash)
        .execute(tx.db())
        .await?;
    tx.wake(Topic::Audit);
    Ok(())
}

/// The last entry's number and hash.
pub async fn head(db: &mut Db) -> Result<Option<(i64, String)>> {
    Ok(sqlx::query_as("SELECT seq, hash FROM audit ORDER BY seq DESC LIMIT 1")
        .fetch_optional(db)
        .await?)
}

pub async fn hash_at(db: &mut Db, seq: i64) -> Result<Option<String>> {
    Ok(sqlx::query_scalar("SELECT hash FROM audit WHERE seq = ?")
        .bind(seq)
        .fetch_optional(db)
        .await?)
}

/// Walks the chain, and returns its length or the first entry that breaks it.
pub async fn walk(db: &mut Db) -> Result<Result<i64, i64>> {
    // A thousand entries to a row, since each row is a trip from SQLite's thread. If every number
    // up to the count is there, no entry can be anywhere else.
    let query = sqlx::query_as::<_, (i64, i64, Vec<u8>)>(
        "WITH RECURSIVE total (count) AS MATERIALIZED (SELECT count(*) FROM audit),
              parts (start) AS (SELECT 0 UNION ALL SELECT start + 1000 FROM parts, total WHERE start + 1000 < count)
         SELECT start, count, (SELECT CAST(json_group_array(json_array(seq, at, actor, via, action, subject, project, detail, hash)) AS BLOB)
                               FROM audit WHERE seq > start AND seq <= min(start + 1000, count))
         FROM parts, total",
    );
    let (mut parts, mut sound, mut previous) = (query.fetch(db), 0, String::new());
    while let Some((start, count, json)) = parts.try_next().await? {
        for entry in serde_json::from_str::<Vec<Entry>>(&String::from_utf8_lossy(&json))? {
            if entry.seq != sound + 1 || entry.hash != entry.hash_after(&previous) {
                break;
            }
            (sound, previous) = (entry.seq, entry.hash);
        }
        if sound < count.min(start + 1000) {
            return Ok(Err(sound + 1));
        }
    }
    Ok(Ok(sound))
}
