//! Turns Discord's messages and interactions into events.

use serenity::all::{
    ActionRowComponent, CommandDataOption, CommandDataOptionValue, CommandInteraction,
    ComponentInteraction, Message, MessageId, MessageType, ModalInteraction, User, UserId,
};

use crate::{Addressed, Attachment, Event, EventKind, Person, Place, Said, threads};

pub struct Me {
    pub id: UserId,
    /// The bot's own, and those of its role in each server, which people pick by mistake.
    pub mentions: Vec<String>,
}

fn event(key: impl ToString, place: Place, user: &User, kind: EventKind) -> Event {
    Event {
        key: key.to_string(),
        place,
        sender: Person { id: user.id.to_string(), name: user.name.clone() },
        kind,
    }
}

fn message_id(place: &Place, id: MessageId) -> String {
    threads::id(place.thread.as_deref(), &id.to_string())
}

fn attachment(file: &serenity::all::Attachment) -> Attachment {
    Attachment { name: file.filename.clone(), source: file.url.clone() }
}

pub fn is_from_a_person(message: &Message) -> bool {
    !message.author.bot
        && message.webhook_id.is_none()
        && matches!(message.kind, MessageType::Regular | MessageType::InlineReply)
}

pub fn message(message: &Message, place: Place, me: &Me) -> Event {
    let answered =
        message.referenced_message.as_ref().filter(|answered| answered.author.id == me.id);
    let (addressed, text) =
        Addressed::of(&message.content, &me.mentions, place.direct || answered.is_some());
    let said = Said {
        sent_at: Some(message.id.created_at().unix_timestamp()),
        id: Some(message_id(&place, message.id)),
        text,
        addressed,
        reply_to: answered.map(|answered| message_id(&place, answered.id)).or(place.thread.clone()),
        attachments: message.attachments.iter().map(attachment).collect(),
    };
    event(message.id, place, &message.author, EventKind::Said(said))
}

pub fn command(command: &CommandInteraction, place: Place) -> Event {
    let mut said = Said::command(&words(&command.data.options).join(" "));
    said.attachments = command.data.resolved.attachments.values().map(attachment).collect();
    event(command.id, place, &command.user, EventKind::Said(said))
}

/// The command as it would have been typed.
fn words(options: &[CommandDataOption]) -> Vec<String> {
    let of_option = |option: &CommandDataOption| match &option.value {
        CommandDataOptionValue::SubCommand(inner) => {
            [vec![option.name.clone()], words(inner)].concat()
        }
        value => value.as_str().map(String::from).into_iter().collect(),
    };
    options.iter().flat_map(of_option).collect()
}

pub fn press(press: &ComponentInteraction, place: Place) -> Event {
    let (button, message) = (press.data.custom_id.clone(), message_id(&place, press.message.id));
    event(
        press.id,
        place,
        &press.user,
        EventKind::Pressed { button, message, token: format!("{} {}", press.id, press.token) },
    )
}

pub fn filled(modal: &ModalInteraction, place: Place) -> Event {
    let inputs = modal.data.components.iter().flat_map(|row| &row.components);
    let text = inputs
        .filter_map(|input| {
            if let ActionRowComponent::InputText(input) = input {
                input.value.clone()
            } else {
                None
            }
        })
        .collect();
    let message =
        modal.message.as_ref().map(|message| message_id(&place, message.id)).unwrap_or_default();
    event(
        modal.id,
        place,
        &modal.user,
        EventKind::Filled { button: modal.data.custom_id.clone(), message, text },
    )
}

#[cfg(test)]
mod tests {
    use serde_json::from_value;

    use super::*;

    #[test]
    fn reads_recorded_frames() {
        let Some(samples) = crate::recorded("discord-inbound.json") else { return };
        let frame = |name: &str| samples["from_digital_twin"][name]["d"].clone();
        let (place, me) =
            (|| Place::new("1", None, false), Me { id: UserId::new(1), mentions: Vec::new() });
        for recorded in [frame("MESSAGE_CREATE"), samples["from_discord_docs"]["message"].clone()] {
            let recorded: Message = from_value(recorded).unwrap();
            assert!(is_from_a_person(&recorded));
            assert!(
                matches!(message(&recorded, place(), &me).kind, EventKind::Said(said) if said.text == recorded.content)
            );
        }
        let slash = command(&from_value(frame("INTERACTION_CREATE_command")).unwrap(), place());
        assert!(
            matches!(slash.kind, EventKind::Said(said) if said.addressed == Addressed::Command)
        );
        let pressed = press(&from_value(frame("INTERACTION_CREATE_button")).unwrap(), place());
        assert!(
            matches!(pressed.kind, EventKind::Pressed { button, .. } if button == "reject:1")
                && pressed.sender.name == "ann"
        );
        let modal = filled(&from_value(frame("INTERACTION_CREATE_modal")).unwrap(), place());
        assert!(matches!(modal.kind, EventKind::Filled { text, .. } if text == "too risky"));
    }
}
