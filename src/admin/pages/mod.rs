//! The pages: rendered on the server, embedded in the binary, fetching nothing from outside.

mod chat;
mod session;
mod sign_in;

use std::sync::Arc;

use askama::Template;
use axum::Router;
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};

use super::WebChat;
use crate::app::App;
use crate::refusal;
use crate::text::{Text, Voice};

const SECURITY_HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

#[derive(Clone)]
struct Site {
    app: Arc<App>,
    chat: Arc<WebChat>,
}

pub fn router(app: Arc<App>, chat: Arc<WebChat>) -> Router {
    let asset = |kind: &'static str, content: &'static str| {
        get(async move || ([(header::CONTENT_TYPE, kind)], content))
    };
    Router::new()
        .route("/", get(chat::page))
        .route("/chat/events", get(chat::events))
        .route("/chat/say", post(chat::say))
        .route("/chat/press", post(chat::press))
        .route("/chat/files/{id}", get(chat::file))
        .route("/signin", get(sign_in::page).post(sign_in::by_password))
        .route("/signin/oidc", get(sign_in::leave_for_provider))
        .route("/signin/oidc/callback", get(sign_in::back_from_provider))
        .route("/signout", post(session::sign_out))
        .route("/assets/style.css", asset("text/css", include_str!("assets/style.css")))
        .route("/assets/chat.js", asset("text/javascript", include_str!("assets/chat.js")))
        .route("/assets/icon.svg", asset("image/svg+xml", include_str!("assets/icon.svg")))
        .layer(middleware::from_fn(protect))
        .with_state(Site { app, chat })
}

/// Cookies do not tell ports apart, so a page on another local port would pass as the same site.
fn is_from_our_page(headers: &HeaderMap) -> bool {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    match text("sec-fetch-site") {
        Some(site) => site == "same-origin",
        None => text("origin")
            .and_then(|origin| origin.split_once("://"))
            .is_some_and(|(_, host)| Some(host) == text("host")),
    }
}

async fn protect(request: Request, next: Next) -> Response {
    let mut response = if request.method() == Method::GET || is_from_our_page(request.headers()) {
        next.run(request).await
    } else {
        Problem(refusal!(Denied, "page-foreign")).into_response()
    };
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Lets templates look up fixed text.
#[derive(Clone, Copy)]
struct Words(Voice);

impl Words {
    /// Browsers list their languages in order of preference.
    fn for_browser(headers: &HeaderMap) -> Self {
        let wanted = headers
            .get(header::ACCEPT_LANGUAGE)
            .and_then(|list| list.to_str().ok())
            .unwrap_or_default();
        Self(Voice::new("/", wanted.split([',', ';']).find_map(crate::text::language_named)))
    }

    fn t(&self, key: &'static str) -> String {
        Text::new(key).plain(self.0)
    }
}

/// An error, as a page of its own.
struct Problem(anyhow::Error);

#[derive(Template)]
#[template(path = "problem.html")]
struct ProblemPage {
    words: Words,
    spans: Vec<channels::Span>,
}

impl<E: Into<anyhow::Error>> From<E> for Problem {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        match (ProblemPage {
            words: Words(Voice::WEB),
            spans: refusal::explain(&self.0).spans(Voice::WEB),
        })
        .render()
        {
            Ok(page) => (refusal::status(&self.0), Html(page)).into_response(),
            Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        }
    }
}
