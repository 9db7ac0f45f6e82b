//! A message, written once for every platform.
//!
//! All text here is data. Only a span's `style` and `target` make markup or a mention.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    /// Each block starts on a new line.
    pub blocks: Vec<Block>,
    pub buttons: Vec<Button>,
    pub file: Option<File>,
    /// The mentioned person's next message is awaited, so their client should offer to reply.
    pub wants_reply: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Block {
    Line(Vec<Span>),
    Quote(Vec<Span>),
    Code { language: Option<String>, text: String },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub text: String,
    pub style: Style,
    pub target: Option<Target>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Style {
    pub bold: bool,
    pub italic: bool,
    pub strike: bool,
    pub code: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    /// An `http` or `https` address.
    Link(String),
    /// Notifies the person with this platform id.
    Person(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Button {
    /// Comes back in a press. At most 64 bytes, the least that any platform carries.
    pub id: String,
    pub label: String,
    pub tone: Tone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tone {
    Primary,
    Plain,
    Danger,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub content: Vec<u8>,
}

impl Span {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn bold(text: impl Into<String>) -> Self {
        Self { style: Style { bold: true, ..Style::default() }, ..Self::plain(text) }
    }

    pub fn code(text: impl Into<String>) -> Self {
        Self { style: Style { code: true, ..Style::default() }, ..Self::plain(text) }
    }

    pub fn mention(name: impl Into<String>, id: impl Into<String>) -> Self {
        Self { target: Some(Target::Person(id.into())), ..Self::plain(name) }
    }
}

impl Block {
    pub const BLANK: Self = Self::Line(Vec::new());

    pub fn code(text: impl Into<String>) -> Self {
        Self::Code { language: None, text: text.into() }
    }

    /// What a reader sees.
    pub fn text(&self) -> String {
        match self {
            Self::Line(spans) | Self::Quote(spans) => {
                spans.iter().map(|span| span.text.as_str()).collect()
            }
            Self::Code { text, .. } => text.clone(),
        }
    }
}

impl Message {
    pub fn plain(text: impl Into<String>) -> Self {
        Self::new(vec![Block::Line(vec![Span::plain(text)])])
    }

    pub fn new(blocks: Vec<Block>) -> Self {
        Self { blocks, ..Self::default() }
    }

    /// What a reader sees, without buttons.
    pub fn text(&self) -> String {
        self.blocks.iter().map(Block::text).collect::<Vec<_>>().join("\n")
    }
}
