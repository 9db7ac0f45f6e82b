//! The admin listener: the REST API, the web chat, platforms' callbacks and the health check.

mod api;
mod callbacks;
mod pages;
mod web_chat;

use std::sync::Arc;

use axum::routing::get;
use axum::{Extension, Router};
use channels::Channel;

pub use pages::sign_in_link;
pub use web_chat::WebChat;

use crate::app::App;

/// The router for the TCP port, and the one for the control socket, whose callers are the owner.
pub fn routers(
    app: &Arc<App>,
    chat: Arc<WebChat>,
    channels: &[Arc<dyn Channel>],
) -> (Router, Router) {
    let api = api::router(app.clone()).route("/healthz", get(async || "ok\n"));
    (
        api.clone()
            .merge(pages::router(app.store.clone(), chat))
            .merge(callbacks::router(&app.store, channels)),
        api.layer(Extension(api::OnControlSocket)),
    )
}
