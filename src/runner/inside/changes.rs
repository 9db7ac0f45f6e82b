//! Finds how the workspace differs from the run's commit, whatever the agent has committed meanwhile.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use git2::{Delta, FileMode, Index, IndexAddOption, IndexEntry, Repository, StatusOptions};

use super::checkout::{self, AGENTS_ADDRESS};
use super::large;
use super::uplink::Reporter;
use crate::lite::WORKSPACE;
use crate::runner::protocol::{Checkout, MAX_CHANGED_BYTES, MAX_CHANGED_FILES, Report};

/// What the set-up has changed. It is no part of the agent's work, unless the agent changes it again.
#[derive(Default)]
pub struct Prepared(HashMap<PathBuf, Option<(i64, i64)>>);

fn stamp(path: &Path) -> Option<(i64, i64)> {
    path.symlink_metadata().ok().map(|found| (found.ctime(), found.ctime_nsec()))
}

impl Prepared {
    pub fn now() -> Result<Self> {
        let repository = checkout::open(WORKSPACE.as_ref())?;
        let statuses = repository.statuses(Some(untracked_too().recurse_untracked_dirs(true)))?;
        let paths =
            statuses.iter().map(|entry| PathBuf::from(OsStr::from_bytes(entry.path_bytes())));
        Ok(Self(paths.map(|path| (path.clone(), stamp(&path))).collect()))
    }

    fn left(&self, path: &Path) -> bool {
        self.0.get(path).is_some_and(|then| *then == stamp(path))
    }
}

fn untracked_too() -> StatusOptions {
    let mut options = StatusOptions::new();
    options.include_untracked(true).exclude_submodules(true);
    options
}

pub fn report(started: &Checkout, prepared: &Prepared, reporter: &Reporter) -> Result<()> {
    let (root, commit) = (Path::new(WORKSPACE), started.commit.0.parse()?);
    let is_usable = |repository: &Repository| {
        repository.find_commit(commit).is_ok() && root.join(".git/index").exists()
    };
    let renew = || checkout::renew(root, commit, Some(&started.branch));
    let repository = checkout::open(root).ok().filter(is_usable).map_or_else(renew, Ok)?;
    let (mut index, tree) = (repository.index()?, repository.find_commit(commit)?.tree()?);
    if index.is_empty() {
        index.read_tree(&tree)?;
    }
    let edited = edited_submodules(&repository)?;
    // The agent may have written a file that was hidden from it.
    if !started.hidden.is_empty() {
        let is_back = |entry: &IndexEntry| {
            entry.flags_extended != 0 && stamp(checkout::path_of(entry)).is_some()
        };
        for entry in index.iter().filter(is_back).collect::<Vec<_>>() {
            index.add(&IndexEntry { flags_extended: 0, file_size: 0, ..entry })?;
        }
    }
    stage_everything(&repository, &mut index, prepared)?;

    let diff = repository.diff_tree_to_index(Some(&tree), Some(&index), None)?;
    let mut changes = Vec::new();
    for delta in diff.deltas() {
        let (file, is_removed) = (delta.new_file(), delta.status() == Delta::Deleted);
        let path = file.path().unwrap_or(root);
        if is_removed && started.hides(path)
            || prepared.left(path)
            || edited.iter().any(|submodule| submodule == path)
        {
            continue;
        }
        let is_large = !is_removed && large::holds(&repository, path);
        let size = match file.mode() {
            _ if is_large => path.metadata()?.len() as usize,
            mode if is_removed || mode == FileMode::Commit => 0,
            _ => repository.odb()?.read_header(file.id())?.0,
        };
        changes.push((file, is_removed, is_large, size + path.as_os_str().len()));
    }
    // Checked before anything is sent, so that a run's work arrives whole or not at all.
    check_size(changes.len(), changes.iter().map(|(.., size)| size).sum())?;
    for (file, is_removed, is_large, _) in changes {
        let content = match file.mode() {
            _ if is_removed => Vec::new(),
            _ if is_large => fs::read(file.path().unwrap_or(root))?,
            FileMode::Commit => file.id().to_string().into_bytes(),
            _ => repository.find_blob(file.id())?.content().to_vec(),
        };
        let (path, mode) = (
            file.path_bytes().unwrap_or_default().to_vec(),
            if is_removed { 0 } else { file.mode().into() },
        );
        reporter.report(Report::Changed { path, mode, size: content.len(), is_large }, content);
    }
    if let Some(path) = edited.first() {
        refuse!(Invalid, "run-submodule", path = &path.display());
    }
    Ok(())
}

/// Those with work that exists nowhere else, and that a job therefore cannot deliver.
fn edited_submodules(repository: &Repository) -> Result<Vec<PathBuf>> {
    let is_edited = |path: &Path| {
        let Ok(inner) = checkout::open(path) else {
            return Some(path.read_dir().ok()?.next().is_some());
        };
        let head = inner.head().ok()?.peel_to_commit().ok()?;
        let is_agents =
            head.committer().email_bytes() == AGENTS_ADDRESS.as_bytes() && !is_mirrored(head.id());
        Some(is_agents || !inner.statuses(Some(&mut untracked_too())).ok()?.is_empty())
    };
    let submodules = checkout::submodules(repository)?.into_iter();
    Ok(submodules.filter(|(path, _)| is_edited(path) == Some(true)).map(|(path, _)| path).collect())
}

fn is_mirrored(commit: git2::Oid) -> bool {
    Repository::open_bare(crate::runner::MIRROR)
        .is_ok_and(|mirror| mirror.find_commit(commit).is_ok())
}

fn stage_everything(repository: &Repository, index: &mut Index, prepared: &Prepared) -> Result<()> {
    let (mut files, mut bytes) = (0, 0);
    loop {
        let (mut nested, mut large_files) = (Vec::new(), Vec::new());
        let mut filter = |path: &Path, _: &[u8]| {
            if prepared.left(path) {
                return 1;
            }
            if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
                nested.push(path.join(".git"));
                return 1;
            }
            if large::holds(repository, path) {
                large_files.push(path.to_owned());
                return 1;
            }
            files += 1;
            bytes += path.symlink_metadata().map_or(0, |found| found.len() as usize);
            i32::from(check_size(files, bytes).is_err())
        };
        index.add_all(["*"], IndexAddOption::DEFAULT, Some(&mut filter))?;
        check_size(files, bytes)?;
        large_files.iter().try_for_each(|path| large::stage(repository, index, path))?;
        if nested.is_empty() {
            return Ok(());
        }
        // Tools such as `cargo new` start repositories of their own, whose files git would leave out.
        for inner in nested {
            fs::remove_dir_all(&inner).or_else(|_| fs::remove_file(&inner))?;
        }
    }
}

fn check_size(files: usize, bytes: usize) -> Result<()> {
    if files > MAX_CHANGED_FILES || bytes > MAX_CHANGED_BYTES {
        refuse!(
            Invalid,
            "run-too-large",
            files = MAX_CHANGED_FILES,
            megabytes = MAX_CHANGED_BYTES >> 20
        );
    }
    Ok(())
}
