//! Deletes a project, and all that the service keeps for it. The ledger and the audit log stay.

use anyhow::Result;
use serde_json::json;

use super::Project;
use crate::data_dir::DataDir;
use crate::jobs::pulls;
use crate::people::{Actor, Role};
use crate::runner::Scratch;
use crate::store::{Store, Topic, audit};

/// What no foreign key reaches. `?1` is the project.
const LOOSE_ENDS: &str = "
    CREATE TEMP TABLE gone AS
        SELECT 'job:' || id AS name FROM jobs WHERE project = ?1
        UNION SELECT 'run:' || runs.id FROM jobs JOIN runs ON job_id = jobs.id WHERE project = ?1
        UNION SELECT 'turn:' || id FROM turns WHERE scope = 'project:' || ?1
        UNION SELECT subject FROM decisions WHERE project = ?1
        UNION SELECT 'question:' || id FROM decisions WHERE project = ?1;
    DELETE FROM cards WHERE subject IN gone;
    DELETE FROM sent_about WHERE subject IN gone;
    DELETE FROM attachments WHERE id IN (SELECT attachment_id FROM attached WHERE owner IN gone)
        AND id NOT IN (SELECT attachment_id FROM attached WHERE owner NOT IN gone);
    DELETE FROM attached WHERE owner IN gone;
    DROP TABLE gone;
    DELETE FROM turns WHERE scope = 'project:' || ?1;
    DELETE FROM recaps WHERE scope = 'project:' || ?1;
    DELETE FROM budgets WHERE scope = 'project:' || ?1;
    DELETE FROM gateway_keys WHERE scope = 'project:' || ?1;
    DELETE FROM projects WHERE id = ?1";

/// `confirmation` must be the project's name again.
pub async fn delete(
    store: &Store,
    data: &DataDir,
    actor: &Actor,
    id: &str,
    confirmation: &str,
) -> Result<Project> {
    actor.require(Role::Admin)?;
    let project = super::named(&mut *store.read().await?, actor, id).await?;
    let id = &project.id;
    if !confirmation.trim().eq_ignore_ascii_case(id) {
        refuse!(Invalid, "project-unconfirmed", project = id);
    }
    pulls::close_abandoned(store, &project).await?;
    let mut tx = store.write().await?;
    project.require_idle(tx.db()).await?;
    sqlx::query(LOOSE_ENDS).bind(id).execute(tx.db()).await?;
    audit::record(
        &mut tx,
        actor.by(),
        "project.delete",
        format!("project:{id}"),
        Some(id),
        json!({"repo": project.repo}),
    )
    .await?;
    tx.wake(Topic::Catalog);
    tx.commit().await?;
    discard_folders(data, id)?;
    Ok(project)
}

/// Only ever folders inside `data_dir`, so the user's own repository is out of reach.
pub(super) fn discard_folders(data: &DataDir, project: &str) -> Result<()> {
    for folder in [data.mirror(project), data.clone_of(project), data.cache(project)]
        .iter()
        .filter(|folder| folder.exists())
    {
        std::fs::create_dir_all(data.scratch())?;
        std::fs::rename(folder, Scratch::new(data).path())?;
    }
    Ok(())
}
