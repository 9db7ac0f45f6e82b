//! The gateway. serenity keeps it connected, with heartbeats and resuming.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use parking_lot::Mutex;
use serde_json::json;
use serenity::all::{
    ChannelId, ClientBuilder, Context, CreateInteractionResponse, Event as Frame, GatewayError,
    GatewayIntents, HttpBuilder, Interaction, LightMethod, Message, PartialChannel,
    RawEventHandler, Request, Route, UserId,
};
use tokio::sync::mpsc;

use super::api::id;
use super::inbound::{self, Me};
use super::setup::{self, NO_INTENT, WRONG_TOKEN};
use super::{Discord, render};
use crate::backoff::Backoff;
use crate::{Event, EventKind, Inbox, Link, Recent, SendError, Span, rest};

/// serenity hands each event to a task of its own, so messages that come together are sorted again.
const GATHER: Duration = Duration::from_millis(3);
/// Past 1,000 connections in a day Discord resets the token. A crash loop must not get there.
const CONNECTIONS_KEPT_BACK: u64 = 100;
const DISCORD_EPOCH: i64 = 1_420_070_400_000;
const MOST_PAGES: usize = 10;

struct Forward(mpsc::UnboundedSender<Frame>);

#[async_trait]
impl RawEventHandler for Forward {
    async fn raw_event(&self, _: Context, frame: Frame) {
        let _ = self.0.send(frame);
    }
}

pub async fn run(discord: &Discord, inbox: &dyn Inbox) {
    let mut backoff = Backoff::default();
    loop {
        match session(discord, inbox).await {
            Ok(cause) => return inbox.report(Link::Down { cause: cause.to_owned() }),
            Err(SendError::Unauthorized) => {
                return inbox.report(Link::Down { cause: WRONG_TOKEN.to_owned() });
            }
            Err(SendError::RateLimited(wait)) => tokio::time::sleep(wait).await,
            Err(error) => inbox.report(Link::Down {
                cause: format!("cannot reach Discord: {error}. Trying again."),
            }),
        }
        backoff.pause().await;
    }
}

/// Returns why connecting again cannot help.
async fn session(discord: &Discord, inbox: &dyn Inbox) -> Result<&'static str, SendError> {
    let api = &discord.api;
    let gateway = api.get(Route::GatewayBot).await?;
    let allowance = &gateway["session_start_limit"];
    if allowance["remaining"].as_u64().is_some_and(|left| left < CONNECTIONS_KEPT_BACK) {
        inbox.report(Link::Down { cause: "the bot has nearly used up Discord's connections for today, so it waits. Is nodgate restarting in a loop?".to_owned() });
        return Err(SendError::RateLimited(Duration::from_millis(
            allowance["reset_after"].as_u64().unwrap_or(60_000),
        )));
    }
    let address = rest::text(&gateway["url"])
        .ok_or_else(|| SendError::Transient("it named no gateway".to_owned()))?;

    // serenity ignores `proxy` unless its rate limiter is off, and falls back to the real gateway.
    let http = HttpBuilder::new(&api.token)
        .client(api.client.clone())
        .proxy(&api.origin)
        .ratelimiter_disabled(true)
        .build();
    let intents = GatewayIntents::GUILDS
        | GatewayIntents::GUILD_MESSAGES
        | GatewayIntents::DIRECT_MESSAGES
        | GatewayIntents::MESSAGE_CONTENT;
    let (sender, frames) = mpsc::unbounded_channel();
    let client =
        ClientBuilder::new_with_http(http, intents).raw_event_handler(Forward(sender)).await;
    let mut client = client.map_err(|error| SendError::Transient(error.to_string()))?;
    address.clone_into(&mut *client.ws_url.lock().await);

    let bot: UserId = id(api.get(Route::UserMe).await?["id"].as_str().unwrap_or_default())?;
    let me = Me { id: bot, mentions: vec![format!("<@{bot}>"), format!("<@!{bot}>")] };
    let reader = Reader { discord, inbox, me: Mutex::new(me) };
    let ended = tokio::select! {
        ended = client.start() => ended,
        () = reader.run(frames) => Ok(()),
    };
    client.shard_manager.shutdown_all().await;
    match ended {
        Err(serenity::Error::Gateway(GatewayError::InvalidAuthentication)) => Ok(WRONG_TOKEN),
        Err(serenity::Error::Gateway(GatewayError::DisallowedGatewayIntents)) => Ok(NO_INTENT),
        _ => Err(SendError::Transient("the gateway closed".to_owned())),
    }
}

struct Reader<'a> {
    discord: &'a Discord,
    inbox: &'a dyn Inbox,
    me: Mutex<Me>,
}

