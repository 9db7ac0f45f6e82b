//! What a job changes.

use anyhow::Result;
use git2::{Diff, DiffFormat, Repository};
use serde::{Deserialize, Serialize};

use super::{Source, oid};
use crate::workflow::CommitId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct DiffStat {
    pub files: usize,
    pub added: usize,
    pub removed: usize,
}

impl Source {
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
