//! Budgets: how much a scope may spend in a period, on one resource or on all together.

use std::num::NonZeroU32;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::amount::{self, Amount, Date, Period};
use super::{Scope, ledger};
use crate::ids::Subject;
use crate::jobs::{self, Job};
use crate::money::Money;
use crate::notices::{self, News};
use crate::people::{Actor, Role};
use crate::projects;
use crate::store::{Db, Topic, Tx, audit};
use crate::text::Text;

/// Enough for a few of an agent's calls.
const LEAST_TOKENS_RAISED: i64 = 1_000_000;

#[derive(Clone, Debug, Default, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Budget {
    /// None for a job's own.
    pub id: Option<i64>,
    pub scope: String,
    /// With one, it is a grant.
    pub resource: Option<String>,
    pub period: Period,
    #[serde(rename = "budget_usd")]
    pub usd: Option<Money>,
    #[serde(rename = "budget_tokens")]
    pub tokens: Option<i64>,
    #[schema(value_type = Option<u32>)]
    pub max_concurrency: Option<NonZeroU32>,
    /// What Raise budget has added for the current period.
    pub top_up_usd: Money,
    pub top_up_tokens: i64,
    #[serde(skip)]
    pub top_up_for: i64,
    /// In the current period.
    #[sqlx(skip)]
    pub spent_usd: Money,
    #[sqlx(skip)]
    pub spent_tokens: i64,
}

impl Budget {
    pub fn new(scope: String) -> Self {
        Self { scope, ..Self::default() }
    }

    pub fn of_job(job: &Job) -> Self {
        let (usd, tokens, max_concurrency) = (Some(job.cap), job.cap_tokens, job.max_concurrency);
        Self {
            period: Period::Total,
            usd,
            tokens,
            max_concurrency,
            ..Self::new(Subject::Job(job.id).to_string())
        }
    }

    pub fn account(&self) -> String {
        match &self.resource {
            Some(resource) => format!("grant:{resource}:{}", self.scope),
            None => self.scope.clone(),
        }
    }

    pub fn owner(&self) -> Text {
        match &self.resource {
            Some(resource) => text!("budget-owner-on", scope = &self.scope, resource = resource),
            None => text!("budget-owner", scope = &self.scope),
        }
    }

    /// A line for each unit that it limits.
    pub fn standing(&self) -> impl Iterator<Item = Text> {
        let spent = Amount { usd: self.spent_usd, tokens: self.spent_tokens };
        self.caps().map(move |cap| cap.standing(cap.unit.of(spent), Date::today()))
    }

    async fn with_spend(mut self, db: &mut Db) -> Result<Self> {
        let today = Date::today();
        let spent = ledger::balance(db, &self.account()).await?.spent(self.period, today);
        (self.spent_usd, self.spent_tokens) = (spent.usd, spent.tokens);
        if self.top_up_for != self.period.number(today) {
            (self.top_up_usd, self.top_up_tokens, self.top_up_for) =
                (Money::ZERO, 0, self.period.number(today));
        }
        Ok(self)
    }
}

/// What is left out stays as it is.
#[derive(Debug, Default, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
pub struct Terms {
    #[arg(long = "budget-usd", visible_alias = "usd", value_name = "USD")]
    #[serde(rename = "budget_usd")]
    pub usd: Option<Money>,
    /// Input, output and cached tokens together
    #[arg(long = "budget-tokens", visible_alias = "tokens", value_name = "N", value_parser = amount::tokens)]
    #[serde(rename = "budget_tokens")]
    pub tokens: Option<i64>,
    /// When it renews, in UTC. A scope can have one budget for each [default: monthly]
    #[arg(long, ignore_case = true)]
    pub period: Option<Period>,
    /// Requests beyond this many wait their turn
    #[arg(long, value_name = "N")]
    #[schema(value_type = Option<u32>)]
    pub max_concurrency: Option<NonZeroU32>,
}

#[derive(Debug, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewBudget {
    /// installation, team:ID, project:ID, agent:ID, user:NAME or job:N
    pub scope: String,
    #[command(flatten)]
    #[serde(flatten)]
    pub terms: Terms,
}

/// Over all resources together. It grants none.
pub async fn set(
    tx: &mut Tx,
    actor: &Actor,
    NewBudget { scope, terms }: NewBudget,
) -> Result<Budget> {
    actor.require(Role::Admin)?;
    if terms.usd.is_none() && terms.tokens.is_none() && terms.max_concurrency.is_none() {
        refuse!(Invalid, "budget-empty");
    }
    if let Ok(Subject::Job(id)) = Subject::try_from(scope.trim().to_lowercase()) {
        if terms.period.is_some_and(|period| period != Period::Total) {
            refuse!(Invalid, "budget-job-period");
        }
        let budget = Budget::of_job(&jobs::named(tx.db(), actor, id).await?);
        return save(tx, actor, "budget.set", budget, terms).await;
    }
    let (scope, period) = (
        Scope::resolve(tx.db(), actor, &scope).await?.to_string(),
        terms.period.unwrap_or_default(),
    );
    let known =
        sqlx::query_as("SELECT * FROM budgets WHERE scope = ? AND period = ? AND resource IS NULL");
    let known = known.bind(&scope).bind(period).fetch_optional(tx.db()).await?;
    save(tx, actor, "budget.set", known.unwrap_or(Budget::new(scope)), terms).await
}

