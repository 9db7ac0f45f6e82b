//! The admin listener: the REST API, the web chat and the health check.

mod api;
mod pages;
mod web_chat;

use std::sync::Arc;

use axum::routing::get;
use axum::{Extension, Router};

pub use pages::sign_in_link;
pub use web_chat::WebChat;

use crate::app::App;

/// The router for the TCP port, and the one for the control socket, whose callers are the owner.
pub fn routers(app: &Arc<App>, chat: Arc<WebChat>) -> (Router, Router) {
    let api = api::router(app.clone()).route("/healthz", get(async || "ok\n"));
    (
        api.clone().merge(pages::router(app.store.clone(), chat)),
        api.layer(Extension(api::OnControlSocket)),
    )
}
