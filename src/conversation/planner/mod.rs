//! Answers talk with the project's planner. Chats are answered at the same time, each in order.
//!
//! The planner can read and propose. Only a person's press starts work.

mod sandboxed;
mod signs;
mod tools;
pub mod turns;

use std::sync::Arc;

use anyhow::Result;
use axum::body::Body;
use axum::http::Response;
use serde_json::json;
use tokio::sync::watch;

use super::Conversation;
use crate::app::App;
use crate::budget::Payer;
use crate::catalog::agents::{self, Executor, PLANNER};
use crate::catalog::resources::{self, Flavor};
use crate::catalog::rests;
use crate::executors::Engagement;
use crate::gateway::{Call, Caller, Gateway};
use crate::ids::ChatId;
use crate::lite::{Lite, Model};
use crate::notices::{self, Notice};
use crate::people::{self, Actor, Role};
use crate::plans::{self, Task};
use crate::projects::{self, Project};
use crate::refusal::RefusalKind;
use crate::store::{Db, Topic};
use crate::workflow::Progress;
use crate::{attachments, clip, jobs, refusal, workers};
use tools::PlannerTools;
use turns::Pending;

const MOST_STEPS: usize = 30;
const MAX_DIFF: usize = 32 * 1024;
const RECENT_JOBS: u32 = 10;

pub(super) async fn run(conversation: Arc<Conversation>) {
    let store = &conversation.app.store;
    let due = |_| async { turns::chats_due(&mut *store.read().await?).await };
    workers::run("planner in chat", store.wakeups(Topic::Planner), due, |chat| {
        serve(conversation.clone(), chat)
    })
    .await;
}

struct Thought {
    asker: Actor,
    answer: String,
    plan: Option<Vec<Task>>,
}

async fn serve(conversation: Arc<Conversation>, chat: ChatId) -> Result<()> {
    let (app, store) = (&*conversation.app, &conversation.app.store);
    let Some(turn) = turns::next(&mut *store.read().await?, chat).await? else { return Ok(()) };
    let draft = watch::Sender::default();
    let thinking = futures_util::FutureExt::catch_unwind(std::panic::AssertUnwindSafe(think(
        app, &turn, &draft,
    )));
    let thought = tokio::select! {
        // Left to the worker loop, a panic would repeat a paid call without end.
        thought = thinking => thought.unwrap_or_else(|_| Err(anyhow::anyhow!("the planner panicked"))),
        Err(error) = signs::show(&conversation, &turn, draft.subscribe()) => Err(error),
    };

    let origin = turn.origin();
    let has_plan = thought.as_ref().is_ok_and(|thought| thought.plan.is_some());
    let mut tx = if has_plan { store.write().await? } else { store.write_quickly().await? };
    let remembered = thought.as_ref().ok().map(|thought| match &thought.plan {
        Some(tasks) => prompt!(
            "plan_proposed",
            text = thought.answer,
            titles = tasks.iter().map(|task| &task.title).collect::<Vec<_>>()
        ),
        None => thought.answer.clone(),
    });
    if turns::close(
        &mut tx,
        &turn,
        remembered.as_deref().map(str::trim).filter(|text| !text.is_empty()),
    )
    .await?
    {
        match thought {
            Err(error) => {
                notices::answer_turn(
                    &mut tx,
                    &origin,
                    turn.id,
                    Some(text!("planner-failed", why = refusal::explain(&error)).into()),
                )
                .await?
            }
            Ok(Thought { asker, answer, plan }) => {
                let answer = (!answer.is_empty()).then_some(Notice::Answer(answer));
                notices::answer_turn(&mut tx, &origin, turn.id, answer).await?;
                if let Some(tasks) = plan {
                    plans::propose(&mut tx, &asker, &origin, &turn.project, &tasks).await?;
                }
            }
        }
    }
    tx.commit().await
}

