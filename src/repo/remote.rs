//! Fetches from a project's remote and pushes to it, with git itself. Unlike the rest, nothing here blocks.
//!
//! The token reaches git in its environment, as a header for one origin. It is in no file and no argument.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use secrecy::ExposeSecret;

use super::{
    ForgeKind, Landing, Remote, Source, branch_ref, commit_id, large, mirror, oid, reaches,
};
use crate::clip::{self, Ends};
use crate::refusal::Outage;
use crate::workflow::CommitId;
use crate::{process, secrets};

const DEADLINE: Duration = Duration::from_secs(3600);
/// For a fetch that the work can do without.
const BRIEFLY: Duration = Duration::from_secs(20);
/// What git says when trying again later may help.
const OUTAGES: [&str; 13] = [
    "Could not resolve",
    "Failed to connect",
    "Connection refused",
    "Connection reset",
    "timed out",
    "too slow",
    "unreachable",
    "early EOF",
    "Empty reply",
    "CONNECT tunnel failed",
    "returned error: 5",
    "returned error: 429",
    "HTTP 5",
];

type LastFetch = Arc<tokio::sync::Mutex<Option<Instant>>>;

/// By ref: when the last fetch that succeeded began.
static FETCHES: LazyLock<Mutex<HashMap<PathBuf, LastFetch>>> = LazyLock::new(Mutex::default);

#[derive(Clone, Debug)]
pub struct Upstream {
    pub remote: Remote,
    /// Where the repository keeps the remote's base branch.
    pub reference: String,
    /// Work lands there, so the repository's own branch has no say.
    pub is_target: bool,
}

impl Upstream {
    /// A ref of our own, so that the user's branches and remote-tracking branches stay as they are.
    pub fn beside(remote: Remote, branch: &str, is_target: bool) -> Self {
        let reference = format!("refs/nodgate/{}/{branch}", &secrets::digest(&remote.url)[..8]);
        Self { remote, reference, is_target }
    }

    /// For a clone that is the service's own.
    pub fn cloned(remote: Remote, branch: &str) -> Self {
        Self { remote, reference: branch_ref(branch), is_target: true }
    }
}

impl Remote {
    /// Runs `git COMMAND URL ARGUMENTS` in the repository at `repo`, and returns what it printed.
    async fn git(&self, repo: &Path, command: &str, arguments: &[&str]) -> Result<String> {
        let (mut git, mut url) =
            (mirror::command(super::open(repo)?.commondir()), self.url.clone());
        // SSH would ask on the terminal.
        git.envs([("LC_ALL", "C"), ("SSH_ASKPASS_REQUIRE", "force"), ("SSH_ASKPASS", "false")]);
        if let Some((token, web)) = self.token_ref.as_ref().zip(self.web()) {
            let user =
                if self.forge == Some(ForgeKind::Gitlab) { "oauth2" } else { "x-access-token" };
            let basic = BASE64_STANDARD.encode(format!("{user}:{}", token.read()?.expose_secret()));
            let header = format!("http.{}/.extraHeader", web.origin().ascii_serialization());
            // An empty value clears what is set already. git would carry the header across a redirect.
            let settings = [
                (&*header, ""),
                (&*header, &format!("Authorization: Basic {basic}")),
                ("credential.helper", ""),
                ("http.followRedirects", "false"),
            ];
            git.env("GIT_CONFIG_COUNT", settings.len().to_string());
            for (index, (key, value)) in settings.into_iter().enumerate() {
                git.env(format!("GIT_CONFIG_KEY_{index}"), key)
                    .env(format!("GIT_CONFIG_VALUE_{index}"), value);
            }
            url = web.into();
            // GitLab redirects an address without it.
            if self.forge == Some(ForgeKind::Gitlab) && !url.ends_with(".git") {
                url = format!("{}.git", url.trim_end_matches('/'));
            }
        }
        git.args(command.split(' ')).arg(url).args(arguments);
        let (mut output, mut errors) = (Ends::new(1 << 16), Ends::new(1 << 12));
        let run = process::run(git.into(), b"", &mut output, Some(&mut errors));
        let said = match tokio::time::timeout(DEADLINE, run).await {
            Ok(Ok(0)) => return Ok(output.into_text()),
            Ok(Ok(_)) => errors.into_text(),
            Ok(Err(error)) => refuse!(Unavailable, "git-missing", cause = &error),
            Err(_) => "timed out".to_owned(),
        };
        let (url, cause) = (&self.url, clip::line(&said, 400));
        Err(match () {
            () if OUTAGES.iter().any(|words| said.contains(words)) => {
                refusal!(Unavailable, "remote-unreachable", url = url, cause = cause)
                    .context(Outage(None))
            }
            () if said.contains("[remote rejected]") => {
                refusal!(Conflict, "remote-rejected", url = url, cause = cause)
            }
            () if said.contains("could not read Username") => {
                refusal!(Denied, "remote-denied", url = url)
            }
            () => refusal!(Conflict, "remote-refused", url = url, cause = cause),
        })
    }

