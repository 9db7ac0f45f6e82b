//! Registers the slash command, and checks the application's set-up.

use serenity::all::{
    ApplicationFlags, ApplicationId, CommandOptionType, CreateCommand, CreateCommandOption,
    LightMethod, Permissions, Route,
};

use super::api::Api;
use crate::{Finding, SLASH_COMMAND, SendError, rest};

pub const WRONG_TOKEN: &str = "Discord refused the token. Reset it on the Bot page of the Developer Portal, put it in DISCORD_TOKEN \
                               (or wherever discord.token points), and restart.";
pub const NO_INTENT: &str = "the Message Content intent is off. Turn it on under Bot > Privileged Gateway Intents in the Developer \
                             Portal, and restart.";

const PERMISSIONS: Permissions = Permissions::VIEW_CHANNEL
    .union(Permissions::SEND_MESSAGES)
    .union(Permissions::EMBED_LINKS)
    .union(Permissions::ATTACH_FILES)
    .union(Permissions::READ_MESSAGE_HISTORY)
    .union(Permissions::CREATE_PUBLIC_THREADS)
    .union(Permissions::SEND_MESSAGES_IN_THREADS);

/// One command, whose first option takes what is typed after it. Discord allows only 25 subcommands.
pub async fn register_command(api: &Api, application_id: ApplicationId) {
    let options = vec![
        CreateCommandOption::new(
            CommandOptionType::String,
            "text",
            "plan, status, approve 12, help, …",
        )
        .required(true),
        CreateCommandOption::new(CommandOptionType::Attachment, "file", "FILE"),
    ];
    let command = [CreateCommand::new(SLASH_COMMAND).description("nodgate").set_options(options)];
    if let Err(error) =
        rest::patiently(|| api.send(LightMethod::Put, Route::Commands { application_id }, &command))
            .await
    {
        tracing::warn!(
            "discord: /{SLASH_COMMAND} was not registered, so give commands by mention: {error}"
        );
    }
}

pub async fn diagnose(api: &Api) -> Vec<Finding> {
    let application = match api.get(Route::Oauth2ApplicationCurrent).await {
        Ok(application) => application,
        Err(SendError::Unauthorized) => return vec![Finding::Failed(WRONG_TOKEN.to_owned())],
        Err(error) => {
            return vec![Finding::Failed(format!("cannot reach {}: {error}", api.origin))];
        }
    };
    let field = |name| application[name].as_str().unwrap_or_default();
    let invite = format!(
        "https://discord.com/oauth2/authorize?client_id={}&scope=bot+applications.commands&permissions={}",
        field("id"),
        PERMISSIONS.bits()
    );
    let mut findings = vec![Finding::Ok(format!(
        "the token is {}'s. To add it to a server: {invite}",
        field("name")
    ))];

    let content = ApplicationFlags::GATEWAY_MESSAGE_CONTENT
        | ApplicationFlags::GATEWAY_MESSAGE_CONTENT_LIMITED;
    if application["flags"].as_u64().unwrap_or(0) & content.bits() == 0 {
        findings.push(Finding::Failed(NO_INTENT.to_owned()));
    }
    if rest::text(&application["interactions_endpoint_url"]).is_some() {
        findings.push(Finding::Failed("an Interactions Endpoint URL takes presses away from the gateway. Clear it under General Information.".to_owned()));
    }
    let servers = api.get(Route::UserMeGuilds).await.unwrap_or_default();
    if servers.as_array().is_some_and(Vec::is_empty) {
        findings.push(Finding::Warn("the bot is in no server. Open the link above.".to_owned()));
    }
    for server in servers.as_array().into_iter().flatten() {
        let Some(granted) = server["permissions"]
            .as_str()
            .and_then(|bits| bits.parse().ok())
            .map(Permissions::from_bits_truncate)
        else {
            continue;
        };
        let (missing, name) = (PERMISSIONS - granted, server["name"].as_str().unwrap_or_default());
        if !missing.is_empty() && !granted.administrator() {
            findings.push(Finding::Failed(format!(
                "in {name} the bot lacks: {missing}. Open the link above again."
            )));
        }
    }
    findings
}
