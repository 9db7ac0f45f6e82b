//! Acts on what a paired person said. Rights are checked by the subjects that are called.

use anyhow::Result;
use channels::Said;

use super::grammar::{self, Command, Meaning};
use super::reasons;
use super::receive::Exchange;
use crate::answers::{self, Answer};
use crate::attachments::{self, Owner};
use crate::decisions::{self, Choice, Decision};
use crate::ids::{JobId, Subject};
use crate::jobs::{self, Job, NewJob, Provenance};
use crate::notices::{self, Notice};
use crate::people::{Role, credentials};
use crate::refusal::RefusalKind;
use crate::store::Tx;
use crate::text::{self, Text};
use crate::{chats, projects};

impl Exchange<'_> {
    pub async fn hear(&self, tx: &mut Tx, said: &Said) -> Result<()> {
        match grammar::read(said) {
            Meaning::Command(command) => self.obey(tx, command, said).await,
            Meaning::Mistake(mistake) => Err(RefusalKind::Invalid.with(mistake)),
            Meaning::Talk => self.talk(tx, said).await,
        }
    }

    pub async fn say(&self, tx: &mut Tx, notice: impl Into<Notice>) -> Result<()> {
        notices::reply(tx, self.origin, notice).await
    }

    async fn obey(&self, tx: &mut Tx, command: Command<'_>, said: &Said) -> Result<()> {
        let (actor, sandbox) = (&self.actor, &self.app.sandbox);
        match command {
            Command::Language(typed) => self.set_language(tx, typed).await,
            Command::Admit { newcomer, choice } => {
                actor.require(Role::Admin)?;
                let asked = decisions::latest(tx.db(), Subject::Newcomer(newcomer), None).await?;
                let asked = asked.ok_or_else(|| refusal!(NotFound, "decision-unknown"))?;
                answers::give(tx, actor, sandbox, &asked, Answer { choice, note: None }).await?;
                self.say(
                    tx,
                    text!("admit-answered", choice = choice.name(), name = &actor.user.name),
                )
                .await
            }
            Command::Pair(None) => self.offer_code(tx).await,
            Command::Pair(Some(_)) => {
                self.say(
                    tx,
                    text!("paired", name = &actor.user.name, role = actor.user.role.text()),
                )
                .await
            }
            Command::Link if !self.chat.direct => refuse!(Invalid, "pair-in-private"),
            Command::Link => {
                let link = credentials::link(tx, actor, &actor.user.name, &self.app.config).await?;
                self.say(
                    tx,
                    text!("link-made", link = link, minutes = credentials::ONE_TIME_MINUTES),
                )
                .await
            }
            Command::Checkpoints(is_on) => {
                chats::set_checkpoints(tx, actor, self.chat, is_on).await?;
                self.say(tx, if is_on { text!("checkpoints-on") } else { text!("checkpoints-off") })
                    .await
            }
            Command::Show(query) => self.show(tx, query).await,
            Command::Use(None) => {
                let (current, all) = (
                    self.chat.project(tx.db(), actor).await?,
                    projects::list(tx.db(), actor).await?,
                );
                self.say(
                    tx,
                    text!("use-current", project = current.id, known = self.chat.names(&all)),
                )
                .await
            }
            Command::Use(Some(name)) => {
                let project = chats::follow(tx, actor, self.chat, name).await?;
                self.say(tx, text!("use-done", project = project.id)).await
            }
            Command::Dispatch(text) => {
                let project = self.chat.project(tx.db(), actor).await?;
                let files = attachments::receive(tx, self.origin, &said.attachments).await?;
                let from = Provenance {
                    origin: Some(self.origin.clone()),
                    files,
                    ..Provenance::default()
                };
                jobs::dispatch(tx, actor, sandbox, NewJob::of(&project.id, text.to_owned()), from)
                    .await
                    .map(drop)
            }
            Command::Planning(command) => self.plan(tx, command, said).await,
            Command::Revert(job) => {
                jobs::revert::dispatch(tx, actor, sandbox, job, Some(self.origin.clone()))
                    .await
                    .map(drop)
            }
            Command::Decide { job, choice: Choice::Reject, reason: None } => {
                let decision = answers::awaited(tx, actor, job, Choice::Reject).await?;
                self.ask_for_reason(tx, &decision, job).await
            }
            Command::Note { job, text } => {
                let job = jobs::named(tx.db(), actor, job).await?;
                self.take_note(tx, &job, text, said).await
            }
            Command::Decide { job, choice, reason } => {
                if matches!(choice, Choice::Approve | Choice::Allow | Choice::Accept) {
                    require_seen(&answers::awaited(tx, actor, job, choice).await?, said)?;
                }
                let named =
                    reason.filter(|_| choice == Choice::Retry).and_then(grammar::named_agent);
                let reason = named.map_or(reason, |(_, hint)| Some(hint));
                if let Some((agent, _)) = named {
                    jobs::hand_over(tx, actor, job, agent).await?;
                }
                answers::on_job(tx, actor, sandbox, job, Answer { choice, note: reason }, None)
                    .await?;
                self.attach(tx, Owner::Job(job), said).await?;
                self.say(tx, confirmation(job, choice)).await
            }
        }
    }

    /// Only in a direct chat, since whoever reads the code can become this user.
    async fn offer_code(&self, tx: &mut Tx) -> Result<()> {
        if !self.chat.direct {
            refuse!(Invalid, "pair-in-private");
        }
        let code = credentials::issue(
            tx,
            &self.actor,
            &self.actor.user.name,
            credentials::Kind::PairingCode,
        )
        .await?;
        self.say(tx, text!("pair-another", code = code, minutes = credentials::ONE_TIME_MINUTES))
            .await
    }

    async fn set_language(&self, tx: &mut Tx, typed: Option<&str>) -> Result<()> {
        let Some(language) = typed.and_then(text::language_named) else {
            let known = text::LANGUAGES.map(|(code, name)| format!("{code} ({name})")).join(", ");
            return self.say(tx, text!("language-choices", known = known)).await;
        };
        chats::set_language(tx, &self.actor, self.chat, language).await?;
        self.say(tx, text!("language-set")).await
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
}

/// A message that was caught up on may be older than the commit or plan that now waits.
pub fn require_seen(decision: &Decision, said: &Said) -> Result<()> {
    /// The two clocks differ a little.
    const LEEWAY_S: i64 = 5;
    if said.sent_at.is_some_and(|sent| sent + LEEWAY_S < decision.asked_at.0 / 1000) {
        refuse!(Conflict, "answer-too-early");
    }
    Ok(())
}

pub fn confirmation(job: JobId, choice: Choice) -> Text {
    match choice {
        Choice::Allow | Choice::Deny | Choice::Answer => text!("answer-taken", job = &job),
        Choice::Accept => text!("decided", job = &job, choice = Choice::Retry.name()),
        _ => text!("decided", job = &job, choice = choice.name()),
    }
}
