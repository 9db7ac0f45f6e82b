//! Puts a conversation to the agent or the model that answers it.

use std::sync::Arc;

use anyhow::Result;
use axum::body::Body;
use axum::http::Response;
use tokio::sync::watch;

use super::sandboxed;
use super::setting::Scope;
use super::tools::PlannerTools;
use crate::app::App;
use crate::budget::{Payer, grants};
use crate::catalog::agents::{Agent, Executor};
use crate::catalog::resources::{self, Flavor};
use crate::executors::Engagement;
use crate::gateway::{Call, Caller, Gateway};
use crate::lite::{Lite, Model, Turn};
use crate::people::Actor;
use crate::plans::Task;
use crate::projects::Project;

const MOST_STEPS: usize = 30;

pub struct Responder<'a> {
    pub app: &'a App,
    pub asker: &'a Actor,
    pub agent: Agent,
    pub scope: &'a Scope,
    /// In a wider scope it only pays, and only if the team and the person have no grant of their own.
    pub project: &'a Project,
}

impl Responder<'_> {
    /// Its answer, and the plan that it proposed. Without `draft`, nobody is reading and it gets no tools.
    pub async fn ask(
        &self,
        system: String,
        history: Vec<Turn>,
        draft: Option<&watch::Sender<String>>,
    ) -> Result<(String, Option<Vec<Task>>)> {
        let (app, agent, project) = (self.app, &self.agent, self.project);
        let (is_wide, mut db) = (!matches!(self.scope, Scope::Project(_)), app.store.read().await?);
        let payer = Payer { user: Some(self.asker.user.name.clone()), ..Payer::default() };
        // Another agent's program needs a repository to run in, so in a wide scope its model speaks for it.
        let own_model = agent
            .resource
            .clone()
            .zip(agent.model.as_deref())
            .filter(|_| is_wide || agent.executor == Executor::Lite);
        let Some((resource, model)) = own_model else {
            if is_wide {
                refuse!(Conflict, "responder-needs-model", agent = &agent.id);
            }
            let mut engagement =
                Engagement::new(app, &mut db, agent.clone(), project, payer).await?;
            drop(db);
            return sandboxed::think(
                app,
                &mut engagement,
                project,
                (system, history),
                draft.unwrap_or(&watch::Sender::default()),
            )
            .await;
        };
        let flavor = resources::named(&mut db, &resource).await?.flavor;
        let team = if let Scope::Team(team) = self.scope { Some(team.clone()) } else { None };
        let mut payer = Payer {
            resource,
            team,
            agent: Some(agent.id.clone()).filter(|id| !id.is_empty()),
            ..payer
        };
        if !is_wide || grants::for_payer(&mut db, &payer).await.is_err() {
            payer.project = Some(project.id.clone());
        }
        drop(db);
        let gateway = InProcess { gateway: &app.gateway, caller: Caller::new(payer), flavor };
        let source = draft.filter(|_| !is_wide).map(|_| project.source(&app.config.data));
        let mut tools = PlannerTools { store: &app.store, source, proposed: None };
        let lite = Lite { flavor, model, system, most_steps: MOST_STEPS, draft };
        Ok((lite.run(history, &gateway, &mut tools).await?, tools.proposed))
    }
}

/// The planner's calls meet the same admission as any other.
struct InProcess<'a> {
    gateway: &'a Gateway,
    caller: Arc<Caller>,
    flavor: Flavor,
}

impl Model for InProcess<'_> {
    async fn post(&self, body: Vec<u8>) -> Result<Response<Body>> {
        self.gateway.call(self.caller.clone(), Call::plain(self.flavor, body.into())).await
    }
}
