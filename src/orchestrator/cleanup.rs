//! Removes workspaces that no job needs any more. Branches stay.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::app::App;
use crate::data_dir::DataDir;
use crate::ids::JobId;
use crate::store::Topic;
use crate::{jobs, secrets, workers};

/// A folder for one run. It goes when this is dropped.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new(data: &DataDir) -> Self {
        Self(data.scratch().join(secrets::handle()))
    }

    pub fn path(&self) -> PathBuf {
        self.0.clone()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let path = self.path();
        tokio::task::spawn_blocking(move || remove(&path));
    }
}

/// For what a crash left behind. Call it before any run starts.
pub async fn clear_scratch(app: &App) {
    let scratch = app.config.data.scratch();
    let _ = tokio::task::spawn_blocking(move || remove(&scratch)).await;
}

pub async fn remove_workspaces(app: &App) {
    let mut endings = app.store.wakeups(Topic::JobEnded);
    loop {
        if let Err(error) = sweep(app).await {
            workers::pause("removing workspaces", &error).await;
        }
        endings.next().await;
    }
}

async fn sweep(app: &App) -> Result<()> {
    let root = app.config.data.workspaces();
    let folders = fs::read_dir(&root).into_iter().flatten().flatten();
    let ids: Vec<JobId> =
        folders.filter_map(|folder| folder.file_name().to_str()?.parse().ok()).collect();
    let ended = jobs::ended(&mut *app.store.read().await?, &ids).await?;
    Ok(tokio::task::spawn_blocking(move || {
        ended.iter().for_each(|id| remove(&root.join(id.to_string())))
    })
    .await?)
}

/// What cannot be removed now is tried again at the next sweep or start.
fn remove(path: &Path) {
    if fs::remove_dir_all(path)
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
