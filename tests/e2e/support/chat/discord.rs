//! Discord's REST API and gateway.

use std::collections::HashMap;
use std::sync::LazyLock;

use axum::extract::{Path, Request, State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};
use jsonschema::Validator;
use serde_json::{Value, json};

use super::{BOT, Board, Chat, Fault, Message, Post, Wire, arguments, items, socket, time_of};

pub const TOKEN: &str = "discord-token-marker";
const SERVER: &str = "7";
const GROUPS_FROM: i64 = 1 << 50;
const EPOCH: i64 = 1_420_070_400_000;

/// By method and the path's last fixed part.
static SCHEMAS: LazyLock<HashMap<&str, Validator>> = LazyLock::new(|| {
    let Some(spec) = super::spec("discord-openapi.json") else { return HashMap::new() };
    let routes = [
        ("POST messages", "post", "/channels/{channel_id}/messages"),
        ("PATCH messages", "patch", "/channels/{channel_id}/messages/{message_id}"),
        ("POST threads", "post", "/channels/{channel_id}/messages/{message_id}/threads"),
        ("PUT commands", "put", "/applications/{application_id}/commands"),
        ("POST callback", "post", "/interactions/{interaction_id}/{interaction_token}/callback"),
        ("POST webhooks", "post", "/webhooks/{webhook_id}/{webhook_token}"),
    ];
    let compile = |(name, method, path): (_, &str, &str)| {
        let body =
            &spec["paths"][path][method]["requestBody"]["content"]["application/json"]["schema"];
        (
            name,
            jsonschema::validator_for(&json!({"components": spec["components"], "allOf": [body]}))
                .unwrap(),
        )
    };
    routes.map(compile).into()
});

pub struct Fake;

impl Wire for Fake {
    fn config(&self, url: &str) -> String {
        // Compiling them takes seconds in a debug build, which no heartbeat should have to wait for.
        LazyLock::force(&SCHEMAS);
        format!("[discord]\napi_url = '{url}'\n")
    }

    fn deliver(&self, chat: &Chat, post: &Post) {
        let Some(command) = post.text.strip_prefix('/') else {
            let mut message = message(chat, post);
            message["guild_id"] = json!((post.chat < 0).then_some(SERVER));
            return chat.push(dispatch("MESSAGE_CREATE", &message));
        };
        interact(
            chat,
            post,
            2,
            &json!({"id": "9", "type": 1, "name": "nod", "options": [{"type": 3, "name": "text", "value": command}]}),
        );
    }

    fn press(&self, chat: &Chat, press: &Post, data: &Value) {
        interact(chat, press, 3, &json!({"custom_id": data, "component_type": 2}));
    }

    fn fill(&self, chat: &Chat, answer: &Post, modal: &Value) {
        let input = json!({"type": 4, "custom_id": modal["components"][0]["components"][0]["custom_id"], "value": answer.text});
        interact(
            chat,
            answer,
            5,
            &json!({"custom_id": modal["custom_id"], "components": [{"type": 1, "components": [input]}]}),
        );
    }
}

fn dispatch(kind: &str, data: &Value) -> Value {
    json!({"op": 0, "t": kind, "s": 0, "d": data})
}

fn snowflake(id: i64) -> String {
    ((time_of(id) - EPOCH) << 22).to_string()
}

fn number(snowflake: &str) -> i64 {
    (snowflake.parse::<i64>().unwrap() >> 22) + EPOCH - time_of(0)
}

/// A thread is a channel that has its root's id.
fn channel_id(chat: i64, thread: Option<i64>) -> String {
    thread.map_or_else(|| if chat < 0 { GROUPS_FROM - chat } else { chat }.to_string(), snowflake)
}

fn place(board: &Board, channel: &str) -> (i64, Option<i64>) {
    match channel.parse::<i64>().unwrap() {
        id if id < GROUPS_FROM => (id, None),
        id if id < 2 * GROUPS_FROM => (GROUPS_FROM - id, None),
        _ => {
            let mut all = board
                .messages
                .iter()
                .map(|it| (it.id, it.chat))
                .chain(board.posts.iter().map(|it| (it.id, it.chat)));
            (
                all.find(|(id, _)| *id == number(channel)).map_or(0, |(_, chat)| chat),
                Some(number(channel)),
            )
        }
    }
}

fn channel(chat: i64, thread: Option<i64>) -> Value {
    let kind = if thread.is_some() { 11 } else { i64::from(chat > 0) };
    json!({"id": channel_id(chat, thread), "type": kind, "parent_id": thread.map_or("3".to_owned(), |_| channel_id(chat, None))})
}

fn user((id, name): &(i64, String)) -> Value {
    json!({"id": id.to_string(), "username": name, "discriminator": "0", "avatar": null, "bot": *id == BOT})
}

