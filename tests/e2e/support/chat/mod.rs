//! Fake chat platforms: each one's real wire on one side, the same people on the other.
//!
//! Ids are numbers here, and each fake spells them its platform's way. A direct chat has its
//! person's id, and a group a negative one. Messages are snapshots, so pressing a button on an
//! old one is what a stale phone does.

pub mod discord;
pub mod mattermost;
mod person;
pub mod slack;
mod socket;
pub mod telegram;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use axum::extract::{FromRequest, Multipart, Request};
use channels::Block;
use serde_json::{Value, json};
use tokio::sync::watch;

pub use person::Person;

use super::within;

pub const BOT: i64 = 42;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Telegram,
    Slack,
    Mattermost,
    Discord,
}

/// What the bot has said, as a reader sees it.
#[derive(Clone, Debug, Default)]
pub struct Message {
    pub id: i64,
    pub chat: i64,
    /// The root of its thread, or its topic.
    pub thread: Option<i64>,
    pub text: String,
    pub bold: Vec<String>,
    pub code_blocks: Vec<String>,
    /// Whom it notifies, by name or id.
    pub mentions: Vec<String>,
    /// Each label, with what a press sends.
    pub buttons: Vec<(String, Value)>,
    pub file: Option<Vec<u8>>,
    pub only_for: Option<i64>,
    /// As it came over the wire.
    pub params: Value,
}

impl Message {
    pub fn button(&self, label: &str) -> Option<&Value> {
        self.buttons.iter().find(|(shown, _)| shown.contains(label)).map(|(_, data)| data)
    }

    pub fn document(&self) -> String {
        String::from_utf8_lossy(self.file.as_deref().unwrap_or_default()).into_owned()
    }

    fn from_markdown(source: &str) -> Self {
        let parsed = channels::Message::new(channels::markdown::parse(source));
        let mut message = Self { text: parsed.text().replace('\u{200b}', ""), ..Self::default() };
        for block in parsed.blocks {
            match block {
                Block::Code { text, .. } => message.code_blocks.push(text),
                Block::Line(spans) | Block::Quote(spans) => {
                    for span in spans.into_iter().filter(|span| !span.style.code) {
                        message.mentions.extend(names_in(&span.text));
                        message.bold.extend(span.style.bold.then_some(span.text));
                    }
                }
            }
        }
        message
    }
}

/// The `@names` that a platform would find in plain text.
fn names_in(text: &str) -> Vec<String> {
    let names = text.split('@').skip(1).map(|rest| {
        rest.chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect::<String>()
    });
    names.filter(|name| !name.is_empty()).collect()
}

/// Something that a person sent.
#[derive(Clone, Default)]
pub struct Post {
    pub id: i64,
    pub from: (i64, String),
    pub chat: i64,
    pub thread: Option<i64>,
    /// A leading `/` makes it a slash command, and `@nod_bot` mentions the bot.
    pub text: String,
    pub reply_to: Option<Message>,
    /// Sent long ago, where the platform says when.
    pub is_late: bool,
    /// Ids in [`Board::files`].
    pub files: Vec<(i64, String)>,
}

#[derive(Clone, Copy)]
pub enum Fault {
    RateLimit(u64),
    /// The chat will never take the message.
    Refuse,
}

#[derive(Default)]
pub struct Board {
    last_id: i64,
    pub messages: Vec<Message>,
    posts: Vec<Post>,
    files: HashMap<i64, Vec<u8>>,
    /// By press or person: what was said to them alone, or the dialog that opened.
    press_answers: HashMap<i64, Value>,
    send_faults: Vec<(i64, Fault)>,
    windows: HashMap<String, Vec<Instant>>,
    /// Each call's name and arguments.
    pub calls: Vec<(String, Value)>,
    /// Calls that the real platform's description forbids.
    pub violations: Vec<String>,
    /// Waiting to be fetched or pushed.
    pub outgoing: Vec<Value>,
    /// How many sockets have been greeted, and the last that has gone silent.
    pub connections: usize,
    silent: usize,
    /// Answers to give to Telegram's polls. Text stands for a proxy's error page.
    pub poll_faults: Vec<Value>,
    /// What a careless admin left out: a scope, an intent, a permission.
    pub is_misconfigured: bool,
    /// The service's admin listener.
    pub service: String,
}

impl Board {
    pub fn next_id(&mut self) -> i64 {
        self.last_id += 1;
        self.last_id + 1000
    }

    /// Applies the fault that is due, and each limit of (name, count, seconds).
    fn admit(&mut self, chat: Option<i64>, limits: &[(String, usize, u64)]) -> Result<(), Fault> {
        if let Some(index) = self.send_faults.iter().position(|(at, _)| Some(*at) == chat) {
            return Err(self.send_faults.remove(index).1);
        }
        for (name, count, seconds) in limits {
            let window = self.windows.entry(name.clone()).or_default();
            window.retain(|at| at.elapsed() < Duration::from_secs(*seconds));
            if window.len() >= *count {
                return Err(Fault::RateLimit(1));
            }
            window.push(Instant::now());
        }
        Ok(())
    }

    fn add(&mut self, message: Message) -> i64 {
        let id = self.next_id();
        self.messages.push(Message { id, ..message });
        id
    }

    /// `false` if there is no such message.
    fn replace(&mut self, id: i64, new: Message) -> bool {
        let old = self.messages.iter_mut().find(|old| old.id == id && old.only_for.is_none());
        old.map(|old| *old = Message { id, chat: old.chat, thread: old.thread, ..new }).is_some()
    }

    /// The thread that a message, the bot's or a person's, is in.
    fn thread_of(&self, id: i64) -> Option<Option<i64>> {
        let mut all = self
            .messages
            .iter()
            .map(|it| (it.id, it.thread))
            .chain(self.posts.iter().map(|it| (it.id, it.thread)));
        all.find(|(other, _)| *other == id).map(|(_, thread)| thread)
    }

