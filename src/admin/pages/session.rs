//! A signed-in browser.

use anyhow::Result;
use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Redirect, Response};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use serde_json::json;

use super::{Problem, Site};
use crate::admin::web_chat;
use crate::clock::{DAY, MINUTE};
use crate::people::credentials::{self, Kind};
use crate::people::{User, accounts, identities};
use crate::sign_in::proxy;
use crate::store::{Db, Topic, Tx, audit};

const COOKIE: &str = "nodgate_session";

pub struct Session {
    pub user: User,
    secret: String,
}

pub fn cookie_in(headers: &HeaderMap, name: &str) -> String {
    let lines = headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
    let cookie = lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == name);
    cookie.map(|cookie| cookie.value().to_owned()).unwrap_or_default()
}

impl Session {
    pub async fn find(db: &mut Db, site: &Site, headers: &HeaderMap) -> Result<Option<Self>> {
        let secret = cookie_in(headers, COOKIE);
        let mut user = credentials::holder(db, Kind::Session, &secret).await?;
        // Someone else may have signed in to the proxy, in the same browser.
        if let Some(identity) = proxy::identify(&site.app.config.sign_in, headers)? {
            let vouched = identities::find(db, &identity).await?.map(|known| known.user.id);
            user.take_if(|user| vouched != Some(user.id));
        }
        Ok(user.map(|user| Self { user, secret }))
    }

    /// For streams, which outlive the request that opened them.
    pub async fn still_holds(&self, db: &mut Db) -> Result<bool> {
        Ok(credentials::holder(db, Kind::Session, &self.secret).await?.is_some())
    }
}

impl FromRequestParts<Site> for Session {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self, Response> {
        let found =
            async { Self::find(&mut *site.app.store.read().await?, site, &parts.headers).await };
        match found.await.map_err(|error| Problem(error).into_response())? {
            Some(session) => Ok(session),
            None if parts.uri.path() == "/" && site.app.config.sign_in.has_provider() => {
                Err(Redirect::to("/signin").into_response())
            }
            None => Err(Problem(refusal!(Unauthenticated, "page-sign-in")).into_response()),
        }
    }
}

/// One by the organisation's sign-in is short, so that what changes there soon counts here.
pub async fn begin(mut tx: Tx, site: &Site, user: User, method: &str) -> Result<Response> {
    let (actor, lifetime) =
        (user.via(web_chat::CHANNEL), if method == "link" { 30 * DAY } else { 12 * 60 * MINUTE });
    accounts::link(&mut tx, &actor, &web_chat::person(&actor.user)).await?;
    let secret = credentials::issue_for(&mut tx, &actor, &actor.user.name, Kind::Session, lifetime)
        .await?
        .secret;
    audit::record(
        &mut tx,
        actor.by(),
        "user.sign_in",
        format!("user:{}", actor.user.name),
        None,
        json!({"method": method}),
    )
    .await?;
    tx.commit().await?;
    Ok(site.go_home(secret, Duration::milliseconds(lifetime)))
}

pub async fn sign_out(State(site): State<Site>, session: Session) -> Result<Response, Problem> {
    let (mut tx, actor) = (site.app.store.write().await?, session.user.via(web_chat::CHANNEL));
    credentials::use_up(&mut tx, Kind::Session, &session.secret).await?;
    audit::record(
        &mut tx,
        actor.by(),
        "user.sign_out",
        format!("user:{}", actor.user.name),
        None,
        json!({}),
    )
    .await?;
    tx.wake(Topic::WebChat);
    tx.commit().await?;
    Ok(site.go_home(String::new(), Duration::ZERO))
}

impl Site {
    pub(super) fn cookie(&self, name: &'static str, value: String, lifetime: Duration) -> String {
        let cookie =
            Cookie::build((name, value)).path("/").http_only(true).same_site(SameSite::Lax);
        cookie.secure(self.app.config.origin().starts_with("https:")).max_age(lifetime).to_string()
    }

    fn go_home(&self, secret: String, lifetime: Duration) -> Response {
        ([(header::SET_COOKIE, self.cookie(COOKIE, secret, lifetime))], Redirect::to("/"))
            .into_response()
    }
}
