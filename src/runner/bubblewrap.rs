//! The local sandbox. A run sees its workspace, the system's programs and the gateway: no
//! network, no other process, no home folder and none of the service's environment.

use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::Result;
use tokio::process::{Child, Command};
use tokio::sync::watch;

use super::Places;
use super::protocol::{ATTACHMENTS, GATEWAY_SOCKET, MIRROR, PICTURES, RUNNER};
use super::toolchains::Toolchains;
use crate::config::Config;
use crate::lite::WORKSPACE;
use crate::refusal::{self, RefusalKind};
use crate::text::Text;
use crate::{clip, data_dir::DataDir};

const HOME: &str = "/home/agent";
const SYSTEM: [&str; 6] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];
/// What programs need from `/etc`, by the start of its name. The rest may hold credentials.
const ETC: [&str; 6] = ["alternatives", "ld.so.cache", "java", "maven", "services", "protocols"];
const OWN_ETC: [(&str, &str); 3] = [
    ("passwd", "agent:x:1000:1000::/home/agent:/bin/sh\n"),
    ("group", "agent:x:1000:\n"),
    ("hosts", "127.0.0.1 localhost sandbox\n::1 localhost\n"),
];
const PINNED: &str = "runner-";
const RECHECK: Duration = Duration::from_secs(3);

pub struct Sandbox {
    /// The arguments that every run shares.
    policy: Vec<OsString>,
    environment: Vec<(&'static str, OsString)>,
    data: DataDir,
    /// `None` until the first trial has ended.
    trial: watch::Sender<Option<Result<(), Text>>>,
}

impl Sandbox {
    pub fn new(config: &Config) -> Result<Self> {
        let etc = config.data.sandbox_etc();
        std::fs::create_dir_all(&etc)?;
        for (name, content) in OWN_ETC {
            std::fs::write(etc.join(name), content)?;
        }
        let toolchains = Toolchains::of_this_host();
        let fixed = [
            ("HOME", HOME),
            ("USER", "agent"),
            ("LANG", "C.UTF-8"),
            ("TERM", "dumb"),
            ("NO_COLOR", "1"),
            ("CI", "true"),
            ("PYTHONDONTWRITEBYTECODE", "1"),
        ];
        let mut environment = Vec::from(fixed.map(|(name, value)| (name, value.into())));
        environment.extend(toolchains.variables);
        let policy = policy(config, &toolchains.folders, &pin_binary(&etc)?);
        Ok(Self { policy, environment, data: config.data.clone(), trial: watch::Sender::new(None) })
    }

    /// Tries the sandbox until it starts, so that a fix takes effect without a restart.
    pub async fn keep_trying(&self) {
        let earlier = std::fs::read_dir(self.data.sandbox_etc()).into_iter().flatten().flatten();
        for pinned in earlier
            .filter(|file| file.file_name().as_encoded_bytes().starts_with(PINNED.as_bytes()))
        {
            if !self.policy.contains(&pinned.path().into()) {
                let _ = std::fs::remove_file(pinned.path());
            }
        }
        loop {
            let outcome = self.try_once().await.map_err(|error| refusal::explain(&error));
            let before = self.trial.send_replace(Some(outcome.clone()));
            match outcome {
                Ok(()) => return,
                Err(fault) if before.is_none() => tracing::warn!("{fault}"),
                Err(_) => {}
            }
            tokio::time::sleep(RECHECK).await;
        }
    }

    pub async fn try_once(&self) -> Result<()> {
        let output = self.command()?.args([RUNNER, "--version"]).output().await?;
        if output.status.success() { Ok(()) } else { Err(diagnose(&output.stderr)) }
    }

    /// Refuses, with the cause and the fix, if no job could run.
    pub async fn require(&self) -> Result<()> {
        let trial = self.trial.subscribe().wait_for(Option::is_some).await?.clone();
        trial.unwrap_or(Ok(())).map_err(|text| RefusalKind::Unavailable.with(text))
    }

