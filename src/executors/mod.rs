//! Sets an agent to work: its program, its way to a model, and what its run's end means.

mod engagement;
pub mod logins;
pub mod profile;

use std::path::Path;

use anyhow::{Context, Result};

pub use engagement::{Engagement, failure};

use crate::catalog::agents::{Agent, Executor};
use crate::catalog::resources::Flavor;
use crate::config::Config;
use crate::projects::Project;
use crate::runner::environment::Mount;
use crate::runner::{Acp, CACHE, COMPONENTS, Launch, PLAN, Side, Task};
use crate::workflow::Isolation;

/// No budget bounds an agent on a login, so this does, with the deadline.
const MOST_CALLS_ON_LOGIN: usize = 500;

#[derive(Default)]
pub struct Work {
    /// Without one, an agent only shows that it starts.
    pub brief: Option<String>,
    /// Names of attachments.
    pub pictures: Vec<String>,
    pub plans: bool,
    pub isolation: Option<Isolation>,
}

/// `gateway` is the resource's flavor and the run's token.
pub fn launch(
    config: &Config,
    agent: &Agent,
    project: Option<&Project>,
    gateway: Option<(Flavor, &str)>,
    work: Work,
) -> Result<Launch> {
    let (profile, Work { brief, pictures, plans, isolation }) = (agent.executor.profile(), work);
    let settings = profile.settings(
        gateway.filter(|_| agent.executor != Executor::Lite),
        agent.model.as_deref(),
        plans,
    )?;
    let usual_program = profile.program.as_ref().filter(|_| agent.argv.is_empty());
    let inside = format!("{COMPONENTS}/{}", agent.executor);
    let mut launch = Launch::new(match agent.executor {
        Executor::Lite => {
            let ((flavor, token), model) =
                gateway.zip(agent.model.clone()).context("lite has a resource")?;
            Task::Lite {
                brief: brief.unwrap_or_default(),
                pictures,
                flavor,
                model,
                token: token.to_owned(),
            }
        }
        Executor::Command => {
            Task::Command { argv: agent.argv.clone(), brief: brief.unwrap_or_default() }
        }
        _ => Task::Acp(Acp {
            argv: usual_program.map_or(agent.argv.clone(), |program| {
                [std::slice::from_ref(program), &settings.args].concat()
            }),
            installed: usual_program.map(|program| format!("{inside}/bin/{program}")),
            brief,
            mode: profile.mode.clone(),
            meta: settings.meta.clone(),
            most_calls: agent.login.is_some().then_some(MOST_CALLS_ON_LOGIN),
            plans,
        }),
    });
    launch.isolation = isolation;
    launch.run.files = settings.files()?;
    launch.run.variables.extend(settings.variables());
    launch.set(plans.then_some(("NODGATE_PLAN", PLAN)));
    if let Some(project) = project {
        launch.within(config, &project.id, &project.environment, Side::Agents)?;
    }
    // Talk starts no work, so it must leave no trace.
    if plans {
        launch.mounts.retain(|mount| mount.to != Path::new(CACHE));
        launch.mounts.iter_mut().for_each(|mount| mount.is_writable = false);
    }
    // An agent from PyPI needs the very Python that installed it.
    let isolation = launch.isolation.unwrap_or(config.jobs.isolation);
    let fits = profile
        .package
        .as_ref()
        .is_some_and(|package| package.registry == "npm" || isolation == config.jobs.isolation);
    let installed =
        fits.then(|| config.data.components().join(agent.executor.to_string()).canonicalize().ok());
    launch.mounts.extend(installed.flatten().map(|folder| Mount::readable(folder, inside)));
    Ok(launch)
}

/// What is left out of the agent's work tree.
pub fn hidden(agent: &Agent) -> Vec<String> {
    if agent.executor.is_acp() { agent.executor.profile().hide.clone() } else { Vec::new() }
}
