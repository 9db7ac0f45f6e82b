//! The job state machine: (progress, event) to (progress, effects).
//!
//! Gates are passed by commit. The only way to [`Step::Deliver`] is through [`Machine::owed`],
//! which finds every test gate and approval that the head still lacks.

use super::{
    CommitId, Failure, FailureKind, Gate, OnFail, Progress, Remedy, Status, Step, Stop, Template,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Started {
        base: CommitId,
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
    /// The step could not be carried out. Retry tries it again.
    Halted {
        stop: Stop,
    },
    Retried,
    /// The time that it was paused for has passed.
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
            Self::Approved => "approve",
            Self::Rejected { .. } => "reject",
            Self::Combined { .. } => "combine",
            Self::NothingToDeliver => "nothing_to_deliver",
            Self::Landing { .. } => "merge_intent",
            Self::Overtaken => "merge_overtaken",
            Self::Landed => "merge",
            Self::Halted { .. } => "stop",
            Self::Retried => "retry",
            Self::Cancelled => "cancel",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// The question that was open no longer applies.
    Withdraw,
    /// For the gate of this stage.
    AskApproval(usize),
    AskAboutStop(Stop),
    Ended,
}

/// The event does not apply to the job as it is now.
#[derive(Debug, PartialEq, Eq)]
pub struct OutOfTurn;

pub fn decide(
    template: &Template,
    before: &Progress,
    event: Event,
) -> Result<(Progress, Vec<Effect>), OutOfTurn> {
    let mut machine = Machine { template, job: before.clone() };
    let step = machine.next(&before.step, event)?;
    let mut job = machine.job;
    let has_new_work = job.head != before.head && before.step != Step::Start;
    job.step = if has_new_work { Step::Save(step.into()) } else { step };

    let was_asking = matches!(before.status(), Status::Waiting | Status::Blocked);
    let opened = match &job.step {
        Step::Ask(gate) => Some(Effect::AskApproval(*gate)),
        Step::Blocked { stop, .. } => Some(Effect::AskAboutStop(stop.clone())),
        Step::Done { .. } | Step::Cancelled => Some(Effect::Ended),
        Step::Start
        | Step::Work
        | Step::Save(_)
        | Step::Check(_)
        | Step::Deliver
        | Step::Land(_) => None,
    };
    Ok((job, was_asking.then_some(Effect::Withdraw).into_iter().chain(opened).collect()))
}

struct Machine<'a> {
    template: &'a Template,
    job: Progress,
}

