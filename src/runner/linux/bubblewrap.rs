//! A run sees its mounts and the system's programs: no network, no other process, no home folder
//! and none of the service's environment.

use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::Result;
use tokio::process::Command;

use super::toolchains::Toolchains;
use super::watchdog::{self, Limits};
use crate::clip;
use crate::config::Config;
use crate::egress::SYSTEM_NPMRC;
use crate::runner::running::Started;
use crate::runner::{HOME, Launch, PICTURES, RUNNER};

const SYSTEM: [&str; 6] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];
/// What programs need from `/etc`, by the start of its name. The rest may hold credentials.
const ETC: [&str; 4] = ["alternatives", "ld.so.cache", "java", "fonts"];
const ETC_PATHS: [&str; 3] = ["/etc/ssl/certs", "/etc/maven/m2.conf", "/etc/maven/logging"];
/// These hardly change, so they are copied: each mount adds a fifth of a millisecond to every run.
const COPIED: [&str; 3] = ["services", "protocols", "os-release"];
const OWN_ETC: [(&str, &str); 4] = [
    ("passwd", "agent:x:1000:1000::/home/agent:/bin/sh\n"),
    ("group", "agent:x:1000:\n"),
    ("hosts", "127.0.0.1 localhost sandbox\n::1 localhost\n"),
    ("empty", ""),
];
const PINNED: &str = "runner-";

pub struct Bubblewrap {
    /// The arguments that every run shares.
    policy: Vec<OsString>,
    environment: Vec<(&'static str, OsString)>,
    limits: Limits,
}

impl Bubblewrap {
    pub fn new(config: &Config) -> Result<Self> {
        let toolchains = Toolchains::of_this_host();
        let memory_mb = config.jobs.max_memory_mb.map(u64::from).or_else(watchdog::usual_memory_mb);
        Ok(Self {
            policy: policy(config, &toolchains.folders, &pin_binary(&config.data.sandbox())?)?,
            environment: toolchains.variables,
            limits: Limits {
                memory_mb: memory_mb.unwrap_or(u64::MAX),
                processes: config.jobs.max_processes.get(),
            },
        })
    }

    /// Only the service may do this, as it may still be using one.
    pub fn remove_earlier_binaries(&self, config: &Config) {
        for file in std::fs::read_dir(config.data.sandbox()).into_iter().flatten().flatten() {
            let is_pinned = file.file_name().as_encoded_bytes().starts_with(PINNED.as_bytes());
            if is_pinned && !self.policy.contains(&file.path().into()) {
                let _ = std::fs::remove_file(file.path());
            }
        }
    }

    pub async fn try_once(&self) -> Result<()> {
        let output = self.command()?.args([RUNNER, "--version"]).output().await?;
        let said = clip::line(&String::from_utf8_lossy(&output.stderr), 300);
        if !output.status.success() {
            return Err(diagnose(&said)
                .unwrap_or_else(|| refusal!(Unavailable, "sandbox-broken", said = said)));
        }
        Ok(())
    }

    /// Call this on a runtime thread: the sandbox dies with the thread that started it.
    pub fn start(&self, launch: &mut Launch) -> Result<Started> {
        let mut command = self.command()?;
        for mount in &launch.mounts {
            command
                .arg(if mount.is_writable { "--bind" } else { "--ro-bind" })
                .args([&mount.from, &mount.to]);
        }
        command.args(["--dir", PICTURES, "--chdir", HOME, RUNNER, "runner"]);
        // Above the watchdog's limit, which can say what happened. This one stops a fork bomb between its looks.
        launch.run.most_processes = Some(2 * self.limits.processes);
        let child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let excess = Box::pin(watchdog::watch(child.id().unwrap_or_default(), self.limits));
        Ok(Started { child, excess, diagnose, _guard: None })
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
    std::fs::create_dir_all(folder)?;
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

fn policy(config: &Config, toolchains: &[PathBuf], binary: &Path) -> Result<Vec<OsString>> {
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
    let etc = config.data.sandbox().join("etc");
    visible.extend(make_etc(&etc)?);
    visible.retain(|path| path.exists());
    add("--ro-bind", &etc, "/etc".as_ref());
    for path in &visible {
        add("--ro-bind", path, path);
    }
    let nodes =
        toolchains.iter().flat_map(|folder| folder.join("node").read_dir()).flatten().flatten();
    let npmrcs = SYSTEM_NPMRC
        .map(PathBuf::from)
        .into_iter()
        .chain(nodes.map(|node| node.path().join("etc/npmrc")));
    for path in npmrcs.flat_map(|path| path.canonicalize()) {
        add("--ro-bind", &etc.join("empty"), &path);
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
    Ok(arguments)
}

/// Makes the sandbox's `/etc` in `folder`, and returns the host's paths that are mounted into it.
fn make_etc(folder: &Path) -> Result<Vec<PathBuf>> {
    std::fs::create_dir_all(folder)?;
    let copies =
        COPIED.map(|name| (name, std::fs::read(Path::new("/etc").join(name)).unwrap_or_default()));
    for (name, content) in
        OWN_ETC.map(|(name, text)| (name, Vec::from(text))).into_iter().chain(copies)
    {
        // `doctor` comes here too, while runs are reading them.
        if std::fs::read(folder.join(name)).ok().as_ref() != Some(&content) {
            std::fs::write(folder.join(name), content)?;
        }
    }
    let is_needed = |entry: &std::fs::DirEntry| {
        ETC.iter().any(|start| entry.file_name().as_encoded_bytes().starts_with(start.as_bytes()))
    };
    let needed = std::fs::read_dir("/etc")?.flatten().filter(is_needed).map(|entry| entry.path());
    let mounted: Vec<_> =
        needed.chain(ETC_PATHS.map(PathBuf::from)).filter(|path| path.exists()).collect();
    for path in &mounted {
        let point = folder.join(path.strip_prefix("/etc")?);
        std::fs::create_dir_all(if path.is_dir() {
            &point
        } else {
            point.parent().unwrap_or(folder)
        })?;
        if !point.exists() {
            std::fs::write(point, "")?;
        }
    }
    Ok(mounted)
}

fn diagnose(said: &str) -> Option<anyhow::Error> {
    let is_forbidden = ["namespace", "uid map", "Operation not permitted", "Permission denied"]
        .iter()
        .any(|words| said.contains(words));
    said.starts_with("bwrap:").then(|| match is_forbidden {
        true => refusal!(Unavailable, "sandbox-forbidden", said = said),
        false => refusal!(Unavailable, "sandbox-broken", said = said),
    })
}
