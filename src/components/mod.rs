//! The agents and tools that runs use: their versions, and installing them on request.
//!
//! Installers run in the sandbox, since a package's scripts are code like any other. Nothing here
//! starts by itself.

mod image;

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use futures_util::future::join_all;
use regex::Regex;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::catalog::agents::Executor;
use crate::config::Config;
use crate::executors::profile::Package;
use crate::people::{Actor, Role};
use crate::runner::environment::Mount;
use crate::runner::{self, COMPONENTS, Ending, Launch, Sandbox};
use crate::store::{Store, audit};
use crate::{clip, refusal, secrets, spelling, workers};

const IMAGE: &str = "image";
const UNKNOWN: &str = "unknown";
/// These come from the system's own package manager.
const TOOLS: [&str; 8] = ["bwrap", "podman", "git", "node", "npm", "python3", "uv", "cargo"];
const LOOKING: Duration = Duration::from_secs(45);
const INSTALLING: Duration = Duration::from_secs(20 * 60);

static VERSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[0-9]+(\.[0-9]+)+[0-9A-Za-z.+-]*").expect("a pattern"));
static ONE_AT_A_TIME: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

#[derive(Serialize, ToSchema)]
pub struct Component {
    pub name: String,
    /// None if it is absent, and `unknown` if it does not say.
    pub installed: Option<String>,
    pub available: String,
    /// What `install` takes unless told otherwise.
    pub tested: Option<String>,
    /// `nodgate`, or `system` for what was installed in some other way.
    pub from: Option<&'static str>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Wanted {
    /// A version, or `latest`. The tested one by default.
    pub version: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Installation {
    pub name: String,
    /// `installed`, `updated`, `unchanged` or `failed`.
    pub result: &'static str,
    pub before: Option<String>,
    pub after: Option<String>,
    pub problem: Option<String>,
}

fn packages() -> impl Iterator<Item = (Executor, &'static Package)> {
    Executor::value_variants()
        .iter()
        .filter_map(|executor| Some((*executor, executor.profile().package.as_ref()?)))
}

/// What `--all` stands for.
pub fn agent_names() -> Vec<String> {
    packages().map(|(executor, _)| executor.to_string()).collect()
}

fn install_command(executor: Executor, package: &Package, version: &str) -> Result<String> {
    let (folder, program) = (
        format!("{COMPONENTS}/{executor}"),
        executor.profile().program.as_deref().unwrap_or_default(),
    );
    let words = [
        "sh",
        "-c",
        include_str!("install.sh"),
        "install",
        &folder,
        program,
        &package.registry,
        &package.name,
        &package.extras,
        version,
    ];
    Ok(format!("mkdir -p {folder} && {}\n", shlex::try_join(words)?))
}

pub struct Components<'a> {
    pub config: &'a Config,
    pub sandbox: &'a Sandbox,
}

