//! Sets the workspace to a commit, with its submodules and large files.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use git2::build::CheckoutBuilder;
use git2::{
    FileMode, Index, IndexEntry, IndexEntryExtendedFlag, Oid, Repository, RepositoryOpenFlags,
    TreeWalkMode, TreeWalkResult,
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

const MANY_FILES: usize = 500;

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
    if !check_out_in_parallel(&repository, root)? {
        repository.checkout_head(Some(CheckoutBuilder::new().force().remove_untracked(true)))?;
    }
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

/// For a first checkout of many files, git is over twice as fast. `false` if it was not used, or is absent.
fn check_out_in_parallel(repository: &Repository, root: &Path) -> Result<bool> {
    let mut files = 0;
    if root.read_dir()?.nth(1).is_none() {
        // The walk ends with an error once it has seen enough.
        let _ = repository.head()?.peel_to_tree()?.walk(TreeWalkMode::PreOrder, |_, _| {
            files += 1;
            if files < MANY_FILES { TreeWalkResult::Ok } else { TreeWalkResult::Abort }
        });
    }
    let arguments = "-c checkout.workers=0 -c filter.lfs.smudge= read-tree -u --reset HEAD";
    let git = || Command::new("git").args(arguments.split(' ')).current_dir(root).output();
    Ok(files >= MANY_FILES && git().is_ok_and(|output| output.status.success()))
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
    fs::create_dir(git.join("info"))?;
    fs::write(
        git.join("info/exclude"),
        byproducts.chain(built).map(|name| format!("{name}/\n")).collect::<String>(),
    )?;
    drop(tree);
    Ok(repository)
}
