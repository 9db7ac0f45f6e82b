//! Takes git's lock files in the user's repository so that a crash leaves none for good.
//!
//! A note is written just before the lock is taken, and removed after. A lock file that is as
//! old as a note left behind is ours. Any other belongs to a git command, and is left alone.

use std::fmt::Display;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use git2::Repository;

use crate::secrets;

const SAME_AGE: Duration = Duration::from_secs(1);

pub fn taking<T>(
    repo: &Repository,
    lock: &Path,
    write: impl FnOnce() -> Result<T, git2::Error>,
) -> Result<T> {
    let note = repo
        .commondir()
        .join(format!("nodgate-locking-{}", &secrets::digest(&lock.to_string_lossy())[..16]));
    let made = |path: &Path| fs::metadata(path).ok()?.modified().ok();
    let gap = made(&note).and_then(|noted| made(lock)?.duration_since(noted).ok());
    if gap.is_some_and(|gap| gap < SAME_AGE) {
        fs::remove_file(lock)?;
    }
    fs::write(&note, "")?;
    let written = write();
    let _ = fs::remove_file(note);
    written.map_err(|error| anyhow::anyhow!("{}", error.message()))
}

pub fn unwritable(error: impl Display) -> anyhow::Error {
    refusal!(Conflict, "repo-unwritable", cause = format!("{error:#}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::testing::Sample;

    #[test]
    fn only_a_lock_that_a_crash_left_is_cleared() {
        let sample = Sample::with(&[("a", "1")]);
        let (base, head) = sample.work(&[("a", "2")]);
        let repo = sample.source.open_repo().unwrap();
        let lock = repo.commondir().join("refs/heads/main.lock");

        fs::write(&lock, "").unwrap();
        assert!(sample.source.land(&base, &head).unwrap_err().to_string().contains("main.lock"));
        fs::remove_file(&lock).unwrap();

        let crash = || -> Result<(), git2::Error> {
            fs::write(&lock, "").unwrap();
            std::panic::resume_unwind(Box::new(()))
        };
        assert!(
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| taking(&repo, &lock, crash)))
                .is_err()
        );
        sample.source.land(&base, &head).unwrap();
        assert_eq!(
            (sample.git("rev-parse main").trim(), sample.git("status --porcelain").as_str()),
            (head.0.as_str(), "")
        );
    }
}
