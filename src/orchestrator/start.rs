//! Finds the commit that a job starts from.

use anyhow::Result;

use super::delivery;
use super::driver::Driver;
use crate::attachments::{self, Owner};
use crate::jobs;
use crate::repo::{Combination, Source};
use crate::workflow::{Event, Step};

impl Driver<'_> {
    /// The base branch's tip, which has its dependencies' work. To that comes the work of those that
    /// delivered only to their own branch, or the undoing of the job that it reverts.
    pub async fn start(&mut self) -> Result<Event> {
        let mut db = self.app.store.read().await?;
        if let Some(problem) = attachments::problem(&mut db, Owner::Job(self.job.id)).await? {
            refuse!(Invalid, "stop-attachment", problem = problem);
        }
        let (mut undelivered, mut reverted) = (Vec::new(), None);
        for id in &self.job.builds_on {
            let earlier = jobs::get(&mut db, *id).await?.progress;
            if earlier.step == (Step::Done { landed: None }) && earlier.head != earlier.base {
                undelivered.push((earlier.base, earlier.head));
            }
        }
        if let Some(id) = self.job.reverts {
            reverted = jobs::get(&mut db, id).await?.progress.landed().cloned();
        }
        drop(db);

        self.source.catch_up().await?;
        let wanted = self.job.branch.clone();
        let start = move |source: &Source| {
            let base = source.ready_tip()?;
            let mut start = match reverted {
                Some(commit) => source.revert(&commit, &base)?,
                None => Combination { commit: base.clone(), conflicts: Vec::new() },
            };
            for (from, to) in undelivered {
                let joined = source.combine(&from, &to, &start.commit)?;
                start.commit = joined.commit;
                start.conflicts.extend(joined.conflicts);
            }
            let branch = source.open_branch(&wanted, &base)?;
            Ok((
                branch,
                Event::Started {
                    base,
                    head: start.commit,
                    conflict: delivery::conflict(start.conflicts),
                },
            ))
        };
        let event;
        (self.job.branch, event) = self.source.run(start).await?;
        Ok(event)
    }
}
