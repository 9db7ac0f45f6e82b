//! Plans: tasks that the planner proposes and a person confirms.
//!
//! A plan never changes. A revision is a new plan, so Run plan confirms exactly what was shown.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use crate::decisions::{self, Choice, Decision, Kind, Question, Rule};
use crate::ids::{ChatId, JobId, PlanId, Subject};
use crate::jobs::{self, NewJob, Provenance};
use crate::notices::{self, News, Origin};
use crate::people::{Actor, Role};
use crate::runner::Sandbox;
use crate::store::audit::By;
use crate::store::{Db, Tx};
use crate::{attachments, clip, secrets};

const MAX_TASKS: usize = 30;
/// The planner's tool.
pub const PROPOSE: &str = "propose_plan";

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Task {
    pub title: String,
    pub brief: String,
    /// Indexes of earlier tasks that must be done first.
    #[serde(default, deserialize_with = "none_if_null")]
    pub after: Vec<usize>,
}

fn none_if_null<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<usize>, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

#[derive(Debug, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Plan {
    pub id: PlanId,
    #[serde(skip)]
    pub chat_id: ChatId,
    pub project: String,
    #[sqlx(json)]
    pub tasks: Vec<Task>,
}

/// Reads the arguments of [`PROPOSE`]. The error is in words for the model.
pub fn read(arguments: serde_json::Value) -> Result<Vec<Task>, String> {
    #[derive(Deserialize)]
    struct Proposal {
        tasks: Vec<Task>,
    }
    let Proposal { mut tasks } =
        serde_json::from_value(arguments).map_err(|error| error.to_string())?;
    if !(1..=MAX_TASKS).contains(&tasks.len()) {
        return Err(prompt!("plan_size", most = MAX_TASKS));
    }
    for (index, task) in tasks.iter_mut().enumerate() {
        (task.title, task.brief) = (clip::line(&task.title, 80), task.brief.trim().to_owned());
        if task.title.is_empty() || task.brief.is_empty() {
            return Err(prompt!("plan_task_empty", index = index));
        }
        if task.after.iter().any(|earlier| *earlier >= index) {
            return Err(prompt!("plan_order", index = index));
        }
        task.after.sort_unstable();
        task.after.dedup();
    }
    Ok(tasks)
}

/// Shows `tasks` in answer to `asker`, in place of the plan that was waiting in that chat.
pub async fn propose(
    tx: &mut Tx,
    asker: &Actor,
    origin: &Origin,
    project: &str,
    tasks: &[Task],
) -> Result<()> {
    withdraw(tx, By::SERVICE, origin.chat, project).await?;
    let insert = sqlx::query_scalar(
        "INSERT INTO plans (chat_id, project, tasks) VALUES (?, ?, ?) RETURNING id",
    );
    let subject = Subject::Plan(
        insert.bind(origin.chat).bind(project).bind(Json(tasks)).fetch_one(tx.db()).await?,
    );
    let question = Question {
        kind: Kind::Plan,
        project: Some(project),
        rule: Rule::for_role(Role::Operator),
        subject,
        bound_to: &secrets::digest(&serde_json::to_string(tasks)?),
        options: &[Choice::Run, Choice::Discard],
        text: text!("ask-plan", count = tasks.len()),
    };
    decisions::ask(tx, question).await?;
    notices::show(tx, origin, asker.user.id, subject).await
}

pub async fn withdraw(tx: &mut Tx, by: By<'_>, chat: ChatId, project: &str) -> Result<()> {
    let Some((_, decision)) = waiting(tx.db(), chat, project).await? else { return Ok(()) };
    decisions::withdraw(tx, by, decision.subject).await?;
    notices::touch(tx, decision.subject, Some(project), News::Urgent).await
}

/// The chat's plan that nobody has answered yet.
pub async fn waiting(db: &mut Db, chat: ChatId, project: &str) -> Result<Option<(Plan, Decision)>> {
    let newest = sqlx::query_as::<_, Plan>(
        "SELECT * FROM plans WHERE chat_id = ? AND project = ? ORDER BY id DESC LIMIT 1",
    );
    let Some(plan) = newest.bind(chat).bind(project).fetch_optional(&mut *db).await? else {
        return Ok(None);
    };
    let decision = decisions::latest(db, Subject::Plan(plan.id), None).await?;
    Ok(decision.filter(Decision::is_open).map(|decision| (plan, decision)))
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
    // The jobs stay in the plan's thread, and each gets what was shown to the planner.
    let message = notices::card_in_group(tx.db(), plan.chat_id, Subject::Plan(id)).await?;
    let files = attachments::of_conversation(tx.db(), plan.chat_id, &plan.project).await?;
    let mut started: Vec<JobId> = Vec::new();
    for task in plan.tasks.into_iter().filter(|_| run) {
        let provenance = Provenance {
            origin: Some(Origin { chat: plan.chat_id, message: message.clone() }),
            plan: Some(id),
            files: files.clone(),
            title: Some(task.title),
            after: task.after.iter().map(|index| started[*index]).collect(),
        };
        started.push(
            jobs::dispatch(tx, actor, sandbox, NewJob::of(&plan.project, task.brief), provenance)
                .await?
                .id,
        );
    }
    notices::touch(tx, Subject::Plan(id), Some(&plan.project), News::Urgent).await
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
        .ok_or_else(|| refusal!(NotFound, "decision-unknown"))
}