    fn check(&mut self, schema: Option<&jsonschema::Validator>, body: &Value) {
        self.violations.extend(
            schema
                .into_iter()
                .flat_map(|schema| schema.iter_errors(body))
                .map(|error| format!("{error} in {body}")),
        );
    }
}

/// A platform's own part: how people's doings go over its wire.
trait Wire: Send + Sync {
    fn config(&self, url: &str) -> String;
    fn deliver(&self, chat: &Chat, post: &Post);
    /// `press.id` names the press, and `press.reply_to` is the message pressed on.
    fn press(&self, chat: &Chat, press: &Post, data: &Value);
    fn fill(&self, _chat: &Chat, _answer: &Post, _dialog: &Value) {
        unreachable!("this platform opened no dialog");
    }
}

#[derive(Clone)]
pub struct Chat {
    pub kind: Kind,
    url: String,
    board: Arc<watch::Sender<Board>>,
    wire: &'static dyn Wire,
}

impl Chat {
    pub async fn start(kind: Kind) -> Self {
        let (wire, router): (&'static dyn Wire, _) = match kind {
            Kind::Telegram => (&telegram::Fake, telegram::router()),
            Kind::Slack => (&slack::Fake, slack::router()),
            Kind::Mattermost => (&mattermost::Fake, mattermost::router()),
            Kind::Discord => (&discord::Fake, discord::router()),
        };
        let (listener, url) = super::listen().await;
        let chat = Self { kind, url, board: Arc::default(), wire };
        super::serve_on(listener, router.with_state(chat.clone()));
        chat
    }

    /// Its section of the service's configuration.
    pub fn config(&self) -> String {
        self.wire.config(&self.url)
    }

    pub fn change<T>(&self, change: impl FnOnce(&mut Board) -> T) -> T {
        let mut result = None;
        self.board.send_modify(|board| result = Some(change(board)));
        result.unwrap()
    }

    pub fn look<T>(&self, look: impl FnOnce(&Board) -> T) -> T {
        look(&self.board.borrow())
    }

    pub async fn until<T>(&self, what: &str, find: impl Fn(&Board) -> Option<T>) -> T {
        let mut board = self.board.subscribe();
        let said = || {
            self.look(|board| {
                format!(
                    "{what}. {:?} {:#?}",
                    board.violations,
                    board
                        .messages
                        .iter()
                        .map(|it| (it.chat, it.thread, &it.text))
                        .collect::<Vec<_>>()
                )
            })
        };
        find(&within(said, board.wait_for(|board| find(board).is_some())).await.unwrap()).unwrap()
    }

    /// The arguments of the first call whose name contains one of `names`.
    pub async fn until_called(&self, names: &[&str]) -> Value {
        self.until(names[0], |board| {
            board
                .calls
                .iter()
                .find(|(call, _)| names.iter().any(|name| call.contains(name)))
                .cloned()
        })
        .await
        .1
    }

    /// Sends a post over the wire. Doing it twice is a platform repeating itself.
    pub fn deliver(&self, post: &Post) {
        self.wire.deliver(self, post);
    }

    pub fn fail_next_send(&self, chat: i64, fault: Fault) {
        self.change(|board| board.send_faults.push((chat, fault)));
    }

    pub fn delete(&self, message: &Message) {
        self.change(|board| board.messages.retain(|other| other.id != message.id));
    }

    /// The connection stays open, and nothing more comes through it.
    pub fn go_silent(&self) {
        self.change(|board| board.silent = board.connections);
    }

    fn push(&self, frame: Value) {
        self.change(|board| board.outgoing.push(frame));
    }
}

/// When a message was sent, in Unix milliseconds. All are within any catching up, so that its repeats are tested too.
fn time_of(id: i64) -> i64 {
    static START: std::sync::LazyLock<Duration> =
        std::sync::LazyLock::new(|| SystemTime::now().duration_since(UNIX_EPOCH).unwrap());
    (START.as_secs() as i64 + 3600) * 1000 + id
}

/// A platform's published description, where it is at hand.
fn spec(name: &str) -> Option<Value> {
    Some(
        serde_json::from_slice(
            &std::fs::read(format!("{}/../shared/specs/{name}", env!("CARGO_MANIFEST_DIR")))
                .ok()?,
        )
        .unwrap(),
    )
}

/// A call's arguments, from its query and a JSON or multipart body, and the file or other bytes that came with it.
async fn arguments(request: Request) -> (Value, Option<Vec<u8>>) {
    let query = url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
    let (mut params, mut file) =
        (Value::Object(query.map(|(name, value)| (name.into(), json!(value))).collect()), None);
    if !request
        .headers()
        .get("content-type")
        .is_some_and(|kind| kind.as_bytes().starts_with(b"multipart"))
    {
        let body = axum::body::to_bytes(request.into_body(), usize::MAX).await.unwrap();
        return serde_json::from_slice(&body)
            .map_or((params, Some(body.into())), |json| (json, None));
    }
    let mut form = Multipart::from_request(request, &()).await.unwrap();
    while let Some(field) = form.next_field().await.unwrap() {
        let (name, is_file, content) = (
            field.name().unwrap().to_owned(),
            field.file_name().is_some(),
            field.bytes().await.unwrap(),
        );
        let value = || {
            serde_json::from_slice(&content)
                .unwrap_or_else(|_| json!(String::from_utf8_lossy(&content)))
        };
        match name.as_str() {
            _ if is_file => file = Some(content.to_vec()),
            "payload_json" => params = value(),
            _ => params[name] = value(),
        }
    }
    (params, file)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