    pub async fn default_branch(&self, repo: &Path) -> Result<String> {
        let listed = self.git(repo, "ls-remote --symref --", &["HEAD"]).await?;
        let named =
            listed.strip_prefix("ref: refs/heads/").and_then(|rest| rest.split('\t').next());
        named.map(String::from).ok_or_else(|| refusal!(Invalid, "remote-empty", url = &self.url))
    }
}

impl Source {
    fn upstream(&self) -> Result<&Upstream> {
        self.upstream.as_ref().ok_or_else(|| refusal!(Conflict, "remote-none"))
    }

    async fn git(&self, command: &str, arguments: &[&str]) -> Result<String> {
        self.upstream()?.remote.git(&self.repo, command, arguments).await
    }

    async fn bring(&self, refspec: &str) -> Result<()> {
        self.git(&format!("{} --no-prune --", mirror::FETCH), &[refspec]).await.map(drop)
    }

    /// Fetches the base branch before a job. Work that lands locally goes on if that fails.
    pub async fn catch_up(&self) -> Result<()> {
        if self.upstream.as_ref().is_some_and(|upstream| upstream.is_target) {
            return self.fetch_base(Duration::ZERO).await;
        }
        self.try_to_catch_up(Duration::ZERO).await;
        Ok(())
    }

    /// Unless what is here is at most `age` old.
    pub async fn try_to_catch_up(&self, age: Duration) {
        if self.upstream.is_some()
            && let Ok(Err(error)) = tokio::time::timeout(BRIEFLY, self.fetch_base(age)).await
        {
            tracing::warn!("going on without a fetch: {}", error.root_cause());
        }
    }

    /// Jobs that start together share a fetch.
    async fn fetch_base(&self, age: Duration) -> Result<()> {
        let (asked, reference) = (Instant::now(), &self.upstream()?.reference);
        let last = FETCHES.lock().entry(self.repo.join(reference)).or_default().clone();
        let mut last = last.lock().await;
        if last.is_some_and(|began| began + age >= asked) {
            return Ok(());
        }
        let began = Instant::now();
        // Only we write this ref, so a lock file was left by a crash.
        let _ =
            std::fs::remove_file(self.open_repo()?.commondir().join(format!("{reference}.lock")));
        self.bring(&format!("+{}:{reference}", branch_ref(&self.branch))).await?;
        if self.uses_large_files(reference)? {
            self.git("lfs fetch", &[reference]).await?;
        }
        *last = Some(began);
        Ok(())
    }

    fn uses_large_files(&self, revision: &str) -> Result<bool> {
        let repo = self.open_repo()?;
        let rules = repo
            .revparse_single(&format!("{revision}:.gitattributes"))
            .and_then(|found| found.peel_to_blob());
        Ok(rules.is_ok_and(|rules| memchr::memmem::find(rules.content(), b"filter=lfs").is_some()))
    }

    /// Moves the remote's `branch` to `to`, if it is still at `from`.
    pub async fn push(&self, branch: &str, from: Option<&CommitId>, to: &CommitId) -> Result<()> {
        let commit = to.clone();
        self.run(move |source| source.hand_over(&commit)).await?;
        if large::is_used(&self.mirror) {
            self.git("lfs push", &[&to.0]).await?;
        }
        let name = branch_ref(branch);
        let lease = format!("--force-with-lease={name}:{}", from.map_or("", |from| &from.0));
        let push = format!("push --quiet --no-follow-tags --recurse-submodules=no {lease} --");
        self.git(&push, &[&format!("{to}:{name}")]).await.map(drop)
    }

    /// As [`Source::land`], on the remote's base branch.
    pub async fn land_there(&self, from: &CommitId, to: &CommitId) -> Result<Landing> {
        let (pushed, reference) =
            (self.push(&self.branch, Some(from), to).await, &self.upstream()?.reference);
        if pushed.is_ok() {
            // It spares the next in the queue a failed push, and the next fetch would do the same.
            let _ = self.open_repo()?.reference_matching(
                reference,
                oid(to)?,
                true,
                oid(from)?,
                "nodgate",
            );
            return Ok(Landing::Landed);
        }
        // A push can succeed and its answer be lost.
        self.fetch_base(Duration::ZERO).await?;
        let tip = commit_id(self.open_repo()?.refname_to_id(reference)?);
        match () {
            () if tip == *from => pushed.map(|()| Landing::Landed),
            () if self.contains(&tip, to).await? => Ok(Landing::Landed),
            () => Ok(Landing::Overtaken),
        }
    }

    /// Where the remote's `branch` is. That commit is in the repository afterwards.
    pub async fn remote_head(&self, branch: &str) -> Result<Option<CommitId>> {
        let name = branch_ref(branch);
        let listed = self.git("ls-remote --", &[&name]).await?;
        let found = listed.lines().find_map(|line| line.strip_suffix(&name)?.strip_suffix('\t'));
        let Some(head) = found.map(|id| CommitId(id.to_owned())) else { return Ok(None) };
        if self.open_repo()?.find_commit(oid(&head)?).is_err() {
            self.bring(&name).await?;
        }
        Ok(Some(head))
    }

    pub async fn contains(&self, tip: &CommitId, commit: &CommitId) -> Result<bool> {
        let (tip, commit) = (oid(tip)?, oid(commit)?);
        self.run(move |source| Ok(reaches(&source.open_repo()?, tip, commit))).await
    }
}
