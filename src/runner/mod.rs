//! Runs an agent or a test command in a sandbox, and brings back what it said and changed.
//!
//! The code under `inside` is the only code that touches a workspace. It runs in the sandbox,
//! whichever isolation made that. It and `linux` are all that needs Linux.

mod container;
pub mod environment;
#[cfg(target_os = "linux")]
pub mod inside;
mod launch;
mod link;
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod linux;
mod protocol;
mod running;
mod scratch;

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tempfile::TempPath;
use tokio::sync::{OnceCell, watch};

pub use container::{DEFAULT_IMAGE, engine};
use environment::Mount;
pub use launch::{Launch, Side};
use linux::Bubblewrap;
pub use linux::runner_main;
pub use protocol::*;
pub use running::{Happening, Outcome, Running};
pub use scratch::{Scratch, remove};

use crate::config::Config;
use crate::egress::{CERTIFICATE_VARIABLES, Egress};
use crate::refusal::{self, RefusalKind};
use crate::text::Text;
use crate::workers;
use crate::workflow::Isolation;

const RECHECK: Duration = Duration::from_secs(3);
const VARIABLES: [(&str, &str); 23] = [
    ("HOME", HOME),
    ("USER", "agent"),
    ("LANG", "C.UTF-8"),
    ("TERM", "dumb"),
    ("NO_COLOR", "1"),
    ("CI", "true"),
    ("CARGO_HOME", "/home/agent/.cargo"),
    ("PYTHONDONTWRITEBYTECODE", "1"),
    ("PIP_DISABLE_PIP_VERSION_CHECK", "1"),
    ("UV_LINK_MODE", "copy"),
    ("npm_config_logs_dir", "/tmp/npm-logs"),
    ("npm_config_audit", "false"),
    ("npm_config_fund", "false"),
    ("npm_config_update_notifier", "false"),
    ("HTTP_PROXY", PROXY),
    ("HTTPS_PROXY", PROXY),
    ("http_proxy", PROXY),
    ("https_proxy", PROXY),
    ("YARN_HTTP_PROXY", PROXY),
    ("YARN_HTTPS_PROXY", PROXY),
    (
        "GRADLE_OPTS",
        "-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=18892 -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=18892",
    ),
    ("NO_PROXY", "localhost,127.0.0.1,::1"),
    ("no_proxy", "localhost,127.0.0.1,::1"),
];

/// Maven reads no variable for it.
const MAVEN_PROXY: &str = "<settings><proxies><proxy><host>127.0.0.1</host><port>18892</port>\
                           <nonProxyHosts>localhost|127.0.0.1</nonProxyHosts></proxy></proxies></settings>";

pub struct Sandbox {
    config: Config,
    bubblewrap: Bubblewrap,
    /// With the file of certificates. Reading them takes longer than all of start-up, so the first run does it.
    egress: OnceCell<(Arc<Egress>, TempPath)>,
    /// `None` until the first trial has ended.
    trial: watch::Sender<Option<Result<(), Text>>>,
}

impl Sandbox {
    pub fn new(config: &Config) -> Result<Self> {
        std::fs::create_dir_all(config.data.scratch())?;
        Ok(Self {
            config: config.clone(),
            bubblewrap: Bubblewrap::new(config)?,
            egress: OnceCell::new(),
            trial: watch::Sender::new(None),
        })
    }

    /// Tries the sandbox until it starts, so that a fix takes effect without a restart.
    pub async fn keep_trying(&self) {
        self.bubblewrap.remove_earlier_binaries(&self.config);
        loop {
            let outcome = self.try_once().await.map(drop).map_err(|error| refusal::explain(&error));
            let before = self.trial.send_replace(Some(outcome.clone()));
            match outcome {
                Ok(()) => return,
                Err(fault) if before.is_none() => tracing::warn!("{fault}"),
                Err(_) => {}
            }
            tokio::time::sleep(RECHECK).await;
        }
    }

    /// Returns the name of what isolates runs by default.
    pub async fn try_once(&self) -> Result<&'static str> {
        match self.config.jobs.isolation {
            Isolation::Worktree => self.bubblewrap.try_once().await.map(|()| "bubblewrap"),
            Isolation::Container => {
                container::try_once(&self.config).await.map(|()| "the container engine")
            }
        }
    }

    /// Refuses, with the cause and the fix, if no job could run.
    pub async fn require(&self) -> Result<()> {
        let trial = self.trial.subscribe().wait_for(Option::is_some).await?.clone();
        trial.unwrap_or(Ok(())).map_err(|text| RefusalKind::Unavailable.with(text))
    }

    pub async fn start(&self, mut launch: Launch) -> Result<Running> {
        let (egress, certificates) = self.egress.get_or_try_init(|| self.learn_the_host()).await?;
        let fixed =
            VARIABLES.into_iter().chain(CERTIFICATE_VARIABLES.map(|name| (name, CERTIFICATES)));
        let fixed = fixed.map(|(name, value)| (name.to_owned(), value.to_owned()));
        launch.set_defaults(fixed.chain(egress.mirrors.variables.iter().cloned()));
        launch.run.files.splice(..0, egress.mirrors.files.iter().cloned());
        launch.run.files.push((".m2/settings.xml".to_owned(), MAVEN_PROXY.to_owned()));
        let is_local = |url: &&url::Url| url.scheme() == "http" && crate::http::is_loopback(url);
        launch.run.mirror_ports =
            egress.mirrors.addresses.iter().filter(is_local).filter_map(url::Url::port).collect();
        launch.mounts.push(Mount::readable(&**certificates, CERTIFICATES));
        for mount in launch.mounts.iter().filter(|mount| mount.is_writable && !mount.from.exists())
        {
            std::fs::create_dir_all(&mount.from)?;
        }
        let started = match launch.isolation.unwrap_or(self.config.jobs.isolation) {
            Isolation::Worktree => self.bubblewrap.start(&mut launch)?,
            Isolation::Container => container::start(&self.config, &launch)?,
        };
        Ok(Running::new(started, launch.run, egress.clone(), launch.hosts, launch.gateway))
    }

    /// For a run that nobody follows.
    pub async fn run(&self, launch: Launch, patience: Duration) -> Result<Finished> {
        self.start(launch).await?.finish(patience).await
    }

    async fn learn_the_host(&self) -> Result<(Arc<Egress>, TempPath)> {
        let (admin_port, folder) = (self.config.admin.port(), self.config.data.scratch());
        let learn = move || {
            let (egress, bundle) = Egress::of_this_host(admin_port)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(bundle.as_bytes())?;
            Ok((Arc::new(egress), file.into_temp_path()))
        };
        workers::blocking(learn).await
    }
}
