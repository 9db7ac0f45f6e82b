//! Prices, grants, gateway keys and usage.

use utoipa_axum::routes;

use super::{Answer, Body, Call, Path, Routes};
use crate::budget::grants::{self, Grant, NewGrant};
use crate::budget::ledger::{self, Report};
use crate::budget::prices::{self, NewPrice, SetPrice};
use crate::gateway::keys::{self, Key, NewKey};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(set_price, list_prices))
        .routes(routes!(add_grant, list_grants))
        .routes(routes!(add_key, list_keys))
        .routes(routes!(revoke_key))
        .routes(routes!(usage))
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
#[utoipa::path(post, path = "/api/grants", request_body = NewGrant, responses((status = OK, body = Grant)))]
async fn add_grant(call: Call, Body(new): Body<NewGrant>) -> Answer<Grant> {
    call.change(async |tx, actor| grants::put(tx, actor, new).await).await
}

/// List grants, with what each has spent
#[utoipa::path(get, path = "/api/grants", responses((status = OK, body = Vec<Grant>)))]
async fn list_grants(call: Call) -> Answer<Vec<Grant>> {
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

/// Report all spend to date
#[utoipa::path(get, path = "/api/usage", responses((status = OK, body = Report)))]
async fn usage(call: Call) -> Answer<Report> {
    call.app.bank.flush().await;
    call.read(async |db, actor| ledger::report(db, actor).await).await
}
