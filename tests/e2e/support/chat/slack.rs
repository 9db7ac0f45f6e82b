//! Slack's Web API and Socket Mode.

use std::sync::LazyLock;

use axum::extract::{Path, Request, State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::{BOT, Board, Chat, Fault, Message, Post, Wire, arguments, items, socket, time_of};

pub const BOT_TOKEN: &str = "xoxb-token-marker";
pub const APP_TOKEN: &str = "xapp-token-marker";
/// The bot has not been invited to this one.
pub const CLOSED_GROUP: i64 = -404;

static SPEC: LazyLock<Option<Value>> = LazyLock::new(|| super::spec("slack-methods.json"));

pub struct Fake;

impl Wire for Fake {
    fn config(&self, url: &str) -> String {
        format!("[slack]\napi_url = '{url}/api'\n")
    }

    fn deliver(&self, chat: &Chat, post: &Post) {
        let (id, name) = &post.from;
        if let Some(command) = post.text.strip_prefix('/') {
            let payload = json!({
                "command": "/nod", "text": escaped(command), "channel_id": channel(post.chat), "user_id": format!("U{id}"), "user_name": name,
                "trigger_id": post.id.to_string(), "response_url": format!("{}/respond/{}/{id}", chat.url, post.chat),
            });
            return envelope(chat, "slash_commands", post, &payload);
        }
        // A mention in a channel comes as two events.
        for kind in ["message"]
            .into_iter()
            .chain((post.text.contains("@nod_bot") && post.chat < 0).then_some("app_mention"))
        {
            let mut event = message(chat, post);
            (event["type"], event["channel"]) = (kind.into(), channel(post.chat).into());
            envelope(chat, "events_api", post, &json!({"type": "event_callback", "event": event}));
        }
    }

    fn press(&self, chat: &Chat, press: &Post, data: &Value) {
        let pressed = press.reply_to.as_ref().unwrap();
        let payload = json!({
            "type": "block_actions", "user": user(press), "trigger_id": press.id.to_string(), "actions": [{"type": "button", "value": data}],
            "container": {"type": "message", "message_ts": ts(pressed.id), "channel_id": channel(press.chat)},
            "message": {"ts": ts(pressed.id), "thread_ts": pressed.thread.map(ts)},
        });
        envelope(chat, "interactive", press, &payload);
    }

    fn fill(&self, chat: &Chat, answer: &Post, view: &Value) {
        let (mut view, input) = (view.clone(), &view["blocks"][0]);
        let (block, action) =
            (input["block_id"].as_str().unwrap(), input["element"]["action_id"].as_str().unwrap());
        view["state"] = json!({"values": {block: {action: {"type": "plain_text_input", "value": answer.text}}}});
        envelope(
            chat,
            "interactive",
            answer,
            &json!({"type": "view_submission", "user": user(answer), "trigger_id": answer.id.to_string(), "view": view}),
        );
    }
}

fn envelope(chat: &Chat, kind: &str, post: &Post, payload: &Value) {
    chat.push(json!({"type": kind, "envelope_id": post.id.to_string(), "payload": payload}));
}

fn channel(chat: i64) -> String {
    if chat < 0 { format!("C{}", -chat) } else { format!("D{chat}") }
}

fn ts(id: i64) -> String {
    format!("{}.{:03}000", time_of(id) / 1000, time_of(id) % 1000)
}

/// The number behind a channel's or user's id, or a `ts`.
fn number(id: &Value) -> Option<i64> {
    Some(match id.as_str()?.split_at(1) {
        ("C", digits) => -digits.parse::<i64>().ok()?,
        ("D" | "U" | "F", digits) => digits.parse().ok()?,
        _ => id.as_str()?.replace('.', "").parse::<i64>().ok()? / 1000 - time_of(0),
    })
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn user(post: &Post) -> Value {
    json!({"id": format!("U{}", post.from.0), "username": post.from.1})
}

fn message(chat: &Chat, post: &Post) -> Value {
    let file = |(id, name): &(i64, String)| json!({"name": name, "url_private_download": format!("{}/files/{id}", chat.url)});
    json!({
        "type": "message", "subtype": (!post.files.is_empty()).then_some("file_share"), "user": user(post)["id"], "ts": ts(post.id),
        "thread_ts": post.thread.map(ts), "files": post.files.iter().map(file).collect::<Value>(),
        "text": escaped(&post.text).replace("@nod_bot", &format!("<@U{BOT}>")),
    })
}

pub fn router() -> Router<Chat> {
    let acknowledged = |chat: &Chat, frame: &Value| {
        chat.change(|board| {
            _ = board
                .press_answers
                .entry(frame["envelope_id"].as_str().unwrap().parse().unwrap())
                .or_default()
        });
        (Vec::new(), false)
    };
    let connect = async move |State(chat): State<Chat>, upgrade: WebSocketUpgrade| {
        upgrade.on_upgrade(move |socket| {
            socket::serve(chat, socket, json!({"type": "hello"}), true, acknowledged)
        })
    };
    let download = async |State(chat): State<Chat>, Path(id): Path<i64>, headers: HeaderMap| {
        (headers["authorization"] == format!("Bearer {BOT_TOKEN}"))
            .then(|| chat.look(|board| board.files[&id].clone()))
            .ok_or(StatusCode::FORBIDDEN)
    };
    let upload = async |State(chat): State<Chat>, Path(id): Path<i64>, body: bytes::Bytes| {
        chat.change(|board| _ = board.files.insert(id, body.into()))
    };
    let respond = async |State(chat): State<Chat>,
                         Path((at, person)): Path<(i64, i64)>,
                         Json(params): Json<Value>| {
        chat.change(|board| {
            _ = board.add(Message { chat: at, only_for: Some(person), ..read(&params).unwrap() })
        });
    };
    Router::new()
        .route("/api/{method}", any(handle))
        .route("/socket", get(connect))
        .route("/files/{id}", get(download).post(upload))
        .route("/respond/{chat}/{person}", post(respond))
}

async fn handle(
    State(chat): State<Chat>,
    Path(method): Path<String>,
    request: Request,
) -> Response {
    let wanted = if method == "apps.connections.open" { APP_TOKEN } else { BOT_TOKEN };
    if request.headers()["authorization"] != format!("Bearer {wanted}") {
        return Json(json!({"ok": false, "error": "invalid_auth"})).into_response();
    }
    let (params, _) = arguments(request).await;
    let (outcome, is_misconfigured) = chat.change(|board| {
        board.calls.push((method.clone(), params.clone()));
        board.violations.extend(against_the_spec(&method, &params));
        (perform(&chat, board, &method, &params), board.is_misconfigured)
    });
    let manifest: Value = serde_json::from_str(channels::slack::MANIFEST).unwrap();
    let scopes = items(&manifest["oauth_config"]["scopes"]["bot"]).filter_map(Value::as_str);
    let scopes = scopes
        .filter(|scope| !is_misconfigured || *scope != "files:write")
        .collect::<Vec<_>>()
        .join(",");
    match outcome {
        Ok(mut answer) => {
            answer["ok"] = true.into();
            ([("x-oauth-scopes", scopes)], Json(answer)).into_response()
        }
        Err(Ok(Fault::RateLimit(wait))) => (
            StatusCode::TOO_MANY_REQUESTS,
            [("retry-after", wait.to_string())],
            Json(json!({"ok": false, "error": "ratelimited"})),
        )
            .into_response(),
        Err(refusal) => Json(json!({"ok": false, "error": refusal.err().unwrap_or("is_archived")}))
            .into_response(),
    }
}

/// The error is a fault that was asked for, or Slack's code for a wrong call.
fn perform(
    chat: &Chat,
    board: &mut Board,
    method: &str,
    params: &Value,
) -> Result<Value, Result<Fault, &'static str>> {
    let (at, thread) = (
        number(&params["channel"]).or(number(&params["channel_id"])).unwrap_or(0),
        number(&params["thread_ts"]),
    );
    if at == CLOSED_GROUP {
        return Err(Err("not_in_channel"));
    }
    if thread.is_some_and(|root| board.thread_of(root) != Some(None)) {
        board.violations.push(format!("thread_ts is no thread's root: {params}"));
    }
    Ok(match method {
        "auth.test" => json!({"user_id": format!("U{BOT}"), "user": "nod_bot", "team": "Acme"}),
        "apps.connections.open" => {
            json!({"url": format!("{}/socket", chat.url.replace("http", "ws"))})
        }
        "users.info" => {
            json!({"user": {"name": board.posts.iter().find(|post| Some(post.from.0) == number(&params["user"])).map(|post| &post.from.1)}})
        }
        "chat.postMessage" | "chat.postEphemeral" => {
            let only_for = number(&params["user"]);
            board.admit(Some(at), &[(format!("{at}{only_for:?}"), 5, 3)]).map_err(Ok)?;
            json!({"ts": ts(board.add(Message { chat: at, thread, only_for, ..read(params).map_err(Err)? }))})
        }
        "chat.update" => {
            board.admit(None, &[("updates".to_owned(), 50, 60)]).map_err(Ok)?;
            board
                .replace(number(&params["ts"]).unwrap(), read(params).map_err(Err)?)
                .then(|| json!({}))
                .ok_or(Err("message_not_found"))?
        }
        "views.open" => {
            if params["view"]["title"]["text"].as_str().unwrap().chars().count() > 24
                || params["view"]["submit"].is_null()
            {
                return Err(Err("invalid_arguments"));
            }
            board.press_answers.insert(
                params["trigger_id"].as_str().unwrap().parse().unwrap(),
                params["view"].clone(),
            );
            json!({})
        }
        "files.getUploadURLExternal" => {
            let id = board.next_id();
            json!({"file_id": format!("F{id}"), "upload_url": format!("{}/files/{id}", chat.url)})
        }
        "files.completeUploadExternal" => {
            let file = board.files.get(&number(&params["files"][0]["id"]).unwrap()).cloned();
            board.add(Message {
                chat: at,
                thread,
                text: params["initial_comment"].as_str().unwrap().into(),
                file,
                ..Message::default()
            });
            json!({})
        }
        "conversations.history" | "conversations.replies" => {
            let posts = board
                .posts
                .iter()
                .rev()
                .filter(|post| post.chat == at && post.thread == number(&params["ts"]));
            json!({"messages": posts.map(|post| message(chat, post)).collect::<Value>()})
        }
        _ => json!({}),
    })
}

/// Applies Slack's limits.
fn read(params: &Value) -> Result<Message, &'static str> {
    let (mut message, mut parts) =
        (Message { params: params.clone(), ..Message::default() }, Vec::new());
    for element in items(&params["blocks"]).flat_map(|block| items(&block["elements"])) {
        if element["type"] == "button" {
            message
                .buttons
                .push((element["text"]["text"].as_str().unwrap().into(), element["value"].clone()));
            continue;
        }
        let mut part = String::new();
        for inline in items(&element["elements"]) {
            let text = inline["text"]
                .as_str()
                .or(inline["user_id"].as_str())
                .filter(|text| !text.is_empty())
                .ok_or("invalid_blocks")?;
            part += text;
            message.bold.extend((inline["style"]["bold"] == true).then(|| text.to_owned()));
            message.mentions.extend(number(&inline["user_id"]).map(|id| id.to_string()));
        }
        message
            .code_blocks
            .extend((element["type"] == "rich_text_preformatted").then(|| part.clone()));
        parts.push(Some(part).filter(|part| !part.is_empty()).ok_or("invalid_blocks")?);
    }
    message.text = parts.join("\n");
    let fallback = params["text"].as_str().unwrap();
    message.mentions.extend(fallback.matches("<!").chain(fallback.matches("<@")).map(String::from));
    match (fallback.len() > 4000, message.text.chars().count() > 13_000) {
        (true, _) => Err("msg_too_long"),
        (_, true) => Err("msg_blocks_too_long"),
        _ => Ok(message),
    }
}

fn against_the_spec(method: &str, params: &Value) -> Option<String> {
    let (described, given) = (&SPEC.as_ref()?[method], params.as_object().unwrap());
    let Some(known) = described["args"]["properties"].as_object() else {
        return Some(format!("there is no {method}"));
    };
    let mut required = items(&described["args"]["required"]).filter_map(Value::as_str);
    let missing = required.any(|name| name != "token" && !given.contains_key(name));
    (missing || given.keys().any(|name| !known.contains_key(name)))
        .then(|| format!("{method}: {params}"))
}
