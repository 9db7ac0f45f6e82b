//! A job that undoes a merged one. Git does the undoing, and an agent is called only if that conflicts or fails a gate.

use anyhow::Result;

use super::{Job, NewJob, Provenance};
use crate::ids::JobId;
use crate::notices::Origin;
use crate::people::{Actor, Role};
use crate::runner::Sandbox;
use crate::store::Tx;

pub async fn dispatch(
    tx: &mut Tx,
    actor: &Actor,
    sandbox: &Sandbox,
    id: JobId,
    origin: Option<Origin>,
) -> Result<Job> {
    let merged = super::named(tx.db(), actor, id).await?;
    actor.require(Role::Operator)?;
    let Some(commit) = merged.progress.landed() else {
        refuse!(Conflict, "revert-unmerged", job = &id, status = merged.status().text());
    };
    let earlier = sqlx::query_scalar::<_, JobId>(
        "SELECT id FROM jobs WHERE reverts = ? AND status NOT IN ('done', 'cancelled')",
    );
    if let Some(other) = earlier.bind(id).fetch_optional(tx.db()).await? {
        refuse!(Conflict, "revert-exists", job = &id, other = &other);
    }
    let text = prompt!("revert", title = merged.title, commit = commit, job = id);
    let from = Provenance {
        origin,
        reverts: Some(id),
        delivery: merged.template.delivery(),
        ..Provenance::default()
    };
    super::dispatch(tx, actor, sandbox, NewJob::of(&merged.project, text), from).await
}
