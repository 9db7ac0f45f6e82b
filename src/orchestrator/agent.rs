//! Runs a stage's agent, and commits what it leaves.

use anyhow::Result;

use super::attend::Attended;
use super::delivery;
use super::driver::Driver;
use crate::attachments::{self, Stored};
use crate::budget::Payer;
use crate::catalog::agents::{self, Agent, ENGINEER};
use crate::catalog::rests;
use crate::clip;
use crate::executors::{self, Engagement, Work};
use crate::gateway::Fault;
use crate::jobs::{self, runs};
use crate::repo::Change;
use crate::runner::{Ending, Finished, Outcome};
use crate::store::Db;
use crate::workflow::{CommitId, Event, Gate, Progress, Remedy, Stop, Verdict};

/// Of a run's output, for a stop or a rework. The run's record has more.
pub const MAX_FEEDBACK: usize = 16 * 1024;

impl Driver<'_> {
    pub async fn work(&mut self) -> Result<Event> {
        let Progress { head, fixing, reworks, .. } = &self.job.progress;
        // git has done a revert's writing.
        if self.job.reverts.is_some()
            && self.job.stage().writes()
            && self.job.stage().gate != Gate::AgentReview
            && fixing.is_none()
            && *reworks == 0
        {
            return Ok(Event::Worked { commit: head.clone() });
        }
        self.take_slot().await?;
        let precheck = match self.precheck().await? {
            Ok(result) => result,
            Err(failure) => return Ok(Event::Unfit { failure }),
        };
        let (app, stage) = (self.app, self.job.stage().clone());
        let mut db = app.store.read().await?;
        let able = self.cast(&mut db).await?;
        let has_backup = able.iter().any(|other| other.id != able[0].id);
        let agent = match rests::first_free(&mut db, able).await? {
            Ok(agent) => agent,
            Err(rest) => {
                let reason = text!("stop-paused", why = rest.text());
                return Ok(Event::Halted {
                    stop: Stop {
                        remedy: Remedy::Wait { until: rest.until },
                        ..Stop::new(reason, "")
                    },
                });
            }
        };
        let payer = Payer {
            user: Some(self.job.requester_name.clone()),
            job: Some(self.job.id),
            ..Payer::default()
        };
        let mut engagement =
            Engagement::new(app, &mut db, agent.clone(), &self.project, payer).await?;
        engagement.has_backup = has_backup;
        drop(db);
        let files = self.files().await?;
        let (mut brief, last_note) = self.brief(&files, precheck).await?;
        engagement.mask.apply(&mut brief);

        let mut tx = app.store.write_quickly().await?;
        let id = runs::start(
            &mut tx,
            (self.job.id, &self.job.progress.head),
            &stage.name,
            Some(&agent),
            &brief,
        )
        .await?;
        self.job.facts.worker.clone_from(&agent.id);
        if self.job.progress.fixing.is_some() {
            jobs::note_progress(&mut tx, &self.job, Some(&self.job.doing())).await?;
        }
        tx.commit().await?;

        let pictures = files
            .iter()
            .filter(|file| file.picture_type().is_some())
            .map(Stored::file_name)
            .collect();
        let work = Work { brief: Some(brief), pictures, plans: false, isolation: stage.isolation };
        let mut launch = engagement.launch(&self.project, Some(id), work)?;
        launch.prepare(&self.project.environment, self.project.test_command.as_deref());
        let _checkout = self.check_out(
            &mut launch,
            &self.job.progress.head,
            stage.writes(),
            executors::hidden(&agent),
        );
        let _shelf = attachments::shelve(&app.config.data, &files, &mut launch).await?;
        let Attended { outcome, entries, version, .. } =
            self.attend(id, launch, Some((&mut engagement, last_note)), stage.timeout_s).await?;
        let Outcome { mut finished, mut changes, pictures } = outcome;

        let mut fault = engagement.conclude(&mut finished).await?;
        if changes.iter().any(|change| {
            engagement.is_leaked_in(&change.content) || engagement.is_leaked_in(&change.path)
        }) {
            changes.clear();
            fault = Some(Fault::Stop(Stop::new(text!("stop-leaked", agent = &agent.id), "")));
        }
        let fault = fault.or_else(|| self.failure(&agent.id, &finished).map(Fault::Stop));
        let commit = self.commit(agent.id, &finished.output, changes).await?;
        let mut markers = None;
        if self.job.progress.has_had_conflict && stage.writes() {
            let (base, commit) = (self.job.progress.base.clone(), commit.clone());
            markers = delivery::conflict(
                self.source.run(move |source| source.unresolved(&base, &commit)).await?,
            );
        }
        if stage.gate != Gate::AgentReview {
            self.job.facts.answer = clip::line(&finished.output, 300);
        }
        let Finished { output, log, .. } = finished;
        self.ended_run = Some(runs::Ended {
            id,
            succeeded: fault.is_none(),
            commit: commit.clone(),
            output,
            log,
            pictures,
            entries,
            version,
        });
        Ok(match (fault, markers) {
            (Some(Fault::Limit { .. }), _) => Event::Limited { commit },
            (Some(Fault::Stop(stop)), _) => Event::RunFailed { commit, stop },
            (None, Some(failure)) => Event::LeftMarkers { commit, failure },
            (None, None) => Event::Worked { commit },
        })
    }

    async fn commit(&self, agent: String, answer: &str, changes: Vec<Change>) -> Result<CommitId> {
        let (stage, head) = (self.job.stage(), self.job.progress.head.clone());
        if !stage.writes() || changes.is_empty() {
            return Ok(head);
        }
        let message =
            format!("{}: {}\n\n{}", stage.name, self.job.title, clip::head(answer.trim(), 2000));
        self.source.run(move |source| source.commit(&head, &changes, &agent, &message)).await
    }

    /// The agents that can run the stage, with backups last.
    async fn cast(&self, db: &mut Db) -> Result<Vec<Agent>> {
        let (job, project) = (&self.job, &self.project.id);
        let mut able = match &job.stage().role {
            Some(role) => agents::in_role(db, project, role).await?,
            None => Vec::new(),
        };
        if able.is_empty() {
            // The job's own agent has backups only if it is one of the engineers.
            able = agents::in_role(db, project, ENGINEER).await?;
            match able.iter().position(|agent| agent.id == job.agent) {
                Some(own) => able[..=own].rotate_right(1),
                None => able = vec![agents::named(db, &job.agent).await?],
            }
        }
        if let Some(chosen) = job.facts.stand_ins.get(&job.stage().name) {
            able.insert(0, agents::named(db, chosen).await?);
        }
        if let Some(own) =
            able.iter_mut().find(|agent| agent.id == job.agent && job.resource.is_some())
        {
            (own.resource, own.login) = (job.resource.clone(), None);
        }
        Ok(able)
    }

    fn failure(&self, agent: &str, finished: &Finished) -> Option<Stop> {
        let stage = self.job.stage();
        let lacks_verdict =
            stage.gate == Gate::AgentReview && Verdict::of(&finished.output).is_none();
        let reason = executors::failure(agent, &finished.ending, stage.timeout_s);
        let reason = reason.or(lacks_verdict.then(|| text!("stop-no-verdict", agent = agent)))?;
        // A program's last words are usually on standard error.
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
