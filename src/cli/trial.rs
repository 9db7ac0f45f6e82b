//! Runs a script as a gate would, on a project's base branch, with or without a running service.

use std::time::Duration;

use anyhow::Result;

use crate::config::Config;
use crate::projects::Project;
use crate::repo::Source;
use crate::runner::{self, Checkout, Finished, Launch, Sandbox, Side};
use crate::workflow::{CommitId, Isolation};

pub struct Trial<'a> {
    config: &'a Config,
    project: &'a Project,
    /// Has a mirror of its own, since the service's is the service's alone.
    folder: tempfile::TempDir,
    source: Source,
    commit: CommitId,
}

impl<'a> Trial<'a> {
    pub async fn new(config: &'a Config, project: &'a Project) -> Result<Self> {
        let folder = tempfile::tempdir_in(config.data.scratch())?;
        let source =
            Source { mirror: folder.path().join("mirror"), ..project.source(&config.data) };
        Ok(Self { config, project, commit: source.run(Source::ready_tip).await?, source, folder })
    }

    /// With `tests`, the services and the set-up for that command come first.
    pub async fn run(
        &self,
        sandbox: &Sandbox,
        script: &str,
        isolation: Option<Isolation>,
        tests: Option<&str>,
        patience: Duration,
    ) -> Result<Finished> {
        let (environment, mut launch) =
            (&self.project.environment, Launch { isolation, ..Launch::script(script) });
        launch.within(self.config, &self.project.id, environment, Side::Gates)?;
        if tests.is_some() {
            launch.prepare(environment, tests);
        }
        let checkout = Checkout {
            commit: self.commit.clone(),
            branch: self.source.branch.clone(),
            keeps_changes: false,
            hidden: Vec::new(),
        };
        launch.check_out(checkout, &self.source.mirror, self.folder.path().join("checkout"));
        sandbox.run(launch, patience).await
    }
}

impl Drop for Trial<'_> {
    fn drop(&mut self) {
        runner::remove(self.folder.path());
    }
}
