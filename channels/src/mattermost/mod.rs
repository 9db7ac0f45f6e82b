//! Mattermost, over its WebSocket and REST API.
//!
//! Buttons and slash commands arrive only as HTTP calls from its server. With no address for
//! those, choices are typed commands.

mod callbacks;
mod inbound;
mod setup;
mod socket;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use reqwest::multipart::{Form, Part};
use reqwest::{Method, RequestBuilder, StatusCode};
use serde_json::{Value, json};
use url::Url;

use crate::markdown::{self, Dialect};
use crate::{
    Attachment, Callback, Capabilities, Channel, CommandHint, Delivery, Finding, Inbox, Message,
    Person, Place, PressReply, Rate, Rates, SendError, TextLimit, Unit, rest, threads,
};
use callbacks::Callbacks;

const WRONG_TOKEN: &str = "Mattermost refused the token. Make a new one for the bot under Integrations > Bot Accounts, put it in \
                           MATTERMOST_TOKEN (or wherever mattermost.token points), and restart.";

/// What a server with an old database takes. Newer ones take four times as much.
const MAX_TEXT: TextLimit = TextLimit { max: 4000, unit: Unit::Chars };
/// Inside the server's limit when that is on, with room left for reading and typing signs.
const RATES: Rates = Rates {
    direct: &[Rate { count: 5, per: Duration::from_secs(2) }],
    group: &[Rate { count: 5, per: Duration::from_secs(2) }],
    overall: &[Rate { count: 80, per: Duration::from_secs(10) }],
    edits: &[],
};
const DIALECT: Dialect = Dialect { mention: |_, name| format!("@{name}"), special: "$#:" };

pub struct Mattermost {
    url: Url,
    token: String,
    client: reqwest::Client,
    callbacks: Option<Callbacks>,
    /// The bot, and how a command to it starts when that must be a mention.
    me: OnceLock<(Person, &'static str)>,
}

impl Mattermost {
    /// The server must reach [`Channel::callback`] at `callback_url` plus `/NAME`.
    /// `command_token` is for a slash command that an admin made by hand.
    pub fn new(
        url: Url,
        token: &str,
        callback_url: Option<Url>,
        command_token: Option<&str>,
        client: reqwest::Client,
    ) -> Self {
        rest::install_tls();
        let callbacks = callback_url.map(|url| Callbacks::new(&url, token, command_token));
        Self { url, token: token.to_owned(), client, callbacks, me: OnceLock::new() }
    }

    fn address(&self, path: &str) -> String {
        format!("{}/{path}", self.url.as_str().trim_end_matches('/'))
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client
            .request(method, self.address(&format!("api/v4/{path}")))
            .bearer_auth(&self.token)
    }

    async fn get(&self, path: &str) -> Result<Value, SendError> {
        finish(self.request(Method::GET, path)).await
    }

    async fn post(&self, path: &str, body: &Value) -> Result<Value, SendError> {
        finish(self.request(Method::POST, path).json(body)).await
    }

    async fn me(&self) -> Result<&Person, SendError> {
        if let Some((me, _)) = self.me.get() {
            return Ok(me);
        }
        let user = self.get("users/me").await?;
        let field = |name| {
            rest::text(&user[name])
                .map(String::from)
                .ok_or_else(|| SendError::Transient("that is no Mattermost server".to_owned()))
        };
        let me = Person { id: field("id")?, name: field("username")? };
        Ok(&self.me.get_or_init(|| (me.clone(), format!("@{} ", me.name).leak())).0)
    }

    /// `props` is replaced whole by an edit, so the buttons are always written out.
    fn content(&self, place: &Place, root: Option<&str>, message: &Message) -> Value {
        let actions = self
            .callbacks
            .as_ref()
            .filter(|_| !message.buttons.is_empty())
            .map(|callbacks| callbacks.actions(place, root, &message.buttons));
        let attachments: Value =
            actions.into_iter().map(|actions| json!({"actions": actions})).collect();
        json!({"message": markdown::write(message, &DIALECT), "props": {"attachments": attachments}})
    }

    fn hook_answer(&self, hook: &str, text: &Value) -> RequestBuilder {
        let answer =
            json!({"response_type": "ephemeral", "text": text, "skip_slack_parsing": true});
        self.client.post(self.address(&format!("hooks/commands/{hook}"))).json(&answer)
    }

    async fn say_cannot_post(&self, chat: &str) {
        let text = markdown::write(&crate::private::cannot_post(), &DIALECT).into();
        for hook in self.callbacks.iter().flat_map(|callbacks| callbacks.private.unwarned(chat)) {
            let _ = rest::call(self.hook_answer(&hook, &text)).await;
        }
    }

