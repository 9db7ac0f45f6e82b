//! Shows that an answer is on its way: first a typing sign, then the words as they come.

use std::convert::Infallible;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::watch;
use tokio::time::{sleep, sleep_until};

use super::turns::Pending;
use crate::conversation::Conversation;
use crate::notices::{self, Notice};
use crate::{chats, clip};

/// A quick answer needs no sign, and goes as one message.
const BEFORE_SIGN: Duration = Duration::from_millis(400);
const TYPING_LASTS: Duration = Duration::from_millis(4500);
/// More than any platform's first part.
const LONGEST_DRAFT: usize = 5000;

pub async fn show(
    conversation: &Conversation,
    turn: &Pending,
    mut draft: watch::Receiver<String>,
) -> Result<Infallible> {
    sleep(BEFORE_SIGN).await;
    let store = &conversation.app.store;
    let chat = chats::get(&mut *store.read().await?, turn.chat_id).await?;
    let (Ok(line), place) = (conversation.line(&chat.channel), chat.place()) else {
        return std::future::pending().await;
    };
    let typing = async {
        // A platform whose sign lasts refuses a second one.
        while !line.pacer.spare()
            || line.channel.typing(&place, turn.said_id.as_deref()).await.is_ok()
        {
            sleep(TYPING_LASTS).await;
        }
        std::future::pending().await
    };
    let words = async {
        let mut shown = String::new();
        loop {
            draft.changed().await?;
            sleep(BEFORE_SIGN).await;
            if let Some(at) = line.pacer.progress_at(&place).filter(|_| !shown.is_empty()) {
                sleep_until(at).await;
            }
            let text = clip::head(draft.borrow_and_update().trim(), LONGEST_DRAFT);
            if !text.is_empty() && text != shown && !text.starts_with("<think>") {
                let mut tx = store.write_quickly().await?;
                notices::answer_turn(
                    &mut tx,
                    &turn.origin(),
                    turn.id,
                    Some(Notice::Draft(text.clone())),
                )
                .await?;
                tx.commit().await?;
                shown = text;
            }
        }
    };
    tokio::select! {
        never = typing => never,
        failed = words => failed,
    }
}
