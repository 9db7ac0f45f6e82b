//! Stands in for `linux` on other systems, where every run is in a container.

use std::process::ExitCode;

use anyhow::Result;

use super::Launch;
use super::running::Started;
use crate::config::Config;

pub struct Bubblewrap;

impl Bubblewrap {
    pub fn new(_: &Config) -> Result<Self> {
        Ok(Self)
    }

    pub fn remove_earlier_binaries(&self, _: &Config) {}

    pub async fn try_once(&self) -> Result<()> {
        Err(needs_linux())
    }

    pub fn start(&self, _: &mut Launch) -> Result<Started> {
        Err(needs_linux())
    }
}

pub fn runner_main(_: Option<&str>) -> Result<ExitCode> {
    Err(needs_linux())
}

pub fn usual_memory_mb() -> Option<u64> {
    None
}

fn needs_linux() -> anyhow::Error {
    refusal!(Unavailable, "sandbox-needs-linux")
}
