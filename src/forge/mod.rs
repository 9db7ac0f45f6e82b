//! Pull requests on GitHub and GitLab, in the few terms that delivery needs.

mod client;
mod github;
mod gitlab;

use std::collections::BTreeSet;

use anyhow::Result;
use async_trait::async_trait;
use serde::Serialize;

use crate::repo::{ForgeKind, Remote};
use crate::workflow::CommitId;
use client::Client;

/// Logs are fetched for this many failed checks.
const MOST_LOGS: usize = 4;

/// The keys of the remarks and failures that have been dealt with.
pub type Seen = BTreeSet<String>;

#[derive(Debug)]
pub struct Pull {
    pub number: u32,
    pub url: String,
    pub state: State,
    pub head: CommitId,
    pub has_conflicts: bool,
    /// GitLab's latest for `head`, and its status.
    pipeline: Option<(u64, String)>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum State {
    Open,
    Merged(CommitId),
    Closed,
}

pub struct NewPull<'a> {
    pub branch: &'a str,
    pub base: &'a str,
    pub title: &'a str,
    /// Markdown.
    pub body: &'a str,
}

/// A review comment.
#[derive(Debug, Serialize)]
pub struct Remark {
    pub key: String,
    pub author: String,
    /// What the forge knows the author by.
    pub account: String,
    pub path: Option<String>,
    pub line: Option<u32>,
    pub text: String,
}

#[derive(Debug)]
pub enum Checks {
    Absent,
    Running,
    Passed,
    /// `failed` is empty if `key` has been seen.
    Failed {
        key: String,
        failed: Vec<FailedCheck>,
    },
}

#[derive(Debug, Serialize)]
pub struct FailedCheck {
    pub name: String,
    pub output: String,
}

#[async_trait]
pub trait Forge: Send + Sync {
    /// The pull request from this repository's `branch`, open or not.
    async fn find(&self, branch: &str) -> Result<Option<Pull>>;
    async fn open(&self, new: NewPull<'_>) -> Result<Pull>;
    async fn get(&self, number: u32) -> Result<Pull>;
    async fn close(&self, number: u32) -> Result<()>;
    /// By anyone, oldest first.
    async fn remarks(&self, pull: &Pull) -> Result<Vec<Remark>>;
    async fn may_write(&self, account: &str) -> Result<bool>;
    async fn checks(&self, pull: &Pull, seen: &Seen) -> Result<Checks>;
}

pub fn of(remote: Option<&Remote>) -> Result<Box<dyn Forge>> {
    let parts =
        remote.and_then(|remote| Some((remote.forge?, remote.token_ref.clone()?, remote.web()?)));
    let (kind, token, web) = parts.ok_or_else(|| refusal!(Conflict, "forge-none"))?;
    let path = web.path().trim_matches('/').trim_end_matches(".git");
    Ok(match kind {
        ForgeKind::Github => {
            let api = match web.host_str().unwrap_or_default() {
                host if host == "github.com" || host.ends_with(".ghe.com") => {
                    format!("https://api.{host}/").parse()?
                }
                _ => web.join("/api/v3/")?,
            };
            let owner = path.split('/').next().unwrap_or_default().to_owned();
            Box::new(github::GitHub {
                api: Client::new(api.join(&format!("repos/{path}/"))?, token, github::HEADERS)?,
                owner,
            })
        }
        ForgeKind::Gitlab => {
            let project = web.join(&format!("/api/v4/projects/{}/", path.replace('/', "%2F")))?;
            Box::new(gitlab::GitLab { api: Client::new(project, token, &[])? })
        }
    })
}

/// `text` as Markdown that mentions nobody and, on GitLab, runs no quick action such as `/merge`.
pub fn verbatim(text: &str) -> String {
    // GitLab ends a block at any three backticks that start a line, however long its fence is.
    format!("```\n{}\n```", text.trim().replace("```", "'''"))
}
