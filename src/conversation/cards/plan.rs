//! A plan's card: its tasks until it is answered, and then their progress. And the summary that follows.

use anyhow::{Context, Result};
use channels::{Block, Message, Span};

use super::Card;
use crate::clip;
use crate::conversation::Line;
use crate::conversation::buttons::Action;
use crate::decisions::{self, Choice};
use crate::ids::{PlanId, Subject};
use crate::jobs::{self, Job};
use crate::lifecycle::Order;
use crate::plans::{self, Plan, summary};
use crate::projects::{self, State};
use crate::store::Db;
use crate::text::Voice;
use crate::workflow::Status;

/// Kept for the card's other lines.
const FRAME: usize = 400;
const LONGEST_BRIEF: usize = 600;
const MOST_JOBS: usize = 30;

pub(super) async fn write(db: &mut Db, id: PlanId, card: &mut Card) -> Result<()> {
    let (plan, decision) = (plans::get(db, id).await?, plans::decision(db, id).await?);
    let name = decision.answered_by.clone().unwrap_or_default();
    if decision.answer == Some(Choice::Run) {
        let (jobs, state) =
            (jobs::of_plan(db, id).await?, projects::get(db, &plan.project).await?.state);
        let is_under_way = jobs.iter().any(|job| !job.status().has_ended());
        card.heading(&text!("card-plan", project = &plan.project));
        card.line(is_under_way.then(|| state.text()).into_iter().chain([summary::tally(&jobs)]));
        progress(&jobs, card);
        card.line([text!("plan-started", name = name)]);
        if is_under_way && jobs.len() > 1 {
            card.button(
                Action::Order(if state == State::Paused { Order::Resume } else { Order::Pause }),
                &decision.handle,
            );
        }
        return Ok(());
    }
    let room = if decision.is_open() {
        room_for_each(card, plan.tasks.len()).saturating_sub(60).min(LONGEST_BRIEF)
    } else {
        0
    };
    let is_clipped = list(&plan, card, Some(room));
    card.block(Block::BLANK);
    match decision.answer {
        None if decision.is_open() => {
            card.line(
                plan.estimate.map(|it| text!("plan-estimate", cost = &it.cost, count = it.jobs)),
            );
            card.line([decision.question.clone()]);
            card.offer(&decision);
            if is_clipped {
                card.button(Action::WholePlan, &decision.handle);
            }
        }
        None => card.line([text!("plan-replaced")]),
        Some(_) => card.line([text!("plan-discarded", name = name)]),
    }
    Ok(())
}

pub(super) async fn write_summary(db: &mut Db, id: PlanId, card: &mut Card) -> Result<()> {
    let decision = decisions::latest(db, Subject::Summary(id), None)
        .await?
        .context("a summary is a decision")?;
    let project = decision.project.clone().unwrap_or_default();
    let jobs = jobs::of_summary(db, &project, id).await?;
    card.heading(&text!("card-summary", project = &project));
    progress(&jobs, card);
    match &decision.answered_by {
        Some(name) => card.line([summary::tally(&jobs), text!("summary-accepted", name = name)]),
        None if decision.is_open() => {
            card.line([decision.question.clone()]);
            card.offer(&decision);
        }
        None => card.line([text!("decision-stale")]),
    }
    Ok(())
}

/// In characters. Half, since a platform may count two units for one.
fn room_for_each(card: &Card, count: usize) -> usize {
    card.capabilities.max_text.max.saturating_sub(FRAME) / count.max(1) / 2
}

/// A line for each job, which loses its detail before its title where room is short.
fn progress(jobs: &[Job], card: &mut Card) {
    let shown = &jobs[jobs.len().saturating_sub(MOST_JOBS)..];
    let room = room_for_each(card, shown.len());
    for job in shown {
        let mark = match job.status() {
            Status::Queued => "▫️",
            Status::Running => "⏳",
            Status::Waiting => "👀",
            Status::Blocked if job.paused_until().is_some() => "⏸️",
            Status::Blocked => "⛔",
            Status::Done => "✅",
            Status::Cancelled => "✖️",
        };
        let mut line = vec![Span::plain(format!(
            "{mark} #{} {}",
            job.id,
            clip::line(&job.title, room.saturating_sub(20).max(room / 2))
        ))];
        if room >= 40 {
            line.push(Span::plain(" · "));
            line.extend(job.in_short().spans(card.voice));
        }
        card.block(Block::Line(line));
    }
    card.line((shown.len() < jobs.len()).then(|| text!("list-more")));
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
        let earlier: Vec<_> = task.after.iter().map(|index| (index + 1).to_string()).collect();
        let terms = [
            (!earlier.is_empty()).then(|| text!("plan-after", tasks = earlier.join(", "))),
            task.workflow.as_ref().map(|name| text!("plan-workflow", name = name)),
            task.agent.as_ref().map(|name| text!("plan-agent", name = name)),
        ];
        let terms =
            terms.iter().flatten().map(|term| Span::plain(format!(" {}", term.plain(card.voice))));
        let line =
            [Span::bold(format!("{number}. {}", task.title))].into_iter().chain(terms).collect();
        card.block(Block::Line(line));
        let whole = clip::below(&task.brief, &task.title);
        let brief = room.map_or_else(|| whole.to_owned(), |room| clip::head(whole, room));
        is_clipped |= brief != whole;
        if !whole.is_empty() && room.is_none_or(|room| room >= 20) {
            card.block(Block::Line(vec![Span::plain(brief)]));
        }
    }
    is_clipped
}
