//! The runner itself: the first process in the sandbox.

mod checkout;
mod relay;

use std::io::{BufRead, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use rustix::process::{self as system, DumpableBehavior, Signal};
use tokio::process::Command;
use tokio::sync::oneshot;

use super::protocol::{
    ATTACHMENTS, Ending, Finished, MAX_OUTPUT, MOST_PICTURES, PICTURES, Report, Run, Task,
};
use crate::attachments::read::{MAX_PICTURE, picture_type};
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
    report_pictures()?;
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
                    Flavor::Openai | Flavor::Gemini => ("OPENAI", origin + "/v1"),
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
        Task::Lite { brief, pictures } => {
            let access = run.model.as_ref().context("lite has a resource")?;
            let read_only = !run.keeps_changes;
            let lite = Lite {
                flavor: access.flavor,
                model: access.model.as_deref().unwrap_or_default(),
                system: prompt!("lite", read_only = read_only),
                most_steps: MOST_STEPS,
                draft: None,
            };
            let picture =
                |name| Ok(Turn::picture(&std::fs::read(Path::new(ATTACHMENTS).join(name))?));
            let mut turns = pictures.iter().map(picture).collect::<Result<Vec<_>>>()?;
            turns.push(Turn::User(brief.clone()));
            let note = |doing: String| {
                log.push(format!("{doing}\n").as_bytes());
                let _ = report(&Report::Activity(doing), &[]);
            };
            let mut tools = WorkspaceTools { root: WORKSPACE.into(), read_only, report: note };
            let answer = lite.run(turns, &relay::Client::new(access)?, &mut tools).await?;
            output.push(answer.as_bytes());
            Ok(0)
        }
    }
}

/// Only plain files: a link would hand over whatever it points at.
fn report_pictures() -> Result<()> {
    let is_small_file = |entry: &std::fs::DirEntry| {
        entry.metadata().is_ok_and(|found| found.is_file() && found.len() <= MAX_PICTURE as u64)
    };
    let mut paths: Vec<_> = std::fs::read_dir(PICTURES)
        .into_iter()
        .flatten()
        .flatten()
        .filter(is_small_file)
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    let read = |path: &PathBuf| {
        Some((path.file_name()?.to_string_lossy().into_owned(), std::fs::read(path).ok()?))
    };
    for (name, content) in paths
        .iter()
        .filter_map(read)
        .filter(|(_, content)| picture_type(content).is_some())
        .take(MOST_PICTURES)
    {
        report(&Report::Picture { name, size: content.len() }, &content)?;
    }
    Ok(())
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
