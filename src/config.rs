//! The configuration file: what the process needs in order to start.

use std::io::ErrorKind;
use std::net::{SocketAddr, ToSocketAddrs};
use std::num::{NonZeroU16, NonZeroU64};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use etcetera::BaseStrategy;
use serde::{Deserialize, Deserializer};
use url::Url;

use crate::data_dir::DataDir;
use crate::housekeeping::Retention;
use crate::secrets::SecretRef;
use crate::workflow::Isolation;
use crate::{sign_in, spelling};

/// What `init` writes.
pub const COMMENTED_DEFAULT: &str = include_str!("../config.toml");
pub const TELEGRAM_TOKEN_VARIABLE: &str = "TELEGRAM_BOT_TOKEN";

#[derive(Clone, Debug)]
pub struct Config {
    pub path: PathBuf,
    pub data: DataDir,
    pub admin: SocketAddr,
    /// Where people reach the admin listener, if not at its own address.
    pub public_url: Option<Url>,
    /// The certificate and its key.
    pub tls: Option<(PathBuf, PathBuf)>,
    pub sign_in: sign_in::Settings,
    pub retention: Retention,
    pub gateway: SocketAddr,
    pub max_parallel: usize,
    pub jobs: Jobs,
    pub platforms: Vec<Platform>,
}

