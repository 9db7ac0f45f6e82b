//! The card that asks an admin about a newcomer.

use anyhow::{Context, Result};

use super::Card;
use crate::decisions;
use crate::ids::Subject;
use crate::store::Db;

pub async fn write(db: &mut Db, subject: Subject, card: &mut Card) -> Result<()> {
    let decision =
        decisions::latest(db, subject, None).await?.context("a newcomer has a decision")?;
    card.line([decision.question.clone()]);
    match decision.answer.zip(decision.answered_by.as_ref()) {
        Some((choice, name)) => {
            card.line([text!("admit-answered", choice = choice.name(), name = name)])
        }
        None if decision.is_open() => card.offer(&decision),
        None => card.line([text!("admit-paired")]),
    }
    Ok(())
}
