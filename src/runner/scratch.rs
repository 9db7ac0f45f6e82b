//! Folders that runs have used, and their removal.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::data_dir::DataDir;
use crate::secrets;

/// A folder for one run. It goes when this is dropped.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new(data: &DataDir) -> Self {
        Self(data.scratch().join(secrets::handle()))
    }

    pub fn path(&self) -> PathBuf {
        self.0.clone()
    }

    /// Removes what a crash left behind, without holding up the start. Call it before any run.
    pub fn clear(data: &DataDir) {
        let left = fs::read_dir(data.scratch()).into_iter().flatten().flatten();
        left.for_each(|entry| drop(Self(entry.path())));
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let path = self.path();
        tokio::task::spawn_blocking(move || remove(&path));
    }
}

/// What cannot be removed now is tried again at the next sweep or start.
pub fn remove(path: &Path) {
    if fs::remove_file(path)
        .or_else(|_| fs::remove_dir_all(path))
        .is_err_and(|error| error.kind() == std::io::ErrorKind::PermissionDenied)
    {
        make_writable(path);
        let _ = fs::remove_dir_all(path);
    }
}

/// Some tools, such as Go's module cache, leave read-only folders. Links are not followed.
fn make_writable(root: &Path) {
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        let _ = fs::set_permissions(&folder, Permissions::from_mode(0o700));
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        folders.extend(
            entries
                .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
                .map(|entry| entry.path()),
        );
    }
}
