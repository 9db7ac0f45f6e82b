//! The gates that need no person: tests, and a reviewer's verdict.

use anyhow::Result;

use super::agent::MAX_FEEDBACK;
use super::attend::Attended;
use super::driver::Driver;
use crate::clip;
use crate::jobs::runs;
use crate::refusal::RefusalKind;
use crate::runner::{Ending, Launch, Side};
use crate::workflow::{self, Event, Failure, FailureKind, Stage, Verdict};

/// What a shell reports for a program that it cannot run, or cannot find.
const CANNOT_RUN: [i32; 2] = [126, 127];

impl Driver<'_> {
    pub async fn check(&mut self, gate: usize) -> Result<Event> {
        let stage = self.job.template.stages[gate].clone();
        match &stage.command {
            Some(command) => self.test(&stage, command).await,
            None => self.read_verdict(&stage).await,
        }
    }

    async fn test(&mut self, stage: &Stage, command: &str) -> Result<Event> {
        self.take_slot().await?;
        let mut tx = self.app.store.write_quickly().await?;
        let id = runs::start(&mut tx, &self.job, &stage.name, None, command).await?;
        tx.commit().await?;

        let (project, mut launch) = (&self.project, Launch::script(command));
        launch.isolation = stage.isolation;
        launch.within(&self.app.config, &project.id, &project.environment, Side::Gates)?;
        launch.prepare(&project.environment, Some(command));
        let _checkout = self.check_out(&mut launch, false, Vec::new());
        let Attended { outcome, refused, entries, .. } =
            self.attend(id, launch, None, stage.timeout_s).await?;
        let (finished, commit) = (outcome.finished, self.job.progress.head.clone());
        let (kind, last_line) = match finished.ending {
            Ending::Exited(0) => (None, String::new()),
            Ending::Exited(status)
                if CANNOT_RUN.contains(&status) || lacks_program(&finished.output) =>
            {
                (Some(FailureKind::Setup), prompt!("exit_status", status = status))
            }
            Ending::Exited(status) => {
                (Some(FailureKind::Tests), prompt!("exit_status", status = status))
            }
            Ending::Stopped => {
                (Some(FailureKind::Tests), prompt!("timed_out", seconds = stage.timeout_s))
            }
            Ending::Unprepared => (Some(FailureKind::Setup), String::new()),
            Ending::Limited { .. } | Ending::SignedOut { .. } => {
                anyhow::bail!("a test command has no model")
            }
            Ending::Failed(cause) => return Err(RefusalKind::Unavailable.with(cause)),
        };
        self.job.facts.tests =
            kind.is_none().then(|| (commit.clone(), workflow::tests_counted(&finished.output)));
        let refused: String =
            refused.iter().map(|host| prompt!("host_refused", host = host) + "\n").collect();
        let output = format!(
            "{}\n{refused}{last_line}",
            clip::middle(finished.output.trim_end(), MAX_FEEDBACK)
        )
        .trim_start()
        .to_owned();
        self.ended_run = Some(runs::Ended {
            id,
            succeeded: kind.is_none(),
            output: finished.output,
            log: finished.log,
            commit,
            pictures: Vec::new(),
            entries,
            version: None,
        });
        Ok(kind.map_or(Event::Passed, |kind| Event::Failed { failure: Failure { kind, output } }))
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
        let failure =
            Failure { kind: FailureKind::Review, output: clip::middle(remarks, MAX_FEEDBACK) };
        Ok(if passed { Event::Passed } else { Event::Failed { failure } })
    }
}

/// Launchers that report a missing test program with a status of their own, and package
/// managers that found no network.
fn lacks_program(output: &str) -> bool {
    let last = output.trim_end().lines().last().unwrap_or_default();
    let offline = [
        "Could not resolve host",
        "Couldn't resolve host",
        "Temporary failure in name resolution",
        "getaddrinfo EAI_AGAIN",
        "dial tcp: lookup",
        // rustup, for a pinned toolchain that the host lacks.
        "error: could not create temp file",
        "error: could not download file from",
        "CONNECT tunnel failed, response 403",
    ];
    last.ends_with(": No module named pytest")
        || last.starts_with("make") && last.ends_with("Error 127")
        || offline.iter().any(|words| output.contains(words))
}
