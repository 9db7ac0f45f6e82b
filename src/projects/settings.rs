//! Adds projects and changes them. Whatever needs the network is done before the transaction.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::location::{self, RemoteChange};
use super::{EnvironmentChange, Project, State, detect, removal};
use crate::data_dir::DataDir;
use crate::jobs::pulls;
use crate::money::Money;
use crate::people::{Actor, Role, teams};
use crate::refusal::Outage;
use crate::repo::{self, Remote};
use crate::runner::Scratch;
use crate::runner::environment::Environment;
use crate::store::{Db, Store, Topic, Tx, audit};
use crate::workflow::Delivery;
use crate::{forge, ids, workers};

const DEFAULT_JOB_BUDGET: Money = Money::dollars(5);

#[derive(Debug, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
pub struct NewProject {
    pub id: String,
    /// A git repository on the service's machine, or a URL to clone
    pub repo: String,
    #[command(flatten)]
    #[serde(flatten)]
    pub settings: Settings,
}

/// What is left out stays as it is. An empty team, template, test command or remote is removed.
#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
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
    /// The same in tokens, for models that cost nothing. 0 removes it
    #[arg(long, value_name = "N", value_parser = crate::budget::amount::tokens)]
    pub job_budget_tokens: Option<i64>,
    /// How many model calls one job may make at once. 0 removes it
    #[arg(long, value_name = "N")]
    pub job_max_concurrency: Option<u32>,
    #[command(flatten)]
    #[serde(flatten)]
    pub delivery: RemoteChange,
    #[command(flatten)]
    #[serde(flatten)]
    pub environment: EnvironmentChange,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
pub struct ProjectChange {
    /// Where the repository is now, if it has moved
    #[arg(long, value_name = "PATH")]
    pub repo: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub settings: Settings,
}

/// A project whose repository has been found, or cloned, but that is not stored yet.
pub struct Draft {
    project: Project,
    settings: Settings,
    clone: Option<Scratch>,
}

pub async fn draft(data: &DataDir, actor: &Actor, new: NewProject) -> Result<Draft> {
    actor.require(Role::Admin)?;
    ids::check_name(&new.id)?;
    let NewProject { id, repo, settings } = new;
    let (found, clone) =
        location::locate(data, repo.trim(), settings.branch.clone(), &settings.delivery).await?;
    let usual = match &clone {
        None => Delivery::Merge,
        Some(_) if found.remote.as_ref().is_some_and(Remote::takes_pull_requests) => {
            Delivery::PullRequest
        }
        Some(_) => Delivery::Push,
    };
    let project = Project {
        id,
        state: State::Planning,
        repo: found.repo,
        branch: found.branch,
        remote: found.remote,
        deliver: settings.delivery.deliver.unwrap_or(usual),
        description: found.description,
        team: None,
        template: None,
        test_command: found.test_command,
        job_budget: DEFAULT_JOB_BUDGET,
        job_budget_tokens: None,
        job_max_concurrency: None,
        environment: Environment::default(),
    };
    project.require_means(project.deliver)?;
    unless_away(project.try_remote(data, clone.is_none()).await)?;
    Ok(Draft { project, settings, clone })
}

pub async fn add(tx: &mut Tx, data: &DataDir, actor: &Actor, draft: Draft) -> Result<Project> {
    if let Ok(other) = super::get(tx.db(), &draft.project.id).await {
        refuse!(Conflict, "project-exists", project = other.id, repo = other.repo);
    }
    let project = with_settings(tx.db(), draft.project, draft.settings).await?;
    // A crash may have left those of a deleted project with this name.
    removal::discard_folders(data, &project.id)?;
    if let Some(clone) = draft.clone {
        let place = data.clone_of(&project.id);
        std::fs::create_dir_all(place.parent().unwrap_or(&place))?;
        std::fs::rename(clone.path(), place)?;
    }
    save(tx, actor, "project.add", project).await
}

/// As [`change`], once the remote has been tried with the new settings.
pub async fn set(
    store: &Store,
    data: &DataDir,
    actor: &Actor,
    id: &str,
    wanted: ProjectChange,
) -> Result<Project> {
    if wanted.settings.delivery != RemoteChange::default()
        || wanted.settings.branch.is_some()
        || wanted.repo.is_some()
    {
        let project = changed(&mut *store.read().await?, actor, id, wanted.clone()).await?;
        unless_away(project.try_remote(data, true).await)?;
        let before = super::get(&mut *store.read().await?, &project.id).await?;
        if before.loses_remote_to(&project) {
            pulls::close_abandoned(store, &before).await?;
        }
    }
    let mut tx = store.write().await?;
    let project = change(&mut tx, actor, id, wanted).await?;
    tx.commit().await.map(|()| project)
}

