//! An agent's access to its model for the length of one run: a gateway token, or a login.

use std::future::pending;
use std::time::Duration;

use anyhow::Result;
use secrecy::ExposeSecret;
use tokio::time::{Instant, sleep_until};

use super::Work;
use super::logins::Login;
use crate::app::App;
use crate::budget::{Payer, grants, reported};
use crate::catalog::agents::Agent;
use crate::catalog::resources::{self, Flavor};
use crate::catalog::rests;
use crate::clock::{self, MINUTE};
use crate::gateway::{self, Fault, RunPass};
use crate::ids::RunId;
use crate::mask::Mask;
use crate::projects::Project;
use crate::runner::{Ending, Finished, Happening, Launch, Live, Order, Running};
use crate::store::Db;
use crate::workflow::Stop;

const LOGIN_CHECK: Duration = Duration::from_secs(1);
/// For a limit that names no time.
const USUAL_REST: i64 = 15 * MINUTE;

pub struct Engagement<'a> {
    app: &'a App,
    pub agent: Agent,
    pub mask: Mask,
    /// Whether another agent could take over in an outage.
    pub has_backup: bool,
    payer: Payer,
    flavor: Option<Flavor>,
    pass: Option<RunPass>,
    login: Option<Login>,
    check_login_at: Instant,
    has_stopped: bool,
}

impl<'a> Engagement<'a> {
    /// Refuses what is sure to fail. `payer` needs no more than the person and the job.
    pub async fn new(
        app: &'a App,
        db: &mut Db,
        agent: Agent,
        project: &Project,
        payer: Payer,
    ) -> Result<Self> {
        let mut payer =
            Payer { project: Some(project.id.clone()), agent: Some(agent.id.clone()), ..payer };
        let (mut mask, mut flavor, mut login) = (Mask::default(), None, None);
        if let Some(resource) = &agent.resource {
            let resource = resources::named(db, resource).await?;
            agent.require_flavor(&resource)?;
            let key = resource.secret()?.and_then(|secret| secret.read().ok());
            key.into_iter().for_each(|key| mask.add(key.expose_secret().to_owned()));
            (payer.resource, flavor) = (resource.id, Some(resource.flavor));
            // The gateway would refuse too, but an agent may not pass on why.
            grants::for_payer(db, &payer).await?;
        } else if let Some(name) = &agent.login {
            if !project.environment.allow_logins {
                refuse!(Denied, "login-not-allowed", agent = &agent.id, project = &project.id);
            }
            let login = login.insert(Login::named(&app.config.data, name, agent.executor)?);
            login.require_signed_in()?;
            login.mask(&mut mask);
            payer.resource = format!("login:{name}");
        }
        Ok(Self {
            app,
            agent,
            mask,
            has_backup: false,
            payer,
            flavor,
            pass: None,
            login,
            check_login_at: Instant::now(),
            has_stopped: false,
        })
    }

    pub fn launch(&mut self, project: &Project, run: Option<RunId>, work: Work) -> Result<Launch> {
        self.payer.run = run;
        self.pass =
            self.flavor.map(|_| self.app.gateway.admit_run(self.payer.clone(), self.has_backup));
        let token = self.pass.as_ref().map(|pass| pass.token.as_str());
        let mut launch = super::launch(
            &self.app.config,
            &self.agent,
            Some(project),
            self.flavor.zip(token),
            work,
        )?;
        if let Some(token) = token {
            self.mask.add(token.to_owned());
            launch.gateway = Some(gateway::server::router(self.app.gateway.clone()));
        }
        self.login.iter_mut().for_each(|login| login.hand_to(&mut launch));
        Ok(launch)
    }

