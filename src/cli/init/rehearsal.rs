//! Tries the sandbox and the project's tests in it, before an agent is paid to find out.

use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::Value;
use tokio::sync::watch;

use crate::cli::output::cell;
use crate::clip;
use crate::config::Config;
use crate::repo::Source;
use crate::runner::{Ending, Outcome, Places, Run, Sandbox};

/// What cannot run at all fails well within this. A long suite is not waited for.
const PATIENCE: Duration = Duration::from_secs(10);

/// Either way, the words are for a person.
pub async fn run(config: &Config, project: &Value) -> Result<String> {
    let sandbox = Sandbox::new(config)?;
    sandbox.try_once().await?;
    let Some(command) = project["test"].as_str() else { return Ok("bubblewrap works".to_owned()) };

    let folder = tempfile::tempdir_in(config.data.root())?;
    let source = Source {
        repo: cell(project, "repo").into(),
        branch: cell(project, "branch"),
        mirror: folder.path().join("mirror"),
    };
    let run = Run::tests(source.run(Source::refresh).await?, &source.branch, command);
    let places = Places {
        workspace: &folder.path().join("checkout"),
        mirror: &source.mirror,
        attachments: None,
    };
    let Outcome { finished, .. } =
        sandbox.run(&run, places, &watch::Sender::default(), tokio::time::sleep(PATIENCE)).await?;
    match finished.ending {
        Ending::Exited(0) => Ok("bubblewrap works, and the tests pass in it".to_owned()),
        Ending::Stopped => Ok(format!(
            "bubblewrap works. The tests were still running in it after {} seconds",
            PATIENCE.as_secs()
        )),
        Ending::Failed(cause) => bail!("{cause}"),
        Ending::Exited(_) => bail!(
            "bubblewrap works, but THE TESTS FAIL in it, so jobs will stop at their test gate. It has no network and only \
             committed files: see docs/sandbox.md. They ended: {}",
            clip::line(&clip::tail(&finished.output, 300), 300)
        ),
    }
}
