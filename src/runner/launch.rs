//! A run, together with all that its sandbox gets from outside.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::environment::{Environment, Mount};
use super::protocol::{CACHE, Checkout, MIRROR, Run, Setup, Task};
use crate::config::Config;
use crate::egress::Host;
use crate::lite::WORKSPACE;
use crate::workflow::Isolation;

/// Each tool's variable, and its folder in the cache. Cargo's is linked in by the runner.
const CACHES: [(&str, &str); 8] = [
    ("npm_config_cache", "npm"),
    ("pnpm_config_store_dir", "pnpm"),
    ("YARN_CACHE_FOLDER", "yarn"),
    ("COREPACK_HOME", "corepack"),
    ("PIP_CACHE_DIR", "pip"),
    ("UV_CACHE_DIR", "uv"),
    ("POETRY_CACHE_DIR", "poetry"),
    ("GOMODCACHE", "go"),
];

pub struct Launch {
    pub run: Run,
    /// The configured one, unless this names another.
    pub isolation: Option<Isolation>,
    pub image: Option<String>,
    /// A folder that may be written is made if need be.
    pub mounts: Vec<Mount>,
    pub hosts: Vec<Host>,
    pub gateway: Option<axum::Router>,
}

/// A test command is the agent's code too, but what an agent does to its cache must not reach a gate.
#[derive(Clone, Copy)]
pub enum Side {
    Agents,
    Gates,
}

impl Launch {
    pub fn new(task: Task) -> Self {
        let run = Run {
            task,
            checkout: None,
            variables: Vec::new(),
            files: Vec::new(),
            login: Vec::new(),
            services: Vec::new(),
            setup: Setup::Nothing,
            mirror_ports: Vec::new(),
            most_processes: None,
        };
        Self {
            run,
            isolation: None,
            image: None,
            mounts: Vec::new(),
            hosts: Vec::new(),
            gateway: None,
        }
    }

    pub fn script(script: impl Into<String>) -> Self {
        Self::new(Task::Script(script.into()))
    }

    pub fn set<'a>(&mut self, variables: impl IntoIterator<Item = (&'a str, &'a str)>) {
        self.run
            .variables
            .extend(variables.into_iter().map(|(name, value)| (name.into(), value.into())));
    }

    /// What was set before wins over these.
    pub(super) fn set_defaults(&mut self, variables: impl IntoIterator<Item = (String, String)>) {
        self.run.variables.splice(..0, variables);
    }

    pub fn check_out(&mut self, checkout: Checkout, mirror: &Path, workspace: PathBuf) {
        self.run.checkout = Some(checkout);
        self.mounts
            .extend([Mount::writable(workspace, WORKSPACE), Mount::readable(mirror, MIRROR)]);
    }

    /// Gives it the project's hosts, mounts, variables, image and cache.
    pub fn within(
        &mut self,
        config: &Config,
        project: &str,
        environment: &Environment,
        side: Side,
    ) -> Result<()> {
        for mount in &environment.mounts {
            let path = &mount.from.display();
            let real = mount
                .from
                .canonicalize()
                .map_err(|error| refusal!(Invalid, "mount-missing", path = path, cause = &error))?;
            let mut own =
                [config.data.root(), &config.path].into_iter().flat_map(Path::canonicalize);
            if own.any(|own| own.starts_with(&real) || real.starts_with(own)) {
                refuse!(Invalid, "mount-own", path = path, project = project);
            }
        }
        let side = match side {
            Side::Agents => "agents",
            Side::Gates => "gates",
        };
        self.mounts.push(Mount::writable(config.data.cache(project).join(side), CACHE));
        self.mounts.extend(environment.mounts.iter().cloned());
        self.hosts.extend(environment.hosts.iter().cloned());
        self.isolation = self.isolation.or(environment.isolation);
        self.image.clone_from(&environment.image);
        let caches = CACHES.map(|(name, folder)| (name.to_owned(), format!("{CACHE}/{folder}")));
        let services = environment.services.iter().flat_map(|service| service.variables());
        let services = services.map(|(name, value)| ((*name).to_owned(), (*value).to_owned()));
        self.set_defaults(caches.into_iter().chain(services).chain(environment.variables.clone()));
        Ok(())
    }

    /// Has the project's services started and its dependencies installed first.
    pub fn prepare(&mut self, environment: &Environment, tests: Option<&str>) {
        self.run.services.clone_from(&environment.services);
        let usual = || Setup::Usual { tests: tests.unwrap_or_default().to_owned() };
        self.run.setup = environment.setup.clone().map_or_else(usual, Setup::Command);
    }
}