fn bot() -> (i64, String) {
    (BOT, "nod_bot".to_owned())
}

fn message(chat: &Chat, post: &Post) -> Value {
    let file = |(id, name): &(i64, String)| json!({"id": id.to_string(), "filename": name, "size": 1, "proxy_url": "", "url": format!("{}/cdn/{id}", chat.url)});
    json!({
        "id": snowflake(post.id), "channel_id": channel_id(post.chat, post.thread), "author": user(&post.from), "type": 0,
        "content": post.text.replace("@nod_bot", &format!("<@{BOT}>")), "timestamp": "2027-01-01T00:00:00Z", "edited_timestamp": null,
        "tts": false, "mention_everyone": false, "mentions": [], "mention_roles": [], "embeds": [], "pinned": false,
        "attachments": post.files.iter().map(file).collect::<Value>(), "referenced_message": post.reply_to.as_ref().map(|it| own(chat, it)),
    })
}

fn own(chat: &Chat, said: &Message) -> Value {
    message(
        chat,
        &Post {
            id: said.id,
            from: bot(),
            chat: said.chat,
            thread: said.thread,
            text: said.text.clone(),
            ..Post::default()
        },
    )
}

fn interact(chat: &Chat, post: &Post, kind: u8, data: &Value) {
    let mut interaction = json!({
        "id": post.id.to_string(), "application_id": BOT.to_string(), "type": kind, "data": data, "version": 1, "locale": "en-US",
        "channel_id": channel_id(post.chat, post.thread), "channel": channel(post.chat, post.thread), "user": user(&post.from),
        "token": format!("{}_{}_{}", post.id, post.chat, post.from.0), "entitlements": [], "attachment_size_limit": 1,
        "guild_id": (post.chat < 0).then_some(SERVER),
    });
    if let Some(pressed) = &post.reply_to {
        interaction["message"] = own(chat, pressed);
    }
    chat.push(dispatch("INTERACTION_CREATE", &interaction));
}

/// Sessions cannot be resumed here, so what was missed must come from the history.
fn answer(chat: &Chat, frame: &Value) -> (Vec<Value>, bool) {
    let ready = json!({
        "v": 10, "user": user(&bot()), "guilds": [], "session_id": "s", "resume_gateway_url": gateway(chat),
        "application": {"id": BOT.to_string(), "flags": 0},
    });
    match frame["op"].as_u64() {
        Some(1) => (vec![json!({"op": 11})], false),
        Some(2) if frame["d"]["intents"] == 37377 => (vec![dispatch("READY", &ready)], true),
        _ => (vec![json!({"op": 9, "d": false})], false),
    }
}

fn gateway(chat: &Chat) -> String {
    format!("{}/gateway", chat.url.replace("http", "ws"))
}

pub fn router() -> Router<Chat> {
    let connect = async |State(chat): State<Chat>, upgrade: WebSocketUpgrade| {
        upgrade.on_upgrade(move |socket| {
            socket::serve(
                chat,
                socket,
                json!({"op": 10, "d": {"heartbeat_interval": 8000}}),
                false,
                answer,
            )
        })
    };
    let download = async |State(chat): State<Chat>, Path(id): Path<i64>, headers: HeaderMap| {
        (!headers.contains_key("authorization"))
            .then(|| chat.look(|board| board.files[&id].clone()))
            .ok_or(StatusCode::BAD_REQUEST)
    };
    Router::new()
        .route("/gateway", get(connect))
        .route("/cdn/{id}", get(download))
        .route("/api/v10/{*path}", any(handle))
}

async fn handle(State(chat): State<Chat>, Path(path): Path<String>, request: Request) -> Response {
    if request.headers()["authorization"] != format!("Bot {TOKEN}") {
        return (
            StatusCode::UNAUTHORIZED,
            Json(json!({"code": 0, "message": "401: Unauthorized"})),
        )
            .into_response();
    }
    let (method, path) = (request.method().to_string(), path.split('/').collect::<Vec<_>>());
    let (params, file) = arguments(request).await;
    let name = format!(
        "{method} {}",
        path.iter().rfind(|part| !part.starts_with(|c: char| c.is_ascii_digit())).unwrap()
    );
    let outcome = chat.change(|board| {
        board.calls.push((name.clone(), params.clone()));
        board.check(SCHEMAS.get(name.as_str()), &params);
        perform(&chat, board, &method, &path, &params, file)
    });
    match outcome {
        Ok(answer) => Json(answer).into_response(),
        Err(Ok(Fault::RateLimit(wait))) => {
            (StatusCode::TOO_MANY_REQUESTS, Json(json!({"retry_after": wait as f64 - 0.25})))
                .into_response()
        }
        Err(refusal) => (
            StatusCode::BAD_REQUEST,
            Json(json!({"code": refusal.err().unwrap_or(50013), "message": "Refused"})),
        )
            .into_response(),
    }
}

