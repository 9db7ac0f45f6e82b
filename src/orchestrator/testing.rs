//! Runs a gate's command on a commit, unless that tree has been through it already.

use anyhow::Result;
use serde_json::json;

use super::agent::MAX_FEEDBACK;
use super::attend::Attended;
use super::driver::Driver;
use crate::jobs::results::{self, Tested};
use crate::jobs::runs;
use crate::refusal::RefusalKind;
use crate::runner::{Ending, Launch, Side};
use crate::workflow::{CommitId, FailureKind, Metric, Stage};
use crate::{clip, secrets};

/// What a shell reports for a program that it cannot run, or cannot find.
const CANNOT_RUN: [i32; 2] = [126, 127];

impl Driver<'_> {
    /// `label` is the stage's name in the list of runs.
    pub async fn test(
        &mut self,
        stage: &Stage,
        command: &str,
        commit: &CommitId,
        label: &str,
    ) -> Result<Tested> {
        let tree = self.source.run({
            let commit = commit.clone();
            move |source| source.tree_of(&commit)
        });
        let (app, project) = (self.app, self.project.id.clone());
        let conditions = json!([
            tree.await?,
            command,
            stage.metric,
            stage.reruns,
            stage.isolation,
            self.project.environment
        ]);
        let key = secrets::digest(&conditions.to_string());
        let known = async || results::find(&mut *app.store.read().await?, &project, &key).await;
        if let Some(tested) = known().await? {
            return Ok(tested);
        }
        self.take_slot().await?;
        let _turn = self.take_gate_turn().await?;
        // Jobs that start together ask about the same base.
        if let Some(tested) = known().await? {
            return Ok(tested);
        }
        let mut attempts = 0;
        loop {
            let (mut tested, is_lasting) = self.test_once(stage, command, commit, label).await?;
            tested.is_flaky = tested.failure.is_none() && attempts > 0;
            attempts += 1;
            if matches!(tested.failure, Some(FailureKind::Tests | FailureKind::Metric))
                && attempts <= stage.reruns
            {
                continue;
            }
            if is_lasting {
                let mut tx = app.store.write_quickly().await?;
                results::keep(&mut tx, &project, &key, &tested).await?;
                tx.commit().await?;
            }
            return Ok(tested);
        }
    }

    /// And whether the result is the tree's own, as opposed to the machine's or the network's.
    async fn test_once(
        &mut self,
        stage: &Stage,
        command: &str,
        commit: &CommitId,
        label: &str,
    ) -> Result<(Tested, bool)> {
        let mut tx = self.app.store.write_quickly().await?;
        let id = runs::start(&mut tx, (self.job.id, commit), label, None, command).await?;
        tx.commit().await?;

        let (project, mut launch) =
            (&self.project, Launch { isolation: stage.isolation, ..Launch::script(command) });
        launch.within(&self.app.config, &project.id, &project.environment, Side::Gates)?;
        launch.prepare(&project.environment, Some(command));
        let _checkout = self.check_out(&mut launch, commit, false, Vec::new());
        let Attended { outcome, refused, entries, .. } =
            self.attend(id, launch, None, stage.timeout_s).await?;
        let finished = outcome.finished;
        let (failure, last_line) = match (&finished.ending, stage.metric) {
            (Ending::Exited(0), None) => (None, String::new()),
            (Ending::Exited(0), Some(metric)) => match Metric::read(&finished.output) {
                Some(value) => (
                    (!metric.is_met_by(value)).then_some(FailureKind::Metric),
                    prompt!("measured", value = value, rule = metric.to_string()),
                ),
                None => (Some(FailureKind::Setup), prompt!("not_measured")),
            },
            (Ending::Exited(status), _) => {
                let cannot_run = CANNOT_RUN.contains(status) || lacks_program(&finished.output);
                (
                    Some(if cannot_run { FailureKind::Setup } else { FailureKind::Tests }),
                    prompt!("exit_status", status = status),
                )
            }
            (Ending::Stopped, _) => {
                (Some(FailureKind::Tests), prompt!("timed_out", seconds = stage.timeout_s))
            }
            (Ending::Unprepared, _) => (Some(FailureKind::Setup), String::new()),
            (Ending::Failed(cause), _)
                if cause.key() == "run-too-many" || cause.key() == "run-out-of-memory" =>
            {
                (Some(FailureKind::Tests), cause.to_string())
            }
            (Ending::Failed(cause), _) => return Err(RefusalKind::Unavailable.with(cause.clone())),
            (Ending::Limited { .. } | Ending::SignedOut { .. }, _) => {
                anyhow::bail!("a test command has no model")
            }
        };
        let is_lasting = failure.is_none()
            || matches!(finished.ending, Ending::Exited(_))
                && failure != Some(FailureKind::Setup)
                && refused.is_empty();
        let refused: String =
            refused.iter().map(|host| prompt!("host_refused", host = host) + "\n").collect();
        let output = format!(
            "{}\n{refused}{last_line}",
            clip::middle(finished.output.trim_end(), MAX_FEEDBACK)
        );

        let (succeeded, commit, pictures) = (failure.is_none(), commit.clone(), Vec::new());
        let ended = runs::Ended {
            id,
            succeeded,
            commit,
            output: finished.output,
            log: finished.log,
            pictures,
            entries,
            version: None,
        };
        let mut tx = self.app.store.write_quickly().await?;
        runs::end(&mut tx, &ended).await?;
        tx.commit().await?;
        Ok((Tested { failure, output: output.trim().to_owned(), is_flaky: false }, is_lasting))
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
