//! The runner itself: the first process in the sandbox.

mod checkout;
mod relay;

use std::io::{BufRead, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use rustix::process::{self as system, DumpableBehavior, Signal};
use tokio::process::Command;
use tokio::sync::oneshot;

use super::protocol::{Ending, Finished, MAX_OUTPUT, Report, Run, Task};
use crate::catalog::resources::Flavor;
use crate::clip::Ends;
use crate::lite::workspace::WorkspaceTools;
use crate::lite::{Lite, Turn, WORKSPACE};
use crate::process;
use crate::refusal::Refusal;

const MOST_STEPS: usize = 300;

pub fn main() -> Result<ExitCode> {
    // It kills every process that it can see, so it must be alone in a namespace, under its init.
    ensure!(std::process::id() == 2, "the runner is started by nodgate itself, inside a sandbox");
    system::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    let mut line = String::new();
    std::io::stdin().read_line(&mut line)?;
    let run: Run = serde_json::from_str(&line)?;
    let finished =
        carry_out(&run).unwrap_or_else(|error| Finished::without_output(failure(&error)));
    report(&Report::Finished(finished), &[])?;
    Ok(ExitCode::SUCCESS)
}

fn carry_out(run: &Run) -> Result<Finished> {
    let (stop, stopped) = oneshot::channel::<()>();
    std::thread::spawn(move || {
        let _ = std::io::stdin().lock().fill_buf();
        drop(stop);
    });
    checkout::prepare(run)?;

    let (mut output, mut log) = (Ends::new(MAX_OUTPUT), Ends::new(MAX_OUTPUT));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut ending = runtime.block_on(async {
        tokio::select! {
            status = work(run, &mut output, &mut log) => status.map_or_else(|error| failure(&error), Ending::Exited),
            _ = stopped => Ending::Stopped,
        }
    });
    // Nothing may go on changing files while they are read. To kill(2), group 1 means everyone.
    let _ = system::kill_process_group(system::Pid::INIT, Signal::KILL);
    if let Some(Err(error)) = run.keeps_changes.then(|| checkout::report_changes(run)) {
        ending = failure(&error);
    }
    Ok(Finished { ending, output: output.into_text(), log: log.into_text() })
}

async fn work(run: &Run, output: &mut Ends, log: &mut Ends) -> Result<i32> {
    match &run.task {
        Task::Tests { command } => {
            Ok(process::run(process::shell(command), b"", output, None).await?)
        }
        Task::Command { argv, brief } => {
            let (program, arguments) = argv.split_first().context("an agent has a program")?;
            let mut command = Command::new(program);
            command.args(arguments);
            if let Some(access) = &run.model {
                let origin = relay::start().await?;
                let (vendor, url) = match access.flavor {
                    Flavor::Anthropic => ("ANTHROPIC", origin),
                    Flavor::Openai => ("OPENAI", origin + "/v1"),
                };
                command
                    .env(format!("{vendor}_BASE_URL"), url)
                    .env(format!("{vendor}_API_KEY"), &access.token);
                command.envs(access.model.as_ref().map(|model| (format!("{vendor}_MODEL"), model)));
            }
            let status = process::run(command, brief.as_bytes(), output, Some(log)).await;
            status.map_err(|error| {
                refusal!(Unavailable, "run-no-program", program = program, cause = &error)
            })
        }
        Task::Lite { brief } => {
            let access = run.model.as_ref().context("lite has a resource")?;
            let read_only = !run.keeps_changes;
            let lite = Lite {
                flavor: access.flavor,
                model: access.model.as_deref().unwrap_or_default(),
                system: prompt!("lite", read_only = read_only),
                most_steps: MOST_STEPS,
                takes_cut_answers: false,
            };
            let note = |doing: String| {
                log.push(format!("{doing}\n").as_bytes());
                let _ = report(&Report::Activity(doing), &[]);
            };
            let mut tools = WorkspaceTools { root: WORKSPACE.into(), read_only, report: note };
            let answer = lite
                .run(vec![Turn::User(brief.clone())], &relay::Client::new(access)?, &mut tools)
                .await?;
            output.push(answer.as_bytes());
            Ok(0)
        }
    }
}

fn failure(error: &anyhow::Error) -> Ending {
    Ending::Failed(match error.downcast_ref::<Refusal>() {
        Some(refusal) => refusal.text.clone(),
        None => text!("run-broke", cause = format!("{error:#}")),
    })
}

fn report(report: &Report, content: &[u8]) -> Result<()> {
    let mut line = serde_json::to_vec(report)?;
    line.push(b'\n');
    let mut out = std::io::stdout().lock();
    out.write_all(&line)?;
    out.write_all(content)?;
    Ok(out.flush()?)
}
