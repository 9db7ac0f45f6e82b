//! Registers the slash command, and checks the bot's set-up.

use serde_json::{Value, json};

use super::callbacks::Callbacks;
use super::{Mattermost, WRONG_TOKEN};
use crate::{CommandHint, Finding, SLASH_COMMAND, SendError, rest};

const NO_COMMAND: &str = "the bot may not manage slash commands, so commands start with a mention. To have /nod, give the bot's role that \
                          permission, or create the command by hand and set mattermost.command_token";

/// In each of the bot's teams. Without the right to, commands are given by mention.
pub async fn register_command(server: &Mattermost, menu: &[CommandHint]) {
    let Some(callbacks) = &server.callbacks else { return };
    let hint = menu.iter().map(|command| command.name.as_str()).collect::<Vec<_>>().join(" | ");
    let register = async {
        for team in teams(server).await? {
            let command = match existing(server, callbacks, &team).await? {
                Some(command) => command,
                None => {
                    let command = json!({
                        "team_id": team["id"], "trigger": SLASH_COMMAND, "method": "P", "url": callbacks.url_of("command"),
                        "display_name": "nodgate", "auto_complete": true, "auto_complete_hint": hint,
                    });
                    server.post("commands", &command).await?
                }
            };
            rest::text(&command["token"])
                .into_iter()
                .for_each(|token| callbacks.accept_command_token(token));
        }
        Ok::<_, SendError>(())
    };
    if let (Err(error), false) = (register.await, callbacks.has_command()) {
        tracing::info!("mattermost: {NO_COMMAND} ({error})");
    }
}

async fn teams(server: &Mattermost) -> Result<Vec<Value>, SendError> {
    Ok(server.get("users/me/teams").await?.as_array().cloned().unwrap_or_default())
}

async fn existing(
    server: &Mattermost,
    callbacks: &Callbacks,
    team: &Value,
) -> Result<Option<Value>, SendError> {
    let commands = server
        .get(&format!(
            "commands?team_id={}&custom_only=true",
            team["id"].as_str().unwrap_or_default()
        ))
        .await?;
    let is_ours = |command: &&Value| {
        command["trigger"] == SLASH_COMMAND && command["url"] == callbacks.url_of("command")
    };
    Ok(commands.as_array().into_iter().flatten().find(is_ours).cloned())
}

pub async fn diagnose(server: &Mattermost) -> Vec<Finding> {
    let (me, teams) = match async { Ok((server.me().await?, teams(server).await?)) }.await {
        Ok(found) => found,
        Err(SendError::Unauthorized) => return vec![Finding::Failed(WRONG_TOKEN.to_owned())],
        Err(error) => {
            return vec![Finding::Failed(format!("cannot reach {}: {error}", server.url))];
        }
    };
    let problem = match (teams.first(), &server.callbacks) {
        (None, _) => Some(Finding::Failed("the bot is in no team. Add it to your team, and to its channels.".to_owned())),
        (Some(_), None) => Some(Finding::Warn("mattermost.callback_url is not set, so there are no buttons and no /nod: cards spell out what to type.".to_owned())),
        (Some(team), Some(callbacks)) => {
            let may_register = existing(server, callbacks, team).await.is_ok();
            (!may_register && !callbacks.has_command()).then(|| Finding::Warn(format!("{NO_COMMAND}.")))
        }
    };
    [Finding::Ok(format!("the token is @{}'s", me.name))].into_iter().chain(problem).collect()
}
