//! Projects: a repository, its base branch and how its work is checked.

pub mod detect;
mod environment;

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use environment::EnvironmentChange;

use crate::catalog::templates;
use crate::data_dir::DataDir;
use crate::money::Money;
use crate::people::{Actor, Role, User, teams};
use crate::repo::Source;
use crate::runner::environment::Environment;
use crate::store::{Db, Topic, Tx, audit};
use crate::workflow::Template;
use crate::{ids, spelling, workers};

const DEFAULT_JOB_BUDGET: Money = Money::dollars(5);

#[derive(Clone, Debug, Serialize, Deserialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Project {
    pub id: String,
    pub repo: String,
    pub branch: String,
    pub description: String,
    pub team: Option<String>,
    pub template: Option<String>,
    #[serde(rename = "test")]
    pub test_command: Option<String>,
    #[serde(rename = "job_budget_usd")]
    pub job_budget: Money,
    #[sqlx(json)]
    #[serde(flatten)]
    pub environment: Environment,
}

impl Project {
    pub fn source(&self, data: &DataDir) -> Source {
        Source {
            repo: self.repo.clone().into(),
            branch: self.branch.clone(),
            mirror: data.mirror(&self.id),
        }
    }

    /// The template that jobs get unless they name another.
    pub async fn workflow(&self, db: &mut Db) -> Result<Template> {
        let usual =
            if self.test_command.is_some() { templates::STANDARD } else { templates::UNTESTED };
        templates::named(db, self.template.as_deref().unwrap_or(usual)).await
    }
}

#[derive(Debug, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
pub struct NewProject {
    pub id: String,
    /// A git repository on the service's machine
    #[schema(value_type = String)]
    pub repo: PathBuf,
    #[command(flatten)]
    #[serde(flatten)]
    pub settings: Settings,
}

/// What is left out stays as it is. An empty team, template or test command is removed.
#[derive(Debug, Default, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
pub struct Settings {
    /// Only this team's members, and admins, see the project
    #[arg(long)]
    pub team: Option<String>,
    /// The workflow that its jobs follow
    #[arg(long)]
    pub template: Option<String>,
    /// The branch that approved work is merged into
    #[arg(long, value_name = "BASE")]
    pub branch: Option<String>,
    /// The command that runs its tests
    #[arg(long, value_name = "COMMAND")]
    pub test: Option<String>,
    /// What the planner is told about it
    #[arg(long)]
    pub description: Option<String>,
    /// The most that one job may spend before an admin raises it
    #[arg(long, value_name = "USD")]
    pub job_budget_usd: Option<Money>,
    #[command(flatten)]
    #[serde(flatten)]
    pub environment: EnvironmentChange,
}

pub async fn add(tx: &mut Tx, actor: &Actor, new: NewProject) -> Result<Project> {
    actor.require(Role::Admin)?;
    ids::check_name(&new.id)?;
    if let Ok(other) = get(tx.db(), &new.id).await {
        refuse!(Conflict, "project-exists", project = other.id, repo = other.repo);
    }
    let branch = new.settings.branch.clone();
    let found = workers::blocking(move || detect::inspect(&new.repo, branch.as_deref())).await?;
    let project = Project {
        id: new.id,
        repo: found.repo,
        branch: found.branch,
        description: found.description,
        team: None,
        template: None,
        test_command: found.test_command,
        job_budget: DEFAULT_JOB_BUDGET,
        environment: Environment::default(),
    };
    save(tx, actor, "project.add", project, new.settings).await
}

#[derive(Debug, Default, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
pub struct ProjectChange {
    /// Where the repository is now, if it has moved
    #[arg(long, value_name = "PATH")]
    #[schema(value_type = Option<String>)]
    pub repo: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    pub settings: Settings,
}

