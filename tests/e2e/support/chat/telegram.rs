//! Telegram's Bot API.

use std::sync::LazyLock;

use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::{BOT, Board, Chat, Fault, Message, Post, Wire, arguments, items, names_in};

pub const TOKEN: &str = "42:bot-token-marker";

static SPEC: LazyLock<Option<Value>> = LazyLock::new(|| super::spec("telegram-bot-api.json"));

pub struct Fake;

impl Wire for Fake {
    fn config(&self, url: &str) -> String {
        format!("[telegram]\napi_url = '{url}'\n")
    }

    fn deliver(&self, chat: &Chat, post: &Post) {
        let (mut message, mut files) = (message(post), post.files.iter());
        let (text, entities) = if post.files.is_empty() {
            ("text", "entities")
        } else {
            ("caption", "caption_entities")
        };
        let document = |(id, name): &(i64, String)| json!({"file_id": id.to_string(), "file_unique_id": "", "file_name": name});
        message[text] = json!(post.text);
        if post.text.starts_with("@nod_bot") {
            message[entities] = json!([{"type": "mention", "offset": 0, "length": 8}]);
        }
        if let Some(quoted) = &post.reply_to {
            message["reply_to_message"] = on_the_wire(quoted);
        }
        if let Some(first) = files.next() {
            (message["document"], message["media_group_id"]) =
                (document(first), json!(post.id.to_string()));
        }
        announce(chat, "message", &message);
        for file in files {
            let mut message = self::message(&Post { id: file.0, ..post.clone() });
            (message["document"], message["media_group_id"]) =
                (document(file), json!(post.id.to_string()));
            announce(chat, "message", &message);
        }
    }

    fn press(&self, chat: &Chat, press: &Post, data: &Value) {
        let pressed = in_topic(on_the_wire(press.reply_to.as_ref().unwrap()), press.thread);
        let query = json!({"id": press.id.to_string(), "from": user(press), "message": pressed, "chat_instance": "1", "data": data});
        announce(chat, "callback_query", &query);
    }
}

/// The group of `post` becomes the supergroup `to`.
pub fn upgrade(chat: &Chat, post: &Post, to: i64) {
    let mut message = message(post);
    message["migrate_to_chat_id"] = to.into();
    announce(chat, "message", &message);
}

pub fn error(code: u16, description: &str) -> Value {
    json!({"ok": false, "error_code": code, "description": description})
}

fn announce(chat: &Chat, kind: &str, payload: &Value) {
    chat.change(|board| {
        let update = json!({"update_id": board.next_id(), kind: payload});
        board.outgoing.push(update);
    });
}

fn user(post: &Post) -> Value {
    json!({"id": post.from.0, "is_bot": false, "first_name": post.from.1, "username": post.from.1})
}

fn message(post: &Post) -> Value {
    in_topic(
        json!({"message_id": post.id, "date": if post.is_late { 1 } else { super::time_of(post.id) / 1000 }, "chat": chat(post.chat), "from": user(post)}),
        post.thread,
    )
}

fn in_topic(mut message: Value, topic: Option<i64>) -> Value {
    if let Some(topic) = topic {
        (message["is_topic_message"], message["message_thread_id"]) = (true.into(), topic.into());
    }
    message
}

fn chat(id: i64) -> Value {
    if id < 0 {
        json!({"id": id, "type": "supergroup", "title": "Team"})
    } else {
        json!({"id": id, "type": "private"})
    }
}

fn bot(reads_groups: bool) -> Value {
    json!({"id": BOT, "is_bot": true, "first_name": "Nod", "username": "nod_bot", "can_join_groups": true,
           "can_read_all_group_messages": reads_groups, "supports_inline_queries": false, "has_main_web_app": false})
}

fn on_the_wire(message: &Message) -> Value {
    json!({"message_id": message.id, "date": 1, "chat": chat(message.chat), "from": bot(true), "text": message.text})
}

pub fn router() -> Router<Chat> {
    let download = async |State(chat): State<Chat>, Path((_, id)): Path<(String, i64)>| {
        chat.look(|board| board.files[&id].clone())
    };
    Router::new()
        .route("/{token}/{method}", post(handle))
        .route("/file/{token}/{id}", get(download))
}

async fn handle(
    State(chat): State<Chat>,
    Path((token, method)): Path<(String, String)>,
    request: Request,
) -> Response {
    if token != format!("bot{TOKEN}") {
        return Json(error(401, "Unauthorized")).into_response();
    }
    let (method, (params, file)) =
        (method[..1].to_lowercase() + &method[1..], arguments(request).await);
    chat.change(|board| {
        board.calls.push((method.clone(), params.clone()));
        board.violations.extend(against_the_spec(&method, &params));
    });
    let answer = match method.as_str() {
        "getUpdates" => poll(&chat, &params).await,
        _ => chat
            .change(|board| perform(board, &method, &params, file))
            .map(|result| json!({"ok": true, "result": result}))
            .unwrap_or_else(|error| error),
    };
    answer.as_str().map_or_else(
        || Json(&answer).into_response(),
        |page| (StatusCode::BAD_GATEWAY, page.to_owned()).into_response(),
    )
}

