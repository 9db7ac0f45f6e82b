//! What a platform can do, as data.

use std::time::Duration;

/// No `Default`: each adapter answers every field.
#[derive(Clone, Copy, Debug)]
pub struct Capabilities {
    /// Longer text is split into several messages.
    pub max_text: TextLimit,
    /// What a person types before a command's name, such as `/` or `/nod `.
    pub command_prefix: &'static str,
    /// Without buttons, choices are offered as typed commands.
    pub buttons: bool,
    /// Whether a press can be answered with a dialog that asks for text.
    pub dialogs: bool,
    /// Whether an answer to a message in a group goes in a thread under it.
    pub threads: bool,
    pub rates: Rates,
}

#[derive(Clone, Copy, Debug)]
pub struct TextLimit {
    pub max: usize,
    pub unit: Unit,
}

/// What a platform counts when it measures text.
#[derive(Clone, Copy, Debug)]
pub enum Unit {
    Utf16,
    Chars,
    Bytes,
}

impl Unit {
    pub fn measure(self, text: &str) -> usize {
        match self {
            Self::Utf16 => text.chars().map(char::len_utf16).sum(),
            Self::Chars => text.chars().count(),
            Self::Bytes => text.len(),
        }
    }
}

/// Limits on sends and edits together. Every listed rate applies.
#[derive(Clone, Copy, Debug)]
pub struct Rates {
    pub direct: &'static [Rate],
    pub group: &'static [Rate],
    pub overall: &'static [Rate],
    /// On edits alone, across all chats.
    pub edits: &'static [Rate],
}

impl Rates {
    pub const UNLIMITED: Self = Self { direct: &[], group: &[], overall: &[], edits: &[] };
}

/// At most `count` calls in any stretch of `per`.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    pub count: usize,
    pub per: Duration,
}
