//! Someone typing and pressing, on any platform.

use serde_json::Value;

use super::{Chat, Kind, Message, Post};

/// They are in one chat, and perhaps one thread or topic of it.
#[derive(Clone)]
pub struct Person {
    pub id: i64,
    pub name: String,
    pub chat: i64,
    thread: Option<i64>,
    platform: Chat,
}

impl Chat {
    /// In their direct chat with the bot.
    pub fn person(&self, name: &str) -> Person {
        let id = self.change(super::Board::next_id);
        Person { id, chat: id, name: name.into(), thread: None, platform: self.clone() }
    }
}

impl Person {
    pub fn in_group(&self, group: i64, thread: Option<i64>) -> Self {
        Self { chat: group, thread, ..self.clone() }
    }

    pub fn draft(&self, text: &str) -> Post {
        let id = self.platform.change(super::Board::next_id);
        Post {
            id,
            from: (self.id, self.name.clone()),
            chat: self.chat,
            thread: self.thread,
            text: text.into(),
            ..Post::default()
        }
    }

    fn sends(&self, post: Post) -> Post {
        if !post.text.starts_with('/') {
            self.platform.change(|board| board.posts.push(post.clone()));
        }
        self.platform.deliver(&post);
        post
    }

    pub fn says(&self, text: &str) -> Post {
        self.sends(self.draft(text))
    }

    /// In the platform's own way: by quoting, or in the thread.
    pub fn replies(&self, to: &Message, text: &str) -> Post {
        let is_quoted = self.platform.kind == Kind::Telegram
            || self.platform.kind == Kind::Discord && self.chat > 0;
        let thread = if is_quoted { self.thread } else { to.thread.or(Some(to.id)) };
        self.sends(Post { reply_to: is_quoted.then(|| to.clone()), thread, ..self.draft(text) })
    }

    pub fn attaches(&self, text: &str, files: &[(&str, &[u8])]) -> Post {
        let keep = |(name, content): &(&str, &[u8])| {
            let id = self.platform.change(super::Board::next_id);
            self.platform.change(|board| board.files.insert(id, content.to_vec()));
            (id, (*name).to_owned())
        };
        self.sends(Post { files: files.iter().map(keep).collect(), ..self.draft(text) })
    }

    /// Says `text`, and returns the bot's next message here that contains `expected`.
    pub async fn asks(&self, text: &str, expected: &str) -> Message {
        let after = self.says(text).id;
        self.finds(expected, |message| message.id > after && message.text.contains(expected)).await
    }

    pub async fn hears(&self, expected: &str) -> Message {
        self.finds(expected, |message| message.text.contains(expected)).await
    }

    pub async fn gets_button(&self, label: &str) -> Message {
        self.finds(label, |message| message.button(label).is_some()).await
    }

    pub async fn gets_file(&self) -> Message {
        self.finds("a file", |message| message.file.is_some()).await
    }

    pub async fn sees_edit(&self, card: &Message, expected: &str) -> Message {
        self.finds(expected, |message| message.id == card.id && message.text.contains(expected))
            .await
    }

    pub async fn finds(&self, what: &str, test: impl Fn(&Message) -> bool) -> Message {
        self.platform
            .until(what, |board| {
                board.messages.iter().find(|message| self.sees(message) && test(message)).cloned()
            })
            .await
    }

    pub fn heard(&self) -> Vec<Message> {
        self.platform.look(|board| {
            board.messages.iter().filter(|message| self.sees(message)).cloned().collect()
        })
    }

    fn sees(&self, message: &Message) -> bool {
        message.chat == self.chat && message.only_for.is_none_or(|person| person == self.id)
    }

    fn press(&self, message: &Message, label: &str) -> i64 {
        let data = message.button(label).unwrap_or_else(|| panic!("no {label} on {message:?}"));
        let press = Post {
            thread: message.thread.or(self.thread),
            reply_to: Some(message.clone()),
            ..self.draft("")
        };
        self.platform.wire.press(&self.platform, &press, data);
        press.id
    }

    /// The press is made at once. The future gives what the presser alone is told with its acknowledgement.
    pub fn presses(&self, message: &Message, label: &str) -> impl Future<Output = String> + use<> {
        let (id, platform) = (self.press(message, label), self.platform.clone());
        async move {
            platform
                .until("a press to be answered", |board| board.press_answers.get(&id).cloned())
                .await
                .as_str()
                .unwrap_or_default()
                .to_owned()
        }
    }

    /// Presses, and waits to be told `expected` where nobody else sees it.
    pub async fn is_refused(&self, message: &Message, label: &str, expected: &str) {
        let id = self.press(message, label);
        let is_told = |board: &super::Board| {
            let in_private = |message: &Message| {
                message.id > id
                    && message.only_for == Some(self.id)
                    && message.text.contains(expected)
            };
            let with_answer = board
                .press_answers
                .get(&id)
                .and_then(Value::as_str)
                .is_some_and(|told| told.contains(expected));
            (with_answer || board.messages.iter().any(in_private)).then_some(())
        };
        self.platform.until(expected, is_told).await;
    }

    /// Presses Reject and gives the reason: in a dialog, or where there are none in the next message.
    pub async fn rejects(&self, card: &Message, reason: &str) {
        let id = self.press(card, "Reject");
        if self.platform.kind == Kind::Telegram {
            self.finds("the question", |message| {
                message.id > id && message.params["reply_markup"]["force_reply"] == true
            })
            .await;
            self.says(reason);
            return;
        }
        let dialog = self
            .platform
            .until("a dialog", |board| {
                board.press_answers.get(&id).filter(|answer| answer.is_object()).cloned()
            })
            .await;
        let answer =
            Post { thread: card.thread, reply_to: Some(card.clone()), ..self.draft(reason) };
        self.platform.wire.fill(&self.platform, &answer, &dialog);
    }
}
