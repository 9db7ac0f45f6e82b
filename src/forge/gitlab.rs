//! GitLab's REST API.

use anyhow::Result;
use async_trait::async_trait;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Checks, Client, FailedCheck, Forge, MOST_LOGS, NewPull, Pull, Remark, Seen, State};
use crate::workflow::CommitId;

const DEVELOPER: u64 = 30;

pub struct GitLab {
    pub api: Client,
}

#[derive(Deserialize)]
struct MergeRequest {
    iid: u32,
    web_url: String,
    state: String,
    /// Absent for a moment after it is opened.
    sha: Option<CommitId>,
    source_project_id: Option<u64>,
    target_project_id: u64,
    merge_commit_sha: Option<CommitId>,
    squash_commit_sha: Option<CommitId>,
    has_conflicts: Option<bool>,
    head_pipeline: Option<Pipeline>,
}

#[derive(Deserialize)]
struct Pipeline {
    id: u64,
    sha: CommitId,
    r#ref: String,
    status: String,
}

impl From<MergeRequest> for Pull {
    fn from(found: MergeRequest) -> Self {
        let head = found.sha.unwrap_or_default();
        let state = match found.state.as_str() {
            // A fast-forward makes neither commit.
            "merged" => State::Merged(
                found.merge_commit_sha.or(found.squash_commit_sha).unwrap_or(head.clone()),
            ),
            "closed" => State::Closed,
            _ => State::Open,
        };
        // One for the merged result runs on a commit of its own.
        let is_current =
            |pipeline: &Pipeline| pipeline.sha == head || pipeline.r#ref.ends_with("/merge");
        let pipeline =
            found.head_pipeline.filter(is_current).map(|pipeline| (pipeline.id, pipeline.status));
        Self {
            number: found.iid,
            url: found.web_url,
            state,
            head,
            has_conflicts: found.has_conflicts == Some(true),
            pipeline,
        }
    }
}

#[derive(Deserialize)]
struct Note {
    id: u64,
    r#type: Option<String>,
    body: String,
    author: Author,
    system: bool,
    resolved: Option<bool>,
    position: Option<Position>,
}

#[derive(Deserialize)]
struct Author {
    id: u64,
    username: String,
}

#[derive(Default, Deserialize)]
struct Position {
    new_path: Option<String>,
    new_line: Option<u32>,
}

#[derive(Deserialize)]
struct PipelineJob {
    id: u64,
    name: String,
    allow_failure: bool,
}

#[async_trait]
impl Forge for GitLab {
    async fn find(&self, branch: &str) -> Result<Option<Pull>> {
        let found: Vec<MergeRequest> = self
            .api
            .list("merge_requests", &[("source_branch", branch), ("state", "all")], "")
            .await?;
        // Anyone's fork can have a branch of that name.
        Ok(found
            .into_iter()
            .find(|it| it.source_project_id == Some(it.target_project_id))
            .map(Pull::from))
    }

    async fn open(&self, new: NewPull<'_>) -> Result<Pull> {
        let body = json!({"source_branch": new.branch, "target_branch": new.base, "title": new.title, "description": new.body, "remove_source_branch": true});
        Ok(self.api.send::<MergeRequest>(Method::POST, "merge_requests", body).await?.into())
    }

    async fn get(&self, number: u32) -> Result<Pull> {
        Ok(self.api.get::<MergeRequest>(&format!("merge_requests/{number}"), &[]).await?.into())
    }

    async fn close(&self, number: u32) -> Result<()> {
        self.api
            .send::<Value>(
                Method::PUT,
                &format!("merge_requests/{number}"),
                json!({"state_event": "close"}),
            )
            .await
            .map(drop)
    }

    async fn remarks(&self, pull: &Pull) -> Result<Vec<Remark>> {
        let notes: Vec<Note> = self
            .api
            .list(&format!("merge_requests/{}/notes", pull.number), &[("sort", "asc")], "")
            .await?;
        // A note with no type is in no thread, such as "LGTM".
        let wanted = notes
            .into_iter()
            .filter(|note| note.r#type.is_some() && !note.system && note.resolved != Some(true));
        let remark = |note: Note| {
            let Position { new_path: path, new_line: line } = note.position.unwrap_or_default();
            Remark {
                key: format!("note:{}", note.id),
                author: note.author.username,
                account: note.author.id.to_string(),
                path,
                line,
                text: note.body,
            }
        };
        Ok(wanted.map(remark).collect())
    }

    async fn may_write(&self, account: &str) -> Result<bool> {
        let member: Option<Value> = self.api.find(&format!("members/all/{account}")).await?;
        Ok(member.and_then(|member| member["access_level"].as_u64()) >= Some(DEVELOPER))
    }

    async fn checks(&self, pull: &Pull, seen: &Seen) -> Result<Checks> {
        let id = match pull.pipeline.as_ref().map(|(id, status)| (id, status.as_str())) {
            Some((id, "failed")) => id,
            Some((_, "success")) => return Ok(Checks::Passed),
            None | Some((_, "skipped")) => return Ok(Checks::Absent),
            Some(_) => return Ok(Checks::Running),
        };
        let (key, mut failed) = (format!("pipeline:{id}"), Vec::new());
        if seen.contains(&key) {
            return Ok(Checks::Failed { key, failed });
        }
        let jobs: Vec<PipelineJob> =
            self.api.list(&format!("pipelines/{id}/jobs"), &[("scope[]", "failed")], "").await?;
        for job in jobs.into_iter().filter(|job| !job.allow_failure) {
            let log = if failed.len() < MOST_LOGS {
                self.api.log(&format!("jobs/{}/trace", job.id)).await
            } else {
                None
            };
            failed.push(FailedCheck { name: job.name, output: log.unwrap_or_default() });
        }
        // It can fail with no job, as when its own file is wrong.
        if failed.is_empty() {
            failed.push(FailedCheck { name: key.clone(), output: String::new() });
        }
        Ok(Checks::Failed { key, failed })
    }
}
