//! Brings the user's checked-out files along with a branch.
//!
//! No hook runs, and nothing uncommitted, untracked or ignored is overwritten: `git merge
//! --ff-only` promises neither. Each file changes by a rename, so after a crash it is the old
//! one or the new one, and the next attempt can tell it from the user's own.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use git2::build::CheckoutBuilder;
use git2::{Diff, DiffOptions, Oid, Repository, RepositoryState, Tree};

use super::large::Pointer;
use super::{branch_ref, locks};

const MOST_NAMED: usize = 10;
/// Inside the checkout, since a rename cannot cross file systems.
const STAGING: &str = ".nodgate-incoming";

/// The work trees, main or linked, that are on `branch`.
pub fn checkouts(repo: &Repository, branch: &str) -> Result<Vec<Repository>> {
    let main = Repository::open(repo.commondir())?;
    let names = main.worktrees()?;
    let linked = names.iter_bytes().filter_map(|name| {
        let worktree = main.find_worktree(str::from_utf8(name).ok()?).ok()?;
        Repository::open_from_worktree(&worktree).ok()
    });
    let mut all: Vec<_> = linked.collect();
    all.extend((!main.is_bare()).then_some(main));

    let (name, mut found) = (branch_ref(branch), Vec::new());
    for checkout in all {
        let is_on_it =
            checkout.find_reference("HEAD")?.symbolic_target_bytes() == Some(name.as_bytes());
        // A rebase detaches HEAD, and sets the branch when it ends.
        let is_rebasing_it = ["rebase-merge/head-name", "rebase-apply/head-name"]
            .map(|file| std::fs::read_to_string(checkout.path().join(file)))
            .iter()
            .any(|head| head.as_ref().is_ok_and(|head| head.trim() == name));
        if is_rebasing_it || is_on_it && checkout.state() != RepositoryState::Clean {
            refuse!(Conflict, "checkout-busy", branch = branch);
        }
        found.extend(is_on_it.then_some(checkout));
    }
    Ok(found)
}

pub fn follow(checkout: &Repository, from: Oid, to: Oid) -> Result<()> {
    let (old, new) = (checkout.find_commit(from)?.tree()?, checkout.find_commit(to)?.tree()?);
    let changed = paths(&checkout.diff_tree_to_tree(Some(&old), Some(&new), None)?);
    if changed.is_empty() {
        return Ok(());
    }
    let root = checkout.workdir().context("a checkout has files")?;
    // A sparse checkout has some files in its index alone.
    let index = checkout
        .index()
        .map_err(|error| refusal!(Conflict, "checkout-index", cause = error.message()))?;
    let is_on_disk =
        |path: &&PathBuf| !index.get_path(path, 0).is_some_and(|entry| is_sparse(&entry));
    let on_disk: BTreeSet<_> = changed.iter().filter(is_on_disk).cloned().collect();
    let in_the_way = in_the_way(checkout, root, [&old, &new], &on_disk)?;
    if !in_the_way.is_empty() {
        let named: Vec<_> =
            in_the_way.iter().take(MOST_NAMED).map(|path| path.to_string_lossy()).collect();
        refuse!(
            Conflict,
            "checkout-in-the-way",
            count = in_the_way.len(),
            files = named.join(", ")
        );
    }
    let is_kept = |path: &&PathBuf| {
        new.get_path(path).is_ok_and(|entry| entry.kind() != Some(git2::ObjectType::Tree))
    };
    let (kept, removed): (Vec<_>, Vec<_>) = on_disk.iter().partition(is_kept);
    let staging = root.join(STAGING);
    let replaced = stage(checkout, &new, &kept, &staging)
        .and_then(|()| replace(root, &staging, &kept, &removed));
    let _ = fs::remove_dir_all(&staging);
    let (kept, removed): (Vec<_>, Vec<_>) = changed.iter().partition(is_kept);
    replaced.and_then(|()| update_index(checkout, &new, &kept, &removed)).map_err(locks::unwritable)
}

fn is_sparse(entry: &git2::IndexEntry) -> bool {
    git2::IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended).is_skip_worktree()
}

/// libgit2 writes the files, so that modes, links and line endings come out as git's would.
fn stage(checkout: &Repository, tree: &Tree<'_>, paths: &[&PathBuf], staging: &Path) -> Result<()> {
    let _ = fs::remove_dir_all(staging);
    if paths.is_empty() {
        return Ok(());
    }
    let mut options = CheckoutBuilder::new();
    options
        .force()
        .refresh(false)
        .update_index(false)
        .target_dir(staging)
        .disable_pathspec_match(true);
    for path in paths {
        options.path(*path)?;
    }
    // With no index of its own, a handle checks out from nothing, as the empty folder needs.
    let blank = Repository::open(checkout.path())?;
    blank.set_index(&mut git2::Index::new()?)?;
    blank.checkout_tree(&blank.find_object(tree.id(), None)?, Some(&mut options))?;
    for path in paths.iter().map(|path| staging.join(path)) {
        Pointer::in_file(&path)
            .map(|pointer| pointer.fill_in(checkout.commondir(), &path))
            .transpose()?;
    }
    Ok(())
}

