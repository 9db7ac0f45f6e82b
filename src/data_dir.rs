//! Where things are inside `data_dir`.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

#[derive(Clone, Debug)]
pub struct DataDir(PathBuf);

/// Keeps every other process out of the folder until it is dropped.
pub struct Lock {
    _file: File,
}

impl DataDir {
    pub fn new(root: PathBuf) -> Self {
        Self(root)
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("nodgate.db")
    }

    pub fn key(&self, name: &str) -> PathBuf {
        self.0.join("keys").join(name)
    }

    pub fn audit_head(&self) -> PathBuf {
        self.0.join("audit.head")
    }

    pub fn control_socket(&self) -> PathBuf {
        self.0.join("control.sock")
    }

    /// Holds a project's package downloads.
    pub fn cache(&self, project: &str) -> PathBuf {
        self.0.join("caches").join(project)
    }

    /// Holds the agents that were installed on request.
    pub fn components(&self) -> PathBuf {
        self.0.join("components")
    }

    /// The home folder of a subscription account.
    pub fn login(&self, name: &str) -> PathBuf {
        self.0.join("logins").join(name.to_lowercase())
    }

    /// The repository of a project that was added by its URL.
    pub fn clone_of(&self, project: &str) -> PathBuf {
        self.0.join("clones").join(format!("{project}.git"))
    }

    pub fn mirror(&self, project: &str) -> PathBuf {
        self.0.join("mirrors").join(format!("{project}.git"))
    }

    /// Holds one folder for each unfinished job, named by its number.
    pub fn workspaces(&self) -> PathBuf {
        self.0.join("jobs")
    }

    /// Holds checkouts that last for one run, and files that last until the next start.
    pub fn scratch(&self) -> PathBuf {
        self.0.join("scratch")
    }

    /// The sandbox's own `/etc`, and its runner.
    pub fn sandbox(&self) -> PathBuf {
        self.0.join("sandbox")
    }

    pub fn create(&self) -> std::io::Result<()> {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(self.0.join("keys"))?;
        // Whoever can reach the control socket is the owner.
        fs::set_permissions(&self.0, Permissions::from_mode(0o700))
    }

    /// Creates the folder if need be, and locks it. `None` when another process has it.
    pub fn lock(&self) -> Result<Option<Lock>> {
        let file =
            self.create().and_then(|()| File::create(self.0.join("lock"))).with_context(|| {
                format!("cannot use {}; set data_dir to a folder that you own", self.0.display())
            })?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Lock { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }
}

/// Replaces a file in one step, readable by its owner alone.
pub fn write_private(path: &Path, content: &[u8]) -> Result<()> {
    let folder = path.parent().context("a file has a folder")?;
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
