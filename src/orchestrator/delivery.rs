//! Lands approved work on the base branch, as one commit.

use anyhow::Result;

use super::driver::Driver;
use crate::ids::Subject;
use crate::repo::{Landing, Source};
use crate::workflow::{CommitId, Event, Failure, FailureKind};
use crate::{clip, decisions, jobs};

impl Driver<'_> {
    /// Makes the commit to land. If the base has moved, it makes the combination to test first.
    pub async fn deliver(&mut self) -> Result<Event> {
        if self.job.facts.diff.files == 0 {
            return Ok(Event::NothingToDeliver);
        }
        self.take_merge_turn().await;
        let (message, author, (base, head)) =
            (self.commit_message().await?, self.job.requester_name.clone(), self.range());
        let branch = self.job.branch.clone();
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
            let commit = source.squash(&base, &head, &author, &message)?;
            Ok(commit.map_or(Event::NothingToDeliver, |commit| Event::Landing { commit }))
        };
        self.source.run(prepare).await
    }

    pub async fn land(&mut self, commit: CommitId) -> Result<Event> {
        self.take_merge_turn().await;
        let base = self.job.progress.base.clone();
        Ok(match self.source.run(move |source| source.land(&base, &commit)).await? {
            Landing::Landed => Event::Landed,
            Landing::Overtaken => Event::Overtaken,
        })
    }

    async fn commit_message(&self) -> Result<String> {
        let (job, mut db) = (&self.job, self.app.store.read().await?);
        let brief = jobs::brief(&mut db, job.id).await?;
        let body = clip::head(
            brief
                .strip_prefix(&job.title)
                .filter(|rest| rest.is_empty() || rest.starts_with(['\r', '\n']))
                .unwrap_or(&brief)
                .trim(),
            2000,
        );
        let approver = decisions::approver(&mut db, Subject::Job(job.id)).await?;
        let approved_by = approver.map(|name| format!("Approved-by: {name}\n")).unwrap_or_default();
        Ok(format!(
            "{}\n\n{body}\n\nRequested-by: {}\n{approved_by}Agent: {}\nJob: {}\n",
            job.title, job.requester_name, job.agent, job.branch
        ))
    }
}

pub fn conflict(files: Vec<String>) -> Option<Failure> {
    (!files.is_empty()).then(|| Failure::new(FailureKind::Conflict, files.join("\n")))
}
