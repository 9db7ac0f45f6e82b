//! Sets the workspace to a commit, and afterwards finds what changed.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use git2::build::CheckoutBuilder;
use git2::{Delta, FileMode, Index, IndexAddOption, Repository, RepositoryOpenFlags};

use super::report;
use crate::lite::WORKSPACE;
use crate::runner::protocol::{MAX_CHANGED_BYTES, MAX_CHANGED_FILES, MIRROR, Report, Run};

const CONFIG: &str = "repositoryformatversion = 0\nfilemode = true\n\
                      [user]\nname = agent\nemail = nodgate@localhost\n";

fn git(path: impl AsRef<OsStr>) -> PathBuf {
    Path::new(WORKSPACE).join(".git").join(path.as_ref())
}

fn open() -> Result<Repository> {
    Ok(Repository::open_ext(WORKSPACE, RepositoryOpenFlags::NO_SEARCH, [""; 0])?)
}

/// Ignored files stay, so that a rework does not build from nothing.
pub fn prepare(run: &Run) -> Result<()> {
    let repository = renew(run)?;
    Ok(repository.checkout_head(Some(CheckoutBuilder::new().force().remove_untracked(true)))?)
}

/// Replaces `.git`, with whatever hooks, locks and settings an earlier run left in it. Only the
/// index is carried over, because it spares reading every file again.
fn renew(run: &Run) -> Result<Repository> {
    let kept = Path::new(WORKSPACE).join(".git-index");
    let has_index = Index::open(&git("index")).is_ok() && fs::rename(git("index"), &kept).is_ok();
    let _ =
        fs::remove_dir_all(git("")).or_else(|_| fs::remove_file(Path::new(WORKSPACE).join(".git")));
    let branch = format!("refs/heads/{}", run.branch);
    for (path, content) in [
        ("objects/info/alternates", format!("{MIRROR}/objects\n")),
        ("HEAD", format!("ref: {branch}\n")),
        ("config", format!("[core]\nexcludesFile = {MIRROR}/info/exclude\n{CONFIG}")),
        (&branch, format!("{}\n", run.commit)),
    ] {
        let path = git(path);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        fs::write(path, content)?;
    }
    if has_index {
        fs::rename(kept, git("index"))?;
    }
    // Without it, `git log` would look for history that a shallow clone never had.
    let _ = fs::copy(Path::new(MIRROR).join("shallow"), git("shallow"));

    let repository = open()?;
    if has_index {
        let mut index = repository.index()?;
        index.read_tree(&repository.head()?.peel_to_tree()?)?;
        index.write()?;
    }
    Ok(repository)
}

/// Reports how the files differ from the run's commit, whatever the agent has committed meanwhile.
pub fn report_changes(run: &Run) -> Result<()> {
    let commit = run.commit.0.parse()?;
    let is_usable =
        |repository: &Repository| repository.find_commit(commit).is_ok() && git("index").exists();
    let repository = open().ok().filter(is_usable).map_or_else(|| renew(run), Ok)?;
    let (mut index, tree) = (repository.index()?, repository.find_commit(commit)?.tree()?);
    if index.is_empty() {
        index.read_tree(&tree)?;
    }
    stage_everything(&mut index)?;

    let diff = repository.diff_tree_to_index(Some(&tree), Some(&index), None)?;
    let mut reports = Vec::new();
    for delta in diff.deltas() {
        let file = delta.new_file();
        let size = match (delta.status(), file.mode()) {
            (Delta::Deleted, _) | (_, FileMode::Commit) => 0,
            _ => repository.odb()?.read_header(file.id())?.0,
        };
        reports.push((delta.status(), file, size));
    }
    // Checked before anything is sent, so that a run's work arrives whole or not at all.
    check_size(
        reports.len(),
        reports.iter().map(|(_, file, size)| size + file.path_bytes().map_or(0, <[u8]>::len)).sum(),
    )?;
    for (status, file, _) in reports {
        let (mode, content) = match (status, file.mode()) {
            (Delta::Deleted, _) => (0, Vec::new()),
            (_, FileMode::Commit) => (FileMode::Commit.into(), file.id().to_string().into_bytes()),
            (_, mode) => (mode.into(), repository.find_blob(file.id())?.content().to_vec()),
        };
        report(
            &Report::Changed {
                path: file.path_bytes().unwrap_or_default().to_vec(),
                mode,
                size: content.len(),
            },
            &content,
        )?;
    }
    Ok(())
}

fn stage_everything(index: &mut Index) -> Result<()> {
    let (mut files, mut bytes) = (0, 0);
    loop {
        let mut nested = Vec::new();
        let mut filter = |path: &Path, _: &[u8]| {
            let path = Path::new(WORKSPACE).join(path);
            if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
                nested.push(path.join(".git"));
                return 1;
            }
            files += 1;
            bytes += path.symlink_metadata().map_or(0, |found| found.len() as usize);
            i32::from(check_size(files, bytes).is_err())
        };
        index.add_all(["*"], IndexAddOption::DEFAULT, Some(&mut filter))?;
        check_size(files, bytes)?;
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
