//! All that `init` sets up, as one transaction.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::budget::grants::{self, NewGrant};
use crate::budget::prices::{self, NewPrice};
use crate::catalog::agents::{self, Agent, Assignment, ENGINEER, Executor, PLANNER, REVIEWER};
use crate::catalog::resources::{self, Resource};
use crate::data_dir::DataDir;
use crate::ids::unused;
use crate::money::Money;
use crate::people::Actor;
use crate::projects::{self, NewProject, Project};
use crate::store::{Db, Store};

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    pub project: NewProject,
    /// The built-in agent by default.
    pub executor: Option<Executor>,
    pub resource: Option<Resource>,
    /// In place of a resource.
    pub login: Option<String>,
    pub model: Option<String>,
    pub prices: Vec<NewPrice>,
    pub budget_usd: Money,
}

/// It replaces nothing: other projects may rely on a resource or an agent of the same name.
pub async fn apply(
    store: &Store,
    data: &DataDir,
    actor: &Actor,
    mut setup: Setup,
) -> Result<Project> {
    setup.project.settings.environment.allow_logins = Some(setup.login.is_some());
    let draft = projects::draft(data, actor, setup.project).await?;
    let mut whole = store.write().await?;
    let tx = &mut whole;
    let project = projects::add(tx, data, actor, draft).await?;

    let mut resource = None;
    if let Some(wanted) = setup.resource {
        let id = match place_for(tx.db(), actor, &wanted).await? {
            Ok(same) => same,
            Err(id) => resources::put(tx, actor, Resource { id, ..wanted }).await?.id,
        };
        for price in setup.prices {
            prices::set(tx, actor, NewPrice { resource: Some(id.clone()), ..price }).await?;
        }
        let scope = format!("project:{}", project.id);
        let grant = NewGrant {
            resource: id.clone(),
            scope,
            budget_usd: Some(setup.budget_usd),
            ..NewGrant::default()
        };
        grants::put(tx, actor, grant).await?;
        resource = Some(id);
    }

    let taken: Vec<_> =
        agents::list(tx.db(), actor).await?.into_iter().map(|agent| agent.id).collect();
    let executor = setup.executor.unwrap_or(Executor::Lite);
    let id = unused(&executor.to_string(), &taken);
    let agent = Agent {
        id,
        executor,
        name: None,
        resource,
        login: setup.login,
        model: setup.model,
        argv: Vec::new(),
    };
    let agent = agents::put(tx, actor, agent).await?;
    for role in [PLANNER, ENGINEER, REVIEWER] {
        agents::assign(
            tx,
            actor,
            Assignment {
                project: project.id.clone(),
                agent: agent.id.clone(),
                role: role.to_owned(),
                backup: false,
            },
        )
        .await?;
    }
    whole.commit().await.map(|()| project)
}

/// The id of a resource that is just like `wanted`, or else a free id for it.
async fn place_for(
    db: &mut Db,
    actor: &Actor,
    wanted: &Resource,
) -> Result<Result<String, String>> {
    let all = resources::list(db, actor).await?;
    let is_same = |other: &&Resource| {
        other.base().ok() == wanted.base().ok()
            && other.flavor == wanted.flavor
            && other.secret_ref == wanted.secret_ref
    };
    let taken: Vec<_> = all.iter().map(|resource| resource.id.clone()).collect();
    Ok(all
        .iter()
        .find(is_same)
        .map(|same| same.id.clone())
        .ok_or_else(|| unused(&wanted.id, &taken)))
}
