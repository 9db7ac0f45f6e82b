//! Records a person's answer and carries it out, in one transaction.

use anyhow::Result;

use crate::budget::budgets;
use crate::decisions::{self, Choice, Decision, Kind};
use crate::ids::{JobId, Subject};
use crate::jobs::{self, Job};
use crate::notices::{self, News};
use crate::people::{Actor, Role};
use crate::runner::Sandbox;
use crate::store::Tx;
use crate::workflow::{Event, Remedy};
use crate::{admissions, lifecycle, plans};

pub struct Answer<'a> {
    pub choice: Choice,
    /// The reason for a rejection, or a hint for a retry.
    pub note: Option<&'a str>,
}

pub async fn give(
    tx: &mut Tx,
    actor: &Actor,
    sandbox: &Sandbox,
    decision: &Decision,
    answer: Answer<'_>,
) -> Result<()> {
    let note = answer.note.map(str::trim).filter(|note| !note.is_empty());
    if !decisions::answer(tx, actor, decision, answer.choice, note).await? {
        return notices::touch(tx, decision.subject, decision.project.as_deref(), News::Urgent)
            .await;
    }
    let job = match decision.subject {
        Subject::Plan(plan) => {
            return plans::settle(tx, actor, sandbox, plan, answer.choice == Choice::Run).await;
        }
        Subject::Summary(_) => {
            notices::touch(tx, decision.subject, decision.project.as_deref(), News::Urgent).await?;
            return lifecycle::follow(
                tx,
                actor.by(),
                decision.project.as_deref().unwrap_or_default(),
            )
            .await;
        }
        Subject::Newcomer(newcomer) => {
            return admissions::settle(tx, actor, newcomer, answer.choice).await;
        }
        Subject::Job(job) => jobs::get(tx.db(), job).await?,
        Subject::Question(_) => anyhow::bail!("that is only a card's subject"),
    };
    if decision.is_agents() {
        return jobs::questions::settle(tx, actor, &job, decision, (answer.choice, note)).await;
    }
    // As a note it stays in every later brief, also once another failure has taken its place.
    let known = jobs::notes::after(tx.db(), job.id, 0).await?;
    if let Some(note) = note.filter(|note| known.iter().all(|known| known.text != *note)) {
        jobs::notes::add(tx, actor, &job, note).await?;
    }
    let event = match (answer.choice, note) {
        (Choice::Approve, _) => Event::Approved,
        (Choice::Reject, Some(reason)) => {
            Event::Rejected { by: actor.user.name.clone(), reason: reason.to_owned() }
        }
        (Choice::Reject, None) => refuse!(Invalid, "reject-needs-reason", job = &job.id),
        (Choice::Retry, _) => Event::Retried,
        (Choice::Accept, _) => Event::Accepted,
        (Choice::Raise, _)
            if let Some(Remedy::RaiseBudget { budget, .. }) =
                job.progress.stop().map(|stop| stop.remedy) =>
        {
            return budgets::raise(tx, actor, &job, budget).await;
        }
        (Choice::Cancel, _) => Event::Cancelled,
        (
            Choice::Run
            | Choice::Raise
            | Choice::Discard
            | Choice::AdmitOperator
            | Choice::AdmitViewer
            | Choice::Deny
            | Choice::Allow
            | Choice::Answer
            | Choice::Skip
            | Choice::SignOff,
            _,
        ) => {
            anyhow::bail!("no job offers {:?}", answer.choice)
        }
    };
    jobs::advance(tx, actor.by(), job, event).await.map(drop)
}

/// Words for a job's agent. Returns the note's number, unless they answered a question of its own.
pub async fn note(
    tx: &mut Tx,
    actor: &Actor,
    sandbox: &Sandbox,
    job: &Job,
    text: &str,
) -> Result<Option<i64>> {
    if job.status().has_ended() {
        refuse!(Conflict, "note-too-late", job = &job.id);
    }
    let asked =
        jobs::questions::open(tx.db(), job.id).await?.filter(|asked| asked.kind == Kind::Question);
    match &asked {
        Some(asked) => {
            give(tx, actor, sandbox, asked, Answer { choice: Choice::Answer, note: Some(text) })
                .await
                .map(|()| None)
        }
        None => jobs::notes::add(tx, actor, job, text).await.map(Some),
    }
}

/// For commands that name a job: the decision that `choice` would answer.
pub async fn awaited(tx: &mut Tx, actor: &Actor, id: JobId, choice: Choice) -> Result<Decision> {
    let job = jobs::named(tx.db(), actor, id).await?;
    actor.require(Role::Operator)?;
    let fits = |decision: &Decision| {
        decision.options.contains(&choice)
            || decision.is_open() && choice == Choice::Retry && decision.kind == Kind::Stop
    };
    match decisions::latest(tx.db(), Subject::Job(id), None).await?.filter(fits) {
        Some(decision) if decision.is_open() || decision.answer.is_some() => {
            decision.permit(&actor.user, choice).map(|()| decision)
        }
        _ => refuse!(
            Conflict,
            "job-not-asking",
            job = &id,
            choice = choice.name(),
            status = job.status().text()
        ),
    }
}

/// With `commit`, it is refused unless that is the commit in question.
pub async fn on_job(
    tx: &mut Tx,
    actor: &Actor,
    sandbox: &Sandbox,
    id: JobId,
    answer: Answer<'_>,
    commit: Option<&str>,
) -> Result<Job> {
    if answer.choice == Choice::Cancel {
        return jobs::cancel(tx, actor, id).await;
    }
    let decision = awaited(tx, actor, id, answer.choice).await?;
    if let Some(commit) = commit
        .filter(|commit| commit.len() < 7 || !decision.bound_to.starts_with(&commit.to_lowercase()))
    {
        refuse!(
            Conflict,
            "decision-other-commit",
            job = &id,
            wanted = commit,
            commit = decision.bound_to
        );
    }
    give(tx, actor, sandbox, &decision, answer).await?;
    jobs::get(tx.db(), id).await
}
