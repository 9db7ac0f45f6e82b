//! A chat channel on the terminal, and the seat of the one person in it.

use std::collections::HashMap;
use std::io::Write;

use anyhow::{Context, Result};
use async_trait::async_trait;
use channels::{
    Addressed, Block, Capabilities, Channel, CommandHint, Delivery, Event, EventKind, Inbox,
    Message, Person, Place, PressReply, Rates, Said, SendError, TextLimit, Tone, Unit,
};
use tokio::sync::{Mutex, mpsc};

use crate::cli::output::printable;
use crate::text::{Text, Voice};
use crate::{secrets, workers};

pub struct Terminal {
    events: Mutex<mpsc::UnboundedReceiver<EventKind>>,
    screen: mpsc::UnboundedSender<Shown>,
}

enum Shown {
    Message { id: String, message: Message },
    Reply(PressReply),
}

pub struct Seat {
    events: mpsc::UnboundedSender<EventKind>,
    screen: mpsc::UnboundedReceiver<Shown>,
    /// Each message's lines, so that an edit prints only what is new.
    printed: HashMap<String, Vec<String>>,
    /// Nobody is at the terminal otherwise, and the first button is pressed for them.
    is_attended: bool,
    is_silent: bool,
    /// The card to choose from again, after a button that leaves it as it is.
    pending: Option<Message>,
    pub has_discarded: bool,
}

impl Terminal {
    pub fn new(is_attended: bool, is_silent: bool) -> (Self, Seat) {
        let ((events, from_seat), (to_seat, screen)) =
            (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let seat = Seat {
            events,
            screen,
            printed: HashMap::new(),
            is_attended,
            is_silent,
            pending: None,
            has_discarded: false,
        };
        (Self { events: Mutex::new(from_seat), screen: to_seat }, seat)
    }

    fn show(&self, shown: Shown) -> Result<(), SendError> {
        self.screen.send(shown).map_err(|_| SendError::Refused("the demo is over".to_owned()))
    }
}

#[async_trait]
impl Channel for Terminal {
    fn name(&self) -> &'static str {
        "terminal"
    }

    fn capabilities(&self) -> Capabilities {
        let max_text = TextLimit { max: 100_000, unit: Unit::Chars };
        Capabilities {
            max_text,
            command_prefix: "/",
            buttons: true,
            dialogs: true,
            threads: false,
            rates: Rates::UNLIMITED,
        }
    }

    async fn listen(&self, inbox: std::sync::Arc<dyn Inbox>, _: &[CommandHint]) {
        while let Some(kind) = self.events.lock().await.recv().await {
            let (place, sender) = (
                Place { chat: "you".into(), thread: None, direct: true },
                Person { id: "you".into(), name: "you".into() },
            );
            if let Err(error) =
                inbox.store(vec![Event { key: secrets::handle(), place, sender, kind }]).await
            {
                tracing::error!("{error}");
            }
        }
    }

    async fn send(&self, delivery: Delivery<'_>, message: &Message) -> Result<String, SendError> {
        // A reply under a card only calls attention to it, and here the card is already asking.
        if delivery.reply_to.is_none() {
            self.edit(delivery.place, delivery.key, message).await?;
        }
        Ok(delivery.key.to_owned())
    }

    async fn edit(&self, _: &Place, id: &str, message: &Message) -> Result<(), SendError> {
        self.show(Shown::Message { id: id.to_owned(), message: message.clone() })
    }

    async fn answer_press(&self, _: &str, reply: PressReply) -> Result<(), SendError> {
        self.show(Shown::Reply(reply))
    }

    async fn typing(&self, _: &Place, _: Option<&str>) -> Result<(), SendError> {
        Ok(())
    }
}

impl Seat {
    pub fn narrate(&self, text: &str) -> Result<()> {
        if !self.is_silent {
            writeln!(std::io::stdout(), "{}", printable(text))?;
        }
        Ok(())
    }

    pub fn say(&self, typed: &str) -> Result<()> {
        self.narrate(&format!("\nyou ▸ {typed}"))?;
        let (addressed, text) = Addressed::in_direct_chat(typed);
        let said = Said { addressed, ..Said::command(text) };
        Ok(self.events.send(EventKind::Said(said))?)
    }

    pub fn shows(&self, text: &Text) -> bool {
        let words = Block::Line(text.spans(Voice::WEB)).text();
        self.printed.values().flatten().any(|line| line.contains(&words))
    }

    /// Prints the next message or edit, and returns it.
    pub async fn until_message(&mut self) -> Result<Message> {
        loop {
            match self.screen.recv().await.context("the service stopped")? {
                Shown::Reply(PressReply::Quiet) => {}
                Shown::Reply(PressReply::Tell(text)) => anyhow::bail!("{text}"),
                Shown::Reply(PressReply::Ask(dialog)) => {
                    let text = workers::blocking(move || {
                        Ok(dialoguer::Input::<String>::new()
                            .with_prompt(dialog.question)
                            .interact_text()?)
                    })
                    .await?;
                    self.events.send(EventKind::Filled {
                        button: dialog.button,
                        message: String::new(),
                        text,
                    })?;
                }
                Shown::Message { id, message } => {
                    return self.print(id, &message).map(|()| message);
                }
            }
        }
    }

    /// Prints what comes next and, if that asks for a choice, presses a button.
    pub async fn choose_from_next_card(&mut self) -> Result<()> {
        let message = self.until_message().await?;
        let card =
            if message.file.is_some() { self.pending.take().unwrap_or(message) } else { message };
        if !asks(&card) {
            return Ok(());
        }
        let labels: Vec<_> = card.buttons.iter().map(|button| button.label.clone()).collect();
        let pick = move || Ok(dialoguer::Select::new().items(&labels).default(0).interact()?);
        let button =
            card.buttons[if self.is_attended { workers::blocking(pick).await? } else { 0 }].clone();
        self.narrate(&format!("\nyou ▸ [{}]", button.label))?;
        self.has_discarded = button.id.ends_with(".discard");
        self.pending = Some(card);
        Ok(self.events.send(EventKind::Pressed {
            button: button.id,
            message: String::new(),
            token: String::new(),
        })?)
    }

    fn print(&mut self, id: String, message: &Message) -> Result<()> {
        let file = message
            .file
            .as_ref()
            .map(|file| String::from_utf8_lossy(&file.content))
            .unwrap_or_default();
        let mut lines: Vec<_> =
            message.text().lines().chain(file.lines()).map(String::from).collect();
        lines.extend(asks(message).then(|| {
            message.buttons.iter().map(|button| format!("[{}] ", button.label)).collect()
        }));
        match self.printed.insert(id, lines.clone()).filter(|_| !asks(message)) {
            None => self.narrate(&format!("\nbot ▸ {}", lines.join("\n      "))),
            Some(before) => {
                // The running cost changes with every edit, and would drown the rest.
                let news =
                    lines.iter().filter(|line| !before.contains(line) && !line.contains(" of $"));
                news.into_iter().try_for_each(|line| self.narrate(&format!("    ↻ {line}")))
            }
        }
    }
}

fn asks(message: &Message) -> bool {
    message.buttons.first().is_some_and(|button| button.tone == Tone::Primary)
}
