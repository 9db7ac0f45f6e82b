//! The default container image, with the usual toolchains and every agent at its tested version.

use std::process::Stdio;

use anyhow::Result;
use tokio::process::Command;

use crate::clip;
use crate::config::Config;
use crate::egress;
use crate::runner::{self, DEFAULT_IMAGE, Scratch};

/// The start of its id.
pub async fn installed(config: &Config) -> Option<String> {
    let mut inspect = Command::new(runner::engine(config).ok()?);
    let output = inspect
        .args(["image", "inspect", "--format", "{{.Id}}", DEFAULT_IMAGE])
        .output()
        .await
        .ok()?;
    let id = String::from_utf8(output.stdout).ok().filter(|_| output.status.success())?;
    Some(id.trim_start_matches("sha256:").get(..12)?.to_owned())
}

pub async fn build(config: &Config) -> Result<()> {
    let context = Scratch::new(&config.data);
    let mut script = "set -e\n".to_owned();
    for (executor, package) in super::packages() {
        script += &super::install_command(executor, package, &package.tested)?;
    }
    std::fs::create_dir_all(context.path())?;
    std::fs::write(context.path().join("agents.sh"), script)?;
    let certificates = tokio::task::spawn_blocking(egress::host_certificates).await?;
    std::fs::write(context.path().join("host.pem"), certificates)?;
    std::fs::write(context.path().join("Dockerfile"), include_str!("Containerfile"))?;
    let mut build = Command::new(runner::engine(config)?);
    // The host's network has its proxy.
    build.args(["build", "--network=host", "--tag", DEFAULT_IMAGE]).arg(context.path());
    let output = build.stdin(Stdio::null()).kill_on_drop(true).output().await?;
    if !output.status.success() {
        refuse!(
            Unavailable,
            "component-failed",
            said = clip::tail(&String::from_utf8_lossy(&output.stderr), 1500)
        );
    }
    Ok(())
}
