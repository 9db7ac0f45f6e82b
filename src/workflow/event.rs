//! What can happen to a job.

use super::{CommitId, Failure, Stop};

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// `head` is ahead of `base` if the job builds on undelivered work, or reverts.
    Started {
        base: CommitId,
        head: CommitId,
        conflict: Option<Failure>,
    },
    Worked {
        commit: CommitId,
    },
    /// `commit` holds whatever the run did get done.
    RunFailed {
        commit: CommitId,
        stop: Stop,
    },
    /// The agent met a rate limit or a quota. That is no failure, so the stage starts again at no cost.
    Limited {
        commit: CommitId,
    },
    /// The run finished, but `commit` still has conflict markers.
    LeftMarkers {
        commit: CommitId,
        failure: Failure,
    },
    Saved,
    Passed,
    Failed {
        failure: Failure,
    },
    /// The gate's command passed, but not with the base's checks, or with skips added.
    Weakened {
        failure: Failure,
    },
    /// The stage's precheck failed, so its agent did not run.
    Unfit {
        failure: Failure,
    },
    /// A person lets the job past a gate that the base fails too.
    Accepted,
    /// A person's commit takes the place of the head.
    Adopted {
        base: CommitId,
        commit: CommitId,
    },
    NothingToAdopt,
    Approved,
    Rejected {
        by: String,
        reason: String,
    },
    /// The base had moved. `commit` joins it with the head.
    Combined {
        base: CommitId,
        commit: CommitId,
        conflict: Option<Failure>,
    },
    NothingToDeliver,
    Landing {
        commit: CommitId,
    },
    /// The base moved again between the intent and the landing.
    Overtaken,
    Landed,
    /// Its pull request has the commit.
    Offered,
    /// Failed checks or comments, on its pull request.
    Reviewed {
        failure: Failure,
    },
    /// Someone has pushed `theirs` to its pull request. `commit` joins that with the head.
    Amended {
        theirs: CommitId,
        base: CommitId,
        commit: CommitId,
        conflict: Option<Failure>,
    },
    /// On the forge, by a person.
    Merged {
        commit: CommitId,
    },
    /// Its pull request was closed.
    Declined,
    /// The step could not be carried out. Retry tries it again.
    Halted {
        stop: Stop,
    },
    Retried,
    /// The time that it was paused for has passed, or the budget that it stopped at has changed.
    Resumed,
    Cancelled,
}

impl Event {
    /// Its action in the audit log.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Started { .. } => "start",
            Self::Worked { .. } => "work",
            Self::RunFailed { .. } => "run_fail",
            Self::Limited { .. } => "limit",
            Self::Resumed => "resume",
            Self::LeftMarkers { .. } => "conflict_left",
            Self::Saved => "save",
            Self::Passed => "gate_pass",
            Self::Failed { .. } => "gate_fail",
            Self::Weakened { .. } => "gate_guard",
            Self::Unfit { .. } => "precheck_fail",
            Self::Accepted => "accept_known_failure",
            Self::Adopted { .. } => "adopt",
            Self::NothingToAdopt => "continue",
            Self::Approved => "approve",
            Self::Rejected { .. } => "reject",
            Self::Combined { .. } => "combine",
            Self::NothingToDeliver => "nothing_to_deliver",
            Self::Landing { .. } => "merge_intent",
            Self::Overtaken => "merge_overtaken",
            Self::Landed => "merge",
            Self::Offered => "pull_request",
            Self::Reviewed { .. } => "pull_request_feedback",
            Self::Amended { .. } => "pull_request_amended",
            Self::Merged { .. } => "pull_request_merged",
            Self::Declined => "pull_request_declined",
            Self::Halted { .. } => "stop",
            Self::Retried => "retry",
            Self::Cancelled => "cancel",
        }
    }
}
