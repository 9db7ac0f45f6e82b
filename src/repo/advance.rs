//! Moves branches in the user's repository.
//!
//! Where the branch is checked out, the files follow first and the ref moves last, by
//! compare-and-swap. Every step can be repeated after a crash.

use anyhow::Result;
use git2::{ErrorCode, ObjectType, Oid, Repository};

use super::large::Pointer;
use super::{Source, branch_ref, checkout, locks, oid, tip};
use crate::workflow::CommitId;

#[derive(Debug, PartialEq, Eq)]
pub enum Landing {
    Landed,
    /// The base branch is no longer where the commit was made for.
    Overtaken,
}

impl Source {
    /// Starts a job's branch at `base`, and returns its name. A branch that holds other work keeps it.
    pub fn open_branch(&self, wanted: &str, base: &CommitId) -> Result<String> {
        let (repo, base) = (self.open_repo()?, oid(base)?);
        // git cannot have both `nodgate` and `nodgate/12`.
        let is_folder_taken = wanted
            .split_once('/')
            .is_some_and(|(folder, _)| repo.refname_to_id(&branch_ref(folder)).is_ok());
        let wanted = if is_folder_taken { wanted.replace('/', "-") } else { wanted.to_owned() };
        let names = std::iter::once(wanted.clone()).chain((2..).map(|n| format!("{wanted}-{n}")));
        for name in names {
            let is_ours = match repo.refname_to_id(&branch_ref(&name)) {
                Ok(at) => at == base,
                Err(_) => set_branch(&repo, &name, None, base)?,
            };
            if is_ours {
                return Ok(name);
            }
        }
        unreachable!("the names never end")
    }

    /// Moves a job's branch forward to `head`.
    pub fn save(&self, branch: &str, head: &CommitId) -> Result<()> {
        let (repo, head) = (self.open_repo()?, oid(head)?);
        copy(&self.open_mirror()?, &repo, head)?;
        let is_saved = match repo.refname_to_id(&branch_ref(branch)) {
            Ok(at) => {
                at == head
                    || repo.graph_descendant_of(head, at)? && advance(&repo, branch, at, head)?
            }
            Err(_) => set_branch(&repo, branch, None, head)?,
        };
        if !is_saved {
            refuse!(Conflict, "branch-diverged", branch = branch);
        }
        Ok(())
    }

    /// Gives the repository a commit that was made in the mirror.
    pub(super) fn hand_over(&self, commit: &CommitId) -> Result<()> {
        copy(&self.open_mirror()?, &self.open_repo()?, oid(commit)?)
    }

    /// Moves the base branch from `from` to `to`, or finds that it already has.
    pub fn land(&self, from: &CommitId, to: &CommitId) -> Result<Landing> {
        let (repo, from, to) = (self.open_repo()?, oid(from)?, oid(to)?);
        copy(&self.open_mirror()?, &repo, to)?;
        let at = tip(&repo, &self.branch)?;
        // The remote may have been ahead, and then the branch catches up with it too.
        let is_due =
            at == from || self.base_tip(&repo)? == from && repo.graph_descendant_of(from, at)?;
        if is_due && advance(&repo, &self.branch, at, to)? {
            self.note_landed(to)?;
            return Ok(Landing::Landed);
        }
        let landed_before = at == to || repo.graph_descendant_of(at, to)?;
        Ok(if landed_before { Landing::Landed } else { Landing::Overtaken })
    }
}

/// Creates the branch, or moves it if it is still at `from`. `false` if it is not.
fn set_branch(repo: &Repository, branch: &str, from: Option<Oid>, to: Oid) -> Result<bool> {
    let name = branch_ref(branch);
    let set = || match repo.reference_matching(
        &name,
        to,
        true,
        from.unwrap_or(Oid::ZERO_SHA1),
        "nodgate",
    ) {
        Err(error) if error.code() == ErrorCode::Modified => Ok(false),
        set => set.map(|_| true),
    };
    locks::taking(repo, &repo.commondir().join(format!("{name}.lock")), set)
        .map_err(locks::unwritable)
}

/// Copies what `target` lacks, children first, so that having an object means having all below it.
fn copy(mirror: &Repository, repo: &Repository, commit: Oid) -> Result<()> {
    let (source, target) = (mirror.odb()?, repo.odb()?);
    let mut stack = vec![(commit, false)];
    while let Some((id, children_done)) = stack.pop() {
        if !children_done && target.exists(id) {
            continue;
        }
        let object = source.read(id)?;
        let children: Vec<_> = match object.kind() {
            ObjectType::Commit if !children_done => {
                let commit = mirror.find_commit(id)?;
                commit.parent_ids().chain([commit.tree_id()]).collect()
            }
            ObjectType::Tree if !children_done => {
                let tree = mirror.find_tree(id)?;
                tree.iter()
                    .filter(|entry| entry.kind() != Some(ObjectType::Commit))
                    .map(|entry| entry.id())
                    .collect()
            }
            kind => {
                if let Some(pointer) = Pointer::parse(object.data()) {
                    pointer.carry(mirror.path(), repo.commondir())?;
                }
                target.write(kind, object.data()).map_err(locks::unwritable)?;
                continue;
            }
        };
        stack.push((id, true));
        stack.extend(children.into_iter().map(|child| (child, false)));
    }
    Ok(())
}

/// `false` if the branch turned out not to be at `from`.
fn advance(repo: &Repository, branch: &str, from: Oid, to: Oid) -> Result<bool> {
    let checkouts = checkout::checkouts(repo, branch)?;
    let followed = checkouts.iter().try_for_each(|checkout| checkout::follow(checkout, from, to));
    let moved = followed.and_then(|()| set_branch(repo, branch, Some(from), to));
    // The job may be cancelled now, so its changes must not stay behind as the user's own edits.
    if moved.is_err() {
        checkouts.iter().for_each(|checkout| drop(checkout::follow(checkout, to, from)));
    }
    moved
}
