//! Runs in a container, under Podman or Docker. Like the local sandbox it has no network of its own.

use std::path::PathBuf;
use std::process::Stdio;

use anyhow::Result;
use rustix::process::{Resource, getgid, getrlimit, getuid};
use tokio::process::Command;

use super::environment::Mount;
use super::protocol::{HOME, PICTURES, RUNNER};
use super::running::Started;
use super::{Launch, linux};
use crate::config::Config;
use crate::{clip, secrets};

/// What `nodgate components install image` builds.
pub const DEFAULT_IMAGE: &str = "localhost/nodgate-agents";
const ISOLATION: &str = "run --rm --interactive --init --network none --hostname sandbox --cap-drop ALL \
                         --security-opt no-new-privileges --security-opt label=disable --log-driver none";

pub fn engine(config: &Config) -> Result<PathBuf> {
    let found = match &config.jobs.container_engine {
        Some(program) => which::which(program),
        None => which::which("podman").or_else(|_| which::which("docker")),
    };
    found.map_err(|_| refusal!(Unavailable, "container-no-engine"))
}

/// A static build, since the image's C library may be any or none.
fn runner(config: &Config) -> Result<PathBuf> {
    let beside = std::env::current_exe()?.with_file_name("nodgate-runner");
    let path = config.jobs.runner.clone().unwrap_or(beside);
    if !path.is_file() {
        refuse!(Unavailable, "container-no-runner", path = &path.display());
    }
    Ok(path)
}

pub async fn try_once(config: &Config) -> Result<()> {
    runner(config)?;
    let output = Command::new(engine(config)?).arg("ps").stdin(Stdio::null()).output().await?;
    if !output.status.success() {
        refuse!(
            Unavailable,
            "container-broken",
            said = clip::line(&String::from_utf8_lossy(&output.stderr), 300)
        );
    }
    Ok(())
}

pub(super) fn start(config: &Config, launch: &Launch) -> Result<Started> {
    let (engine, name) = (engine(config)?, format!("nodgate-{}", secrets::handle()));
    let mut command = Command::new(&engine);
    command.args(ISOLATION.split_whitespace()).args(["--name", &name, "--entrypoint", RUNNER]);
    // As ourselves, so that we can remove what the run leaves.
    command.arg(format!("--user={}:{}", getuid().as_raw(), getgid().as_raw()));
    if engine.ends_with("podman") {
        // It would pass on the host's proxy, with its password.
        command.arg("--http-proxy=false").args((!getuid().is_root()).then_some("--userns=keep-id"));
        // Its own defaults fail where they are above ours.
        for (name, resource, most) in
            [("nofile", Resource::Nofile, 1 << 20), ("nproc", Resource::Nproc, 1 << 15)]
        {
            command.arg(format!(
                "--ulimit={name}={}",
                getrlimit(resource).maximum.unwrap_or(most).min(most)
            ));
        }
    } else {
        // Docker adds those of its client's settings to any that are not set.
        let proxies = ["HTTP", "HTTPS", "FTP", "ALL"].map(|kind| format!("--env={kind}_PROXY="));
        command.args(proxies.iter().map(|option| option.to_lowercase())).args(&proxies);
    }
    command.arg(format!("--pids-limit={}", config.jobs.max_processes));
    let memory = config.jobs.max_memory_mb.map(u64::from).or_else(linux::usual_memory_mb);
    command.args(memory.map(|megabytes| format!("--memory={megabytes}m")));
    command.args([HOME, PICTURES, "/tmp"].map(|folder| format!("--tmpfs={folder}:exec,mode=1777")));
    for mount in launch.mounts.iter().chain([&Mount::readable(runner(config)?, RUNNER)]) {
        command.arg(format!("--volume={mount}"));
    }
    command.args(launch.image.is_none().then_some("--pull=never"));
    command.arg(launch.image.as_deref().unwrap_or(DEFAULT_IMAGE)).arg("runner");
    // In a group of its own, or a Ctrl-C meant for the service would fail the run first.
    let child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .process_group(0)
        .spawn()?;
    let _guard: Option<Box<dyn Send>> = Some(Box::new(Removal { engine, name }));
    Ok(Started { child, excess: Box::pin(std::future::pending()), diagnose, _guard })
}

fn diagnose(said: &str) -> Option<anyhow::Error> {
    match said {
        "" => None,
        _ if said.contains(DEFAULT_IMAGE) => Some(refusal!(Unavailable, "container-no-image")),
        _ => Some(refusal!(Unavailable, "container-broken", said = said)),
    }
}

/// A runner ends when its pipe closes, even if we crash. This is for one that an agent has frozen.
struct Removal {
    engine: PathBuf,
    name: String,
}

impl Drop for Removal {
    fn drop(&mut self) {
        let mut kill = Command::new(&self.engine);
        let _ = kill
            .args(["kill", &self.name])
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
    }
}
