//! Slack, over Socket Mode.

mod api;
mod inbound;
mod render;
mod socket;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;
use url::Url;

use crate::private::{self, PrivateWays};
use crate::{
    Attachment, Capabilities, Channel, CommandHint, Delivery, File, Finding, Inbox, Message, Place,
    PressReply, Rate, Rates, SendError, TextLimit, Unit, rest, threads,
};
use api::Api;
use inbound::PressToken;

/// Paste this into Slack to create the app.
pub const MANIFEST: &str = include_str!("manifest.json");

const CHAT_RATE: &[Rate] = &[Rate { count: 3, per: Duration::from_millis(3050) }];
const RATES: Rates = Rates {
    direct: CHAT_RATE,
    group: CHAT_RATE,
    overall: &[],
    edits: &[Rate { count: 50, per: Duration::from_secs(61) }],
};

pub struct Slack(Arc<Shared>);

struct Shared {
    api: Api,
    /// A slash command's `response_url`, which works even where the bot is not a member.
    private: PrivateWays,
}

impl Slack {
    /// `files` is the client for file transfers, which go to other hosts than the API.
    pub fn new(
        bot_token: &str,
        app_token: &str,
        api_url: &Url,
        files: reqwest::Client,
    ) -> std::io::Result<Self> {
        rest::install_tls();
        Ok(Self(Arc::new(Shared {
            api: Api::new(bot_token, app_token, api_url, files)?,
            private: PrivateWays::default(),
        })))
    }

    async fn upload(
        &self,
        place: &Place,
        thread: Option<&str>,
        message: &Message,
        file: &File,
    ) -> Result<String, SendError> {
        let api = &self.0.api;
        let slot = api
            .get(
                "files.getUploadURLExternal",
                &[("filename", &file.name), ("length", &file.content.len().to_string())],
            )
            .await?;
        let sent = rest::call(
            api.files
                .post(slot["upload_url"].as_str().unwrap_or_default())
                .body(file.content.clone()),
        )
        .await?;
        if !sent.status.is_success() {
            return Err(SendError::Refused(format!(
                "the upload was answered with {}",
                sent.status
            )));
        }
        let files = json!([{"id": slot["file_id"], "title": file.name}]);
        let share = json!({"files": files, "channel_id": place.chat, "thread_ts": thread, "initial_comment": render::escaped(&message.text())});
        api.post("files.completeUploadExternal", share).await?;
        Ok(slot["file_id"].as_str().unwrap_or_default().to_owned())
    }

    /// Where the bot is not a member, only a slash command's giver can be reached.
    async fn answer_from_outside(&self, delivery: Delivery<'_>, message: &Message) -> bool {
        let (chat, ways) = (&delivery.place.chat, &self.0.private);
        let respond = async |url: String, message: &Message| {
            let content = render::content(chat, message);
            let answer = json!({"text": content["text"], "blocks": content["blocks"]});
            let answered = rest::call(self.0.api.files.post(url).json(&answer)).await;
            answered.is_ok_and(|answered| answered.status.is_success())
        };
        if let Some(url) = delivery.only_for.and_then(|person| ways.find(chat, person)) {
            return respond(url, message).await;
        }
        for url in ways.unwarned(chat) {
            respond(url, &private::cannot_post()).await;
        }
        false
    }
}

#[async_trait]
impl Channel for Slack {
    fn name(&self) -> &'static str {
        "slack"
    }

    fn capabilities(&self) -> Capabilities {
        let max_text = TextLimit { max: 3000, unit: Unit::Chars };
        Capabilities {
            max_text,
            command_prefix: "/nod ",
            buttons: true,
            dialogs: true,
            threads: true,
            rates: RATES,
        }
    }

    /// The slash command is registered by the app's manifest.
    async fn listen(&self, inbox: Arc<dyn Inbox>, _: &[CommandHint]) {
        socket::run(self.0.clone(), inbox).await;
    }

    async fn send(&self, delivery: Delivery<'_>, message: &Message) -> Result<String, SendError> {
        let (place, thread) = (delivery.place, threads::root_for(&delivery));
        if let Some(file) = &message.file {
            return self.upload(place, thread, message, file).await;
        }
        let mut content = render::content(&place.chat, message);
        content["thread_ts"] = thread.into();
        let posted = match delivery.only_for.filter(|_| !place.direct) {
            Some(person) => {
                content["user"] = person.into();
                self.0.api.post("chat.postEphemeral", content).await
            }
            None => {
                (content["unfurl_links"], content["unfurl_media"]) = (false.into(), false.into());
                self.0.api.post("chat.postMessage", content).await
            }
        };
        match posted {
            Ok(posted) => Ok(threads::id(thread, posted["ts"].as_str().unwrap_or_default())),
            Err(SendError::Refused(code))
                if ["not_in_channel", "channel_not_found"].contains(&code.as_str())
                    && self.answer_from_outside(delivery, message).await =>
            {
                Ok(String::new())
            }
            Err(error) => Err(error),
        }
    }

    async fn edit(&self, place: &Place, id: &str, message: &Message) -> Result<(), SendError> {
        let mut content = render::content(&place.chat, message);
        content["ts"] = threads::parts(id).1.into();
        self.0.api.post("chat.update", content).await.map(drop)
    }

    async fn answer_press(&self, token: &str, reply: PressReply) -> Result<(), SendError> {
        let token: PressToken =
            serde_json::from_str(token).map_err(|error| SendError::Refused(error.to_string()))?;
        match reply {
            // The envelope has been acknowledged already.
            PressReply::Quiet => Ok(()),
            PressReply::Tell(text) => {
                let message = Message::plain(text);
                let mut content = render::content(&token.place.chat, &message);
                (content["user"], content["thread_ts"]) =
                    (token.person.into(), threads::parts(&token.message).0.into());
                self.0.api.post("chat.postEphemeral", content).await.map(drop)
            }
            PressReply::Ask(dialog) => {
                let view = render::modal(&dialog, json!(token).to_string());
                self.0
                    .api
                    .post("views.open", json!({"trigger_id": token.trigger, "view": view}))
                    .await
                    .map(drop)
            }
        }
    }

    /// Apps cannot type in Slack, so the question gets a reaction.
    async fn typing(&self, place: &Place, asked: Option<&str>) -> Result<(), SendError> {
        let Some(asked) = asked else { return Ok(()) };
        let reaction =
            json!({"channel": place.chat, "timestamp": threads::parts(asked).1, "name": "eyes"});
        self.0.api.post("reactions.add", reaction).await.map(drop)
    }

    async fn download(&self, attachment: &Attachment, max: usize) -> Result<Vec<u8>, SendError> {
        self.0.api.download(&attachment.source, max).await
    }

    async fn diagnose(&self) -> Vec<Finding> {
        self.0.api.diagnose().await
    }
}
