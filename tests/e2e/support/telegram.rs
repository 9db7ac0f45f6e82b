//! A fake Telegram: the Bot API on one side, people typing and pressing on the other.
//!
//! Messages are snapshots, so pressing a button on an old one is what a stale phone does.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use axum::extract::{FromRequest, Multipart, Path, Request, State};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{serve, within};

pub const TOKEN: &str = "42:bot-token-marker";
const BOT: i64 = 42;

static SPEC: LazyLock<Option<Value>> = LazyLock::new(|| {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/specs/telegram-bot-api.json");
    Some(serde_json::from_slice(&std::fs::read(path).ok()?).unwrap())
});

#[derive(Clone, Debug, Default)]
pub struct Message {
    pub id: i64,
    pub chat: i64,
    pub text: String,
    pub params: Value,
    pub document: Option<String>,
}

impl Message {
    pub fn button(&self, label: &str) -> Option<&str> {
        let rows = self.params["reply_markup"]["inline_keyboard"].as_array()?;
        let mut buttons = rows.iter().flat_map(|row| row.as_array().unwrap());
        buttons.find(|button| button["text"].as_str().unwrap().contains(label))?["callback_data"]
            .as_str()
    }
}

#[derive(Default)]
pub struct Wire {
    last_id: i64,
    unconfirmed: Vec<Value>,
    /// What the bot has said, as it reads now.
    messages: Vec<Message>,
    press_answers: HashMap<String, String>,
    /// The method, the chat if only one is meant, and the answer to give once.
    faults: Vec<(&'static str, Option<i64>, Value)>,
    pub calls: Vec<(String, Value)>,
}

#[derive(Clone)]
pub struct Telegram {
    pub url: String,
    wire: Arc<watch::Sender<Wire>>,
}

/// Someone in one chat, and perhaps one topic of it.
#[derive(Clone)]
pub struct Person {
    pub id: i64,
    pub chat: i64,
    name: String,
    topic: Option<i64>,
    telegram: Telegram,
}

impl Telegram {
    pub async fn start() -> Self {
        let wire = Arc::new(watch::Sender::default());
        Self {
            url: serve(
                Router::new().route("/{token}/{method}", post(handle)).with_state(wire.clone()),
            )
            .await,
            wire,
        }
    }

    pub fn person(&self, name: &str) -> Person {
        let id = self.next_id();
        Person { id, chat: id, name: name.into(), topic: None, telegram: self.clone() }
    }

    pub fn fail_once(&self, method: &'static str, chat: Option<i64>, answer: Value) {
        self.wire.send_modify(|wire| wire.faults.push((method, chat, answer)));
    }

    pub fn delete(&self, message: &Message) {
        self.wire.send_modify(|wire| wire.messages.retain(|other| other.id != message.id));
    }

    pub async fn until<T>(&self, what: &str, find: impl Fn(&Wire) -> Option<T>) -> T {
        let mut wire = self.wire.subscribe();
        let said = || {
            format!(
                "{what}. The bot has said: {:#?}",
                self.wire.borrow().messages.iter().map(|m| (m.chat, &m.text)).collect::<Vec<_>>()
            )
        };
        find(&within(said, wire.wait_for(|wire| find(wire).is_some())).await.unwrap()).unwrap()
    }

    /// Returns once the bot has confirmed every update, which it does after storing it.
    pub async fn until_confirmed(&self) {
        self.until("updates to be confirmed", |wire| wire.unconfirmed.is_empty().then_some(()))
            .await;
    }

    pub fn announce(&self, kind: &str, payload: &Value) {
        let update = json!({"update_id": self.next_id(), kind: payload});
        self.wire.send_modify(|wire| wire.unconfirmed.push(update));
    }

    fn next_id(&self) -> i64 {
        let mut id = 0;
        self.wire.send_modify(|wire| id = wire.next_id());
        id
    }
}

impl Person {
    pub fn in_group(&self, group: i64, topic: Option<i64>) -> Self {
        Self { chat: group, topic, ..self.clone() }
    }

    /// Returns the message as it went over the wire.
    pub fn says(&self, text: &str) -> Value {
        self.sends(json!({"text": text}))
    }

    pub fn replies(&self, to: &Message, text: &str) -> Value {
        self.sends(json!({"text": text, "reply_to_message": on_the_wire(to)}))
    }

