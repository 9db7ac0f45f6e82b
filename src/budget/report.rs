//! What was spent, grouped as asked.
//!
//! It reads daily sums and the few rows that are in none yet, so a long ledger does not slow it.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Precision;
use crate::ids::JobId;
use crate::money::Money;
use crate::people::{Actor, Role};
use crate::store::{Db, Tx, audit};
use crate::{clock, projects, spreadsheet};

pub const FIGURES: [&str; 8] = [
    "precision",
    "requests",
    "input_tokens",
    "output_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
    "cost_usd",
    "overruns",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Dimension {
    Day,
    Project,
    Job,
    Agent,
    #[value(alias = "user", alias = "people")]
    Person,
    Resource,
    Model,
}

impl Dimension {
    pub fn named(typed: &str) -> Option<Self> {
        clap::ValueEnum::from_str(typed.trim_end_matches(['s', 'S']), true).ok()
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    /// Any of day, project, job, agent, person, resource and model, with commas between [default: project,resource,model]
    #[arg(long, value_name = "LIST")]
    pub by: Option<String>,
    #[arg(long)]
    pub project: Option<String>,
    /// The first day, as 2027-01-31, in UTC
    #[arg(long, value_name = "DATE")]
    pub from: Option<String>,
    /// The last day
    #[arg(long, value_name = "DATE")]
    pub to: Option<String>,
}

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct Report {
    pub total_usd: Money,
    /// What work on subscription logins would have cost, where the agent says.
    pub self_reported_usd: Money,
    /// What the rows are grouped by. They are always split by precision too.
    #[schema(value_type = Vec<String>)]
    pub by: Vec<Dimension>,
    pub rows: Vec<Row>,
}

#[derive(Debug, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Row {
    pub day: Option<String>,
    pub project: Option<String>,
    pub job: Option<JobId>,
    pub agent: Option<String>,
    pub person: Option<String>,
    pub resource: Option<String>,
    pub model: Option<String>,
    pub precision: Precision,
    pub requests: i64,
    pub input_tokens: i64,
    pub output_tokens: i64,
    pub cache_read_tokens: i64,
    pub cache_write_tokens: i64,
    pub cost_usd: Money,
    /// Calls that were billed above their hold.
    pub overruns: i64,
}

impl Filter {
    fn dimensions(&self) -> Result<Vec<Dimension>> {
        let words = self
            .by
            .as_deref()
            .unwrap_or("project,resource,model")
            .split([',', ' '])
            .filter(|word| !word.is_empty());
        let read = |word: &str| {
            Dimension::named(word).ok_or_else(|| {
                refusal!(Invalid, "usage-by-unknown", word = crate::clip::line(word, 40))
            })
        };
        words.map(read).collect()
    }
}

/// Of the projects that `actor` may see, and their own.
pub async fn of(db: &mut Db, actor: &Actor, filter: &Filter) -> Result<Report> {
    let (by, is_admin) = (filter.dimensions()?, actor.user.role == Role::Admin);
    let project = match &filter.project {
        Some(name) => Some(projects::named(db, actor, name).await?.id),
        None => None,
    };
    let mut query = sqlx::query_as::<_, Row>(
        "SELECT iif(?1, date(day * 86400, 'unixepoch'), NULL) AS day, iif(?2, nullif(project, ''), NULL) AS project, iif(?3, nullif(job_id, 0), NULL) AS job,
                iif(?4, nullif(agent, ''), NULL) AS agent, iif(?5, nullif(user, ''), NULL) AS person, iif(?6, resource, NULL) AS resource,
                iif(?7, model, NULL) AS model, precision, sum(requests) AS requests, sum(input) AS input_tokens, sum(output) AS output_tokens,
                sum(cache_read) AS cache_read_tokens, sum(cache_write) AS cache_write_tokens, sum(amount) AS cost_usd, sum(overruns) AS overruns
         FROM all_spend AS spend
         WHERE (?8 OR spend.project IN (SELECT project FROM access WHERE user_id = ?9) OR spend.project = '' AND user = ?10)
           AND (?11 IS NULL OR spend.project = ?11) AND spend.day BETWEEN coalesce(?12, 0) AND coalesce(?13, 1e9)
         GROUP BY 1, 2, 3, 4, 5, 6, 7, 8",
    );
    for dimension in <Dimension as clap::ValueEnum>::value_variants() {
        query = query.bind(by.contains(dimension));
    }
    let query = query.bind(is_admin).bind(actor.user.id).bind(&actor.user.name).bind(project);
    let (from, to) = clock::days(filter.from.as_deref(), filter.to.as_deref())?;
    let rows = query.bind(from).bind(to).fetch_all(db).await?;
    let total = |is_reported| {
        let rows =
            rows.iter().filter(|row| (row.precision == Precision::SelfReported) == is_reported);
        rows.fold(Money::ZERO, |sum, row| sum + row.cost_usd)
    };
    Ok(Report { total_usd: total(false), self_reported_usd: total(true), by, rows })
}

impl Report {
    /// As CSV. Like every export, it is audited.
    pub async fn export(&self, tx: &mut Tx, actor: &Actor, filter: &Filter) -> Result<String> {
        let mut file = Vec::new();
        let columns: Vec<_> = self
            .by
            .iter()
            .map(|dimension| dimension.name())
            .chain(FIGURES.map(String::from))
            .collect();
        spreadsheet::row(&mut file, &columns.iter().cloned().map(Value::from).collect::<Vec<_>>())?;
        for row in &self.rows {
            let mut cells = json!(row);
            cells["cost_usd"] =
                rust_decimal::Decimal::new(row.cost_usd.0, 9).normalize().to_string().into();
            spreadsheet::row(&mut file, columns.iter().map(|column| &cells[column]))?;
        }
        audit::record(tx, actor.by(), "usage.export", "usage", None, filter).await?;
        Ok(String::from_utf8(file)?)
    }
}
