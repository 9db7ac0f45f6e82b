//! Where a project's remote is, and what may be sent there.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::secrets::SecretRef;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Remote {
    /// As `git clone` takes it.
    pub url: String,
    /// For this host alone. Without one, git uses the service's own SSH keys and credential helpers.
    pub token_ref: Option<SecretRef>,
    pub forge: Option<ForgeKind>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum ForgeKind {
    Github,
    Gitlab,
}

/// `git@host:path`
static SHORT_SSH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^((?:\w[\w.-]*@)?\w[\w.-]+):/?([^/:].*)$").expect("a pattern"));

/// As opposed to a folder's path.
pub fn is_url(typed: &str) -> bool {
    typed.contains("://") || SHORT_SSH.is_match(typed)
}

fn parse(address: &str) -> Option<Url> {
    match SHORT_SSH.captures(address) {
        Some(parts) => Url::parse(&format!("ssh://{}/{}", &parts[1], &parts[2])).ok(),
        None => Url::parse(address).or(Url::from_file_path(address)).ok(),
    }
}

fn has_credential(url: &Url) -> bool {
    url.password().is_some() || url.scheme() != "ssh" && !url.username().is_empty()
}

impl Remote {
    /// The refusals never repeat the address, which may hold a token.
    pub fn at(typed: &str) -> Result<Self> {
        let typed = typed.trim();
        let is_known = |url: &Url| ["https", "http", "ssh", "git", "file"].contains(&url.scheme());
        let url = parse(typed)
            .filter(|url| is_known(url) && url.query().is_none() && url.fragment().is_none());
        let url = url.ok_or_else(|| refusal!(Invalid, "remote-invalid"))?;
        if has_credential(&url) {
            refuse!(Invalid, "remote-has-credential");
        }
        let forge = match url.host_str().map(str::to_lowercase).as_deref() {
            Some("github.com") => Some(ForgeKind::Github),
            Some("gitlab.com") => Some(ForgeKind::Gitlab),
            _ => None,
        };
        Ok(Self { url: typed.to_owned(), token_ref: None, forge })
    }

    /// From a clone's own settings. A credential in the address is left there.
    pub fn found(address: &str) -> Option<Self> {
        let mut url = parse(address)?;
        if !has_credential(&url) {
            return Self::at(address).ok();
        }
        url.set_password(None).and(url.set_username("")).ok()?;
        Self::at(url.as_str()).ok()
    }

    /// The repository's address over HTTP, which is where a token goes.
    pub fn web(&self) -> Option<Url> {
        let url = parse(&self.url)?;
        match url.scheme() {
            "https" | "http" => Some(url),
            "ssh" | "git" => Url::parse(&format!("https://{}{}", url.host_str()?, url.path())).ok(),
            _ => None,
        }
    }

    pub fn is_on_host_of(&self, other: &Self) -> bool {
        self.web().map(|url| url.origin()) == other.web().map(|url| url.origin())
    }

    pub fn takes_pull_requests(&self) -> bool {
        self.forge.is_some() && self.token_ref.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_addresses_as_git_does() {
        for typed in [
            "git@github.com:a/b.git",
            " ssh://git@GitHub.com:22/a/b.git\r\n",
            "https://github.com/a/b.git",
        ] {
            let remote = Remote::at(typed).unwrap();
            assert_eq!(remote.web().unwrap().as_str(), "https://github.com/a/b.git");
            assert_eq!((remote.forge, is_url(typed)), (Some(ForgeKind::Github), true));
        }
        assert!(!["shop", "/srv/a:b", "./a:b", "~/shop"].into_iter().any(is_url));
        for typed in [
            "ext::sh -c x",
            "--upload-pack=x",
            "-oProxyCommand=x:y",
            "https://marker@host/a",
            "ftp://host/a",
        ] {
            assert!(!Remote::at(typed).unwrap_err().to_string().contains("marker"));
        }
        assert_eq!(Remote::found("https://me:marker@host/a").unwrap().url, "https://host/a");
    }
}