    pub fn sends(&self, fields: Value) -> Value {
        let mut message = self.placed(json!({"message_id": self.telegram.next_id(), "date": 1, "chat": chat(self.chat), "from": self.user()}));
        if fields["text"].as_str().is_some_and(|text| text.starts_with("@nod_bot")) {
            message["entities"] = json!([{"type": "mention", "offset": 0, "length": 8}]);
        }
        message.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.telegram.announce("message", &message);
        message
    }

    /// Says `text`, and returns the bot's next message here that contains `expected`.
    pub async fn asks(&self, text: &str, expected: &str) -> Message {
        let after = self.says(text)["message_id"].as_i64().unwrap();
        self.finds(expected, |message| message.id > after && message.text.contains(expected)).await
    }

    pub async fn hears(&self, expected: &str) -> Message {
        self.finds(expected, |message| message.text.contains(expected)).await
    }

    pub async fn gets_button(&self, label: &str) -> Message {
        self.finds(label, |message| message.button(label).is_some()).await
    }

    pub async fn sees_edit(&self, card: &Message, expected: &str) -> Message {
        self.finds(expected, |message| message.id == card.id && message.text.contains(expected))
            .await
    }

    pub async fn finds(&self, what: &str, test: impl Fn(&Message) -> bool) -> Message {
        self.telegram
            .until(what, |wire| {
                wire.messages
                    .iter()
                    .find(|message| message.chat == self.chat && test(message))
                    .cloned()
            })
            .await
    }

    pub fn heard(&self) -> Vec<Message> {
        self.telegram
            .wire
            .borrow()
            .messages
            .iter()
            .filter(|message| message.chat == self.chat)
            .cloned()
            .collect()
    }

    /// The press is made at once. The future gives what the presser alone is told, if anything.
    pub fn presses(&self, message: &Message, label: &str) -> impl Future<Output = String> + use<> {
        let data = message.button(label).unwrap_or_else(|| panic!("no {label} on {message:?}"));
        let (id, telegram) = (self.telegram.next_id().to_string(), self.telegram.clone());
        let query = json!({"id": id, "from": self.user(), "message": self.placed(on_the_wire(message)), "chat_instance": "1", "data": data});
        telegram.announce("callback_query", &query);
        async move {
            telegram
                .until("a press to be answered", |wire| wire.press_answers.get(&id).cloned())
                .await
        }
    }

    fn user(&self) -> Value {
        json!({"id": self.id, "is_bot": false, "first_name": self.name, "username": self.name})
    }

    fn placed(&self, mut message: Value) -> Value {
        if let Some(topic) = self.topic {
            (message["is_topic_message"], message["message_thread_id"]) =
                (true.into(), topic.into());
        }
        message
    }
}

fn chat(id: i64) -> Value {
    if id < 0 {
        json!({"id": id, "type": "supergroup", "title": "Team"})
    } else {
        json!({"id": id, "type": "private"})
    }
}

fn bot() -> Value {
    json!({"id": BOT, "is_bot": true, "first_name": "Nod", "username": "nod_bot", "can_join_groups": true,
           "can_read_all_group_messages": true, "supports_inline_queries": false, "has_main_web_app": false})
}

fn on_the_wire(message: &Message) -> Value {
    json!({"message_id": message.id, "date": 1, "chat": chat(message.chat), "from": bot(), "text": message.text})
}

pub fn error(code: u16, description: &str) -> Value {
    json!({"ok": false, "error_code": code, "description": description})
}

async fn handle(
    State(wire): State<Arc<watch::Sender<Wire>>>,
    Path((token, method)): Path<(String, String)>,
    request: Request,
) -> Response {
    if token != format!("bot{TOKEN}") {
        return Json(error(401, "Unauthorized")).into_response();
    }
    let (method, params) = (method[..1].to_lowercase() + &method[1..], parameters(request).await);
    wire.send_modify(|wire| wire.calls.push((method.clone(), params.clone())));
    let is_meant = |(name, chat, _): &(&str, Option<i64>, Value)| {
        *name == method && chat.is_none_or(|chat| params["chat_id"] == chat)
    };
    if method == "getUpdates" {
        wire.send_modify(|wire| {
            wire.unconfirmed
                .retain(|update| update["update_id"].as_i64() >= params["offset"].as_i64())
        });
        let _ = wire
            .subscribe()
            .wait_for(|wire| !wire.unconfirmed.is_empty() || wire.faults.iter().any(is_meant))
            .await;
    }
    let mut answer = Value::Null;
    wire.send_modify(|wire| {
        answer = match wire.faults.iter().position(is_meant) {
            Some(index) => wire.faults.remove(index).2,
            None => wire.perform(&method, &params).map_or_else(
                |why| error(400, &format!("Bad Request: {why}")),
                |result| json!({"ok": true, "result": result}),
            ),
        };
    });
    // Text stands for a proxy's error page.
    answer.as_str().map_or_else(
        || Json(&answer).into_response(),
        |page| (axum::http::StatusCode::BAD_GATEWAY, page.to_owned()).into_response(),
    )
}

async fn parameters(request: Request) -> Value {
    if !request.headers()["content-type"].to_str().unwrap().starts_with("multipart") {
        return Json::from_request(request, &()).await.unwrap().0;
    }
    let (mut form, mut params) = (Multipart::from_request(request, &()).await.unwrap(), json!({}));
    while let Some(field) = form.next_field().await.unwrap() {
        let (name, is_file) = (field.name().unwrap().to_owned(), field.file_name().is_some());
        let text = field.text().await.unwrap();
        if is_file {
            params["document"] = json!({"content": text});
        } else if name != "document" {
            params[name] = serde_json::from_str(&text).unwrap_or(Value::String(text));
        }
    }
    params
}

impl Wire {
    fn next_id(&mut self) -> i64 {
        self.last_id += 1;
        self.last_id + 1000
    }

