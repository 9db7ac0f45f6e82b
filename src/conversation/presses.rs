//! Acts on a pressed button.

use anyhow::Result;
use channels::{Dialog, PressReply};

use super::buttons::{Action, fingerprint};
use super::commands::confirmation;
use super::receive::Exchange;
use crate::answers::{self, Answer};
use crate::catalog::agents;
use crate::decisions::{self, Choice};
use crate::ids::Subject;
use crate::jobs::{follow_up, notes};
use crate::notices::Notice;
use crate::store::Tx;
use crate::text::Text;
use crate::{jobs, lifecycle};

impl Exchange<'_> {
    /// `text` is what was typed into the button's dialog.
    pub async fn press(&self, tx: &mut Tx, button: &str, text: Option<&str>) -> Result<PressReply> {
        // The same words for what never existed and what they may not see.
        let unknown = || refusal!(NotFound, "button-unknown");
        let (actor, (handle, action)) = (&self.actor, Action::parse(button).ok_or_else(unknown)?);
        if let Action::Diff
        | Action::Output
        | Action::Stop
        | Action::Host(_)
        | Action::FollowUp(_) = action
        {
            let job = jobs::with_handle(tx.db(), actor, handle).await?.ok_or_else(unknown)?;
            match action {
                Action::Diff => self.send_diff(tx, job).await?,
                Action::Output => self.say(tx, Notice::Output(job.id)).await?,
                Action::FollowUp(note) => {
                    let note =
                        notes::get(tx.db(), job.id, note as i64).await?.ok_or_else(unknown)?;
                    follow_up::dispatch(tx, actor, &self.app.sandbox, (&job, note), self.origin)
                        .await?;
                }
                Action::Host(_) => {
                    let host =
                        job.facts.refused.iter().find(|host| {
                            Action::Host(fingerprint(host)) == action && host.is_name()
                        });
                    let host = host.ok_or_else(|| refusal!(Conflict, "decision-stale"))?;
                    jobs::allow_host(tx, actor, &job, host.clone()).await?;
                    self.say(tx, text!("host-allowed", host = host, project = &job.project)).await?
                }
                _ => drop(jobs::cancel(tx, actor, job.id).await?),
            }
            return Ok(PressReply::Quiet);
        }
        let decision = decisions::with_handle(tx.db(), actor, handle).await?.ok_or_else(unknown)?;
        let (choice, note) = match (action, decision.subject) {
            (Action::Choose(Choice::Reject), Subject::Job(job)) if text.is_none() => {
                decision.permit(&actor.user, Choice::Reject)?;
                if !self.line.channel.capabilities().dialogs {
                    return self
                        .ask_for_reason(tx, &decision, job)
                        .await
                        .map(|()| PressReply::Quiet);
                }
                let question = text!("ask-reason-dialog", job = &job).plain(self.own_voice());
                let title = Text::new("choice-reject").plain(self.own_voice());
                return Ok(PressReply::Ask(Dialog { button: button.to_owned(), title, question }));
            }
            (Action::WholePlan, Subject::Plan(plan)) => {
                return self.say(tx, Notice::WholePlan(plan)).await.map(|()| PressReply::Quiet);
            }
            (Action::Order(order), _) => {
                lifecycle::order(tx, actor, decision.project.as_deref().unwrap_or_default(), order)
                    .await?;
                return Ok(PressReply::Quiet);
            }
            (Action::Choose(choice), _) => (choice, text.map(String::from)),
            (Action::SendBack(note), Subject::Job(job)) => {
                let note = notes::get(tx.db(), job, note as i64).await?.ok_or_else(unknown)?;
                self.say(tx, confirmation(job, Choice::Reject)).await?;
                (Choice::Reject, Some(note.text))
            }
            (Action::HandTo(wanted), Subject::Job(job)) => {
                decision.permit(&actor.user, Choice::Retry)?;
                let roles =
                    agents::assignments(tx.db(), decision.project.as_deref().unwrap_or_default())
                        .await?;
                let chosen = roles
                    .iter()
                    .find(|role| fingerprint(&role.agent) == wanted)
                    .ok_or_else(unknown)?;
                jobs::hand_over(tx, actor, job, &chosen.agent).await?;
                (Choice::Retry, None)
            }
            (Action::Pick(index), _) => (
                Choice::Answer,
                Some(decision.suggestions.get(index as usize).ok_or_else(unknown)?.clone()),
            ),
            _ => return Err(unknown()),
        };
        answers::give(
            tx,
            actor,
            &self.app.sandbox,
            &decision,
            Answer { choice, note: note.as_deref() },
        )
        .await?;
        Ok(PressReply::Quiet)
    }
}
