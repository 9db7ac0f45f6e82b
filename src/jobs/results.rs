//! What gate commands have said about trees, so that the same tree is not tested twice.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use crate::clock::{self, DAY};
use crate::store::{Db, Tx};
use crate::workflow::FailureKind;

/// The host's toolchains and unpinned dependencies change too, so a result does not last.
const KEPT_FOR: i64 = DAY;

#[derive(Clone, Serialize, Deserialize)]
pub struct Tested {
    /// `None` for a pass.
    pub failure: Option<FailureKind>,
    pub output: String,
    /// It failed before it passed.
    pub is_flaky: bool,
}

pub async fn find(db: &mut Db, project: &str, key: &str) -> Result<Option<Tested>> {
    let query = sqlx::query_scalar::<_, Json<Tested>>(
        "SELECT result FROM gate_results WHERE project = ? AND key = ? AND at > ?",
    );
    Ok(query
        .bind(project)
        .bind(key)
        .bind(clock::now() - KEPT_FOR)
        .fetch_optional(db)
        .await?
        .map(|found| found.0))
}

pub async fn keep(tx: &mut Tx, project: &str, key: &str, result: &Tested) -> Result<()> {
    sqlx::query("DELETE FROM gate_results WHERE at < ?1 - ?2; INSERT OR REPLACE INTO gate_results VALUES (?3, ?4, ?1, ?5)")
        .bind(clock::now())
        .bind(KEPT_FOR)
        .bind(project)
        .bind(key)
        .bind(Json(result))
        .execute(tx.db())
        .await?;
    Ok(())
}

/// A person who retries may have mended something outside the repository.
pub async fn forget_failures(tx: &mut Tx, project: &str) -> Result<()> {
    sqlx::query("DELETE FROM gate_results WHERE project = ? AND result ->> 'failure' IS NOT NULL")
        .bind(project)
        .execute(tx.db())
        .await?;
    Ok(())
}
