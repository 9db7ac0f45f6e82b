//! References to secrets kept elsewhere, and the random tokens that we issue ourselves.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::Result;
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Where a secret is. It is read at each use, and never stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum SecretRef {
    Env(String),
    File(PathBuf),
}

impl SecretRef {
    pub fn read(&self) -> Result<SecretString> {
        let value = match self {
            Self::Env(name) => std::env::var(name).unwrap_or_default(),
            Self::File(path) => std::fs::read_to_string(path).map_err(|error| {
                refusal!(Denied, "secret-unreadable", path = &path.display(), cause = &error)
            })?,
        };
        // Editors add line ends and byte order marks; env files keep their quotes.
        let value = value.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\"'".contains(c));
        if value.is_empty() {
            refuse!(Denied, "secret-missing", reference = self);
        }
        if !value.bytes().all(|byte| byte.is_ascii_graphic()) {
            refuse!(Denied, "secret-malformed", reference = self);
        }
        Ok(value.into())
    }
}

/// The error never repeats the input, which may be the secret itself.
impl FromStr for SecretRef {
    type Err = &'static str;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let (scheme, rest) = typed.trim().split_once(':').unwrap_or_default();
        match scheme.to_lowercase().as_str() {
            "env"
                if !rest.is_empty()
                    && rest.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') =>
            {
                Ok(Self::Env(rest.to_owned()))
            }
            "file" => match crate::config::expand_home(rest.as_ref()) {
                path if path.is_absolute() => Ok(Self::File(path)),
                _ => Err("write the file's whole path, as in file:/etc/nodgate/key"),
            },
            "keyring" | "secret" => Err("this version reads only env:NAME and file:PATH"),
            _ => Err("write where the secret is, as env:NAME or file:PATH, not the secret itself"),
        }
    }
}

impl fmt::Display for SecretRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Env(name) => write!(f, "env:{name}"),
            Self::File(path) => write!(f, "file:{}", path.display()),
        }
    }
}

stored_as_text!(SecretRef);

pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system has a random source");
    bytes
}

/// A new bearer token. The prefix tells a reader, or a secret scanner, what it is for.
pub fn token(prefix: &str) -> String {
    format!("{prefix}_{}", hex::encode(random::<24>()))
}

/// A name for a row that is never reused, even by a fresh database behind the same chat.
pub fn handle() -> String {
    hex::encode(random::<10>())
}

/// What is stored in place of a token.
pub fn digest(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}
