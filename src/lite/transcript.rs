//! The conversation so far, kept within a bound.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::attachments::read::picture_type;

/// About 100,000 tokens. A model with less room says so, and the bound shrinks.
const FIRST_BOUND: usize = 400 * 1024;

/// The text that would take as much of a context as a picture does.
const PICTURE_SIZE: usize = 6 * 1024;

pub enum Turn {
    User(String),
    /// From the user, in base64.
    Picture {
        kind: &'static str,
        data: String,
    },
    Assistant(String),
    /// `echo` is the model's message as it must be sent back, signatures and all.
    Calls {
        echo: Value,
        results: Vec<ToolResult>,
    },
}

pub struct ToolResult {
    pub id: String,
    pub text: String,
    pub is_error: bool,
}

impl Turn {
    pub fn picture(content: &[u8]) -> Self {
        Self::Picture {
            kind: picture_type(content).unwrap_or("image/png"),
            data: BASE64_STANDARD.encode(content),
        }
    }

    fn is_users(&self) -> bool {
        matches!(self, Self::User(_) | Self::Picture { .. })
    }

    fn size(&self) -> usize {
        match self {
            Self::User(text) | Self::Assistant(text) => text.len(),
            Self::Picture { .. } => PICTURE_SIZE,
            Self::Calls { echo, results } => {
                echo.to_string().len()
                    + results.iter().map(|result| result.text.len()).sum::<usize>()
            }
        }
    }
}

pub struct Transcript {
    turns: Vec<Turn>,
    /// Where the request that is being worked on is. It is never dropped.
    request: usize,
    size: usize,
    bound: usize,
}

impl Transcript {
    /// The last of `turns` is the request.
    pub fn new(turns: Vec<Turn>) -> Self {
        let size = turns.iter().map(Turn::size).sum();
        Self { request: turns.len().saturating_sub(1), turns, size, bound: FIRST_BOUND }
    }

    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    pub fn extend(&mut self, turns: Vec<Turn>) {
        self.size += turns.iter().map(Turn::size).sum::<usize>();
        self.turns.extend(turns);
        // Cutting well below the bound keeps the provider's prompt cache useful for many turns.
        if self.size > self.bound {
            self.cut_to(self.bound * 2 / 3);
        }
    }

    /// For a model that found it too long. `false` if nothing more can go.
    pub fn shrink(&mut self) -> bool {
        let before = self.size;
        self.bound = before * 3 / 4;
        self.cut_to(before / 2);
        if let (true, Some(Turn::Calls { results, .. })) =
            (self.size == before, self.turns.last_mut())
        {
            for result in results.iter_mut().filter(|result| result.text.len() > 1024) {
                self.size -= result.text.len();
                result.text = crate::clip::middle(&result.text, result.text.len() / 2);
                self.size += result.text.len();
            }
        }
        self.size < before
    }

    /// Old tool output goes first, then earlier conversation, then old steps. The latest step stays.
    fn cut_to(&mut self, target: usize) {
        let (elided, latest) = (prompt!("elided"), self.turns.len() - 1);
        for turn in &mut self.turns[..latest] {
            if let (true, Turn::Calls { results, .. }) = (self.size > target, turn) {
                for result in results.iter_mut().filter(|result| result.text.len() > elided.len()) {
                    self.size -= result.text.len() - elided.len();
                    result.text.clone_from(&elided);
                }
            }
        }
        // A conversation must open with the user.
        let is_earlier_talk = |turns: &[Turn]| !turns.iter().all(Turn::is_users);
        while is_earlier_talk(&self.turns[..self.request])
            && (self.size > target || !self.turns[0].is_users())
        {
            self.size -= self.turns.remove(0).size();
            self.request -= 1;
        }
        while self.size > target && self.turns.len() > self.request + 2 {
            self.size -= self.turns.remove(self.request + 1).size();
        }
    }
}
