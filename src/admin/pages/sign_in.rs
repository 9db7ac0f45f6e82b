//! Signing a browser in: by a one-time link, or by the organisation's own sign-in.

use std::net::SocketAddr;

use anyhow::Result;
use askama::Template;
use axum::Form;
use axum::extract::{ConnectInfo, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use cookie::time::Duration;
use serde::Deserialize;
use serde_json::json;

use super::session::{self, Session};
use super::{Problem, Site, Words};
use crate::people::credentials::{self, Kind};
use crate::people::identities::{self, Identity};
use crate::sign_in::{ldap, oidc, proxy};
use crate::store::audit::{self, By};
use crate::text::Text;
use crate::{clip, refusal, secrets};

const FLOW_COOKIE: &str = "nodgate_flow";
const MOST_FAILURES_FOR_A_NAME: u32 = 5;
/// Behind a proxy, everyone has the same address.
const MOST_FAILURES_FROM_AN_ADDRESS: u32 = 50;

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInPage<'a> {
    words: Words,
    has_oidc: bool,
    has_ldap: bool,
    name: &'a str,
    spans: Vec<channels::Span>,
}

impl Site {
    fn form(
        &self,
        headers: &HeaderMap,
        status: StatusCode,
        name: &str,
        said: Option<Text>,
    ) -> Result<Response, Problem> {
        let (settings, words) = (&self.app.config.sign_in, Words::for_browser(headers));
        let said = said
            .or((!settings.has_provider() || settings.proxy.is_some())
                .then(|| text!("page-sign-in")));
        let spans = said.map(|said| said.spans(words.0)).unwrap_or_default();
        let page = SignInPage {
            words,
            has_oidc: settings.oidc.is_some(),
            has_ldap: settings.ldap.is_some(),
            name,
            spans,
        };
        Ok((status, Html(page.render()?)).into_response())
    }

    /// Counts `attempt` against its address unless it succeeds. A failure is audited, and shown on the form.
    async fn try_to(
        &self,
        (peer, headers): (SocketAddr, &HeaderMap),
        name: &str,
        attempt: impl Future<Output = Result<Response>>,
    ) -> Result<Response, Problem> {
        let (throttle, from) = (&self.app.throttle, peer.ip().to_string());
        let outcome = async {
            throttle.attempt(&from, MOST_FAILURES_FROM_AN_ADDRESS).map(|()| attempt)?.await
        };
        let error = match outcome.await {
            Ok(response) => {
                throttle.forgive(&from);
                return Ok(response);
            }
            Err(error) => error,
        };
        let (status, why) = (refusal::status(&error), refusal::explain(&error));
        // Not the name, which is often a password typed in the wrong field.
        if status != StatusCode::TOO_MANY_REQUESTS {
            let (mut tx, detail) =
                (self.app.store.write().await?, json!({"from": from, "why": why.key()}));
            audit::record(&mut tx, By::SERVICE, "user.sign_in_fail", "sign-in", None, detail)
                .await?;
            tx.commit().await?;
        }
        self.form(headers, status, name, Some(why))
    }

    async fn admit(&self, identity: Identity) -> Result<Response> {
        let mut tx = self.app.store.write().await?;
        let user = identities::admit(&mut tx, &identity).await?;
        session::begin(tx, self, user, identity.provider).await
    }

    async fn flow<'a>(&'a self, secret: &'a str) -> Result<oidc::Flow<'a>> {
        let config = &self.app.config;
        oidc::Flow::new(
            &config.sign_in,
            format!("{}/signin/oidc/callback", config.origin()),
            secret,
        )
        .await
    }
}

#[derive(Deserialize)]
pub struct Returned {
    code: Option<String>,
    #[serde(default)]
    state: String,
    error: Option<String>,
}

pub async fn page(
    State(site): State<Site>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Query(link): Query<Returned>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let store = &site.app.store;
    let by_link = async |code: &str| {
        let mut tx = store.write().await?;
        match credentials::use_up(&mut tx, Kind::SignIn, code).await? {
            Some(user) => session::begin(tx, &site, user, "link").await,
            // Opening the same link twice is no reason to turn away someone who is signed in.
            None if Session::find(tx.db(), &site, &headers).await?.is_some() => {
                Ok(Redirect::to("/").into_response())
            }
            None => refuse!(Unauthenticated, "page-link-used"),
        }
    };
    match (link.code, proxy::identify(&site.app.config.sign_in, &headers)?) {
        (Some(code), _) => site.try_to((peer, &headers), "", by_link(&code)).await,
        (None, Some(identity)) => site.try_to((peer, &headers), "", site.admit(identity)).await,
        (None, None) => site.form(&headers, StatusCode::OK, "", None),
    }
}

#[derive(Deserialize)]
pub struct Password {
    name: String,
    password: String,
}

pub async fn by_password(
    State(site): State<Site>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    Form(typed): Form<Password>,
) -> Result<Response, Problem> {
    // A directory ignores case, spaces and the width of letters, so a name's spellings share one count.
    let letters =
        typed.name.to_lowercase().chars().filter(char::is_ascii_alphanumeric).collect::<String>();
    let (throttle, key) = (&site.app.throttle, format!("name:{letters}"));
    let attempt = async {
        throttle.attempt(&key, MOST_FAILURES_FOR_A_NAME)?;
        let identity =
            ldap::identify(&site.app.config.sign_in, &typed.name, &typed.password).await?;
        let identity = identity.ok_or_else(|| refusal!(Unauthenticated, "sign-in-wrong"))?;
        throttle.forgive(&key);
        site.admit(identity).await
    };
    site.try_to((peer, &headers), &typed.name, attempt).await
}

pub async fn leave_for_provider(State(site): State<Site>) -> Result<Response, Problem> {
    let secret = secrets::token("flow");
    let place = site.flow(&secret).await?.begin();
    let cookie =
        site.cookie(FLOW_COOKIE, secret, Duration::minutes(credentials::ONE_TIME_MINUTES.into()));
    Ok(([(header::SET_COOKIE, cookie)], Redirect::to(place.as_str())).into_response())
}

pub async fn back_from_provider(
    State(site): State<Site>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Query(returned): Query<Returned>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let secret = session::cookie_in(&headers, FLOW_COOKIE);
    let attempt = async {
        let Some(code) = returned.code else {
            refuse!(
                Unauthenticated,
                "sign-in-unavailable",
                cause = clip::line(&returned.error.unwrap_or_default(), 40)
            );
        };
        site.admit(site.flow(&secret).await?.finish(code, &returned.state).await?).await
    };
    site.try_to((peer, &headers), "", attempt).await
}