impl Machine<'_> {
    fn next(&mut self, step: &Step, event: Event) -> Result<Step, OutOfTurn> {
        use {Event as E, Step as S};

        Ok(match (step, event) {
            (S::Start, E::Started { base }) => {
                (self.job.base, self.job.head) = (base.clone(), base);
                self.enter(0)
            }
            (S::Work, E::Worked { commit }) => {
                self.keep(commit);
                self.gate()
            }
            (S::Work, E::RunFailed { commit, stop }) => {
                self.keep(commit);
                self.rerun_or(stop)
            }
            (S::Work, E::Limited { commit }) => {
                self.keep(commit);
                S::Work
            }
            (
                S::Blocked { stop: Stop { remedy: Remedy::Wait { .. }, .. }, resume, .. },
                E::Resumed,
            ) => (**resume).clone(),
            (S::Work, E::LeftMarkers { commit, failure }) => {
                self.keep(commit);
                self.fail(self.job.stage, failure)
            }
            (S::Save(then), E::Saved) => (**then).clone(),
            (S::Check(gate), E::Passed) | (S::Ask(gate), E::Approved) => self.pass(*gate),
            (S::Check(gate), E::Failed { failure }) => self.fail(*gate, failure),
            (S::Ask(gate), E::Rejected { by, reason }) => {
                self.job.cycles.fill(0);
                self.fail(*gate, Failure { kind: FailureKind::Rejected { by }, output: reason })
            }
            (S::Deliver, E::Combined { base, commit, conflict }) => {
                self.combine(base, commit, conflict)
            }
            (S::Deliver, E::NothingToDeliver) => S::Done { landed: None },
            (S::Deliver, E::Landing { commit }) => S::Land(commit),
            (S::Land(_), E::Overtaken) => S::Deliver,
            (S::Land(commit), E::Landed) => S::Done { landed: Some(commit.clone()) },
            (
                S::Start | S::Work | S::Save(_) | S::Check(_) | S::Deliver | S::Land(_),
                E::Halted { stop },
            ) => S::Blocked { stop, stage: self.job.stage, resume: step.clone().into() },
            (S::Blocked { stage, resume, .. }, E::Retried) => {
                self.job.cycles.fill(0);
                (self.job.stage, self.job.retries) = (*stage, 0);
                (**resume).clone()
            }
            // Not while landing: the branch may have moved already.
            (
                S::Start
                | S::Work
                | S::Save(_)
                | S::Check(_)
                | S::Ask(_)
                | S::Deliver
                | S::Blocked { .. },
                E::Cancelled,
            ) => S::Cancelled,
            (
                S::Start
                | S::Work
                | S::Save(_)
                | S::Check(_)
                | S::Ask(_)
                | S::Deliver
                | S::Land(_)
                | S::Blocked { .. }
                | S::Done { .. }
                | S::Cancelled,
                _,
            ) => return Err(OutOfTurn),
        })
    }

    fn enter(&mut self, stage: usize) -> Step {
        let Some(entered) = self.template.stages.get(stage) else {
            return Step::Done { landed: None };
        };
        (self.job.stage, self.job.retries) = (stage, 0);
        if entered.delivers { self.owed() } else { Step::Work }
    }

    fn keep(&mut self, commit: CommitId) {
        if self.template.stages[self.job.stage].writes() {
            self.job.head = commit;
        }
    }

    fn rerun_or(&mut self, stop: Stop) -> Step {
        let stage = self.job.stage;
        if stop.remedy == Remedy::Retry
            && self.job.retries < self.template.stages[stage].max_retries
        {
            self.job.retries += 1;
            return Step::Work;
        }
        Step::Blocked { stop, stage, resume: Step::Work.into() }
    }

    fn gate(&mut self) -> Step {
        let stage = self.job.stage;
        match self.template.stages[stage].gate {
            Gate::Auto => self.pass(stage),
            Gate::TestsPass | Gate::AgentReview => Step::Check(stage),
            Gate::HumanApprove => Step::Ask(stage),
        }
    }

    fn pass(&mut self, gate: usize) -> Step {
        self.job.passed[gate] = Some(self.job.head.clone());
        self.job.fixing.take_if(|(failed, _)| *failed == gate);
        let stage = self.job.stage;
        if self.template.stages[stage].delivers { self.owed() } else { self.enter(stage + 1) }
    }

    /// The first gate that the head must still pass before it is delivered. People are asked last.
    fn owed(&self) -> Step {
        let gates = |wanted| {
            self.template
                .stages
                .iter()
                .enumerate()
                .filter(move |(_, stage)| stage.gate == wanted)
                .map(|(index, _)| index)
        };
        let lacks = |gate: &usize| self.job.passed[*gate].as_ref() != Some(&self.job.head);
        let tests = gates(Gate::TestsPass).find(lacks).map(Step::Check);
        let approval = gates(Gate::HumanApprove).next_back().filter(lacks).map(Step::Ask);
        tests.or(approval).unwrap_or(Step::Deliver)
    }

    fn fail(&mut self, gate: usize, failure: Failure) -> Step {
        let (stage, target) = (&self.template.stages[gate], self.template.rework_target(gate));
        let what = failure.kind.text();
        let by_person = matches!(failure.kind, FailureKind::Rejected { .. });
        let is_setup = |failure: &Failure| failure.kind == FailureKind::Setup;
        let is_setup_again = is_setup(&failure)
            && self.job.fixing.as_ref().is_some_and(|(_, before)| is_setup(before));
        let reason = match target {
            None => Some(text!("stop-no-writer", what = what)),
            // More attempts would only cost money: the agent has had its chance, and cannot install anything.
            Some(_) if is_setup_again => Some(text!("stop-setup")),
            Some(_) if stage.on_fail == OnFail::Block => Some(text!("stop-blocked", what = what)),
            Some(_) if !by_person && self.job.cycles[gate] >= stage.max_cycles => {
                Some(text!("stop-cycles", what = what, count = stage.max_cycles))
            }
            Some(_) => None,
        };
        let stop = reason.map(|reason| Stop::new(reason, &failure.output));
        let (failed_in, again) = (self.job.stage, target.unwrap_or(gate));
        // Every gate from there on runs again, even if the commit stays the same.
        self.job.passed[again..].fill(None);
        self.job.fixing = Some((gate, failure));
        let resume = self.enter(again);
        if let Some(stop) = stop {
            self.job.stage = failed_in;
            return Step::Blocked { stop, stage: again, resume: resume.into() };
        }
        self.job.cycles[gate] += u32::from(!by_person);
        self.job.reworks += 1;
        resume
    }

    fn combine(&mut self, base: CommitId, commit: CommitId, conflict: Option<Failure>) -> Step {
        let approved = std::mem::replace(&mut self.job.head, commit.clone());
        self.job.base = base;
        if let Some(failure) = conflict {
            self.job.has_had_conflict = true;
            return self.fail(self.job.stage, failure);
        }
        // An approval covers a clean combination. Test results do not.
        for (stage, passed) in self.template.stages.iter().zip(&mut self.job.passed) {
            if stage.gate == Gate::HumanApprove && passed.as_ref() == Some(&approved) {
                *passed = Some(commit.clone());
            }
        }
        self.owed()
    }
}
