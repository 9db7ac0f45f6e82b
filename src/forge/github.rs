//! GitHub's REST API.

use anyhow::Result;
use async_trait::async_trait;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Checks, Client, FailedCheck, Forge, MOST_LOGS, NewPull, Pull, Remark, Seen, State};
use crate::refusal::{self, RefusalKind};
use crate::workflow::CommitId;

pub const HEADERS: &[(&str, &str)] =
    &[("accept", "application/vnd.github+json"), ("x-github-api-version", "2022-11-28")];

pub struct GitHub {
    pub api: Client,
    pub owner: String,
}

#[derive(Deserialize)]
struct PullRequest {
    number: u32,
    html_url: String,
    state: String,
    head: Head,
    merged_at: Option<String>,
    /// Of a trial merge, until it is merged.
    merge_commit_sha: Option<CommitId>,
    mergeable: Option<bool>,
}

#[derive(Deserialize)]
struct Head {
    sha: CommitId,
}

impl From<PullRequest> for Pull {
    fn from(found: PullRequest) -> Self {
        let state = match (found.merged_at, found.state.as_str()) {
            (Some(_), _) => State::Merged(found.merge_commit_sha.unwrap_or(found.head.sha.clone())),
            (None, "open") => State::Open,
            (None, _) => State::Closed,
        };
        let has_conflicts = found.mergeable == Some(false);
        Self {
            number: found.number,
            url: found.html_url,
            state,
            head: found.head.sha,
            has_conflicts,
            pipeline: None,
        }
    }
}

/// A review, or a comment on a line.
#[derive(Deserialize)]
struct Comment {
    id: u64,
    user: Option<User>,
    body: Option<String>,
    state: Option<String>,
    pull_request_review_id: Option<u64>,
    path: Option<String>,
    line: Option<u32>,
}

#[derive(Deserialize)]
struct User {
    login: String,
}

impl Comment {
    fn is(&self, state: &str) -> bool {
        self.state.as_deref() == Some(state)
    }

    fn remark(self, kind: &str) -> Option<Remark> {
        let (author, text) = (self.user?.login, self.body.filter(|body| !body.trim().is_empty())?);
        Some(Remark {
            key: format!("{kind}:{}", self.id),
            account: author.clone(),
            author,
            path: self.path,
            line: self.line,
            text,
        })
    }
}

#[derive(Deserialize)]
struct CheckRun {
    id: u64,
    name: String,
    status: String,
    conclusion: Option<String>,
    #[serde(default)]
    output: Value,
    #[serde(default)]
    app: Value,
    /// Of a job in Actions, which has the same id as its check run.
    run_id: Option<u64>,
}

#[derive(Deserialize)]
struct CommitStatus {
    id: u64,
    state: String,
    context: String,
    description: Option<String>,
}

impl GitHub {
    /// A fine-grained token cannot read checks, but it can read the jobs behind those of Actions.
    async fn actions(&self, commit: &CommitId) -> Result<Vec<CheckRun>> {
        let mut jobs = Vec::new();
        for run in self
            .api
            .list::<Value>("actions/runs", &[("head_sha", &commit.0)], "/workflow_runs")
            .await?
        {
            jobs.extend(
                self.api.list(&format!("actions/runs/{}/jobs", run["id"]), &[], "/jobs").await?,
            );
        }
        Ok(jobs)
    }
}

#[async_trait]
impl Forge for GitHub {
    async fn find(&self, branch: &str) -> Result<Option<Pull>> {
        let query = [("head", &*format!("{}:{branch}", self.owner)), ("state", "all")];
        Ok(self
            .api
            .get::<Vec<PullRequest>>("pulls", &query)
            .await?
            .into_iter()
            .next()
            .map(Pull::from))
    }

    async fn open(&self, new: NewPull<'_>) -> Result<Pull> {
        let body =
            json!({"head": new.branch, "base": new.base, "title": new.title, "body": new.body});
        Ok(self.api.send::<PullRequest>(Method::POST, "pulls", body).await?.into())
    }

