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
    /// delivered elsewhere or only to their own branch, or the undoing of the job that it reverts.
    pub async fn start(&mut self) -> Result<Event> {
        let mut db = self.app.store.read().await?;
        if let Some(problem) = attachments::problem(&mut db, Owner::Job(self.job.id)).await? {
            refuse!(Invalid, "stop-attachment", problem = problem);
        }
        let (mut dependencies, mut reverted) = (Vec::new(), None);
        for id in &self.job.builds_on {
            let earlier = jobs::get(&mut db, *id).await?.progress;
            if matches!(earlier.step, Step::Done { .. }) && earlier.head != earlier.base {
                dependencies.push(earlier);
            }
        }
        if let Some(id) = self.job.reverts {
            reverted = Some(jobs::get(&mut db, id).await?.progress);
        }
        drop(db);

        self.source.catch_up().await?;
        let wanted = self.job.branch.clone();
        let start = move |source: &Source| {
            let base = source.ready_tip()?;
            let mut start = match reverted {
                Some(merged) => source.revert(&merged, &base)?,
                None => Combination { commit: base.clone(), conflicts: Vec::new() },
            };
            for earlier in dependencies {
                let Some(joined) = source.build_on(&earlier, &start.commit)? else { continue };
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
