//! Turns Slack's payloads into events.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::render::REASON;
use crate::rest::text;
use crate::{Addressed, Attachment, Event, EventKind, Person, Place, Said, threads};

/// All that answering a press takes. A modal carries it too, to say where it was opened.
#[derive(Serialize, Deserialize)]
pub struct PressToken {
    pub place: Place,
    pub message: String,
    pub person: String,
    pub trigger: String,
}

fn place(chat: &str, thread: Option<&str>) -> Place {
    Place::new(chat, thread, chat.starts_with('D'))
}

fn person(id: &Value, name: &Value) -> Option<Person> {
    Some(Person { id: text(id)?.to_owned(), name: text(name).or(text(id))?.to_owned() })
}

/// The thread that a message is in. A root is in none.
fn root(message: &Value) -> Option<&str> {
    text(&message["thread_ts"]).filter(|root| message["ts"] != *root)
}

pub fn message(message: &Value, chat: &str, me: &str) -> Option<Event> {
    let is_said = matches!(message["type"].as_str(), Some("message" | "app_mention"))
        && matches!(message["subtype"].as_str(), None | Some("file_share" | "thread_broadcast"));
    if !is_said || !message["bot_id"].is_null() || message["user"] == me {
        return None;
    }
    let (ts, root) = (text(&message["ts"])?, root(message));
    let place = place(chat, root);
    let (addressed, words) = Addressed::of(
        message["text"].as_str().unwrap_or_default(),
        &[format!("<@{me}>")],
        place.direct,
    );
    let attachment = |file: &Value| Attachment {
        name: text(&file["name"]).unwrap_or("file").to_owned(),
        source: text(&file["url_private_download"])
            .or(text(&file["url_private"]))
            .unwrap_or_default()
            .to_owned(),
    };
    let said = Said {
        sent_at: ts.split_once('.').and_then(|(seconds, _)| seconds.parse().ok()),
        id: Some(threads::id(root, ts)),
        text: unescaped(&words),
        addressed,
        reply_to: root.map(String::from),
        attachments: message["files"].as_array().into_iter().flatten().map(attachment).collect(),
    };
    // A mention arrives twice, as two kinds of event with this one key.
    Some(Event {
        key: format!("{chat}:{ts}"),
        place,
        sender: person(&message["user"], &Value::Null)?,
        kind: EventKind::Said(said),
    })
}

pub fn command(payload: &Value) -> Option<Event> {
    Some(Event {
        key: text(&payload["trigger_id"])?.to_owned(),
        place: place(text(&payload["channel_id"])?, None),
        sender: person(&payload["user_id"], &payload["user_name"])?,
        kind: EventKind::Said(Said::command(&entities(
            payload["text"].as_str().unwrap_or_default(),
        ))),
    })
}

pub fn interaction(payload: &Value) -> Option<Event> {
    let (key, sender) = (
        text(&payload["trigger_id"])?.to_owned(),
        person(&payload["user"]["id"], &payload["user"]["username"])?,
    );
    let (place, kind) = match text(&payload["type"])? {
        "block_actions" => {
            let root = root(&payload["message"]);
            let place = place(
                text(&payload["container"]["channel_id"]).or(text(&payload["channel"]["id"]))?,
                root,
            );
            let message = threads::id(
                root,
                text(&payload["container"]["message_ts"]).or(text(&payload["message"]["ts"]))?,
            );
            let token = PressToken {
                place: place.clone(),
                message: message.clone(),
                person: sender.id.clone(),
                trigger: key.clone(),
            };
            let button = text(&payload["actions"][0]["value"])?.to_owned();
            (
                place,
                EventKind::Pressed { button, message, token: serde_json::to_string(&token).ok()? },
            )
        }
        "view_submission" => {
            let view = &payload["view"];
            let opened: PressToken = serde_json::from_str(text(&view["private_metadata"])?).ok()?;
            let typed = view["state"]["values"][REASON][REASON]["value"].as_str()?.to_owned();
            (
                opened.place,
                EventKind::Filled {
                    button: text(&view["callback_id"])?.to_owned(),
                    message: opened.message,
                    text: typed,
                },
            )
        }
        _ => return None,
    };
    Some(Event { key, place, sender, kind })
}

/// What the person typed: Slack wraps what it takes for addresses, such as `main.rs`, in angle brackets.
fn unescaped(mut text: &str) -> String {
    let mut typed = String::new();
    while let Some((before, (inner, after))) =
        text.split_once('<').and_then(|(before, rest)| Some((before, rest.split_once('>')?)))
    {
        typed.push_str(before);
        typed.push_str(&match inner.split_once('|') {
            Some((target, label)) if target.starts_with('#') => format!("#{label}"),
            Some((target, label)) if target.ends_with(label) || !target.contains("://") => {
                label.to_owned()
            }
            Some((target, label)) => format!("{label} ({target})"),
            None => inner.replacen('!', "@", usize::from(inner.starts_with('!'))),
        });
        text = after;
    }
    entities(&(typed + text))
}

fn entities(text: &str) -> String {
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_as_it_was_typed() {
        assert_eq!(
            unescaped(
                "Fix <http://main.rs|main.rs> in <#C1|dev>, see <https://a.test/?a&amp;b|this>: Vec&lt;T&gt; &amp;lt; <!here>"
            ),
            "Fix main.rs in #dev, see this (https://a.test/?a&b): Vec<T> &lt; @here"
        );
    }

    #[test]
    fn reads_recorded_payloads() {
        let Some(samples) = crate::recorded("slack-inbound.json") else { return };
        let framed = |name: &str| &samples["socket_mode"][name]["payload"];
        let said = |event: Option<Event>| {
            event.and_then(
                |event| if let EventKind::Said(said) = event.kind { Some(said) } else { None },
            )
        };
        assert_eq!(
            said(message(&framed("message")["event"], "C111", "W111")).unwrap().addressed,
            Addressed::Mention
        );
        assert!(said(message(&framed("app_mention")["event"], "C111", "W111")).is_some());
        assert_eq!(said(command(framed("slash_command"))).unwrap().addressed, Addressed::Command);
        assert!(
            matches!(interaction(framed("block_actions")).unwrap().kind, EventKind::Pressed { button, .. } if button == "underlying")
        );

        let bare = |name: &str| said(message(&samples["payloads"][name]["event"], "C111", "W0"));
        assert!(bare("message_file_share").unwrap().attachments[0].source.starts_with("https://"));
        assert!(
            bare("message").is_some()
                && bare("message_thread_broadcast").unwrap().reply_to.is_some()
        );
        for name in [
            "message_from_bot_user",
            "message_bot_message",
            "message_changed",
            "message_deleted",
            "reaction_added",
            "app_uninstalled",
        ] {
            assert_eq!(bare(name), None, "{name}");
        }
        // These are other apps' modals.
        assert_eq!(
            (
                interaction(&samples["payloads"]["view_submission"]),
                interaction(&samples["payloads"]["view_closed"])
            ),
            (None, None)
        );
    }
}