async fn think(app: &App, turn: &Pending, draft: &watch::Sender<String>) -> Result<Thought> {
    let mut db = app.store.read().await?;
    // The cause has been told. An answer that ignored the file would only mislead.
    if attachments::problem(&mut db, attachments::Owner::Turn(turn.id)).await?.is_some() {
        refuse!(Invalid, "planner-attachment");
    }
    // Their rights may have changed while the turn waited.
    let asker = people::current(&mut db, turn.user_id)
        .await?
        .ok_or_else(|| refusal!(Unauthenticated, "pair-first"))?
        .via("chat");
    asker.require(Role::Operator)?;
    let project = projects::named(&mut db, &asker, &turn.project).await?;
    let planners = agents::in_role(&mut db, &project.id, PLANNER).await?;
    let agent = rests::first_free(&mut db, planners)
        .await?
        .map_err(|rest| RefusalKind::Unavailable.with(rest.text()))?;
    let source = project.source(&app.config.data);
    // A repository that cannot be read is no reason not to talk.
    let own =
        source.run(|source| source.instructions(&source.refresh()?)).await.unwrap_or_default();
    let mut about = None;
    if let Some(job) = turn.job_id {
        let job = jobs::named(&mut db, &asker, job).await?;
        let (context, Progress { base, head, .. }) =
            (jobs::follow_up::context(&mut db, &job).await?, job.progress);
        let patch =
            source.run(move |source| source.patch(&base, &head, false)).await.unwrap_or_default();
        about = Some(prompt!(
            "job_with_diff",
            context = context,
            diff = clip::middle(&String::from_utf8_lossy(&patch), MAX_DIFF)
        ));
    }
    let system = instructions(&mut db, &project, turn.chat_id, &own, about).await?;
    let history = turns::history(&mut db, turn).await?;
    let payer = Payer { user: Some(asker.user.name.clone()), ..Payer::default() };

    let (answer, plan) = match (agent.executor, agent.resource.clone(), &agent.model) {
        (Executor::Lite, Some(resource), Some(model)) => {
            let flavor = resources::named(&mut db, &resource).await?.flavor;
            drop(db);
            let lite = Lite { flavor, model, system, most_steps: MOST_STEPS, draft: Some(draft) };
            let payer = Payer {
                resource,
                project: Some(project.id),
                agent: Some(agent.id.clone()),
                ..payer
            };
            let gateway = InProcess { gateway: &app.gateway, caller: Caller::new(payer), flavor };
            let mut tools = PlannerTools { source, proposed: None };
            (lite.run(history, &gateway, &mut tools).await?, tools.proposed)
        }
        _ => {
            let mut engagement = Engagement::new(app, &mut db, agent, &project, payer).await?;
            drop(db);
            sandboxed::think(app, &mut engagement, &project, (system, history), draft).await?
        }
    };
    if answer.is_empty() && plan.is_none() {
        refuse!(Unavailable, "planner-silent");
    }
    Ok(Thought { asker, answer, plan })
}

async fn instructions(
    db: &mut Db,
    project: &Project,
    chat: ChatId,
    own: &[(&str, String)],
    about: Option<String>,
) -> Result<String> {
    let stages: Vec<_> =
        project.workflow(db).await?.stages.into_iter().map(|stage| stage.name).collect();
    let roles = agents::assignments(db, &project.id).await?;
    let summary = |job: &jobs::Job| json!({"id": job.id, "title": job.title, "status": job.status(), "reason": job.progress.stop().map(|stop| stop.reason.to_string())});
    let jobs: Vec<_> =
        jobs::recent(db, &project.id, None, RECENT_JOBS).await?.iter().map(summary).collect();
    let plan = plans::waiting(db, chat, &project.id)
        .await?
        .map(|(plan, _)| json!({"tasks": plan.tasks}).to_string());
    Ok(prompt!(
        "planner",
        project = project.id,
        description = project.description,
        branch = project.branch,
        test_command = project.test_command,
        stages = stages,
        roles = roles,
        jobs = jobs,
        plan = plan,
        about = about,
        instructions = own,
    ))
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
