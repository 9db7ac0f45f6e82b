//! The run's home folder, which starts empty.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;

use super::uplink::Reporter;
use crate::data_dir::write_private;
use crate::runner::protocol::{CACHE, Files, HOME, Live};

/// Cargo keeps its downloads and their locks beside its settings, which must not outlast the run.
const CARGO_CACHE: [&str; 2] = ["registry", "git"];
const CARGO_LOCKS: [&str; 2] = [".package-cache", ".package-cache-mutate"];

pub fn furnish(files: &Files) -> Result<()> {
    write(files)?;
    if Path::new(CACHE).exists() {
        let (own, shared) = (Path::new(HOME).join(".cargo"), Path::new(CACHE).join("cargo"));
        fs::create_dir_all(&own)?;
        // An earlier run may have spoiled these, which is cargo's to report.
        CARGO_CACHE.iter().for_each(|name| drop(fs::create_dir_all(shared.join(name))));
        for name in CARGO_CACHE.iter().chain(&CARGO_LOCKS) {
            std::os::unix::fs::symlink(shared.join(name), own.join(name))?;
        }
    }
    Ok(())
}

fn write(files: &Files) -> Result<()> {
    files.iter().try_for_each(|(path, content)| {
        write_private(&Path::new(HOME).join(path), content.as_bytes())
    })
}

/// The login's files as the service last knew them. A renewal ends the old token, so it must get back at once.
#[derive(Default)]
pub struct Login(Mutex<Files>);

impl Login {
    pub fn put(&self, files: Files) -> Result<()> {
        let mut known = self.0.lock();
        write(&files)?;
        *known = files;
        Ok(())
    }

    pub fn report_renewal(&self, reporter: &Reporter) {
        let mut known = self.0.lock();
        let read = |(path, old): &(String, String)| {
            (path.clone(), fs::read_to_string(Path::new(HOME).join(path)).unwrap_or(old.clone()))
        };
        let now: Files = known.iter().map(read).collect();
        if now != *known {
            reporter.tell(Live::Login(now.clone()));
            *known = now;
        }
    }

    pub async fn keep_reporting(&self, reporter: &Reporter) -> std::convert::Infallible {
        loop {
            tokio::time::sleep(Duration::from_millis(500)).await;
            self.report_renewal(reporter);
        }
    }
}
