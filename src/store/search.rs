//! Finds entries in the audit log.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Db;
use super::audit::Entry;
use crate::clock::{self, DAY};
use crate::spelling;

#[derive(
    Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args, utoipa::IntoParams,
)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    /// Every one of them must appear
    #[arg(skip)]
    pub words: Option<String>,
    #[arg(long, value_name = "NAME")]
    pub actor: Option<String>,
    #[arg(long)]
    pub project: Option<String>,
    /// As job.approve, or job for all of that kind
    #[arg(long)]
    pub action: Option<String>,
    /// The first day, as 2027-01-31, in UTC
    #[arg(long, value_name = "DATE")]
    pub from: Option<String>,
    /// The last day
    #[arg(long, value_name = "DATE")]
    pub to: Option<String>,
    /// Only entries with a lower number, for paging
    #[arg(long, value_name = "SEQ")]
    pub before: Option<i64>,
}

impl Filter {
    pub fn times(&self) -> Result<(i64, i64)> {
        let (from, to) = clock::days(self.from.as_deref(), self.to.as_deref())?;
        Ok((from.map_or(0, |day| day * DAY), to.map_or(i64::MAX, |day| (day + 1) * DAY)))
    }
}

pub async fn newest(db: &mut Db, filter: &Filter, limit: u32) -> Result<Vec<Entry>> {
    let words: Vec<_> = filter
        .words
        .iter()
        .flat_map(|words| words.split_whitespace())
        .map(|word| spelling::unquoted(word).to_ascii_lowercase())
        .collect();
    let (given, (from, to)) = (
        |text: &Option<String>| {
            text.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(String::from)
        },
        filter.times()?,
    );
    let query = sqlx::query_as(
        "SELECT * FROM audit WHERE seq < ?1 AND at >= ?2 AND at < ?3
           AND (?4 IS NULL OR actor = ?4 COLLATE NOCASE) AND (?5 IS NULL OR project = ?5 COLLATE NOCASE)
           AND (?6 IS NULL OR instr(action || '.', lower(?6) || '.') = 1)
           AND NOT EXISTS (SELECT 1 FROM json_each(?7)
                           WHERE instr(lower(concat_ws(' ', actor, via, action, subject, project, detail)), value) = 0)
         ORDER BY seq DESC LIMIT ?8",
    );
    let query = query.bind(filter.before.unwrap_or(i64::MAX)).bind(from).bind(to);
    let query =
        query.bind(given(&filter.actor)).bind(given(&filter.project)).bind(given(&filter.action));
    Ok(query.bind(sqlx::types::Json(words)).bind(limit).fetch_all(db).await?)
}

/// Oldest first: what has happened to the work in the projects that `user` may see.
pub async fn events(db: &mut Db, user: i64, after: i64, up_to: i64) -> Result<Vec<Entry>> {
    let query = sqlx::query_as(
        "SELECT * FROM audit WHERE seq > ? AND seq <= ? AND project IN (SELECT project FROM access WHERE user_id = ?)
           AND substr(action, 1, instr(action, '.')) IN ('job.', 'decision.', 'project.', 'budget.') ORDER BY seq",
    );
    Ok(query.bind(after).bind(up_to).bind(user).fetch_all(db).await?)
}
