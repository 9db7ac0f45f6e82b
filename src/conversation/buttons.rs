//! What a button's id stands for. The id grants nothing: rights are read at the press.

use channels::{Button, Tone};
use clap::ValueEnum;

use crate::decisions::Choice;
use crate::text::{Text, Voice};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// With a decision's handle.
    Choose(Choice),
    /// With a decision's handle.
    WholePlan,
    /// With a job's handle, as are the rest.
    Diff,
    Output,
    Stop,
}

impl Action {
    fn name(self) -> &'static str {
        match self {
            Self::Choose(choice) => choice.name(),
            Self::WholePlan => "details",
            Self::Diff => "diff",
            Self::Output => "output",
            Self::Stop => "stop",
        }
    }

    pub fn id(self, handle: &str) -> String {
        format!("{handle}.{}", self.name())
    }

    /// The handle and the action of a pressed button.
    pub fn parse(id: &str) -> Option<(&str, Self)> {
        let (handle, name) = id.split_once('.')?;
        let choices = Choice::value_variants().iter().copied().map(Self::Choose);
        let mut all = choices.chain([Self::WholePlan, Self::Diff, Self::Output, Self::Stop]);
        Some((handle, all.find(|action| action.name() == name)?))
    }

    pub fn button(self, handle: &str, voice: Voice) -> Button {
        let tone = match self {
            Self::Choose(
                Choice::Approve
                | Choice::Run
                | Choice::Retry
                | Choice::Raise
                | Choice::AdmitOperator,
            ) => Tone::Primary,
            Self::Choose(Choice::Reject | Choice::Discard | Choice::Cancel | Choice::Deny)
            | Self::Stop => Tone::Danger,
            Self::Choose(Choice::AdmitViewer) | Self::WholePlan | Self::Diff | Self::Output => {
                Tone::Plain
            }
        };
        Button {
            id: self.id(handle),
            label: Text::new(format!("choice-{}", self.name())).plain(voice),
            tone,
        }
    }
}
