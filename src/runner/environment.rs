//! What a project adds to its sandboxes.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Component, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::egress::Host;
use crate::workflow::Isolation;

/// A mount there could hide the runner's own files, or follow a link that an agent left.
const RESERVED: [&str; 8] =
    ["/workspace", "/run", "/cache", "/opt/agents", "/proc", "/dev", "/attachments", "/etc"];

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Environment {
    /// In place of the usual installs.
    pub setup: Option<String>,
    pub hosts: Vec<Host>,
    pub mounts: Vec<Mount>,
    pub variables: BTreeMap<String, String>,
    pub services: Vec<Service>,
    pub isolation: Option<Isolation>,
    pub image: Option<String>,
    /// Agents on a subscription login may work here.
    pub allow_logins: bool,
}

/// `PATH[:INSIDE][:rw]`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Mount {
    pub from: PathBuf,
    pub to: PathBuf,
    pub is_writable: bool,
}

impl Mount {
    pub fn readable(from: impl Into<PathBuf>, to: impl Into<PathBuf>) -> Self {
        Self { from: from.into(), to: to.into(), is_writable: false }
    }

    pub fn writable(from: impl Into<PathBuf>, to: impl Into<PathBuf>) -> Self {
        Self { is_writable: true, ..Self::readable(from, to) }
    }
}

impl FromStr for Mount {
    type Err = &'static str;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let mut parts: Vec<_> = typed.trim().split(':').collect();
        let access = parts.pop_if(|last| ["ro", "rw"].contains(&&*last.to_lowercase()));
        let ([from, to] | [from @ to]) = parts[..] else {
            return Err("write PATH, or PATH:INSIDE, with :rw after it to allow writing");
        };
        let [from, to] = [from, to].map(|path| crate::config::expand_home(path.as_ref()));
        if [&from, &to].iter().any(|path| {
            !path.is_absolute() || path.components().any(|part| part == Component::ParentDir)
        }) {
            return Err("write whole paths, which start with / and have no ..");
        }
        if RESERVED
            .iter()
            .any(|own| to.starts_with(own) || std::path::Path::new(own).starts_with(&to))
        {
            return Err("the sandbox uses that place itself. Choose another, as in PATH:/mnt/data");
        }
        Ok(Self {
            from,
            to,
            is_writable: access.is_some_and(|access| access.eq_ignore_ascii_case("rw")),
        })
    }
}

impl fmt::Display for Mount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}:{}:{}",
            self.from.display(),
            self.to.display(),
            if self.is_writable { "rw" } else { "ro" }
        )
    }
}

/// `postgres`, `redis` or `NAME:PORT=COMMAND`. It is ready once its port answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Service {
    pub name: String,
    pub port: u16,
    /// `None` for one that is built in.
    command: Option<String>,
}

struct BuiltIn {
    name: &'static str,
    port: u16,
    script: &'static str,
    variables: &'static [(&'static str, &'static str)],
}

const BUILT_IN: [BuiltIn; 2] = [
    BuiltIn {
        name: "postgres",
        port: 5432,
        script: include_str!("inside/scripts/postgres.sh"),
        variables: &[
            ("DATABASE_URL", "postgres://postgres@127.0.0.1:5432/postgres"),
            ("PGHOST", "127.0.0.1"),
            ("PGUSER", "postgres"),
        ],
    },
    BuiltIn {
        name: "redis",
        port: 6379,
        script: "redis-server --daemonize yes --save '' --dir /tmp",
        variables: &[("REDIS_URL", "redis://127.0.0.1:6379")],
    },
];

impl Service {
    fn built_in(&self) -> Option<&'static BuiltIn> {
        BUILT_IN.iter().find(|known| self.command.is_none() && known.name == self.name)
    }

    /// And whether that returns once the service is up.
    pub fn script(&self) -> (&str, bool) {
        self.built_in().map_or((self.command.as_deref().unwrap_or_default(), false), |known| {
            (known.script, true)
        })
    }

    pub fn variables(&self) -> &'static [(&'static str, &'static str)] {
        self.built_in().map_or(&[], |known| known.variables)
    }
}

impl FromStr for Service {
    type Err = &'static str;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let name = typed.trim().to_lowercase().replace("postgresql", "postgres");
        if let Some(known) = BUILT_IN.iter().find(|known| known.name == name) {
            return Ok(Self { name, port: known.port, command: None });
        }
        let own = typed.split_once('=').and_then(|(head, command)| {
            let (name, port) = head.trim().split_once(':')?;
            let command = Some(command.trim().to_owned()).filter(|command| !command.is_empty())?;
            Some(Self { name: name.to_owned(), port: port.parse().ok()?, command: Some(command) })
        });
        own.ok_or("write postgres, redis, or NAME:PORT=COMMAND")
    }
}

impl fmt::Display for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.command {
            Some(command) => write!(f, "{}:{}={command}", self.name, self.port),
            None => f.write_str(&self.name),
        }
    }
}

stored_as_text!(Mount, Service);