    /// By the slash command that is being answered, else by a right that bots seldom have.
    async fn whisper(&self, place: &Place, person: &str, post: &Value) -> bool {
        let hook = self
            .callbacks
            .as_ref()
            .and_then(|callbacks| callbacks.private.find(&place.chat, person));
        let request = match hook {
            Some(hook) => self.hook_answer(&hook, &post["message"]),
            None => self
                .request(Method::POST, "posts/ephemeral")
                .json(&json!({"user_id": person, "post": post})),
        };
        finish(request).await.is_ok()
    }
}

async fn finish(request: RequestBuilder) -> Result<Value, SendError> {
    let reply = rest::call(request).await?;
    match reply.status {
        status if status.is_success() => Ok(reply.body),
        StatusCode::UNAUTHORIZED => Err(SendError::Unauthorized),
        status => Err(SendError::Refused(
            rest::text(&reply.body["id"]).map_or_else(|| status.to_string(), String::from),
        )),
    }
}

#[async_trait]
impl Channel for Mattermost {
    fn name(&self) -> &'static str {
        "mattermost"
    }

    fn capabilities(&self) -> Capabilities {
        let has_command = self.callbacks.as_ref().is_some_and(Callbacks::has_command);
        let command_prefix = if has_command {
            "/nod "
        } else {
            self.me.get().map_or("@nodgate ", |(_, prefix)| prefix)
        };
        let buttons = self.callbacks.is_some();
        Capabilities {
            max_text: MAX_TEXT,
            command_prefix,
            buttons,
            dialogs: buttons,
            threads: true,
            rates: RATES,
        }
    }

    async fn listen(&self, inbox: Arc<dyn Inbox>, menu: &[CommandHint]) {
        socket::run(self, &*inbox, menu).await;
    }

    fn split(&self, message: Message) -> Vec<Message> {
        message.split_as(MAX_TEXT, &|message| markdown::write(message, &DIALECT))
    }

    async fn send(&self, delivery: Delivery<'_>, message: &Message) -> Result<String, SendError> {
        if self.me.get().is_none() {
            // The message was written before we knew the bot's name, which its hints spell out.
            self.me().await?;
            return Err(SendError::RateLimited(Duration::ZERO));
        }
        let (place, mut root) = (delivery.place, threads::root_for(&delivery));
        let mut file_ids = Vec::new();
        if let Some(file) = &message.file {
            let form = Form::new()
                .text("channel_id", place.chat.clone())
                .part("files", Part::bytes(file.content.clone()).file_name(file.name.clone()));
            file_ids.push(
                finish(self.request(Method::POST, "files").multipart(form)).await?["file_infos"][0]
                    ["id"]
                    .clone(),
            );
        }
        loop {
            let mut post = self.content(place, root, message);
            (post["channel_id"], post["root_id"]) =
                (place.chat.as_str().into(), root.unwrap_or_default().into());
            if let Some(person) = delivery.only_for.filter(|_| !place.direct)
                && self.whisper(place, person, &post).await
            {
                return Ok(String::new());
            }
            (post["file_ids"], post["pending_post_id"]) =
                (json!(file_ids), format!("{}:{}", self.me().await?.id, delivery.key).into());
            match self.post("posts", &post).await {
                // The thread's root was deleted.
                Err(SendError::Refused(id)) if id.contains("root_id") && root.is_some() => {
                    root = None
                }
                Err(SendError::Refused(id)) if id.contains("permissions") => {
                    self.say_cannot_post(&place.chat).await;
                    return Err(SendError::Refused(id));
                }
                posted => return Ok(threads::id(root, posted?["id"].as_str().unwrap_or_default())),
            }
        }
    }

    /// A post that is deleted, or past the server's time limit for edits, is refused in various ways.
    async fn edit(&self, place: &Place, id: &str, message: &Message) -> Result<(), SendError> {
        let (root, post) = threads::parts(id);
        match finish(
            self.request(Method::PUT, &format!("posts/{post}/patch"))
                .json(&self.content(place, root, message)),
        )
        .await
        {
            Err(SendError::Refused(_)) => Err(SendError::MessageGone),
            patched => patched.map(drop),
        }
    }

    async fn answer_press(&self, token: &str, reply: PressReply) -> Result<(), SendError> {
        self.callbacks.iter().for_each(|callbacks| callbacks.hand_over(token, reply.clone()));
        Ok(())
    }

    async fn typing(&self, place: &Place, _: Option<&str>) -> Result<(), SendError> {
        let sign = json!({"channel_id": place.chat, "parent_id": place.thread.as_deref().unwrap_or_default()});
        self.post("users/me/typing", &sign).await.map(drop)
    }

    async fn download(&self, attachment: &Attachment, max: usize) -> Result<Vec<u8>, SendError> {
        rest::download(self.request(Method::GET, &format!("files/{}", attachment.source)), max)
            .await
    }

    async fn callback(&self, inbox: &dyn Inbox, call: Callback<'_>) -> Option<Value> {
        self.callbacks.as_ref()?.receive(self, inbox, call).await
    }

    async fn diagnose(&self) -> Vec<Finding> {
        setup::diagnose(self).await
    }
}
