//! Turns Mattermost's posts into events.

use serde_json::Value;

use crate::rest::text;
use crate::{Addressed, Attachment, Event, EventKind, Person, Place, Said, threads};

/// The post in a `posted` frame, where it is JSON inside a string.
pub fn posted(frame: &Value, me: &Person) -> Option<Event> {
    let data = &frame["data"];
    let post =
        serde_json::from_str(text(&data["post"]).filter(|_| frame["event"] == "posted")?).ok()?;
    message(
        &post,
        text(&data["sender_name"])?.trim_start_matches('@'),
        data["channel_type"] == "D",
        me,
    )
}

pub fn message(post: &Value, name: &str, direct: bool, me: &Person) -> Option<Event> {
    let (id, sender, root) = (text(&post["id"])?, text(&post["user_id"])?, text(&post["root_id"]));
    // A webhook posts as the person who made it, with words that are anyone's.
    let is_automatic = ["from_bot", "from_webhook"]
        .iter()
        .any(|prop| post["props"][prop] == "true" || post["props"][prop] == true);
    if is_automatic
        || sender == me.id
        || text(&post["type"]).is_some()
        || post["delete_at"].as_i64().is_some_and(|at| at > 0)
    {
        return None;
    }
    let (addressed, words) =
        Addressed::of(post["message"].as_str()?, &[format!("@{}", me.name)], direct);
    let attachment = |id: &Value| {
        let mut described = post["metadata"]["files"].as_array().into_iter().flatten();
        let name = described.find(|file| file["id"] == *id).and_then(|file| text(&file["name"]));
        Some(Attachment { name: name.unwrap_or("file").to_owned(), source: text(id)?.to_owned() })
    };
    let said = Said {
        sent_at: post["create_at"].as_i64().map(|millis| millis / 1000),
        id: Some(threads::id(root, id)),
        text: words,
        addressed,
        reply_to: root.map(String::from),
        attachments: post["file_ids"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(attachment)
            .collect(),
    };
    let (place, sender) = (
        Place::new(text(&post["channel_id"])?, root, direct),
        Person { id: sender.to_owned(), name: name.to_owned() },
    );
    Some(Event { key: id.to_owned(), place, sender, kind: EventKind::Said(said) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_sample_frames() {
        let Some(samples) = crate::recorded("mattermost-inbound.json") else { return };
        let me = Person { id: "bot00000000000000000000000".into(), name: "nodgate".into() };
        let read = |name: &str| posted(&samples["websocket"][name], &me);
        let Some(Event { sender, kind: EventKind::Said(said), .. }) = read("posted") else {
            panic!("no message")
        };
        assert_eq!(
            (sender.name.as_str(), said.addressed, said.text.as_str()),
            ("ann", Addressed::Mention, "status")
        );
        assert_eq!(
            [read("hello"), read("post_edited"), read("reaction_added")],
            [None, None, None]
        );
    }
}
