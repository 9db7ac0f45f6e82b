//! Plans: tasks that the planner or a person proposes, and a person confirms.
//!
//! A plan never changes. A revision is a new plan, so Run plan confirms exactly what was shown.

mod estimate;
pub mod summary;
mod tasks;

use std::collections::HashMap;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

pub use tasks::{Edit, Task};

use crate::catalog::{agents, templates};
use crate::decisions::{self, Choice, Decision, Kind, Question, Rule};
use crate::ids::{ChatId, PlanId, Subject};
use crate::jobs::{self, NewJob, Provenance};
use crate::notices::{self, News, Origin};
use crate::people::{Actor, Role};
use crate::projects::{self, Standing, State};
use crate::refusal::RefusalKind;
use crate::runner::Sandbox;
use crate::store::audit::By;
use crate::store::{Db, Tx};
use crate::{attachments, lifecycle, secrets};
use estimate::Estimate;

/// The planner's tool.
pub const PROPOSE: &str = "propose_plan";

#[derive(Debug, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Plan {
    pub id: PlanId,
    /// None for one that came through the API.
    #[serde(skip)]
    pub chat_id: Option<ChatId>,
    pub project: String,
    #[sqlx(json)]
    pub tasks: Vec<Task>,
    /// None until the project has finished a job.
    #[sqlx(json(nullable))]
    pub estimate: Option<Estimate>,
}

/// Reads the arguments of [`PROPOSE`]. The error is in words for the model.
pub fn read(arguments: serde_json::Value) -> Result<Vec<Task>, String> {
    #[derive(Deserialize)]
    struct Proposal {
        tasks: Vec<Task>,
    }
    let Proposal { mut tasks } =
        serde_json::from_value(arguments).map_err(|error| error.to_string())?;
    tasks::check(&mut tasks).map_err(|fault| fault.to_string()).map(|()| tasks)
}

/// Checks that the workflows and agents exist, and spells them as they are stored.
pub async fn resolve(db: &mut Db, tasks: &mut [Task]) -> Result<()> {
    for task in tasks {
        if let Some(name) = &mut task.workflow {
            *name = templates::named(db, name).await?.name;
        }
        if let Some(name) = &mut task.agent {
            *name = agents::named(db, name).await?.id;
        }
    }
    Ok(())
}

/// At `origin` it is shown in place of the plan that was waiting there.
pub async fn propose(
    tx: &mut Tx,
    asker: &Actor,
    origin: Option<&Origin>,
    project: &str,
    mut tasks: Vec<Task>,
) -> Result<Plan> {
    let project = projects::named(tx.db(), asker, project).await?;
    asker.require(Role::Operator)?;
    if project.state == State::Closed {
        project.require_open()?;
    }
    tasks::check(&mut tasks).map_err(|fault| RefusalKind::Invalid.with(fault))?;
    resolve(tx.db(), &mut tasks).await?;
    if let Some(origin) = origin {
        withdraw(tx, asker.by(), origin.chat, &project.id).await?;
    }
    let estimate = estimate::of(tx.db(), &project, &tasks).await?;
    let insert = sqlx::query_as::<_, Plan>(
        "INSERT INTO plans (chat_id, project, tasks, estimate) VALUES (?, ?, ?, ?) RETURNING *",
    );
    let insert = insert.bind(origin.map(|origin| origin.chat)).bind(&project.id).bind(Json(&tasks));
    let plan = insert.bind(estimate.map(Json)).fetch_one(tx.db()).await?;
    let subject = Subject::Plan(plan.id);
    let question = Question {
        kind: Kind::Plan,
        project: Some(&project.id),
        rule: Rule::for_role(Role::Operator),
        subject,
        bound_to: &secrets::digest(&serde_json::to_string(&tasks)?),
        options: &[Choice::Run, Choice::Discard],
        text: text!("ask-plan", count = tasks.len()),
    };
    decisions::ask(tx, question).await?;
    if let Some(origin) = origin {
        notices::show(tx, origin, asker.user.id, subject).await?;
    }
    lifecycle::follow(tx, asker.by(), &project.id).await.map(|()| plan)
}

/// Returns the revision that takes the place of a waiting plan, in that plan's chat.
pub async fn edit(tx: &mut Tx, actor: &Actor, id: PlanId, edit: Edit) -> Result<Plan> {
    let mut plan = named(tx.db(), actor, id).await?;
    let asked = decision(tx.db(), id).await?;
    asked.permit(&actor.user, Choice::Run)?;
    edit.apply(&mut plan.tasks).map_err(|fault| RefusalKind::Invalid.with(fault))?;
    replace(tx, actor.by(), &asked).await?;
    let origin = plan.chat_id.map(|chat| Origin { chat, message: None });
    propose(tx, actor, origin.as_ref(), &plan.project, plan.tasks).await
}

/// The caller has the project's lifecycle follow.
pub async fn withdraw(tx: &mut Tx, by: By<'_>, chat: ChatId, project: &str) -> Result<()> {
    let Some((_, asked)) = waiting(tx.db(), chat, project).await? else { return Ok(()) };
    replace(tx, by, &asked).await
}

async fn replace(tx: &mut Tx, by: By<'_>, asked: &Decision) -> Result<()> {
    decisions::withdraw(tx, by, asked.subject).await?;
    notices::touch(tx, asked.subject, asked.project.as_deref(), News::Urgent).await
}

pub async fn decision(db: &mut Db, id: PlanId) -> Result<Decision> {
    decisions::latest(db, Subject::Plan(id), None).await?.context("a plan has a decision")
}

