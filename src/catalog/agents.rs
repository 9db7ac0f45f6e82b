//! Agents, and the roles that they hold in projects.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::resources::{self, Resource};
use crate::people::{Actor, Role};
use crate::store::{Db, Tx, audit};
use crate::{ids, projects, spelling};

/// Answers a project's chat.
pub const PLANNER: &str = "planner";
/// Gets the jobs that name no agent.
pub const ENGINEER: &str = "engineer";
pub const REVIEWER: &str = "reviewer";

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    sqlx::Type,
    clap::ValueEnum,
    utoipa::ToSchema,
)]
#[serde(rename_all = "kebab-case")]
#[sqlx(rename_all = "kebab-case")]
pub enum Executor {
    /// The built-in coding agent
    Lite,
    /// Any program, with the brief on its standard input
    Command,
    ClaudeCode,
    Codex,
    Grok,
    Gemini,
    Opencode,
    Hermes,
    Agy,
    /// Any other program that speaks the Agent Client Protocol
    Acp,
}

impl Executor {
    pub fn is_acp(self) -> bool {
        !matches!(self, Self::Lite | Self::Command)
    }
}

impl std::fmt::Display for Executor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, clap::Args, sqlx::FromRow, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Agent {
    pub id: String,
    #[arg(long, value_name = "KIND", ignore_case = true)]
    pub executor: Executor,
    /// How people know it
    #[arg(long, value_name = "TEXT")]
    pub name: Option<String>,
    /// The model resource that it reaches through the gateway
    #[arg(long)]
    pub resource: Option<String>,
    /// In place of a resource, the subscription account that `nodgate login` signed in
    #[arg(long, value_name = "NAME", conflicts_with = "resource")]
    pub login: Option<String>,
    #[arg(long)]
    pub model: Option<String>,
    /// The program and its arguments: for command and acp, or in place of the usual one
    #[arg(last = true)]
    #[serde(default)]
    #[sqlx(json)]
    pub argv: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, clap::Args, sqlx::FromRow, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Assignment {
    pub project: String,
    pub agent: String,
    /// planner, engineer, reviewer, or any role that a template names
    pub role: String,
    /// Keep those who have the role. This one works while they are all at a rate limit, a quota or an outage
    #[arg(long)]
    #[serde(default)]
    pub backup: bool,
}

impl Agent {
    pub fn require_flavor(&self, resource: &Resource) -> Result<()> {
        let spoken = &self.executor.profile().gateway;
        if !spoken.contains_key(&resource.flavor) {
            let mut flavors: Vec<_> =
                spoken.keys().map(|flavor| format!("{flavor:?}").to_lowercase()).collect();
            flavors.sort();
            refuse!(
                Invalid,
                "agent-wrong-flavor",
                executor = &self.executor,
                resource = &resource.id,
                flavors = flavors.join(", ")
            );
        }
        Ok(())
    }

