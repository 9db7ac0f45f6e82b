//! Starts a job. What can be known to be wrong is refused here, before any money is spent.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::types::Json;

use super::{Facts, Job};
use crate::attachments::{self, Owner};
use crate::catalog::{agents, resources, templates};
use crate::decisions::Rule;
use crate::ids::{AttachmentId, JobId, PlanId, Subject};
use crate::notices::{self, News, Origin};
use crate::people::{Actor, Role};
use crate::runner::Sandbox;
use crate::store::{Topic, Tx, audit};
use crate::workflow::{Delivery, Gate, Progress, Status};
use crate::{clip, clock, projects, secrets};

const MAX_BRIEF: usize = 1 << 20;
const MAX_TITLE: usize = 80;

#[derive(Debug, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewJob {
    pub project: String,
    /// What to do. Its first line is the job's title. On the command line, - reads standard input
    #[arg(allow_hyphen_values = true)]
    pub text: String,
    /// [default: the project's engineer]
    #[arg(long)]
    pub agent: Option<String>,
    /// [default: the project's template]
    #[arg(long)]
    pub template: Option<String>,
    /// In place of the agent's own resource
    #[arg(long)]
    pub resource: Option<String>,
}

impl NewJob {
    pub fn of(project: &str, text: String) -> Self {
        Self { project: project.to_owned(), text, agent: None, template: None, resource: None }
    }
}

/// What a job inherits from the chat or the plan that it came from.
#[derive(Default)]
pub struct Provenance {
    pub origin: Option<Origin>,
    pub plan: Option<PlanId>,
    pub title: Option<String>,
    pub after: Vec<JobId>,
    pub files: Vec<AttachmentId>,
    /// For the agent alone. It goes into no commit and no pull request.
    pub background: String,
    pub is_quiet: bool,
    pub reverts: Option<JobId>,
    /// For a project that merges locally: how the job that it reverts was delivered.
    pub delivery: Option<Delivery>,
}

pub async fn dispatch(
    tx: &mut Tx,
    actor: &Actor,
    sandbox: &Sandbox,
    new: NewJob,
    from: Provenance,
) -> Result<Job> {
    actor.require(Role::Operator)?;
    let project = projects::named(tx.db(), actor, &new.project).await?;
    project.require_open()?;
    let text = new.text.trim_start_matches('\u{feff}').trim();
    if text.is_empty() || text.len() > MAX_BRIEF {
        refuse!(Invalid, "brief-size", megabytes = MAX_BRIEF >> 20);
    }
    sandbox.require().await?;
    let agent = match &new.agent {
        Some(agent) => agents::named(tx.db(), agent).await?,
        None => agents::usual(tx.db(), &project.id).await?,
    };
    let resource = resources::resolve(tx.db(), new.resource.as_deref()).await?;
    let mut template = match &new.template {
        Some(name) => templates::named(tx.db(), name).await?,
        None => project.workflow(tx.db()).await?,
    };
    let missing =
        |stage| refusal!(Conflict, "no-test-command", stage = stage, project = &project.id);
    template.inherit(project.test_command.as_deref()).map_err(missing)?;
    // `merge` stands for however the project's work lands, so that one template serves every project.
    template.redirect(Delivery::Merge, project.deliver);
    template.redirect(Delivery::Merge, from.delivery.unwrap_or(Delivery::Merge));
    template.delivery().map_or(Ok(()), |delivery| project.require_means(delivery))?;
    for stage in template.stages.iter().filter(|stage| stage.gate == Gate::HumanApprove) {
        let rule = Rule::for_approval(&stage.approval, actor.user.id);
        let able = projects::members(tx.db(), &project.id)
            .await?
            .iter()
            .filter(|user| rule.may_approve(user))
            .count();
        if able < rule.needed {
            refuse!(
                Conflict,
                "approval-impossible",
                stage = &stage.name,
                needed = rule.needed,
                able = able
            );
        }
    }

    let title =
        clip::line(from.title.as_deref().or(text.lines().next()).unwrap_or_default(), MAX_TITLE);
    let id: JobId = sqlx::query_scalar(
        "INSERT INTO jobs (handle, project, title, requester, agent, resource, plan_id, branch, cap, status,
                           template, progress, facts, created_at, updated_at, builds_on, is_quiet, reverts, cap_tokens, max_concurrency)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, '', ?8, ?9, ?10, ?11, ?12, ?13, ?13, ?14, ?15, ?16, ?17, ?18) RETURNING id",
    )
    .bind(secrets::handle())
    .bind(&project.id)
    .bind(&title)
    .bind(actor.user.id)
    .bind(&agent.id)
    .bind(resource)
    .bind(from.plan)
    .bind(project.job_budget)
    .bind(Status::Queued)
    .bind(Json(&template))
    // A revert rightly takes tests out, so the guard goes straight to a person.
