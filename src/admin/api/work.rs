//! Jobs, runs and decisions.

use std::time::Duration;

use axum::Json;
use axum::http::HeaderMap;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Answer, Body, Call, Failure, Limit, Path, Query, Routes};
use crate::answers;
use crate::decisions::{self, Choice, Decision};
use crate::ids::{DecisionId, JobId, RunId};
use crate::jobs::runs::{self, RunDetail, RunStatus, RunSummary};
use crate::jobs::{self, JobView, NewJob};
use crate::store::Topic;
use crate::workflow::CommitId;
use crate::{clip, projects};

const LONGEST_WAIT: Duration = Duration::from_secs(25);
const MAX_RUN_DIFF: usize = 256 * 1024;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(dispatch, list_jobs))
        .routes(routes!(job))
        .routes(routes!(diff))
        .routes(routes!(decide))
        .routes(routes!(add_note))
        .routes(routes!(list_runs))
        .routes(routes!(run))
        .routes(routes!(list_decisions))
        .routes(routes!(answer))
        .routes(routes!(revert))
}

/// Start a job
#[utoipa::path(post, path = "/api/jobs", params(("Idempotency-Key" = Option<String>, Header, description = "A repeat with the same key returns the same job")), request_body = NewJob, responses((status = OK, body = JobView)))]
async fn dispatch(call: Call, headers: HeaderMap, Body(new): Body<NewJob>) -> Answer<JobView> {
    call.change(async |tx, actor| {
        let key = headers.get("idempotency-key").map(|key| key.as_bytes());
        Ok(jobs::dispatch_once(tx, actor, &call.app.sandbox, new, key).await?.into())
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct JobFilter {
    project: Option<String>,
    /// Only jobs with a lower number, for paging.
    before: Option<JobId>,
    limit: Option<Limit>,
}

/// Start a job that undoes a merged one
#[utoipa::path(post, path = "/api/jobs/{id}/revert", params(("id" = JobId, Path)), responses((status = OK, body = JobView)))]
async fn revert(call: Call, Path(id): Path<JobId>) -> Answer<JobView> {
    call.change(async |tx, actor| {
        Ok(jobs::revert::dispatch(tx, actor, &call.app.sandbox, id, None).await?.into())
    })
    .await
}

/// List jobs, newest first
#[utoipa::path(get, path = "/api/jobs", params(JobFilter), responses((status = OK, body = Vec<JobView>)))]
async fn list_jobs(call: Call, Query(filter): Query<JobFilter>) -> Answer<Vec<JobView>> {
    call.read(async |db, actor| {
        let found = match &filter.project {
            Some(name) => {
                let project = projects::named(db, actor, name).await?;
                jobs::recent(db, &project.id, filter.before, Limit::of(filter.limit)).await?
            }
            None => jobs::list(db, actor, filter.before, Limit::of(filter.limit)).await?,
        };
        Ok(found.into_iter().map(JobView::from).collect())
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Seen {
    /// Wait up to 25 seconds for the job's `version` to differ from this.
    seen: Option<i64>,
}

/// Get a job
#[utoipa::path(get, path = "/api/jobs/{id}", params(("id" = JobId, Path), Seen), responses((status = OK, body = JobView)))]
async fn job(
    call: Call,
    Path(id): Path<JobId>,
    Query(Seen { seen }): Query<Seen>,
) -> Answer<JobView> {
    let (store, deadline) = (&call.app.store, tokio::time::Instant::now() + LONGEST_WAIT);
    let mut changes = store.wakeups(Topic::JobChanged);
    loop {
        let job = jobs::named(&mut *store.read().await?, &call.actor, id).await?;
        if seen != Some(job.updated_at.0)
            || tokio::time::timeout_at(deadline, changes.next()).await.is_err()
        {
            return Ok(Json(job.into()));
        }
    }
}

/// Get what a job changes, as a patch
#[utoipa::path(get, path = "/api/jobs/{id}/diff", params(("id" = JobId, Path)), responses((status = OK, body = String, content_type = "text/x-diff")))]
async fn diff(
    call: Call,
    Path(id): Path<JobId>,
) -> Result<([(&'static str, &'static str); 1], Vec<u8>), Failure> {
    let job = jobs::named(&mut *call.app.store.read().await?, &call.actor, id).await?;
    job.require_changes()?;
    let source = projects::get(&mut *call.app.store.read().await?, &job.project)
        .await?
        .source(&call.app.config.data);
    let patch = source
        .run(move |source| source.patch(&job.progress.base, &job.progress.head, true))
        .await?;
    Ok(([("content-type", "text/x-diff")], patch))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Verdict {
    /// Required for a rejection. With a retry, it goes to the agent as a note.
    reason: Option<String>,
    /// Refuse unless this is the commit in question.
    commit: Option<String>,
    /// With a retry, the agent that is to take the stage over.
    agent: Option<String>,
}

/// Approve, reject, retry, accept the known failure of, raise the budget of, or cancel a job
#[utoipa::path(post, path = "/api/jobs/{id}/{choice}", params(("id" = JobId, Path), ("choice" = Choice, Path)), request_body = Verdict, responses((status = OK, body = JobView)))]
async fn decide(
    call: Call,
    Path((id, choice)): Path<(JobId, Choice)>,
    Body(verdict): Body<Verdict>,
) -> Answer<JobView> {
    let answer = answers::Answer { choice, note: verdict.reason.as_deref() };
    call.change(async |tx, actor| {
        if let Some(agent) = verdict.agent.as_ref().filter(|_| choice == Choice::Retry) {
            jobs::hand_over(tx, actor, id, agent).await?;
        }
        Ok(answers::on_job(tx, actor, &call.app.sandbox, id, answer, verdict.commit.as_deref())
            .await?
            .into())
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct RunFilter {
    job: Option<JobId>,
    /// Only runs with a lower number, for paging.
    before: Option<RunId>,
    limit: Option<Limit>,
}

/// List runs, newest first
#[utoipa::path(get, path = "/api/runs", params(RunFilter), responses((status = OK, body = Vec<RunSummary>)))]
async fn list_runs(call: Call, Query(filter): Query<RunFilter>) -> Answer<Vec<RunSummary>> {
    call.read(async |db, actor| {
        runs::list(db, actor, filter.job, filter.before, Limit::of(filter.limit)).await
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct After {
    /// Wait up to 25 seconds for the run to go past this `last_entry`, and leave out the entries up to it.
    after: Option<i64>,
}

/// Get a run, with its brief, transcript, diff and tokens
#[utoipa::path(get, path = "/api/runs/{id}", params(("id" = RunId, Path), After), responses((status = OK, body = RunDetail)))]
async fn run(
    call: Call,
    Path(id): Path<RunId>,
    Query(After { after }): Query<After>,
) -> Answer<RunDetail> {
    let (store, deadline) = (&call.app.store, tokio::time::Instant::now() + LONGEST_WAIT);
    let mut changes = store.wakeups(Topic::Transcripts);
    let mut run = loop {
        let run =
            runs::named(&mut *store.read().await?, &call.actor, id, after.unwrap_or(0)).await?;
        let is_stale = after == Some(run.last_entry) && run.summary.status == RunStatus::Running;
        if !is_stale || tokio::time::timeout_at(deadline, changes.next()).await.is_err() {
            break run;
        }
    };
    if let Some(left_at) = run.left_at.clone().filter(|commit| *commit != run.summary.commit) {
        let job = jobs::get(&mut *store.read().await?, run.summary.job).await?;
        let source = projects::get(&mut *store.read().await?, &job.project)
            .await?
            .source(&call.app.config.data);
        let (from, to) = (CommitId(run.summary.commit.clone()), CommitId(left_at));
        let patch = source.run(move |source| source.patch(&from, &to, false)).await?;
        run.diff = clip::middle(&String::from_utf8_lossy(&patch), MAX_RUN_DIFF);
    }
    Ok(Json(run))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewNote {
    text: String,
}

/// Steer a job's agent, or answer the question that it has asked
#[utoipa::path(post, path = "/api/jobs/{id}/notes", params(("id" = JobId, Path)), request_body = NewNote, responses((status = OK, body = JobView)))]
async fn add_note(call: Call, Path(id): Path<JobId>, Body(note): Body<NewNote>) -> Answer<JobView> {
    call.change(async |tx, actor| {
        let job = jobs::named(tx.db(), actor, id).await?;
        answers::note(tx, actor, &call.app.sandbox, &job, &note.text).await.map(|_| job.into())
    })
    .await
}

/// List the decisions that wait for a person
#[utoipa::path(get, path = "/api/decisions", responses((status = OK, body = Vec<Decision>)))]
async fn list_decisions(call: Call) -> Answer<Vec<Decision>> {
    call.read(async |db, actor| decisions::open(db, actor).await).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Reply {
    choice: Choice,
    note: Option<String>,
}

/// Answer a decision of any kind
#[utoipa::path(post, path = "/api/decisions/{id}", params(("id" = DecisionId, Path)), request_body = Reply, responses((status = OK, body = Decision)))]
async fn answer(
    call: Call,
    Path(id): Path<DecisionId>,
    Body(reply): Body<Reply>,
) -> Answer<Decision> {
    call.change(async |tx, actor| {
        let decision = decisions::numbered(tx.db(), actor, id).await?;
        let answer = answers::Answer { choice: reply.choice, note: reply.note.as_deref() };
        answers::give(tx, actor, &call.app.sandbox, &decision, answer).await?;
        decisions::get(tx.db(), id).await
    })
    .await
}
