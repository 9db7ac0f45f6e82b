//! What a running agent asks of a person. Each is a decision, with a card in the job's thread.

use anyhow::Result;

use super::{Job, notes};
use crate::clip;
use crate::decisions::{self, Choice, Decision, Kind, Rule};
use crate::ids::{DecisionId, JobId, RunId, Subject};
use crate::notices::{self, News};
use crate::people::{Actor, Role};
use crate::runner::Question;
use crate::store::audit::By;
use crate::store::{Db, Topic, Tx};

const MAX_QUESTION: usize = 1200;
const MOST_OPTIONS: usize = 8;
const MAX_OPTION: usize = 300;

pub async fn ask(
    tx: &mut Tx,
    job: &Job,
    run: RunId,
    agent: &str,
    asked: &Question,
) -> Result<DecisionId> {
    let (subject, project, words) =
        (Subject::Job(job.id), Some(job.project.as_str()), clip::head(&asked.text, MAX_QUESTION));
    let (kind, options, text): (_, &[_], _) = match asked.options {
        Some(_) => (
            Kind::Question,
            &[Choice::Answer, Choice::Skip],
            text!("ask-question", job = &job.id, agent = agent, words = words),
        ),
        None => (
            Kind::Permission,
            &[Choice::Allow, Choice::Deny],
            text!("ask-permission", job = &job.id, agent = agent, words = words),
        ),
    };
    let rule = Rule { requester: Some(job.requester), ..Rule::for_role(Role::Operator) };
    let id = decisions::ask(
        tx,
        decisions::Question {
            kind,
            project,
            subject,
            bound_to: &format!("run:{run}"),
            options,
            text,
            rule,
        },
    )
    .await?;
    let labels = asked
        .options
        .iter()
        .flatten()
        .take(MOST_OPTIONS)
        .map(|label| clip::line(label, MAX_OPTION));
    decisions::suggest(tx, id, &labels.collect::<Vec<_>>()).await?;
    super::speak_up(tx, job).await?;
    notices::touch(tx, subject, project, News::Urgent).await?;
    notices::show_under_cards(tx, subject, Subject::Question(id)).await?;
    Ok(id)
}

pub async fn open(db: &mut Db, job: JobId) -> Result<Option<Decision>> {
    let latest = decisions::latest(db, Subject::Job(job), None).await?;
    Ok(latest.filter(|decision| decision.is_open() && decision.is_agents()))
}

/// An answer also goes into later briefs, so that nobody is asked twice.
pub async fn settle(
    tx: &mut Tx,
    actor: &Actor,
    job: &Job,
    decision: &Decision,
    answer: Answered<'_>,
) -> Result<()> {
    match answer {
        (Choice::Answer, None) => refuse!(Invalid, "answer-needs-words", job = &job.id),
        (Choice::Answer, Some(words)) => {
            _ = notes::record(tx, actor, job, words, Some(&decision.question.to_string())).await?
        }
        (_, Some(words)) => _ = notes::add(tx, actor, job, words).await?,
        (_, None) => {}
    }
    tx.wake(Topic::Steering);
    notices::touch(tx, decision.card(), decision.project.as_deref(), News::Urgent).await
}

type Answered<'a> = (Choice, Option<&'a str>);

/// For when the run has ended, or has waited long enough.
pub async fn withdraw(tx: &mut Tx, job: JobId) -> Result<()> {
    let Some(decision) = open(tx.db(), job).await? else { return Ok(()) };
    decisions::withdraw(tx, By::SERVICE, decision.subject).await?;
    notices::touch(tx, decision.card(), decision.project.as_deref(), News::Urgent).await
}
