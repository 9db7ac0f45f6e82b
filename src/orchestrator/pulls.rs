//! Follows open pull requests by polling, and turns what happens there into their jobs' events.
//!
//! A project's are read one at a time, as GitHub asks of its clients.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::agent::MAX_FEEDBACK;
use super::delivery;
use crate::app::App;
use crate::forge::{self, Checks, Forge, Pull, Seen, State};
use crate::jobs::pulls::{self, Opened};
use crate::jobs::{self, Job, notes};
use crate::projects::{self, Project};
use crate::refusal::{self, Outage};
use crate::repo::Source;
use crate::store::Topic;
use crate::store::audit::By;
use crate::text::Text;
use crate::workflow::{CommitId, Event, Failure, FailureKind, Step};
use crate::{clip, clock, workers};

pub async fn follow(app: &Arc<App>) {
    let due = |_| async { pulls::projects(&mut *app.store.read().await?).await };
    workers::run("pull requests of", app.store.wakeups(Topic::Pulls), due, |id| {
        poll(app.clone(), id)
    })
    .await;
}

/// Ends when the project has none left, or another remote.
async fn poll(app: Arc<App>, id: String) -> Result<()> {
    let project = projects::get(&mut *app.store.read().await?, &id).await?;
    let forge = forge::of(project.remote.as_ref());
    loop {
        let mut db = app.store.read().await?;
        let followed = pulls::followed(&mut db, &id).await?;
        if followed.is_empty() || projects::get(&mut db, &id).await?.remote != project.remote {
            return Ok(());
        }
        drop(db);
        for (job, seen) in followed {
            let job = jobs::get(&mut *app.store.read().await?, job).await?;
            let Ok(forge) = &forge else { continue };
            let look =
                Look { app: &app, project: &project, forge: &**forge, job: &job, seen: seen.0 };
            let Err(error) = look.take().await else { continue };
            if let Some(opened) = job.pull.clone() {
                let opened = Opened { note: Some(refusal::explain(&error)), ..opened };
                app.store.change(async |tx| pulls::set(tx, &job, opened).await).await?;
            }
            if let Some(Outage(Some(until))) = error.downcast_ref() {
                tokio::time::sleep(Duration::from_millis(
                    (until - clock::now()).max(0).cast_unsigned(),
                ))
                .await;
            }
        }
        tokio::time::sleep(Duration::from_secs(app.config.jobs.poll_s.get().into())).await;
    }
}

/// One look at one pull request.
struct Look<'a> {
    app: &'a App,
    project: &'a Project,
    forge: &'a dyn Forge,
    job: &'a Job,
    seen: Seen,
}

impl Look<'_> {
    async fn take(mut self) -> Result<()> {
        let job = self.job;
        if job.status().has_ended() {
            return pulls::close(&self.app.store, self.forge, job).await;
        }
        let Some(opened) = &job.pull else { return Ok(()) };
        let (pull, seen_before) = (self.forge.get(opened.number).await?, self.seen.len());
        let (event, note) = match ending(&pull) {
            None if job.progress.step == Step::Offered => self.read(&pull).await?,
            ending => (ending, None),
        };
        if event.is_none() && note == opened.note && self.seen.len() == seen_before {
            return Ok(());
        }
        let mut tx = self.app.store.write().await?;
        let now = jobs::get(tx.db(), job.id).await?;
        // The next look starts from the job as it is then.
        if now.rev != job.rev && (pull.state == State::Open || now.status().has_ended()) {
            return Ok(());
        }
        pulls::describe(&mut tx, job, &pull, note).await?;
        pulls::set_seen(&mut tx, job.id, &self.seen).await?;
        if pull.state != State::Open {
            pulls::stop_following(&mut tx, job.id).await?;
        }
        // As a note it stays in every later brief, like the reason for a rejection.
        if let Some(Event::Reviewed {
            failure: Failure { kind: FailureKind::Comments { by }, output, .. },
        }) = &event
        {
            notes::relay(&mut tx, job, by, output).await?;
        }
        if let Some(event) = event {
            jobs::advance(&mut tx, By::SERVICE, now, event).await?;
        }
        tx.commit().await
    }

    /// What an open one calls for, and what the card is to say of its checks.
    async fn read(&mut self, pull: &Pull) -> Result<(Option<Event>, Option<Text>)> {
        let (job, source) =
            (self.job, self.project.source_for(&self.app.config.data, &self.job.template));
        if job.progress.offered.as_ref() != Some(&pull.head) {
            // The API lags behind a push, so git has the last word.
            return match source.remote_head(&job.pull_branch()).await? {
                Some(theirs) if job.progress.offered.as_ref() != Some(&theirs) => {
                    Ok((Some(take_in(&source, job, theirs).await?), None))
                }
                _ => Ok((None, None)),
            };
        }
        if let Some(failure) = self.comments(pull).await? {
            return Ok((Some(Event::Reviewed { failure }), None));
        }
        if pull.has_conflicts {
            source.catch_up().await?;
            if source.run(Source::refresh).await? != job.progress.base {
                return Ok((Some(Event::Overtaken), None));
            }
        }
        Ok(match self.forge.checks(pull, &self.seen).await? {
            Checks::Absent => (None, None),
            Checks::Running => (None, Some(text!("pull-checks-running"))),
            Checks::Passed => (None, Some(text!("pull-checks-passed"))),
            Checks::Failed { key, failed } => {
                let output =
                    clip::middle(prompt!("failed_checks", failed = failed).trim(), MAX_FEEDBACK);
                let failure = Failure::new(FailureKind::Checks, output);
                (
                    self.seen.insert(key).then_some(Event::Reviewed { failure }),
                    Some(FailureKind::Checks.text()),
                )
            }
        })
    }

    /// Anyone may comment on a public repository. Only those who could push to it may direct an agent.
    async fn comments(&mut self, pull: &Pull) -> Result<Option<Failure>> {
        let (mut rights, mut remarks) = (HashMap::new(), Vec::new());
        for remark in self
            .forge
            .remarks(pull)
            .await?
            .into_iter()
            .filter(|remark| self.seen.insert(remark.key.clone()))
        {
            if !rights.contains_key(&remark.account) {
                rights.insert(remark.account.clone(), self.forge.may_write(&remark.account).await?);
            }
            if rights[&remark.account] {
                remarks.push(remark);
            }
        }
        let authors: BTreeSet<_> = remarks.iter().map(|remark| remark.author.as_str()).collect();
        let kind = FailureKind::Comments { by: Vec::from_iter(authors).join(", ") };
        let output =
            clip::middle(prompt!("remarks", remarks = remarks).trim(), notes::MAX_NOTE - 1024);
        Ok((!remarks.is_empty()).then(|| Failure::new(kind, output)))
    }
}

pub fn ending(pull: &Pull) -> Option<Event> {
    match &pull.state {
        State::Open => None,
        State::Merged(commit) => Some(Event::Merged { commit: commit.clone() }),
        State::Closed => Some(Event::Declined),
    }
}

/// Someone has pushed `theirs` to the pull request. It joins the job's work, so that no later push loses it.
pub async fn take_in(source: &Source, job: &Job, theirs: CommitId) -> Result<Event> {
    source.catch_up().await?;
    let progress = job.progress.clone();
    let join = move |source: &Source| {
        let offered = progress.offered.as_ref().unwrap_or(&progress.base);
        let (base, joined) = source.take_in((&progress.base, &progress.head), offered, &theirs)?;
        Ok(Event::Amended {
            theirs,
            base,
            commit: joined.commit,
            conflict: delivery::conflict(joined.conflicts),
        })
    };
    source.run(join).await
}
