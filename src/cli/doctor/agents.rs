//! Starts each agent in the sandbox, as far as a session. It calls no model.

use std::time::Duration;

use anyhow::{Result, ensure};
use channels::Finding;
use futures_util::FutureExt;

use super::Checkup;
use crate::budget::{Payer, grants, prices};
use crate::catalog::agents::{self, Agent, Executor};
use crate::catalog::resources;
use crate::executors::logins::Login;
use crate::executors::{self, Work};
use crate::refusal::RefusalKind;
use crate::runner::{Ending, Happening, Live, Order, Task};
use crate::{clip, secrets};

const PATIENCE_S: u32 = 60;

impl Checkup<'_> {
    pub async fn agent(&self, agent: &Agent) -> Result<Finding> {
        let (mut db, mut works_in) = (self.store.read().await?, Vec::new());
        for project in &self.projects {
            let roles = agents::assignments(&mut db, &project.id).await?;
            works_in.extend(roles.iter().any(|role| role.agent == agent.id).then_some(project));
        }
        let (mut flavor, mut doubt) = (None, None);
        let mut login = agent
            .login
            .as_ref()
            .map(|name| Login::named(&self.config.data, name, agent.executor))
            .transpose()?;
        if let Some(resource) = &agent.resource {
            let resource = resources::named(&mut db, resource).await?;
            agent.require_flavor(&resource)?;
            if let Some(model) =
                agent.model.as_ref().filter(|_| agent.executor != Executor::Command)
            {
                prices::of(&mut db, &resource, model).await?;
            }
            // The service may have a variable that this shell lacks, and a person may have a grant of their own.
            doubt = resource.secret()?.and_then(|secret| secret.read().err());
            for project in &works_in {
                let payer = Payer {
                    resource: resource.id.clone(),
                    project: Some(project.id.clone()),
                    agent: Some(agent.id.clone()),
                    ..Payer::default()
                };
                doubt = doubt.or(grants::for_payer(&mut db, &payer).await.err());
            }
            flavor = Some(resource.flavor);
        }
        drop(db);
        if let Some(login) = &login {
            login.require_signed_in()?;
            if let Some(project) = works_in.iter().find(|project| !project.environment.allow_logins)
            {
                refuse!(Denied, "login-not-allowed", agent = &agent.id, project = &project.id);
            }
        }

        let token = secrets::token("run");
        let mut launch = executors::launch(
            self.config,
            agent,
            works_in.first().copied(),
            flavor.zip(Some(&token)),
            Work::default(),
        )?;
        login.iter_mut().for_each(|login| login.hand_to(&mut launch));
        let version = match &agent.argv[..] {
            // A path in the repository is there only during a job.
            [program, ..] if program.contains('/') && !program.starts_with('/') => None,
            [program, ..] if agent.executor == Executor::Command => {
                launch.run.task =
                    Task::Script(format!("command -v {}", shlex::try_quote(program)?));
                let found =
                    self.sandbox.run(launch, Duration::from_secs(PATIENCE_S.into())).await?;
                ensure!(
                    matches!(found.ending, Ending::Exited(0)),
                    text!("run-no-program", program = program, cause = "not found")
                );
                None
            }
            _ if agent.executor.is_acp() => {
                self.open_session(agent, launch, login.as_mut()).await?
            }
            _ => None,
        };
        let version = version.map(|version| format!(" {version}")).unwrap_or_default();
        let access = agent
            .resource
            .as_ref()
            .map(|id| format!(", on {id}"))
            .or(agent.login.as_ref().map(|name| format!(", signed in as {name}")));
        let described = format!("{}{version}{}", agent.executor, access.unwrap_or_default());
        Ok(match doubt {
            Some(doubt) => Finding::Warn(format!("{described}. {doubt}")),
            None => Finding::Ok(described),
        })
    }

    /// Returns its version.
    async fn open_session(
        &self,
        agent: &Agent,
        launch: crate::runner::Launch,
        mut login: Option<&mut Login>,
    ) -> Result<Option<String>> {
        let (mut running, mut version) = (self.sandbox.start(launch).await?, None);
        let mut deadline =
            std::pin::pin!(tokio::time::sleep(Duration::from_secs(PATIENCE_S.into())).fuse());
        let finished = loop {
            tokio::select! {
                happening = running.next() => match (happening?, &mut login) {
                    (Happening::Ended(outcome), _) => break outcome.finished,
                    (Happening::Live(Live::Version(stated)), _) => version = Some(stated),
                    (Happening::Live(Live::Login(files)), Some(login)) => login.take_renewal(files)?,
                    _ => {}
                },
                () = &mut deadline => running.tell(Order::Stop),
            }
        };
        let why = match (&finished.ending, login) {
            (Ending::SignedOut { said }, Some(login)) => Some(login.signed_out(said)),
            (ending, _) => executors::failure(&agent.id, ending, PATIENCE_S),
        };
        match why {
            Some(why) if matches!(finished.ending, Ending::Exited(_)) => {
                anyhow::bail!("{why} {}", clip::line(&clip::tail(&finished.log, 300), 300))
            }
            Some(why) => Err(RefusalKind::Unavailable.with(why)),
            None => Ok(version),
        }
    }
}
