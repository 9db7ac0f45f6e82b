//! The calls that Mattermost's server makes to us: presses, dialogs and slash commands.
//!
//! It signs none of them. A button's context, which clients never see, carries our own
//! signature. A dialog's state is seen by its user, so that one is also bound to them and expires.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use hmac::{Hmac, KeyInit, Mac};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::Sha256;
use tokio::sync::oneshot;
use url::Url;

use super::{DIALECT, Mattermost};
use crate::private::PrivateWays;
use crate::rest::text;
use crate::{
    Button, Callback, Dialog, Event, EventKind, Inbox, Message, Person, Place, PressReply, Said,
    Tone, markdown, threads,
};

/// A dialog must be opened within three seconds of its press.
const ANSWER_WITHIN: Duration = Duration::from_millis(2500);
const DIALOG_LIFETIME: Duration = Duration::from_secs(3600);
const REASON: &str = "reason";

pub struct Callbacks {
    url: String,
    key: Hmac<Sha256>,
    /// The signatures of the slash command's tokens, of which each team has its own.
    command_tokens: Mutex<Vec<Vec<u8>>>,
    /// Presses whose HTTP call waits for its answer, by trigger.
    waiting: Mutex<HashMap<String, oneshot::Sender<PressReply>>>,
    pub private: PrivateWays,
}

#[derive(Serialize, Deserialize)]
struct Pressable {
    button: String,
    place: Place,
    root: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct OpenDialog {
    button: String,
    place: Place,
    message: String,
    person: Person,
    trigger: String,
    until: SystemTime,
}

impl Callbacks {
    pub fn new(url: &Url, bot_token: &str, command_token: Option<&str>) -> Self {
        let callbacks = Self {
            url: url.as_str().trim_end_matches('/').to_owned(),
            key: Hmac::new_from_slice(bot_token.as_bytes()).expect("HMAC takes any key length"),
            command_tokens: Mutex::default(),
            waiting: Mutex::default(),
            private: PrivateWays::default(),
        };
        command_token.into_iter().for_each(|token| callbacks.accept_command_token(token));
        callbacks
    }

    pub fn url_of(&self, name: &str) -> String {
        format!("{}/{name}", self.url)
    }

    pub fn accept_command_token(&self, token: &str) {
        let (signature, mut tokens) = (
            self.mac("command", token).finalize().into_bytes().to_vec(),
            self.command_tokens.lock(),
        );
        if !tokens.contains(&signature) {
            tokens.push(signature);
        }
    }

    pub fn has_command(&self) -> bool {
        !self.command_tokens.lock().is_empty()
    }

    fn mac(&self, purpose: &str, content: &str) -> Hmac<Sha256> {
        self.key.clone().chain_update(purpose).chain_update([0]).chain_update(content)
    }

    fn seal(&self, purpose: &str, content: &impl Serialize) -> String {
        let content = json!(content).to_string();
        format!("{}{content}", hex::encode(self.mac(purpose, &content).finalize().into_bytes()))
    }

    fn unseal<T: DeserializeOwned>(&self, purpose: &str, sealed: &Value) -> Option<T> {
        let (signature, content) = sealed.as_str()?.split_at_checked(64)?;
        self.mac(purpose, content).verify_slice(&hex::decode(signature).ok()?).ok()?;
        serde_json::from_str(content).ok()
    }

    pub fn actions(&self, place: &Place, root: Option<&str>, buttons: &[Button]) -> Value {
        let action = |button: &Button| {
            let style = match button.tone {
                Tone::Primary => "primary",
                Tone::Plain => "default",
                Tone::Danger => "danger",
            };
            let place = Place::new(&place.chat, root, place.direct);
            let sealed = self.seal(
                "press",
                &Pressable { button: button.id.clone(), place, root: root.map(String::from) },
            );
            // The server finds the action by this id in the post as it is now. Were it only a
            // position, a stale client would press the button of a newer attempt.
            let id = hex::encode(&button.id);
            json!({"id": id, "type": "button", "name": button.label, "style": style, "integration": {"url": self.url_of("press"), "context": {"sealed": sealed}}})
        };
        buttons.iter().map(action).collect()
    }

    pub fn hand_over(&self, trigger: &str, reply: PressReply) {
        if let Some(waiting) = self.waiting.lock().remove(trigger) {
            let _ = waiting.send(reply);
        }
    }

    pub async fn receive(
        &self,
        server: &Mattermost,
        inbox: &dyn Inbox,
        call: Callback<'_>,
    ) -> Option<Value> {
        let event = match call.name {
            "press" => {
                return self.press(server, inbox, &serde_json::from_slice(call.body).ok()?).await;
            }
            "dialog" => self.dialog(&serde_json::from_slice(call.body).ok()?)?,
            "command" => self.command(server, call.body).await?,
            _ => return None,
        };
        inbox.store(vec![event]).await.ok().map(|()| json!({}))
    }

