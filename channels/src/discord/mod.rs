//! Discord, over its gateway.

mod api;
mod gateway;
mod inbound;
mod render;
mod setup;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Value, json};
use serenity::all::{
    ChannelId, CreateInteractionResponse, CreateThread, InteractionId, LightMethod, MessageId,
    Route,
};
use url::Url;

use crate::private::PrivateWays;
use crate::{
    Attachment, Capabilities, Channel, CommandHint, Delivery, Finding, Inbox, Message, Place,
    PressReply, Rate, Rates, SendError, TextLimit, Unit, rest, threads,
};
use api::{Api, id};

const MAX_TEXT: TextLimit = TextLimit { max: 2000, unit: Unit::Utf16 };
const CHAT_RATE: &[Rate] = &[Rate { count: 5, per: Duration::from_millis(5050) }];
const RATES: Rates = Rates {
    direct: CHAT_RATE,
    group: CHAT_RATE,
    overall: &[Rate { count: 45, per: Duration::from_secs(1) }],
    edits: &[],
};

pub struct Discord {
    api: Api,
    /// For each channel that we have met, its parent if it is a thread.
    parents: Mutex<HashMap<ChannelId, Option<ChannelId>>>,
    /// An interaction's application and token, the only way to a message that one person alone sees.
    private: PrivateWays,
    /// Held for reading while an interaction is being given its first answer.
    first_answers: tokio::sync::RwLock<()>,
}

impl Discord {
    pub fn new(token: &str, api_url: &Url, client: reqwest::Client) -> Self {
        rest::install_tls();
        Self {
            api: Api::new(token, api_url, client),
            parents: Mutex::default(),
            private: PrivateWays::default(),
            first_answers: tokio::sync::RwLock::default(),
        }
    }

    /// A thread is a channel of its own. We take it as a thread of its parent.
    async fn place(&self, channel_id: ChannelId, direct: bool) -> Place {
        let known = self.parents.lock().get(&channel_id).copied();
        let parent = match known {
            _ if direct => None,
            Some(parent) => parent,
            None => {
                let channel = rest::patiently(|| self.api.get(Route::Channel { channel_id })).await;
                channel.ok().and_then(|channel| self.note_channel(&channel))
            }
        };
        let (chat, thread) =
            parent.map_or((channel_id, None), |parent| (parent, Some(channel_id.to_string())));
        Place::new(&chat.to_string(), thread.as_deref(), direct)
    }

    /// Returns its parent if it is a thread. Any other channel's parent is only its category.
    fn note_channel(&self, channel: &Value) -> Option<ChannelId> {
        let is_thread = matches!(channel["type"].as_u64()?, 10..=12);
        let parent =
            channel["parent_id"].as_str().filter(|_| is_thread).and_then(|parent| id(parent).ok());
        self.parents.lock().insert(id(channel["id"].as_str()?).ok()?, parent);
        parent
    }

    /// Starts the thread under `root` unless it is there. `false` where we may not.
    async fn open_thread(
        &self,
        channel_id: ChannelId,
        root: &str,
        message: &Message,
    ) -> Result<bool, SendError> {
        if self.parents.lock().contains_key(&id(root)?) {
            return Ok(true);
        }
        // A private thread has no message above it, and what is meant for it must not go to its parent.
        match self.api.get(Route::Channel { channel_id: id(root)? }).await {
            Ok(thread) => return Ok(self.note_channel(&thread).is_some()),
            Err(SendError::Refused(why)) if why.starts_with(api::UNKNOWN_CHANNEL) => {}
            Err(error) => return Err(error),
        }
        let route = Route::ChannelMessageThreads { channel_id, message_id: id(root)? };
        let topic = self
            .api
            .get(Route::ChannelMessage { channel_id, message_id: id(root)? })
            .await
            .unwrap_or_default();
        let name = render::thread_name(rest::text(&topic["content"]).unwrap_or(&message.text()));
        match self.api.send(LightMethod::Post, route, &CreateThread::new(name)).await {
            Err(SendError::Refused(why)) if !why.starts_with(api::THREAD_EXISTS) => {
                return Ok(false);
            }
            Err(SendError::MessageGone) => return Ok(false),
            Ok(_) | Err(SendError::Refused(_)) => {}
            Err(error) => return Err(error),
        }
        self.parents.lock().insert(id(root)?, Some(channel_id));
        Ok(true)
    }

