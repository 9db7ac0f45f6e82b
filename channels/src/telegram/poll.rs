//! The polling loop. Asking for a higher offset confirms earlier updates for good,
//! so the offset moves only after they are stored.

use std::convert::Infallible;
use std::time::Duration;

use teloxide::prelude::*;
use teloxide::types::{AllowedUpdate, BotCommand};
use teloxide::{ApiError, RequestError};

use super::{errors, inbound};
use crate::backoff::Backoff;
use crate::{CommandHint, Inbox, Link, NotStored};

pub const SECONDS: u32 = 30;
/// The pictures of an album arrive one by one, within this long.
const ALBUM_PAUSE: Duration = Duration::from_millis(700);

#[derive(Debug, thiserror::Error)]
enum Break {
    #[error(transparent)]
    Telegram(#[from] RequestError),
    #[error(transparent)]
    Store(#[from] NotStored),
}

pub async fn run(bot: &Bot, inbox: &dyn Inbox, menu: &[CommandHint]) {
    let mut poller =
        Poller { bot, inbox, menu, offset: 0, backoff: Backoff::default(), contested: false };
    loop {
        let Err(fault) = poller.session().await;
        let cause = match fault {
            Break::Telegram(RequestError::Api(ApiError::InvalidToken)) => {
                return inbox.report(Link::Down { cause: super::WRONG_TOKEN.to_owned() });
            }
            Break::Telegram(RequestError::Api(ApiError::TerminatedByOtherGetUpdates)) => {
                poller.contested = true;
                "another program is polling with this bot token. Stop it, or give each its own bot."
                    .to_owned()
            }
            Break::Telegram(RequestError::RetryAfter(wait)) => {
                tokio::time::sleep(wait.duration()).await;
                continue;
            }
            Break::Telegram(error) => format!(
                "cannot reach {}: {}. Trying again.",
                bot.api_url(),
                errors::describe(&error, bot.token())
            ),
            Break::Store(error) => error.to_string(),
        };
        inbox.report(Link::Down { cause });
        poller.backoff.pause().await;
    }
}

struct Poller<'a> {
    bot: &'a Bot,
    inbox: &'a dyn Inbox,
    menu: &'a [CommandHint],
    offset: i32,
    backoff: Backoff,
    /// A rival poller lets single calls through, so only a whole quiet poll shows that it has gone.
    contested: bool,
}

impl Poller<'_> {
    async fn session(&mut self) -> Result<Infallible, Break> {
        let me = self.bot.get_me().await?;
        self.bot.delete_webhook().await?;
        let commands = self.menu.iter().map(|hint| BotCommand::new(&hint.name, &hint.description));
        if let Err(error) = self.bot.set_my_commands(commands).await {
            let cause = errors::describe(&error, self.bot.token());
            tracing::warn!("Telegram did not take the command menu: {cause}");
        }
        loop {
            if !self.contested {
                self.inbox.report(Link::Up { bot: me.mention() });
            }
            let wanted = [AllowedUpdate::Message, AllowedUpdate::CallbackQuery];
            let request =
                self.bot.get_updates().timeout(SECONDS).allowed_updates(wanted).offset(self.offset);
            let mut updates = request.send_ref().await?;
            if updates.last().and_then(inbound::album).is_some() {
                tokio::time::sleep(ALBUM_PAUSE).await;
                updates = request.send_ref().await?;
            }
            // After an idle week ids restart at random, so a quiet poll forgets the offset.
            let next = updates.last().map_or(0, |update| update.id.as_offset());
            self.contested &= !updates.is_empty();
            let events = inbound::events(updates, &me);
            if !events.is_empty() {
                self.inbox.store(events).await?;
            }
            self.offset = next;
            self.backoff.reset();
        }
    }
}
