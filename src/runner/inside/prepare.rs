//! Starts a project's services and installs its dependencies.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use tokio::net::TcpStream;

use super::Tee;
use super::changes::Prepared;
use super::uplink::Reporter;
use crate::clip::Ends;
use crate::jobs::transcript::Kind;
use crate::process::{self, Shell};
use crate::runner::environment::Service;
use crate::runner::protocol::{Run, Setup};

const MAX_OUTPUT: usize = 8 * 1024;
const LONGEST_START: Duration = Duration::from_secs(120);
/// `usual.sh` has nothing to do without one of these, unless the tests need pytest.
const MANIFESTS: [&str; 7] = [
    "package.json",
    "pyproject.toml",
    "setup.py",
    "requirements.txt",
    "requirements-dev.txt",
    "requirements",
    "uv.lock",
];

/// Returns what went wrong, if anything did.
pub async fn run(
    run: &Run,
    shell: &Shell,
    reporter: &Reporter,
    prepared: &mut Prepared,
) -> Result<Option<String>> {
    for service in &run.services {
        reporter.doing(&format!("start {}", service.name));
        let mut output = Ends::new(MAX_OUTPUT);
        if !tokio::time::timeout(LONGEST_START, start(service, shell, &mut output))
            .await
            .unwrap_or(Ok(false))?
        {
            let problem = prompt!(
                "service_failed",
                name = service.name,
                port = service.port,
                output = output.into_text()
            );
            reporter.write(Kind::Notice, &problem);
            return Ok(Some(problem));
        }
    }
    let command = match &run.setup {
        Setup::Command(script) => shell.script(script),
        Setup::Usual { tests }
            if tests.contains("pytest")
                || MANIFESTS.iter().any(|name| Path::new(name).exists()) =>
        {
            let mut command = shell.script(include_str!("scripts/usual.sh"));
            command.args(["set-up", tests]);
            command
        }
        Setup::Usual { .. } | Setup::Nothing => return Ok(None),
    };
    reporter.doing("set-up");
    let mut output = Ends::new(MAX_OUTPUT);
    let status =
        process::run(command, b"", &mut Tee::new(&mut output, reporter, Kind::Setup), None).await?;
    if run.checkout.as_ref().is_some_and(|checkout| checkout.keeps_changes) {
        *prepared = Prepared::now()?;
    }
    Ok((status != 0).then(|| prompt!("setup_failed", status = status, output = output.into_text())))
}

/// Whether it came up. It may stay in the foreground, or return once it is on its way.
async fn start(service: &Service, shell: &Shell, output: &mut Ends) -> Result<bool> {
    let (script, returns_when_up) = service.script();
    if returns_when_up && process::run(shell.script(script), b"", output, None).await? != 0 {
        return Ok(false);
    }
    let (failed, mut failure) = tokio::sync::oneshot::channel();
    if !returns_when_up {
        let command = shell.script(script);
        tokio::spawn(async move {
            let mut said = Ends::new(MAX_OUTPUT);
            if !matches!(process::run(command, b"", &mut said, None).await, Ok(0)) {
                let _ = failed.send(said);
            }
        });
    }
    while TcpStream::connect(("127.0.0.1", service.port)).await.is_err()
        && TcpStream::connect(("::1", service.port)).await.is_err()
    {
        if let Ok(said) = failure.try_recv() {
            *output = said;
            return Ok(false);
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    Ok(true)
}