/// A new amount is the whole cap, so it ends a top-up.
pub(super) async fn save(
    tx: &mut Tx,
    actor: &Actor,
    action: &str,
    old: Budget,
    terms: Terms,
) -> Result<Budget> {
    if terms.tokens.is_some_and(|tokens| tokens < 0) {
        refuse!(Invalid, "budget-empty");
    }
    let budget = Budget {
        top_up_for: if terms.usd.is_some() || terms.tokens.is_some() { -1 } else { old.top_up_for },
        usd: terms.usd.or(old.usd),
        tokens: terms.tokens.or(old.tokens),
        period: terms.period.unwrap_or(old.period),
        max_concurrency: terms.max_concurrency.or(old.max_concurrency),
        ..old
    };
    store(tx, actor, action, budget).await
}

/// The jobs that stopped at it go on, and stop again if it is still too little.
async fn store(tx: &mut Tx, actor: &Actor, action: &str, budget: Budget) -> Result<Budget> {
    let mut budget = budget.with_spend(tx.db()).await?;
    let mut project = budget.scope.strip_prefix("project:").map(String::from);
    if let Ok(subject @ Subject::Job(job)) = Subject::try_from(budget.scope.clone()) {
        project = Some(jobs::set_budget(tx, job, &budget).await?);
        notices::touch(tx, subject, project.as_deref(), News::Urgent).await?;
    } else {
        let insert = sqlx::query_scalar(
            "INSERT OR REPLACE INTO budgets VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        );
        let insert =
            insert.bind(budget.id).bind(&budget.scope).bind(&budget.resource).bind(budget.period);
        let insert = insert.bind(budget.usd).bind(budget.tokens).bind(budget.max_concurrency);
        budget.id = insert
            .bind(budget.top_up_usd)
            .bind(budget.top_up_tokens)
            .bind(budget.top_up_for)
            .fetch_one(tx.db())
            .await?;
    }
    tx.wake(Topic::Catalog);
    audit::record(tx, actor.by(), action, &budget.scope, project.as_deref(), &budget).await?;
    jobs::resume_after(tx, actor.by(), &budget).await.map(|()| budget)
}

/// For a job that has stopped at the budget `id`, or at its own. Its own grows by what its project gives a job.
/// Any other grows by a quarter, or by as much if that is more, and only until it renews.
pub async fn raise(tx: &mut Tx, actor: &Actor, job: &Job, id: Option<i64>) -> Result<()> {
    actor.require(Role::Admin)?;
    let project = projects::get(tx.db(), &job.project).await?;
    let (usd, tokens) = (project.job_budget, project.job_budget_tokens);
    let budget = match id {
        None => Budget {
            usd: Some(job.cap + usd),
            tokens: job.cap_tokens.map(|cap| cap.saturating_add(tokens.unwrap_or(cap))),
            ..Budget::of_job(job)
        },
        Some(id) => {
            let mut budget = numbered(tx.db(), id).await?.with_spend(tx.db()).await?;
            budget.top_up_usd =
                budget.top_up_usd + budget.usd.map_or(Money::ZERO, |cap| Money(cap.0 / 4).max(usd));
            budget.top_up_tokens +=
                budget.tokens.map_or(0, |cap| (cap / 4).max(tokens.unwrap_or(LEAST_TOKENS_RAISED)));
            budget
        }
    };
    store(tx, actor, "budget.raise", budget).await.map(drop)
}

/// A grant's removal ends the use of its resource.
pub async fn remove(tx: &mut Tx, actor: &Actor, id: i64) -> Result<Budget> {
    actor.require(Role::Admin)?;
    let budget = numbered(tx.db(), id).await?;
    sqlx::query("DELETE FROM budgets WHERE id = ?").bind(id).execute(tx.db()).await?;
    tx.wake(Topic::Catalog);
    let (action, project) = (
        if budget.resource.is_some() { "grant.remove" } else { "budget.remove" },
        budget.scope.strip_prefix("project:"),
    );
    audit::record(
        tx,
        actor.by(),
        action,
        &budget.scope,
        project,
        json!({"id": id, "resource": budget.resource}),
    )
    .await?;
    jobs::resume_after(tx, actor.by(), &budget).await.map(|()| budget)
}

/// Changes one by its number, whether it is a grant or not.
pub async fn change(tx: &mut Tx, actor: &Actor, id: i64, terms: Terms) -> Result<Budget> {
    actor.require(Role::Admin)?;
    let budget = numbered(tx.db(), id).await?;
    if terms.period.is_some_and(|period| period != budget.period && budget.resource.is_none()) {
        refuse!(Invalid, "budget-other-period");
    }
    save(tx, actor, "budget.set", budget, terms).await
}

async fn numbered(db: &mut Db, id: i64) -> Result<Budget> {
    let found =
        sqlx::query_as("SELECT * FROM budgets WHERE id = ?").bind(id).fetch_optional(db).await?;
    found.ok_or_else(|| refusal!(NotFound, "budget-unknown", id = &id))
}

/// All of them for an admin. Others get the installation's, their own, and those of their teams and projects.
pub async fn list(db: &mut Db, actor: &Actor) -> Result<Vec<Budget>> {
    let query = sqlx::query_as::<_, Budget>(
        "SELECT * FROM budgets WHERE ?1 OR scope IN ('installation', 'user:' || ?2) OR scope IN (
             SELECT 'project:' || project FROM access WHERE user_id = ?3
             UNION SELECT 'team:' || team FROM members WHERE user_id = ?3)
         ORDER BY scope, resource",
    );
    let (user, mut budgets) = (&actor.user, Vec::new());
    for budget in query
        .bind(user.role == Role::Admin)
        .bind(&user.name)
        .bind(user.id)
        .fetch_all(&mut *db)
        .await?
    {
        budgets.push(budget.with_spend(db).await?);
    }
    Ok(budgets)
}
