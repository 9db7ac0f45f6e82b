//! A real repository for unit tests.

use std::fs;
use std::process::Command;

use super::{Change, Source};
use crate::workflow::CommitId;

pub struct Sample {
    pub source: Source,
    _folder: tempfile::TempDir,
}

impl Sample {
    /// One commit on `main`, which is checked out.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let source = Source {
            repo: folder.path().join("repo"),
            branch: "main".into(),
            mirror: folder.path().join("mirror"),
            upstream: None,
        };
        let sample = Self { source, _folder: folder };
        fs::create_dir(&sample.source.repo).unwrap();
        sample.git("init --initial-branch=main");
        sample.commit(files);
        sample
    }

    pub fn write(&self, files: &[(&str, &str)]) {
        for (path, text) in files {
            let path = self.source.repo.join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.source.repo.join(path)).unwrap()
    }

    pub fn commit(&self, files: &[(&str, &str)]) {
        self.write(files);
        self.git("add --all");
        self.git("commit --message=Change");
    }

    pub fn git(&self, arguments: &str) -> String {
        let mut git = Command::new("git");
        git.current_dir(&self.source.repo).env("GIT_CONFIG_GLOBAL", "/dev/null");
        let output = git
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
            .args(arguments.split(' '))
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "git {arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// A job's commit on the current tip, as (base, head). Empty text removes a file.
    pub fn work(&self, files: &[(&str, &str)]) -> (CommitId, CommitId) {
        let change = |(path, text): &(&str, &str)| Change {
            is_large: false,
            path: path.as_bytes().into(),
            mode: if text.is_empty() { 0 } else { 0o100_644 },
            content: text.as_bytes().into(),
        };
        let base = self.source.refresh().unwrap();
        let head = self
            .source
            .commit(&base, &files.iter().map(change).collect::<Vec<_>>(), "agent", "Work")
            .unwrap();
        (base, head)
    }
}
