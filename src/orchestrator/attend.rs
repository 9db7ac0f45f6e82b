//! Stays with a run until it ends: records it, shows what it is doing, and passes on what people say.

use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, sleep_until};

use super::driver::Driver;
use crate::clip;
use crate::decisions::{self, Choice};
use crate::egress::Host;
use crate::executors::Engagement;
use crate::ids::{DecisionId, RunId};
use crate::jobs::transcript::{self, Entry, Kind, Recorder};
use crate::jobs::{self, notes, questions, runs};
use crate::mask::Mask;
use crate::projects;
use crate::runner::{Happening, Launch, Live, Order, Outcome, Question, Running};
use crate::text::Text;

/// How often at most the card and the transcript change. A shorter run writes neither until it ends.
const INTERVAL: Duration = Duration::from_millis(400);
/// After this an agent goes on without its answer, since it holds a slot.
const LONGEST_WAIT: Duration = Duration::from_secs(30 * 60);
const MOST_REFUSED: usize = 5;

pub struct Attended {
    pub outcome: Outcome,
    pub refused: Vec<Host>,
    /// What has not been stored yet.
    pub entries: Vec<Entry>,
    pub version: Option<String>,
}

struct Attendant<'a, 'b> {
    driver: &'a mut Driver<'b>,
    run: RunId,
    agent: Option<&'a mut Engagement<'b>>,
    running: Running,
    recorder: Recorder,
    refused: Vec<Host>,
    version: Option<String>,
    /// What the card is yet to show.
    activity: Option<Text>,
    save_at: Option<Instant>,
    /// Timers stand still while the machine sleeps, so that time does not count.
    deadline: Option<Instant>,
    /// The open question, and when it was asked.
    asked: Option<(DecisionId, Instant)>,
}

impl<'b> Driver<'b> {
    /// `last_note` is the last one in the agent's brief.
    pub async fn attend(
        &mut self,
        run: RunId,
        launch: Launch,
        agent: Option<(&mut Engagement<'b>, i64)>,
        timeout_s: u32,
    ) -> Result<Attended> {
        let (agent, last_note) = agent.unzip();
        let running = self.app.sandbox.start(launch).await?;
        let deadline = Some(Instant::now() + Duration::from_secs(timeout_s.into()));
        let attendant = Attendant {
            driver: self,
            run,
            agent,
            running,
            recorder: Recorder::default(),
            refused: Vec::new(),
            version: None,
            activity: None,
            save_at: None,
            deadline,
            asked: None,
        };
        attendant.stay(last_note).await
    }
}

async fn at(time: Option<Instant>) {
    match time {
        Some(time) => sleep_until(time).await,
        None => std::future::pending().await,
    }
}

impl Attendant<'_, '_> {
    async fn stay(mut self, mut last_note: Option<i64>) -> Result<Attended> {
        let outcome = loop {
            let next = async {
                match &mut self.agent {
                    Some(agent) => agent.next(&mut self.running).await,
                    None => self.running.next().await,
                }
            };
            tokio::select! {
                happening = next => match happening? {
                    Happening::Ended(outcome) => break *outcome,
                    Happening::Live(news) => self.take(news).await?,
                    Happening::Refused(host) => self.note_refusal(host),
                },
                () = self.driver.steering.next() => self.listen(&mut last_note).await?,
                () = at(self.save_at) => self.save().await?,
                () = at(self.asked.map(|(_, since)| since + LONGEST_WAIT)) => {
                    self.withdraw().await?;
                    self.listen(&mut last_note).await?;
                }
                () = at(self.deadline.filter(|_| self.asked.is_none())) => {
                    self.deadline = None;
                    self.running.tell(Order::Stop);
                }
            }
        };
        if self.asked.is_some() {
            self.withdraw().await?;
        }
        let entries = self.recorder.take(&self.mask(), true);
        Ok(Attended { outcome, refused: self.refused, entries, version: self.version })
    }

    fn mask(&self) -> Mask {
        self.agent.as_ref().map(|agent| agent.mask.clone()).unwrap_or_default()
    }

    fn changed(&mut self) {
        self.save_at.get_or_insert(Instant::now() + INTERVAL);
    }

