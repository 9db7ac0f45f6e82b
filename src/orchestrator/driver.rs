//! Takes one job from step to step.

use std::sync::Arc;

use anyhow::Result;
use tokio::sync::{OwnedMutexGuard, OwnedSemaphorePermit, Semaphore};

use super::Orchestrator;
use crate::app::App;
use crate::clock::{self, Moment};
use crate::ids::JobId;
use crate::jobs::{self, Job, runs};
use crate::projects::{self, Project};
use crate::refusal::{self, Outage, Refusal, RefusalKind};
use crate::repo::Source;
use crate::runner::{Checkout, Launch, Scratch};
use crate::store::audit::By;
use crate::store::{Topic, Wakeups};
use crate::text::Text;
use crate::workflow::{CommitId, Event, Remedy, Step, Stop};

const FIRST_WAIT: i64 = 4000;
const MOST_OUTAGES: u32 = 9;

pub struct Driver<'a> {
    orchestrator: &'a Orchestrator,
    pub app: &'a App,
    pub job: Job,
    pub project: Project,
    pub source: Source,
    /// Stored together with the event that it led to.
    pub ended_run: Option<runs::Ended>,
    /// Listening from before anything was read, so that nothing is missed.
    pub steering: Wakeups,
    /// The repository's own for agents, and the commit that they were read from.
    pub instructions: (CommitId, Vec<(&'static str, String)>),
    slot: Option<OwnedSemaphorePermit>,
    merge_turn: Option<OwnedMutexGuard<()>>,
}

impl<'a> Driver<'a> {
    pub async fn new(orchestrator: &'a Orchestrator, id: JobId) -> Result<Self> {
        let app = &*orchestrator.app;
        let (steering, mut db) = (app.store.wakeups(Topic::Steering), app.store.read().await?);
        let job = jobs::get(&mut db, id).await?;
        let project = projects::get(&mut db, &job.project).await?;
        let source = project.source_for(&app.config.data, &job.template);
        Ok(Self {
            orchestrator,
            app,
            job,
            project,
            source,
            ended_run: None,
            steering,
            instructions: Default::default(),
            slot: None,
            merge_turn: None,
        })
    }

    pub async fn run(mut self) -> Result<()> {
        loop {
            let outcome = match self.job.progress.step.clone() {
                Step::Start => self.start().await,
                Step::Work => {
                    self.merge_turn = None;
                    self.work().await
                }
                Step::Resume(_) => self.adopt().await,
                Step::Save(_) => self.save().await,
                Step::Check(gate) => self.check(gate).await,
                Step::Deliver => self.deliver().await,
                Step::Land(commit) => self.land(commit).await,
                Step::Ask(_)
                | Step::Vouch
                | Step::Offered
                | Step::Blocked { .. }
                | Step::Done { .. }
                | Step::Cancelled => {
                    return Ok(());
                }
            };
            if matches!(outcome, Ok(Event::Started { .. } | Event::Offered)) {
                self.job.facts.outages = 0;
            }
            let event = outcome.unwrap_or_else(|error| Event::Halted {
                stop: stop_for(&error, &mut self.job.facts.outages),
            });
            let mut tx = self.app.store.write().await?;
            match &self.ended_run.take() {
                Some(run) => runs::end(&mut tx, run).await?,
                None if matches!(event, Event::Halted { .. }) => {
                    runs::interrupt(&mut tx, self.job.id).await?
                }
                None => {}
            }
            self.job = match jobs::advance(&mut tx, By::SERVICE, self.job, event).await {
                // Someone cancelled it meanwhile.
                Err(error) if refusal::kind_of(&error) == Some(RefusalKind::Conflict) => {
                    return Ok(());
                }
                advanced => advanced?,
            };
            tx.commit().await?;
        }
    }

    async fn adopt(&mut self) -> Result<Event> {
        let (branch, (base, head)) = (self.job.branch.clone(), self.range());
        let is_saved = !matches!(&self.job.progress.step, Step::Resume(then) if matches!(**then, Step::Save(_)));
        let adopted =
            self.source.run(move |source| source.adopt(&branch, &base, &head, is_saved)).await?;
        Ok(adopted.map_or(Event::NothingToAdopt, |(base, commit)| Event::Adopted { base, commit }))
    }

    async fn save(&mut self) -> Result<Event> {
        let (branch, (base, head)) = (self.job.branch.clone(), self.range());
        let save = move |source: &Source| {
            source.save(&branch, &head)?;
            source.stat(&base, &head)
        };
        self.job.facts.diff = self.source.run(save).await?;
        Ok(Event::Saved)
    }

    /// The job's base and head.
    pub fn range(&self) -> (CommitId, CommitId) {
        (self.job.progress.base.clone(), self.job.progress.head.clone())
    }

    /// Waits for a sandbox slot, and keeps it until the job stops or merges.
    pub async fn take_slot(&mut self) -> Result<()> {
        if self.slot.is_none() {
            self.slot = Some(self.queue_for(self.orchestrator.slots.clone()).await?);
        }
        Ok(())
    }

    pub async fn take_gate_turn(&self) -> Result<OwnedSemaphorePermit> {
        self.queue_for(self.orchestrator.gate_turns.clone()).await
    }

    async fn queue_for(&self, turns: Arc<Semaphore>) -> Result<OwnedSemaphorePermit> {
        if let Ok(turn) = turns.clone().try_acquire_owned() {
            return Ok(turn);
        }
        self.say(text!("doing-queued")).await?;
        let turn = turns.acquire_owned().await?;
        self.say(self.job.doing()).await.map(|()| turn)
    }

    pub async fn take_merge_turn(&mut self) {
        if self.merge_turn.is_some() {
            return;
        }
        // The job whose turn it is may need this slot for its tests.
        self.slot = None;
        let (orchestrator, source) = (self.orchestrator, &self.source);
        let remote = source.upstream.as_ref().filter(|upstream| upstream.is_target);
        let target = remote.map_or(&self.project.repo, |upstream| &upstream.remote.url).clone();
        let queue = orchestrator
            .merge_queues
            .lock()
            .entry((target, source.branch.clone()))
            .or_default()
            .clone();
        self.merge_turn = queue.clone().try_lock_owned().ok();
        if self.merge_turn.is_none() {
            orchestrator.in_line.lock().insert(self.job.id);
            self.app.store.wake(Topic::Jobs);
            self.merge_turn = Some(queue.lock_owned().await);
            orchestrator.in_line.lock().remove(&self.job.id);
        }
    }

    /// A run that keeps its changes has the job's workspace. Any other gets a fresh checkout,
    /// which no ignored file or earlier run can sway.
    pub fn check_out(
        &self,
        launch: &mut Launch,
        commit: &CommitId,
        keeps_changes: bool,
        hidden: Vec<String>,
    ) -> Option<Scratch> {
        let (data, job) = (&self.app.config.data, &self.job);
        let scratch = (!keeps_changes).then(|| Scratch::new(data));
        let workspace = scratch
            .as_ref()
            .map_or_else(|| data.workspaces().join(job.id.to_string()), Scratch::path);
        let checkout =
            Checkout { commit: commit.clone(), branch: job.branch.clone(), keeps_changes, hidden };
        launch.check_out(checkout, &self.source.mirror, workspace);
        scratch
    }

    async fn say(&self, activity: Text) -> Result<()> {
        let mut tx = self.app.store.write_quickly().await?;
        jobs::note_progress(&mut tx, &self.job, Some(&activity)).await?;
        tx.commit().await
    }
}

/// An outage is waited out for about half an hour, at growing intervals, before it is left to a person.
fn stop_for(error: &anyhow::Error, outages: &mut u32) -> Stop {
    let output = if error.is::<Refusal>() { String::new() } else { format!("{error:#}") };
    let why = refusal::explain(error);
    let Some(Outage(stated)) = error.downcast_ref().filter(|_| *outages < MOST_OUTAGES) else {
        *outages = 0;
        return Stop::new(why, output);
    };
    let until = stated.unwrap_or(clock::now() + (FIRST_WAIT << *outages));
    *outages += 1;
    Stop {
        remedy: Remedy::Wait { until },
        ..Stop::new(text!("stop-outage", why = why, time = Moment(until).to_minute()), "")
    }
}
