//! The job state machine: (progress, event) to (progress, effects).
//!
//! Gates are passed by commit. The only way to [`Step::Deliver`] is through [`Machine::owed`],
//! which finds every test gate and approval that the head still lacks.

use super::{
    CommitId, Event, Failure, FailureKind, Gate, OnFail, Progress, Remedy, Stage, Status, Step,
    Stop, Template,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// The question that was open no longer applies.
    Withdraw,
    /// For the gate of this stage.
    AskApproval(usize),
    AskAboutStop(Stop),
    /// Its pull request is ready to be read.
    Offered,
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
    let has_new_work =
        job.head != if before.step == Step::Start { job.base.clone() } else { before.head.clone() };
    job.step = if has_new_work { Step::Save(step.into()) } else { step };

    let was_asking = matches!(before.status(), Status::Waiting | Status::Blocked);
    let opened = match &job.step {
        Step::Ask(gate) => Some(Effect::AskApproval(*gate)),
        Step::Vouch => template
            .last_approval()
            .or(job.disputes.first().map(|(gate, _)| *gate))
            .map(Effect::AskApproval),
        Step::Blocked { stop, .. } => Some(Effect::AskAboutStop(stop.clone())),
        Step::Done { .. } | Step::Cancelled => Some(Effect::Ended),
        Step::Offered if matches!(before.step, Step::Land(_)) => Some(Effect::Offered),
        Step::Start
        | Step::Offered
        | Step::Resume(_)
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
            (S::Start, E::Started { base, head, conflict }) => {
                (self.job.base, self.job.head, self.job.has_had_conflict) =
                    (base, head, conflict.is_some());
                let writer = self.template.stages.iter().position(Stage::writes);
                self.job.fixing = writer.zip(conflict);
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
                S::Blocked {
                    stop: Stop { remedy: Remedy::Wait { .. } | Remedy::RaiseBudget { .. }, .. },
                    resume,
                    ..
                },
                E::Resumed,
            ) => (**resume).clone(),
            (S::Work, E::LeftMarkers { commit, failure }) => {
                self.keep(commit);
                self.fail(self.job.stage, failure)
            }
            (S::Save(then), E::Saved) => (**then).clone(),
            (S::Work, E::Unfit { failure }) => self.fail(self.job.stage, failure),
            (S::Check(gate), E::Passed) => {
                self.job.disputes.retain(|(other, _)| other != gate);
                self.job.accepted.retain(|other| other != gate);
                self.pass(*gate)
            }
            (S::Check(gate), E::Weakened { failure }) => self.guard(*gate, failure),
            (S::Check(gate), E::Failed { failure }) => self.fail(*gate, failure),
            (S::Ask(gate), E::Approved) => {
                self.job.vouched = Some(self.job.head.clone());
                self.pass(*gate)
            }
            (S::Vouch, E::Approved) => {
                self.job.vouched = Some(self.job.head.clone());
                self.go_on()
            }
            (S::Ask(gate), E::Rejected { by, reason }) => self.reject(*gate, by, reason),
            (S::Vouch, E::Rejected { by, reason }) => {
                let gate = self.job.disputes.first().ok_or(OutOfTurn)?.0;
                self.reject(gate, by, reason)
            }
            (S::Blocked { stop: Stop { remedy: Remedy::RetryOrAccept, .. }, .. }, E::Accepted) => {
                let (gate, failure) = self.job.fixing.clone().ok_or(OutOfTurn)?;
                self.job.accepted.push(gate);
                // With a base that fails, the guard can prove nothing about changed checks.
                if !failure.changed_checks.is_empty() {
                    self.dispute(gate, failure);
                }
                self.pass(gate)
            }
            (S::Resume(then), E::NothingToAdopt) => (**then).clone(),
            (S::Resume(_), E::Adopted { base, commit }) => self.adopt(base, commit),
            (S::Deliver, E::Combined { base, commit, conflict }) => {
                self.combine(base, commit, conflict)
            }
            (S::Deliver, E::NothingToDeliver) => S::Done { landed: None },
            // What people pushed to its pull request has passed no gate.
            (S::Deliver, E::Landing { .. }) if self.owed() != S::Deliver => self.owed(),
            (S::Deliver, E::Landing { commit }) => {
                self.job.fixing = None;
                S::Land(commit)
            }
            (S::Land(_) | S::Offered, E::Overtaken) => S::Deliver,
            (S::Land(commit), E::Landed) => S::Done { landed: Some(commit.clone()) },

            (S::Land(commit), E::Offered) => {
                self.job.offered = Some(commit.clone());
                S::Offered
            }
            (S::Offered, E::Reviewed { failure }) => self.fail(self.job.stage, failure),
            (S::Offered | S::Land(_), E::Amended { theirs, base, commit, conflict }) => {
                (self.job.offered, self.job.base, self.job.head) = (Some(theirs), base, commit);
                match conflict {
                    Some(failure) => self.conflict(failure),
                    // The pull request has all of it already.
                    None if *step == S::Offered => S::Offered,
                    None => self.owed(),
                }
            }
            (S::Done { .. } | S::Cancelled, E::Merged { .. } | E::Declined) => {
                return Err(OutOfTurn);
            }
            // People merge and close when they like, in the middle of a rework too.
            (_, E::Merged { commit }) => {
                self.job.stage = self.template.stages.len() - 1;
                S::Done { landed: Some(commit) }
            }
            (_, E::Declined) => S::Cancelled,
            (
                S::Start
                | S::Work
                | S::Resume(_)
                | S::Save(_)
                | S::Check(_)
                | S::Deliver
                | S::Land(_),
                E::Halted { stop },
            ) => S::Blocked { stop, stage: self.job.stage, resume: step.clone().into() },
            (S::Blocked { stage, resume, .. }, E::Retried) => {
                self.job.cycles.fill(0);
                (self.job.stage, self.job.retries) = (*stage, 0);
                // Not where there is no branch yet, or the base may have its commit already.
                match **resume {
                    S::Start | S::Land(_) | S::Resume(_) => (**resume).clone(),
                    _ => S::Resume(resume.clone()),
                }
            }
            // Not while landing: the branch may have moved already.
            (
                S::Start
                | S::Work
                | S::Save(_)
                | S::Check(_)
                | S::Ask(_)
                | S::Vouch
                | S::Resume(_)
                | S::Deliver
                | S::Offered
                | S::Blocked { .. },
                E::Cancelled,
            ) => S::Cancelled,
            (
                S::Start
                | S::Work
                | S::Save(_)
                | S::Check(_)
                | S::Ask(_)
                | S::Vouch
                | S::Resume(_)
                | S::Deliver
                | S::Land(_)
                | S::Offered
                | S::Blocked { .. }
                | S::Done { .. }
                | S::Cancelled,
                _,
            ) => return Err(OutOfTurn),
        })
    }

    fn enter(&mut self, stage: usize) -> Step {
        let Some(entered) = self.template.stages.get(stage) else {
            return self.unvouched().unwrap_or(Step::Done { landed: None });
        };
        (self.job.stage, self.job.retries) = (stage, 0);
        if entered.delivers() { self.owed() } else { Step::Work }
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
            Gate::TestsPass | Gate::MetricThreshold | Gate::AgentReview => Step::Check(stage),
            Gate::HumanApprove => Step::Ask(stage),
        }
    }

    fn pass(&mut self, gate: usize) -> Step {
        self.job.passed[gate] = Some(self.job.head.clone());
        self.job.fixing.take_if(|(failed, _)| *failed == gate);
        self.go_on()
    }

    fn go_on(&mut self) -> Step {
        let stage = self.job.stage;
        if self.template.stages[stage].delivers() { self.owed() } else { self.enter(stage + 1) }
    }

    /// The first gate that the head must still pass before it is delivered. People are asked last.
    fn owed(&self) -> Step {
        let lacks = |gate: &usize| self.job.passed[*gate].as_ref() != Some(&self.job.head);
        let has_command = |gate: &usize| {
            matches!(self.template.stages[*gate].gate, Gate::TestsPass | Gate::MetricThreshold)
        };
        let tests =
            (0..self.template.stages.len()).filter(has_command).find(lacks).map(Step::Check);
        let approval = self.template.last_approval().filter(lacks).map(Step::Ask);
        tests.or(approval).or(self.unvouched()).unwrap_or(Step::Deliver)
    }

    fn unvouched(&self) -> Option<Step> {
        (!self.job.disputes.is_empty() && self.job.vouched.as_ref() != Some(&self.job.head))
            .then_some(Step::Vouch)
    }

    /// The work goes back once, at no cost in cycles. After that the change is a person's to judge.
    fn guard(&mut self, gate: usize, failure: Failure) -> Step {
        let may_go_back = !std::mem::replace(&mut self.job.was_warned, true)
            && self.template.stages[gate].on_fail == OnFail::Rework;
        if let Some(target) = self.template.rework_target(gate, 0).filter(|_| may_go_back) {
            self.job.reworks += 1;
            return self.send_back(gate, target, failure);
        }
        self.dispute(gate, failure);
        self.pass(gate)
    }

    fn dispute(&mut self, gate: usize, failure: Failure) {
        let is_known = |(other, known): &(usize, Failure)| {
            *other == gate && known.changed_checks == failure.changed_checks
        };
        if !self.job.disputes.iter().any(is_known) {
            self.job.vouched = None;
        }
        self.job.disputes.retain(|(other, _)| *other != gate);
        self.job.disputes.push((gate, failure));
    }

    fn reject(&mut self, gate: usize, by: String, reason: String) -> Step {
        self.fail(gate, Failure::new(FailureKind::Rejected { by }, reason))
    }

    fn conflict(&mut self, failure: Failure) -> Step {
        self.job.has_had_conflict = true;
        // Other people's work caused it, so it costs no cycle.
        let cycles = std::mem::take(&mut self.job.cycles[self.job.stage]);
        let (gate, step) = (self.job.stage, self.fail(self.job.stage, failure));
        self.job.cycles[gate] = cycles;
        step
    }

    fn fail(&mut self, gate: usize, failure: Failure) -> Step {
        let by_person = failure.kind.is_persons();
        if by_person {
            self.job.cycles.fill(0);
        }
        let (stage, cycles, what) =
            (&self.template.stages[gate], self.job.cycles[gate], failure.kind.text());
        let nearest = self.template.rework_target(gate, 0);
        let reason = match nearest {
            None => Some(text!("stop-no-writer", what = what)),
            Some(_) if stage.on_fail == OnFail::Block => Some(text!("stop-blocked", what = what)),
            Some(_) if by_person || cycles < stage.max_cycles => None,
            Some(_) if failure.kind == FailureKind::Setup => Some(text!("stop-setup")),
            Some(_) => Some(text!("stop-cycles", what = what, count = stage.max_cycles)),
        };
        let Some(reason) = reason else {
            // An earlier stage has no part in a conflict or a missing program.
            let times = if matches!(failure.kind, FailureKind::Conflict | FailureKind::Setup) {
                0
            } else {
                cycles
            };
            self.job.cycles[gate] += u32::from(!by_person);
            self.job.reworks += 1;
            return self.send_back(
                gate,
                self.template.rework_target(gate, times).unwrap_or(gate),
                failure,
            );
        };
        let remedy =
            if failure.on_base == Some(true) { Remedy::RetryOrAccept } else { Remedy::Retry };
        let (stop, failed_in, again) = (
            Stop { remedy, ..Stop::new(reason, &failure.output) },
            self.job.stage,
            nearest.unwrap_or(gate),
        );
        let resume = self.send_back(gate, again, failure).into();
        self.job.stage = failed_in;
        Step::Blocked { stop, stage: again, resume }
    }

    fn send_back(&mut self, gate: usize, target: usize, failure: Failure) -> Step {
        self.job.fixing = Some((gate, failure));
        self.reopen(target);
        self.enter(target)
    }

    /// Every gate from `stage` on runs again, even if the commit stays the same.
    fn reopen(&mut self, stage: usize) {
        self.job.passed[stage..].fill(None);
        self.job.vouched = None;
        self.job.accepted.retain(|gate| *gate < stage);
    }

    /// The person has done the latest writing stage's work, so its gate is next.
    fn adopt(&mut self, base: CommitId, commit: CommitId) -> Step {
        (self.job.base, self.job.head, self.job.fixing, self.job.was_warned) =
            (base, commit, None, true);
        let writer = self
            .template
            .rework_target(self.job.stage, 0)
            .filter(|stage| self.template.stages[*stage].gate != Gate::AgentReview);
        let stage = writer.unwrap_or(self.job.stage);
        self.reopen(stage);
        let step = self.enter(stage);
        if writer.is_some() { self.gate() } else { step }
    }

    fn combine(&mut self, base: CommitId, commit: CommitId, conflict: Option<Failure>) -> Step {
        let approved = std::mem::replace(&mut self.job.head, commit.clone());
        self.job.base = base;
        if let Some(failure) = conflict {
            return self.conflict(failure);
        }
        // An approval covers a clean combination. Test results do not.
        self.job.vouched =
            self.job.vouched.take().filter(|vouched| *vouched == approved).map(|_| commit.clone());
        for (stage, passed) in self.template.stages.iter().zip(&mut self.job.passed) {
            if stage.gate == Gate::HumanApprove && passed.as_ref() == Some(&approved) {
                *passed = Some(commit.clone());
            }
        }
        self.owed()
    }
}
