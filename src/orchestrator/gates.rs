//! The gates that need no person: a command, with the guard behind it, and a reviewer's verdict.

use anyhow::Result;

use super::agent::MAX_FEEDBACK;
use super::driver::Driver;
use crate::jobs::{Passed, runs};
use crate::workflow::{self, Event, Failure, FailureKind, Metric, Stage, Verdict};
use crate::{clip, guard};

impl Driver<'_> {
    pub async fn check(&mut self, gate: usize) -> Result<Event> {
        let stage = self.job.template.stages[gate].clone();
        match &stage.command {
            Some(command) => self.judge(&stage, command).await,
            None => self.read_verdict(&stage).await,
        }
    }

    async fn judge(&mut self, stage: &Stage, command: &str) -> Result<Event> {
        let (base, head) = self.range();
        let tested = self.test(stage, command, &head, &stage.name).await?;
        self.job.facts.tests.retain(|passed| passed.commit == head && passed.stage != stage.name);
        if tested.failure == Some(FailureKind::Setup) {
            return Ok(Event::Failed { failure: Failure::new(FailureKind::Setup, tested.output) });
        }
        let findings = self.source.run({
            let (base, head, command) = (base.clone(), head.clone(), command.to_owned());
            move |source| guard::inspect(source, &base, &head, &command)
        });
        let guard::Findings { changed, silenced, original } = findings.await?;
        if let Some(kind) = tested.failure {
            let mut failure =
                Failure { changed_checks: changed, ..Failure::new(kind, tested.output) };
            let on_base =
                self.test(stage, command, &base, &format!("{} (base)", stage.name)).await?;
            failure.on_base = Some(on_base.failure == Some(failure.kind.clone()));
            if failure.on_base == Some(true) && says_more(&failure.output, &on_base.output) {
                let base = clip::middle(&on_base.output, MAX_FEEDBACK / 4);
                failure.output = prompt!("beside_base", base = base, own = failure.output);
                failure.differs_from_base = true;
            }
            return Ok(Event::Failed { failure });
        }
        let (count, value) = (
            workflow::tests_counted(&tested.output),
            stage.metric.and(Metric::read(&tested.output)),
        );
        self.job.facts.tests.push(Passed {
            stage: stage.name.clone(),
            commit: head,
            count,
            value,
            is_flaky: tested.is_flaky,
        });

        let mut output = None;
        if let Some(original) = original {
            let tested = self
                .test(stage, command, &original, &format!("{} (original checks)", stage.name))
                .await?;
            output = tested.failure.map(|_| tested.output);
        }
        if output.is_none() && silenced.is_empty() {
            return Ok(Event::Passed);
        }
        let evidence = prompt!("weakened", changed = changed, silenced = silenced, output = output);
        let failure = Failure::new(FailureKind::Guard, clip::middle(evidence.trim(), MAX_FEEDBACK));
        Ok(Event::Weakened { failure: Failure { changed_checks: changed, ..failure } })
    }

    /// A stage's `precheck_command`, whose result goes into its brief.
    /// A stage that can write gets it either way. Any other has nothing to judge if it fails.
    pub async fn precheck(&mut self) -> Result<Result<Option<String>, Failure>> {
        let (stage, head) =
            (Stage { metric: None, ..self.job.stage().clone() }, self.job.progress.head.clone());
        let Some(command) = &stage.precheck else { return Ok(Ok(None)) };
        let tested =
            self.test(&stage, command, &head, &format!("{} (precheck)", stage.name)).await?;
        Ok(match tested.failure {
            Some(kind) if !stage.writes() => Err(Failure::new(kind, tested.output)),
            failure => Ok(Some(prompt!(
                "prechecked",
                command = command,
                passed = failure.is_none(),
                output = tested.output
            ))),
        })
    }

    async fn read_verdict(&mut self, stage: &Stage) -> Result<Event> {
        let answer =
            runs::answer(&mut *self.app.store.read().await?, self.job.id, &stage.name).await?;
        let Verdict { passed, remarks } =
            Verdict::of(&answer).unwrap_or(Verdict { passed: false, remarks: &answer });
        let first_paragraph =
            remarks.split("\n\n").find(|part| !part.starts_with('#')).unwrap_or_default();
        self.job.facts.review =
            passed.then(|| (self.job.progress.head.clone(), clip::line(first_paragraph, 240)));
        let failure = Failure::new(FailureKind::Review, clip::middle(remarks, MAX_FEEDBACK));
        Ok(if passed { Event::Passed } else { Event::Failed { failure } })
    }
}

/// Whether `output` has a line that `other` lacks. Times, counts and progress dots do not count.
fn says_more(output: &str, other: &str) -> bool {
    let letters = |line: &str| line.chars().filter(|c| c.is_alphabetic()).collect::<String>();
    let known: std::collections::HashSet<_> = other.lines().map(letters).collect();
    output.lines().any(|line| !known.contains(&letters(line)))
}
