//! Markdown: read from models, and written for the platforms that take it.

mod read;
mod write;

pub use read::parse;
pub(crate) use write::{Dialect, write};
