//! Chat: takes in what people say and press, and turns notices into words.

mod buttons;
mod cards;
mod commands;
mod grammar;
mod inbox;
mod messages;
mod outbox;
mod planner;
mod planning;
mod presses;
mod queries;
mod reasons;
mod receive;
mod talk;
mod usage;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use channels::{Channel, Pacer};
use tokio::task::JoinSet;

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
}

impl Line {
    fn voice(&self, language: Option<&str>) -> Voice {
        Voice::new(self.channel.capabilities().command_prefix, language)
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
pub fn spawn(app: &Arc<App>, channels: &[Arc<dyn Channel>], tasks: &mut JoinSet<()>) {
    let mut lines = HashMap::new();
    for channel in channels {
        let line =
            Line { channel: channel.clone(), pacer: Pacer::new(channel.capabilities().rates) };
        let (intake, voice) = (Intake::new(app.store.clone(), channel.name()), line.voice(None));
        lines.insert(channel.name(), line);
        let channel = channel.clone();
        tasks.spawn(async move { channel.listen(Arc::new(intake), &grammar::menu(voice)).await });
    }
    let by_name = channels.iter().map(|channel| (channel.name(), channel.clone())).collect();
    tasks.spawn(crate::attachments::keep_fetching(app.store.clone(), by_name));
    let conversation = Arc::new(Conversation { app: app.clone(), lines });
    tasks.spawn(inbox::run(conversation.clone()));
    tasks.spawn(planner::run(conversation.clone()));
    tasks.spawn(outbox::run(conversation));
}
