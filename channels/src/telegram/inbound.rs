//! Turns Telegram's updates into events.

use teloxide::types::{
    CallbackQuery, Chat, Me, MediaGroupId, MediaKind, Message, MessageEntityKind, MessageKind,
    Update, UpdateKind, User,
};

use crate::{Addressed, Attachment, Event, EventKind, Person, Place, Said};

pub fn album(update: &Update) -> Option<&MediaGroupId> {
    if let UpdateKind::Message(message) = &update.kind { message.media_group_id() } else { None }
}

/// An album, which is a message for each picture with the caption on one, becomes one event.
pub fn events(updates: Vec<Update>, me: &Me) -> Vec<Event> {
    let mut events: Vec<(Option<MediaGroupId>, Event)> = Vec::new();
    for update in updates {
        let album = album(&update).cloned();
        let Some(event) = event(update, me) else { continue };
        let first = events.iter_mut().find(|(other, _)| album.is_some() && *other == album);
        match (first.map(|(_, first)| &mut first.kind), event.kind) {
            (Some(EventKind::Said(first)), EventKind::Said(next)) => {
                first.attachments.extend(next.attachments);
                if first.text.is_empty() {
                    (first.text, first.addressed) = (next.text, next.addressed);
                }
            }
            (_, kind) => events.push((album, Event { kind, ..event })),
        }
    }
    events.into_iter().map(|(_, event)| event).collect()
}

fn event(update: Update, me: &Me) -> Option<Event> {
    let (key, place, sender, kind) = match update.kind {
        UpdateKind::Message(message) => said(&message, me)?,
        UpdateKind::CallbackQuery(query) => pressed(query)?,
        _ => return None,
    };
    // Message ids start over with another bot.
    Some(Event { key: format!("{}:{key}", me.id), place, sender, kind })
}

fn said(message: &Message, me: &Me) -> Option<(String, Place, Person, EventKind)> {
    let key = format!("{}:{}", message.chat.id, message.id);
    let (from, place) = (message.from.as_ref()?, place(&message.chat, Some(message)));
    if let Some(to) = message.migrate_to_chat_id() {
        return Some((key, place, person(from), EventKind::Moved { to: to.to_string() }));
    }
    // An anonymous admin's `from` is a placeholder that every such admin shares.
    if from.is_bot || message.sender_chat.is_some() {
        return None;
    }
    let MessageKind::Common(common) = &message.kind else { return None };
    // In a topic, every message is formally a reply to the one that opened the topic.
    let reply_to = message
        .reply_to_message()
        .filter(|quoted| quoted.forum_topic_created().is_none())
        .filter(|quoted| quoted.from.as_ref().is_some_and(|author| author.id == me.id));
    let (addressed, text) = address(message, me, place.direct || reply_to.is_some())?;
    let said = Said {
        sent_at: Some(message.date.timestamp()),
        id: Some(message.id.to_string()),
        text,
        addressed,
        reply_to: reply_to.map(|quoted| quoted.id.to_string()),
        attachments: attachment(&common.media_kind).into_iter().collect(),
    };
    Some((key, place, person(from), EventKind::Said(said)))
}

/// Recordings are listed too, so that their sender is told that they cannot be read.
fn attachment(media: &MediaKind) -> Option<Attachment> {
    let (file, name) = match media {
        MediaKind::Photo(media) => (&media.photo.last()?.file, "photo.jpg"),
        MediaKind::Document(media) => {
            (&media.document.file, media.document.file_name.as_deref().unwrap_or("file"))
        }
        MediaKind::Voice(media) => (&media.voice.file, "voice"),
        MediaKind::Audio(media) => (&media.audio.file, "audio"),
        MediaKind::Video(media) => (&media.video.file, "video"),
        MediaKind::Animation(media) => (&media.animation.file, "animation"),
        _ => return None,
    };
    Some(Attachment { name: name.to_owned(), source: file.id.0.clone() })
}

/// `None` for a command that names another bot.
fn address(message: &Message, me: &Me, implied: bool) -> Option<(Addressed, String)> {
    let text = message.text().or(message.caption()).unwrap_or_default();
    // Forwarding someone's `/approve 12` to show it is not giving that command.
    if let Some(command) =
        Addressed::slash_command(text).filter(|_| message.forward_origin().is_none())
    {
        let (word, rest) =
            command.split_at(command.find(char::is_whitespace).unwrap_or(command.len()));
        let (name, bot) = word.split_once('@').unwrap_or((word, me.username()));
        let ours = bot.eq_ignore_ascii_case(me.username());
        return ours.then(|| (Addressed::Command, format!("{name}{rest}")));
    }
    let entities = message.parse_entities().or_else(|| message.parse_caption_entities());
    let mention = entities.unwrap_or_default().into_iter().find(|entity| {
        *entity.kind() == MessageEntityKind::Mention
            && entity.text().eq_ignore_ascii_case(&me.mention())
    });
    Some(Addressed::around(text, mention.map(|mention| mention.range()), implied))
}

