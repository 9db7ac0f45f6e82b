//! The audit log, and the live stream of events that it gives.

use std::convert::Infallible;

use anyhow::Result;
use axum::Json;
use axum::body::Body;
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Answer, Call, Failure, Limit, MOST_ROWS, Query, Routes};
use crate::people::credentials::{self, Kind};
use crate::people::{Actor, Role};
use crate::store::audit::{self, Entry};
use crate::store::checkpoint::{Signer, Verified};
use crate::store::search::{self, Filter};
use crate::store::{Topic, Wakeups};
use crate::{http, spreadsheet};

const COLUMNS: [&str; 9] =
    ["seq", "at", "actor", "via", "action", "subject", "project", "detail", "hash"];

// The store is below people, so here the rights cannot be checked by the subject.
pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(search_audit))
        .routes(routes!(export))
        .routes(routes!(verify))
        .routes(routes!(events))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Page {
    limit: Option<Limit>,
}

/// Search the audit log, newest first
#[utoipa::path(get, path = "/api/audit", params(Filter, Page), responses((status = OK, body = Vec<Entry>)))]
async fn search_audit(
    call: Call,
    Query(filter): Query<Filter>,
    Query(page): Query<Page>,
) -> Answer<Vec<Entry>> {
    call.actor.require(Role::Admin)?;
    call.read(async |db, _| search::newest(db, &filter, Limit::of(page.limit)).await).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Format {
    /// In place of JSON Lines.
    #[serde(default)]
    csv: bool,
}

/// Export every entry that matches, newest first
#[utoipa::path(get, path = "/api/audit/export", params(Filter, Format), responses((status = OK, content((String = "application/x-ndjson"), (String = "text/csv")))))]
async fn export(
    call: Call,
    Query(filter): Query<Filter>,
    Query(Format { csv }): Query<Format>,
) -> Result<impl IntoResponse, Failure> {
    call.actor.require(Role::Admin)?;
    filter.times()?;
    let _ = call
        .change(async |tx, actor| {
            audit::record(tx, actor.by(), "audit.export", "audit", None, &filter).await
        })
        .await?;
    let mut heading = Vec::new();
    if csv {
        spreadsheet::row(&mut heading, &COLUMNS.map(Value::from))?;
    }
    let pages = stream::try_unfold((call.app, filter), move |(app, filter)| async move {
        let (entries, mut page) =
            (search::newest(&mut *app.store.read().await?, &filter, MOST_ROWS).await?, Vec::new());
        for entry in entries.iter().map(|entry| json!(entry)) {
            match csv {
                true => spreadsheet::row(&mut page, COLUMNS.map(|column| &entry[column]))?,
                false => page.extend(format!("{entry}\n").bytes()),
            }
        }
        anyhow::Ok(
            entries.last().map(|last| (page, (app, Filter { before: Some(last.seq), ..filter }))),
        )
    });
    let kind = if csv { "text/csv; charset=utf-8" } else { "application/x-ndjson" };
    Ok(([("content-type", kind)], Body::from_stream(stream::iter([Ok(heading)]).chain(pages))))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Against {
    /// Any text with checkpoints in it, as pasted from chat.
    checkpoint: Option<String>,
}

/// Verify the audit log. A fault is an answer, with `ok` false
#[utoipa::path(post, path = "/api/audit/verify", request_body = Against, responses((status = OK, body = Verified)))]
async fn verify(call: Call, super::Body(against): super::Body<Against>) -> Answer<Verified> {
    call.actor.require(Role::Admin)?;
    let signer = Signer::existing(&call.app.config.data)?;
    Ok(Json(
        signer.verdict(&mut *call.app.store.read().await?, against.checkpoint.as_deref()).await?,
    ))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct After {
    /// Start after the event with this id, as `Last-Event-ID` does. By default it starts from now.
    after: Option<i64>,
}

/// Follow what happens to jobs, decisions, projects and budgets, as server-sent events
#[utoipa::path(get, path = "/api/events", params(After), responses((status = OK, body = String, content_type = "text/event-stream")))]
async fn events(
    call: Call,
    Query(After { after }): Query<After>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Failure> {
    let (changes, resumed) = (
        call.app.store.wakeups(Topic::Audit),
        headers.get("last-event-id").and_then(|id| id.to_str().ok()?.parse().ok()),
    );
    let (last, _) = audit::head(&mut *call.app.store.read().await?).await?.unwrap_or_default();
    let feed = Feed {
        seq: resumed.or(after).unwrap_or(last),
        token: http::bearer(&headers).map(String::from),
        changes,
        call,
    };
    let batches = stream::unfold(feed, async |mut feed| Some((feed.next().await.ok()??, feed)));
    let events =
        stream::iter([Event::default().comment("open")]).chain(batches.flat_map(stream::iter));
    Ok(Sse::new(events.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default()))
}

struct Feed {
    call: Call,
    token: Option<String>,
    seq: i64,
    changes: Wakeups,
}

impl Feed {
    /// `None` once the token has ended.
    async fn next(&mut self) -> Result<Option<Vec<Event>>> {
        loop {
            let mut db = self.call.app.store.read().await?;
            let user = match &self.token {
                Some(token) => credentials::holder(&mut db, Kind::Token, token).await?,
                None => Some(Actor::owner().user),
            };
            let Some(user) = user else { return Ok(None) };
            let (last, _) = audit::head(&mut db).await?.unwrap_or_default();
            let up_to = last.min(self.seq.saturating_add(MOST_ROWS.into()));
            let entries = search::events(&mut db, user.id.0, self.seq, up_to).await?;
            drop(db);
            self.seq = self.seq.max(up_to);
            let event = |entry: Entry| {
                let Entry { seq, at, actor, action, subject, project, .. } = entry;
                Event::default().id(seq.to_string()).json_data(json!({"at": at, "actor": actor, "action": action, "subject": subject, "project": project}))
            };
            if !entries.is_empty() {
                return Ok(Some(entries.into_iter().map(event).collect::<Result<_, _>>()?));
            } else if up_to == last {
                self.changes.next().await;
            }
        }
    }
}
