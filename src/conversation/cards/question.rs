//! The card for a running agent's question or permission request.

use anyhow::Result;
use channels::{Block, Button, Span, Tone};

use super::Card;
use crate::chats::Chat;
use crate::clip;
use crate::conversation::buttons::Action;
use crate::decisions::{self, Choice};
use crate::ids::{DecisionId, Subject};
use crate::people::accounts;
use crate::store::Db;

const MAX_LABEL: usize = 40;

pub async fn write(db: &mut Db, id: DecisionId, chat: &Chat, card: &mut Card) -> Result<()> {
    let decision = decisions::get(db, id).await?;
    let mut opening = Vec::new();
    if let Some(requester) = decision.rule.requester.filter(|_| decision.is_open() && !chat.direct)
        && let Some(person) = accounts::of(db, &chat.channel, requester).await?
    {
        opening.extend([Span::mention(person.name, person.id), Span::plain(" ")]);
    }
    opening.extend(decision.question.spans(card.voice));
    card.block(Block::Line(opening));
    match (decision.answer.zip(decision.answered_by.as_ref()), decision.subject) {
        (Some((choice, name)), _) => {
            let words = clip::line(decision.note.as_deref().unwrap_or_default(), 200);
            card.line([text!(
                "question-answered",
                choice = choice.name(),
                name = name,
                words = words
            )])
        }
        (None, _) if !decision.is_open() => card.line([text!("question-withdrawn")]),
        (None, Subject::Job(job)) if decision.options.contains(&Choice::Answer) => {
            let is_cut = |label: &String| label.chars().count() > MAX_LABEL;
            for (index, label) in (0..).zip(&decision.suggestions) {
                if !card.capabilities.buttons || decision.suggestions.iter().any(is_cut) {
                    card.block(Block::Line(vec![Span::plain(format!("• {label}"))]));
                }
                let button = Button {
                    id: Action::Pick(index).id(&decision.handle),
                    label: clip::head(label, MAX_LABEL),
                    tone: Tone::Primary,
                };
                card.message.buttons.extend(card.capabilities.buttons.then_some(button));
            }
            card.line([text!("question-how", job = &job)]);
            card.button(Action::Choose(Choice::Skip), &decision.handle);
        }
        (None, _) => card.offer(&decision),
    }
    Ok(())
}
