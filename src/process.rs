//! Runs a program with bounded output.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;
use tokio::process::Command;

use crate::clip::Ends;

/// The most that a pipe can be made to hold.
const PIPE_CAPACITY: usize = 1 << 20;

pub fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

/// Returns the exit status as a shell would report it. Without `errors`, both streams go to `output`.
///
/// It returns when the program does, even if something that it started still holds the pipes.
/// Dropping it early kills the program and its process group.
pub async fn run(
    mut command: Command,
    input: &[u8],
    output: &mut Ends,
    errors: Option<&mut Ends>,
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
    let (mut out, mut err) =
        (Drain::new(out_reader, output)?, Drain::new(err_reader, errors.unwrap_or(&mut unused))?);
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
    kept: &'a mut Ends,
    buffer: Vec<u8>,
}

impl<'a> Drain<'a> {
    fn new(reader: io::PipeReader, kept: &'a mut Ends) -> io::Result<Self> {
        Ok(Self {
            pipe: pipe::Receiver::from_owned_fd(reader.into())?,
            kept,
            buffer: vec![0; 32 * 1024],
        })
    }

    async fn follow(&mut self) {
        while let Ok(count @ 1..) = self.pipe.read(&mut self.buffer).await {
            self.kept.push(&self.buffer[..count]);
        }
    }

    /// Takes what is in the pipe now, and discards the rest so that a background server can go on writing.
    fn finish(mut self) {
        let mut taken = 0;
        while let Ok(count @ 1..) = rustix::io::read(&self.pipe, &mut self.buffer[..]) {
            self.kept.push(&self.buffer[..count]);
            taken += count;
            if taken >= PIPE_CAPACITY {
                break;
            }
        }
        tokio::spawn(async move { tokio::io::copy(&mut self.pipe, &mut tokio::io::sink()).await });
    }
}
