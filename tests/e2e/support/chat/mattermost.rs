//! Mattermost's REST API, WebSocket and callbacks.

use std::collections::HashMap;
use std::sync::LazyLock;

use axum::extract::{Path, Request, State, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use axum::{Json, Router};
use jsonschema::Validator;
use serde_json::{Value, json};

use super::{BOT, Board, Chat, Fault, Message, Post, Wire, arguments, items, socket, time_of};
use crate::support::http;

pub const TOKEN: &str = "mattermost-token-marker";
/// The service's port is not known in advance, so calls to this are sent there.
pub const CALLBACK_LINE: &str = "callback_url = 'http://nodgate.invalid'\n";
const COMMAND_TOKEN: &str = "command-token";

static SCHEMAS: LazyLock<HashMap<&str, Validator>> = LazyLock::new(|| {
    let Some(spec) = super::spec("mattermost-schema.json") else { return HashMap::new() };
    let compile = |name| {
        (
            name,
            jsonschema::validator_for(
                &json!({"$defs": spec["$defs"], "$ref": format!("#/$defs/{name}")}),
            )
            .unwrap(),
        )
    };
    ["CreatePost", "PatchPost", "OpenDialog", "ActionResponse"].map(compile).into()
});

pub struct Fake;

impl Wire for Fake {
    fn config(&self, url: &str) -> String {
        format!("[mattermost]\nurl = '{url}'\n{CALLBACK_LINE}")
    }

    fn deliver(&self, chat: &Chat, sent: &Post) {
        let Some(command) = sent.text.strip_prefix('/') else {
            let data = json!({"post": post_of(sent).to_string(), "channel_type": if sent.chat < 0 { "O" } else { "D" }, "sender_name": format!("@{}", sent.from.1)});
            return chat.push(json!({"event": "posted", "data": data, "seq": 0}));
        };
        let mut form = caller(sent);
        let hook = format!("https://site.invalid/hooks/commands/{}_{}", sent.chat, sent.from.0);
        (form["token"], form["text"], form["response_url"], form["root_id"]) = (
            COMMAND_TOKEN.into(),
            command.into(),
            hook.into(),
            sent.thread.map(id).unwrap_or_default().into(),
        );
        let chat = chat.clone();
        tokio::spawn(async move {
            let url = chat
                .until("the command", |board| {
                    registered(board).map(|command| command["url"].clone())
                })
                .await;
            http().post(reachable(&chat, &url)).form(&form).send().await
        });
    }

    fn press(&self, chat: &Chat, press: &Post, action: &Value) {
        let (chat, press, mut call) = (chat.clone(), press.clone(), caller(press));
        (call["post_id"], call["context"]) = (
            id(press.reply_to.as_ref().unwrap().id).into(),
            action["integration"]["context"].clone(),
        );
        let request = http().post(reachable(&chat, &action["integration"]["url"])).json(&call);
        tokio::spawn(async move {
            let answer: Value = request.send().await.unwrap().json().await.unwrap();
            let told =
                Message::from_markdown(answer["ephemeral_text"].as_str().unwrap_or_default()).text;
            chat.change(|board| {
                board.check(SCHEMAS.get("ActionResponse"), &answer);
                board.press_answers.entry(press.id).or_insert(told.into());
            });
        });
    }

    fn fill(&self, chat: &Chat, answer: &Post, opened: &Value) {
        let (mut call, dialog) = (caller(answer), &opened["dialog"]);
        (call["state"], call["submission"]) = (
            dialog["state"].clone(),
            json!({dialog["elements"][0]["name"].as_str().unwrap(): answer.text}),
        );
        tokio::spawn(http().post(reachable(chat, &opened["url"])).json(&call).send());
    }
}

pub fn id(number: i64) -> String {
    format!("{}{:025}", if number < 0 { 'g' } else { 'a' }, number.abs())
}

fn number(id: &str) -> Option<i64> {
    let (sign, digits) = id.split_at_checked(1)?;
    Some(digits.parse::<i64>().ok()? * if sign == "g" { -1 } else { 1 })
}

fn reachable(chat: &Chat, url: &Value) -> String {
    chat.look(|board| url.as_str().unwrap().replace("http://nodgate.invalid", &board.service))
}

fn registered(board: &Board) -> Option<&Value> {
    board
        .calls
        .iter()
        .find(|(call, _)| call == "POST commands")
        .map(|(_, command)| command)
        .filter(|_| board.connections > 0)
}

fn caller(sent: &Post) -> Value {
    let name = if sent.chat < 0 {
        "town-square".to_owned()
    } else {
        format!("{}__{}", id(BOT), id(sent.from.0))
    };
    json!({"user_id": id(sent.from.0), "user_name": sent.from.1, "channel_id": id(sent.chat), "channel_name": name, "trigger_id": sent.id.to_string()})
}

fn post_of(sent: &Post) -> Value {
    let files: Vec<_> =
        sent.files.iter().map(|(file, name)| json!({"id": id(*file), "name": name})).collect();
    json!({
        "id": id(sent.id), "create_at": time_of(sent.id), "user_id": id(sent.from.0), "channel_id": id(sent.chat), "type": "", "props": {},
        "root_id": sent.thread.map(id).unwrap_or_default(), "message": sent.text,
        "file_ids": files.iter().map(|file| &file["id"]).collect::<Vec<_>>(), "metadata": {"files": files},
    })
}

pub fn router() -> Router<Chat> {
    let connect = async |State(chat): State<Chat>, upgrade: WebSocketUpgrade| {
        let hello = json!({"event": "hello", "data": {"connection_id": "c"}, "seq": 0});
        upgrade.on_upgrade(move |socket| {
            socket::serve(chat, socket, hello, true, |_, _| (Vec::new(), false))
        })
    };
    let respond =
        async |State(chat): State<Chat>, Path(hook): Path<String>, Json(answer): Json<Value>| {
            let (at, person) = hook.split_once('_').unwrap();
            let only_for = person.parse().ok().filter(|_| answer["response_type"] == "ephemeral");
            chat.change(|board| {
                _ = board.add(Message {
                    chat: at.parse().unwrap(),
                    only_for,
                    ..Message::from_markdown(answer["text"].as_str().unwrap())
                })
            });
        };
    Router::new()
        .route("/api/v4/websocket", get(connect))
        .route("/api/v4/{*path}", any(handle))
        .route("/hooks/commands/{hook}", post(respond))
}

async fn handle(State(chat): State<Chat>, Path(path): Path<String>, request: Request) -> Response {
    if request.headers()["authorization"] != format!("Bearer {TOKEN}") {
        return refusal(401, "api.context.session_expired.app_error");
    }
    let method = request.method().to_string();
    let (params, file) = arguments(request).await;
    chat.change(|board| {
        board.calls.push((format!("{method} {path}"), params.clone()));
        perform(board, &method, &path.split('/').collect::<Vec<_>>(), &params, file)
    })
}

fn refusal(status: u16, id: &str) -> Response {
    (StatusCode::from_u16(status).unwrap(), Json(json!({"id": id, "status_code": status})))
        .into_response()
}

fn perform(
    board: &mut Board,
    method: &str,
    path: &[&str],
    params: &Value,
    file: Option<Vec<u8>>,
) -> Response {
    let field = |name: &str| number(params[name].as_str()?);
    let is_new_post = (method, path) == ("POST", &["posts"]);
    match board.admit(field("channel_id").filter(|_| is_new_post), &[("all".to_owned(), 200, 10)]) {
        Err(Fault::RateLimit(wait)) => {
            return (
                StatusCode::TOO_MANY_REQUESTS,
                [("retry-after", wait.to_string())],
                "limit exceeded",
            )
                .into_response();
        }
        Err(Fault::Refuse) => return refusal(403, "api.context.permissions.app_error"),
        Ok(()) if params["message"].as_str().is_some_and(|text| text.chars().count() > 4000) => {
            return refusal(400, "model.post.is_valid.message_length.app_error");
        }
        Ok(()) => {}
    }
    let answer = match (method, path) {
        ("GET", ["users", "me"]) => json!({"id": id(BOT), "username": "nod_bot"}),
        ("GET", ["users", "me", "teams"]) => json!([{"id": id(7)}]),
        ("GET", ["users", user]) => json!({"username": board.posts.iter().find(|post| Some(post.from.0) == number(user)).map(|post| &post.from.1)}),
        (_, ["commands"]) if board.is_misconfigured => return refusal(403, "api.context.permissions.app_error"),
        ("GET", ["commands"]) => registered(board).map(|command| json!({"trigger": command["trigger"], "url": command["url"], "token": COMMAND_TOKEN})).into_iter().collect(),
        ("POST", ["commands"]) => json!({"token": COMMAND_TOKEN}),
        ("POST", ["posts"]) => {
            board.check(SCHEMAS.get("CreatePost"), params);
            if field("root_id").is_some_and(|root| board.thread_of(root) != Some(None)) {
                board.violations.push(format!("root_id is no thread's root: {params}"));
                return refusal(400, "api.post.create_post.root_id.app_error");
            }
            let file = params["file_ids"][0].as_str().map(|file| board.files[&number(file).unwrap()].clone());
            json!({"id": id(board.add(Message { chat: field("channel_id").unwrap(), thread: field("root_id"), file, ..read(params) }))})
        }
        ("PUT", ["posts", post, "patch"]) => {
            board.check(SCHEMAS.get("PatchPost"), params);
            if !board.replace(number(post).unwrap(), read(params)) {
                return refusal(404, "app.post.get.app_error");
            }
            json!({})
        }
        // As on a real server, a bot may not.
        ("POST", ["posts", "ephemeral"]) => return refusal(403, "api.context.permissions.app_error"),
        ("POST", ["actions", "dialogs", "open"]) => {
            board.check(SCHEMAS.get("OpenDialog"), params);
            board.press_answers.insert(params["trigger_id"].as_str().unwrap().parse().unwrap(), params.clone());
            json!({})
        }
        ("POST", ["files"]) => {
            let number = board.next_id();
            board.files.insert(number, file.unwrap());
            json!({"file_infos": [{"id": id(number)}]})
        }
        ("GET", ["files", file]) => return board.files[&number(file).unwrap()].clone().into_response(),
        ("GET", ["channels", channel, "posts"]) => {
            let posts = board.posts.iter().filter(|post| Some(post.chat) == number(channel));
            json!({"posts": Value::Object(posts.map(|post| (id(post.id), post_of(post))).collect())})
        }
        ("POST", ["users", "me", "typing"]) => json!({}),
        _ => return refusal(404, "api.context.404.app_error"),
    };
    Json(answer).into_response()
}

fn read(params: &Value) -> Message {
    let actions =
        items(&params["props"]["attachments"]).flat_map(|attachment| items(&attachment["actions"]));
    let buttons = actions
        .map(|action| (action["name"].as_str().unwrap().to_owned(), action.clone()))
        .collect();
    Message {
        buttons,
        params: params.clone(),
        ..Message::from_markdown(params["message"].as_str().unwrap())
    }
}
