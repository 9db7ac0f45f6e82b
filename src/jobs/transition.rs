//! Applies an event to a job: its state, the audit entry, its questions and its cards commit together.

use anyhow::Result;
use serde_json::json;
use sqlx::types::Json;

use super::{Job, results, runs};
use crate::catalog::{agents, rests};
use crate::decisions::{self, Choice, Kind, Question, Rule};
use crate::egress::Host;
use crate::ids::{DecisionId, JobId, Subject};
use crate::notices::{self, News, Notice, Round};
use crate::people::{self, Actor, Role};
use crate::projects::ProjectChange;
use crate::store::audit::{self, By};
use crate::store::{Topic, Tx};
use crate::text::Text;
use crate::workflow::{self, Approval, Delivery, Effect, Event, Remedy, Status, Step, Stop};
use crate::{attachments, clock, lifecycle, projects};

/// A shorter pause disturbs nobody.
const QUIET_PAUSE: i64 = 20 * clock::MINUTE;

/// Refuses if the job has moved on since `job` was read. Its `branch` and `facts` are stored too.
pub async fn advance(tx: &mut Tx, by: By<'_>, mut job: Job, event: Event) -> Result<Job> {
    let (subject, stage, name) = (Subject::Job(job.id), job.stage().name.clone(), event.name());
    let out_of_turn = |job: &Job| {
        refusal!(Conflict, "job-out-of-turn", job = &job.id, status = job.status().text())
    };
    if event == Event::Retried {
        if let Some(Remedy::Wait { until }) = job.progress.stop().map(|stop| stop.remedy) {
            rests::cut_short(tx, until).await?;
        }
        results::forget_failures(tx, &job.project).await?;
        attachments::drop_unreadable(tx, attachments::Owner::Job(job.id)).await?;
        // The person may have just corrected the project's test command.
        let project = projects::get(tx.db(), &job.project).await?;
        let _ = job.template.inherit(project.test_command.as_deref());
        // Or have turned to pull requests, when a protected branch refused the push.
        if project.deliver == Delivery::PullRequest {
            job.template.redirect(Delivery::Push, project.deliver);
        }
        sqlx::query("UPDATE jobs SET template = ? WHERE id = ?")
            .bind(Json(&job.template))
            .bind(job.id)
            .execute(tx.db())
            .await?;
    }
    let (status_before, stage_before) = (job.status(), job.progress.stage);
    let (progress, effects) =
        workflow::decide(&job.template, &job.progress, event).map_err(|_| out_of_turn(&job))?;
    (job.progress, job.facts.activity) = (progress, None);
    if job.progress.step == Step::Work {
        job.facts.worker.clear();
    }

    let update = sqlx::query(
        "UPDATE jobs SET status = ?, progress = ?, facts = ?, branch = ?, rev = rev + 1, updated_at = max(?, updated_at + 1)
         WHERE id = ? AND rev = ?",
    );
    let update = update
        .bind(job.status())
        .bind(Json(&job.progress))
        .bind(Json(&job.facts))
        .bind(&job.branch);
    if update.bind(clock::now()).bind(job.id).bind(job.rev).execute(tx.db()).await?.rows_affected()
        == 0
    {
        return Err(out_of_turn(&super::get(tx.db(), job.id).await?));
    }
    job.rev += 1;
    audit::record(
        tx,
        by,
        &format!("job.{name}"),
        subject,
        Some(&job.project),
        record(&job, &stage),
    )
    .await?;
    let news = if effects.is_empty() { News::Progress } else { News::Urgent };
    if job.progress.stop().is_some() && job.paused_until().is_none_or(is_long_off)
        || job.status() == Status::Waiting
    {
        speak_up(tx, &job).await?;
    }
    notices::touch(tx, subject, Some(&job.project), news).await?;
    if let Some(plan) =
        job.plan_id.filter(|_| (status_before, stage_before) != (job.status(), job.progress.stage))
    {
        notices::touch(tx, Subject::Plan(plan), Some(&job.project), News::Progress).await?;
    }
    tx.wake(Topic::JobChanged);
    if !matches!(status_before, Status::Queued | Status::Running) {
        tx.wake(Topic::Jobs);
    }
    for effect in effects {
        match effect {
            Effect::Withdraw => decisions::withdraw(tx, by, subject).await?,
            Effect::AskApproval(gate) => {
                ask_approval(tx, &job, &job.template.stages[gate].approval).await?
            }
            Effect::AskAboutStop(Stop { reason, remedy, .. }) => {
                let options: &[_] = match remedy {
                    Remedy::Retry | Remedy::Wait { .. } => &[Choice::Retry, Choice::Cancel],
                    Remedy::RetryOrAccept => &[Choice::Retry, Choice::Accept, Choice::Cancel],
                    Remedy::RaiseBudget { .. } => &[Choice::Raise, Choice::Cancel],
                };
                let rule =
                    Rule { requester: Some(job.requester), ..Rule::for_role(Role::Operator) };
                let decision = ask(tx, &job, Kind::Stop, options, reason, rule).await?;
                if let Remedy::Wait { until } | Remedy::RaiseBudget { renews_at: Some(until), .. } =
                    remedy
                {
                    decisions::end_at(tx, decision, until).await?;
                }
                // The admins, who alone can raise it, may follow no chat that has the card.
                if matches!(remedy, Remedy::RaiseBudget { .. })
                    && !notices::is_in_a_group(tx.db(), subject).await?
                {
                    let admins = people::with_role(tx.db(), Role::Admin).await?;
                    notices::show_directly(tx, subject, Some(&job.project), &admins).await?;
                }
                if job.paused_until().is_none_or(is_long_off) {
                    notices::call_attention(tx, subject, decision, Round::First).await?;
                }
            }
            Effect::Offered => {
                notices::under_cards(tx, subject, |card| Notice::Offered { card, job: job.id })
                    .await?
            }
            Effect::Ended => end(tx, &job).await?,
        }
    }
    Ok(job)
}

