//! The tools of a job's agent. They check no paths: the sandbox is the boundary.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::browse::{self, Files};
use super::{MAX_TOOL_OUTPUT, Outcome, Tools, arguments};
use crate::clip::Ends;
use crate::jobs::transcript::Kind;
use crate::process;

/// The people who follow the run.
pub trait Company: Send + Sync {
    fn tell(&mut self, kind: Kind, text: &str);
    fn note(&mut self) -> Option<String>;
}

pub struct WorkspaceTools<'a> {
    pub root: PathBuf,
    pub read_only: bool,
    pub shell: &'a process::Shell,
    pub company: &'a mut dyn Company,
}

#[derive(Deserialize)]
struct Edit {
    path: PathBuf,
    old_text: String,
    new_text: String,
    replace_all: Option<bool>,
}

#[derive(Deserialize)]
struct Write {
    path: PathBuf,
    content: String,
}

#[derive(Deserialize)]
struct Shell {
    command: String,
    timeout_s: Option<u32>,
}

impl Tools for WorkspaceTools<'_> {
    fn names(&self) -> Vec<&'static str> {
        let writing = ["edit_file", "write_file"].into_iter().filter(|_| !self.read_only);
        browse::TOOLS.into_iter().chain(writing).chain(["shell"]).collect()
    }

    async fn call(&mut self, name: &str, given: Value) -> Result<Outcome> {
        let target = ["command", "pattern", "path"].into_iter().find_map(|key| given[key].as_str());
        self.company.tell(Kind::Tool, &format!("{name} {}", target.unwrap_or_default()));
        let output = match name {
            "edit_file" => self.edit(arguments(given)?)?,
            "write_file" => self.write(&arguments(given)?)?,
            "shell" => self.shell(arguments(given)?).await?,
            _ => browse::call(self, name, given)?,
        };
        self.company.tell(Kind::Result, &output);
        Ok(Outcome::Output(output))
    }

    fn between_steps(&mut self) -> Vec<String> {
        std::iter::from_fn(|| self.company.note()).collect()
    }

    fn overhear(&mut self, words: &str) {
        self.company.tell(Kind::Agent, words);
    }
}

impl WorkspaceTools<'_> {
    fn edit(&self, mut edit: Edit) -> Result<String> {
        let text = fs::read_to_string(self.root.join(&edit.path))?;
        // The model reads lines without their endings, and so writes plain ones.
        if text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count() {
            for part in [&mut edit.old_text, &mut edit.new_text] {
                *part = part.replace("\r\n", "\n").replace('\n', "\r\n");
            }
        }
        let count = if edit.old_text.is_empty() { 0 } else { text.matches(&edit.old_text).count() };
        if count == 0 || count > 1 && edit.replace_all != Some(true) {
            return Ok(prompt!("old_text_count", count = count));
        }
        self.write(&Write {
            path: edit.path,
            content: text.replace(&edit.old_text, &edit.new_text),
        })
    }

    fn write(&self, write: &Write) -> Result<String> {
        let path = self.root.join(&write.path);
        fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
        fs::write(path, &write.content)?;
        Ok(prompt!("saved"))
    }

    async fn shell(&self, shell: Shell) -> Result<String> {
        let (mut output, seconds) =
            (Ends::new(MAX_TOOL_OUTPUT - 256), shell.timeout_s.unwrap_or(600));
        let mut command = self.shell.script(&shell.command);
        command.current_dir(&self.root);
        let run = process::run(command, b"", &mut output, None);
        let ending = match tokio::time::timeout(Duration::from_secs(seconds.into()), run).await {
            Ok(status) => prompt!("exit_status", status = status?),
            Err(_) => prompt!("timed_out", seconds = seconds),
        };
        let output = Some(output.into_text())
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| prompt!("no_output"));
        Ok(format!("{}\n{ending}", output.trim_end()))
    }
}

impl Files for WorkspaceTools<'_> {
    fn paths(&self) -> Result<Vec<String>> {
        let mut walk = ignore::WalkBuilder::new(&self.root);
        walk.hidden(false)
            .filter_entry(|entry| entry.file_name() != ".git")
            .sort_by_file_name(Ord::cmp);
        let files = walk
            .build()
            .flatten()
            .filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
        Ok(files
            .filter_map(|entry| {
                Some(entry.path().strip_prefix(&self.root).ok()?.to_str()?.to_owned())
            })
            .collect())
    }

    fn read(&self, path: &str, max: usize) -> Result<Option<Vec<u8>>> {
        let path = self.root.join(path);
        let found = fs::metadata(&path)?;
        // Reading a pipe or a device would never end.
        ensure!(found.is_file(), "not a file");
        Ok(if found.len() > max as u64 { None } else { Some(fs::read(path)?) })
    }
}
