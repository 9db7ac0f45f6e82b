//! Keeps the mirror at the base branch's tip, and reads from it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};
use git2::{Oid, Repository, TreeWalkMode, TreeWalkResult};
use parking_lot::Mutex;

use super::{Source, commit_id, oid};
use crate::workflow::CommitId;

/// Set only once everything that it reaches is in the mirror.
const BASE_REF: &str = "refs/heads/base";

const INSTRUCTIONS: [&str; 4] = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md"];
const MAX_INSTRUCTIONS: usize = 32 * 1024;

/// No maintenance: jobs' commits have no refs in the mirror, and running jobs borrow its objects.
pub(super) const FETCH: &str =
    "fetch --quiet --no-tags --no-auto-gc --no-write-fetch-head --no-recurse-submodules";

static UPDATES: LazyLock<Mutex<HashMap<PathBuf, Arc<Mutex<()>>>>> = LazyLock::new(Mutex::default);

impl Source {
    /// Returns the base branch's tip, which the mirror then holds.
    pub fn refresh(&self) -> Result<CommitId> {
        let repo = self.open_repo()?;
        let wanted = self.base_tip(&repo)?;
        let mirrored = || Ok::<_, anyhow::Error>(self.open_mirror()?.refname_to_id(BASE_REF)?);
        self.exclusively(|| {
            if mirrored().ok() != Some(wanted) {
                self.fetch(&self.repo, &format!("+{wanted}:{BASE_REF}"))?;
            }
            // Jobs ignore what the user has git ignore in this clone alone.
            let (theirs, ours) =
                (repo.commondir().join("info/exclude"), self.mirror.join("info/exclude"));
            let patterns = std::fs::read(theirs).unwrap_or_default();
            if std::fs::read(&ours).ok().as_ref() != Some(&patterns) {
                std::fs::write(ours, patterns)?;
            }
            Ok(commit_id(wanted))
        })
    }

    /// Spares the next job a fetch of what was made here.
    pub(super) fn note_landed(&self, commit: Oid) -> Result<()> {
        self.exclusively(|| {
            Ok(self.open_mirror()?.reference(BASE_REF, commit, true, "").map(drop)?)
        })
    }

    pub(super) fn exclusively<T>(&self, update: impl FnOnce() -> Result<T>) -> Result<T> {
        let turn = UPDATES.lock().entry(self.mirror.clone()).or_default().clone();
        let _turn = turn.lock();
        // Nobody else writes here, so a lock file was left by a crash.
        let _ = std::fs::remove_file(self.mirror.join(format!("{BASE_REF}.lock")));
        update()
    }

    /// Brings over the submodules and large files that a checkout of `commit` needs.
    pub fn provide(&self, commit: &CommitId) -> Result<()> {
        let (mirror, commit) = (self.open_mirror()?, oid(commit)?);
        let tree = mirror.find_commit(commit)?.tree()?;
        // Most have neither, and every job comes this way.
        let git = self.repo.join(".git");
        if tree.get_name(".gitmodules").is_none() && git.is_dir() && !super::large::is_used(&git) {
            return Ok(());
        }
        let repo = self.open_repo()?;
        self.exclusively(|| {
            self.provide_submodules(&mirror, repo.commondir(), &self.repo, commit)?;
            self.provide_large_files(&repo, &mirror, commit)
        })
    }

    /// The base branch's tip, ready to be checked out.
    pub fn ready_tip(&self) -> Result<CommitId> {
        let tip = self.refresh()?;
        self.provide(&tip).map(|()| tip)
    }

    /// git itself does this: it reuses deltas, which makes the first fetch of a large history
    /// many times faster than libgit2's.
    pub(super) fn fetch(&self, from: &Path, refspec: &str) -> Result<()> {
        if !self.mirror.exists() {
            // Made aside, so that a crash cannot leave half a repository.
            let fresh = self.mirror.with_extension("new");
            let _ = std::fs::remove_dir_all(&fresh);
            Repository::init_bare(&fresh)?;
            std::fs::rename(fresh, &self.mirror)?;
        }
        let path = from.to_string_lossy();
        let arguments: Vec<_> =
            FETCH.split(' ').chain(["--update-shallow", "--", &path, refspec]).collect();
        git(&self.mirror, &arguments).map_err(|cause| match which::which("git") {
            Ok(_) => refusal!(Unavailable, "repo-unreadable", path = &path, cause = cause),
            Err(_) => refusal!(Unavailable, "git-missing", cause = cause),
        })
    }

    /// The files at the top of `commit` that tell agents how to work, each once.
    pub fn instructions(&self, commit: &CommitId) -> Result<Vec<(&'static str, String)>> {
        let mirror = self.open_mirror()?;
        let (tree, mut found) = (mirror.find_commit(oid(commit)?)?.tree()?, Vec::new());
        for name in INSTRUCTIONS {
            let mut entry = tree.get_path(name.as_ref());
            let content = |entry: &git2::TreeEntry<'_>| {
                Some(
                    String::from_utf8_lossy(mirror.find_blob(entry.id()).ok()?.content())
                        .into_owned(),
                )
            };
            if let Some(target) = entry
                .as_ref()
                .ok()
                .filter(|entry| entry.filemode() == i32::from(git2::FileMode::Link))
                .and_then(content)
            {
                entry = tree.get_path(target.trim_start_matches("./").as_ref());
            }
            let text = entry.as_ref().ok().and_then(content).unwrap_or_default();
            let text =
                crate::clip::middle(text.trim_start_matches('\u{feff}').trim(), MAX_INSTRUCTIONS);
            if !text.is_empty() && found.iter().all(|(_, earlier)| *earlier != text) {
                found.push((name, text));
            }
        }
        Ok(found)
    }

    /// The base branch's files as they are now.
    pub fn snapshot(&self) -> Result<Snapshot> {
        self.snapshot_at(&self.refresh()?)
    }

    pub fn snapshot_at(&self, commit: &CommitId) -> Result<Snapshot> {
        let (mirror, commit) = (self.open_mirror()?, oid(commit)?);
        let tree = mirror.find_commit(commit)?.tree_id();
        Ok(Snapshot { mirror, tree })
    }
}

/// git on the git folder `folder`, with no hook and no prompt.
pub(super) fn command(folder: &Path) -> Command {
    let mut git = Command::new("git");
    // Inherited ones such as GIT_DIR would point it at another repository.
    for name in std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if name.starts_with("GIT_") && !name.starts_with("GIT_SS") {
            git.env_remove(name);
        }
    }
    git.env("GIT_TERMINAL_PROMPT", "0")
        .stdin(Stdio::null())
        .current_dir(folder)
        .args(["--git-dir", "."]);
    let settings = ["core.hooksPath=/dev/null", "http.lowSpeedLimit=1", "http.lowSpeedTime=60"];
    git.args(settings.iter().flat_map(|setting| ["-c", setting]));
    git
}

/// The error is what it said.
pub(super) fn git(folder: &Path, arguments: &[&str]) -> Result<(), String> {
    let output = command(folder).args(arguments).output();
    let output = output.map_err(|error| error.to_string())?;
    output
        .status
        .success()
        .then_some(())
        .ok_or_else(|| crate::clip::line(&String::from_utf8_lossy(&output.stderr), 400))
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
