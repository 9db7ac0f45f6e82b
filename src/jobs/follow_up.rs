//! A new job that carries on from a finished one.

use anyhow::Result;
use serde_json::json;

use super::notes::{self, Note};
use super::{Job, NewJob, Provenance};
use crate::attachments::{self, Owner};
use crate::clip;
use crate::notices::Origin;
use crate::people::Actor;
use crate::runner::Sandbox;
use crate::store::{Db, Tx};
use crate::workflow::Step;

const MAX_PART: usize = 16 * 1024;

/// What someone who did not see `job` needs to know of it, in words for a model.
pub async fn context(db: &mut Db, job: &Job) -> Result<String> {
    let answers = sqlx::query_as::<_, (String, String, i64)>(
        "SELECT stage, output, max(id) FROM runs WHERE job_id = ? AND agent IS NOT NULL AND output != '' GROUP BY stage ORDER BY 3",
    );
    let answers = answers.bind(job.id).fetch_all(&mut *db).await?;
    let answers: Vec<_> = answers.iter().map(|(stage, said, _)| json!({"stage": stage, "said": clip::middle(said.trim(), MAX_PART / 4)})).collect();
    let (task, checks) = (clip::middle(&super::brief(db, job.id).await?, MAX_PART), job.checks());
    let is_unmerged =
        job.facts.diff.files > 0 && !matches!(job.progress.step, Step::Done { landed: Some(_) });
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
    let text = prompt!("follow_up", text = note.text, context = context(tx.db(), earlier).await?);
    let files = attachments::of(tx.db(), Owner::Job(earlier.id))
        .await?
        .iter()
        .map(|file| file.id)
        .collect();
    let new = NewJob { agent: Some(earlier.agent.clone()), ..NewJob::of(&earlier.project, text) };
    let job = super::dispatch(
        tx,
        actor,
        sandbox,
        new,
        Provenance { origin: Some(origin.clone()), files, ..Provenance::default() },
    )
    .await?;
    notes::mark_followed_up(tx, note.id, job.id).await.map(|()| job)
}
