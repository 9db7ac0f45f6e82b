//! A new job that carries on from a finished one.

use anyhow::Result;

use super::notes::{self, Note};
use super::{Job, NewJob, Provenance, runs};
use crate::attachments::{self, Owner};
use crate::clip;
use crate::notices::Origin;
use crate::people::Actor;
use crate::runner::Sandbox;
use crate::store::{Db, Tx};

const MAX_PART: usize = 16 * 1024;

/// What someone who did not see `job` needs to know of it, in words for a model.
pub async fn context(db: &mut Db, job: &Job) -> Result<String> {
    let answers = runs::answers(db, job.id, MAX_PART / 4).await?;
    let (task, checks) = (clip::middle(&super::brief(db, job.id).await?, MAX_PART), job.checks());
    let is_unmerged = job.facts.diff.files > 0 && job.progress.landed().is_none();
    Ok(prompt!(
        "job",
        job = job.id,
        title = job.title,
        state = job.doing().to_string(),
        task = task,
        answers = answers,
        checks = checks.iter().map(ToString::to_string).collect::<Vec<_>>(),
        output = job.output(),
        unmerged = is_unmerged.then_some([&job.progress.base, &job.progress.head]),
    ))
}

/// Starts the job that `note` asks for, once.
pub async fn dispatch(
    tx: &mut Tx,
    actor: &Actor,
    sandbox: &Sandbox,
    (earlier, note): (&Job, Note),
    origin: &Origin,
) -> Result<Job> {
    if let Some(job) = note.follow_up {
        refuse!(Conflict, "follow-up-exists", job = &job);
    }
    let background = prompt!("follow_up", context = context(tx.db(), earlier).await?);
    let files = attachments::of(tx.db(), Owner::Job(earlier.id))
        .await?
        .iter()
        .map(|file| file.id)
        .collect();
    let new =
        NewJob { agent: Some(earlier.agent.clone()), ..NewJob::of(&earlier.project, note.text) };
    let job = super::dispatch(
        tx,
        actor,
        sandbox,
        new,
        Provenance { origin: Some(origin.clone()), files, background, ..Provenance::default() },
    )
    .await?;
    notes::mark_followed_up(tx, note.id, job.id).await.map(|()| job)
}
