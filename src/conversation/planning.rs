//! The commands about a conversation, its plan and its project's lifecycle.

use anyhow::Result;
use channels::Said;

use super::commands::require_seen;
use super::grammar::Planning;
use super::planner::setting::{self, Scope};
use super::planner::{history, turns};
use super::receive::Exchange;
use crate::answers::{self, Answer};
use crate::decisions::{Choice, Decision};
use crate::ids::Subject;
use crate::jobs::{self, NewJob, Provenance};
use crate::lifecycle::{self, Order};
use crate::people::Role;
use crate::plans::{self, Edit, summary};
use crate::projects::State;
use crate::refusal::RefusalKind;
use crate::store::Tx;
use crate::{attachments, notices};

impl Exchange<'_> {
    pub async fn plan(&self, tx: &mut Tx, command: Planning<'_>, said: &Said) -> Result<()> {
        let (actor, chat) = (&self.actor, self.chat);
        match command {
            Planning::Plan(text) => match self.waiting_plan(tx).await? {
                Some(plan) if text.is_empty() => {
                    notices::show(tx, self.origin, actor.user.id, plan.subject).await
                }
                _ if chat.scope.is_some() => refuse!(Conflict, "scope-too-wide"),
                _ => self.ask_planner(tx, said, text, true).await,
            },
            Planning::Task(edit) => self.edit_plan(tx, edit).await,
            Planning::Run if chat.project(tx.db(), actor).await?.state == State::Paused => {
                self.order(tx, Order::Resume, said).await
            }
            Planning::Run => {
                let plan =
                    self.waiting_plan(tx).await?.ok_or_else(|| refusal!(NotFound, "plan-none"))?;
                require_seen(&plan, said)?;
                if !notices::sending::is_out(tx.db(), plan.subject).await? {
                    refuse!(Conflict, "answer-too-early");
                }
                answers::give(
                    tx,
                    actor,
                    &self.app.sandbox,
                    &plan,
                    Answer { choice: Choice::Run, note: None },
                )
                .await?;
                self.say(tx, text!("plan-running")).await
            }
            Planning::Order(order) => self.order(tx, order, said).await,
            Planning::Handoff(text) => self.hand_off(tx, text, said).await,
            Planning::New => {
                actor.require(Role::Operator)?;
                let scope = Scope::of(tx.db(), chat, actor).await?;
                turns::forget(tx, chat.id, &scope).await?;
                if let Scope::Project(project) = &scope {
                    plans::withdraw(tx, actor.by(), chat.id, project).await?;
                    lifecycle::follow(tx, actor.by(), project).await?;
                }
                self.say(tx, text!("new-done")).await
            }
            Planning::Scope(wanted) => {
                let scope = match wanted {
                    Some(wanted) => setting::choose_scope(tx, actor, chat, wanted).await?,
                    None => Scope::of(tx.db(), chat, actor).await?,
                };
                self.say(tx, text!("scope-is", scope = scope.text())).await
            }
            Planning::Responder(typed) => {
                let responder = match typed {
                    "" => chat.responder.clone(),
                    _ => setting::choose_responder(tx, actor, chat, typed).await?,
                };
                let name = responder
                    .map_or(text!("responder-usual"), |name| text!("responder-named", name = name));
                self.say(tx, text!("responder-is", name = name)).await
            }
        }
    }

    async fn waiting_plan(&self, tx: &mut Tx) -> Result<Option<Decision>> {
        let project = self.chat.project(tx.db(), &self.actor).await?;
        plans::waiting_near(tx.db(), self.chat.id, &project.id).await
    }

    async fn edit_plan(&self, tx: &mut Tx, edit: Edit) -> Result<()> {
        let actor = &self.actor;
        if let Some(Subject::Plan(id)) = self.waiting_plan(tx).await?.map(|asked| asked.subject) {
            let revised = plans::edit(tx, actor, id, edit).await?;
            if revised.chat_id == Some(self.chat.id) {
                return Ok(());
            }
            return notices::show(tx, self.origin, actor.user.id, Subject::Plan(revised.id)).await;
        }
        let mut tasks = Vec::new();
        edit.apply(&mut tasks).map_err(|_| RefusalKind::NotFound.with(text!("plan-none")))?;
        let project = self.chat.project(tx.db(), actor).await?;
        plans::propose(tx, actor, Some(self.origin), &project.id, tasks).await.map(drop)
    }

    async fn order(&self, tx: &mut Tx, order: Order, said: &Said) -> Result<()> {
        let project = self.chat.project(tx.db(), &self.actor).await?.id;
        if order == Order::Accept
            && let Some(asked) = summary::open(tx.db(), &project).await?
        {
            require_seen(&asked, said)?;
        }
        let project = lifecycle::order(tx, &self.actor, &project, order).await?;
        self.say(
            tx,
            text!(
                "order-done",
                order = order.name(),
                project = project.id,
                state = project.state.text()
            ),
        )
        .await
    }

    /// One job that is given the whole conversation, and its files.
    async fn hand_off(&self, tx: &mut Tx, text: &str, said: &Said) -> Result<()> {
        let (actor, chat) = (&self.actor, self.chat);
        let (project, scope) =
            (chat.project(tx.db(), actor).await?, Scope::of(tx.db(), chat, actor).await?);
        // A wider one may speak of projects that this project's people may not see.
        if !matches!(scope, Scope::Project(_)) {
            refuse!(Conflict, "scope-too-wide");
        }
        let whole = history::whole(tx.db(), chat.id, &scope).await?;
        let (opening, background) = whole.ok_or_else(|| refusal!(NotFound, "handoff-empty"))?;
        let mut files =
            attachments::of_conversation(tx.db(), chat.id, &scope.to_string(), true).await?;
        files.extend(attachments::receive(tx, self.origin, &said.attachments).await?);
        let from = Provenance {
            origin: Some(self.origin.clone()),
            files,
            background,
            ..Provenance::default()
        };
        let text = if text.is_empty() { opening } else { text.to_owned() };
        jobs::dispatch(tx, actor, &self.app.sandbox, NewJob::of(&project.id, text), from)
            .await
            .map(drop)
    }
}