fn is_long_off(time: i64) -> bool {
    time >= clock::now() + QUIET_PAUSE
}

/// Gives a plan's task a card of its own, wherever the plan has one.
pub async fn speak_up(tx: &mut Tx, job: &Job) -> Result<()> {
    let Some(plan) = job.plan_id.filter(|_| job.is_quiet) else { return Ok(()) };
    sqlx::query("UPDATE jobs SET is_quiet = 0 WHERE id = ?").bind(job.id).execute(tx.db()).await?;
    notices::show_beside(tx, Subject::Plan(plan), Subject::Job(job.id), &job.project).await
}

fn record(job: &Job, stage: &str) -> serde_json::Value {
    let mut detail = json!({"stage": stage, "status": job.status(), "commit": job.progress.head});
    for (_, failure) in &job.progress.disputes {
        detail["changed_checks"] = json!(failure.changed_checks);
    }
    match &job.progress.step {
        Step::Blocked { stop, .. } => detail["reason"] = stop.reason.to_string().into(),
        Step::Land(commit) | Step::Done { landed: Some(commit) } => detail["lands"] = json!(commit),
        Step::Offered => detail["pull_request"] = json!(job.pull.as_ref().map(|pull| &pull.url)),
        _ => {}
    }
    detail
}

async fn approval_question(tx: &mut Tx, job: &Job) -> Result<Text> {
    let (commit, branch) =
        (job.progress.head.short(), projects::get(tx.db(), &job.project).await?.branch);
    Ok(match (job.stage().deliver, &job.pull) {
        (None, _) if job.progress.step == Step::Vouch => text!("ask-vouch", commit = commit),
        (None, _) => text!("ask-stage", commit = commit, stage = &job.stage().name),
        _ if job.facts.diff.files == 0 => text!("ask-close"),
        (Some(Delivery::Merge), _) => text!("ask-merge", commit = commit, branch = branch),
        (Some(Delivery::Push), _) => text!("ask-push", commit = commit, branch = branch),
        (Some(Delivery::PullRequest), None) => text!("ask-pull", commit = commit, branch = branch),
        (Some(Delivery::PullRequest), Some(_)) => text!("ask-pull-again", commit = commit),
    })
}

async fn ask(
    tx: &mut Tx,
    job: &Job,
    kind: Kind,
    options: &[Choice],
    text: Text,
    rule: Rule,
) -> Result<DecisionId> {
    let (project, subject) = (Some(job.project.as_str()), Subject::Job(job.id));
    decisions::ask(
        tx,
        Question { kind, project, subject, bound_to: &job.progress.head.0, options, text, rule },
    )
    .await
}

