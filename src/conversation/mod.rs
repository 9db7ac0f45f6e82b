//! Chat: takes in what people say and press, and turns notices into words.

mod buttons;
mod cards;
mod commands;
mod grammar;
mod inbox;
mod messages;
mod outbox;
mod planner;
mod presses;
mod reasons;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use channels::{Channel, Pacer};
use parking_lot::Mutex;
use tokio::task::JoinSet;
use tokio::time::Instant;

pub use inbox::Intake;

use crate::app::App;
use crate::text::Voice;

struct Conversation {
    app: Arc<App>,
    lines: HashMap<&'static str, Line>,
}

/// A channel, with what keeps us inside its limits.
struct Line {
    channel: Arc<dyn Channel>,
    pacer: Pacer,
    /// When each chat last got a card or an edit of one.
    last_card: Mutex<HashMap<String, Instant>>,
}

impl Line {
    fn voice(&self) -> Voice {
        Voice { command_prefix: self.channel.capabilities().command_prefix }
    }
}

impl Conversation {
    fn line(&self, channel: &str) -> Result<&Line> {
        self.lines.get(channel).with_context(|| format!("the channel {channel} is not configured"))
    }

    /// What is stored for any other channel waits until that one is configured again.
    fn channel_names(&self) -> Vec<&'static str> {
        self.lines.keys().copied().collect()
    }
}

/// Starts a listener for each channel, so that one that is down holds up no other, and the workers.
pub fn spawn(app: &Arc<App>, channels: Vec<Arc<dyn Channel>>, tasks: &mut JoinSet<()>) {
    let mut lines = HashMap::new();
    for channel in channels {
        let line = Line {
            channel: channel.clone(),
            pacer: Pacer::new(channel.capabilities().rates),
            last_card: Mutex::default(),
        };
        let (intake, voice) = (Intake::new(app.store.clone(), channel.name()), line.voice());
        lines.insert(channel.name(), line);
        tasks.spawn(async move { channel.listen(&intake, &grammar::menu(voice)).await });
    }
    let conversation = Arc::new(Conversation { app: app.clone(), lines });
    tasks.spawn(inbox::run(conversation.clone()));
    tasks.spawn(planner::run(conversation.clone()));
    tasks.spawn(outbox::run(conversation));
}
