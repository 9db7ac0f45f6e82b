//! Answers the commands that only look.

use anyhow::Result;

use super::grammar::{self, Query};
use super::receive::Exchange;
use crate::decisions;
use crate::ids::Subject;
use crate::jobs::{self, Job};
use crate::notices::{self, Notice};
use crate::projects::Project;
use crate::store::Tx;
use crate::text::Text;

const MOST_LISTED: u32 = 20;
const MOST_CARDS: usize = 5;

impl Exchange<'_> {
    pub async fn show(&self, tx: &mut Tx, query: Query) -> Result<()> {
        let (actor, db) = (&self.actor, tx.db());
        let lines = match query {
            Query::Help => grammar::help(),
            Query::Job(id) => {
                jobs::named(db, actor, id).await?;
                return notices::show(tx, self.origin, actor.user.id, Subject::Job(id)).await;
            }
            Query::Diff(id) => {
                let job = jobs::named(db, actor, id).await?;
                return self.send_diff(tx, job).await;
            }
            Query::Inbox => return self.show_inbox(tx).await,
            Query::Status => {
                let Project { id: project, state, .. } = self.chat.project(db, actor).await?;
                let mut jobs = jobs::unfinished(db, &project, MOST_LISTED + 1).await?;
                let more = jobs
                    .drain(jobs.len().min(MOST_LISTED as usize)..)
                    .next()
                    .map(|_| text!("list-more"));
                let heading = if jobs.is_empty() {
                    text!("status-idle", project = project, state = state.text())
                } else {
                    text!("status-busy", project = project, state = state.text())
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
            Query::Usage(view) => return self.show_usage(tx, view).await,
        };
        self.say(tx, Notice::Lines(lines)).await
    }

    /// A group sees only its own project's, as not everyone there may know of the others.
    async fn show_inbox(&self, tx: &mut Tx) -> Result<()> {
        let mut open = decisions::open(tx.db(), &self.actor).await?;
        open.retain(|decision| decision.waits_for(&self.actor.user));
        if !self.chat.direct {
            let project = self.chat.project(tx.db(), &self.actor).await?.id;
            open.retain(|decision| decision.project.as_ref() == Some(&project));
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
            notices::show(tx, self.origin, self.actor.user.id, decision.card()).await?;
        }
        Ok(())
    }
}

fn job_line(job: &Job) -> Text {
    text!("job-line", job = &job.id, title = &job.title, state = job.in_short(), cost = &job.cost)
}
