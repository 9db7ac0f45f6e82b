//! Tries the sandbox and the project's tests in it, before an agent is paid to find out.

use std::time::Duration;

use anyhow::{Result, bail};

use crate::cli::trial::Trial;
use crate::clip;
use crate::config::Config;
use crate::projects::Project;
use crate::runner::{Ending, Sandbox};

/// What cannot run at all fails well within this. A long suite is not waited for.
const PATIENCE: Duration = Duration::from_secs(30);

/// Either way, the words are for a person.
pub async fn run(config: &Config, sandbox: &Sandbox, project: &Project) -> Result<String> {
    let isolation = sandbox.try_once().await?;
    let Some(command) = project.test_command.as_deref() else {
        return Ok(format!("{isolation} works"));
    };
    let finished = Trial::new(config, project)
        .await?
        .run(sandbox, command, None, Some(command), PATIENCE)
        .await?;
    match finished.ending {
        Ending::Exited(0) => Ok(format!("{isolation} works, and the tests pass in it")),
        Ending::Stopped => Ok(format!(
            "{isolation} works. The tests were still running in it after {} seconds",
            PATIENCE.as_secs()
        )),
        Ending::Failed(cause) => bail!("{cause}"),
        _ => bail!(
            "{isolation} works, but THE TESTS FAIL in it, so jobs will stop at their test gate. It has only committed files, \
             and reaches only package registries: see docs/sandbox.md. They ended: {}",
            clip::line(&clip::tail(&finished.output, 300), 300)
        ),
    }
}
