//! Subscription accounts. Each has a home folder of its own, in which its owner signs in.
//!
//! A run gets only the login, in a fresh home. So no job can leave hooks for the
//! next, or read its conversations.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Map, Value};

use super::profile::Subscription;
use crate::catalog::agents::Executor;
use crate::data_dir::{DataDir, write_private};
use crate::mask::Mask;
use crate::runner::{Files, Launch};

/// Holds a long-lived token, in the account's home.
const TOKEN: &str = "token";
const LEAST_SECRET: usize = 8;

pub struct Login {
    pub name: String,
    pub home: PathBuf,
    pub subscription: &'static Subscription,
    executor: Executor,
    /// The file as the run has it.
    given: String,
}

impl Login {
    pub fn named(data: &DataDir, name: &str, executor: Executor) -> Result<Self> {
        crate::ids::check_name(name)?;
        let Some(subscription) = &executor.profile().login else {
            refuse!(Invalid, "login-unsupported", executor = &executor);
        };
        Ok(Self {
            name: name.to_owned(),
            home: data.login(name),
            subscription,
            executor,
            given: String::new(),
        })
    }

    pub fn file(&self) -> PathBuf {
        self.home.join(&self.subscription.file)
    }

    fn stored(&self) -> String {
        self.read(&self.file())
    }

    fn read(&self, file: &Path) -> String {
        Value::from(self.own_part(&fs::read_to_string(file).unwrap_or_default())).to_string()
    }

    fn own_part(&self, content: &str) -> Map<String, Value> {
        let mut fields: Map<_, _> = serde_json::from_str(content).unwrap_or_default();
        fields
            .retain(|key, _| self.subscription.keys.as_ref().is_none_or(|keys| keys.contains(key)));
        fields
    }

    /// Where the owner's own copy of the agent keeps its login, if it has one.
    pub fn owners(&self) -> Option<PathBuf> {
        Some(std::env::home_dir()?.join(&self.subscription.file))
            .filter(|file| !secrets(&self.read(file)).is_empty())
    }

    fn token(&self) -> Option<(&str, String)> {
        self.subscription.variable.as_deref().zip(fs::read_to_string(self.home.join(TOKEN)).ok())
    }

    pub fn keep_token(&self, token: &str) -> Result<()> {
        write_private(&self.home.join(TOKEN), token.as_bytes())
    }

    /// Signing in again replaces a token, and ends any sharing with the owner's own login.
    pub fn clear(&self) {
        let _ = fs::remove_file(self.home.join(TOKEN));
        if self.file().is_symlink() {
            let _ = fs::remove_file(self.file());
        }
    }

    pub fn signed_out(&self, said: &str) -> crate::text::Text {
        text!("login-signed-out", login = &self.name, executor = &self.executor, said = said)
    }

    pub fn require_signed_in(&self) -> Result<()> {
        if self.token().is_none() && secrets(&self.stored()).is_empty() {
            return Err(crate::refusal::RefusalKind::Unavailable.with(self.signed_out("")));
        }
        Ok(())
    }

    pub fn mask(&self, mask: &mut Mask) {
        secrets(&self.stored())
            .into_iter()
            .chain(self.token().map(|(_, token)| token))
            .for_each(|secret| mask.add(secret));
    }

    pub fn hand_to(&mut self, launch: &mut Launch) {
        launch.hosts.extend(self.subscription.hosts.iter().cloned());
        match self.token() {
            Some((variable, token)) => launch.set([(variable, token.as_str())]),
            None => launch.run.login = self.renewed_elsewhere().unwrap_or_default(),
        }
    }

    /// The file, if another run or its owner has renewed it since this run got it.
    pub fn renewed_elsewhere(&mut self) -> Option<Files> {
        let stored = self.stored();
        (self.token().is_none() && stored != self.given && !secrets(&stored).is_empty()).then(
            || {
                self.given.clone_from(&stored);
                vec![(self.subscription.file.clone(), stored)]
            },
        )
    }

    /// Takes a renewal from the run, but not a sign-out or a file that was spoiled.
    pub fn take_renewal(&mut self, files: Files) -> Result<()> {
        let Some((_, content)) = files.iter().find(|(path, _)| *path == self.subscription.file)
        else {
            return Ok(());
        };
        let renewed = self.own_part(content);
        let is_whole =
            secrets(&Value::from(renewed.clone()).to_string()).len() >= secrets(&self.given).len();
        if is_whole && self.stored() == self.given {
            let mut whole: Map<_, _> = serde_json::from_slice(&fs::read(self.file())?)?;
            whole.extend(renewed);
            write_private(&self.file().canonicalize()?, &serde_json::to_vec_pretty(&whole)?)?;
            self.given = self.stored();
        }
        Ok(())
    }
}

/// The values under keys such as `refresh_token` or `key`, at any depth of a JSON file.
fn secrets(content: &str) -> Vec<String> {
    fn gather(key: &str, value: Value, found: &mut Vec<String>) {
        let is_secret =
            ["token", "key", "secret"].iter().any(|word| key.to_lowercase().contains(word));
        match value {
            Value::String(text) if is_secret && text.len() >= LEAST_SECRET => found.push(text),
            Value::Object(fields) => {
                fields.into_iter().for_each(|(key, value)| gather(&key, value, found))
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    gather("", serde_json::from_str(content).unwrap_or_default(), &mut found);
    found
}
