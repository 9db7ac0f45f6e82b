//! The runs of lines in which two texts differ.

use anyhow::Result;
use git2::{DiffOptions, Patch};

pub struct Hunk {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// If nothing is removed: how many of the old lines come before it.
    pub after: usize,
}

pub fn between(old: &str, new: &str) -> Result<Vec<Hunk>> {
    let mut options = DiffOptions::new();
    options.context_lines(0).indent_heuristic(true);
    let patch =
        Patch::from_buffers(old.as_bytes(), None, new.as_bytes(), None, Some(&mut options))?;
    let read = |index| {
        let (header, lines) = patch.hunk(index)?;
        let mut hunk =
            Hunk { added: Vec::new(), removed: Vec::new(), after: header.old_start() as usize };
        for line in 0..lines {
            let line = patch.line_in_hunk(index, line)?;
            let text = String::from_utf8_lossy(line.content()).into_owned();
            match line.origin() {
                '+' => hunk.added.push(text),
                '-' => hunk.removed.push(text),
                _ => {}
            }
        }
        Ok(hunk)
    };
    (0..patch.num_hunks()).map(read).collect()
}
