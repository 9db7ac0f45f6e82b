//! Git, on the service's side: a project's repository and the mirror of its base branch.
//!
//! Nothing here opens a tree that a job has touched. Every function that is not `async` blocks.

mod address;
mod advance;
mod checkout;
mod combine;
mod commit;
mod diff;
mod edits;
pub mod large;
mod locks;
mod mirror;
mod remote;
mod submodules;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use anyhow::Result;
use git2::{ErrorCode, Oid, Repository, RepositoryOpenFlags, Signature};

pub use address::{ForgeKind, Remote, is_url};
pub use advance::Landing;
pub use combine::Combination;
pub use commit::Change;
pub use diff::DiffStat;
pub use edits::Edit;
pub use mirror::Snapshot;
pub use remote::Upstream;

use crate::workflow::CommitId;

#[derive(Clone, Debug)]
pub struct Source {
    /// The user's own repository, or the service's clone of the remote.
    pub repo: PathBuf,
    pub branch: String,
    /// Holds the base branch and jobs' commits, so that stashes and private branches stay out of sight.
    pub mirror: PathBuf,
    pub upstream: Option<Upstream>,
}

impl Source {
    /// Runs `work` off the async threads.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let source = self.clone();
        crate::workers::blocking(move || work(&source)).await
    }

    /// The commit that work builds on. For work that lands here, the remote counts only if it is plainly ahead.
    fn base_tip(&self, repo: &Repository) -> Result<Oid> {
        let fetched = self
            .upstream
            .as_ref()
            .and_then(|it| Some((it.is_target, repo.refname_to_id(&it.reference).ok()?)));
        match fetched {
            Some((true, theirs)) => Ok(theirs),
            Some((false, theirs)) => {
                let ours = tip(repo, &self.branch)?;
                Ok(if reaches(repo, theirs, ours) { theirs } else { ours })
            }
            None => tip(repo, &self.branch),
        }
    }

    fn open_mirror(&self) -> Result<Repository> {
        Ok(Repository::open_bare(&self.mirror)?)
    }

    /// It does not look upwards: the folder above a deleted repository may be another one.
    fn open_repo(&self) -> Result<Repository> {
        open_with(&self.repo, RepositoryOpenFlags::NO_SEARCH)
    }
}

/// Opens the repository that `path` is in.
pub fn open(path: &Path) -> Result<Repository> {
    open_with(path, RepositoryOpenFlags::empty())
}

fn open_with(path: &Path, flags: RepositoryOpenFlags) -> Result<Repository> {
    Repository::open_ext(path, flags, [""; 0]).map_err(|error| match error.code() {
        ErrorCode::NotFound => refusal!(Invalid, "repo-missing", path = &path.display()),
        _ => refusal!(Invalid, "repo-unreadable", path = &path.display(), cause = error.message()),
    })
}

/// Refuses the kinds of repository that would only fail later, and less clearly.
pub fn require_usable(repository: &Repository) -> Result<()> {
    let config = repository.config()?.snapshot()?;
    if config.get_str("extensions.objectformat").is_ok_and(|format| format != "sha1") {
        refuse!(Invalid, "repo-not-sha");
    }
    if config.entries(Some(r"^remote\..*\.promisor$"))?.next().is_some() {
        refuse!(Invalid, "repo-partial");
    }
    Ok(())
}

pub fn tip(repository: &Repository, branch: &str) -> Result<Oid> {
    if let Ok(tip) = repository.refname_to_id(&branch_ref(branch)) {
        return Ok(tip);
    }
    let path = repository.workdir().unwrap_or(repository.path()).display();
    if repository.references_glob("refs/heads/*")?.next().is_none() {
        refuse!(Invalid, "repo-empty", path = &path);
    }
    refuse!(Invalid, "branch-missing", branch = branch, path = &path)
}

/// Whether `commit` is `tip` or comes before it. One that the repository lacks does not.
fn reaches(repo: &Repository, tip: Oid, commit: Oid) -> bool {
    tip == commit || repo.graph_descendant_of(tip, commit) == Ok(true)
}

fn branch_ref(branch: &str) -> String {
    format!("refs/heads/{branch}")
}

fn oid(commit: &CommitId) -> Result<Oid> {
    Ok(commit.0.parse()?)
}

fn commit_id(oid: Oid) -> CommitId {
    CommitId(oid.to_string())
}

fn signature(name: &str) -> Result<Signature<'static>> {
    Ok(Signature::now(name, "nodgate@localhost")?)
}
