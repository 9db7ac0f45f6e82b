//! A job's files before and after, and its branch as people have left it.

use anyhow::Result;
use git2::{FileMode, Oid, Repository};

use super::{Source, branch_ref, commit, commit_id, oid, reaches};
use crate::workflow::CommitId;

pub struct Edit {
    pub path: String,
    /// As it was, or else as it is.
    pub mode: u32,
    pub old: Option<Vec<u8>>,
    pub new: Option<Vec<u8>>,
}

impl Source {
    /// Those of the changed files whose path is `wanted`. A rename is a removal and an addition.
    pub fn edits(
        &self,
        base: &CommitId,
        head: &CommitId,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Edit>> {
        let mirror = self.open_mirror()?;
        let [old, new] =
            [base, head].map(|commit| anyhow::Ok(mirror.find_commit(oid(commit)?)?.tree()?));
        let mut options = git2::DiffOptions::new();
        let diff = mirror.diff_tree_to_tree(
            Some(&old?),
            Some(&new?),
            Some(options.include_typechange(true)),
        )?;
        let read = |file: git2::DiffFile<'_>| {
            mirror.find_blob(file.id()).ok().map(|blob| blob.content().to_vec())
        };
        let edit = |delta: git2::DiffDelta<'_>| {
            let path = delta.new_file().path()?.to_str().filter(|path| wanted(path))?.to_owned();
            let mode =
                if delta.old_file().exists() { delta.old_file() } else { delta.new_file() }.mode();
            (mode != FileMode::Commit).then(|| Edit {
                path,
                mode: mode.into(),
                old: read(delta.old_file()),
                new: read(delta.new_file()),
            })
        };
        Ok(diff.deltas().filter_map(edit).collect())
    }

    pub fn tree_of(&self, commit: &CommitId) -> Result<String> {
        Ok(self.open_mirror()?.find_commit(oid(commit)?)?.tree_id().to_string())
    }

    /// Brings a person's commit from the repository into the mirror.
    pub(super) fn borrow(&self, commit: Oid) -> Result<()> {
        self.exclusively(|| self.fetch(&self.repo, &format!("+{commit}:refs/adopted/{commit}")))
    }

    /// The job's new base and head, if a person has committed to its branch, amended it or merged into it.
    /// A head that the branch never had is merged with their commit.
    pub fn adopt(
        &self,
        branch: &str,
        base: &CommitId,
        head: &CommitId,
        is_saved: bool,
    ) -> Result<Option<(CommitId, CommitId)>> {
        let (repo, base, head) = (self.open_repo()?, oid(base)?, oid(head)?);
        let Some(theirs) =
            repo.refname_to_id(&branch_ref(branch)).ok().filter(|theirs| *theirs != head)
        else {
            return Ok(None);
        };

        let tip = oid(&self.refresh()?)?;
        self.borrow(theirs)?;
        let (mirror, mut adopted) = (self.open_mirror()?, commit_id(theirs));
        let shared = mirror.merge_base(head, theirs)?;
        if !is_saved && shared == theirs {
            return Ok(None);
        }
        if !is_saved && shared != head {
            let (ours, theirs) = (mirror.find_commit(head)?, mirror.find_commit(theirs)?);
            let mut merged = mirror.merge_commits(&ours, &theirs, None)?;
            if merged.has_conflicts() {
                refuse!(Conflict, "branch-diverged", branch = branch);
            }
            let (tree, message) =
                (merged.write_tree_to(&mirror)?, format!("Merge the commits on {branch}"));
            adopted =
                commit::write(&mirror, tree, &[&commit_id(head), &adopted], "nodgate", &message)?;
        }
        self.provide(&adopted)?;
        Ok(Some((commit_id(base_of(&mirror, oid(&adopted)?, base, tip)?), adopted)))
    }
}

/// What `commit` builds on, now that a person may have merged the base branch in or rebased it.
pub(super) fn base_of(repo: &Repository, commit: Oid, before: Oid, tip: Oid) -> Result<Oid> {
    let is_truer = |shared: &Oid| !reaches(repo, commit, before) || reaches(repo, *shared, before);
    Ok(repo.merge_base(tip, commit).ok().filter(is_truer).unwrap_or(before))
}