impl Reader<'_> {
    /// Messages are taken in order. Nothing else waits for them, or for history.
    async fn run(&self, mut frames: mpsc::UnboundedReceiver<Frame>) {
        let (messages, mut queue) = mpsc::unbounded_channel();
        let in_order = async {
            let mut batch = Vec::new();
            while let Some(first) = queue.recv().await {
                tokio::time::sleep(GATHER).await;
                batch.push(first);
                batch.extend(std::iter::from_fn(|| queue.try_recv().ok()));
                self.store_messages(std::mem::take(&mut batch)).await;
            }
        };
        let the_rest = async {
            let mut handling = FuturesUnordered::new();
            loop {
                tokio::select! {
                    Some(()) = handling.next() => {}
                    frame = frames.recv() => match frame {
                        Some(Frame::MessageCreate(created)) => drop(messages.send((created.message.guild_id.is_none(), created.message))),
                        Some(frame) => handling.push(self.handle(frame)),
                        None => return,
                    },
                }
            }
        };
        tokio::select! {
            () = in_order => {}
            () = the_rest => {}
        }
    }

    async fn handle(&self, frame: Frame) {
        match frame {
            Frame::Ready(ready) => {
                self.inbox.report(Link::Up { bot: format!("@{}", ready.ready.user.name) });
                // A resumed session replays what was missed. This is a new one.
                tokio::join!(
                    setup::register_command(&self.discord.api, ready.ready.application.id,),
                    self.catch_up()
                );
            }
            Frame::GuildCreate(created) => {
                let mut me = self.me.lock();
                let own = created.guild.roles.values().find(|role| role.tags.bot_id == Some(me.id));
                me.mentions.extend(own.map(|role| format!("<@&{}>", role.id)));
                me.mentions.sort();
                me.mentions.dedup();
            }
            Frame::InteractionCreate(created) => self.interaction(created.interaction).await,
            _ => {}
        }
    }

    async fn store_messages(&self, mut messages: Vec<(bool, Message)>) {
        messages.sort_by_key(|(_, message)| message.id);
        let mut events = Vec::new();
        for (direct, message) in
            messages.iter().filter(|(_, message)| inbound::is_from_a_person(message))
        {
            let place = self.discord.place(message.channel_id, *direct).await;
            events.push(inbound::message(message, place, &self.me.lock()));
        }
        self.store(events).await;
    }

    /// The gateway has no acknowledgement to withhold, so we try until it is stored.
    async fn store(&self, events: Vec<Event>) {
        let mut backoff = Backoff::default();
        while let Err(error) = self.inbox.store(events.clone()).await {
            tracing::error!("discord: {error}");
            backoff.pause().await;
        }
    }

    async fn place(
        &self,
        id: ChannelId,
        channel: Option<&PartialChannel>,
        in_server: bool,
    ) -> crate::Place {
        channel.into_iter().for_each(|channel| _ = self.discord.note_channel(&json!(channel)));
        self.discord.place(id, !in_server).await
    }

    /// A press is answered once it has been handled, since a modal must be its first answer.
    async fn interaction(&self, interaction: Interaction) {
        let event = match &interaction {
            Interaction::Component(it) => inbound::press(
                it,
                self.place(it.channel_id, it.channel.as_ref(), it.guild_id.is_some()).await,
            ),
            Interaction::Command(it) => inbound::command(
                it,
                self.place(it.channel_id, it.channel.as_ref(), it.guild_id.is_some()).await,
            ),
            Interaction::Modal(it) => inbound::filled(
                it,
                self.place(it.channel_id, it.channel.as_ref(), it.guild_id.is_some()).await,
            ),
            _ => return,
        };
        let response = match &event.kind {
            EventKind::Said(said) => {
                render::privately(Span::code(format!("/{} {}", crate::SLASH_COMMAND, said.text)))
            }
            EventKind::Filled { .. } => CreateInteractionResponse::Acknowledge,
            EventKind::Pressed { .. } | EventKind::Moved { .. } => {
                return self.store(vec![event]).await;
            }
        };
        let (channel, way) = (
            event.place.thread.as_ref().unwrap_or(&event.place.chat),
            format!("{} {}", interaction.application_id(), interaction.token()),
        );
        self.discord.private.remember(channel, &event.sender.id, &way);
        // Follow-ups are refused until the first answer, so they wait for it.
        let _first = self.discord.first_answers.read().await;
        self.store(vec![event]).await;
        let _ = self.discord.respond(interaction.id(), interaction.token(), &response).await;
    }

    async fn catch_up(&self) {
        for recent in self.inbox.recent().await {
            recent.log_if_unread("discord", self.read_history(&recent).await);
        }
    }

    async fn read_history(&self, Recent { place, since }: &Recent) -> Result<(), SendError> {
        let thread = place.thread.as_deref().filter(|_| !place.direct).map(crate::threads::root_of);
        let channel_id: ChannelId = id(thread.unwrap_or(&place.chat))?;
        let mut after = (since - DISCORD_EPOCH).max(0).cast_unsigned() << 22;
        for _ in 0..MOST_PAGES {
            let request = Request::new(Route::ChannelMessages { channel_id }, LightMethod::Get);
            let request = request
                .params(Some(vec![("after", after.to_string()), ("limit", "100".to_owned())]));
            let page = rest::patiently(|| self.discord.api.finish(request.clone())).await?;
            let page: Vec<Message> = serde_json::from_value(page)
                .map_err(|error| SendError::Refused(error.to_string()))?;
            let newest =
                page.iter().map(|message| message.id.get()).max().filter(|_| page.len() == 100);
            self.store_messages(page.into_iter().map(|message| (place.direct, message)).collect())
                .await;
            let Some(newest) = newest else { break };
            after = newest;
        }
        Ok(())
    }
}