.bind(Json(Progress { was_warned: from.reverts.is_some(), ..Progress::new(&template) }))
    .bind(Json(Facts::default()))
    .bind(clock::now()).bind(Json(&from.after)).bind(from.is_quiet).bind(from.reverts).bind(project.job_budget_tokens).bind(project.job_max_concurrency)
    .fetch_one(tx.db())
    .await?;
    sqlx::query(
        "UPDATE jobs SET branch = 'nodgate/' || id WHERE id = ?1;
         INSERT INTO briefs VALUES (?1, ?2, ?4);
         INSERT OR IGNORE INTO job_waits SELECT ?1, value FROM json_each(?3)",
    )
    .bind(id)
    .bind(text)
    .bind(Json(&from.after))
    .bind(&from.background)
    .execute(tx.db())
    .await?;

    attachments::attach(tx, Owner::Job(id), &from.files).await?;

    let subject = Subject::Job(id);
    let detail = json!({"title": title, "agent": agent.id, "template": template.name, "plan": from.plan, "reverts": from.reverts, "brief_sha256": secrets::digest(text)});
    audit::record(tx, actor.by(), "job.dispatch", subject, Some(&project.id), detail).await?;
    if let Some(origin) = &from.origin {
        notices::show(tx, origin, actor.user.id, subject).await?;
    }
    notices::touch(tx, subject, Some(&project.id), News::Urgent).await?;
    tx.wake(Topic::Jobs);
    super::get(tx.db(), id).await
}

/// A repeat with the same `key`, by the same person, returns the job that the first one started.
pub async fn dispatch_once(
    tx: &mut Tx,
    actor: &Actor,
    sandbox: &Sandbox,
    new: NewJob,
    key: Option<&[u8]>,
) -> Result<Job> {
    let Some(key) = key.filter(|key| !key.is_empty()).map(|key| secrets::digest(&hex::encode(key)))
    else {
        return dispatch(tx, actor, sandbox, new, Provenance::default()).await;
    };
    let request = secrets::digest(&serde_json::to_string(&new)?);
    let earlier = sqlx::query_as::<_, (JobId, String)>(
        "SELECT job_id, request FROM dispatch_keys WHERE user_id = ? AND key = ?",
    );
    match earlier.bind(actor.user.id).bind(&key).fetch_optional(tx.db()).await? {
        Some((job, same)) if same == request => super::named(tx.db(), actor, job).await,
        Some((job, _)) => refuse!(Conflict, "dispatch-key-reused", job = &job),
        None => {
            let job = dispatch(tx, actor, sandbox, new, Provenance::default()).await?;
            let insert = sqlx::query("INSERT INTO dispatch_keys VALUES (?, ?, ?, ?)");
            insert
                .bind(job.id)
                .bind(actor.user.id)
                .bind(key)
                .bind(request)
                .execute(tx.db())
                .await?;
            Ok(job)
        }
    }
}
