//! Acts on what a paired person said. Rights are checked by the subjects that are called.

use anyhow::Result;
use channels::{Addressed, Said};

use super::grammar::{self, Command, Meaning, Query};
use super::inbox::Exchange;
use super::planner::turns;
use super::reasons;
use crate::answers::{self, Answer};
use crate::budget::grants;
use crate::decisions::{self, Choice, Decision};
use crate::ids::{JobId, Subject};
use crate::jobs::{self, Job, NewJob, Provenance};
use crate::notices::{self, Notice};
use crate::people::Role;
use crate::refusal::RefusalKind;
use crate::store::Tx;
use crate::text::Text;
use crate::workflow::Status;
use crate::{chats, plans, projects};

const MOST_LISTED: u32 = 20;
const MOST_CARDS: usize = 5;

impl Exchange<'_> {
    pub async fn hear(&self, tx: &mut Tx, said: &Said) -> Result<()> {
        let meaning = grammar::read(said);
        let uses_text = matches!(
            meaning,
            Meaning::Talk | Meaning::Command(Command::Dispatch(_) | Command::Plan(_))
        );
        if said.has_attachment && uses_text && said.addressed != Addressed::No {
            refuse!(Invalid, "attachment-unread");
        }
        match meaning {
            Meaning::Command(command) => self.obey(tx, command).await,
            Meaning::Mistake(mistake) => Err(RefusalKind::Invalid.with(mistake)),
            Meaning::Talk => self.talk(tx, said).await,
        }
    }

    pub async fn say(&self, tx: &mut Tx, notice: impl Into<Notice>) -> Result<()> {
        notices::reply(tx, &self.origin, notice).await
    }

    /// Plain text is a reason that was asked for, a note to a job, or for the planner.
    async fn talk(&self, tx: &mut Tx, said: &Said) -> Result<()> {
        let text = said.text.trim();
        if text.is_empty() {
            return if said.addressed == Addressed::No {
                Ok(())
            } else {
                self.show(tx, Query::Help).await
            };
        }
        if let Some(decision) = reasons::take(tx, &self.actor, self.chat.id).await? {
            return self.reject_for(tx, &decision, text).await;
        }
        let quoted = match &said.reply_to {
            Some(message) => notices::subject_of(tx.db(), self.chat.id, message).await?,
            None => None,
        };
        if let Some(Subject::Job(id)) = quoted {
            let job = jobs::named(tx.db(), &self.actor, id).await?;
            if !job.status().has_ended() {
                jobs::notes::add(tx, &self.actor, &job, text).await?;
                return self
                    .say(tx, text!("note-taken", job = &id, status = job.status().name()))
                    .await;
            }
        }
        if said.addressed == Addressed::No {
            Ok(())
        } else {
            self.ask_planner(tx, text, false).await
        }
    }

    /// It tells of a refusal itself, since undoing would leave the person's next message awaited too.
    async fn reject_for(&self, tx: &mut Tx, decision: &Decision, reason: &str) -> Result<()> {
        let answer = Answer { choice: Choice::Reject, note: Some(reason) };
        let given = tx
            .attempt(async |tx| {
                answers::give(tx, &self.actor, &self.app.sandbox, decision, answer).await
            })
            .await?;
        let reply = match (given, decision.subject) {
            (Err(error), _) => text!("reason-too-late", why = crate::refusal::explain(&error)),
            (Ok(()), Subject::Job(job)) => confirmation(job, Choice::Reject),
            (Ok(()), Subject::Plan(_)) => return Ok(()),
        };
        self.say(tx, reply).await
    }

    async fn ask_planner(&self, tx: &mut Tx, text: &str, wants_plan: bool) -> Result<()> {
        let project = self.chat.project(tx.db(), &self.actor).await?;
        turns::add(tx, &self.actor, &self.origin, &project.id, text, wants_plan).await
    }

    async fn obey(&self, tx: &mut Tx, command: Command<'_>) -> Result<()> {
        let (actor, sandbox) = (&self.actor, &self.app.sandbox);
        match command {
            Command::Pair(_) => {
                self.say(
                    tx,
                    text!("paired", name = &actor.user.name, role = actor.user.role.text()),
                )
                .await
            }
            Command::Show(query) => self.show(tx, query).await,
            Command::Use(None) => {
                let (current, all) = (
                    self.chat.project(tx.db(), actor).await?,
                    projects::list(tx.db(), actor).await?,
                );
                self.say(tx, text!("use-current", project = current.id, known = chats::names(&all)))
                    .await
            }
            Command::Use(Some(name)) => {
                let project = chats::follow(tx, actor, &self.chat, name).await?;
                self.say(tx, text!("use-done", project = project.id)).await
            }
            Command::Dispatch(text) => {
                let project = self.chat.project(tx.db(), actor).await?;
                let from =
                    Provenance { origin: Some(self.origin.clone()), ..Provenance::default() };
                jobs::dispatch(tx, actor, sandbox, NewJob::of(&project.id, text.to_owned()), from)
                    .await
                    .map(drop)
            }
            Command::Plan(text) => match self.waiting_plan(tx).await? {
                Some(plan) if text.is_empty() => {
                    notices::show(tx, &self.origin, actor.user.id, plan.subject).await
                }
                _ => self.ask_planner(tx, text, true).await,
            },
            Command::Run => {
                let plan =
                    self.waiting_plan(tx).await?.ok_or_else(|| refusal!(NotFound, "plan-none"))?;
                answers::give(tx, actor, sandbox, &plan, Answer { choice: Choice::Run, note: None })
                    .await
            }
            Command::New => {
                actor.require(Role::Operator)?;
                let project = self.chat.project(tx.db(), actor).await?;
                turns::forget(tx, self.chat.id, &project.id).await?;
                plans::withdraw(tx, actor.by(), self.chat.id, &project.id).await?;
                self.say(tx, text!("new-done")).await
            }
            Command::Decide { job, choice: Choice::Reject, reason: None } => {
                let decision = answers::awaited(tx, actor, job, Choice::Reject).await?;
                self.ask_for_reason(tx, &decision, job).await
            }
            Command::Decide { job, choice, reason } => {
                answers::on_job(tx, actor, sandbox, job, Answer { choice, note: reason }, None)
                    .await?;
                self.say(tx, confirmation(job, choice)).await
            }
        }
    }

    async fn waiting_plan(&self, tx: &mut Tx) -> Result<Option<Decision>> {
        let project = self.chat.project(tx.db(), &self.actor).await?;
        Ok(plans::waiting(tx.db(), self.chat.id, &project.id).await?.map(|(_, decision)| decision))
    }

    pub async fn ask_for_reason(&self, tx: &mut Tx, decision: &Decision, job: JobId) -> Result<()> {
        reasons::expect(tx, &self.actor, self.chat.id, decision.id).await?;
        self.say(tx, Notice::AskReason { person: self.event.sender.clone(), job }).await
    }

    pub async fn send_diff(&self, tx: &mut Tx, job: Job) -> Result<()> {
        job.require_changes()?;
        self.say(tx, Notice::Diff { job: job.id, base: job.progress.base, head: job.progress.head })
            .await
    }

    async fn show(&self, tx: &mut Tx, query: Query) -> Result<()> {
        let (actor, db) = (&self.actor, tx.db());
        let lines = match query {
            Query::Help => grammar::help(),
            Query::Job(id) => {
                jobs::named(db, actor, id).await?;
                return notices::show(tx, &self.origin, actor.user.id, Subject::Job(id)).await;
            }
            Query::Diff(id) => {
                let job = jobs::named(db, actor, id).await?;
                return self.send_diff(tx, job).await;
            }
            Query::Inbox => return self.show_inbox(tx).await,
            Query::Status => {
                let project = self.chat.project(db, actor).await?.id;
                let mut jobs = jobs::unfinished(db, &project, MOST_LISTED + 1).await?;
                let more = jobs
                    .drain(jobs.len().min(MOST_LISTED as usize)..)
                    .next()
                    .map(|_| text!("list-more"));
                let heading = if jobs.is_empty() {
                    text!("status-idle", project = project)
                } else {
                    text!("status-busy", project = project)
                };
                [heading].into_iter().chain(jobs.iter().map(job_line)).chain(more).collect()
            }
            Query::Jobs => {
                let project = self.chat.project(db, actor).await?.id;
                let jobs = jobs::recent(db, &project, None, MOST_LISTED).await?;
                [text!("jobs-heading", project = project, count = jobs.len())]
                    .into_iter()
                    .chain(jobs.iter().map(job_line))
                    .collect()
            }
            Query::Usage => {
                let project = self.chat.project(db, actor).await?;
                let scopes = [
                    format!("project:{}", project.id),
                    format!("team:{}", project.team.unwrap_or_default()),
                    format!("user:{}", actor.user.name),
                ];
                let grants = grants::list(db, actor)
                    .await?
                    .into_iter()
                    .filter(|grant| scopes.contains(&grant.scope));
                let line = |grant: grants::Grant| {
                    text!(
                        "usage-line",
                        scope = grant.scope,
                        resource = grant.resource,
                        spent = &grant.spent,
                        cap = &grant.budget,
                        period = grant.period.text()
                    )
                };
                Some(grants.map(line).collect::<Vec<_>>())
                    .filter(|lines| !lines.is_empty())
                    .unwrap_or(vec![text!("usage-none", project = project.id)])
            }
        };
        self.say(tx, Notice::Lines(lines)).await
    }

    /// A group sees only its own project's, as not everyone there may know of the others.
    async fn show_inbox(&self, tx: &mut Tx) -> Result<()> {
        let mut open = decisions::open(tx.db(), &self.actor).await?;
        open.retain(|decision| decision.role <= self.actor.user.role);
        if !self.chat.direct {
            let project = self.chat.project(tx.db(), &self.actor).await?.id;
            open.retain(|decision| decision.project == project);
        }
        self.say(
            tx,
            text!(
                "inbox-heading",
                count = open.len(),
                shown = open.len().min(MOST_CARDS),
                more = open.len().saturating_sub(MOST_CARDS)
            ),
        )
        .await?;
        for decision in open.iter().take(MOST_CARDS) {
            notices::show(tx, &self.origin, self.actor.user.id, decision.subject).await?;
        }
        Ok(())
    }
}

fn confirmation(job: JobId, choice: Choice) -> Text {
    text!("decided", job = &job, choice = choice.name())
}

fn job_line(job: &Job) -> Text {
    let state = match job.status() {
        Status::Running => text!("doing-stage-short", stage = &job.stage().name),
        status => status.text(),
    };
    text!("job-line", job = &job.id, title = &job.title, state = state, cost = &job.cost)
}
