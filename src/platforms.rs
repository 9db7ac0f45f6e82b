//! Makes a channel of each chat platform in the configuration.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use channels::Channel;
use channels::discord::Discord;
use channels::mattermost::Mattermost;
use channels::slack::Slack;
use channels::telegram::Telegram;
use secrecy::ExposeSecret;
use url::Url;

use crate::config::Platform;
use crate::http;
use crate::secrets::SecretRef;

/// Long enough for the largest file on a slow line.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);

impl Platform {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Telegram { .. } => "telegram",
            Self::Slack { .. } => "slack",
            Self::Mattermost { .. } => "mattermost",
            Self::Discord { .. } => "discord",
        }
    }

    /// Reads its tokens. It does not connect yet.
    pub fn channel(&self) -> Result<Arc<dyn Channel>> {
        let client = |url: &Url, timeout| http::client_for(url).timeout(timeout).build();
        Ok(match self {
            Self::Telegram { token, api_url } => Arc::new(Telegram::new(
                token.read()?.expose_secret(),
                api_url.clone(),
                client(api_url, Telegram::REQUEST_TIMEOUT)?,
            )),
            Self::Slack { bot_token, app_token, api_url } => {
                let (bot, app) = (bot_token.read()?, app_token.read()?);
                Arc::new(Slack::new(
                    bot.expose_secret(),
                    app.expose_secret(),
                    api_url,
                    client(api_url, REQUEST_TIMEOUT)?,
                )?)
            }
            Self::Mattermost { url, token, callback_url, command_token } => {
                let command_token = command_token.as_ref().map(SecretRef::read).transpose()?;
                let callbacks = callback_url.as_ref().map(|base| {
                    format!("{}/channels/{}", base.as_str().trim_end_matches('/'), self.name())
                        .parse()
                });
                Arc::new(Mattermost::new(
                    url.clone(),
                    token.read()?.expose_secret(),
                    callbacks.transpose()?,
                    command_token.as_ref().map(ExposeSecret::expose_secret),
                    client(url, REQUEST_TIMEOUT)?,
                ))
            }
            Self::Discord { token, api_url } => Arc::new(Discord::new(
                token.read()?.expose_secret(),
                api_url,
                client(api_url, REQUEST_TIMEOUT)?,
            )),
        })
    }
}
