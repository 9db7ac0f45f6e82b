//! Cards: one message that shows a job or a plan as it is now.

mod job;
mod newcomer;
pub mod plan;
mod question;

use anyhow::Result;
use channels::{Block, Capabilities, Message, Span};

use super::Line;
use super::buttons::Action;
use crate::chats::Chat;
use crate::decisions::{Choice, Decision};
use crate::ids::Subject;
use crate::store::Db;
use crate::text::{Text, Voice};

pub async fn render(
    db: &mut Db,
    subject: Subject,
    chat: &Chat,
    line: &Line,
    voice: Voice,
) -> Result<Message> {
    let mut card = Card::new(line, voice);
    match subject {
        Subject::Job(id) => job::write(db, id, &mut card).await?,
        Subject::Plan(id) => plan::write(db, id, &mut card).await?,
        Subject::Summary(id) => plan::write_summary(db, id, &mut card).await?,
        Subject::Question(id) => question::write(db, id, chat, &mut card).await?,
        Subject::Newcomer(_) => newcomer::write(db, subject, &mut card).await?,
    }
    // Cards are written to fit. One that still does not keeps its start and its buttons.
    let buttons = card.message.buttons.clone();
    let first = line.channel.split(card.message).swap_remove(0);
    Ok(Message { buttons, ..first })
}

pub struct Card {
    message: Message,
    voice: Voice,
    capabilities: Capabilities,
}

impl Card {
    fn new(line: &Line, voice: Voice) -> Self {
        Self { message: Message::default(), voice, capabilities: line.channel.capabilities() }
    }

    fn block(&mut self, block: Block) {
        self.message.blocks.push(block);
    }

    fn heading(&mut self, text: &Text) {
        self.block(Block::Line(vec![Span::bold(text.plain(self.voice))]));
    }

    /// One line with a dot between the parts, or no line if there are none.
    fn line(&mut self, parts: impl IntoIterator<Item = Text>) {
        let parts: Vec<_> = parts.into_iter().map(|part| part.spans(self.voice)).collect();
        if !parts.is_empty() {
            self.block(Block::Line(parts.join(&Span::plain(" · "))));
        }
    }

    fn button(&mut self, action: Action, handle: &str) {
        if self.capabilities.buttons {
            self.message.buttons.push(action.button(handle, self.voice));
        }
    }

    /// The decision's options, as buttons or else as the commands to type.
    fn offer(&mut self, decision: &Decision) {
        for choice in &decision.options {
            self.button(Action::Choose(*choice), &decision.handle);
        }
        if !self.capabilities.buttons {
            self.line(decision.options.iter().map(|choice| match (decision.subject, choice) {
                (Subject::Job(job), _) => text!("typed-choice", choice = choice.name(), job = &job),
                (Subject::Newcomer(id), _) => {
                    text!("typed-admit", choice = choice.name(), id = &id)
                }
                (Subject::Summary(_), _) => Text::new("syntax-accept"),
                (Subject::Plan(_), Choice::Run) => Text::new("syntax-run"),
                (Subject::Plan(_) | Subject::Question(_), _) => Text::new("syntax-new"),
            }));
        }
    }
}