#[derive(Clone, Debug)]
pub enum Platform {
    Telegram {
        token: SecretRef,
        api_url: Url,
    },
    Slack {
        bot_token: SecretRef,
        app_token: SecretRef,
        api_url: Url,
    },
    Mattermost {
        url: Url,
        token: SecretRef,
        callback_url: Option<Url>,
        command_token: Option<SecretRef>,
    },
    Discord {
        token: SecretRef,
        api_url: Url,
    },
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    data_dir: Option<PathBuf>,
    admin: Admin,
    sign_in: sign_in::Settings,
    retention: Retention,
    gateway: Listener,
    jobs: Jobs,
    telegram: Bot,
    slack: Option<Slack>,
    mattermost: Option<Mattermost>,
    discord: Option<Bot>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Listener {
    #[serde(deserialize_with = "address")]
    listen: Option<SocketAddr>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Admin {
    #[serde(deserialize_with = "address")]
    listen: Option<SocketAddr>,
    public_url: Option<WebAddress>,
    tls_cert: Option<PathBuf>,
    tls_key: Option<PathBuf>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Jobs {
    max_parallel: NonZeroU16,
    pub max_parallel_gates: NonZeroU16,
    pub poll_s: NonZeroU16,
    pub isolation: Isolation,
    pub max_processes: NonZeroU64,
    pub max_memory_mb: Option<NonZeroU64>,
    pub container_engine: Option<PathBuf>,
    pub runner: Option<PathBuf>,
}

impl Default for Jobs {
    fn default() -> Self {
        Self {
            max_parallel: const { NonZeroU16::new(4).unwrap() },
            max_parallel_gates: const { NonZeroU16::new(2).unwrap() },
            poll_s: const { NonZeroU16::new(30).unwrap() },
            isolation: if cfg!(target_os = "linux") {
                Isolation::Worktree
            } else {
                Isolation::Container
            },
            max_processes: const { NonZeroU64::new(4096).unwrap() },
            max_memory_mb: None,
            container_engine: None,
            runner: None,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Bot {
    token: Option<SecretRef>,
    api_url: Option<WebAddress>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Slack {
    bot_token: Option<SecretRef>,
    app_token: Option<SecretRef>,
    api_url: Option<WebAddress>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Mattermost {
    url: WebAddress,
    token: Option<SecretRef>,
    callback_url: Option<WebAddress>,
    command_token: Option<SecretRef>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct WebAddress(Url);

impl TryFrom<String> for WebAddress {
    type Error = &'static str;

    fn try_from(typed: String) -> Result<Self, Self::Error> {
        crate::http::web_url(&typed).map(Self)
    }
}

impl File {
    /// Telegram is on as soon as its usual variable is set. The others need their section, since
    /// their variables are often another app's, whose events and commands we would take over.
    fn platforms(self) -> Vec<Platform> {
        let or_env =
            |token: Option<SecretRef>, name: &str| token.unwrap_or(SecretRef::Env(name.to_owned()));
        let or_usual = |url: Option<WebAddress>, usual: &str| {
            url.map_or_else(|| usual.parse().expect("a URL"), |url| url.0)
        };
        let has_telegram = self.telegram.token.is_some()
            || std::env::var_os(TELEGRAM_TOKEN_VARIABLE).is_some_and(|token| !token.is_empty());
        let telegram = has_telegram.then(|| Platform::Telegram {
            token: or_env(self.telegram.token, TELEGRAM_TOKEN_VARIABLE),
            api_url: or_usual(self.telegram.api_url, "https://api.telegram.org"),
        });
        let slack = self.slack.map(|slack| Platform::Slack {
            bot_token: or_env(slack.bot_token, "SLACK_BOT_TOKEN"),
            app_token: or_env(slack.app_token, "SLACK_APP_TOKEN"),
            api_url: or_usual(slack.api_url, "https://slack.com/api"),
        });
        let mattermost = self.mattermost.map(|server| Platform::Mattermost {
            url: server.url.0,
            token: or_env(server.token, "MATTERMOST_TOKEN"),
            callback_url: server.callback_url.map(|url| url.0),
            command_token: server.command_token,
        });
        let discord = self.discord.map(|bot| Platform::Discord {
            token: or_env(bot.token, "DISCORD_TOKEN"),
            api_url: or_usual(bot.api_url, "https://discord.com"),
        });
        [telegram, slack, mattermost, discord].into_iter().flatten().collect()
    }
}

impl Config {
    /// Reads `path`, or the file in the user's configuration folder. It may be absent.
    pub fn load(path: Option<PathBuf>) -> Result<Self> {
        let path = match path {
            Some(path) => std::path::absolute(path)?,
            None => folders()?.config_dir().join("nodgate/config.toml"),
        };
        let source = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => {
                read.with_context(|| format!("cannot read {} as UTF-8 text", path.display()))?
            }
        };
        Self::parse(&source, path)
    }

    /// What links to the admin listener start with.
    pub fn origin(&self) -> String {
        let mut address = self.admin;
        if address.ip().is_unspecified() {
            address.set_ip(std::net::Ipv4Addr::LOCALHOST.into());
        }
        let own = || format!("{}://{address}", if self.tls.is_some() { "https" } else { "http" });
        self.public_url.as_ref().map_or_else(own, |url| url.origin().ascii_serialization())
    }

    pub fn parse(source: &str, path: PathBuf) -> Result<Self> {
        let file: File = toml::from_str(source).map_err(|error| mistake(&error, source, &path))?;
        let beside = |typed: &PathBuf| path.parent().unwrap_or(&path).join(expand_home(typed));
        let jobs = Jobs { runner: file.jobs.runner.as_ref().map(beside), ..file.jobs.clone() };
        let data_dir = match &file.data_dir {
            Some(dir) => beside(dir),
            None => folders()?.data_dir().join("nodgate"),
        };
        let (certificate, key) =
            (file.admin.tls_cert.as_ref().map(beside), file.admin.tls_key.as_ref().map(beside));
        ensure!(
            certificate.is_some() == key.is_some(),
            "{}: tls_cert and tls_key go together. Set both, or neither.",
            path.display()
        );
        let public_url = file.admin.public_url.as_ref().map(|url| url.0.clone());
        ensure!(
            public_url.as_ref().is_none_or(|url| url.path() == "/"),
            "{}: public_url can have no path. Give nodgate a host name of its own.",
            path.display()
        );
        Ok(Self {
            public_url,
            tls: certificate.zip(key),
            sign_in: file.sign_in.clone(),
            retention: file.retention,
            path,
            data: DataDir::new(data_dir),
            admin: file.admin.listen.unwrap_or(([127, 0, 0, 1], 8890).into()),
            gateway: file.gateway.listen.unwrap_or(([127, 0, 0, 1], 8891).into()),
            max_parallel: jobs.max_parallel.get().into(),
            jobs,
            platforms: file.platforms(),
        })
    }
}

fn folders() -> Result<impl BaseStrategy> {
    etcetera::choose_base_strategy()
        .context("there is no home folder; pass --config and set data_dir")
}

/// A path from the command line, as another process would need it.
pub fn typed_path(path: &Path) -> std::io::Result<PathBuf> {
    std::path::absolute(expand_home(path))
}

pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

fn address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<SocketAddr>, D::Error> {
    let expected = || serde::de::Error::custom("write a host and a port, as in \"127.0.0.1:8890\"");
    let typed = String::deserialize(deserializer).map_err(|_| expected())?;
    let found =
        typed.trim().to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.map(Some).ok_or_else(expected)
}

/// Names the line without quoting it, since a wrong line may hold a pasted secret.
fn mistake(error: &toml::de::Error, source: &str, path: &Path) -> anyhow::Error {
    let at = error.span().map_or(0, |span| span.start);
    let number = source.bytes().take(at).filter(|byte| *byte == b'\n').count() + 1;
    let message = error.message().trim();
    let mut quoted = message.split('`').skip(1).step_by(2);
    let cause = if let Some(key) = quoted.next().filter(|_| message.starts_with("unknown field")) {
        let nearest = spelling::nearest(key, quoted).unwrap_or_default();
        format!("unknown key `{key}`. The nearest known key here is `{nearest}`.")
    } else if source.lines().nth(number - 1).is_some_and(|line| line.contains(['“', '”', '‘', '’']))
    {
        "curly quotes are not quotes in TOML. Replace them with straight ones (\").".to_owned()
    } else {
        message.to_owned()
    };
    anyhow!("{}, line {number}: {cause}", path.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(source: &str) -> Result<Config, String> {
        Config::parse(source, "/etc/nod/config.toml".into()).map_err(|error| error.to_string())
    }

    #[test]
    fn the_commented_values_are_the_defaults() {
        let uncommented = regex::Regex::new(
            r"(?m)^# ((listen|max_parallel|max_parallel_gates|isolation|max_processes) = )",
        )
        .unwrap();
        let spelled_out = uncommented.replace_all(COMMENTED_DEFAULT, "$1");
        assert_ne!(spelled_out, COMMENTED_DEFAULT);
        assert_eq!(format!("{:?}", parse(&spelled_out)), format!("{:?}", parse("")));
    }

    #[test]
    fn reads_a_file_saved_on_windows() {
        let config =
            parse("\u{feff}data_dir = \"data\"\r\n[jobs]\r\nmax_parallel = 2\r\n").unwrap();
        assert_eq!((config.data.root(), config.max_parallel), (Path::new("/etc/nod/data"), 2));
    }

    #[test]
    fn a_mistake_names_its_line_and_its_fix() {
        for (source, expected) in [
            (
                "\n[jobs]\nmax_paralel = 2",
                "line 3: unknown key `max_paralel`. The nearest known key here is `max_parallel`",
            ),
            ("[Telegram]", "nearest known key here is `telegram`"),
            ("[admin]\nlisten = 8890", "line 2: write a host and a port"),
            ("data_dir = “x”", "line 1: curly quotes"),
            ("[telegram]\ntoken = \"123:hunter2\"", "line 2: write where the secret is"),
        ] {
            let error = parse(source).unwrap_err();
            assert!(error.contains(expected) && !error.contains("hunter2"), "{error}");
        }
    }
}
