//! Plain text: the reason that was asked for, a note to a job, or words for the planner.

use anyhow::Result;
use channels::{Addressed, Said};

use super::buttons::Action;
use super::commands::confirmation;
use super::grammar::Query;
use super::planner::setting::{self, Scope};
use super::planner::turns::{self, NewTurn};
use super::reasons;
use super::receive::Exchange;
use crate::answers::{self, Answer};
use crate::attachments::{self, Owner};
use crate::catalog::agents::{self, PLANNER};
use crate::decisions::{self, Choice, Decision, Kind};
use crate::ids::{JobId, Subject};
use crate::jobs::Job;
use crate::notices::{self, Notice, Origin};
use crate::people::Role;
use crate::store::Tx;
use crate::workflow::Status;
use crate::{chats, jobs, plans, refusal};

impl Exchange<'_> {
    pub async fn talk(&self, tx: &mut Tx, said: &Said) -> Result<()> {
        let (text, is_aimed) =
            (said.text.trim(), said.addressed != Addressed::No || self.chat.is_conversation);
        if text.is_empty() && said.attachments.is_empty() {
            return if said.addressed == Addressed::No {
                Ok(())
            } else {
                self.show(tx, Query::Help).await
            };
        }
        let quoted = match &said.reply_to {
            Some(message) => notices::subject_of(tx.db(), self.chat.id, message).await?,
            None => None,
        };
        let quoted = match quoted {
            Some(Subject::Question(id)) => Some(decisions::get(tx.db(), id).await?.subject),
            other => other,
        };
        let about_job = quoted.filter(|subject| matches!(subject, Subject::Job(_)));
        if !text.is_empty()
            && let Some(decision) = reasons::take(tx, &self.actor, self.chat.id, about_job).await?
        {
            return self.reject_for(tx, &decision, said).await;
        }
        match quoted {
            Some(Subject::Job(id)) => return self.talk_about(tx, id, said).await,
            // Its conversation may be the chat above this thread.
            Some(Subject::Plan(id) | Subject::Summary(id)) => {
                let plan = plans::named(tx.db(), &self.actor, id).await?;
                let origin =
                    Origin { chat: plan.chat_id.unwrap_or(self.chat.id), message: said.id.clone() };
                return self
                    .ask_planner_at(tx, &origin, said, text, false, Some((plan.project, None)))
                    .await;
            }
            Some(Subject::Newcomer(_) | Subject::Question(_)) | None => {}
        }
        if is_aimed { self.ask_planner(tx, said, text, false).await } else { Ok(()) }
    }

    /// Under a card, a mention asks the planner about the job. So does a question, unless an agent is there to be steered.
    async fn talk_about(&self, tx: &mut Tx, id: JobId, said: &Said) -> Result<()> {
        let (job, text) = (jobs::named(tx.db(), &self.actor, id).await?, said.text.trim());
        let is_question = text.ends_with(['?', '？'])
            && !matches!(job.status(), Status::Queued | Status::Running)
            && (self.chat.responder.is_some()
                || !agents::in_role(tx.db(), &job.project, PLANNER).await?.is_empty());
        if said.addressed == Addressed::Mention || is_question {
            return self
                .ask_planner_at(tx, self.origin, said, text, false, Some((job.project, Some(id))))
                .await;
        }
        if !job.status().has_ended() {
            return self.take_note(tx, &job, text, said).await;
        }
        // People go on talking in a finished job's thread.
        if text.is_empty()
            || said.addressed == Addressed::No && self.actor.user.role < Role::Operator
        {
            return Ok(());
        }
        let note = jobs::notes::add(tx, &self.actor, &job, text).await?;
        self.attach(tx, Owner::Job(id), said).await?;
        let button = Action::FollowUp(note as u64).id(&job.handle);
        self.say(tx, Notice::Offer { job: id, text: text!("offer-follow-up", job = &id), button })
            .await
    }

    pub async fn take_note(&self, tx: &mut Tx, job: &Job, text: &str, said: &Said) -> Result<()> {
        let note = answers::note(tx, &self.actor, &self.app.sandbox, job, text).await?;
        self.attach(tx, Owner::Job(job.id), said).await?;
        let Some(note) = note else {
            return self.say(tx, confirmation(job.id, Choice::Answer)).await;
        };
        let taken = text!("note-taken", job = &job.id, status = job.status().name());
        let approval =
            decisions::latest(tx.db(), Subject::Job(job.id), Some(Kind::Approval)).await?;
        match approval.filter(|approval| approval.is_open() && !text.is_empty()) {
            Some(approval) => {
                let button = Action::SendBack(note as u64).id(&approval.handle);
                self.say(tx, Notice::Offer { job: job.id, text: taken, button }).await
            }
            None => self.say(tx, taken).await,
        }
    }

    /// It tells of a refusal itself, since undoing would leave the person's next message awaited too.
    async fn reject_for(&self, tx: &mut Tx, decision: &Decision, said: &Said) -> Result<()> {
        let Subject::Job(job) = decision.subject else { return Ok(()) };
        let reject = async |tx: &mut Tx| {
            self.attach(tx, Owner::Job(job), said).await?;
            answers::give(
                tx,
                &self.actor,
                &self.app.sandbox,
                decision,
                Answer { choice: Choice::Reject, note: Some(&said.text) },
            )
            .await
        };
        let reply = match tx.attempt(reject).await? {
            Ok(()) => confirmation(job, Choice::Reject),
            Err(error) => text!("reason-too-late", why = refusal::explain(&error)),
        };
        self.say(tx, reply).await
    }

    pub async fn attach(&self, tx: &mut Tx, owner: Owner, said: &Said) -> Result<()> {
        let ids = attachments::receive(tx, self.origin, &said.attachments).await?;
        attachments::attach(tx, owner, &ids).await
    }

    /// In a group with threads, a question starts one, and what follows there needs no mention.
    pub async fn ask_planner(
        &self,
        tx: &mut Tx,
        said: &Said,
        text: &str,
        wants_plan: bool,
    ) -> Result<()> {
        let starts_thread = self.line.channel.capabilities().threads
            && !self.chat.direct
            && self.event.place.thread.is_none();
        let origin = match said.id.as_deref().filter(|_| starts_thread) {
            Some(root) => {
                Origin { chat: chats::open_conversation(tx, self.chat, root).await?, message: None }
            }
            None => self.origin.clone(),
        };
        self.ask_planner_at(tx, &origin, said, text, wants_plan, None).await
    }

    async fn ask_planner_at(
        &self,
        tx: &mut Tx,
        origin: &Origin,
        said: &Said,
        text: &str,
        wants_plan: bool,
        about: Option<(String, Option<JobId>)>,
    ) -> Result<()> {
        let (scope, job) = match about {
            Some((project, job)) => (Scope::Project(project), job),
            None => (Scope::of(tx.db(), self.chat, &self.actor).await?, None),
        };
        self.actor.require(Role::Operator)?;
        let projects = scope.projects(tx.db(), self.chat, &self.actor).await?;
        setting::candidates(tx.db(), self.chat, &projects).await?;
        let turn = turns::add(
            tx,
            &self.actor,
            origin,
            NewTurn { scope: &scope, text, wants_plan, job, said_id: said.id.as_deref() },
        )
        .await?;
        let ids = attachments::receive(tx, origin, &said.attachments).await?;
        attachments::attach(tx, Owner::Turn(turn), &ids).await
    }
}