/// The error is a fault that was asked for, or Discord's code for a wrong call.
fn perform(
    chat: &Chat,
    board: &mut Board,
    method: &str,
    path: &[&str],
    params: &Value,
    file: Option<Vec<u8>>,
) -> Result<Value, Result<Fault, u32>> {
    let (at, thread) =
        if let ["channels", channel, ..] = path { place(board, channel) } else { (0, None) };
    let privately =
        |board: &mut Board, token: &str, params: &Value| -> Result<Value, Result<Fault, u32>> {
            let [_, at, person] =
                token.split('_').map(|part| part.parse().unwrap()).collect::<Vec<i64>>()[..]
            else {
                panic!("{token}")
            };
            board.add(Message {
                chat: at,
                only_for: Some(person).filter(|_| params["flags"] == 64),
                ..read(params).map_err(Err)?
            });
            Ok(json!({}))
        };
    Ok(match (method, path) {
        ("GET", ["gateway", ..]) => {
            json!({"url": gateway(chat), "session_start_limit": {"remaining": 999}})
        }
        ("GET", ["users", "@me"]) => user(&bot()),
        ("GET", ["users", "@me", "guilds"]) => {
            json!([{"name": "Acme", "permissions": if board.is_misconfigured { "3072" } else { "309237763072" }}])
        }
        ("GET", ["oauth2", ..]) => {
            json!({"id": BOT.to_string(), "name": "nod_bot", "flags": if board.is_misconfigured { 0 } else { 1 << 19 }})
        }
        ("GET", ["channels", _]) => {
            let is_started = |root: i64| {
                board.posts.iter().any(|post| post.thread == Some(root))
                    || board.messages.iter().any(|message| message.thread == Some(root))
            };
            if !thread.is_none_or(is_started) {
                return Err(Err(10003));
            }
            channel(at, thread)
        }
        ("GET", ["channels", _, "messages"]) => board
            .posts
            .iter()
            .rev()
            .filter(|post| (post.chat, post.thread) == (at, thread))
            .map(|post| message(chat, post))
            .collect(),
        ("POST", ["channels", _, "messages", root, "threads"]) => {
            let name = format!("thread {root}");
            if at > 0 || thread.is_some() {
                return Err(Err(50024));
            } else if board.calls.iter().any(|(call, _)| *call == name) {
                return Err(Err(160_004));
            }
            board.calls.push((name, params.clone()));
            json!({})
        }
        ("POST", ["channels", channel, "messages"]) => {
            if thread.is_some()
                && board.calls.iter().all(|(call, _)| *call != format!("thread {channel}"))
            {
                return Err(Err(10003));
            }
            board
                .admit(Some(at), &[((*channel).to_owned(), 5, 4), ("all".to_owned(), 50, 1)])
                .map_err(Ok)?;
            json!({"id": snowflake(board.add(Message { chat: at, thread, file, ..read(params).map_err(Err)? }))})
        }
        ("PATCH", ["channels", _, "messages", id]) => {
            let is_here = board.thread_of(number(id)) == Some(thread);
            (is_here && board.replace(number(id), read(params).map_err(Err)?))
                .then(|| json!({}))
                .ok_or(Err(10008))?
        }
        ("POST", ["interactions", id, token, "callback"]) => {
            let shown = if params["type"] == 9 { params["data"].clone() } else { Value::Null };
            if board.press_answers.insert(id.parse().unwrap(), shown).is_some() {
                return Err(Err(40060));
            }
            if params["type"] == 4 { privately(board, token, &params["data"])? } else { json!({}) }
        }
        ("POST", ["webhooks", _, token]) => {
            board
                .press_answers
                .get(&token.split('_').next().unwrap().parse().unwrap())
                .ok_or(Err(10015))?;
            privately(board, token, params)?
        }
        _ => json!({}),
    })
}

/// Applies Discord's limits.
fn read(params: &Value) -> Result<Message, u32> {
    let (content, allowed) = (params["content"].as_str().unwrap(), &params["allowed_mentions"]);
    let buttons = items(&params["components"]).flat_map(|row| items(&row["components"]));
    let buttons = buttons
        .map(|button| (button["label"].as_str().unwrap().to_owned(), button["custom_id"].clone()))
        .collect();
    let mut message =
        Message { buttons, params: params.clone(), ..Message::from_markdown(content) };
    // Told nothing, Discord notifies everyone whom the text names.
    if allowed["parse"] == json!([]) {
        message.mentions.retain(|id| items(&allowed["users"]).any(|user| user == id));
    } else {
        message.mentions.push("anyone".to_owned());
    }
    if content.trim().is_empty() || content.chars().count() > 2000 {
        Err(50035)
    } else {
        Ok(message)
    }
}
