//! Joins a job's work with a base branch that has moved.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Context, Result};
use git2::{IndexConflict, IndexEntry, MergeFileOptions, Repository};

use super::{Source, commit, commit_id, edits, oid, reaches};
use crate::workflow::{CommitId, Progress};

/// Tells our conflict markers from any that a project has in its files on purpose.
const OUR_SIDE: &str = "this job (nodgate)";
const STAGE_BITS: u16 = 0x3000;

pub struct Combination {
    pub commit: CommitId,
    /// These files are in the commit with conflict markers, or as one side had them.
    pub conflicts: Vec<String>,
}

impl Source {
    /// Only `base..head` is carried over, so history that was rewritten away does not come back.
    pub fn combine(&self, base: &CommitId, head: &CommitId, tip: &CommitId) -> Result<Combination> {
        self.merge([base, head, tip], &[head, tip], &format!("Merge {} into the job", self.branch))
    }

    /// `tip` without what a merged job changed. A forge may have landed that as several commits.
    pub fn revert(&self, merged: &Progress, tip: &CommitId) -> Result<Combination> {
        let (mirror, landed) = (self.open_mirror()?, merged.landed().context("it has not landed")?);
        if !reaches(&mirror, oid(tip)?, oid(landed)?) {
            refuse!(Conflict, "revert-gone", commit = landed.short(), branch = &self.branch);
        }
        let after = merged.offered.as_ref().unwrap_or(landed);
        let before = commit_id(mirror.merge_base(oid(after)?, oid(&merged.base)?)?);
        self.merge([after, &before, tip], &[tip], &format!("Revert {landed}"))
    }

    /// `start` with a finished job's work. `None` if it has that already.
    pub fn build_on(&self, earlier: &Progress, start: &CommitId) -> Result<Option<Combination>> {
        let (mirror, from) = (self.open_mirror()?, oid(start)?);
        if reaches(&mirror, from, oid(earlier.landed().unwrap_or(&earlier.head))?) {
            return Ok(None);
        }
        // The two may build on the same third job.
        let shared = edits::base_of(&mirror, oid(&earlier.head)?, oid(&earlier.base)?, from)?;
        self.combine(&commit_id(shared), &earlier.head, start).map(Some)
    }

    /// Joins the job's work with what people have made of the commit `offered`. It returns the new base too.
    pub fn take_in(
        &self,
        (base, head): (&CommitId, &CommitId),
        offered: &CommitId,
        theirs: &CommitId,
    ) -> Result<(CommitId, Combination)> {
        let tip = self.refresh()?;
        self.borrow(oid(theirs)?)?;
        let joined = self.merge(
            [offered, head, theirs],
            &[head, theirs],
            "Merge the commits on the pull request",
        )?;
        self.provide(&joined.commit)?;
        let base =
            edits::base_of(&self.open_mirror()?, oid(&joined.commit)?, oid(base)?, oid(&tip)?)?;
        Ok((commit_id(base), joined))
    }

    fn merge(
        &self,
        [base, head, tip]: [&CommitId; 3],
        parents: &[&CommitId],
        message: &str,
    ) -> Result<Combination> {
        let mirror = self.open_mirror()?;
        let tree = |commit| Ok::<_, anyhow::Error>(mirror.find_commit(oid(commit)?)?.tree()?);
        let mut index = mirror.merge_trees(&tree(base)?, &tree(head)?, &tree(tip)?, None)?;
        let mut conflicts = Vec::new();
        let found = index.conflicts()?.collect::<Result<Vec<_>, _>>()?;
        for conflict in found {
            for side in [&conflict.ancestor, &conflict.our, &conflict.their].into_iter().flatten() {
                // Sides that share a path are removed together by the first call.
                let _ = index.conflict_remove(Path::new(OsStr::from_bytes(&side.path)));
            }
            if let Some(entry) = self.marked(&mirror, conflict)? {
                conflicts.push(String::from_utf8_lossy(&entry.path).into_owned());
                index.add(&entry)?;
            }
        }
        let commit =
            commit::write(&mirror, index.write_tree_to(&mirror)?, parents, "nodgate", message)?;
        Ok(Combination { commit, conflicts })
    }

    fn marked(&self, mirror: &Repository, conflict: IndexConflict) -> Result<Option<IndexEntry>> {
        let content = |side: &Option<IndexEntry>| {
            let blob = side.as_ref().and_then(|entry| mirror.find_blob(entry.id).ok());
            blob.map(|blob| blob.content().to_vec()).unwrap_or_default()
        };
        let sides = [&conflict.ancestor, &conflict.our, &conflict.their].map(content);
        let Some(mut entry) = conflict.our.or(conflict.their) else { return Ok(None) };
        let is_text =
            entry.mode & 0o170_000 == 0o100_000 && sides.iter().all(|side| !side.contains(&0));
        if is_text {
            let [ancestor, ours, theirs] = sides.each_ref().map(|side| {
                let mut input = git2::MergeFileInput::new();
                input.content(side);
                input
            });
            let mut options = MergeFileOptions::new();
            options.our_label(OUR_SIDE)?.their_label(&self.branch)?;
            entry.id = mirror
                .blob(git2::merge_file(&ancestor, &ours, &theirs, Some(&mut options))?.content())?;
        }
        entry.flags &= !STAGE_BITS;
        Ok(Some(entry))
    }

    /// The files in which `base..head` leaves a conflict marker of ours.
    pub fn unresolved(&self, base: &CommitId, head: &CommitId) -> Result<Vec<String>> {
        let patch = self.patch(base, head, false)?;
        let (marker, mut file, mut files) = (format!("+<<<<<<< {OUR_SIDE}"), "", Vec::new());
        for line in String::from_utf8_lossy(&patch).lines() {
            file = line.strip_prefix("+++ ").map_or(file, |name| name.trim_start_matches("b/"));
            // libgit2 leaves the label off a side that is empty.
            if line == marker || line == "+<<<<<<<" {
                files.push(file.to_owned());
            }
        }
        files.dedup();
        Ok(files)
    }
}