pub async fn change(
    tx: &mut Tx,
    actor: &Actor,
    id: &str,
    wanted: ProjectChange,
) -> Result<Project> {
    let project = changed(tx.db(), actor, id, wanted).await?;
    save(tx, actor, "project.set", project).await
}

/// Settings that are wrong are refused. A remote that is only away is no reason to.
fn unless_away(tried: Result<()>) -> Result<()> {
    tried.or_else(|error| if error.is::<Outage>() { Ok(()) } else { Err(error) })
}

impl Project {
    fn loses_remote_to(&self, changed: &Self) -> bool {
        self.remote
            .as_ref()
            .is_some_and(|old| changed.remote.as_ref().is_none_or(|new| new.url != old.url))
    }

    /// Whether the remote and the forge let the service in, if work is delivered there.
    pub async fn try_remote(&self, data: &DataDir, fetches: bool) -> Result<()> {
        if self.deliver != Delivery::Merge && fetches {
            self.source(data).catch_up().await?;
        }
        if self.deliver == Delivery::PullRequest {
            forge::of(self.remote.as_ref())?.find(&self.branch).await?;
        }
        Ok(())
    }
}

async fn changed(db: &mut Db, actor: &Actor, id: &str, wanted: ProjectChange) -> Result<Project> {
    actor.require(Role::Admin)?;
    let before = super::named(db, actor, id).await?;
    let (mut project, ProjectChange { repo, mut settings }) = (before.clone(), wanted);
    if repo.as_deref().is_some_and(|repo| repo::is_url(repo) != before.is_clone()) {
        refuse!(Invalid, "project-other-kind");
    }
    project.branch = settings.branch.clone().unwrap_or(project.branch);
    project.deliver = settings.delivery.deliver.unwrap_or(project.deliver);
    if before.is_clone() {
        settings.delivery.remote = repo.clone().or(settings.delivery.remote);
    }
    project.remote = settings.delivery.apply(project.remote)?;
    project.require_means(project.deliver)?;

    // Their approvals name the branch that they would land on.
    if project.branch != before.branch || before.loses_remote_to(&project) {
        before.require_idle(db).await?;
    }
    if before.is_clone() {
        project.repo = project.remote.as_ref().map_or(project.repo, |remote| remote.url.clone());
    } else if project.branch != before.branch || repo.is_some() {
        let (repo, branch) = (repo.unwrap_or(project.repo), project.branch.clone());
        project.repo =
            workers::blocking(move || detect::inspect(Path::new(&repo), Some(&branch))).await?.repo;
    }
    with_settings(db, project, settings).await
}

pub(super) fn updated(old: Option<String>, new: Option<String>) -> Option<String> {
    new.or(old).filter(|value| !value.trim().is_empty())
}

async fn with_settings(db: &mut Db, mut project: Project, settings: Settings) -> Result<Project> {
    project.environment.change(settings.environment)?;
    project.test_command = updated(project.test_command, settings.test);
    project.template = updated(project.template, settings.template);
    project.team = match updated(project.team, settings.team) {
        Some(team) => Some(teams::named(db, &team).await?.id),
        None => None,
    };
    project.description = settings.description.unwrap_or(project.description);
    project.job_budget = settings.job_budget_usd.unwrap_or(project.job_budget);
    project.job_budget_tokens =
        settings.job_budget_tokens.or(project.job_budget_tokens).filter(|tokens| *tokens > 0);
    project.job_max_concurrency =
        settings.job_max_concurrency.map_or(project.job_max_concurrency, std::num::NonZeroU32::new);
    project.workflow(db).await.map(|_| project)
}

async fn save(tx: &mut Tx, actor: &Actor, action: &str, project: Project) -> Result<Project> {
    sqlx::query(
        "INSERT INTO projects VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14) ON CONFLICT DO UPDATE
         SET repo = ?2, branch = ?3, description = ?4, team = ?5, template = ?6, test_command = ?7, job_budget = ?8,
             environment = ?9, remote = ?10, deliver = ?11, job_budget_tokens = ?13, job_max_concurrency = ?14",
    )
    .bind(&project.id)
    .bind(&project.repo)
    .bind(&project.branch)
    .bind(&project.description)
    .bind(&project.team)
    .bind(&project.template)
    .bind(&project.test_command)
    .bind(project.job_budget)
    .bind(Json(&project.environment))
    .bind(project.remote.as_ref().map(Json))
    .bind(project.deliver)
    .bind(project.state).bind(project.job_budget_tokens).bind(project.job_max_concurrency)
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
