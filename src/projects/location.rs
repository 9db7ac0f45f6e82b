//! Finds a project's repository and its remote, and clones one that is given by URL.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::detect::{self, Found};
use crate::data_dir::DataDir;
use crate::repo::{self, ForgeKind, Remote, Source, Upstream};
use crate::runner::Scratch;
use crate::secrets::SecretRef;
use crate::workers;
use crate::workflow::Delivery;

#[derive(
    Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args, utoipa::ToSchema,
)]
#[command(next_help_heading = "Delivery")]
pub struct RemoteChange {
    /// How approved work lands
    #[arg(long, ignore_case = true, value_name = "HOW")]
    pub deliver: Option<Delivery>,
    /// What is fetched before each job, and delivered to [default: the repository's origin]
    #[arg(long, value_name = "URL")]
    pub remote: Option<String>,
    /// Where the token for the remote's host is: env:NAME or file:PATH
    #[arg(long, value_name = "REF")]
    pub token_ref: Option<SecretRef>,
    /// What the remote's host runs, unless it is github.com or gitlab.com
    #[arg(long, ignore_case = true)]
    pub forge: Option<ForgeKind>,
}

impl RemoteChange {
    /// A token does not follow a remote to another host.
    pub fn apply(&self, before: Option<Remote>) -> Result<Option<Remote>> {
        let remote = match self.remote.as_deref().map(str::trim) {
            None => before,
            Some("") => None,
            Some(url) => {
                let new = Remote::at(url)?;
                let kept = before.filter(|before| before.is_on_host_of(&new));
                Some(kept.map_or(new.clone(), |kept| Remote { url: new.url, ..kept }))
            }
        };
        let Some(remote) = remote else {
            return if self.token_ref.is_some() {
                Err(refusal!(Invalid, "remote-none"))
            } else {
                Ok(None)
            };
        };
        let (token_ref, forge) =
            (self.token_ref.clone().or(remote.token_ref), self.forge.or(remote.forge));
        Ok(Some(Remote { token_ref, forge, url: remote.url }))
    }
}

/// `repo` is a path or a URL. For a URL, the clone comes with what was found.
pub async fn locate(
    data: &DataDir,
    repo: &str,
    branch: Option<String>,
    change: &RemoteChange,
) -> Result<(Found, Option<Scratch>)> {
    if !repo::is_url(repo) {
        let path = repo.to_owned();
        let found =
            workers::blocking(move || detect::inspect(Path::new(&path), branch.as_deref())).await?;
        return Ok((Found { remote: change.apply(found.remote)?, ..found }, None));
    }
    let remote =
        change.apply(Some(Remote::at(repo)?))?.ok_or_else(|| refusal!(Invalid, "remote-none"))?;
    let folder = Scratch::new(data);
    git2::Repository::init_bare(folder.path())?;
    let branch = match branch {
        Some(branch) => branch,
        None => remote.default_branch(&folder.path()).await?,
    };
    let upstream = Some(Upstream::cloned(remote.clone(), &branch));
    let source = Source { repo: folder.path(), mirror: folder.path(), branch, upstream };
    source.catch_up().await?;
    let found = source.run(|source| detect::inspect(&source.repo, Some(&source.branch))).await?;
    Ok((Found { repo: remote.url.clone(), remote: Some(remote), ..found }, Some(folder)))
}
