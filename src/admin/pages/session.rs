//! Signing a browser in, by a one-time link.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::Result;
use axum::extract::{FromRequestParts, Query, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Redirect, Response};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use serde::Deserialize;

use super::{Problem, Site};
use crate::admin::web_chat;
use crate::people::credentials::{self, Kind, SESSION_DAYS};
use crate::people::{Actor, User, accounts};
use crate::store::{Db, Topic, Tx, audit};

const COOKIE: &str = "nodgate_session";

pub async fn sign_in_link(
    tx: &mut Tx,
    actor: &Actor,
    name: &str,
    mut address: SocketAddr,
) -> Result<String> {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    Ok(format!(
        "http://{address}/signin?code={}",
        credentials::issue(tx, actor, name, Kind::SignIn).await?
    ))
}

pub struct Session {
    pub user: User,
    secret: String,
}

impl Session {
    async fn find(db: &mut Db, headers: &HeaderMap) -> Result<Option<Self>> {
        let lines = headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
        let cookie =
            lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == COOKIE);
        let secret = cookie.map(|cookie| cookie.value().to_owned()).unwrap_or_default();
        Ok(credentials::holder(db, Kind::Session, &secret).await?.map(|user| Self { user, secret }))
    }

    /// For streams, which outlive the request that opened them.
    pub async fn still_holds(&self, db: &mut Db) -> Result<bool> {
        Ok(credentials::holder(db, Kind::Session, &self.secret).await?.is_some())
    }
}

impl FromRequestParts<Site> for Session {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, Problem> {
        let session = Self::find(&mut *site.store.read().await?, &parts.headers).await?;
        Ok(session.ok_or_else(|| refusal!(Unauthenticated, "page-sign-in"))?)
    }
}

#[derive(Deserialize)]
pub struct Link {
    #[serde(default)]
    code: String,
}

pub async fn sign_in(
    State(site): State<Site>,
    Query(link): Query<Link>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let mut tx = site.store.write().await?;
    let Some(user) = credentials::use_up(&mut tx, Kind::SignIn, &link.code).await? else {
        // Opening the same link twice is no reason to turn away someone who is signed in.
        return match Session::find(tx.db(), &headers).await? {
            Some(_) => Ok(Redirect::to("/").into_response()),
            None => Err(refusal!(
                Unauthenticated,
                "page-link-used",
                minutes = credentials::ONE_TIME_MINUTES
            )
            .into()),
        };
    };
    let actor = user.via(web_chat::CHANNEL);
    accounts::link(&mut tx, &actor, &web_chat::person(&actor.user)).await?;
    let secret = credentials::issue(&mut tx, &actor, &actor.user.name, Kind::Session).await?;
    tx.commit().await?;
    Ok(go_home(secret, Duration::days(SESSION_DAYS)))
}

pub async fn sign_out(State(site): State<Site>, session: Session) -> Result<Response, Problem> {
    let (mut tx, actor) = (site.store.write().await?, session.user.via(web_chat::CHANNEL));
    credentials::use_up(&mut tx, Kind::Session, &session.secret).await?;
    audit::record(
        &mut tx,
        actor.by(),
        "user.sign_out",
        format!("user:{}", actor.user.name),
        None,
        serde_json::json!({}),
    )
    .await?;
    tx.wake(Topic::WebChat);
    tx.commit().await?;
    Ok(go_home(String::new(), Duration::ZERO))
}

fn go_home(secret: String, lifetime: Duration) -> Response {
    let cookie = Cookie::build((COOKIE, secret))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .max_age(lifetime);
    ([(header::SET_COOKIE, cookie.to_string())], Redirect::to("/")).into_response()
}
