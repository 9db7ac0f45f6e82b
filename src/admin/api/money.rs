//! Prices, budgets, grants, gateway keys and usage.

use axum::Json;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Answer, Body, Call, Failure, Path, Query, Routes};
use crate::budget::budgets::{self, Budget, NewBudget, Terms};
use crate::budget::grants::{self, NewGrant};
use crate::budget::prices::{self, NewPrice, SetPrice};
use crate::budget::report::{self, Filter, Report};
use crate::budget::scorecard::{self, Score};
use crate::budget::table::{self, Refresh, Refreshed};
use crate::gateway::keys::{self, Key, NewKey};
use crate::projects;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(set_price, list_prices, remove_price))
        .routes(routes!(refresh_prices))
        .routes(routes!(set_budget, list_budgets))
        .routes(routes!(change_budget, remove_budget))
        .routes(routes!(add_grant, list_grants))
        .routes(routes!(add_key, list_keys))
        .routes(routes!(revoke_key))
        .routes(routes!(usage))
        .routes(routes!(export_usage))
        .routes(routes!(scores))
}

/// Set a model's price, in place of the published one
#[utoipa::path(post, path = "/api/prices", request_body = NewPrice, responses((status = OK, body = SetPrice)))]
async fn set_price(call: Call, Body(new): Body<NewPrice>) -> Answer<SetPrice> {
    call.change(async |tx, actor| prices::set(tx, actor, new).await).await
}

/// List the prices that have been set
#[utoipa::path(get, path = "/api/prices", responses((status = OK, body = Vec<SetPrice>)))]
async fn list_prices(call: Call) -> Answer<Vec<SetPrice>> {
    call.read(async |db, actor| prices::list(db, actor).await).await
}

/// Grant a resource with a budget, or change a grant
#[utoipa::path(post, path = "/api/grants", request_body = NewGrant, responses((status = OK, body = Budget)))]
async fn add_grant(call: Call, Body(new): Body<NewGrant>) -> Answer<Budget> {
    call.change(async |tx, actor| grants::put(tx, actor, new).await).await
}

/// List grants, with what each has spent
#[utoipa::path(get, path = "/api/grants", responses((status = OK, body = Vec<Budget>)))]
async fn list_grants(call: Call) -> Answer<Vec<Budget>> {
    call.app.bank.flush().await;
    call.read(async |db, actor| grants::list(db, actor).await).await
}

/// Make a gateway key for an outside tool
#[utoipa::path(post, path = "/api/keys", request_body = NewKey, responses((status = OK, body = Key)))]
async fn add_key(call: Call, Body(new): Body<NewKey>) -> Answer<Key> {
    call.change(async |tx, actor| keys::add(tx, actor, new).await).await
}

/// List gateway keys
#[utoipa::path(get, path = "/api/keys", responses((status = OK, body = Vec<Key>)))]
async fn list_keys(call: Call) -> Answer<Vec<Key>> {
    call.read(async |db, actor| keys::list(db, actor).await).await
}

/// Revoke a gateway key
#[utoipa::path(delete, path = "/api/keys/{id}", params(("id" = i64, Path)), responses((status = OK, body = Key)))]
async fn revoke_key(call: Call, Path(id): Path<i64>) -> Answer<Key> {
    call.change(async |tx, actor| keys::revoke(tx, actor, id).await).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PriceName {
    #[serde(default)]
    model: String,
    resource: Option<String>,
}

/// Go back to a model's published price
#[utoipa::path(delete, path = "/api/prices", params(PriceName), responses((status = OK, body = SetPrice)))]
async fn remove_price(call: Call, Query(name): Query<PriceName>) -> Answer<SetPrice> {
    call.change(async |tx, actor| {
        prices::remove(tx, actor, &name.model, name.resource.as_deref()).await
    })
    .await
}

/// Download the latest table of published prices
#[utoipa::path(post, path = "/api/prices/refresh", request_body = Refresh, responses((status = OK, body = Refreshed)))]
async fn refresh_prices(call: Call, Body(wanted): Body<Refresh>) -> Answer<Refreshed> {
    Ok(Json(table::refresh(&call.app.store, &call.actor, wanted).await?))
}

/// Set a budget over all resources, or a job's own
#[utoipa::path(post, path = "/api/budgets", request_body = NewBudget, responses((status = OK, body = Budget)))]
async fn set_budget(call: Call, Body(new): Body<NewBudget>) -> Answer<Budget> {
    call.change(async |tx, actor| budgets::set(tx, actor, new).await).await
}

/// List budgets and grants, with what each has spent
#[utoipa::path(get, path = "/api/budgets", responses((status = OK, body = Vec<Budget>)))]
async fn list_budgets(call: Call) -> Answer<Vec<Budget>> {
    call.app.bank.flush().await;
    call.read(async |db, actor| budgets::list(db, actor).await).await
}

/// Change a budget or a grant
#[utoipa::path(patch, path = "/api/budgets/{id}", params(("id" = i64, Path)), request_body = Terms, responses((status = OK, body = Budget)))]
async fn change_budget(
    call: Call,
    Path(id): Path<i64>,
    Body(terms): Body<Terms>,
) -> Answer<Budget> {
    call.change(async |tx, actor| budgets::change(tx, actor, id, terms).await).await
}

/// Remove a budget or a grant
#[utoipa::path(delete, path = "/api/budgets/{id}", params(("id" = i64, Path)), responses((status = OK, body = Budget)))]
async fn remove_budget(call: Call, Path(id): Path<i64>) -> Answer<Budget> {
    call.change(async |tx, actor| budgets::remove(tx, actor, id).await).await
}

/// Report what was spent
#[utoipa::path(get, path = "/api/usage", params(Filter), responses((status = OK, body = Report)))]
async fn usage(call: Call, Query(filter): Query<Filter>) -> Answer<Report> {
    call.app.bank.flush().await;
    call.read(async |db, actor| report::of(db, actor, &filter).await).await
}

/// Export what was spent, as CSV
#[utoipa::path(get, path = "/api/usage.csv", params(Filter), responses((status = OK, body = String, content_type = "text/csv")))]
async fn export_usage(
    call: Call,
    Query(filter): Query<Filter>,
) -> Result<([(&'static str, &'static str); 1], String), Failure> {
    call.app.bank.flush().await;
    let report = report::of(&mut *call.app.store.read().await?, &call.actor, &filter).await?;
    let Json(csv) = call.change(async |tx, actor| report.export(tx, actor, &filter).await).await?;
    Ok(([("content-type", "text/csv; charset=utf-8")], csv))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ScoreFilter {
    project: Option<String>,
}

/// Show how often each agent's work passes first time, and what a merged job costs
#[utoipa::path(get, path = "/api/scorecard", params(ScoreFilter), responses((status = OK, body = Vec<Score>)))]
async fn scores(call: Call, Query(filter): Query<ScoreFilter>) -> Answer<Vec<Score>> {
    call.read(async |db, actor| {
        if let Some(project) = &filter.project {
            projects::named(db, actor, project).await?;
        }
        scorecard::of(db, actor, filter.project.as_deref()).await
    })
    .await
}
