//! The admin listener: the REST API, the web chat, platforms' callbacks and the health check.

mod api;
mod callbacks;
mod listener;
mod pages;
mod web_chat;

use std::sync::Arc;

use axum::routing::get;
use axum::{Extension, Router, middleware};
use channels::Channel;

pub use listener::{TlsListener, load_tls};
pub use web_chat::WebChat;

use crate::app::App;

/// The router for the TCP port, and the one for the control socket, whose callers are the owner.
pub fn routers(
    app: &Arc<App>,
    chat: Arc<WebChat>,
    channels: &[Arc<dyn Channel>],
) -> (Router, Router) {
    let (api, health) =
        (api::router(app.clone()), Router::new().route("/healthz", get(async || "ok\n")));
    let checked = api.clone().merge(pages::router(app.clone(), chat));
    let checked = checked.layer(middleware::from_fn_with_state(app.clone(), listener::check_host));
    (
        checked.merge(health.clone()).merge(callbacks::router(&app.store, channels)),
        api.merge(health).layer(Extension(api::OnControlSocket)),
    )
}