    async fn take(&mut self, news: Live) -> Result<()> {
        let who = self.agent.as_ref().map(|engaged| engaged.agent.id.clone());
        match (news, who) {
            (Live::Entry(entry), _) => self.recorder.add(entry.kind, &entry.text),
            (Live::Version(version), _) => self.version = Some(clip::line(&version, 60)),
            (Live::Activity(what), Some(_)) if what.is_empty() => {
                self.activity = Some(self.driver.job.doing())
            }
            (Live::Activity(mut what), Some(agent)) if self.asked.is_none() => {
                self.mask().apply(&mut what);
                self.activity =
                    Some(text!("doing-activity", agent = agent, what = clip::line(&what, 80)));
            }
            (Live::Asked(question), Some(agent)) if self.asked.is_none() => {
                let question = self.mask().within(&question).unwrap_or(question);
                self.ask(&agent, &question).await?
            }
            (Live::Activity(_) | Live::Asked(_) | Live::Login(_), _) => return Ok(()),
        }
        self.changed();
        Ok(())
    }

    fn note_refusal(&mut self, host: Host) {
        if self.refused.len() < MOST_REFUSED
            && !self.refused.contains(&host)
            && !self.mask().is_in(host.to_string().as_bytes())
        {
            self.recorder.add(Kind::Notice, &prompt!("host_refused", host = host));
            let Driver { job, project, .. } = &mut *self.driver;
            let shown = &mut job.facts.refused;
            shown.retain(|other| *other != host && !project.environment.allows(other));
            shown.push(host.clone());
            shown.drain(..shown.len().saturating_sub(MOST_REFUSED));
            self.refused.push(host);
            self.changed();
        }
    }

    async fn save(&mut self) -> Result<()> {
        let entries = self.recorder.take(&self.mask(), false);
        let (job, mut tx) = (&self.driver.job, self.driver.app.store.write_quickly().await?);
        transcript::append(&mut tx, self.run, &entries).await?;
        runs::note_version(&mut tx, self.run, self.version.take().as_deref()).await?;
        jobs::note_progress(&mut tx, job, self.activity.take().as_ref()).await?;
        self.save_at = None;
        tx.commit().await
    }

    async fn ask(&mut self, agent: &str, question: &Question) -> Result<()> {
        let (job, mut tx) = (&self.driver.job, self.driver.app.store.write().await?);
        let waiting =
            text!("doing-question", agent = agent, words = clip::line(&question.text, 80));
        // It changes nothing once the job has been cancelled.
        if jobs::ended(tx.db(), &[job.id]).await?.is_empty() {
            jobs::note_progress(&mut tx, job, Some(&waiting)).await?;
            self.asked = Some((
                questions::ask(&mut tx, job, self.run, agent, question).await?,
                Instant::now(),
            ));
        }
        self.activity = None;
        self.recorder.add(Kind::Question, &question.text);
        tx.commit().await
    }

    async fn withdraw(&mut self) -> Result<()> {
        let job = self.driver.job.id;
        self.driver.app.store.change(async |tx| questions::withdraw(tx, job).await).await
    }

    /// Passes on an answer, new notes and newly allowed hosts.
    async fn listen(&mut self, last_note: &mut Option<i64>) -> Result<()> {
        let mut db = self.driver.app.store.read().await?;
        self.driver.project = projects::get(&mut db, &self.driver.project.id).await?;
        self.running.allow(&self.driver.project.environment.hosts);
        if let Some((id, since)) = self.asked {
            let decision = decisions::get(&mut db, id).await?;
            if !decision.is_open() {
                let words = decision.note.filter(|_| decision.answer == Some(Choice::Answer));
                let said = words.clone().unwrap_or_else(|| {
                    decision.answer.map_or("no answer", Choice::name).to_owned()
                });
                self.recorder.add(
                    Kind::Person,
                    &prompt!(
                        "said_by",
                        name = decision.answered_by.unwrap_or_else(|| "nobody".into()),
                        text = said
                    ),
                );
                self.running.tell(Order::Answer(
                    words.or((decision.answer == Some(Choice::Allow)).then(String::new)),
                ));
                (self.asked, self.deadline) =
                    (None, self.deadline.map(|deadline| deadline + since.elapsed()));
                self.activity = Some(self.driver.job.doing());
                self.changed();
            }
        }
        if let Some(last) = last_note {
            for note in notes::after(&mut db, self.driver.job.id, *last).await? {
                *last = note.id;
                if note.question.is_none() {
                    self.running.tell(Order::Note(prompt!(
                        "steer",
                        name = note.author,
                        text = note.text
                    )));
                }
            }
        }
        Ok(())
    }
}
