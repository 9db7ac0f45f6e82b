//! What a job changes.

use anyhow::Result;
use git2::{Diff, DiffFormat, Repository};
use serde::{Deserialize, Serialize};

use super::{Source, oid};
use crate::workflow::CommitId;

const MAX_LINE: usize = 160;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct DiffStat {
    pub files: usize,
    pub added: usize,
    pub removed: usize,
}

pub struct FileDiff {
    pub path: String,
    pub added: usize,
    pub removed: usize,
    /// Its hunks, or their start and an ellipsis.
    pub hunks: String,
}

impl Source {
    /// The first `most` files, with about `room` bytes of hunks between them, and how many there are in all.
    pub fn files(
        &self,
        base: &CommitId,
        head: &CommitId,
        most: usize,
        mut room: usize,
    ) -> Result<(Vec<FileDiff>, usize)> {
        let mirror = self.open_mirror()?;
        let diff = between(&mirror, base, head, false)?;
        let mut files = Vec::new();
        for (index, delta) in diff.deltas().enumerate().take(most) {
            let path = String::from_utf8_lossy(delta.new_file().path_bytes().unwrap_or_default())
                .into_owned();
            let mut file = FileDiff { path, added: 0, removed: 0, hunks: String::new() };
            if let Some(mut patch) = git2::Patch::from_diff(&diff, index)? {
                (_, file.added, file.removed) = patch.line_stats()?;
                let text = patch.to_buf()?;
                let text = String::from_utf8_lossy(&text);
                // One large file must not take all the room.
                let mut share = if index + 1 < diff.deltas().len() { room / 2 } else { room };
                for line in text
                    .lines()
                    .skip_while(|line| !line.starts_with("@@"))
                    .map(|line| crate::clip::head(line, MAX_LINE))
                {
                    if line.len() >= share {
                        file.hunks += if file.hunks.is_empty() { "" } else { "…" };
                        break;
                    }
                    (share, room) = (share - line.len() - 1, room - line.len() - 1);
                    file.hunks += &(line + "\n");
                }
            }
            files.push(file);
        }
        Ok((files, diff.deltas().len()))
    }

    pub fn stat(&self, base: &CommitId, head: &CommitId) -> Result<DiffStat> {
        let mirror = self.open_mirror()?;
        let stats = between(&mirror, base, head, false)?.stats()?;
        Ok(DiffStat {
            files: stats.files_changed(),
            added: stats.insertions(),
            removed: stats.deletions(),
        })
    }

    /// With `binary`, it is a patch that `git apply` takes whole.
    pub fn patch(&self, base: &CommitId, head: &CommitId, binary: bool) -> Result<Vec<u8>> {
        let mirror = self.open_mirror()?;
        let mut patch = Vec::new();
        between(&mirror, base, head, binary)?.print(DiffFormat::Patch, |_, _, line| {
            if matches!(line.origin(), '+' | '-' | ' ') {
                patch.push(line.origin() as u8);
            }
            patch.extend(line.content());
            true
        })?;
        Ok(patch)
    }
}

fn between<'a>(
    mirror: &'a Repository,
    base: &CommitId,
    head: &CommitId,
    binary: bool,
) -> Result<Diff<'a>> {
    let tree = |commit| Ok::<_, anyhow::Error>(mirror.find_commit(oid(commit)?)?.tree()?);
    let mut options = git2::DiffOptions::new();
    let mut diff = mirror.diff_tree_to_tree(
        Some(&tree(base)?),
        Some(&tree(head)?),
        Some(options.show_binary(binary)),
    )?;
    diff.find_similar(Some(git2::DiffFindOptions::new().renames(true)))?;
    Ok(diff)
}
