//! Where a job is. This is stored, so a change here is a change of data format.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Template;
use crate::text::Text;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommitId(pub String);

impl CommitId {
    pub fn short(&self) -> &str {
        self.0.get(..7).unwrap_or(&self.0)
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub stage: usize,
    pub step: Step,
    /// The commit of the base branch that `head` builds on. Both are empty until the job starts.
    pub base: CommitId,
    pub head: CommitId,
    /// For each stage, the commit that its gate passed.
    pub passed: Vec<Option<CommitId>>,
    /// For each stage, how often its gate has sent the work back since a person last refilled it.
    pub cycles: Vec<u32>,
    pub reworks: u32,
    /// Reruns of the current stage after a failed run.
    pub retries: u32,
    /// What is being fixed, and the stage whose gate found it.
    pub fixing: Option<(usize, Failure)>,
    /// Conflict markers were once committed, so each later commit is searched for them.
    pub has_had_conflict: bool,
    /// The guard has handed the work back, which it does only once.
    pub was_warned: bool,
    /// Gates that passed only with checks that the job has changed, and the evidence.
    pub disputes: Vec<(usize, Failure)>,
    /// The commit for which a person has approved those changes.
    pub vouched: Option<CommitId>,
    /// Gates whose failure a person has accepted, as the base has it too.
    pub accepted: Vec<usize>,
    /// The commit on its pull request that `head` accounts for.
    pub offered: Option<CommitId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Start,
    /// The stage's agent runs.
    Work,
    /// `head` goes to the job's branch in the project's repository.
    Save(Box<Step>),
    /// The tests or the review verdict of this stage decide. Delivery repeats earlier stages' gates.
    Check(usize),
    /// A person decides, for this stage's gate.
    Ask(usize),
    /// A person decides about changed checks that no approval has covered.
    Vouch,
    /// After a retry: has a person committed to the branch?
    Resume(Box<Step>),
    Deliver,
    /// The intent to move the base branch from `base` to this commit.
    Land(CommitId),
    /// Its pull request waits to be merged.
    Offered,
    Blocked {
        stop: Stop,
        stage: usize,
        resume: Box<Step>,
    },
    Done {
        landed: Option<CommitId>,
    },
    Cancelled,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    pub output: String,
    /// Whether the base commit fails this gate too, where that was tried.
    pub on_base: Option<bool>,
    /// It does, but not in the same words.
    pub differs_from_base: bool,
    /// The existing tests and test settings that the job has changed.
    pub changed_checks: Vec<String>,
}

impl Failure {
    pub fn new(kind: FailureKind, output: String) -> Self {
        Self { kind, output, on_base: None, differs_from_base: false, changed_checks: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    Tests,
    Metric,
    /// It passes only with checks that the job has changed.
    Guard,
    /// The test command could not run at all.
    Setup,
    Review,
    Rejected {
        by: String,
    },
    Conflict,
    /// On its pull request, as are comments.
    Checks,
    Comments {
        by: String,
    },
}

impl FailureKind {
    pub fn text(&self) -> Text {
        match self {
            Self::Tests => text!("failure-tests"),
            Self::Metric => text!("failure-metric"),
            Self::Guard => text!("failure-guard"),
            Self::Setup => text!("failure-setup"),
            Self::Review => text!("failure-review"),
            Self::Rejected { by } => text!("failure-rejected", name = by),
            Self::Conflict => text!("failure-conflict"),
            Self::Checks => text!("failure-checks"),
            Self::Comments { by } => text!("failure-comments", name = by),
        }
    }

    pub fn is_persons(&self) -> bool {
        matches!(self, Self::Rejected { .. } | Self::Comments { .. })
    }
}

/// Why a job waits for a person to get it going again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    pub reason: Text,
    pub output: String,
    pub remedy: Remedy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Remedy {
    Retry,
    /// The base fails the gate too, so a person may also let the job past it.
    RetryOrAccept,
    /// With no `budget`, the job's own. The job goes on by itself when it renews.
    RaiseBudget {
        budget: Option<i64>,
        renews_at: Option<i64>,
    },
    /// The job goes on by itself at this time.
    Wait {
        until: i64,
    },
}

impl Stop {
    pub fn new(reason: Text, output: impl Into<String>) -> Self {
        Self { reason, output: output.into(), remedy: Remedy::Retry }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, sqlx::Type, utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[sqlx(rename_all = "lowercase")]
pub enum Status {
    Queued,
    Running,
    Waiting,
    Blocked,
    Done,
    Cancelled,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Waiting => "waiting",
            Self::Blocked => "blocked",
            Self::Done => "done",
            Self::Cancelled => "cancelled",
        }
    }

    pub fn text(self) -> Text {
        text!("job-status", status = self.name())
    }

    pub fn has_ended(self) -> bool {
        matches!(self, Self::Done | Self::Cancelled)
    }
}

impl Progress {
    pub fn new(template: &Template) -> Self {
        Self {
            stage: 0,
            step: Step::Start,
            base: CommitId::default(),
            head: CommitId::default(),
            passed: vec![None; template.stages.len()],
            cycles: vec![0; template.stages.len()],
            reworks: 0,
            retries: 0,
            fixing: None,
            has_had_conflict: false,
            was_warned: false,
            disputes: Vec::new(),
            vouched: None,
            accepted: Vec::new(),
            offered: None,
        }
    }

    pub fn status(&self) -> Status {
        match self.step {
            Step::Start => Status::Queued,
            Step::Work
            | Step::Resume(_)
            | Step::Save(_)
            | Step::Check(_)
            | Step::Deliver
            | Step::Land(_) => Status::Running,
            Step::Ask(_) | Step::Vouch | Step::Offered => Status::Waiting,
            Step::Blocked { .. } => Status::Blocked,
            Step::Done { .. } => Status::Done,
            Step::Cancelled => Status::Cancelled,
        }
    }

    /// Its commit on the base branch.
    pub fn landed(&self) -> Option<&CommitId> {
        if let Step::Done { landed } = &self.step { landed.as_ref() } else { None }
    }

    pub fn stop(&self) -> Option<&Stop> {
        if let Step::Blocked { stop, .. } = &self.step { Some(stop) } else { None }
    }
}
