//! Who pays for a call.

use std::fmt;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::catalog::agents;
use crate::ids::{JobId, RunId};
use crate::people::{self, Actor, teams};
use crate::projects;
use crate::store::Db;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    Installation,
    Project(String),
    Team(String),
    User(String),
    Agent(String),
}

impl Scope {
    pub fn parse(typed: &str) -> Result<Self> {
        let (kind, name) = typed.trim().split_once(':').unwrap_or((typed.trim(), ""));
        Ok(match kind.to_lowercase().as_str() {
            "installation" if name.is_empty() => Self::Installation,
            "project" => Self::Project(name.to_owned()),
            "team" => Self::Team(name.to_owned()),
            "user" | "person" => Self::User(name.to_owned()),
            "agent" => Self::Agent(name.to_owned()),
            _ => refuse!(Invalid, "scope-invalid", scope = typed),
        })
    }

    /// Checks that what `typed` names exists, and spells it as it is stored.
    pub async fn resolve(db: &mut Db, actor: &Actor, typed: &str) -> Result<Self> {
        Ok(match Self::parse(typed)? {
            Self::Installation => Self::Installation,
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
            Self::Installation => f.write_str("installation"),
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
            Scope::Installation => payer,
            Scope::Project(id) => Self { project: Some(id), ..payer },
            Scope::Team(id) => Self { team: Some(id), ..payer },
            Scope::User(name) => Self { user: Some(name), ..payer },
            Scope::Agent(id) => Self { agent: Some(id), ..payer },
        }
    }

    /// Its scopes, the project's team among them.
    pub(super) async fn scopes(&self, db: &mut Db) -> Result<Vec<String>> {
        let team = match &self.project {
            Some(project) => projects::get(db, project).await?.team,
            None => self.team.clone(),
        };
        let scopes = [
            self.project.clone().map(Scope::Project),
            team.map(Scope::Team),
            self.user.clone().map(Scope::User),
            self.agent.clone().map(Scope::Agent),
            Some(Scope::Installation),
        ];
        Ok(scopes.iter().flatten().map(Scope::to_string).collect())
    }
}