/// An update is delivered again and again until a later offset confirms it.
async fn poll(chat: &Chat, params: &Value) -> Value {
    let number = chat.change(|board| {
        board.outgoing.retain(|update| update["update_id"].as_i64() >= params["offset"].as_i64());
        board.connections += 1;
        board.connections
    });
    let has_news = |board: &Board| {
        board.silent < number && !(board.outgoing.is_empty() && board.poll_faults.is_empty())
    };
    let _ = chat.board.subscribe().wait_for(has_news).await;
    chat.change(|board| {
        board.poll_faults.pop().unwrap_or_else(
            || json!({"ok": true, "result": board.outgoing.iter().take(100).collect::<Vec<_>>()}),
        )
    })
}

fn perform(
    board: &mut Board,
    method: &str,
    params: &Value,
    file: Option<Vec<u8>>,
) -> Result<Value, Value> {
    let refused = |why: &str| error(400, &format!("Bad Request: {why}"));
    Ok(match method {
        "getMe" => bot(!board.is_misconfigured),
        "getFile" => {
            json!({"file_id": params["file_id"], "file_unique_id": "", "file_path": params["file_id"]})
        }
        "sendMessage" | "sendDocument" | "editMessageText" => {
            let (message, edited) =
                (read(params, file).map_err(refused)?, params["message_id"].as_i64());
            let group = (message.chat < 0).then(|| (message.chat.to_string(), 20, 60));
            let limits: Vec<_> = group.into_iter().chain([("all".to_owned(), 30, 1)]).collect();
            board.admit(Some(message.chat).filter(|_| edited.is_none()), &limits).map_err(|fault| match fault {
                Fault::Refuse => error(403, "Forbidden: bot was blocked by the user"),
                Fault::RateLimit(wait) => json!({"ok": false, "error_code": 429, "description": "Too Many Requests", "parameters": {"retry_after": wait}}),
            })?;
            let is_same = |old: &Message| {
                Some(old.id) == edited
                    && (&old.text, &old.buttons) == (&message.text, &message.buttons)
            };
            if board.messages.iter().any(is_same) {
                return Err(refused(
                    "message is not modified: specified new message content and reply markup are exactly \
                                    the same as a current content and reply markup of the message",
                ));
            }
            let id = match edited {
                Some(id) => board
                    .replace(id, message.clone())
                    .then_some(id)
                    .ok_or_else(|| refused("message to edit not found"))?,
                None => board.add(message.clone()),
            };
            on_the_wire(&Message { id, ..message })
        }
        "answerCallbackQuery" => {
            board.press_answers.insert(
                params["callback_query_id"].as_str().unwrap().parse().unwrap(),
                params["text"].clone(),
            );
            true.into()
        }
        _ => true.into(),
    })
}

/// Applies Telegram's limits.
fn read(params: &Value, file: Option<Vec<u8>>) -> Result<Message, &'static str> {
    let (key, entities, most) = if file.is_some() {
        ("caption", "caption_entities", 1024)
    } else {
        ("text", "entities", 4096)
    };
    let text = params[key].as_str().unwrap_or_default();
    let rows = items(&params["reply_markup"]["inline_keyboard"]);
    let buttons = rows
        .flat_map(items)
        .map(|button| {
            (button["text"].as_str().unwrap().to_owned(), button["callback_data"].clone())
        })
        .collect();
    let (chat, thread) =
        (params["chat_id"].as_i64().unwrap(), params["message_thread_id"].as_i64());
    let mut message = Message {
        chat,
        thread,
        text: text.into(),
        buttons,
        file,
        params: params.clone(),
        ..Message::default()
    };

    let units: Vec<u16> = text.encode_utf16().collect();
    let mut outside_code = units.clone();
    for entity in items(&params[entities]) {
        let start = entity["offset"].as_u64().unwrap() as usize;
        let range = start..start + entity["length"].as_u64().unwrap() as usize;
        let covered = String::from_utf16(units.get(range.clone()).ok_or("can't parse entities")?)
            .map_err(|_| "entity cuts a character")?;
        match entity["type"].as_str().unwrap() {
            "bold" => message.bold.push(covered),
            "pre" => message.code_blocks.push(covered),
            "text_link" => message.mentions.extend(
                entity["url"].as_str().unwrap().strip_prefix("tg://user?id=").map(String::from),
            ),
            _ => {}
        }
        if entity["type"] == "code" || entity["type"] == "pre" {
            outside_code[range].fill(b' '.into());
        }
    }
    message.mentions.extend(names_in(&String::from_utf16_lossy(&outside_code)));
    let faults = [
        (text.trim().is_empty(), "message text is empty"),
        (units.len() > most, "message is too long"),
        (
            message.buttons.iter().any(|(_, data)| data.as_str().unwrap().len() > 64),
            "BUTTON_DATA_INVALID",
        ),
    ];
    faults.into_iter().find(|(found, _)| *found).map_or(Ok(message), |(_, why)| Err(why))
}

/// A call must have its required fields and no others.
fn against_the_spec(method: &str, params: &Value) -> Option<String> {
    let (fields, given) =
        (&SPEC.as_ref()?["methods"][method]["fields"], params.as_object().unwrap());
    let missing = items(fields).any(|field| {
        field["required"] == true && !given.contains_key(field["name"].as_str().unwrap())
    });
    let unknown = given.keys().any(|key| items(fields).all(|field| field["name"] != **key));
    (missing || unknown).then(|| format!("{method}: {params}"))
}
