//! The web chat's page, and the stream that keeps it current.

use anyhow::Result;
use askama::Template;
use axum::Form;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{Html, IntoResponse};
use channels::{Block, Tone};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use tokio::sync::broadcast;

use super::session::Session;
use super::{Problem, Site, Words};
use crate::admin::web_chat::{Sign, Stored};
use crate::attachments::read::picture_type;
use crate::store::{Topic, Wakeups};
use crate::text::Voice;

const MAX_MESSAGE: usize = 512 * 1024;
const MAX_KEY: usize = 100;

#[derive(Template)]
#[template(path = "chat.html")]
struct ChatPage {
    words: Words,
    name: String,
    role: String,
    rev: i64,
    messages: Vec<MessageHtml>,
}

#[derive(Template)]
#[template(path = "message.html")]
struct MessageHtml {
    words: Words,
    stored: Stored,
}

pub async fn page(State(site): State<Site>, session: Session) -> Result<Html<String>, Problem> {
    let mut stored = site.chat.since(&mut *site.app.store.read().await?, &session.user, 0).await?;
    let rev = stored.last().map_or(0, |last| last.rev);
    stored.sort_by_key(|message| message.id);
    let words = Words(Voice::new("/", session.user.language.as_deref()));
    let messages = stored.into_iter().map(|stored| MessageHtml { words, stored }).collect();
    let (name, role) = (session.user.name, session.user.role.text().plain(words.0));
    Ok(Html(ChatPage { words, name, role, rev, messages }.render()?))
}

#[derive(Deserialize)]
pub struct Input {
    key: String,
    text: String,
}

impl Input {
    fn checked(self) -> Result<Self> {
        if self.text.trim().is_empty() || self.text.len() > MAX_MESSAGE || self.key.len() > MAX_KEY
        {
            refuse!(Invalid, "page-message-size", kilobytes = MAX_MESSAGE / 1024);
        }
        Ok(self)
    }
}

pub async fn say(
    State(site): State<Site>,
    session: Session,
    Form(input): Form<Input>,
) -> Result<StatusCode, Problem> {
    let input = input.checked()?;
    site.chat.say(&session.user, &input.key, &input.text).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn press(
    State(site): State<Site>,
    session: Session,
    Form(input): Form<Input>,
) -> Result<StatusCode, Problem> {
    let input = input.checked()?;
    site.chat.press(&session.user, &input.key, input.text).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// As a picture or as plain text, so that a patch can be read in the browser and can never run there.
pub async fn file(
    State(site): State<Site>,
    session: Session,
    Path(id): Path<i64>,
) -> Result<impl IntoResponse, Problem> {
    let file = site
        .chat
        .file(&session.user, id)
        .await?
        .ok_or_else(|| refusal!(NotFound, "page-file-unknown"))?;
    let disposition = format!(
        "inline; filename=\"{}\"",
        file.name.replace(|c: char| !c.is_ascii() || !crate::ids::is_name_char(c), "_")
    );
    Ok((
        [
            (
                header::CONTENT_TYPE,
                picture_type(&file.content).unwrap_or("text/plain; charset=utf-8").to_owned(),
            ),
            (header::CONTENT_DISPOSITION, disposition),
        ],
        file.content,
    ))
}

#[derive(Deserialize)]
pub struct Since {
    rev: i64,
}

pub async fn events(
    State(site): State<Site>,
    session: Session,
    Query(since): Query<Since>,
    headers: HeaderMap,
) -> impl IntoResponse {
    let resumed = headers.get("last-event-id").and_then(|id| id.to_str().ok()?.parse().ok());
    let feed = Feed {
        changes: site.app.store.wakeups(Topic::WebChat),
        signs: site.chat.signs(),
        rev: resumed.unwrap_or(since.rev),
        site,
        session,
    };
    let batches = stream::unfold(feed, async |mut feed| Some((feed.next().await.ok()??, feed)));
    // The opening event makes the browser report the connection at once, and sets how soon it reconnects.
    let opening = Event::default().retry(std::time::Duration::from_secs(1));
    let events = stream::iter([opening]).chain(batches.flat_map(stream::iter));
    Sse::new(events.map(Ok::<_, std::convert::Infallible>)).keep_alive(KeepAlive::default())
}

struct Feed {
    site: Site,
    session: Session,
    rev: i64,
    changes: Wakeups,
    signs: broadcast::Receiver<(String, Sign)>,
}

impl Feed {
    /// `None` once the session has ended.
    async fn next(&mut self) -> Result<Option<Vec<Event>>> {
        loop {
            let mut db = self.site.app.store.read().await?;
            if !self.session.still_holds(&mut db).await? {
                return Ok(None);
            }
            let changed = self.site.chat.since(&mut db, &self.session.user, self.rev).await?;
            drop(db);
            if let Some(last) = changed.last() {
                self.rev = last.rev;
                let words = Words(Voice::new("/", self.session.user.language.as_deref()));
                let event = |stored: Stored| {
                    Ok(Event::default()
                        .id(stored.rev.to_string())
                        .json_data(MessageHtml { words, stored }.render()?)?)
                };
                return changed.into_iter().map(event).collect::<Result<_>>().map(Some);
            }
            let sign = tokio::select! {
                () = self.changes.next() => continue,
                sign = self.signs.recv() => sign,
            };
            match sign.ok().filter(|(chat, _)| *chat == self.session.user.id.to_string()) {
                Some((_, Sign::Typing)) => {
                    return Ok(Some(vec![Event::default().event("typing").data("1")]));
                }
                Some((_, Sign::Told(text))) => {
                    return Ok(Some(vec![Event::default().event("told").json_data(text)?]));
                }
                None => {}
            }
        }
    }
}
