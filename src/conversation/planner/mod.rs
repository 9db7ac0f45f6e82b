//! Answers talk with the project's planner, or the responder that was chosen. Chats are answered at the same time, each in order.
//!
//! The planner can read and propose. Only a person's press starts work.

mod briefing;
pub mod history;
mod responder;
mod sandboxed;
pub mod setting;
mod signs;
mod tools;
pub mod turns;

use std::sync::Arc;

use anyhow::Result;
use tokio::sync::watch;

use super::Conversation;
use crate::app::App;
use crate::ids::ChatId;
use crate::lite::Turn;
use crate::notices::{self, Notice};
use crate::people::{self, Actor, Role};
use crate::plans::{self, Task};
use crate::store::{Topic, Tx};
use crate::{attachments, chats, clip, refusal, workers};
use history::History;
use responder::Responder;
use setting::Scope;
use turns::Pending;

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
                if let (Some(tasks), Scope::Project(project)) = (plan, &turn.scope) {
                    let propose = async |tx: &mut Tx| {
                        plans::propose(tx, &asker, Some(&origin), project, tasks).await
                    };
                    if let Err(error) = tx.attempt(propose).await? {
                        notices::reply(
                            &mut tx,
                            &origin,
                            text!("planner-bad-plan", cause = refusal::explain(&error)),
                        )
                        .await?;
                    }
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
    let (scope, chat) = (&turn.scope, chats::get(&mut db, turn.chat_id).await?);
    let projects = scope.projects(&mut db, &chat, &asker).await?;
    let (agent, project) = setting::responder(&mut db, &chat, &projects).await?;
    let mut history = History::up_to(&mut db, turn).await?;
    drop(db);

    let responder = Responder { app, asker: &asker, agent, scope, project };
    if let Err(error) = recap(&responder, turn, &mut history).await {
        // The latest turns fit without it, and the next message tries again.
        tracing::warn!("a conversation was not summarised: {error:#}");
    }
    let recap = history.recap.as_deref();
    let system = match scope {
        Scope::Project(_) => briefing::for_project(app, &asker, project, turn, recap).await?,
        Scope::Team(_) | Scope::Global => {
            briefing::for_many(&mut *app.store.read().await?, &projects, recap).await?
        }
    };
    let turns = history.turns(&mut *app.store.read().await?).await?;
    let (answer, plan) = responder.ask(system, turns, Some(draft)).await?;
    if answer.is_empty() && plan.is_none() {
        refuse!(Unavailable, "planner-silent");
    }
    Ok(Thought { asker, answer, plan })
}

async fn recap(responder: &Responder<'_>, turn: &Pending, history: &mut History) -> Result<()> {
    let Some((mut older, up_to)) = history.overflow() else { return Ok(()) };
    older.push(Turn::User(prompt!("recap_now")));
    let (recap, _) =
        responder.ask(prompt!("recap_writer", recap = history.recap), older, None).await?;
    anyhow::ensure!(!recap.is_empty(), "the model said nothing");
    let mut tx = responder.app.store.write_quickly().await?;
    history.fold(&mut tx, turn, up_to, clip::middle(&recap, history::MAX_RECAP)).await?;
    tx.commit().await
}
