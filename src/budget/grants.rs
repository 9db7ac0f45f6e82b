//! Who may use a resource, and the limits that then apply.

use std::fmt;
use std::num::NonZeroU32;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::book::Date;
use super::{Limit, Period, ledger};
use crate::catalog::{agents, resources};
use crate::ids::{JobId, RunId};
use crate::money::Money;
use crate::people::{self, Actor, Role, teams};
use crate::store::{Db, Topic, Tx, audit};
use crate::{clock, projects};

pub const DEFAULT_BUDGET: Money = Money::dollars(100);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    Project(String),
    Team(String),
    User(String),
    Agent(String),
}

impl Scope {
    pub fn parse(typed: &str) -> Result<Self> {
        let (kind, name) = typed.trim().split_once(':').unwrap_or_default();
        Ok(match kind.to_lowercase().as_str() {
            "project" => Self::Project(name.to_owned()),
            "team" => Self::Team(name.to_owned()),
            "user" => Self::User(name.to_owned()),
            "agent" => Self::Agent(name.to_owned()),
            _ => refuse!(Invalid, "scope-invalid", scope = typed),
        })
    }

    /// Checks that what `typed` names exists, and spells it as it is stored.
    pub async fn resolve(db: &mut Db, actor: &Actor, typed: &str) -> Result<Self> {
        Ok(match Self::parse(typed)? {
            Self::Project(id) => Self::Project(projects::named(db, actor, &id).await?.id),
            Self::Team(id) => Self::Team(teams::named(db, &id).await?.id),
            Self::User(name) => Self::User(people::named(db, &name).await?.name),
            Self::Agent(id) => Self::Agent(agents::named(db, &id).await?.id),
        })
    }

    pub fn project(&self) -> Option<&str> {
        if let Self::Project(id) = self { Some(id) } else { None }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Project(id) => write!(f, "project:{id}"),
            Self::Team(id) => write!(f, "team:{id}"),
            Self::User(name) => write!(f, "user:{name}"),
            Self::Agent(id) => write!(f, "agent:{id}"),
        }
    }
}

/// Everyone on whose behalf a call is made.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Payer {
    pub resource: String,
    pub project: Option<String>,
    pub team: Option<String>,
    pub user: Option<String>,
    pub agent: Option<String>,
    pub job: Option<JobId>,
    pub run: Option<RunId>,
}

impl Payer {
    pub fn for_scope(resource: String, scope: Scope) -> Self {
        let payer = Self { resource, ..Self::default() };
        match scope {
            Scope::Project(id) => Self { project: Some(id), ..payer },
            Scope::Team(id) => Self { team: Some(id), ..payer },
            Scope::User(name) => Self { user: Some(name), ..payer },
            Scope::Agent(id) => Self { agent: Some(id), ..payer },
        }
    }

    /// Its scopes, the project's team among them.
    async fn scopes(&self, db: &mut Db) -> Result<Vec<String>> {
        let team = match &self.project {
            Some(project) => projects::get(db, project).await?.team,
            None => self.team.clone(),
        };
        let scopes = [
            self.project.clone().map(Scope::Project),
            team.map(Scope::Team),
            self.user.clone().map(Scope::User),
            self.agent.clone().map(Scope::Agent),
        ];
        Ok(scopes.iter().flatten().map(Scope::to_string).collect())
    }
}

#[derive(Debug, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewGrant {
    pub resource: String,
    /// project:ID, team:ID, user:NAME or agent:ID
    pub scope: String,
    /// [default: 100]
    #[arg(long, value_name = "USD")]
    pub budget_usd: Option<Money>,
    /// When the budget renews, in UTC [default: monthly]
    #[arg(long, ignore_case = true)]
    pub period: Option<Period>,
    /// Requests beyond this many wait their turn
    #[arg(long, value_name = "N")]
    #[schema(value_type = Option<u32>)]
    pub max_concurrency: Option<NonZeroU32>,
}

#[derive(Debug, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Grant {
    pub resource: String,
    pub scope: String,
    #[serde(rename = "budget_usd")]
    pub budget: Money,
    pub period: Period,
    /// In the current period.
    #[serde(rename = "spent_usd")]
    #[sqlx(skip)]
    pub spent: Money,
    #[schema(value_type = Option<u32>)]
    pub max_concurrency: Option<NonZeroU32>,
}

impl Grant {
    pub fn limit(&self) -> Limit {
        let account = format!("grant:{}:{}", self.resource, self.scope);
        Limit {
            account,
            cap: Some((self.budget, self.period)),
            max_concurrency: self.max_concurrency,
        }
    }

    async fn with_spend(mut self, db: &mut Db) -> Result<Self> {
        self.spent = ledger::balance(db, &self.limit().account)
            .await?
            .spent(self.period, Date::at(clock::now()));
        Ok(self)
    }
}

/// Adds a grant, or changes what is named in one that exists. What it has spent still counts.
pub async fn put(tx: &mut Tx, actor: &Actor, new: NewGrant) -> Result<Grant> {
    actor.require(Role::Admin)?;
    let resource = resources::named(tx.db(), &new.resource).await?.id;
    let scope = Scope::resolve(tx.db(), actor, &new.scope).await?;
    let grant: Grant = sqlx::query_as(
        "INSERT INTO grants VALUES (?1, ?2, coalesce(?3, ?6), coalesce(?4, ?7), ?5) ON CONFLICT DO UPDATE
         SET budget = coalesce(?3, budget), period = coalesce(?4, period), max_concurrency = coalesce(?5, max_concurrency)
         RETURNING *",
    )
    .bind(resource)
    .bind(scope.to_string())
    .bind(new.budget_usd)
    .bind(new.period)
    .bind(new.max_concurrency)
    .bind(DEFAULT_BUDGET)
    .bind(Period::default())
    .fetch_one(tx.db())
    .await?;
    let grant = grant.with_spend(tx.db()).await?;
    tx.wake(Topic::Catalog);
    audit::record(
        tx,
        actor.by(),
        "grant.add",
        format!("resource:{}", grant.resource),
        scope.project(),
        &grant,
    )
    .await?;
    Ok(grant)
}

/// All of them for an admin. Others get their own, and those of the projects that they may see.
pub async fn list(db: &mut Db, actor: &Actor) -> Result<Vec<Grant>> {
    let query = sqlx::query_as::<_, Grant>(
        "SELECT * FROM grants WHERE ?1 OR scope = 'user:' || ?2 OR scope IN (
             SELECT 'project:' || project FROM access WHERE user_id = ?3
             UNION SELECT 'team:' || team FROM members WHERE user_id = ?3)
         ORDER BY scope, resource",
    );
    let user = &actor.user;
    let mut grants = Vec::new();
    for grant in query
        .bind(user.role == Role::Admin)
        .bind(&user.name)
        .bind(user.id)
        .fetch_all(&mut *db)
        .await?
    {
        grants.push(grant.with_spend(db).await?);
    }
    Ok(grants)
}

/// Every grant that applies. With none, the resource cannot be used.
pub async fn for_payer(db: &mut Db, payer: &Payer) -> Result<Vec<Grant>> {
    let scopes = payer.scopes(db).await?;
    let query = sqlx::query_as(
        "SELECT * FROM grants WHERE resource = ? AND scope IN (SELECT value FROM json_each(?))",
    );
    let grants: Vec<Grant> = query.bind(&payer.resource).bind(Json(&scopes)).fetch_all(db).await?;
    if grants.is_empty() {
        refuse!(
            Denied,
            "grant-missing",
            resource = &payer.resource,
            scope = scopes.first().map_or("", String::as_str)
        );
    }
    Ok(grants)
}