    async fn press(&self, server: &Mattermost, inbox: &dyn Inbox, call: &Value) -> Option<Value> {
        let pressed: Pressable = self.unseal("press", &call["context"]["sealed"])?;
        let trigger = text(&call["trigger_id"])
            .filter(|_| call["channel_id"] == *pressed.place.chat)?
            .to_owned();
        let person = Person {
            id: text(&call["user_id"])?.to_owned(),
            name: call["user_name"].as_str().unwrap_or_default().to_owned(),
        };
        let message = threads::id(pressed.root.as_deref(), text(&call["post_id"])?);

        let (answer, answered) = oneshot::channel();
        self.waiting.lock().insert(trigger.clone(), answer);
        let kind = EventKind::Pressed {
            button: pressed.button,
            message: message.clone(),
            token: trigger.clone(),
        };
        let stored = inbox
            .store(vec![Event {
                key: trigger.clone(),
                place: pressed.place.clone(),
                sender: person.clone(),
                kind,
            }])
            .await;
        let reply = if stored.is_ok() {
            tokio::time::timeout(ANSWER_WITHIN, answered).await.ok()
        } else {
            None
        };
        self.waiting.lock().remove(&trigger);
        stored.ok()?;
        Some(match reply.and_then(Result::ok) {
            None | Some(PressReply::Quiet) => json!({}),
            Some(PressReply::Tell(words)) => {
                let words = markdown::write(&Message::plain(words), &DIALECT);
                json!({"ephemeral_text": words, "skip_slack_parsing": true})
            }
            Some(PressReply::Ask(dialog)) => {
                let until = SystemTime::now() + DIALOG_LIFETIME;
                let opened = OpenDialog {
                    button: dialog.button.clone(),
                    place: pressed.place,
                    message,
                    person,
                    trigger,
                    until,
                };
                server.post("actions/dialogs/open", &self.opening(&dialog, &opened)).await.ok()?;
                json!({})
            }
        })
    }

    fn opening(&self, dialog: &Dialog, opened: &OpenDialog) -> Value {
        let input = json!({"display_name": dialog.title, "name": REASON, "type": "textarea", "help_text": dialog.question, "max_length": 3000});
        let dialog = json!({"title": dialog.title, "submit_label": dialog.title, "elements": [input], "state": self.seal("dialog", opened)});
        json!({"trigger_id": opened.trigger, "url": self.url_of("dialog"), "dialog": dialog})
    }

    fn dialog(&self, call: &Value) -> Option<Event> {
        let opened: OpenDialog = self.unseal("dialog", &call["state"])?;
        let is_theirs = call["user_id"] == *opened.person.id && opened.until > SystemTime::now();
        let typed = call["submission"][REASON].as_str().filter(|_| is_theirs)?.to_owned();
        let kind =
            EventKind::Filled { button: opened.button, message: opened.message, text: typed };
        Some(Event {
            key: format!("{}:filled", opened.trigger),
            place: opened.place,
            sender: opened.person,
            kind,
        })
    }

    async fn command(&self, server: &Mattermost, body: &[u8]) -> Option<Event> {
        let form: HashMap<_, _> = url::form_urlencoded::parse(body).collect();
        let field =
            |name: &str| form.get(name).map(AsRef::as_ref).filter(|value: &&str| !value.is_empty());
        let given = self.mac("command", field("token")?);
        self.command_tokens
            .lock()
            .iter()
            .find(|known| given.clone().verify_slice(known).is_ok())?;

        let (chat, sender) = (
            field("channel_id")?,
            Person { id: field("user_id")?.to_owned(), name: field("user_name")?.to_owned() },
        );
        // A direct channel's name is its two members' ids.
        let members = field("channel_name").and_then(|name| name.split_once("__"));
        let me = &server.me().await.ok()?.id;
        let direct = members
            .is_some_and(|members| members == (me, &sender.id) || members == (&sender.id, me));
        // Only its last part is kept, so that nothing is ever sent to another host.
        if let Some(hook) = field("response_url").and_then(|url| url.rsplit('/').next()) {
            self.private.remember(chat, &sender.id, hook);
        }
        let kind = EventKind::Said(Said::command(field("text").unwrap_or_default()));
        Some(Event {
            key: field("trigger_id")?.to_owned(),
            place: Place::new(chat, field("root_id"), direct),
            sender,
            kind,
        })
    }
}
