//! Sets the workspace to a commit, with its submodules and large files.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use git2::build::CheckoutBuilder;
use git2::{
    FileMode, Index, IndexEntry, IndexEntryExtendedFlag, Oid, Repository, RepositoryOpenFlags,
    Status, StatusOptions,
};

use super::large;
use super::uplink::Reporter;
use crate::jobs::transcript::Kind;
use crate::lite::WORKSPACE;
use crate::runner::protocol::{Checkout, MIRROR};

pub const AGENTS_ADDRESS: &str = "nodgate@localhost";
/// What installs and test runs leave, in a repository that has forgotten to ignore it. A
/// pattern is left out where the repository has that name at its top.
const BYPRODUCTS: [&str; 6] =
    ["node_modules", ".venv", "__pycache__", ".pytest_cache", "*.egg-info", ".pnpm-store"];

pub fn open(root: &Path) -> Result<Repository> {
    Ok(Repository::open_ext(root, RepositoryOpenFlags::NO_SEARCH, [""; 0])?)
}

pub fn path_of(entry: &IndexEntry) -> &Path {
    Path::new(OsStr::from_bytes(&entry.path))
}

impl Checkout {
    pub(super) fn hides(&self, path: &Path) -> bool {
        self.hidden.iter().any(|name| path.starts_with(name))
    }
}

/// Ignored files stay, so that a rework does not build from nothing.
pub fn prepare(wanted: &Checkout, reporter: &Reporter) -> Result<()> {
    let repository =
        set_to(WORKSPACE.as_ref(), wanted.commit.0.parse()?, Some(&wanted.branch), reporter)?;
    large::fill_in(&repository, reporter)?;
    let present: Vec<_> =
        wanted.hidden.iter().filter(|name| Path::new(name).symlink_metadata().is_ok()).collect();
    if !present.is_empty() {
        present.iter().for_each(|name| crate::runner::remove(name.as_ref()));
        // Or git would show the agent that they are gone.
        let mut index = repository.index()?;
        for entry in index.iter().filter(|entry| wanted.hides(path_of(entry))).collect::<Vec<_>>() {
            index.add(&IndexEntry {
                flags_extended: IndexEntryExtendedFlag::SKIP_WORKTREE.bits(),
                ..entry
            })?;
        }
        index.write()?;
    }
    Ok(())
}

fn set_to(
    root: &Path,
    commit: Oid,
    branch: Option<&str>,
    reporter: &Reporter,
) -> Result<Repository> {
    let repository = renew(root, commit, branch)?;
    repository.checkout_head(Some(CheckoutBuilder::new().force().remove_untracked(true)))?;
    for (path, pinned) in submodules(&repository)? {
        if repository.find_commit(pinned).is_ok() {
            set_to(&root.join(path), pinned, None, reporter)?;
        } else {
            reporter
                .write(Kind::Notice, prompt!("submodule_absent", path = path.to_string_lossy()));
        }
    }
    Ok(repository)
}

/// Each one's path, and the commit that the index has for it.
pub fn submodules(repository: &Repository) -> Result<Vec<(PathBuf, Oid)>> {
    if !repository.workdir().is_some_and(|root| root.join(".gitmodules").exists()) {
        return Ok(Vec::new());
    }
    let index = repository.index()?;
    let links = index.iter().filter(|entry| entry.mode == u32::from(FileMode::Commit));
    Ok(links.map(|entry| (path_of(&entry).to_owned(), entry.id)).collect())
}

/// Replaces `.git`, with whatever hooks, locks and settings an earlier run left in it. Only the
/// index is carried over, because it spares reading every file again.
pub fn renew(root: &Path, commit: Oid, branch: Option<&str>) -> Result<Repository> {
    let (git, kept) = (root.join(".git"), root.join(".git-index"));
    let is_plain = |index: Index| index.iter().all(|entry| entry.flags_extended == 0);
    let has_index = Index::open(&git.join("index")).is_ok_and(is_plain)
        && fs::rename(git.join("index"), &kept).is_ok();
    crate::runner::remove(&git);
    let config = format!(
        "[core]\nexcludesFile = {MIRROR}/info/exclude\nrepositoryformatversion = 0\nfilemode = true\n\
         [user]\nname = agent\nemail = {AGENTS_ADDRESS}\n{}",
        large::config()
    );
    let reference = format!("refs/heads/{}", branch.unwrap_or("pinned"));
    for (path, content) in [
        ("objects/info/alternates", format!("{MIRROR}/objects\n")),
        ("HEAD", format!("ref: {reference}\n")),
        ("config", config),
        (&reference, format!("{commit}\n")),
    ] {
        let path = git.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        fs::write(path, content)?;
    }
    if has_index {
        fs::rename(kept, git.join("index"))?;
    }
    // Without it, `git log` would look for history that a shallow clone never had.
    let _ = fs::copy(Path::new(MIRROR).join("shallow"), git.join("shallow"));

    let repository = open(root)?;
    let tree = repository.find_commit(commit)?.tree()?;
    if has_index {
        let mut index = repository.index()?;
        index.read_tree(&tree)?;
        index.write()?;
    }
    let byproducts = BYPRODUCTS.into_iter().filter(|name| tree.get_name(name).is_none());
    let built = (tree.get_name("Cargo.toml").is_some() && tree.get_name("target").is_none())
        .then_some("/target");
    exclude(&git, byproducts.chain(built).map(|pattern| format!("{pattern}/")))?;
    drop(tree);
    Ok(repository)
}

/// What the set-up has made is not the agent's work.
pub fn ignore_untracked() -> Result<()> {
    let repository = open(WORKSPACE.as_ref())?;
    let statuses = repository.statuses(Some(
        StatusOptions::new()
            .include_untracked(true)
            .recurse_untracked_dirs(true)
            .exclude_submodules(true),
    ))?;
    let made = statuses.iter().filter(|entry| entry.status() == Status::WT_NEW);
    let literal = |path: &str| {
        path.chars()
            .flat_map(|c| "*?[\\ ".contains(c).then_some('\\').into_iter().chain([c]))
            .collect::<String>()
    };
    exclude(
        repository.path(),
        made.filter_map(|entry| Some(format!("/{}", literal(entry.path().ok()?)))),
    )
}

fn exclude(git: &Path, patterns: impl Iterator<Item = String>) -> Result<()> {
    fs::create_dir_all(git.join("info"))?;
    let mut file = fs::File::options().create(true).append(true).open(git.join("info/exclude"))?;
    Ok(file.write_all(patterns.map(|pattern| pattern + "\n").collect::<String>().as_bytes())?)
}
