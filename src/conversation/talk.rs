//! Plain text: the reason that was asked for, a note to a job, or words for the planner.

use anyhow::Result;
use channels::{Addressed, Said};

use super::commands::confirmation;
use super::grammar::Query;
use super::planner::turns::{self, NewTurn};
use super::reasons;
use super::receive::Exchange;
use crate::answers::{self, Answer};
use crate::attachments::{self, Owner};
use crate::decisions::{self, Choice, Decision};
use crate::ids::Subject;
use crate::jobs::Job;
use crate::notices::{self, Origin};
use crate::store::Tx;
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
            // Under a card, a mention asks the planner about the job.
            Some(Subject::Job(id)) if said.addressed != Addressed::Mention => {
                let job = jobs::named(tx.db(), &self.actor, id).await?;
                if !job.status().has_ended() {
                    return self.take_note(tx, &job, text, said).await;
                }
            }
            // Its conversation may be the chat above this thread.
            Some(Subject::Plan(id)) => {
                let origin = Origin {
                    chat: plans::get(tx.db(), id).await?.chat_id,
                    message: said.id.clone(),
                };
                return self.ask_planner_at(tx, &origin, said, text, false).await;
            }
            Some(Subject::Job(_) | Subject::Newcomer(_) | Subject::Question(_)) | None => {}
        }
        if is_aimed { self.ask_planner(tx, said, text, false).await } else { Ok(()) }
    }

    pub async fn take_note(&self, tx: &mut Tx, job: &Job, text: &str, said: &Said) -> Result<()> {
        let is_answer = answers::note(tx, &self.actor, &self.app.sandbox, job, text).await?;
        self.attach(tx, Owner::Job(job.id), said).await?;
        let taken = text!("note-taken", job = &job.id, status = job.status().name());
        self.say(tx, if is_answer { confirmation(job.id, Choice::Answer) } else { taken }).await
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
        self.ask_planner_at(tx, &origin, said, text, wants_plan).await
    }

    async fn ask_planner_at(
        &self,
        tx: &mut Tx,
        origin: &Origin,
        said: &Said,
        text: &str,
        wants_plan: bool,
    ) -> Result<()> {
        let project = self.chat.project(tx.db(), &self.actor).await?;
        let turn = turns::add(
            tx,
            &self.actor,
            origin,
            NewTurn { project: &project.id, text, wants_plan, said_id: said.id.as_deref() },
        )
        .await?;
        let ids = attachments::receive(tx, origin, &said.attachments).await?;
        attachments::attach(tx, Owner::Turn(turn), &ids).await
    }
}