pub async fn change(
    tx: &mut Tx,
    actor: &Actor,
    id: &str,
    change: ProjectChange,
) -> Result<Project> {
    actor.require(Role::Admin)?;
    let mut project = named(tx.db(), actor, id).await?;
    let ProjectChange { repo, settings } = change;
    let branch = settings.branch.clone().filter(|branch| *branch != project.branch);
    if branch.is_some() {
        // Their approvals name the branch that they would be merged into.
        let open =
            "SELECT count(*) FROM jobs WHERE project = ? AND status NOT IN ('done', 'cancelled')";
        let count: u32 = sqlx::query_scalar(open).bind(&project.id).fetch_one(tx.db()).await?;
        if count > 0 {
            refuse!(Conflict, "project-busy", count = count);
        }
    }
    if branch.is_some() || repo.is_some() {
        let (repo, branch) =
            (repo.unwrap_or(PathBuf::from(&project.repo)), branch.unwrap_or(project.branch));
        let found = workers::blocking(move || detect::inspect(&repo, Some(&branch))).await?;
        (project.repo, project.branch) = (found.repo, found.branch);
    }
    save(tx, actor, "project.set", project, settings).await
}

fn updated(old: Option<String>, new: Option<String>) -> Option<String> {
    new.or(old).filter(|value| !value.trim().is_empty())
}

async fn save(
    tx: &mut Tx,
    actor: &Actor,
    action: &str,
    mut project: Project,
    settings: Settings,
) -> Result<Project> {
    project.environment.change(settings.environment)?;
    project.test_command = updated(project.test_command, settings.test);
    project.template = updated(project.template, settings.template);
    project.team = match updated(project.team, settings.team) {
        Some(team) => Some(teams::named(tx.db(), &team).await?.id),
        None => None,
    };
    project.description = settings.description.unwrap_or(project.description);
    project.job_budget = settings.job_budget_usd.unwrap_or(project.job_budget);
    project.workflow(tx.db()).await?;
    sqlx::query(
        "INSERT INTO projects VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT DO UPDATE
         SET repo = ?2, branch = ?3, description = ?4, team = ?5, template = ?6, test_command = ?7, job_budget = ?8, environment = ?9",
    )
    .bind(&project.id)
    .bind(&project.repo)
    .bind(&project.branch)
    .bind(&project.description)
    .bind(&project.team)
    .bind(&project.template)
    .bind(&project.test_command)
    .bind(project.job_budget)
    .bind(sqlx::types::Json(&project.environment))
    .execute(tx.db())
    .await?;
    tx.wake(Topic::Catalog);
    tx.wake(Topic::Steering);
    audit::record(
        tx,
        actor.by(),
        action,
        format!("project:{}", project.id),
        Some(&project.id),
        &project,
    )
    .await?;
    Ok(project)
}

/// The projects that `actor` may see.
pub async fn list(db: &mut Db, actor: &Actor) -> Result<Vec<Project>> {
    let query = sqlx::query_as(
        "SELECT projects.* FROM projects JOIN access ON project = id WHERE user_id = ? ORDER BY id",
    );
    Ok(query.bind(actor.user.id).fetch_all(db).await?)
}

/// A project that `actor` may not see is refused just as one that does not exist.
pub async fn named(db: &mut Db, actor: &Actor, id: &str) -> Result<Project> {
    spelling::pick(
        list(db, actor).await?,
        |project| &project.id,
        id,
        text!("noun-project"),
        text!("how-project"),
    )
}

/// Everyone who may see `project`.
pub async fn members(db: &mut Db, project: &str) -> Result<Vec<User>> {
    Ok(sqlx::query_as("SELECT users.* FROM users JOIN access ON user_id = id WHERE project = ?")
        .bind(project)
        .fetch_all(db)
        .await?)
}

pub async fn may_see(db: &mut Db, actor: &Actor, project: &str) -> Result<bool> {
    let query = sqlx::query("SELECT 1 FROM access WHERE user_id = ? AND project = ?");
    Ok(query.bind(actor.user.id).bind(project).fetch_optional(db).await?.is_some())
}

/// For the service's own use: it checks nobody's rights.
pub async fn get(db: &mut Db, id: &str) -> Result<Project> {
    Ok(sqlx::query_as("SELECT * FROM projects WHERE id = ?").bind(id).fetch_one(db).await?)
}
