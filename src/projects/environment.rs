//! Changes to what a project adds to its sandboxes.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::egress::Host;
use crate::runner::environment::{Environment, Mount, Service};
use crate::workflow::Isolation;

const MOST_OF_EACH: usize = 200;

/// Lists are added to. An empty set-up command or image is removed.
#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(default)]
#[command(next_help_heading = "The sandbox")]
pub struct EnvironmentChange {
    /// Runs before each agent and gate, in place of the usual installs
    #[arg(long, value_name = "COMMAND")]
    pub setup: Option<String>,
    /// A host that runs may reach: NAME, *.NAME or an address, with :PORT unless 80 or 443
    #[arg(long = "host", value_name = "HOST", value_delimiter = ',')]
    pub hosts: Vec<Host>,
    /// A file or folder that runs may read, or with :rw write
    #[arg(long = "mount", value_name = "PATH[:INSIDE][:rw]")]
    pub mounts: Vec<Mount>,
    /// A variable for every run. Agents can read it, so it is no place for a secret
    #[arg(long = "env", value_name = "NAME=VALUE")]
    pub variables: Vec<String>,
    /// Starts afresh for each run and gate: postgres, redis or NAME:PORT=COMMAND
    #[arg(long = "service", value_name = "SERVICE")]
    pub services: Vec<Service>,
    /// Take away the host, mount, variable or service of this name
    #[arg(long, value_name = "NAME")]
    pub remove: Vec<String>,
    /// For the stages that name none
    #[arg(long, ignore_case = true)]
    pub isolation: Option<Isolation>,
    /// The image for containers
    #[arg(long)]
    pub image: Option<String>,
    /// Let agents on a subscription work here. They hold their login, and no budget bounds them
    #[arg(long, value_name = "yes|no", num_args = 0..=1, default_missing_value = "yes", hide_possible_values = true, value_parser = clap::builder::BoolishValueParser::new())]
    pub allow_logins: Option<bool>,
}

impl Environment {
    pub fn allows(&self, host: &Host) -> bool {
        self.hosts.iter().any(|rule| rule.covers(host))
    }

    pub(super) fn change(&mut self, change: EnvironmentChange) -> Result<()> {
        for name in &change.remove {
            if !self.remove(name) {
                refuse!(NotFound, "environment-unknown", name = name);
            }
        }
        for host in change.hosts {
            self.hosts.retain(|other| *other != host);
            self.hosts.push(host);
        }
        for mount in change.mounts {
            if let Err(error) = mount.from.metadata() {
                refuse!(Invalid, "mount-missing", path = &mount.from.display(), cause = &error);
            }
            self.mounts.retain(|other| other.to != mount.to);
            self.mounts.push(mount);
        }
        for service in change.services {
            self.services.retain(|other| other.name != service.name);
            self.services.push(service);
        }
        for typed in change.variables {
            let is_name = |name: &str| {
                !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            };
            let Some((name, value)) = typed
                .split_once('=')
                .filter(|(name, value)| is_name(name) && !value.contains('\0'))
            else {
                refuse!(Invalid, "variable-invalid");
            };
            self.variables.insert(name.to_owned(), value.to_owned());
        }
        if [self.hosts.len(), self.mounts.len(), self.services.len(), self.variables.len()]
            .iter()
            .any(|count| *count > MOST_OF_EACH)
        {
            refuse!(Invalid, "environment-size", most = MOST_OF_EACH);
        }
        self.setup = super::settings::updated(self.setup.take(), change.setup);
        self.image = super::settings::updated(self.image.take(), change.image);
        // The engine would take anything else for an option.
        if let Some(image) = self.image.as_ref().filter(|image| {
            !image.starts_with(char::is_alphanumeric) || image.contains(char::is_whitespace)
        }) {
            refuse!(Invalid, "image-invalid", image = image);
        }
        self.isolation = change.isolation.or(self.isolation);
        self.allow_logins = change.allow_logins.unwrap_or(self.allow_logins);
        Ok(())
    }

    /// Whether there was anything of that name.
    fn remove(&mut self, name: &str) -> bool {
        let count = |own: &Self| {
            own.hosts.len() + own.mounts.len() + own.services.len() + own.variables.len()
        };
        let (before, host, mount) =
            (count(self), name.parse::<Host>().ok(), name.parse::<Mount>().ok());
        self.hosts.retain(|other| Some(other) != host.as_ref());
        self.mounts.retain(|other| {
            mount.as_ref().is_none_or(|named| other.from != named.from && other.to != named.from)
        });
        self.services.retain(|service| !service.name.eq_ignore_ascii_case(name));
        self.variables.remove(name);
        count(self) < before
    }
}
