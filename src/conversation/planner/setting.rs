//! What a conversation is about, and who answers it. A thread has its chat's until it is given its own.

use std::fmt;

use anyhow::Result;
use serde_json::json;

use crate::catalog::agents::{self, Agent, Executor, PLANNER};
use crate::catalog::{resources, rests};
use crate::chats::Chat;
use crate::people::{Actor, Role, teams};
use crate::projects::{self, Project};
use crate::refusal::RefusalKind;
use crate::store::{Db, Tx, audit};
use crate::text::Text;
use crate::{clip, spelling};

/// Each has a history of its own, so that nothing said in a wide one reaches a narrow one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    Project(String),
    Team(String),
    Global,
}

/// As typed. With no name, a team is that of the chat's project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted<'a> {
    Project,
    Team(&'a str),
    Global,
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Project(id) => write!(f, "project:{id}"),
            Self::Team(id) => write!(f, "team:{id}"),
            Self::Global => f.write_str("global"),
        }
    }
}

impl From<String> for Scope {
    fn from(stored: String) -> Self {
        match stored.split_once(':') {
            Some(("project", id)) => Self::Project(id.to_owned()),
            Some((_, id)) => Self::Team(id.to_owned()),
            None => Self::Global,
        }
    }
}

impl Scope {
    pub async fn of(db: &mut Db, chat: &Chat, actor: &Actor) -> Result<Self> {
        match &chat.scope {
            Some(scope) => Ok(scope.clone().into()),
            None => Ok(Self::Project(chat.project(db, actor).await?.id)),
        }
    }

    pub fn text(&self) -> Text {
        match self {
            Self::Project(id) => text!("scope-project", name = id),
            Self::Team(id) => text!("scope-team", name = id),
            Self::Global => text!("scope-global"),
        }
    }

    /// It refuses someone who has no part in it. A group hears of a team's projects only in that team's scope.
    pub async fn projects(&self, db: &mut Db, chat: &Chat, actor: &Actor) -> Result<Vec<Project>> {
        let mut visible = match self {
            Self::Project(id) => return Ok(vec![projects::named(db, actor, id).await?]),
            Self::Team(_) | Self::Global => projects::list(db, actor).await?,
        };
        match self {
            Self::Team(id) => visible.retain(|project| project.team.as_ref() == Some(id)),
            _ => visible.retain(|project| chat.direct || project.team.is_none()),
        }
        if visible.is_empty() {
            refuse!(Denied, "scope-empty");
        }
        Ok(visible)
    }
}

pub async fn choose_scope(
    tx: &mut Tx,
    actor: &Actor,
    chat: &Chat,
    wanted: Wanted<'_>,
) -> Result<Scope> {
    actor.require(Role::Operator)?;
    let db = tx.db();
    let scope = match wanted {
        Wanted::Project => Scope::Project(chat.project(db, actor).await?.id),
        Wanted::Global => Scope::Global,
        Wanted::Team("") => Scope::Team(
            chat.project(db, actor).await?.team.ok_or_else(|| refusal!(NotFound, "scope-empty"))?,
        ),
        // The same words for a team that does not exist and one that they are not in.
        Wanted::Team(name) => Scope::Team(
            teams::named(db, name).await.map_err(|_| refusal!(Denied, "scope-empty"))?.id,
        ),
    };
    scope.projects(db, chat, actor).await?;
    let stored = if wanted == Wanted::Project { String::new() } else { scope.to_string() };
    sqlx::query("UPDATE chats SET scope = ? WHERE id = ?")
        .bind(stored)
        .bind(chat.id)
        .execute(db)
        .await?;
    audit::record(
        tx,
        actor.by(),
        "chat.scope",
        format!("chat:{}", chat.id),
        None,
        json!({"scope": scope.to_string()}),
    )
    .await?;
    Ok(scope)
}

/// `typed` is `AGENT`, `RESOURCE MODEL` or `default`.
pub async fn choose_responder(
    tx: &mut Tx,
    actor: &Actor,
    chat: &Chat,
    typed: &str,
) -> Result<Option<String>> {
    actor.require(Role::Operator)?;
    let (first, model) = spelling::first_word(typed);
    let chosen = match (spelling::bare(first), spelling::bare(model)) {
        (word, "") if word.eq_ignore_ascii_case("default") => None,
        (agent, "") => Some(agents::named(tx.db(), agent).await?.id),
        (resource, model) => Some(format!(
            "{} {}",
            resources::named(tx.db(), resource).await?.id,
            clip::line(model, 200)
        )),
    };
    let update = sqlx::query("UPDATE chats SET responder = ? WHERE id = ?");
    update.bind(chosen.as_deref().unwrap_or_default()).bind(chat.id).execute(tx.db()).await?;
    audit::record(
        tx,
        actor.by(),
        "chat.responder",
        format!("chat:{}", chat.id),
        None,
        json!({"responder": chosen}),
    )
    .await?;
    Ok(chosen)
}

/// Who could answer, with backups last, and the project whose planner that is. A model has the built-in agent speak for it, under no name.
pub async fn candidates<'a>(
    db: &mut Db,
    chat: &Chat,
    projects: &'a [Project],
) -> Result<(Vec<Agent>, &'a Project)> {
    let agent = match chat.responder.as_deref().map(spelling::first_word) {
        Some((agent, "")) => agents::named(db, agent).await?,
        Some((resource, model)) => {
            let (resource, model) = (Some(resource.to_owned()), Some(model.to_owned()));
            Agent {
                id: String::new(),
                executor: Executor::Lite,
                name: None,
                resource,
                login: None,
                model,
                argv: Vec::new(),
            }
        }
        None => {
            for project in projects {
                let planners = agents::in_role(db, &project.id, PLANNER).await?;
                if !planners.is_empty() {
                    return Ok((planners, project));
                }
            }
            refuse!(Conflict, "no-planner", project = &projects[0].id)
        }
    };
    Ok((vec![agent], &projects[0]))
}

pub async fn responder<'a>(
    db: &mut Db,
    chat: &Chat,
    projects: &'a [Project],
) -> Result<(Agent, &'a Project)> {
    let (agents, project) = candidates(db, chat, projects).await?;
    Ok((
        rests::first_free(db, agents)
            .await?
            .map_err(|rest| RefusalKind::Unavailable.with(rest.text()))?,
        project,
    ))
}