fn pressed(query: CallbackQuery) -> Option<(String, Place, Person, EventKind)> {
    let message = query.message.as_ref()?;
    let place = place(message.chat(), message.regular_message());
    let kind = EventKind::Pressed {
        button: query.data?,
        message: message.id().to_string(),
        token: query.id.0.clone(),
    };
    Some((query.id.0, place, person(&query.from), kind))
}

fn place(chat: &Chat, message: Option<&Message>) -> Place {
    // Outside forums `thread_id` only marks a chain of replies.
    let topic = message.filter(|message| message.is_topic_message).and_then(|m| m.thread_id);
    Place {
        chat: chat.id.to_string(),
        thread: topic.map(|id| id.to_string()),
        direct: chat.is_private(),
    }
}

fn person(user: &User) -> Person {
    let name = user.username.clone().unwrap_or_else(|| user.first_name.clone());
    Person { id: user.id.to_string(), name }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn me() -> Me {
        let me = json!({
            "id": 7, "is_bot": true, "first_name": "Nod", "username": "nod_bot",
            "can_join_groups": true, "can_read_all_group_messages": true,
            "supports_inline_queries": false, "can_connect_to_business": false,
            "has_main_web_app": false,
        });
        serde_json::from_value(me).unwrap()
    }

    fn read(message: &Value) -> Option<Event> {
        let update = json!({"update_id": 1, "message": message}).to_string();
        let update: Update = serde_json::from_str(&update).unwrap();
        assert!(matches!(update.kind, UpdateKind::Message(_)), "{update:?}");
        event(update, &me())
    }

    fn in_group(fields: Value) -> Option<(Addressed, String)> {
        let mut message = json!({
            "message_id": 2, "date": 1, "chat": {"id": -100, "type": "supergroup", "title": "t"},
            "from": {"id": 5, "is_bot": false, "first_name": "A"},
        });
        message.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let EventKind::Said(said) = read(&message)?.kind else { panic!("not a message") };
        Some((said.addressed, said.text))
    }

    #[test]
    fn a_group_message_is_ours_only_when_aimed_at_us() {
        let said = |addressed, text: &str| Some((addressed, text.to_owned()));
        assert_eq!(in_group(json!({"text": "/job@Nod_Bot 3"})), said(Addressed::Command, "job 3"));
        assert_eq!(in_group(json!({"text": "/job@other_bot 3"})), None);
        assert_eq!(
            in_group(json!({"text": "/src/a.rs is odd"})),
            said(Addressed::No, "/src/a.rs is odd")
        );
        let entities = json!([{"type": "mention", "offset": 3, "length": 8}]);
        assert_eq!(
            in_group(json!({"text": "😀 @nod_bot, hello", "entities": entities})),
            said(Addressed::Mention, "😀 hello")
        );
    }

    #[test]
    fn an_album_is_one_message() {
        let picture = |id: i32, caption: Option<&str>| {
            let photo =
                json!([{"file_id": id.to_string(), "file_unique_id": "", "width": 1, "height": 1}]);
            let message = json!({
                "message_id": id, "date": 1, "chat": {"id": 5, "type": "private"}, "media_group_id": "g", "photo": photo,
                "from": {"id": 5, "is_bot": false, "first_name": "A"}, "caption": caption,
            });
            serde_json::from_str(&json!({"update_id": id, "message": message}).to_string()).unwrap()
        };
        let events = events(vec![picture(1, None), picture(2, Some("/dispatch Fix these"))], &me());
        let [Event { kind: EventKind::Said(said), .. }] = &events[..] else { panic!("{events:?}") };
        assert_eq!((said.addressed, said.attachments.len()), (Addressed::Command, 2));
    }

    #[test]
    fn an_anonymous_admin_is_nobody() {
        let chat = json!({"id": -100, "type": "supergroup", "title": "t"});
        assert_eq!(in_group(json!({"text": "/approve 1", "sender_chat": chat})), None);
    }

    #[test]
    fn a_forwarded_command_is_only_text() {
        let origin = json!({"type": "hidden_user", "date": 1, "sender_user_name": "B"});
        let read = in_group(json!({"text": "/approve 1", "forward_origin": origin}));
        assert_eq!(read, Some((Addressed::No, "/approve 1".to_owned())));
    }

    #[test]
    fn reads_recorded_messages() {
        let Some(samples) = crate::recorded("telegram-inbound.json") else { return };
        let sample = |name: &str| read(&samples["Message"][name]);
        assert_eq!(sample("topic_message").unwrap().place.thread.as_deref(), Some("4"));
        assert!(sample("de_text").unwrap().place.direct);
        assert!(
            matches!(sample("de_image").unwrap().kind, EventKind::Said(said) if said.attachments.len() == 1)
        );
        assert_eq!((sample("issue_419"), sample("topic_created")), (None, None));
    }
}