    async fn get(&self, number: u32) -> Result<Pull> {
        Ok(self.api.get::<PullRequest>(&format!("pulls/{number}"), &[]).await?.into())
    }

    async fn close(&self, number: u32) -> Result<()> {
        self.api
            .send::<Value>(Method::PATCH, &format!("pulls/{number}"), json!({"state": "closed"}))
            .await
            .map(drop)
    }

    async fn remarks(&self, pull: &Pull) -> Result<Vec<Remark>> {
        let reviews: Vec<Comment> =
            self.api.list(&format!("pulls/{}/reviews", pull.number), &[], "").await?;
        let mut on_lines: Vec<Comment> =
            self.api.list(&format!("pulls/{}/comments", pull.number), &[], "").await?;
        // The token's owner also sees the review that they are still writing.
        let is_draft = |id| reviews.iter().any(|review| review.id == id && review.is("PENDING"));
        on_lines.retain(|comment| !comment.pull_request_review_id.is_some_and(is_draft));
        let reviews = reviews
            .into_iter()
            .filter(|review| review.is("CHANGES_REQUESTED") || review.is("COMMENTED"));
        let on_lines = on_lines.into_iter().filter_map(|comment| comment.remark("comment"));
        Ok(reviews.filter_map(|review| review.remark("review")).chain(on_lines).collect())
    }

    async fn may_write(&self, account: &str) -> Result<bool> {
        let name =
            percent_encoding::utf8_percent_encode(account, percent_encoding::NON_ALPHANUMERIC);
        let found: Option<Value> =
            self.api.find(&format!("collaborators/{name}/permission")).await?;
        Ok(found
            .is_some_and(|found| found["permission"] == "admin" || found["permission"] == "write"))
    }

    async fn checks(&self, pull: &Pull, seen: &Seen) -> Result<Checks> {
        let commit = format!("commits/{}", pull.head);
        let mut runs: Vec<CheckRun> =
            match self.api.list(&format!("{commit}/check-runs"), &[], "/check_runs").await {
                Err(error) if refusal::kind_of(&error) == Some(RefusalKind::Denied) => {
                    self.actions(&pull.head).await?
                }
                runs => runs?,
            };
        let mut statuses: Vec<CommitStatus> =
            self.api.list(&format!("{commit}/status"), &[], "/statuses").await?;
        if runs.iter().any(|run| run.status == "queued" || run.status == "in_progress") {
            return Ok(Checks::Running);
        }
        // These may wait for a person, so a failure beside them is not held back.
        let has_no_verdict = |run: &CheckRun| {
            matches!(run.conclusion.as_deref(), None | Some("action_required" | "cancelled"))
        };
        let otherwise = match () {
            () if runs.is_empty() && statuses.is_empty() => Checks::Absent,
            () if runs.iter().any(has_no_verdict)
                || statuses.iter().any(|it| it.state == "pending") =>
            {
                Checks::Running
            }
            () => Checks::Passed,
        };
        runs.retain(|run| matches!(run.conclusion.as_deref(), Some("failure" | "timed_out")));
        statuses.retain(|status| status.state == "failure" || status.state == "error");
        let Some(latest) =
            runs.iter().map(|run| run.id).chain(statuses.iter().map(|status| status.id)).max()
        else {
            return Ok(otherwise);
        };
        let (key, mut failed) = (format!("check:{latest}"), Vec::new());
        if seen.contains(&key) {
            return Ok(Checks::Failed { key, failed });
        }
        for run in runs {
            let mut parts: Vec<_> = ["title", "summary", "text"]
                .iter()
                .filter_map(|part| run.output[part].as_str().map(String::from))
                .collect();
            if (run.app["slug"] == "github-actions" || run.run_id.is_some())
                && failed.len() < MOST_LOGS
            {
                parts.extend(self.api.log(&format!("actions/jobs/{}/logs", run.id)).await);
            }
            failed.push(FailedCheck { name: run.name, output: parts.join("\n") });
        }
        failed.extend(statuses.into_iter().map(|status| FailedCheck {
            name: status.context,
            output: status.description.unwrap_or_default(),
        }));
        Ok(Checks::Failed { key, failed })
    }
}
