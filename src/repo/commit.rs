//! Makes commits in the mirror.
//!
//! A run hands back files, not git objects, so nothing that an agent wrote is ever parsed as git data.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::Result;
use git2::build::TreeUpdateBuilder;
use git2::{AttrCheckFlags, FileMode, Oid, Repository};

use super::large::{self, Pointer};
use super::{Source, commit_id, oid, signature};
use crate::workflow::CommitId;

const MAX_DEPTH: usize = 100;

#[derive(Debug)]
pub struct Change {
    pub path: Vec<u8>,
    /// A git file mode; 0 for a removal.
    pub mode: u32,
    /// For a submodule, its commit's id in hexadecimal.
    pub content: Vec<u8>,
    /// It goes into Git LFS, and a pointer into the commit.
    pub is_large: bool,
}

impl Source {
    /// Returns `parent` itself if the changes come to nothing.
    pub fn commit(
        &self,
        parent: &CommitId,
        changes: &[Change],
        author: &str,
        message: &str,
    ) -> Result<CommitId> {
        self.refuse_filtered(changes)?;
        let mirror = self.open_mirror()?;
        let before = mirror.find_commit(oid(parent)?)?.tree_id();
        let after = apply(&mirror, before, changes)
            .map_err(|error| refusal!(Invalid, "changes-invalid", cause = &error))?;
        if after == before {
            return Ok(parent.clone());
        }
        write(&mirror, after, &[parent], author, message)
    }

    /// For a commit that is only ever tested.
    pub fn commit_plainly(&self, parent: &CommitId, changes: &[Change]) -> Result<CommitId> {
        let mirror = self.open_mirror()?;
        let tree = apply(&mirror, mirror.find_commit(oid(parent)?)?.tree_id(), changes)?;
        write(&mirror, tree, &[parent], "nodgate", "Restore the original checks")
    }

    /// A filter, such as git-crypt's, is a program of the user's, which we never run.
    /// Without it, what should be encrypted would be committed in the clear.
    fn refuse_filtered(&self, changes: &[Change]) -> Result<()> {
        let repo = self.open_repo()?;
        let config = repo.config()?.snapshot()?;
        for path in changes.iter().map(|change| Path::new(OsStr::from_bytes(&change.path))) {
            let filter = repo.get_attr(path, "filter", AttrCheckFlags::default()).ok().flatten();
            let is_set_up = |name: &&str| {
                ["clean", "process"]
                    .iter()
                    .any(|key| config.get_str(&format!("filter.{name}.{key}")).is_ok())
            };
            let is_ours = |name: &&str| *name == "lfs" && large::is_used(&self.mirror);
            if let Some(filter) = filter.filter(|name| is_set_up(name) && !is_ours(name)) {
                refuse!(Invalid, "changes-filtered", path = &path.display(), filter = filter);
            }
        }
        Ok(())
    }

    /// One commit on `base` with exactly `head`'s tree. `None` if the two trees are the same.
    pub fn squash(
        &self,
        base: &CommitId,
        head: &CommitId,
        author: &str,
        message: &str,
    ) -> Result<Option<CommitId>> {
        let mirror = self.open_mirror()?;
        let tree = mirror.find_commit(oid(head)?)?.tree_id();
        let differs = tree != mirror.find_commit(oid(base)?)?.tree_id();
        differs.then(|| write(&mirror, tree, &[base], author, message)).transpose()
    }
}

/// libgit2 refuses names such as `.git` and `..` as it builds each tree.
fn apply(mirror: &Repository, tree: Oid, changes: &[Change]) -> Result<Oid> {
    let (mut removals, mut additions) = (TreeUpdateBuilder::new(), TreeUpdateBuilder::new());
    for change in changes {
        anyhow::ensure!(
            change.path.split(|byte| *byte == b'/').count() <= MAX_DEPTH,
            "a path is over {MAX_DEPTH} folders deep"
        );
        let blob = || {
            let pointer = change
                .is_large
                .then(|| Pointer::store(mirror.path(), &change.content[..]))
                .transpose()?;
            anyhow::Ok(mirror.blob(
                pointer.map(|it| it.to_string()).as_ref().map_or(&change.content, String::as_bytes),
            )?)
        };
        let (id, mode) = match change.mode {
            0 => {
                removals.remove(&change.path[..])?;
                continue;
            }
            0o100_755 => (blob()?, FileMode::BlobExecutable),
            0o120_000 => (blob()?, FileMode::Link),
            0o160_000 => (str::from_utf8(&change.content)?.parse()?, FileMode::Commit),
            _ => (blob()?, FileMode::Blob),
        };
        additions.upsert(&change.path[..], id, mode)?;
    }
    // Removals go first and alone, since a file may be giving way to a folder of the same name.
    let mut tree = tree;
    if changes.iter().any(|change| change.mode == 0) {
        tree = removals.create_updated(mirror, &mirror.find_tree(tree)?)?;
    }
    Ok(additions.create_updated(mirror, &mirror.find_tree(tree)?)?)
}

pub(super) fn write(
    mirror: &Repository,
    tree: Oid,
    parents: &[&CommitId],
    author: &str,
    message: &str,
) -> Result<CommitId> {
    let parents =
        parents.iter().map(|id| Ok(mirror.find_commit(oid(id)?)?)).collect::<Result<Vec<_>>>()?;
    let message = git2::message_prettify(message.replace('\0', ""), None)?;
    let (author, committer) = (signature(author)?, signature("nodgate")?);
    let parents: Vec<_> = parents.iter().collect();
    Ok(commit_id(mirror.commit(
        None,
        &author,
        &committer,
        &message,
        &mirror.find_tree(tree)?,
        &parents,
    )?))
}
