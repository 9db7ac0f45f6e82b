//! A plan's card.

use anyhow::{Context, Result};
use channels::{Block, Message, Span};

use super::Card;
use crate::conversation::Line;
use crate::conversation::buttons::Action;
use crate::decisions::{self, Choice};
use crate::ids::{PlanId, Subject};
use crate::plans::{self, Plan};
use crate::store::Db;
use crate::text::Voice;
use crate::{clip, jobs};

/// Kept for the card's other lines.
const FRAME: usize = 300;
const LONGEST_BRIEF: usize = 600;

pub(super) async fn write(db: &mut Db, id: PlanId, card: &mut Card) -> Result<()> {
    let plan = plans::get(db, id).await?;
    let decision =
        decisions::latest(db, Subject::Plan(id), None).await?.context("a plan has a decision")?;
    // Half, since a platform may count two units for a character.
    let each = card.capabilities.max_text.max.saturating_sub(FRAME) / plan.tasks.len() / 2;
    let room = if decision.is_open() { each.saturating_sub(60).min(LONGEST_BRIEF) } else { 0 };
    let is_clipped = list(&plan, card, Some(room));
    card.block(Block::BLANK);
    let name = decision.answered_by.clone().unwrap_or_default();
    match decision.answer {
        None if decision.is_open() => {
            card.line([decision.question.clone()]);
            card.offer(&decision);
            if is_clipped {
                card.button(Action::WholePlan, &decision.handle);
            }
        }
        None => card.line([text!("plan-replaced")]),
        Some(Choice::Run) => {
            let jobs: Vec<_> =
                jobs::of_plan(db, id).await?.iter().map(|job| format!("#{job}")).collect();
            card.line([text!("plan-started", name = name, jobs = jobs.join(", "))]);
        }
        Some(_) => card.line([text!("plan-discarded", name = name)]),
    }
    Ok(())
}

/// Every brief in full.
pub fn whole(plan: &Plan, line: &Line, voice: Voice) -> Message {
    let mut card = Card::new(line, voice);
    list(plan, &mut card, None);
    card.message
}

/// Returns whether a brief had to be cut to `room` characters.
fn list(plan: &Plan, card: &mut Card, room: Option<usize>) -> bool {
    card.heading(&text!("card-plan", project = &plan.project));
    let mut is_clipped = false;
    for (number, task) in (1..).zip(&plan.tasks) {
        let mut line = vec![Span::bold(format!("{number}. {}", task.title))];
        if !task.after.is_empty() {
            let earlier: Vec<_> = task.after.iter().map(|index| (index + 1).to_string()).collect();
            line.push(Span::plain(format!(
                " {}",
                text!("plan-after", tasks = earlier.join(", ")).plain(card.voice)
            )));
        }
        card.block(Block::Line(line));
        let brief = room.map_or_else(|| task.brief.clone(), |room| clip::head(&task.brief, room));
        is_clipped |= brief != task.brief;
        if room.is_none_or(|room| room >= 20) {
            card.block(Block::Line(vec![Span::plain(brief)]));
        }
    }
    is_clipped
}