    /// Safe to cancel. It stops the run once its model is out of reach, and keeps its login current.
    pub async fn next(&mut self, running: &mut Running) -> Result<Happening> {
        loop {
            let is_cut_off = async {
                match self.pass.as_ref().filter(|_| !self.has_stopped) {
                    Some(pass) => pass.until_final().await,
                    None => pending().await,
                }
            };
            tokio::select! {
                happening = running.next() => match (happening?, &mut self.login) {
                    (Happening::Live(Live::Login(files)), Some(login)) => {
                        login.take_renewal(files)?;
                        login.mask(&mut self.mask);
                    }
                    (other, _) => return Ok(other),
                },
                () = is_cut_off => {
                    self.has_stopped = true;
                    running.tell(Order::Stop);
                }
                () = sleep_until(self.check_login_at), if self.login.is_some() => {
                    self.check_login_at = Instant::now() + LOGIN_CHECK;
                    if let Some(login) = &mut self.login && let Some(files) = login.renewed_elsewhere() {
                        login.mask(&mut self.mask);
                        running.tell(Order::Login(files));
                    }
                }
            }
        }
    }

    /// Whether `content` has the agent's login in it. A run's token is dead by then, and harmless.
    pub fn is_leaked_in(&self, content: &[u8]) -> bool {
        self.login.is_some() && self.mask.is_in(content)
    }

    /// Ends its access, masks and accounts for what it left, and says why its model failed it, if it did.
    /// After a limit, the agent is resting.
    pub async fn conclude(&mut self, finished: &mut Finished) -> Result<Option<Fault>> {
        self.mask.apply(&mut finished.output);
        self.mask.apply(&mut finished.log);
        if let Some(ending) = self.mask.within(&finished.ending) {
            finished.ending = ending;
        }
        let has_its_own_word = match finished.ending {
            // Some agents end as if all were well. A plain program's status is believed.
            Ending::Exited(0) => !self.agent.executor.is_acp(),
            Ending::Stopped => true,
            _ => false,
        };
        let at_gateway = self
            .pass
            .as_ref()
            .and_then(RunPass::fault)
            .filter(|(_, is_final)| *is_final || !has_its_own_word);
        if self.pass.take().is_some() {
            self.app.bank.flush().await;
        }
        let fault =
            at_gateway.map(|(fault, _)| fault).or_else(|| match (&finished.ending, &self.login) {
                (Ending::Limited { until, said }, _) => {
                    let until = until
                        .unwrap_or(clock::now() + USUAL_REST)
                        .min(clock::now() + 31 * clock::DAY);
                    Some(Fault::Limit { until, said: said.clone() })
                }
                (Ending::SignedOut { said }, Some(login)) => {
                    Some(Fault::Stop(Stop::new(login.signed_out(said), "")))
                }
                _ => None,
            });

        let usage = finished.usage.as_ref().filter(|_| self.login.is_some());
        if usage.is_some() || matches!(fault, Some(Fault::Limit { .. })) {
            let mut tx = self.app.store.write().await?;
            if let Some(usage) = usage {
                reported::record(&mut tx, &self.payer, self.agent.model.as_deref(), usage).await?;
            }
            if let Some(Fault::Limit { until, said }) = &fault {
                rests::begin(&mut tx, &self.agent, self.payer.project.as_deref(), *until, said)
                    .await?;
            }
            tx.commit().await?;
        }
        Ok(fault)
    }
}

/// Why a run that nobody stopped did not do its work. `None` if it did.
pub fn failure(agent: &str, ending: &Ending, deadline_s: u32) -> Option<crate::text::Text> {
    Some(match ending {
        Ending::Exited(0) => return None,
        Ending::Exited(status) => text!("stop-exited", agent = agent, status = status),
        Ending::Stopped | Ending::Unprepared => {
            text!("stop-deadline", agent = agent, seconds = deadline_s)
        }
        Ending::Limited { said, .. } | Ending::SignedOut { said } => {
            text!("stop-failed", agent = agent, cause = text!("acp-said", said = said))
        }
        Ending::Failed(cause) => text!("stop-failed", agent = agent, cause = cause.clone()),
    })
}