    /// Call this on a runtime thread: the sandbox dies with the thread that started it.
    pub(super) fn spawn(&self, places: &Places<'_>, with_gateway: bool) -> Result<Child> {
        std::fs::create_dir_all(places.workspace)?;
        let mut command = self.command()?;
        command
            .arg("--bind")
            .arg(places.workspace)
            .arg(WORKSPACE)
            .arg("--ro-bind")
            .arg(places.mirror)
            .arg(MIRROR);
        if let Some(attachments) = places.attachments {
            command.arg("--ro-bind").arg(attachments).arg(ATTACHMENTS);
        }
        if with_gateway {
            command.arg("--ro-bind").arg(self.data.gateway_socket()).arg(GATEWAY_SOCKET);
        }
        command.args(["--dir", PICTURES, "--chdir", WORKSPACE, RUNNER, "runner"]);
        Ok(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?)
    }

    fn command(&self) -> Result<Command> {
        let program =
            which::which("bwrap").map_err(|_| refusal!(Unavailable, "sandbox-missing"))?;
        let mut command = Command::new(program);
        // `--clearenv` is not enough: bwrap's own environment is readable inside, at /proc/1/environ.
        command
            .env_clear()
            .envs(self.environment.iter().cloned())
            .args(&self.policy)
            .kill_on_drop(true);
        Ok(command)
    }
}

/// Runs must get the binary that is running, even once it has been rebuilt, upgraded or moved.
fn pin_binary(folder: &Path) -> Result<PathBuf> {
    let binary = std::env::current_exe()?;
    let found = binary.metadata()?;
    let pinned = folder.join(format!("{PINNED}{}-{}", found.len(), found.mtime()));
    if !pinned.exists() && std::fs::hard_link(&binary, &pinned).is_err() {
        let partial = pinned.with_extension("new");
        std::fs::copy(binary, &partial)?;
        std::fs::rename(partial, &pinned)?;
    }
    Ok(pinned)
}

fn policy(config: &Config, toolchains: &[PathBuf], binary: &Path) -> Vec<OsString> {
    let isolation = "--unshare-all --unshare-user --uid 1000 --gid 1000 --cap-drop ALL --hostname sandbox \
                     --die-with-parent --new-session --proc /proc --dev /dev --perms 1777 --dir /tmp --dir";
    let mut arguments: Vec<OsString> =
        isolation.split_whitespace().chain([HOME]).map(Into::into).collect();
    let mut add = |option: &str, from: &Path, to: &Path| {
        arguments.extend([option.into(), from.into(), to.into()])
    };
    let mut visible = toolchains.to_vec();
    for folder in SYSTEM.map(Path::new) {
        match folder.read_link() {
            Ok(target) => add("--symlink", &target, folder),
            Err(_) => visible.push(folder.to_owned()),
        }
    }
    let etc = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    let is_needed = |entry: &std::fs::DirEntry| {
        ETC.iter().any(|start| entry.file_name().as_encoded_bytes().starts_with(start.as_bytes()))
    };
    visible.extend(etc.filter(is_needed).map(|entry| entry.path()));
    visible.retain(|path| path.exists());
    for path in &visible {
        add("--ro-bind", path, path);
    }
    for (name, _) in OWN_ETC {
        add("--ro-bind", &config.data.sandbox_etc().join(name), &Path::new("/etc").join(name));
    }
    add("--ro-bind", binary, RUNNER.as_ref());
    // Our own files may lie in something visible, as under /usr/local.
    let own =
        [config.data.root(), config.path.parent().unwrap_or(&config.path)].map(Path::canonicalize);
    for folder in own
        .into_iter()
        .flatten()
        .filter(|folder| visible.iter().any(|path| folder.starts_with(path) && folder != path))
    {
        arguments.extend(["--tmpfs".into(), folder.into()]);
    }
    arguments
}

/// Turns what bubblewrap or the runner said as it died into a cause and a fix.
pub(super) fn diagnose(said: &[u8]) -> anyhow::Error {
    let said = clip::line(&String::from_utf8_lossy(said), 300);
    let is_forbidden = ["namespace", "uid map", "Operation not permitted", "Permission denied"]
        .iter()
        .any(|words| said.contains(words));
    match said.starts_with("bwrap:") {
        true if is_forbidden => refusal!(Unavailable, "sandbox-forbidden", said = said),
        true => refusal!(Unavailable, "sandbox-broken", said = said),
        false => refusal!(Unavailable, "run-vanished", said = said),
    }
}
