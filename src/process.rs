//! Runs a program with bounded output.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;
use tokio::process::Command;

use crate::clip::Ends;

/// The most that a pipe can be made to hold.
const PIPE_CAPACITY: usize = 1 << 20;

/// The variables that a run's programs get, beyond the runner's own.
#[derive(Default)]
pub struct Shell {
    pub variables: Vec<(String, String)>,
}

impl Shell {
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        // Given a bare name and another PATH, the standard library would fork this whole process.
        let path = self.variables.iter().rfind(|(name, _)| name == "PATH").map(|(_, path)| path);
        let mut command =
            Command::new(which::which_in(&program, path, ".").unwrap_or(program.as_ref().into()));
        command.envs(self.variables.iter().cloned());
        command
    }

    pub fn script(&self, script: &str) -> Command {
        let mut command = self.command("/bin/sh");
        command.args(["-c", script]);
        command
    }
}

/// Takes a program's output as it comes.
pub trait Sink: Send {
    fn push(&mut self, bytes: &[u8]);
}

impl Sink for Ends {
    fn push(&mut self, bytes: &[u8]) {
        Ends::push(self, bytes);
    }
}

/// Until the pipe closes.
pub async fn collect(pipe: &mut (impl AsyncRead + Unpin), sink: &mut dyn Sink) {
    let mut buffer = vec![0; 32 * 1024];
    while let Ok(count @ 1..) = pipe.read(&mut buffer).await {
        sink.push(&buffer[..count]);
    }
}

/// Returns the exit status as a shell would report it. Without `errors`, both streams go to `output`.
///
/// It returns when the program does, even if something that it started still holds the pipes.
/// Dropping it early kills the program and its process group.
pub async fn run(
    mut command: Command,
    input: &[u8],
    output: &mut dyn Sink,
    errors: Option<&mut dyn Sink>,
) -> io::Result<i32> {
    let (out_reader, out_writer) = io::pipe()?;
    let (err_reader, err_writer) = io::pipe()?;
    let err_writer = if errors.is_some() { err_writer } else { out_writer.try_clone()? };
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(out_writer)
        .stderr(err_writer)
        .process_group(0)
        .spawn()?;
    drop(command);
    let mut group = KillOnDrop(child.id().and_then(|id| Pid::from_raw(id.cast_signed())));

    let mut unused = Ends::new(0);
    let (mut out, mut err) = (
        Drain::new(out_reader, output)?,
        Drain::new(
            err_reader,
            match errors {
                Some(errors) => errors,
                None => &mut unused,
            },
        )?,
    );
    let stdin = child.stdin.take();
    let feed = async move {
        // A program need not read its input.
        let _ = stdin?.write_all(input).await;
        Some(())
    };
    let pump = async {
        tokio::join!(feed, out.follow(), err.follow());
        std::future::pending().await
    };
    let status = tokio::select! {
        status = child.wait() => status?,
        never = pump => never,
    };
    group.0 = None;
    out.finish();
    err.finish();
    Ok(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)))
}

struct KillOnDrop(Option<Pid>);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        if let Some(group) = self.0 {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

struct Drain<'a> {
    pipe: pipe::Receiver,
    kept: &'a mut dyn Sink,
}

impl<'a> Drain<'a> {
    fn new(reader: io::PipeReader, kept: &'a mut dyn Sink) -> io::Result<Self> {
        Ok(Self { pipe: pipe::Receiver::from_owned_fd(reader.into())?, kept })
    }

    async fn follow(&mut self) {
        collect(&mut self.pipe, self.kept).await;
    }

    /// Takes what is in the pipe now, and discards the rest so that a background server can go on writing.
    fn finish(mut self) {
        let (mut taken, mut buffer) = (0, vec![0; 32 * 1024]);
        while let Ok(count @ 1..) = rustix::io::read(&self.pipe, &mut buffer[..]) {
            self.kept.push(&buffer[..count]);
            taken += count;
            if taken >= PIPE_CAPACITY {
                break;
            }
        }
        tokio::spawn(async move { tokio::io::copy(&mut self.pipe, &mut tokio::io::sink()).await });
    }
}