    fn perform(&mut self, method: &str, params: &Value) -> Result<Value, String> {
        follows_the_spec(method, params)?;
        Ok(match method {
            "getMe" => bot(),
            "getUpdates" => self.unconfirmed.iter().take(100).cloned().collect(),
            "sendMessage" | "sendDocument" => {
                let message = checked(self.next_id(), params)?;
                self.messages.push(message.clone());
                on_the_wire(&message)
            }
            "editMessageText" => {
                let new = checked(params["message_id"].as_i64().unwrap(), params)?;
                let old = self
                    .messages
                    .iter_mut()
                    .find(|old| (old.id, old.chat) == (new.id, new.chat))
                    .ok_or("message to edit not found")?;
                if (&old.text, &old.params["reply_markup"])
                    == (&new.text, &new.params["reply_markup"])
                {
                    return Err("message is not modified: specified new message content and reply markup are exactly \
                                the same as a current content and reply markup of the message".into());
                }
                *old = new;
                on_the_wire(old)
            }
            "answerCallbackQuery" => {
                let text = params["text"].as_str().unwrap_or_default();
                self.press_answers
                    .insert(params["callback_query_id"].as_str().unwrap().into(), text.into());
                true.into()
            }
            _ => true.into(),
        })
    }
}

/// Applies Telegram's limits.
fn checked(id: i64, params: &Value) -> Result<Message, String> {
    let document = params["document"]["content"].as_str().map(String::from);
    let (key, entities, most) = if document.is_some() {
        ("caption", "caption_entities", 1024)
    } else {
        ("text", "entities", 4096)
    };
    let text = params[key].as_str().unwrap_or_default();
    let length = text.encode_utf16().count() as u64;
    let is_outside = |entity: &Value| {
        entity["offset"].as_u64().unwrap() + entity["length"].as_u64().unwrap() > length
    };
    let rows = params["reply_markup"]["inline_keyboard"].as_array().into_iter().flatten();
    let mut buttons = rows.flat_map(|row| row.as_array().unwrap());
    let faults = [
        (text.trim().is_empty(), "message text is empty"),
        (length > most, "message is too long"),
        (params[entities].as_array().into_iter().flatten().any(is_outside), "can't parse entities"),
        (
            buttons.any(|button| button["callback_data"].as_str().unwrap().len() > 64),
            "BUTTON_DATA_INVALID",
        ),
    ];
    let message = Message {
        id,
        chat: params["chat_id"].as_i64().unwrap(),
        text: text.into(),
        params: params.clone(),
        document,
    };
    faults.into_iter().find(|(found, _)| *found).map_or(Ok(message), |(_, why)| Err(why.into()))
}

/// Where the Bot API's description is at hand, a call must have its required fields and no others.
fn follows_the_spec(method: &str, params: &Value) -> Result<(), String> {
    let Some(spec) = &*SPEC else { return Ok(()) };
    let fields = spec["methods"].get(method).ok_or("no such method")?["fields"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    let given = params.as_object().unwrap();
    let missing = fields.iter().any(|field| {
        field["required"] == true && !given.contains_key(field["name"].as_str().unwrap())
    });
    let unknown = given.keys().any(|key| fields.iter().all(|field| field["name"] != **key));
    if missing || unknown {
        Err(format!("{method} does not follow the spec: {params}"))
    } else {
        Ok(())
    }
}