    fn check(&self) -> Result<()> {
        let (executor, profile) = (self.executor, self.executor.profile());
        let (has_resource, has_model) = (self.resource.is_some(), self.model.is_some());
        if let Some(login) = &self.login {
            ids::check_name(login)?;
            if profile.login.is_none() {
                refuse!(Invalid, "login-unsupported", executor = &executor);
            }
        }
        match executor {
            Executor::Lite if !has_resource || !has_model || !self.argv.is_empty() => {
                refuse!(Invalid, "agent-lite-needs")
            }
            Executor::Command | Executor::Acp if self.argv.is_empty() => {
                refuse!(Invalid, "agent-command-needs")
            }
            Executor::Lite | Executor::Command | Executor::Acp => Ok(()),
            _ if has_resource == self.login.is_some() => {
                refuse!(Invalid, "agent-needs-access", executor = &executor)
            }
            _ if has_resource && profile.needs_model && !has_model => {
                refuse!(Invalid, "agent-needs-model", executor = &executor)
            }
            _ => Ok(()),
        }
    }
}

/// Adds an agent, or replaces the one with that id.
pub async fn put(tx: &mut Tx, actor: &Actor, agent: Agent) -> Result<Agent> {
    actor.require(Role::Admin)?;
    ids::check_name(&agent.id)?;
    agent.check()?;
    let resource = resources::resolve(tx.db(), agent.resource.as_deref()).await?;
    if let Some(resource) = &resource {
        agent.require_flavor(&resources::named(tx.db(), resource).await?)?;
    }
    let saved: Agent = sqlx::query_as(
        "INSERT INTO agents VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE
         SET name = ?2, executor = ?3, resource = ?4, model = ?5, argv = ?6, login = ?7 RETURNING *",
    )
    .bind(&agent.id)
    .bind(agent.name.as_ref().unwrap_or(&agent.id))
    .bind(agent.executor)
    .bind(resource)
    .bind(&agent.model)
    .bind(Json(&agent.argv))
    .bind(&agent.login)
    .fetch_one(tx.db())
    .await?;
    audit::record(tx, actor.by(), "agent.add", format!("agent:{}", saved.id), None, &saved).await?;
    Ok(saved)
}

/// Puts an agent in a role: in place of those that held it, or after them.
pub async fn assign(tx: &mut Tx, actor: &Actor, wanted: Assignment) -> Result<Assignment> {
    actor.require(Role::Admin)?;
    ids::check_name(&wanted.role)?;
    let project = projects::named(tx.db(), actor, &wanted.project).await?.id;
    let agent = named(tx.db(), &wanted.agent).await?;
    let role = wanted.role.to_lowercase();
    let saved = Assignment { project, agent: agent.id, role, backup: wanted.backup };
    let insert = sqlx::query(
        "DELETE FROM roles WHERE project = ?1 AND role = ?2 AND (NOT ?4 OR agent = ?3);
         INSERT INTO roles SELECT ?1, ?2, ?3, coalesce(max(rank) + 1, 0) FROM roles WHERE project = ?1 AND role = ?2",
    );
    insert
        .bind(&saved.project)
        .bind(&saved.role)
        .bind(&saved.agent)
        .bind(saved.backup)
        .execute(tx.db())
        .await?;
    audit::record(
        tx,
        actor.by(),
        "role.assign",
        format!("agent:{}", saved.agent),
        Some(&saved.project),
        &saved,
    )
    .await?;
    Ok(saved)
}

pub async fn assignments(db: &mut Db, project: &str) -> Result<Vec<Assignment>> {
    Ok(sqlx::query_as(
        "SELECT *, rank > 0 AS backup FROM roles WHERE project = ? ORDER BY role, rank",
    )
    .bind(project)
    .fetch_all(db)
    .await?)
}

/// With its backups last.
pub async fn in_role(db: &mut Db, project: &str, role: &str) -> Result<Vec<Agent>> {
    let query = sqlx::query_as(
        "SELECT agents.* FROM roles JOIN agents ON id = agent WHERE project = ? AND role = ? ORDER BY rank",
    );
    Ok(query.bind(project).bind(role).fetch_all(db).await?)
}

/// Who gets a job that names no agent: the project's engineer, or the only agent there is.
pub async fn usual(db: &mut Db, project: &str) -> Result<Agent> {
    if let Some(engineer) = in_role(db, project, ENGINEER).await?.into_iter().next() {
        return Ok(engineer);
    }
    let only = <[Agent; 1]>::try_from(all(db).await?);
    only.map(|[agent]| agent).map_err(|_| refusal!(Conflict, "no-engineer", project = project))
}

pub async fn list(db: &mut Db, actor: &Actor) -> Result<Vec<Agent>> {
    actor.require(Role::Admin)?;
    all(db).await
}

pub async fn named(db: &mut Db, id: &str) -> Result<Agent> {
    spelling::pick(all(db).await?, |agent| &agent.id, id, text!("noun-agent"), text!("how-agent"))
}

async fn all(db: &mut Db) -> Result<Vec<Agent>> {
    Ok(sqlx::query_as("SELECT * FROM agents ORDER BY id").fetch_all(db).await?)
}
