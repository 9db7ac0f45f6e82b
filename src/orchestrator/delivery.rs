//! Delivers approved work as one commit: to the base branch, here or on the remote, or as a pull request.

use anyhow::Result;

use super::driver::Driver;
use super::pulls;
use crate::forge::{self, NewPull};
use crate::ids::Subject;
use crate::jobs::pulls::Opened;
use crate::jobs::{self, runs};
use crate::repo::{Landing, Source};
use crate::workflow::{CommitId, Delivery, Event, Failure, FailureKind};
use crate::{clip, decisions};

const MAX_BODY: usize = 2000;

impl Driver<'_> {
    /// Makes the commit to land. If the base has moved, it makes the combination to test first.
    pub async fn deliver(&mut self) -> Result<Event> {
        if self.job.facts.diff.files == 0 {
            return Ok(Event::NothingToDeliver);
        }
        match self.job.stage().deliver {
            Some(Delivery::PullRequest) => self.source.catch_up().await?,
            // A push finds out by itself whether the remote has moved.
            _ => self.take_merge_turn().await,
        }
        let message = format!("{}\n\n{}", self.job.title, self.commit_body().await?);
        let (author, branch, (base, head)) =
            (self.job.requester_name.clone(), self.job.branch.clone(), self.range());
        let offered = self.job.progress.offered.clone();
        let prepare = move |source: &Source| {
            // Refuses if someone has added to the branch, as their commit would be left out.
            source.save(&branch, &head)?;
            let tip = source.refresh()?;
            if tip != base {
                source.provide(&tip)?;
                let combination = source.combine(&base, &head, &tip)?;
                return Ok(Event::Combined {
                    base: tip,
                    commit: combination.commit,
                    conflict: conflict(combination.conflicts),
                });
            }
            // A push that changes nothing would only void the pull request's approvals.
            if let Some(commit) = offered
                && source.tree_of(&commit)? == source.tree_of(&head)?
            {
                return Ok(Event::Landing { commit });
            }
            let commit = source.squash(&base, &head, &author, &message)?;
            Ok(commit.map_or(Event::NothingToDeliver, |commit| Event::Landing { commit }))
        };
        self.source.run(prepare).await
    }

    pub async fn land(&mut self, commit: CommitId) -> Result<Event> {
        let (base, delivery) = (self.job.progress.base.clone(), self.job.stage().deliver);
        if delivery == Some(Delivery::PullRequest) {
            return self.offer(&commit).await;
        }
        self.take_merge_turn().await;
        let landing = match delivery {
            Some(Delivery::Push) => self.source.land_there(&base, &commit).await?,
            _ => self.source.run(move |source| source.land(&base, &commit)).await?,
        };
        Ok(match landing {
            Landing::Landed => Event::Landed,
            Landing::Overtaken => Event::Overtaken,
        })
    }

    /// Makes `commit` all that the job's pull request has. It looks before it opens one, so it can be repeated.
    async fn offer(&mut self, commit: &CommitId) -> Result<Event> {
        let (job, source, store) = (&self.job, &self.source, &self.app.store);
        let (forge, branch) = (forge::of(self.project.remote.as_ref())?, job.pull_branch());
        store.change(async |tx| jobs::pulls::intend(tx, job).await).await?;
        let found = forge.find(&branch).await?;
        if let Some(ending) = found.as_ref().and_then(pulls::ending) {
            return Ok(ending);
        }
        match source.remote_head(&branch).await? {
            Some(theirs) if source.contains(&theirs, commit).await? => {}
            Some(theirs) if job.progress.offered.as_ref() != Some(&theirs) => {
                return pulls::take_in(source, job, theirs).await;
            }
            before => source.push(&branch, before.as_ref(), commit).await?,
        }
        let pull = match found {
            Some(pull) => pull,
            None => {
                let checks: Vec<_> =
                    job.checks().iter().chain(&job.warnings()).map(ToString::to_string).collect();
                let body = forge::verbatim(&format!(
                    "{}\n{}",
                    self.commit_body().await?,
                    checks.join("\n")
                ));
                let body = text!("pull-body", job = &job.id, details = body).to_string();
                forge
                    .open(NewPull {
                        branch: &branch,
                        base: &source.branch,
                        title: &job.title,
                        body: &body,
                    })
                    .await?
            }
        };
        store.change(async |tx| jobs::pulls::describe(tx, job, &pull, None).await).await?;
        self.job.pull = Some(Opened { number: pull.number, url: pull.url, note: None });
        Ok(Event::Offered)
    }

    /// The request as it was typed, without the chat or the earlier job that came with it, and who had a part.
    async fn commit_body(&self) -> Result<String> {
        let (job, mut db) = (&self.job, self.app.store.read().await?);
        let (request, _) = jobs::request(&mut db, job.id).await?;
        let body = clip::head(clip::below(&request, &job.title), MAX_BODY);
        let approver = decisions::approver(&mut db, Subject::Job(job.id)).await?;
        let approved_by = approver.map(|name| format!("Approved-by: {name}\n")).unwrap_or_default();
        let agents: String = runs::authors(&mut db, job.id)
            .await?
            .iter()
            .map(|agent| format!("Agent: {agent}\n"))
            .collect();
        Ok(format!(
            "{body}\n\nRequested-by: {}\n{approved_by}{agents}Job: {}\n",
            job.requester_name, job.branch
        ))
    }
}

pub fn conflict(files: Vec<String>) -> Option<Failure> {
    (!files.is_empty()).then(|| Failure::new(FailureKind::Conflict, files.join("\n")))
}
