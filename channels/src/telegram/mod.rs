//! Telegram, by long polling.

mod errors;
mod inbound;
mod poll;
mod render;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use teloxide::prelude::*;
use teloxide::types::{
    CallbackQueryId, ChatAction, FileId, InputFile, LinkPreviewOptions, MessageId, ReplyParameters,
    ThreadId,
};
use teloxide::{ApiError, RequestError};

use crate::{
    Attachment, Capabilities, Channel, CommandHint, Delivery, Finding, Inbox, Message, Place,
    PressReply, Rate, Rates, SendError, TextLimit, Unit, rest,
};

const WRONG_TOKEN: &str = "Telegram refused the bot token. Copy it again from @BotFather into \
                           TELEGRAM_BOT_TOKEN (or wherever telegram.token points), and restart.";
const MAX_PRESS_ANSWER: usize = 200;

/// The windows are a little longer than Telegram's, since calls do not arrive as evenly as they leave.
const CHAT_RATE: Rate = Rate { count: 3, per: Duration::from_millis(3050) };
const RATES: Rates = Rates {
    direct: &[CHAT_RATE],
    group: &[CHAT_RATE, Rate { count: 20, per: Duration::from_secs(61) }],
    overall: &[Rate { count: 30, per: Duration::from_millis(1100) }],
    edits: &[],
};

const NO_PREVIEW: LinkPreviewOptions = LinkPreviewOptions {
    is_disabled: true,
    url: None,
    prefer_small_media: false,
    prefer_large_media: false,
    show_above_text: false,
};

/// Not `Debug`: that would print the token.
pub struct Telegram {
    bot: Bot,
}

impl Telegram {
    /// The least time-out that the client passed to [`Telegram::new`] may have.
    pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(poll::SECONDS as u64 + 15);

    pub fn new(token: &str, api_url: url::Url, client: reqwest::Client) -> Self {
        Self { bot: Bot::with_client(token, client).set_api_url(api_url) }
    }

    fn failure(&self, error: RequestError) -> SendError {
        errors::classify(error, self.bot.token())
    }

    async fn post(
        &self,
        chat: ChatId,
        thread: Option<ThreadId>,
        reply_to: Option<MessageId>,
        message: &Message,
    ) -> Result<teloxide::types::Message, RequestError> {
        let (text, entities) = render::text(message);
        let reply = reply_to.map(|id| ReplyParameters::new(id).allow_sending_without_reply());
        if let Some(file) = &message.file {
            // Pictures too: as documents they keep their detail, and still get a preview.
            let document = InputFile::memory(file.content.clone()).file_name(file.name.clone());
            let mut request =
                self.bot.send_document(chat, document).caption(text).caption_entities(entities);
            (request.message_thread_id, request.reply_parameters) = (thread, reply);
            return request.await;
        }
        let mut request =
            self.bot.send_message(chat, text).entities(entities).link_preview_options(NO_PREVIEW);
        (request.message_thread_id, request.reply_parameters) = (thread, reply);
        request.reply_markup = render::markup(message);
        request.await
    }
}

#[async_trait]
impl Channel for Telegram {
    fn name(&self) -> &'static str {
        "telegram"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            max_text: TextLimit { max: 4096, unit: Unit::Utf16 },
            command_prefix: "/",
            buttons: true,
            dialogs: false,
            threads: false,
            rates: RATES,
        }
    }

    async fn listen(&self, inbox: Arc<dyn Inbox>, menu: &[CommandHint]) {
        poll::run(&self.bot, &*inbox, menu).await;
    }

    async fn send(&self, delivery: Delivery<'_>, message: &Message) -> Result<String, SendError> {
        let (chat, thread) = address(delivery.place)?;
        let reply_to = delivery.reply_to.map(number).transpose()?.map(MessageId);
        let sent = match self.post(chat, thread, reply_to, message).await {
            Err(error) if errors::is_topic_gone(&error) => {
                self.post(chat, None, None, message).await
            }
            sent => sent,
        };
        sent.map(|sent| sent.id.to_string()).map_err(|error| self.failure(error))
    }

    async fn edit(&self, place: &Place, id: &str, message: &Message) -> Result<(), SendError> {
        let (text, entities) = render::text(message);
        let request = self
            .bot
            .edit_message_text(address(place)?.0, MessageId(number(id)?), text)
            .entities(entities)
            .link_preview_options(NO_PREVIEW)
            .reply_markup(render::keyboard(message));
        match request.await {
            Ok(_) | Err(RequestError::Api(ApiError::MessageNotModified)) => Ok(()),
            Err(error) => Err(self.failure(error)),
        }
    }

    async fn answer_press(&self, token: &str, reply: PressReply) -> Result<(), SendError> {
        let mut request = self.bot.answer_callback_query(CallbackQueryId(token.to_owned()));
        if let PressReply::Tell(text) = reply {
            request = request.text(text.chars().take(MAX_PRESS_ANSWER).collect::<String>());
            request.show_alert = Some(true);
        }
        request.await.map(drop).map_err(|error| self.failure(error))
    }

    async fn typing(&self, place: &Place, _: Option<&str>) -> Result<(), SendError> {
        let (chat, thread) = address(place)?;
        let mut request = self.bot.send_chat_action(chat, ChatAction::Typing);
        request.message_thread_id = thread;
        request.await.map(drop).map_err(|error| self.failure(error))
    }

    async fn download(&self, attachment: &Attachment, max: usize) -> Result<Vec<u8>, SendError> {
        let file = self
            .bot
            .get_file(FileId(attachment.source.clone()))
            .await
            .map_err(|error| self.failure(error))?;
        let mut url = self.bot.api_url();
        url.set_path(&format!(
            "{}/file/bot{}/{}",
            url.path().trim_end_matches('/'),
            self.bot.token(),
            file.path
        ));
        rest::download(self.bot.client().get(url), max).await
    }

    async fn diagnose(&self) -> Vec<Finding> {
        let me = match self.bot.get_me().await.map_err(|error| self.failure(error)) {
            Ok(me) => me,
            Err(SendError::Unauthorized) => return vec![Finding::Failed(WRONG_TOKEN.to_owned())],
            Err(error) => {
                return vec![Finding::Failed(format!(
                    "cannot reach {}: {error}",
                    self.bot.api_url()
                ))];
            }
        };
        let privacy = "privacy mode is on, so in groups the bot sees no mentions. Make it a group admin, or send \
                       /setprivacy to @BotFather, choose Disable, and add the bot to the group again.";
        let privacy = (!me.can_read_all_group_messages).then(|| Finding::Warn(privacy.to_owned()));
        [Finding::Ok(format!("the token is {}'s", me.mention()))]
            .into_iter()
            .chain(privacy)
            .collect()
    }
}

fn address(place: &Place) -> Result<(ChatId, Option<ThreadId>), SendError> {
    let thread = place.thread.as_deref().map(number).transpose()?;
    Ok((ChatId(number(&place.chat)?), thread.map(|id| ThreadId(MessageId(id)))))
}

fn number<T: std::str::FromStr>(id: &str) -> Result<T, SendError> {
    id.parse().map_err(|_| SendError::Refused(format!("{id} is not a Telegram id")))
}
