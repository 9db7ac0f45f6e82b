//! Git LFS: its pointers, and the moving of their content between a repository and its mirror.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use git2::{Odb, Oid, Repository};
use sha2::{Digest, Sha256};

use super::Source;

pub const MAX_POINTER: usize = 200;
const VERSION: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:";
/// The last commit whose large files were all brought over.
const PROVIDED: &str = "refs/heads/large-files";

#[derive(Debug, PartialEq, Eq)]
pub struct Pointer {
    hash: String,
    size: u64,
}

/// For the git folder `git`.
pub fn is_used(git: &Path) -> bool {
    git.join("lfs").is_dir()
}

impl Pointer {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let (hash, size) =
            str::from_utf8(bytes).ok()?.strip_prefix(VERSION)?.split_once("\nsize ")?;
        let is_hash = hash.len() == 64 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash.then_some(Self { hash: hash.to_owned(), size: size.trim_end().parse().ok()? })
    }

    pub fn in_file(path: &Path) -> Option<Self> {
        path.symlink_metadata()
            .ok()
            .filter(|found| found.is_file() && found.len() <= MAX_POINTER as u64)?;
        Self::parse(&fs::read(path).ok()?)
    }

    pub fn in_blob(objects: &Odb<'_>, id: Oid) -> Option<Self> {
        objects.read_header(id).ok().filter(|(size, _)| *size <= MAX_POINTER)?;
        Self::parse(objects.read(id).ok()?.data())
    }

    pub fn of(mut content: impl Read, mut copy: impl Write) -> io::Result<Self> {
        let (mut hash, mut size, mut buffer) = (Sha256::new(), 0, vec![0; 1 << 16]);
        while let count @ 1.. = content.read(&mut buffer)? {
            hash.update(&buffer[..count]);
            copy.write_all(&buffer[..count])?;
            size += count as u64;
        }
        Ok(Self { hash: hex::encode(hash.finalize()), size })
    }

    pub fn store(git: &Path, content: impl Read) -> Result<Self> {
        fs::create_dir_all(git.join("lfs"))?;
        let mut file = tempfile::NamedTempFile::new_in(git.join("lfs"))?;
        let pointer = Self::of(content, &mut file)?;
        let place = pointer.place(git);
        fs::create_dir_all(place.parent().unwrap_or(git))?;
        file.persist(place)?;
        Ok(pointer)
    }

    pub fn place(&self, git: &Path) -> PathBuf {
        git.join("lfs/objects").join(&self.hash[..2]).join(&self.hash[2..4]).join(&self.hash)
    }

    /// Writes the content over the pointer at `path`. `false` if `git` lacks it.
    pub fn fill_in(&self, git: &Path, path: &Path) -> Result<bool> {
        let Ok(mut content) = File::open(self.place(git)) else { return Ok(false) };
        io::copy(&mut content, &mut File::create(path)?)?;
        Ok(true)
    }

    /// `false` if neither has it.
    pub(super) fn carry(&self, from: &Path, to: &Path) -> Result<bool> {
        let (source, target) = (self.place(from), self.place(to));
        if !target.exists() && source.exists() {
            fs::create_dir_all(target.parent().unwrap_or(to))?;
            if fs::hard_link(&source, &target).is_err() {
                Self::store(to, File::open(source)?)?;
            }
        }
        Ok(target.exists())
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{VERSION}{}\nsize {}\n", self.hash, self.size)
    }
}

impl Source {
    /// Only those of `commit`, so that other branches' stay out of sight.
    pub(super) fn provide_large_files(
        &self,
        repo: &Repository,
        mirror: &Repository,
        commit: Oid,
    ) -> Result<()> {
        if !is_used(repo.commondir()) {
            return Ok(());
        }
        fs::create_dir_all(self.mirror.join("lfs"))?;
        let before = mirror.find_reference(PROVIDED).and_then(|done| done.peel_to_tree()).ok();
        let diff = mirror.diff_tree_to_tree(
            before.as_ref(),
            Some(&mirror.find_commit(commit)?.tree()?),
            None,
        )?;
        let objects = mirror.odb()?;
        let pointers: Vec<_> = diff
            .deltas()
            .filter_map(|delta| Pointer::in_blob(&objects, delta.new_file().id()))
            .collect();
        let carry = || {
            pointers.iter().try_fold(true, |all, pointer| {
                anyhow::Ok(pointer.carry(repo.commondir(), &self.mirror)? && all)
            })
        };
        let fetch = || {
            super::mirror::git(repo.commondir(), &["lfs", "fetch", "origin", &commit.to_string()])
        };
        if carry()? || fetch().is_ok() && carry()? {
            mirror.reference(PROVIDED, commit, true, "")?;
        }
        Ok(())
    }
}
