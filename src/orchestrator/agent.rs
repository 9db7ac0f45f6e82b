//! Runs a stage's agent, and commits what it leaves.

use std::time::Duration;

use anyhow::Result;

use super::delivery;
use super::driver::Driver;
use crate::attachments::Stored;
use crate::budget::{Payer, grants};
use crate::catalog::agents::{self, Agent, Executor};
use crate::catalog::resources::{self, Flavor};
use crate::clip;
use crate::gateway::RunPass;
use crate::jobs::runs;
use crate::runner::{Ending, Finished, ModelAccess, Outcome, Run, Task};
use crate::store::Db;
use crate::workflow::{Event, Gate, Stop, Verdict};

/// Of a run's output, for a stop or a rework. The run's record has more.
pub const MAX_FEEDBACK: usize = 16 * 1024;

impl Driver<'_> {
    pub async fn work(&mut self) -> Result<Event> {
        self.take_slot().await?;
        let files = self.files().await?;
        let brief = self.brief(&files).await?;
        let (agent, spender) = self.cast(&mut *self.app.store.read().await?).await?;
        let stage = self.job.stage();

        let mut tx = self.app.store.write_quickly().await?;
        let id = runs::start(&mut tx, &self.job, &stage.name, Some(&agent.id), &brief).await?;
        tx.commit().await?;

        let (flavor, pass) = spender
            .map(|(flavor, payer)| {
                (flavor, self.app.gateway.admit_run(Payer { run: Some(id), ..payer }))
            })
            .unzip();
        let run = Run {
            commit: self.job.progress.head.clone(),
            branch: self.job.branch.clone(),
            task: match agent.executor {
                Executor::Lite => Task::Lite {
                    brief,
                    pictures: files
                        .iter()
                        .filter(|file| file.picture_type().is_some())
                        .map(Stored::file_name)
                        .collect(),
                },
                Executor::Command => Task::Command { argv: agent.argv, brief },
            },
            model: flavor.zip(pass.as_ref()).map(|(flavor, pass)| ModelAccess {
                flavor,
                model: agent.model,
                token: pass.token.clone(),
            }),
            keeps_changes: stage.writes(),
        };
        let stop = async {
            let deadline = Duration::from_secs(stage.timeout_s.into());
            match &pass {
                Some(pass) => drop(tokio::time::timeout(deadline, pass.until_final()).await),
                None => tokio::time::sleep(deadline).await,
            }
        };
        let Outcome { finished, changes, pictures } =
            self.in_sandbox(&run, &agent.id, &files, stop).await?;
        let exhaustion =
            pass.as_ref().and_then(RunPass::fault).filter(|(_, is_final)| *is_final).map(
                |(fault, _)| match fault {
                    crate::gateway::Fault::Stop(stop) => stop,
                    crate::gateway::Fault::Limit { said, .. } => {
                        Stop::new(text!("model-refused", status = 429u32, said = said), "")
                    }
                },
            );
        if pass.is_some() {
            drop(pass);
            self.app.bank.flush().await;
        }

        let stop = exhaustion.or_else(|| self.fault(&agent.id, &finished));
        let mut commit = run.commit;
        if run.keeps_changes && !changes.is_empty() {
            let message = format!(
                "{}: {}\n\n{}",
                stage.name,
                self.job.title,
                clip::head(finished.output.trim(), 2000)
            );
            let committed = self
                .source
                .run(move |source| source.commit(&commit, &changes, &agent.id, &message));
            commit = committed.await?;
        }
        let mut markers = None;
        if self.job.progress.has_had_conflict && run.keeps_changes {
            let (base, commit) = (self.job.progress.base.clone(), commit.clone());
            markers = delivery::conflict(
                self.source.run(move |source| source.unresolved(&base, &commit)).await?,
            );
        }
        if stage.gate != Gate::AgentReview {
            self.job.facts.answer = clip::line(&finished.output, 300);
        }
        self.ended_run = Some(runs::Ended {
            id,
            succeeded: stop.is_none(),
            output: finished.output,
            log: finished.log,
            pictures,
        });
        Ok(match (stop, markers) {
            (Some(stop), _) => Event::RunFailed { commit, stop },
            (None, Some(failure)) => Event::LeftMarkers { commit, failure },
            (None, None) => Event::Worked { commit },
        })
    }

    /// The stage's agent and, if it has a model, who pays for that.
    async fn cast(&self, db: &mut Db) -> Result<(Agent, Option<(Flavor, Payer)>)> {
        let in_role = match &self.job.stage().role {
            Some(role) => agents::in_role(db, &self.project.id, role).await?,
            None => None,
        };
        let agent = match in_role {
            Some(agent) => agent,
            None => agents::named(db, &self.job.agent).await?,
        };
        let chosen = self.job.resource.as_ref().filter(|_| agent.id == self.job.agent);
        let Some(resource) = chosen.or(agent.resource.as_ref()) else { return Ok((agent, None)) };
        let resource = resources::named(db, resource).await?;
        let payer = Payer {
            resource: resource.id,
            project: Some(self.project.id.clone()),
            user: Some(self.job.requester_name.clone()),
            agent: Some(agent.id.clone()),
            job: Some(self.job.id),
            ..Payer::default()
        };
        // The gateway would refuse too, but an agent may not pass on why.
        grants::for_payer(db, &payer).await?;
        Ok((agent, Some((resource.flavor, payer))))
    }

    fn fault(&self, agent: &str, finished: &Finished) -> Option<Stop> {
        let stage = self.job.stage();
        let reason = match &finished.ending {
            Ending::Exited(0)
                if stage.gate != Gate::AgentReview || Verdict::of(&finished.output).is_some() =>
            {
                return None;
            }
            Ending::Exited(0) => text!("stop-no-verdict", agent = agent),
            Ending::Exited(status) => text!("stop-exited", agent = agent, status = status),
            Ending::Stopped => text!("stop-deadline", agent = agent, seconds = stage.timeout_s),
            Ending::Failed(cause) => text!("stop-failed", agent = agent, cause = cause.clone()),
        };
        // A program's last words are usually on standard error. The built-in agent's log is only its tool calls.
        let log = if matches!(finished.ending, Ending::Exited(0) | Ending::Failed(_)) {
            ""
        } else {
            &finished.log
        };
        Some(Stop::new(
            reason,
            clip::middle(format!("{}\n{log}", finished.output.trim()).trim(), MAX_FEEDBACK),
        ))
    }
}
