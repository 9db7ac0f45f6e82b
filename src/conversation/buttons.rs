//! What a button's id stands for. The id grants nothing: rights are read at the press.

use channels::{Button, Tone};
use clap::ValueEnum;

use crate::decisions::Choice;
use crate::lifecycle::Order;
use crate::secrets;
use crate::text::{Text, Voice};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// With a decision's handle.
    Choose(Choice),
    /// With a decision's handle.
    WholePlan,
    /// With a decision's handle, for its project.
    Order(Order),
    /// With a decision's handle: one of its suggestions.
    Pick(u64),
    /// With a decision's handle: a rejection, with this note as its reason.
    SendBack(u64),
    /// With a decision's handle: a retry by another agent, by its fingerprint.
    HandTo(u64),
    /// With a job's handle, as are the rest.
    Diff,
    Output,
    Stop,
    /// A refused host, by its fingerprint.
    Host(u64),
    /// A new job from this note.
    FollowUp(u64),
}

/// A name can be longer than a button's id may be, and its place in a list can change.
pub fn fingerprint(name: &impl ToString) -> u64 {
    u64::from_str_radix(&secrets::digest(&name.to_string())[..16], 16).unwrap_or_default()
}

impl Action {
    fn name(self) -> &'static str {
        match self {
            Self::Choose(choice) => choice.name(),
            Self::WholePlan => "details",
            Self::Order(order) => order.name(),
            Self::Diff => "diff",
            Self::Output => "output",
            Self::Stop => "stop",
            Self::Pick(_) => "pick",
            Self::Host(_) => "host",
            Self::SendBack(_) => "back",
            Self::HandTo(_) => "agent",
            Self::FollowUp(_) => "follow",
        }
    }

    pub fn id(self, handle: &str) -> String {
        match self {
            Self::Pick(number)
            | Self::Host(number)
            | Self::SendBack(number)
            | Self::HandTo(number)
            | Self::FollowUp(number) => format!("{handle}.{}.{number}", self.name()),
            _ => format!("{handle}.{}", self.name()),
        }
    }

    /// The handle and the action of a pressed button.
    pub fn parse(id: &str) -> Option<(&str, Self)> {
        let (handle, name) = id.split_once('.')?;
        let (name, number) = name.split_once('.').unwrap_or((name, "0"));
        let number = number.parse().ok()?;
        let choices = Choice::value_variants().iter().copied().map(Self::Choose);
        let mut all = choices.chain([
            Self::WholePlan,
            Self::Order(Order::Pause),
            Self::Order(Order::Resume),
            Self::Diff,
            Self::Output,
            Self::Stop,
            Self::Pick(number),
            Self::Host(number),
            Self::SendBack(number),
            Self::HandTo(number),
            Self::FollowUp(number),
        ]);
        Some((handle, all.find(|action| action.name() == name)?))
    }

    pub fn button(self, handle: &str, voice: Voice) -> Button {
        let tone = match self {
            Self::Choose(
                Choice::Approve
                | Choice::Run
                | Choice::Retry
                | Choice::Raise
                | Choice::AdmitOperator
                | Choice::Allow
                | Choice::Answer
                | Choice::SignOff,
            )
            | Self::Pick(_)
            | Self::SendBack(_)
            | Self::FollowUp(_) => Tone::Primary,
            Self::Choose(Choice::Reject | Choice::Discard | Choice::Cancel | Choice::Deny)
            | Self::Stop => Tone::Danger,
            Self::Choose(Choice::AdmitViewer | Choice::Skip | Choice::Accept)
            | Self::HandTo(_)
            | Self::Host(_)
            | Self::WholePlan
            | Self::Order(_)
            | Self::Diff
            | Self::Output => Tone::Plain,
        };
        Button {
            id: self.id(handle),
            label: Text::new(format!("choice-{}", self.name())).plain(voice),
            tone,
        }
    }
}