fn replace(root: &Path, staging: &Path, kept: &[&PathBuf], removed: &[&PathBuf]) -> Result<()> {
    let is_folder =
        |path: &Path| root.join(path).symlink_metadata().is_ok_and(|found| found.is_dir());
    // On a second attempt a parent may be a link by now, which must not be followed.
    for path in removed.iter().filter(|path| path.ancestors().skip(1).all(is_folder)) {
        if !is_folder(path) && root.join(path).symlink_metadata().is_ok() {
            fs::remove_file(root.join(path))?;
        }
        // Only empty folders go.
        for folder in path.ancestors().filter(|folder| !folder.as_os_str().is_empty()) {
            let _ = fs::remove_dir(root.join(folder));
        }
    }
    for path in kept {
        let (source, target) = (staging.join(path), root.join(path));
        fs::create_dir_all(target.parent().unwrap_or(root))?;
        // A submodule is staged as an empty folder. Its own checkout is the user's to update.
        if source.symlink_metadata()?.is_dir() {
            fs::create_dir_all(target)?;
        } else {
            let _ = fs::remove_dir(&target);
            keep_permissions(&target, &source)?;
            fs::rename(source, &target).with_context(|| path.display().to_string())?;
        }
    }
    Ok(())
}

/// A file that its owner has kept private stays so. Only whether it is executable comes from git.
fn keep_permissions(old: &Path, new: &Path) -> Result<()> {
    let mode = |path: &Path| {
        path.symlink_metadata()
            .ok()
            .filter(fs::Metadata::is_file)
            .map(|found| found.permissions().mode())
    };
    if let Some((theirs, ours)) = mode(old).zip(mode(new)) {
        let executable = if ours & 0o100 == 0 { 0 } else { (theirs & 0o444) >> 2 };
        fs::set_permissions(new, fs::Permissions::from_mode(theirs & 0o666 | executable))?;
    }
    Ok(())
}

fn update_index(
    checkout: &Repository,
    tree: &Tree<'_>,
    kept: &[&PathBuf],
    removed: &[&PathBuf],
) -> Result<()> {
    let (mut index, mut wanted) = (checkout.index()?, git2::Index::new()?);
    index.read(true)?;
    wanted.read_tree(tree)?;
    for path in removed {
        index.remove_path(path)?;
    }
    for path in kept {
        let entry = wanted.get_path(path, 0).context("a kept path is in the tree")?;
        if let Some(old) = index.get_path(path, 0).filter(is_sparse) {
            index.add(&git2::IndexEntry { id: entry.id, mode: entry.mode, ..old })?;
            continue;
        }
        // Adding by path also records the file's times, without which scripts would see it as changed.
        let is_large = Pointer::in_blob(&checkout.odb()?, entry.id).is_some();
        let added =
            (!is_large && index.add_path(path).is_ok()).then(|| index.get_path(path, 0)).flatten();
        if added.is_none_or(|added| (added.id, added.mode) != (entry.id, entry.mode)) {
            index.add(&entry)?;
        }
    }
    locks::taking(checkout, &checkout.path().join("index.lock"), || index.write())
}

/// What would be overwritten, yet is in neither commit. Matching the new one means that an
/// earlier attempt got that far.
fn in_the_way(
    checkout: &Repository,
    root: &Path,
    [old, new]: [&Tree<'_>; 2],
    changed: &BTreeSet<PathBuf>,
) -> Result<BTreeSet<PathBuf>> {
    // No paths at all would mean every path.
    if changed.is_empty() {
        return Ok(BTreeSet::new());
    }
    let is_no_folder =
        |path: &&Path| root.join(path).symlink_metadata().is_ok_and(|found| !found.is_dir());
    let folders: BTreeSet<_> = changed.iter().flat_map(|path| path.ancestors().skip(1)).collect();
    let watched: Vec<_> = changed
        .iter()
        .map(PathBuf::as_path)
        .chain(folders.into_iter().filter(is_no_folder))
        .collect();
    let differing = |tree: &Tree<'_>| -> Result<[BTreeSet<PathBuf>; 2]> {
        let mut options = DiffOptions::new();
        options.disable_pathspec_match(true).ignore_submodules(true);
        options
            .include_untracked(true)
            .recurse_untracked_dirs(true)
            .include_ignored(true)
            .recurse_ignored_dirs(true);
        for path in &watched {
            options.pathspec(path)?;
        }
        let files = checkout.diff_tree_to_workdir(Some(tree), Some(&mut options))?;
        let staged = checkout.diff_tree_to_index(Some(tree), None, Some(&mut options))?;
        // libgit2 compares a large file's content with its pointer.
        let is_as_committed = |path: &Path| {
            let pointer = Pointer::in_blob(&checkout.odb().ok()?, tree.get_path(path).ok()?.id())?;
            let file = root.join(path).is_file().then(|| fs::File::open(root.join(path)))?.ok()?;
            Some(Pointer::of(file, std::io::sink()).ok()? == pointer)
        };
        let mut files = paths(&files);
        files.retain(|path| is_as_committed(path) != Some(true));
        Ok([files, paths(&staged)])
    };
    let (from_old, from_new) = (differing(old)?, differing(new)?);
    Ok(from_old.iter().zip(&from_new).flat_map(|(old, new)| old & new).collect())
}

fn paths(diff: &Diff<'_>) -> BTreeSet<PathBuf> {
    diff.deltas().filter_map(|delta| delta.new_file().path().map(Path::to_owned)).collect()
}
