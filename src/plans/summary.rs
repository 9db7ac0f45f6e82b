//! What became of a project's plans, for a person to accept. A summary goes by the last plan in it.

use anyhow::Result;

use crate::decisions::{self, Choice, Decision, Kind, Question, Rule};
use crate::ids::{PlanId, Subject};
use crate::jobs::{self, Job};
use crate::money::Money;
use crate::notices::{self, News, Round};
use crate::people::Role;
use crate::store::audit::By;
use crate::store::{Db, Tx};
use crate::text::Text;
use crate::workflow::Status;

/// The plans that have been run, and are in no summary yet.
pub async fn unreported(db: &mut Db, project: &str) -> Result<Vec<PlanId>> {
    let query = sqlx::query_scalar(
        "SELECT id FROM plans WHERE project = ? AND was_run AND summary IS NULL ORDER BY id",
    );
    Ok(query.bind(project).fetch_all(db).await?)
}

pub async fn open(db: &mut Db, project: &str) -> Result<Option<Decision>> {
    let query = sqlx::query_as(
        "SELECT * FROM decisions INDEXED BY decisions_open WHERE closed_at IS NULL AND kind = 'summary' AND project = ?",
    );
    Ok(query.bind(project).fetch_optional(db).await?)
}

/// Returns whether there was anything to report. A summary that nobody has accepted goes into the new one.
pub async fn ask(tx: &mut Tx, project: &str) -> Result<bool> {
    let plans = unreported(tx.db(), project).await?;
    let Some(&last) = plans.last() else { return Ok(false) };
    let mut earlier = None;
    if let Some(subject @ Subject::Summary(id)) =
        open(tx.db(), project).await?.map(|asked| asked.subject)
    {
        decisions::withdraw(tx, By::SERVICE, subject).await?;
        notices::touch(tx, subject, Some(project), News::Urgent).await?;
        earlier = Some(id);
    }
    let update = sqlx::query(
        "UPDATE plans SET summary = ? WHERE project = ? AND was_run AND (summary IS NULL OR summary = ?)",
    );
    update.bind(last).bind(project).bind(earlier).execute(tx.db()).await?;

    let (subject, jobs) = (Subject::Summary(last), jobs::of_summary(tx.db(), project, last).await?);
    let question = Question {
        kind: Kind::Summary,
        project: Some(project),
        subject,
        bound_to: &subject.to_string(),
        options: &[Choice::SignOff],
        text: text!("ask-summary", tally = tally(&jobs)),
        rule: Rule {
            requester: jobs.last().map(|job| job.requester),
            ..Rule::for_role(Role::Operator)
        },
    };
    let decision = decisions::ask(tx, question).await?;
    for plan in plans {
        notices::touch(tx, Subject::Plan(plan), Some(project), News::Urgent).await?;
        notices::show_beside(tx, Subject::Plan(plan), subject, project).await?;
    }
    notices::call_attention(tx, subject, decision, Round::First).await.map(|()| true)
}

pub fn tally(jobs: &[Job]) -> Text {
    let count = |status| jobs.iter().filter(|job| job.status() == status).count();
    let cost = jobs.iter().fold(Money::ZERO, |sum, job| sum + job.cost);
    text!(
        "plan-tally",
        done = count(Status::Done),
        total = jobs.len(),
        cancelled = count(Status::Cancelled),
        cost = &cost
    )
}
