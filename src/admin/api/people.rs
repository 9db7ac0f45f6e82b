//! Users and teams.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Answer, Body, Call, Path, Routes};
use crate::clock::Moment;
use crate::people::credentials::{self, Credential, Kind};
use crate::people::identities;
use crate::people::teams::{self, NewTeam, Team};
use crate::people::{self, NewUser, Role, User};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(add_user, list_users))
        .routes(routes!(set_role, remove_user))
        .routes(routes!(pair))
        .routes(routes!(token))
        .routes(routes!(link))
        .routes(routes!(invite))
        .routes(routes!(list_credentials))
        .routes(routes!(revoke))
        .routes(routes!(add_team, list_teams))
        .routes(routes!(join, leave))
}

/// Add a user
#[utoipa::path(post, path = "/api/users", request_body = NewUser, responses((status = OK, body = User)))]
async fn add_user(call: Call, Body(new): Body<NewUser>) -> Answer<User> {
    call.change(async |tx, actor| people::add(tx, actor, new).await).await
}

/// List users
#[utoipa::path(get, path = "/api/users", responses((status = OK, body = Vec<identities::Listed>)))]
async fn list_users(call: Call) -> Answer<Vec<identities::Listed>> {
    call.read(async |db, actor| identities::list(db, actor).await).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct UserChange {
    role: Option<Role>,
    /// Who they are at the single sign-on. Empty for nobody.
    sso: Option<String>,
}

/// Change a user's role, or who they are at the single sign-on
#[utoipa::path(patch, path = "/api/users/{name}", params(("name" = String, Path)), request_body = UserChange, responses((status = OK, body = User)))]
async fn set_role(
    call: Call,
    Path(name): Path<String>,
    Body(new): Body<UserChange>,
) -> Answer<User> {
    call.change(async |tx, actor| {
        actor.require(Role::Admin)?;
        if let Some(address) = &new.sso {
            identities::name(tx, actor, &name, address).await?;
        }
        match new.role {
            Some(role) => people::set_role(tx, actor, &name, role).await,
            None => people::named(tx.db(), &name).await,
        }
    })
    .await
}

/// Remove a user, and end their tokens, sign-ins and chat access
#[utoipa::path(delete, path = "/api/users/{name}", params(("name" = String, Path)), responses((status = OK, body = User)))]
async fn remove_user(call: Call, Path(name): Path<String>) -> Answer<User> {
    call.change(async |tx, actor| people::remove(tx, actor, &name).await).await
}

#[derive(Serialize, ToSchema)]
struct Code {
    code: String,
}

/// Make a one-time code that pairs a chat account with a user
#[utoipa::path(post, path = "/api/users/{name}/pair", params(("name" = String, Path)), responses((status = OK, body = Code)))]
async fn pair(call: Call, Path(name): Path<String>) -> Answer<Code> {
    call.change(async |tx, actor| {
        Ok(Code { code: credentials::issue(tx, actor, &name, Kind::PairingCode).await? })
    })
    .await
}

#[derive(Serialize, ToSchema)]
struct Token {
    id: i64,
    token: String,
    expires_at: Moment,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Lifetime {
    /// 90 by default.
    days: Option<u32>,
}

/// Make an API token
#[utoipa::path(post, path = "/api/users/{name}/token", params(("name" = String, Path)), request_body = Lifetime, responses((status = OK, body = Token)))]
async fn token(
    call: Call,
    Path(name): Path<String>,
    Body(lifetime): Body<Lifetime>,
) -> Answer<Token> {
    call.change(async |tx, actor| {
        let issued = credentials::token(tx, actor, &name, lifetime.days).await?;
        Ok(Token { id: issued.id, token: issued.secret, expires_at: issued.expires_at })
    })
    .await
}

#[derive(Serialize, ToSchema)]
struct Link {
    link: String,
}

/// Make a one-time link that signs a browser in
#[utoipa::path(post, path = "/api/users/{name}/link", params(("name" = String, Path)), responses((status = OK, body = Link)))]
async fn link(call: Call, Path(name): Path<String>) -> Answer<Link> {
    call.change(async |tx, actor| {
        Ok(Link { link: credentials::link(tx, actor, &name, &call.app.config).await? })
    })
    .await
}

/// Add a user, with a link that signs them in once, within a week
#[utoipa::path(post, path = "/api/invitations", request_body = NewUser, responses((status = OK, body = Link)))]
async fn invite(call: Call, Body(new): Body<NewUser>) -> Answer<Link> {
    call.change(async |tx, actor| {
        Ok(Link { link: credentials::invite(tx, actor, new, &call.app.config).await? })
    })
    .await
}

/// List tokens, sign-ins, links and codes: everyone's for an admin, and otherwise one's own
#[utoipa::path(get, path = "/api/tokens", responses((status = OK, body = Vec<Credential>)))]
async fn list_credentials(call: Call) -> Answer<Vec<Credential>> {
    call.read(async |db, actor| credentials::list(db, actor).await).await
}

/// Revoke one of those
#[utoipa::path(delete, path = "/api/tokens/{id}", params(("id" = i64, Path)), responses((status = OK, body = Credential)))]
async fn revoke(call: Call, Path(id): Path<i64>) -> Answer<Credential> {
    call.change(async |tx, actor| credentials::revoke(tx, actor, id).await).await
}

/// Add or rename a team
#[utoipa::path(post, path = "/api/teams", request_body = NewTeam, responses((status = OK, body = Team)))]
async fn add_team(call: Call, Body(new): Body<NewTeam>) -> Answer<Team> {
    call.change(async |tx, actor| teams::add(tx, actor, new).await).await
}

/// List teams
#[utoipa::path(get, path = "/api/teams", responses((status = OK, body = Vec<Team>)))]
async fn list_teams(call: Call) -> Answer<Vec<Team>> {
    call.read(async |db, actor| teams::list(db, actor).await).await
}

/// Put a user in a team
#[utoipa::path(put, path = "/api/teams/{team}/members/{user}", params(("team" = String, Path), ("user" = String, Path)), responses((status = OK, body = Team)))]
async fn join(call: Call, Path((team, user)): Path<(String, String)>) -> Answer<Team> {
    call.change(async |tx, actor| teams::set_member(tx, actor, &team, &user, true).await).await
}

/// Take a user out of a team
#[utoipa::path(delete, path = "/api/teams/{team}/members/{user}", params(("team" = String, Path), ("user" = String, Path)), responses((status = OK, body = Team)))]
async fn leave(call: Call, Path((team, user)): Path<(String, String)>) -> Answer<Team> {
    call.change(async |tx, actor| teams::set_member(tx, actor, &team, &user, false).await).await
}
