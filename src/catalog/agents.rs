//! Agents, and the roles that they hold in projects.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::resources;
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
    #[arg(long)]
    pub model: Option<String>,
    /// For the command executor: the program and its arguments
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
}

/// Adds an agent, or replaces the one with that id.
pub async fn put(tx: &mut Tx, actor: &Actor, agent: Agent) -> Result<Agent> {
    actor.require(Role::Admin)?;
    ids::check_name(&agent.id)?;
    match agent.executor {
        Executor::Lite
            if agent.resource.is_none() || agent.model.is_none() || !agent.argv.is_empty() =>
        {
            refuse!(Invalid, "agent-lite-needs");
        }
        Executor::Command if agent.argv.is_empty() => refuse!(Invalid, "agent-command-needs"),
        Executor::Lite | Executor::Command => {}
    }
    let resource = resources::resolve(tx.db(), agent.resource.as_deref()).await?;
    let saved: Agent = sqlx::query_as(
        "INSERT INTO agents VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE
         SET name = ?2, executor = ?3, resource = ?4, model = ?5, argv = ?6 RETURNING *",
    )
    .bind(&agent.id)
    .bind(agent.name.as_ref().unwrap_or(&agent.id))
    .bind(agent.executor)
    .bind(resource)
    .bind(&agent.model)
    .bind(Json(&agent.argv))
    .fetch_one(tx.db())
    .await?;
    audit::record(tx, actor.by(), "agent.add", format!("agent:{}", saved.id), None, &saved).await?;
    Ok(saved)
}

/// Puts an agent in a role, in place of whichever held it.
pub async fn assign(tx: &mut Tx, actor: &Actor, wanted: Assignment) -> Result<Assignment> {
    actor.require(Role::Admin)?;
    ids::check_name(&wanted.role)?;
    let project = projects::named(tx.db(), actor, &wanted.project).await?.id;
    let agent = named(tx.db(), &wanted.agent).await?;
    let role = wanted.role.to_lowercase();
    if role == PLANNER && agent.executor != Executor::Lite {
        refuse!(Invalid, "planner-not-lite", agent = agent.id);
    }
    let saved = Assignment { project, agent: agent.id, role };
    let insert = sqlx::query("INSERT OR REPLACE INTO roles VALUES (?, ?, ?)");
    insert.bind(&saved.project).bind(&saved.role).bind(&saved.agent).execute(tx.db()).await?;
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
    Ok(sqlx::query_as("SELECT * FROM roles WHERE project = ? ORDER BY role")
        .bind(project)
        .fetch_all(db)
        .await?)
}

pub async fn in_role(db: &mut Db, project: &str, role: &str) -> Result<Option<Agent>> {
    let query = sqlx::query_as(
        "SELECT agents.* FROM roles JOIN agents ON id = agent WHERE project = ? AND role = ?",
    );
    Ok(query.bind(project).bind(role).fetch_optional(db).await?)
}

/// Who gets a job that names no agent: the project's engineer, or the only agent there is.
pub async fn usual(db: &mut Db, project: &str) -> Result<Agent> {
    if let Some(engineer) = in_role(db, project, ENGINEER).await? {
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