/// The chat's plan that nobody has answered yet.
pub async fn waiting(db: &mut Db, chat: ChatId, project: &str) -> Result<Option<(Plan, Decision)>> {
    let newest = sqlx::query_as::<_, Plan>(
        "SELECT * FROM plans WHERE chat_id = ? AND project = ? ORDER BY id DESC LIMIT 1",
    );
    let Some(plan) = newest.bind(chat).bind(project).fetch_optional(&mut *db).await? else {
        return Ok(None);
    };
    let asked = decision(db, plan.id).await?;
    Ok(asked.is_open().then_some((plan, asked)))
}

/// The newest plan that waits in the chat or, from the top of a chat, in any of its threads.
/// Slash commands cannot be given inside a thread everywhere.
pub async fn waiting_near(db: &mut Db, chat: ChatId, project: &str) -> Result<Option<Decision>> {
    let query = sqlx::query_as(
        "SELECT decisions.* FROM decisions INDEXED BY decisions_open
         JOIN plans ON subject LIKE 'plan:%' AND plans.id = substr(subject, 6)
         JOIN chats AS planned ON planned.id = chat_id JOIN chats AS here USING (channel, chat)
         WHERE closed_at IS NULL AND plans.project = ?2 AND here.id = ?1
           AND (planned.id = here.id OR planned.is_conversation AND here.thread = '')
         ORDER BY decisions.id DESC",
    );
    Ok(query.bind(chat).bind(project).fetch_optional(db).await?)
}

/// Acts on the answer to a plan: a job for each task, or nothing.
pub async fn settle(
    tx: &mut Tx,
    actor: &Actor,
    sandbox: &Sandbox,
    id: PlanId,
    run: bool,
) -> Result<()> {
    let plan = get(tx.db(), id).await?;
    if run {
        start(tx, actor, sandbox, &plan).await?;
    }
    notices::touch(tx, Subject::Plan(id), Some(&plan.project), News::Urgent).await?;
    lifecycle::follow(tx, actor.by(), &plan.project).await
}

async fn start(tx: &mut Tx, actor: &Actor, sandbox: &Sandbox, plan: &Plan) -> Result<()> {
    let (subject, is_quiet) = (Subject::Plan(plan.id), plan.tasks.len() > 1);
    sqlx::query("UPDATE plans SET was_run = 1 WHERE id = ?").bind(plan.id).execute(tx.db()).await?;
    notices::spread(tx, subject, &plan.project).await?;
    // Each job gets what was shown to the planner.
    let files = match plan.chat_id {
        Some(chat) => {
            attachments::of_conversation(tx.db(), chat, &format!("project:{}", plan.project), false)
                .await?
        }
        None => Vec::new(),
    };
    let mut started = HashMap::new();
    for index in tasks::order(&plan.tasks) {
        let Task { title, brief, after, workflow, agent } = plan.tasks[index].clone();
        let provenance = Provenance {
            plan: Some(plan.id),
            files: files.clone(),
            title: Some(title),
            after: after.iter().map(|index| started[index]).collect(),
            is_quiet: true,
            ..Provenance::default()
        };
        let new = NewJob { template: workflow, agent, ..NewJob::of(&plan.project, brief) };
        let job = jobs::dispatch(tx, actor, sandbox, new, provenance).await?;
        if !is_quiet {
            jobs::speak_up(tx, &job).await?;
        }
        started.insert(index, job.id);
    }
    Ok(())
}

pub async fn standing(db: &mut Db, project: &str) -> Result<Standing> {
    let query = sqlx::query_as(
        "WITH asked AS (SELECT kind FROM decisions INDEXED BY decisions_open WHERE closed_at IS NULL AND project = ?1)
         SELECT 'plan' IN asked AS has_waiting_plan, 'summary' IN asked AS has_summary,
                EXISTS (SELECT 1 FROM plans CROSS JOIN jobs ON plan_id = plans.id
                        WHERE plans.project = ?1 AND was_run AND summary IS NULL AND +status NOT IN ('done', 'cancelled')) AS has_open_tasks",
    );
    Ok(query.bind(project).fetch_one(db).await?)
}

pub async fn get(db: &mut Db, id: PlanId) -> Result<Plan> {
    Ok(sqlx::query_as("SELECT * FROM plans WHERE id = ?").bind(id).fetch_one(db).await?)
}

pub async fn named(db: &mut Db, actor: &Actor, id: PlanId) -> Result<Plan> {
    let query = sqlx::query_as(
        "SELECT plans.* FROM plans JOIN access USING (project) WHERE id = ? AND user_id = ?",
    );
    query
        .bind(id)
        .bind(actor.user.id)
        .fetch_optional(db)
        .await?
        .ok_or_else(|| refusal!(NotFound, "plan-unknown", plan = &id))
}

/// Those that wait or were run, newest first, in the projects that `actor` may see.
pub async fn list(
    db: &mut Db,
    actor: &Actor,
    before: Option<PlanId>,
    limit: u32,
) -> Result<Vec<Plan>> {
    let query = sqlx::query_as(
        "SELECT * FROM plans WHERE +project IN (SELECT project FROM access WHERE user_id = ?) AND id < ?
           AND (was_run OR 'plan:' || id IN (SELECT subject FROM decisions WHERE closed_at IS NULL))
         ORDER BY id DESC LIMIT ?",
    );
    Ok(query
        .bind(actor.user.id)
        .bind(before.unwrap_or(PlanId(i64::MAX)))
        .bind(limit)
        .fetch_all(db)
        .await?)
}
