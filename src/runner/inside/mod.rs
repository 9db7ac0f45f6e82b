//! The runner itself: the first process in the sandbox.

mod acp;
mod builtin;
mod changes;
mod checkout;
mod home;
mod large;
mod pictures;
mod plan_tool;
mod prepare;
mod uplink;

use std::io::Read;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{self as system, DumpableBehavior, Resource, Rlimit, Signal};
use tokio::runtime::Builder;

use super::protocol::{Ending, Finished, HOME, MAX_OUTPUT, PLAN, RUNNER, Report, Run, Task};
use crate::clip::Ends;
use crate::jobs::transcript::Kind;
use crate::lite::WORKSPACE;
use crate::process::{self, Shell, Sink};
use crate::refusal::Refusal;
use uplink::{Reporter, Uplink};

const MAX_PLAN: u64 = 1 << 20;

/// With `helper`, it is one of the small programs that a run's agent calls.
pub fn main(helper: Option<&str>) -> Result<ExitCode> {
    // It kills every process that it can see, so it must be alone in a namespace.
    ensure!(
        std::env::current_exe()? == Path::new(RUNNER),
        "the runner is started by nodgate itself, inside a sandbox"
    );
    match helper {
        Some(direction @ ("clean" | "smudge")) => large::filter(direction == "smudge")?,
        Some("plan-tool") => {
            Builder::new_current_thread().enable_all().build()?.block_on(plan_tool::serve())?
        }
        Some(other) => bail!("the runner has no helper `{other}`"),
        None => {
            // If the machine runs out of memory, the kernel is to take the run and not the service.
            let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
            system::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
            // The worker keeps the link going while git blocks this thread.
            Builder::new_multi_thread().worker_threads(1).enable_all().build()?.block_on(serve())?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn serve() -> Result<()> {
    let (run, mut uplink) = Uplink::open().await?;
    let finished = carry_out(run, &mut uplink).await.unwrap_or_else(|error| failure(&error).into());
    uplink.reporter.report(Report::Finished(finished), Vec::new());
    std::future::pending().await
}

/// What a run has to show so far. It outlasts the work, which a stop drops.
struct Yield {
    output: Ends,
    log: Ends,
    record: acp::Record,
    prepared: changes::Prepared,
}

async fn carry_out(mut run: Run, uplink: &mut Uplink) -> Result<Finished> {
    let (reporter, login, stop) =
        (uplink.reporter.clone(), uplink.login.clone(), uplink.stop.clone());
    for (resource, most) in [(Resource::Core, Some(0)), (Resource::Nproc, run.most_processes)] {
        if most.is_some() {
            // It fails only where the limit is lower already.
            let _ = system::setrlimit(resource, Rlimit { current: most, maximum: most });
        }
    }
    home::furnish(&run.files)?;
    login.put(std::mem::take(&mut run.login))?;
    std::env::set_current_dir(if run.checkout.is_some() { WORKSPACE } else { HOME })?;
    run.checkout.iter().try_for_each(|wanted| checkout::prepare(wanted, &reporter))?;

    let mut so_far = Yield {
        output: Ends::new(MAX_OUTPUT),
        log: Ends::new(MAX_OUTPUT),
        record: acp::Record::default(),
        prepared: changes::Prepared::default(),
    };
    let mut ending = tokio::select! {
        ending = work(&mut run, uplink, &mut so_far) => ending.unwrap_or_else(|error| failure(&error)),
        () = stop.cancelled() => Ending::Stopped,
        never = login.keep_reporting(&reporter) => match never {},
    };
    // Nothing may go on changing files while they are read. To kill(2), group 1 means everyone.
    let _ = system::kill_process_group(system::Pid::INIT, Signal::KILL);
    login.report_renewal(&reporter);
    if let Some(Err(error)) = run
        .checkout
        .as_ref()
        .filter(|it| it.keeps_changes)
        .map(|it| changes::report(it, &so_far.prepared, &reporter))
    {
        ending = failure(&error);
    }
    pictures::report(&reporter);
    let Yield { output, log, mut record, .. } = so_far;
    Ok(Finished {
        ending,
        output: output.into_text() + &record.answer(),
        log: log.into_text(),
        usage: record.usage,
        plan: plan(),
    })
}

async fn work(run: &mut Run, uplink: &mut Uplink, so_far: &mut Yield) -> Result<Ending> {
    let (reporter, Yield { output, log, record, prepared }) = (uplink.reporter.clone(), so_far);
    let path = format!(
        "{WORKSPACE}/.venv/bin:{}:{HOME}/.local/bin",
        std::env::var("PATH").unwrap_or_default()
    );
    let shell = Shell {
        variables: [("PATH".to_owned(), path)].into_iter().chain(run.variables.drain(..)).collect(),
    };
    if let Some(problem) = prepare::run(run, &shell, &reporter, prepared).await? {
        // An agent may be able to fix it.
        let brief = match &mut run.task {
            Task::Command { brief, .. } | Task::Lite { brief, .. } => Some(brief),
            Task::Acp(task) => task.brief.as_mut(),
            Task::Script(_) => None,
        };
        let Some(brief) = brief else {
            output.push(problem.as_bytes());
            return Ok(Ending::Unprepared);
        };
        *brief += &prompt!("unprepared", problem = problem);
    }
    reporter.doing("");
    let mut printed = Tee::new(output, &reporter, Kind::Output);
    Ok(Ending::Exited(match &run.task {
        Task::Script(script) => process::run(shell.script(script), b"", &mut printed, None).await?,
        Task::Command { argv, brief } => {
            let (program, arguments) = argv.split_first().context("an agent has a program")?;
            let (mut command, mut errors) =
                (shell.command(program), Tee::new(log, &reporter, Kind::Output));
            command.args(arguments);
            let status =
                process::run(command, brief.as_bytes(), &mut printed, Some(&mut errors)).await;
            status.map_err(|error| cannot_start(program, &error))?
        }
        Task::Lite { brief, pictures, flavor, model, token } => {
            let read_only = !run.checkout.as_ref().is_some_and(|checkout| checkout.keeps_changes);
            let agent = builtin::Builtin { flavor: *flavor, model, token, read_only };
            let answer = agent.run(brief, pictures, &shell, uplink).await?;
            Tee::new(output, &reporter, Kind::Agent).push(answer.as_bytes());
            0
        }
        Task::Acp(task) => return acp::run(task, &shell, uplink, record, log).await,
    }))
}

fn plan() -> Option<String> {
    Path::new(PLAN).is_file().then_some(())?;
    std::io::read_to_string(std::fs::File::open(PLAN).ok()?.take(MAX_PLAN)).ok()
}

fn cannot_start(program: &str, cause: &std::io::Error) -> anyhow::Error {
    refusal!(Unavailable, "run-no-program", program = program, cause = cause)
}

fn failure(error: &anyhow::Error) -> Ending {
    Ending::Failed(match error.downcast_ref::<Refusal>() {
        Some(refusal) => refusal.text.clone(),
        None => text!("run-broke", cause = format!("{error:#}")),
    })
}

/// Keeps the ends of a program's output, and passes it on for those who follow the run.
struct Tee<'a> {
    kept: &'a mut Ends,
    reporter: &'a Reporter,
    kind: Kind,
    /// A character may be split between two reads.
    decoder: encoding_rs::Decoder,
}

impl<'a> Tee<'a> {
    fn new(kept: &'a mut Ends, reporter: &'a Reporter, kind: Kind) -> Self {
        Self {
            kept,
            reporter,
            kind,
            decoder: encoding_rs::UTF_8.new_decoder_without_bom_handling(),
        }
    }
}

impl Sink for Tee<'_> {
    fn push(&mut self, bytes: &[u8]) {
        self.kept.push(bytes);
        let mut text = String::with_capacity(
            self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default(),
        );
        let _ = self.decoder.decode_to_string(bytes, &mut text, false);
        text.shrink_to_fit();
        self.reporter.write(self.kind, text);
    }
}
