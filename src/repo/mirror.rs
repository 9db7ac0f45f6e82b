//! Keeps the mirror at the base branch's tip, and reads from it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};
use git2::{Oid, Repository, TreeWalkMode, TreeWalkResult};
use parking_lot::Mutex;

use super::{Source, branch_ref, commit_id, oid, tip};
use crate::workflow::CommitId;

/// Set only once everything that it reaches is in the mirror.
const BASE_REF: &str = "refs/heads/base";

static UPDATES: LazyLock<Mutex<HashMap<PathBuf, Arc<Mutex<()>>>>> = LazyLock::new(Mutex::default);

impl Source {
    /// Returns the base branch's tip, which the mirror then holds.
    pub fn refresh(&self) -> Result<CommitId> {
        let repo = self.open_repo()?;
        let wanted = tip(&repo, &self.branch)?;
        let mirrored = || Ok::<_, anyhow::Error>(self.open_mirror()?.refname_to_id(BASE_REF)?);
        self.exclusively(|| {
            let mut tip = wanted;
            if mirrored().ok() != Some(wanted) {
                self.fetch()?;
                tip = mirrored()?;
            }
            // Jobs ignore what the user has git ignore in this clone alone.
            let (theirs, ours) =
                (repo.commondir().join("info/exclude"), self.mirror.join("info/exclude"));
            let patterns = std::fs::read(theirs).unwrap_or_default();
            if std::fs::read(&ours).ok().as_ref() != Some(&patterns) {
                std::fs::write(ours, patterns)?;
            }
            Ok(commit_id(tip))
        })
    }

    /// Spares the next job a fetch of what was made here.
    pub(super) fn note_landed(&self, commit: Oid) -> Result<()> {
        self.exclusively(|| {
            Ok(self.open_mirror()?.reference(BASE_REF, commit, true, "").map(drop)?)
        })
    }

    fn exclusively<T>(&self, update: impl FnOnce() -> Result<T>) -> Result<T> {
        let turn = UPDATES.lock().entry(self.mirror.clone()).or_default().clone();
        let _turn = turn.lock();
        // Nobody else writes here, so a lock file was left by a crash.
        let _ = std::fs::remove_file(self.mirror.join(format!("{BASE_REF}.lock")));
        update()
    }

    /// git itself does this: it reuses deltas, which makes the first fetch of a large history
    /// many times faster than libgit2's.
    fn fetch(&self) -> Result<()> {
        if !self.mirror.exists() {
            // Made aside, so that a crash cannot leave half a repository.
            let fresh = self.mirror.with_extension("new");
            let _ = std::fs::remove_dir_all(&fresh);
            Repository::init_bare(&fresh)?;
            std::fs::rename(fresh, &self.mirror)?;
        }
        let mut git = Command::new("git");
        // Inherited ones such as GIT_DIR would point it at another repository.
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_"))
        {
            git.env_remove(name);
        }
        // No maintenance: jobs' commits have no refs here, and running jobs borrow these objects.
        let fetch = git
            .arg("--git-dir")
            .arg(&self.mirror)
            .args([
                "-c",
                "core.hooksPath=/dev/null",
                "fetch",
                "--quiet",
                "--no-tags",
                "--update-shallow",
            ])
            .args(["--no-auto-gc", "--no-write-fetch-head", "--no-recurse-submodules", "--"])
            .arg(&self.repo)
            .arg(format!("+{}:{BASE_REF}", branch_ref(&self.branch)))
            .stdin(Stdio::null());
        let output =
            fetch.output().map_err(|error| refusal!(Unavailable, "git-missing", cause = &error))?;
        if !output.status.success() {
            let cause = String::from_utf8_lossy(&output.stderr);
            refuse!(
                Unavailable,
                "repo-unreadable",
                path = &self.repo.display(),
                cause = cause.trim()
            );
        }
        Ok(())
    }

    /// The base branch's files as they are now.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let commit = oid(&self.refresh()?)?;
        let mirror = self.open_mirror()?;
        let tree = mirror.find_commit(commit)?.tree_id();
        Ok(Snapshot { mirror, tree })
    }
}

/// Reads git objects, so a symbolic link is only its target's name.
pub struct Snapshot {
    mirror: Repository,
    tree: Oid,
}

impl Snapshot {
    pub fn paths(&self) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        self.mirror.find_tree(self.tree)?.walk(TreeWalkMode::PreOrder, |folder, entry| {
            if entry.kind() == Some(git2::ObjectType::Blob) {
                paths.push(format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes())));
            }
            TreeWalkResult::Ok
        })?;
        Ok(paths)
    }

    /// `None` for a file of more than `max` bytes.
    pub fn read(&self, path: &str, max: usize) -> Result<Option<Vec<u8>>> {
        let id = self
            .mirror
            .find_tree(self.tree)?
            .get_path(Path::new(path))
            .context("no such file")?
            .id();
        if self.mirror.odb()?.read_header(id)?.0 > max {
            return Ok(None);
        }
        Ok(Some(self.mirror.find_blob(id).context("not a file")?.content().to_vec()))
    }
}
