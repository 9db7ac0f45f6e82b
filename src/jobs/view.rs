//! A job as people and scripts see it.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Job;
use crate::clip;
use crate::clock::Moment;
use crate::egress::Host;
use crate::ids::{JobId, PlanId};
use crate::money::Money;
use crate::repo::DiffStat;
use crate::text::Text;
use crate::workflow::{FailureKind, Remedy, Status, Step};

/// The evidence, which the card offers too, has them all.
const MOST_CHECKS_NAMED: usize = 10;

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct JobView {
    pub id: JobId,
    pub status: Status,
    pub stage: String,
    pub reworks: u32,
    pub branch: String,
    pub cost_usd: Money,
    /// Why it is blocked.
    pub reason: Option<String>,
    /// It is blocked at a budget, which an admin can raise.
    pub over_budget: bool,
    /// The output that stopped it, or that is being fixed.
    pub output: Option<String>,
    pub project: String,
    pub title: String,
    pub requester: String,
    pub agent: String,
    pub template: String,
    pub budget_usd: Money,
    /// What it is doing or waiting for, in words.
    pub doing: String,
    /// The failure that it is being reworked for.
    pub fixing: Option<String>,
    pub commit: Option<String>,
    pub diff: DiffStat,
    /// The test result and the review of that commit, in words.
    pub checks: Vec<String>,
    /// What a person should know before deciding: a base that fails too, or checks that were changed.
    pub warnings: Vec<String>,
    /// It is blocked at a gate that the base fails too, which a person can accept.
    pub known_failure: bool,
    /// The latest hosts that its runs asked for in vain.
    pub refused_hosts: Vec<Host>,
    /// When it goes on by itself, if it is paused for a limit.
    pub resumes_at: Option<Moment>,
    /// Its commit on the base branch.
    pub merged: Option<String>,
    /// Its address.
    pub pull_request: Option<String>,
    /// How its checks stand, or why it cannot be read.
    pub pull_request_status: Option<String>,
    /// It waits for that to be merged, and for no decision here.
    pub offered: bool,
    pub plan: Option<PlanId>,
    pub created_at: Moment,
    /// Changes whenever the job does. Pass it as `seen` to wait for the next change.
    pub version: i64,
}

impl From<Job> for JobView {
    fn from(job: Job) -> Self {
        let words = |text: Text| text.to_string();
        Self {
            id: job.id,
            status: job.status(),
            stage: job.stage().name.clone(),
            reworks: job.progress.reworks,
            cost_usd: job.cost,
            reason: job.progress.stop().map(|stop| stop.reason.to_string()),
            over_budget: job
                .progress
                .stop()
                .is_some_and(|stop| matches!(stop.remedy, Remedy::RaiseBudget { .. })),
            output: job.output().map(String::from),
            budget_usd: job.cap,
            doing: words(job.doing()),
            fixing: job.fixing().map(words),
            commit: Some(job.progress.head.to_string()).filter(|head| !head.is_empty()),
            diff: job.facts.diff,
            checks: job.checks().into_iter().map(words).collect(),
            warnings: job.warnings().into_iter().map(words).collect(),
            known_failure: job
                .progress
                .stop()
                .is_some_and(|stop| stop.remedy == Remedy::RetryOrAccept),
            merged: job.progress.landed().map(ToString::to_string),
            pull_request: job.pull.as_ref().map(|pull| pull.url.clone()),
            pull_request_status: job.pull.as_ref().and_then(|pull| pull.note.clone()).map(words),
            plan: job.plan_id,
            offered: job.progress.step == Step::Offered,
            resumes_at: job.paused_until().map(Moment),
            refused_hosts: job.facts.refused,
            created_at: job.created_at,
            version: job.updated_at.0,
            branch: job.branch,
            project: job.project,
            title: job.title,
            requester: job.requester_name,
            agent: job.agent,
            template: job.template.name,
        }
    }
}

impl Job {
    pub fn paused_until(&self) -> Option<i64> {
        if let Remedy::Wait { until } = self.progress.stop()?.remedy { Some(until) } else { None }
    }

    pub fn doing(&self) -> Text {
        if let Some(activity) = &self.facts.activity {
            return activity.clone();
        }
        let has_changes = self.facts.diff.files > 0;
        match &self.progress.step {
            Step::Start if self.waits_for.is_empty() => text!("doing-start"),
            Step::Start => text!(
                "doing-after",
                jobs =
                    self.waits_for.iter().map(|id| format!("#{id}")).collect::<Vec<_>>().join(", ")
            ),
            Step::Work if self.progress.fixing.is_some() && !self.facts.worker.is_empty() => {
                text!("doing-fix", agent = &self.facts.worker, stage = &self.stage().name)
            }
            Step::Work | Step::Resume(_) | Step::Save(_) => {
                text!("doing-stage", stage = &self.stage().name)
            }
            Step::Check(gate) if self.template.stages[*gate].command.is_some() => {
                text!("doing-tests")
            }
            Step::Check(gate) => text!("doing-stage", stage = &self.template.stages[*gate].name),
            Step::Ask(_) | Step::Vouch => text!("doing-asking"),
            Step::Deliver | Step::Land(_) => text!("doing-merge"),
            Step::Offered => text!("doing-offered"),
            Step::Blocked { stop, .. } => stop.reason.clone(),
            Step::Done { landed: Some(commit) } => text!("done-merged", commit = commit.short()),
            Step::Done { landed: None } if has_changes && !self.stage().delivers() => {
                text!("done-on-branch", branch = &self.branch)
            }
            Step::Done { landed: None } => text!("done-unchanged"),
            Step::Cancelled if self.pull.is_some() => {
                text!("cancelled-pull", branch = &self.branch)
            }
            Step::Cancelled if has_changes => text!("cancelled-on-branch", branch = &self.branch),
            Step::Cancelled => text!("cancelled"),
        }
    }

