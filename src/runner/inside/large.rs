//! Git LFS in the workspace, with no need for git-lfs or its server.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::Result;
use git2::{AttrCheckFlags, Index, IndexEntry, IndexTime, Oid, Repository};

use super::checkout::path_of;
use super::uplink::Reporter;
use crate::jobs::transcript::Kind;
use crate::repo::large::{self, MAX_POINTER, Pointer};
use crate::runner::protocol::{MIRROR, RUNNER};

const OWN_STORE: &str = "/workspace/.git";

fn is_used() -> bool {
    large::is_used(MIRROR.as_ref())
}

/// For the git that the agent runs.
pub fn config() -> String {
    match is_used() {
        true => format!(
            "[filter \"lfs\"]\nclean = {RUNNER} runner clean\nsmudge = {RUNNER} runner smudge\n"
        ),
        false => String::new(),
    }
}

/// Whether `path` is a file whose content belongs in LFS.
pub fn holds(repository: &Repository, path: &Path) -> bool {
    is_used()
        && repository.get_attr(path, "filter", AttrCheckFlags::default()) == Ok(Some("lfs"))
        && path.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() > 0)
        && Pointer::in_file(path).is_none()
}

/// Puts each large file's content in the place of its pointer.
pub fn fill_in(repository: &Repository, reporter: &Reporter) -> Result<()> {
    if !is_used() {
        return Ok(());
    }
    let mut index = repository.index()?;
    for entry in
        index.iter().filter(|entry| entry.file_size as usize <= MAX_POINTER).collect::<Vec<_>>()
    {
        let path = path_of(&entry);
        let Some(pointer) = Pointer::in_file(path) else { continue };
        if pointer.fill_in(MIRROR.as_ref(), path)? {
            index.add(&entry_for(path, entry.id)?)?;
        } else {
            reporter
                .write(Kind::Notice, prompt!("large_file_absent", path = path.to_string_lossy()));
        }
    }
    Ok(index.write()?)
}

pub fn stage(repository: &Repository, index: &mut Index, path: &Path) -> Result<()> {
    let pointer = Pointer::of(File::open(path)?, io::sink())?;
    Ok(index.add(&entry_for(path, repository.blob(pointer.to_string().as_bytes())?)?)?)
}

/// The pointer's id with the real file's times and size, as git itself would record them.
fn entry_for(path: &Path, id: Oid) -> Result<IndexEntry> {
    let file = path.metadata()?;
    Ok(IndexEntry {
        ctime: IndexTime::new(file.ctime() as i32, file.ctime_nsec() as u32),
        mtime: IndexTime::new(file.mtime() as i32, file.mtime_nsec() as u32),
        dev: file.dev() as u32,
        ino: file.ino() as u32,
        mode: if file.mode() & 0o100 == 0 { 0o100_644 } else { 0o100_755 },
        uid: file.uid(),
        gid: file.gid(),
        file_size: file.len() as u32,
        id,
        flags: 0,
        flags_extended: 0,
        path: path.as_os_str().as_bytes().to_vec(),
    })
}

/// The filter, in the direction `clean` or `smudge`.
pub fn filter(is_smudging: bool) -> Result<()> {
    let (mut start, mut out) = (Vec::new(), io::stdout().lock());
    io::stdin().take(MAX_POINTER as u64 + 1).read_to_end(&mut start)?;
    let (pointer, mut whole) = (Pointer::parse(&start), start.chain(io::stdin()));
    let content = |pointer: &Pointer| {
        [MIRROR, OWN_STORE].iter().find_map(|git| fs::File::open(pointer.place(git.as_ref())).ok())
    };
    match pointer.as_ref().filter(|_| is_smudging).and_then(content) {
        Some(mut content) => _ = io::copy(&mut content, &mut out)?,
        None if is_smudging || pointer.is_some() || start.is_empty() => {
            _ = io::copy(&mut whole, &mut out)?
        }
        None => write!(out, "{}", Pointer::store(OWN_STORE.as_ref(), whole)?)?,
    }
    Ok(out.flush()?)
}
