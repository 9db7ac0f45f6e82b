//! Projects: a repository, its base branch and how its work is checked.

pub mod detect;
mod environment;
mod location;
mod removal;
mod settings;
mod state;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use environment::EnvironmentChange;
pub use location::{RemoteChange, locate};
pub use removal::delete;
pub use settings::{NewProject, ProjectChange, Settings, add, change, draft, set};
pub use state::{Move, Standing, State};

use crate::catalog::templates;
use crate::data_dir::DataDir;
use crate::money::Money;
use crate::people::{Actor, User};
use crate::repo::{self, Remote, Source, Upstream};
use crate::runner::environment::Environment;
use crate::spelling;
use crate::store::Db;
use crate::workflow::{Delivery, Template};

#[derive(Clone, Debug, Serialize, Deserialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Project {
    pub id: String,
    pub state: State,
    /// A path, or the URL that it was cloned from.
    pub repo: String,
    pub branch: String,
    #[sqlx(json(nullable))]
    pub remote: Option<Remote>,
    pub deliver: Delivery,
    pub description: String,
    pub team: Option<String>,
    pub template: Option<String>,
    #[serde(rename = "test")]
    pub test_command: Option<String>,
    #[serde(rename = "job_budget_usd")]
    pub job_budget: Money,
    pub job_budget_tokens: Option<i64>,
    #[schema(value_type = Option<u32>)]
    pub job_max_concurrency: Option<std::num::NonZeroU32>,
    #[sqlx(json)]
    #[serde(flatten)]
    pub environment: Environment,
}

impl Project {
    /// It was added by its URL, so its repository is the service's own.
    pub fn is_clone(&self) -> bool {
        repo::is_url(&self.repo)
    }

    pub fn source(&self, data: &DataDir) -> Source {
        self.source_by(data, self.deliver)
    }

    /// For a job, whose template may deliver in another way than the project does.
    pub fn source_for(&self, data: &DataDir, template: &Template) -> Source {
        self.source_by(data, template.delivery().unwrap_or(self.deliver))
    }

    fn source_by(&self, data: &DataDir, delivery: Delivery) -> Source {
        let (remote, branch) = (self.remote.clone(), self.branch.clone());
        let (repo, upstream) = match self.is_clone() {
            true => {
                (data.clone_of(&self.id), remote.map(|remote| Upstream::cloned(remote, &branch)))
            }
            false => (
                self.repo.clone().into(),
                remote.map(|remote| Upstream::beside(remote, &branch, delivery != Delivery::Merge)),
            ),
        };
        Source { repo, branch, upstream, mirror: data.mirror(&self.id) }
    }

    pub fn require_means(&self, delivery: Delivery) -> Result<()> {
        match (delivery, &self.remote) {
            (Delivery::Merge, _) if self.is_clone() => refuse!(Invalid, "project-clone-merge"),
            (Delivery::Push | Delivery::PullRequest, None) => refuse!(Conflict, "remote-none"),
            (Delivery::PullRequest, Some(remote)) if !remote.takes_pull_requests() => {
                refuse!(Conflict, "forge-none")
            }
            _ => Ok(()),
        }
    }

    /// For new jobs.
    pub fn require_open(&self) -> Result<()> {
        match self.state {
            State::Paused => refuse!(Conflict, "project-paused", project = &self.id),
            State::Closed => refuse!(Conflict, "project-closed", project = &self.id),
            State::Planning | State::Ready | State::Running | State::Maintenance => Ok(()),
        }
    }

    pub async fn require_idle(&self, db: &mut Db) -> Result<()> {
        let open = "SELECT count(*) FROM jobs WHERE status IN ('queued', 'running', 'waiting', 'blocked') AND +project = ?";
        match sqlx::query_scalar::<_, u32>(open).bind(&self.id).fetch_one(db).await? {
            0 => Ok(()),
            count => refuse!(Conflict, "project-busy", count = count),
        }
    }

    /// The template that jobs get unless they name another.
    pub async fn workflow(&self, db: &mut Db) -> Result<Template> {
        let usual =
            if self.test_command.is_some() { templates::STANDARD } else { templates::UNTESTED };
        templates::named(db, self.template.as_deref().unwrap_or(usual)).await
    }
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