    /// For a list of jobs.
    pub fn in_short(&self) -> Text {
        match (&self.progress.step, &self.pull) {
            (Step::Offered, Some(pull)) => text!("pull-number", number = pull.number),
            (Step::Start | Step::Done { landed: Some(_) }, _) => self.doing(),
            _ if self.status() == Status::Running => {
                text!("doing-stage-short", stage = &self.stage().name)
            }
            _ => self.status().text(),
        }
    }

    /// A rework reads as progress: what failed, and which attempt this is.
    pub fn fixing(&self) -> Option<Text> {
        let (gate, failure) =
            self.progress.fixing.as_ref().filter(|_| self.status() == Status::Running)?;
        let (what, cycle, most) = (
            failure.kind.text(),
            self.progress.cycles[*gate],
            self.template.stages[*gate].max_cycles,
        );
        Some(match failure.kind {
            FailureKind::Guard => text!("fixing", what = what),
            _ if cycle == 0 => text!("fixing", what = what),
            _ => text!("fixing-cycle", what = what, cycle = cycle, most = most),
        })
    }

    /// The output that stopped it, or that is being fixed.
    pub fn output(&self) -> Option<&str> {
        let fixing = self.progress.fixing.as_ref().filter(|_| self.status() == Status::Running);
        let output = self.progress.stop().map(|stop| &stop.output).or(fixing
            .or(self.progress.disputes.first().filter(|_| self.status() == Status::Waiting))
            .map(|(_, failure)| &failure.output));
        output.map(String::as_str).filter(|output| !output.trim().is_empty())
    }

    pub fn warnings(&self) -> Vec<Text> {
        let (progress, status) = (&self.progress, self.status());
        let failure = progress
            .fixing
            .as_ref()
            .filter(|_| matches!(status, Status::Running | Status::Blocked))
            .map(|(_, failure)| failure);
        let on_base = failure.and_then(|failure| {
            Some(match failure.on_base? {
                true if failure.differs_from_base => text!("base-fails-otherwise"),
                true => text!("base-fails"),
                false => text!("base-passes"),
            })
        });
        let disputed = progress
            .disputes
            .iter()
            .map(|(_, failure)| failure)
            .filter(|_| status != Status::Cancelled);
        let changed: BTreeSet<_> = disputed
            .chain(failure.filter(|_| status == Status::Blocked))
            .flat_map(|failure| &failure.changed_checks)
            .collect();
        let named = changed
            .iter()
            .take(MOST_CHECKS_NAMED)
            .map(|path| clip::line(path, 100))
            .collect::<Vec<_>>()
            .join(", ");
        let more = changed.len().saturating_sub(MOST_CHECKS_NAMED);
        let changed = (!changed.is_empty()).then(|| {
            text!(
                "checks-changed",
                files = if more > 0 { format!("{named} +{more}") } else { named }
            )
        });
        let accepted = progress
            .accepted
            .iter()
            .map(|gate| text!("known-failure", stage = &self.template.stages[*gate].name));
        on_base.into_iter().chain(changed).chain(accepted).collect()
    }

    /// What is known of the current commit. A result for an earlier one is left out, or says so.
    pub fn checks(&self) -> Vec<Text> {
        let head = &self.progress.head;
        let has_test_gate = self.template.stages.iter().any(|stage| stage.command.is_some());
        let passed =
            self.facts.tests.iter().filter(|passed| passed.commit == *head).map(|passed| {
                let result = match (passed.value, passed.count) {
                    (Some(value), _) => text!("metric-met", stage = &passed.stage, value = &value),
                    (None, Some(count)) => text!("tests-counted", count = count),
                    (None, None) => text!("tests-passed"),
                };
                if passed.is_flaky { text!("tests-flaky", result = result) } else { result }
            });
        let tests = passed.chain(
            (!has_test_gate && self.status() == Status::Waiting).then(|| text!("tests-none")),
        );
        let review = self.facts.review.as_ref().and_then(|(commit, words)| match words.as_str() {
            _ if self.progress.fixing.is_some() && commit != head => None,
            _ if commit != head && self.status() == Status::Waiting => {
                Some(text!("review-earlier", commit = commit.short()))
            }
            "" => Some(text!("review-passed")),
            words => Some(text!("review-said", words = words)),
        });
        // With no change to look at, what the agent said is the result.
        let is_result =
            self.facts.diff.files == 0 && matches!(self.status(), Status::Waiting | Status::Done);
        let answer = Some(&self.facts.answer).filter(|answer| is_result && !answer.is_empty());
        answer
            .map(|words| text!("agent-said", words = words))
            .into_iter()
            .chain(tests)
            .chain(review)
            .collect()
    }
}
