//! Takes the calls that a chat platform's server makes. Its adapter tells the genuine ones.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::StatusCode;
use axum::routing::post;
use axum::{Json, Router};
use bytes::Bytes;
use channels::{Callback, Channel};

use crate::conversation::Intake;
use crate::store::Store;

const MAX_BODY: usize = 256 * 1024;

type Receivers = Arc<HashMap<&'static str, (Arc<dyn Channel>, Intake)>>;

pub fn router(store: &Store, channels: &[Arc<dyn Channel>]) -> Router {
    let receiver = |channel: &Arc<dyn Channel>| {
        (channel.name(), (channel.clone(), Intake::new(store.clone(), channel.name())))
    };
    let router = Router::new()
        .route("/channels/{channel}/{name}", post(receive))
        .layer(DefaultBodyLimit::max(MAX_BODY));
    router.with_state(Arc::new(channels.iter().map(receiver).collect()))
}

async fn receive(
    State(receivers): State<Receivers>,
    Path((channel, name)): Path<(String, String)>,
    body: Bytes,
) -> Result<Json<serde_json::Value>, StatusCode> {
    let (channel, intake) = receivers.get(&*channel).ok_or(StatusCode::FORBIDDEN)?;
    channel
        .callback(intake, Callback { name: &name, body: &body })
        .await
        .map(Json)
        .ok_or(StatusCode::FORBIDDEN)
}