impl Components<'_> {
    /// A link to the folder of its current version.
    pub fn place(&self, executor: Executor) -> PathBuf {
        self.config.data.components().join(executor.to_string())
    }

    fn ours(&self, executor: Executor) -> Option<String> {
        let path = self.place(executor).join("version");
        // An installer's script wrote it, so it may be a link to anything.
        path.symlink_metadata().ok().filter(|found| found.is_file() && found.len() < 100)?;
        Some(VERSION.find(&fs::read_to_string(path).ok()?)?.as_str().to_owned())
    }

    /// The first version that `script` prints. `None` if its program is not there.
    async fn version_from(&self, script: String) -> Option<String> {
        let finished = self.sandbox.run(Launch::script(script), LOOKING).await;
        match finished.as_ref().map(|finished| (&finished.ending, VERSION.find(&finished.output))) {
            Ok((Ending::Exited(0), Some(version))) => Some(version.as_str().to_owned()),
            Ok((Ending::Exited(127), _)) => None,
            _ => Some(UNKNOWN.to_owned()),
        }
    }

    async fn latest(&self, package: &Package) -> String {
        let ask = match &*package.registry {
            "npm" => format!("npm view --fetch-retries=0 {} version 2>/dev/null", package.name),
            _ => format!("python3 -m pip index versions --retries 0 {} 2>/dev/null", package.name),
        };
        self.version_from(ask).await.unwrap_or(UNKNOWN.to_owned())
    }

    /// Its version, and who installed it.
    pub async fn find(&self, executor: Executor) -> Option<(String, &'static str)> {
        if let Some(version) = self.ours(executor) {
            return Some((version, "nodgate"));
        }
        Some((
            self.version_from(format!("{} --version", executor.profile().program.as_ref()?))
                .await?,
            "system",
        ))
    }

    pub async fn list(&self, actor: &Actor) -> Result<Vec<Component>> {
        actor.require(Role::Admin)?;
        let agent = async |executor: &Executor| {
            let package = executor.profile().package.as_ref();
            let (found, latest) = tokio::join!(
                self.find(*executor),
                futures_util::future::OptionFuture::from(package.map(|it| self.latest(it)))
            );
            let (installed, from) = found.unzip();
            let tested = package.map(|package| package.tested.clone());
            Component {
                name: executor.to_string(),
                installed,
                available: latest.unwrap_or(UNKNOWN.to_owned()),
                tested,
                from,
            }
        };
        let other = |name: &str, installed: Option<String>, from| Component {
            name: name.to_owned(),
            from: installed.as_ref().and(Some(from)),
            installed,
            available: UNKNOWN.to_owned(),
            tested: None,
        };
        let tool = async |name| {
            other(name, self.version_from(format!("{name} --version")).await, "system")
        };
        let agents: Vec<_> = Executor::value_variants()
            .iter()
            .filter(|executor| executor.profile().program.is_some())
            .collect();
        let (mut all, tools, image) = tokio::join!(
            join_all(agents.into_iter().map(&agent)),
            join_all(TOOLS.map(&tool)),
            image::installed(self.config)
        );
        all.push(other(IMAGE, image, "nodgate"));
        all.extend(tools);
        Ok(all)
    }

    /// A failure leaves the version that was there.
    pub async fn install(
        &self,
        store: &Store,
        actor: &Actor,
        name: &str,
        wanted: Wanted,
    ) -> Result<Installation> {
        actor.require(Role::Admin)?;
        if TOOLS.iter().chain(&["agy"]).any(|tool| tool.eq_ignore_ascii_case(name)) {
            refuse!(Invalid, "component-not-ours", name = name);
        }
        let known = packages()
            .map(|it| (it.0.to_string(), Some(it)))
            .chain([(IMAGE.to_owned(), None)])
            .collect();
        let (name, agent) =
            spelling::pick(known, |(name, _)| name, name, text!("noun-agent"), text!("how-agent"))?;
        let _turn = ONE_AT_A_TIME.lock().await;
        let version = async || match agent {
            Some((executor, _)) => self.ours(executor),
            None => image::installed(self.config).await,
        };
        let before = version().await;
        let outcome = match agent {
            Some((executor, package)) => {
                self.install_agent(executor, package, wanted.version.as_deref()).await
            }
            None => image::build(self.config).await,
        };
        let (after, problem) =
            (version().await, outcome.err().map(|error| refusal::explain(&error).to_string()));
        let result = match (&problem, &before) {
            (Some(_), _) => "failed",
            _ if before == after => "unchanged",
            (_, None) => "installed",
            (_, Some(_)) => "updated",
        };
        let done = Installation { name, result, before, after, problem };
        let mut tx = store.write().await?;
        audit::record(
            &mut tx,
            actor.by(),
            "component.install",
            format!("component:{}", done.name),
            None,
            &done,
        )
        .await?;
        tx.commit().await.map(|()| done)
    }

    async fn install_agent(
        &self,
        executor: Executor,
        package: &Package,
        version: Option<&str>,
    ) -> Result<()> {
        // Always by number: under an old Node, npm would quietly take an old version.
        let version = match version.map(|typed| typed.trim().trim_start_matches('v')) {
            Some("latest") => self.latest(package).await,
            named => named.unwrap_or(&package.tested).to_owned(),
        };
        if VERSION.find(&version).is_none_or(|found| found.len() != version.len()) {
            refuse!(Invalid, "component-version", version = clip::line(&version, 40));
        }
        if self.ours(executor).as_ref() == Some(&version) {
            return Ok(());
        }
        let (link, name) = (self.place(executor), format!("{executor}.{}", secrets::handle()));
        let (fresh, before) = (link.with_file_name(&name), link.read_link().unwrap_or_default());
        let mut launch = Launch::script(install_command(executor, package, &version)?);
        launch.mounts.push(Mount::writable(&fresh, format!("{COMPONENTS}/{executor}")));
        let finished = self.sandbox.run(launch, INSTALLING).await?;
        let is_done = matches!(finished.ending, Ending::Exited(0));
        workers::blocking(move || {
            if !is_done {
                runner::remove(&fresh);
                refuse!(Unavailable, "component-failed", said = clip::tail(&finished.output, 1500));
            }
            let next = link.with_file_name(format!("{name}.link"));
            std::os::unix::fs::symlink(&name, &next)?;
            fs::rename(next, &link)?;
            // The one before stays, as a run may be using it.
            for entry in fs::read_dir(link.with_file_name(""))?.flatten() {
                let other = entry.file_name();
                if other.to_string_lossy().starts_with(&format!("{executor}."))
                    && other != *name
                    && other != before
                {
                    runner::remove(&entry.path());
                }
            }
            Ok(())
        })
        .await
    }
}