async fn ask_approval(tx: &mut Tx, job: &Job, approval: &Approval) -> Result<()> {
    let (subject, text) = (Subject::Job(job.id), approval_question(tx, job).await?);
    let id = ask(
        tx,
        job,
        Kind::Approval,
        &[Choice::Approve, Choice::Reject],
        text,
        Rule::for_approval(approval, job.requester),
    )
    .await?;
    decisions::schedule(tx, id, approval.remind_after_s, approval.escalate_after_s).await?;
    // Those who must approve may follow no chat that has the card.
    if !approval.approvers.is_empty() || approval.needed > 1 || approval.not_requester {
        let named = decisions::get(tx.db(), id).await?.who_must_act(tx.db(), Round::First).await?;
        notices::show_directly(tx, subject, Some(&job.project), &named).await?;
    }
    for picture in attachments::pictures(tx.db(), job.id).await? {
        notices::under_cards(tx, subject, |card| Notice::Picture { card, job: job.id, picture })
            .await?;
    }
    notices::call_attention(tx, subject, id, Round::First).await
}

/// Frees the jobs that waited for this one. If it was cancelled, a person decides whether they still make sense.
async fn end(tx: &mut Tx, job: &Job) -> Result<()> {
    let release =
        sqlx::query_scalar::<_, JobId>("DELETE FROM job_waits WHERE on_job = ? RETURNING job_id");
    let waiting = release.bind(job.id).fetch_all(tx.db()).await?;
    tx.wake(Topic::JobEnded);
    if job.status() == Status::Cancelled || job.pull.is_some() {
        runs::interrupt(tx, job.id).await?;
    }
    for id in waiting {
        tx.wake(Topic::Jobs);
        let dependent = super::get(tx.db(), id).await?;
        if job.status() == Status::Cancelled && dependent.status() == Status::Queued {
            let stop = Stop::new(text!("stop-dependency", job = &job.id), "");
            Box::pin(advance(tx, By::SERVICE, dependent, Event::Halted { stop })).await?;
        }
    }
    if job.plan_id.is_some() {
        lifecycle::follow(tx, By::SERVICE, &job.project).await
    } else {
        Ok(())
    }
}

pub async fn cancel(tx: &mut Tx, actor: &Actor, id: JobId) -> Result<Job> {
    let job = super::named(tx.db(), actor, id).await?;
    actor.require(Role::Operator)?;
    advance(tx, actor.by(), job, Event::Cancelled).await
}

/// Has another agent run the stage that a stopped job will go on with.
pub async fn hand_over(tx: &mut Tx, actor: &Actor, id: JobId, agent: &str) -> Result<()> {
    let mut job = super::named(tx.db(), actor, id).await?;
    actor.require(Role::Operator)?;
    let Step::Blocked { stage, .. } = job.progress.step else {
        refuse!(Conflict, "job-out-of-turn", job = &id, status = job.status().text());
    };
    let (stage, agent) =
        (job.template.stages[stage].name.clone(), agents::named(tx.db(), agent).await?.id);
    let detail = json!({"stage": stage, "agent": agent});
    job.facts.stand_ins.insert(stage, agent);
    sqlx::query("UPDATE jobs SET facts = ? WHERE id = ?")
        .bind(Json(&job.facts))
        .bind(id)
        .execute(tx.db())
        .await?;
    audit::record(tx, actor.by(), "job.hand_over", Subject::Job(id), Some(&job.project), detail)
        .await
}

/// Says on the card what the job is doing now, and which hosts it was refused. It is no
/// transition, and is not audited.
pub async fn note_progress(tx: &mut Tx, job: &Job, activity: Option<&Text>) -> Result<()> {
    let update = sqlx::query(
        "UPDATE jobs SET facts = json_set(facts, '$.activity', json(coalesce(?1, facts -> 'activity')), '$.refused', json(?2)),
                         updated_at = max(?3, updated_at + 1)
         WHERE id = ?4 AND rev = ?5 AND (?1 IS NOT NULL OR facts -> 'refused' != json(?2))",
    );
    let update = update.bind(activity.map(Json)).bind(Json(&job.facts.refused)).bind(clock::now());
    if update.bind(job.id).bind(job.rev).execute(tx.db()).await?.rows_affected() == 0 {
        return Ok(());
    }
    tx.wake(Topic::JobChanged);
    notices::touch(tx, Subject::Job(job.id), Some(&job.project), News::Progress).await
}

/// Lets all the project's runs reach a host that this job was refused.
pub async fn allow_host(tx: &mut Tx, actor: &Actor, job: &Job, host: Host) -> Result<()> {
    let mut change = ProjectChange::default();
    change.settings.environment.hosts.push(host);
    projects::change(tx, actor, &job.project, change).await?;
    notices::touch(tx, Subject::Job(job.id), Some(&job.project), News::Urgent).await
}