    async fn whisper(&self, delivery: Delivery<'_>, message: &Message) -> Option<Value> {
        let place = Some(delivery.place).filter(|place| !place.direct)?;
        let way =
            self.private.find(place.thread.as_ref().unwrap_or(&place.chat), delivery.only_for?)?;
        self.follow_up(&way, message).await
    }

    async fn follow_up(&self, way: &str, message: &Message) -> Option<Value> {
        drop(self.first_answers.write().await);
        let (application, token) = way.split_once(' ')?;
        let route = Route::WebhookFollowupMessages { application_id: id(application).ok()?, token };
        self.api.send(LightMethod::Post, route, &render::follow_up(message)).await.ok()
    }

    async fn respond(
        &self,
        interaction_id: InteractionId,
        token: &str,
        response: &CreateInteractionResponse,
    ) -> Result<(), SendError> {
        self.api
            .send(LightMethod::Post, Route::InteractionResponse { interaction_id, token }, response)
            .await
            .map(drop)
    }
}

#[async_trait]
impl Channel for Discord {
    fn name(&self) -> &'static str {
        "discord"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            max_text: MAX_TEXT,
            command_prefix: "/nod ",
            buttons: true,
            dialogs: true,
            threads: true,
            rates: RATES,
        }
    }

    async fn listen(&self, inbox: Arc<dyn Inbox>, _: &[CommandHint]) {
        gateway::run(self, &*inbox).await;
    }

    fn split(&self, message: Message) -> Vec<Message> {
        message.split_as(MAX_TEXT, &render::text)
    }

    async fn send(&self, delivery: Delivery<'_>, message: &Message) -> Result<String, SendError> {
        if self.whisper(delivery, message).await.is_some() {
            return Ok(String::new());
        }
        let chat: ChannelId = id(&delivery.place.chat)?;
        let root = match threads::root_for(&delivery).filter(|_| !delivery.place.direct) {
            Some(root) => self.open_thread(chat, root, message).await?.then_some(root),
            None => None,
        };
        // Without a thread, a reference shows what is being answered.
        let answered =
            delivery.reply_to.map(threads::parts).filter(|(in_thread, _)| *in_thread == root);
        let answered: Option<MessageId> = answered.map(|(_, message)| id(message)).transpose()?;
        let route = Route::ChannelMessages { channel_id: root.map_or(Ok(chat), id)? };
        let mut body = json!(render::create(message, &format!("{chat}:{}", delivery.key)));
        if let Some(answered) = answered {
            body["message_reference"] =
                json!({"message_id": answered, "fail_if_not_exists": false});
        }
        let sent = self.api.upload(route, body, message.file.as_ref()).await;
        if matches!(&sent, Err(SendError::Refused(why)) if api::NOT_ALLOWED.iter().any(|code| why.starts_with(code)))
        {
            for way in self.private.unwarned(root.unwrap_or(&delivery.place.chat)) {
                self.follow_up(&way, &crate::private::cannot_post()).await;
            }
        }
        Ok(threads::id(root, sent?["id"].as_str().unwrap_or_default()))
    }

    async fn edit(
        &self,
        place: &Place,
        message_id: &str,
        message: &Message,
    ) -> Result<(), SendError> {
        let (root, message_id) = threads::parts(message_id);
        let route = Route::ChannelMessage {
            channel_id: id(root.unwrap_or(&place.chat))?,
            message_id: id(message_id)?,
        };
        self.api.send(LightMethod::Patch, route, &render::edit(message)).await.map(drop)
    }

    async fn answer_press(&self, token: &str, reply: PressReply) -> Result<(), SendError> {
        let (interaction, token) = token.split_once(' ').unwrap_or_default();
        self.respond(id(interaction)?, token, &render::press_reply(reply)).await
    }

    async fn typing(&self, place: &Place, _: Option<&str>) -> Result<(), SendError> {
        // The thread may not have been started yet.
        let thread = place
            .thread
            .as_deref()
            .map(id)
            .transpose()?
            .filter(|thread| self.parents.lock().contains_key(thread));
        let route =
            Route::ChannelTyping { channel_id: thread.map_or_else(|| id(&place.chat), Ok)? };
        self.api.send(LightMethod::Post, route, &json!({})).await.map(drop)
    }

    /// The address is signed, and must not get the bot's token.
    async fn download(&self, attachment: &Attachment, max: usize) -> Result<Vec<u8>, SendError> {
        rest::download(self.api.client.get(&attachment.source), max).await
    }

    async fn diagnose(&self) -> Vec<Finding> {
        setup::diagnose(&self.api).await
    }
}
