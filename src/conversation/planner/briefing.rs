//! What a responder is told before a conversation.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::turns::Pending;
use crate::app::App;
use crate::catalog::{agents, templates};
use crate::people::Actor;
use crate::projects::Project;
use crate::store::Db;
use crate::workflow::Progress;
use crate::{clip, jobs, plans};

const MAX_DIFF: usize = 32 * 1024;
const RECENT_JOBS: u32 = 10;
const MOST_PROJECTS: usize = 50;
/// A fetch before every message would make chat as slow as the remote.
const FRESH_ENOUGH: Duration = Duration::from_secs(300);

pub async fn for_project(
    app: &App,
    asker: &Actor,
    project: &Project,
    turn: &Pending,
    recap: Option<&str>,
) -> Result<String> {
    let source = project.source(&app.config.data);
    source.try_to_catch_up(FRESH_ENOUGH).await;
    // A repository that cannot be read is no reason not to talk.
    let own =
        source.run(|source| source.instructions(&source.refresh()?)).await.unwrap_or_default();
    let (db, mut about) = (&mut *app.store.read().await?, None);
    if let Some(job) = turn.job_id {
        let job = jobs::named(db, asker, job).await?;
        let (context, Progress { base, head, .. }) =
            (jobs::follow_up::context(db, &job).await?, job.progress);
        let patch =
            source.run(move |source| source.patch(&base, &head, false)).await.unwrap_or_default();
        about = Some(prompt!(
            "job_with_diff",
            context = context,
            diff = clip::middle(&String::from_utf8_lossy(&patch), MAX_DIFF)
        ));
    }
    let stages: Vec<_> =
        project.workflow(db).await?.stages.into_iter().map(|stage| stage.name).collect();
    let (roles, workflows) =
        (agents::assignments(db, &project.id).await?, templates::list(db).await?);
    let plan = plans::waiting(db, turn.chat_id, &project.id)
        .await?
        .map(|(plan, _)| json!({"tasks": plan.tasks}).to_string());
    Ok(prompt!(
        "planner",
        project = overview(db, project, RECENT_JOBS).await?,
        branch = project.branch,
        test_command = project.test_command,
        stages = stages,
        workflows = workflows,
        roles = roles,
        plan = plan,
        about = about,
        recap = recap,
        instructions = own,
    ))
}

pub async fn for_many(db: &mut Db, projects: &[Project], recap: Option<&str>) -> Result<String> {
    let mut overviews = Vec::new();
    for project in projects.iter().take(MOST_PROJECTS) {
        overviews.push(overview(db, project, RECENT_JOBS / 2).await?);
    }
    Ok(prompt!("adviser", projects = overviews, recap = recap))
}

async fn overview(db: &mut Db, project: &Project, most_jobs: u32) -> Result<String> {
    let summary = |job: &jobs::Job| json!({"id": job.id, "title": job.title, "status": job.status(), "reason": job.progress.stop().map(|stop| stop.reason.to_string())});
    let jobs: Vec<Value> =
        jobs::recent(db, &project.id, None, most_jobs).await?.iter().map(summary).collect();
    Ok(prompt!(
        "overview",
        name = project.id,
        state = project.state,
        description = project.description,
        jobs = jobs
    ))
}
