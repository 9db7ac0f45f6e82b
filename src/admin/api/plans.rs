//! Plans, and projects' lifecycles.

use anyhow::Result;
use axum::Json;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Answer, Body, Call, Limit, Path, Query, Routes};
use crate::answers;
use crate::decisions::Choice;
use crate::ids::PlanId;
use crate::jobs::{self, JobView};
use crate::lifecycle::{self, Order};
use crate::plans::{self, Edit, Plan, Task};
use crate::projects::{self, Project};
use crate::store::Db;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(propose, list_plans))
        .routes(routes!(plan, edit_plan))
        .routes(routes!(answer_plan))
        .routes(routes!(order))
        .routes(routes!(delete_project))
}

#[derive(Serialize, ToSchema)]
struct PlanView {
    #[serde(flatten)]
    plan: Plan,
    /// waiting, replaced, discarded, running or settled
    status: &'static str,
    jobs: Vec<JobView>,
}

async fn view(db: &mut Db, plan: Plan) -> Result<PlanView> {
    let (asked, jobs) = (plans::decision(db, plan.id).await?, jobs::of_plan(db, plan.id).await?);
    let status = match asked.answer {
        None if asked.is_open() => "waiting",
        None => "replaced",
        Some(Choice::Run) if jobs.iter().all(|job| job.status().has_ended()) => "settled",
        Some(Choice::Run) => "running",
        Some(_) => "discarded",
    };
    Ok(PlanView { plan, status, jobs: jobs.into_iter().map(JobView::from).collect() })
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewPlan {
    project: String,
    tasks: Vec<Task>,
}

/// Propose a plan. Nothing starts until it is run
#[utoipa::path(post, path = "/api/plans", request_body = NewPlan, responses((status = OK, body = PlanView)))]
async fn propose(call: Call, Body(new): Body<NewPlan>) -> Answer<PlanView> {
    call.change(async |tx, actor| {
        let plan = plans::propose(tx, actor, None, &new.project, new.tasks).await?;
        view(tx.db(), plan).await
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PlanFilter {
    /// Only plans with a lower number, for paging.
    before: Option<PlanId>,
    limit: Option<Limit>,
}

/// List the plans that wait or were run, newest first
#[utoipa::path(get, path = "/api/plans", params(PlanFilter), responses((status = OK, body = Vec<PlanView>)))]
async fn list_plans(call: Call, Query(filter): Query<PlanFilter>) -> Answer<Vec<PlanView>> {
    call.read(async |db, actor| {
        let mut views = Vec::new();
        for plan in plans::list(db, actor, filter.before, Limit::of(filter.limit)).await? {
            views.push(view(db, plan).await?);
        }
        Ok(views)
    })
    .await
}

/// Get a plan, with its jobs
#[utoipa::path(get, path = "/api/plans/{id}", params(("id" = PlanId, Path)), responses((status = OK, body = PlanView)))]
async fn plan(call: Call, Path(id): Path<PlanId>) -> Answer<PlanView> {
    call.read(async |db, actor| {
        let plan = plans::named(db, actor, id).await?;
        view(db, plan).await
    })
    .await
}

/// Edit a waiting plan. The answer is the revision that replaces it, which has a new id
#[utoipa::path(patch, path = "/api/plans/{id}", params(("id" = PlanId, Path)), request_body = Edit, responses((status = OK, body = PlanView)))]
async fn edit_plan(call: Call, Path(id): Path<PlanId>, Body(edit): Body<Edit>) -> Answer<PlanView> {
    call.change(async |tx, actor| {
        let plan = plans::edit(tx, actor, id, edit).await?;
        view(tx.db(), plan).await
    })
    .await
}

/// Run or discard a plan
#[utoipa::path(post, path = "/api/plans/{id}/{choice}", params(("id" = PlanId, Path), ("choice" = Choice, Path)), responses((status = OK, body = PlanView)))]
async fn answer_plan(call: Call, Path((id, choice)): Path<(PlanId, Choice)>) -> Answer<PlanView> {
    call.change(async |tx, actor| {
        let (plan, asked) =
            (plans::named(tx.db(), actor, id).await?, plans::decision(tx.db(), id).await?);
        answers::give(tx, actor, &call.app.sandbox, &asked, answers::Answer { choice, note: None })
            .await?;
        view(tx.db(), plan).await
    })
    .await
}

/// Pause, resume, stop, close or reopen a project, or accept its summary
#[utoipa::path(post, path = "/api/projects/{id}/{order}", params(("id" = String, Path), ("order" = Order, Path)), responses((status = OK, body = Project)))]
async fn order(call: Call, Path((id, order)): Path<(String, Order)>) -> Answer<Project> {
    call.change(async |tx, actor| lifecycle::order(tx, actor, &id, order).await).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Confirmation {
    /// The project's name again.
    #[serde(default)]
    confirm: String,
}

/// Delete a project with its jobs, plans and conversations. Its repository is not touched
#[utoipa::path(delete, path = "/api/projects/{id}", params(("id" = String, Path), Confirmation), responses((status = OK, body = Project)))]
async fn delete_project(
    call: Call,
    Path(id): Path<String>,
    Query(asked): Query<Confirmation>,
) -> Answer<Project> {
    Ok(Json(
        projects::delete(&call.app.store, &call.app.config.data, &call.actor, &id, &asked.confirm)
            .await?,
    ))
}
