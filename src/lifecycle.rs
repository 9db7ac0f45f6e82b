//! Moves projects through their lifecycle: by a person's order, and by themselves as plans come and go.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::decisions::{self, Choice};
use crate::ids::Subject;
use crate::jobs;
use crate::notices::{self, News};
use crate::people::{Actor, Role};
use crate::plans::{self, summary};
use crate::projects::{self, Move, Project, State};
use crate::store::audit::{self, By};
use crate::store::{Topic, Tx};
use crate::workflow::{Event, Status, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    Pause,
    Resume,
    Stop,
    Accept,
    Close,
    Reopen,
}

impl Order {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pause => "pause",
            Self::Resume => "resume",
            Self::Stop => "stop",
            Self::Accept => "accept",
            Self::Close => "close",
            Self::Reopen => "reopen",
        }
    }
}

pub async fn order(tx: &mut Tx, actor: &Actor, id: &str, order: Order) -> Result<Project> {
    let (project, by) = (projects::named(tx.db(), actor, id).await?, actor.by());
    actor.require(Role::Operator)?;
    let id = &project.id;
    match order {
        Order::Pause => make(tx, by, id, project.state, Move::Pause).await?,
        Order::Resume => make(tx, by, id, project.state, Move::Resume).await?,
        Order::Stop => stop(tx, by, id).await?,
        Order::Accept => {
            let asked = summary::open(tx.db(), id)
                .await?
                .ok_or_else(|| refusal!(Conflict, "summary-none", project = id))?;
            decisions::answer(tx, actor, &asked, Choice::SignOff, None).await?;
            notices::touch(tx, asked.subject, Some(id), News::Urgent).await?;
        }
        Order::Close | Order::Reopen => {
            if order == Order::Close {
                project.require_idle(tx.db()).await?;
            }
            make(
                tx,
                by,
                id,
                project.state,
                if order == Order::Close { Move::Close } else { Move::Reopen },
            )
            .await?;
            for asked in decisions::open(tx.db(), actor).await? {
                if asked.project.as_ref() == Some(id)
                    && (order == Order::Close || matches!(asked.subject, Subject::Summary(_)))
                {
                    decisions::withdraw(tx, by, asked.subject).await?;
                    notices::touch(tx, asked.subject, Some(id), News::Urgent).await?;
                }
            }
        }
    }
    follow(tx, by, id).await?;
    projects::get(tx.db(), id).await
}

/// Cancels all that would go on without a person. A merge that has begun is left to finish.
async fn stop(tx: &mut Tx, by: By<'_>, project: &str) -> Result<()> {
    let mut jobs = jobs::unfinished(tx.db(), project, u32::MAX).await?;
    jobs.retain(|job| {
        matches!(job.status(), Status::Queued | Status::Running) || job.paused_until().is_some()
    });
    jobs.retain(|job| !matches!(job.progress.step, Step::Land(_)));
    if jobs.is_empty() {
        refuse!(Conflict, "project-nothing-running", project = project);
    }
    let ids: Vec<_> = jobs.iter().map(|job| job.id).collect();
    audit::record(
        tx,
        by,
        "project.stop",
        format!("project:{project}"),
        Some(project),
        json!({"jobs": ids}),
    )
    .await?;
    // Dependents first, or each would ask a person what to do without its dependency.
    for job in jobs.into_iter().rev() {
        jobs::advance(tx, by, job, Event::Cancelled).await?;
    }
    Ok(())
}

/// Call it when a plan has been proposed or answered, or one of its tasks has ended.
pub async fn follow(tx: &mut Tx, by: By<'_>, project: &str) -> Result<()> {
    let (mut state, mut standing) =
        (projects::get(tx.db(), project).await?.state, plans::standing(tx.db(), project).await?);
    if !standing.has_open_tasks {
        standing.has_summary |= summary::ask(tx, project).await?;
    }
    while let Some(due) = state.due(standing) {
        make(tx, by, project, state, due).await?;
        state = due.rule().2;
    }
    Ok(())
}

async fn make(tx: &mut Tx, by: By<'_>, project: &str, from: State, made: Move) -> Result<()> {
    let to = from.after(made).ok_or_else(|| {
        refusal!(Conflict, "project-out-of-turn", project = project, state = from.text())
    })?;
    sqlx::query("UPDATE projects SET state = ? WHERE id = ?")
        .bind(to)
        .bind(project)
        .execute(tx.db())
        .await?;
    let action = format!("project.{}", made.rule().0);
    audit::record(
        tx,
        by,
        &action,
        format!("project:{project}"),
        Some(project),
        json!({"from": from, "to": to}),
    )
    .await?;
    for plan in summary::unreported(tx.db(), project).await? {
        notices::touch(tx, Subject::Plan(plan), Some(project), News::Urgent).await?;
    }
    tx.wake(Topic::Jobs);
    Ok(())
}
