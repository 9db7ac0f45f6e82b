//! The tools that only read, over any set of files.

use std::fmt::Write;

use anyhow::Result;
use regex::RegexBuilder;
use serde::Deserialize;
use serde_json::Value;

use super::{MAX_TOOL_OUTPUT, arguments};
use crate::clip;

pub const TOOLS: [&str; 3] = ["list_files", "read_file", "search"];

const MAX_FILE: usize = 8 << 20;
const MAX_LINE: usize = 2000;
/// Leaves room for one more line and a note, so that the loop never has to cut a listing.
const FULL: usize = MAX_TOOL_OUTPUT - 4 * MAX_LINE - 256;

pub trait Files {
    fn paths(&self) -> Result<Vec<String>>;

    /// `None` for a file of more than `max` bytes.
    fn read(&self, path: &str, max: usize) -> Result<Option<Vec<u8>>>;
}

#[derive(Deserialize)]
struct List {
    path: Option<String>,
}

#[derive(Deserialize)]
struct Read {
    path: String,
    offset: Option<usize>,
    limit: Option<usize>,
}

#[derive(Deserialize)]
struct Search {
    pattern: String,
    path: Option<String>,
}

/// Runs one of [`TOOLS`]. It blocks.
pub fn call(files: &impl Files, name: &str, given: Value) -> Result<String> {
    let output = match name {
        "list_files" => list(files, &arguments(given)?)?,
        "read_file" => read(files, &arguments(given)?)?,
        _ => search(files, &arguments(given)?)?,
    };
    Ok(if output.is_empty() { prompt!("no_match") } else { output })
}

/// Models write the same path in many ways.
fn relative(path: &str) -> &str {
    let path = path.strip_prefix(super::WORKSPACE).unwrap_or(path);
    let path = path.trim_start_matches("./").trim_matches('/');
    if path == "." { "" } else { path }
}

fn under(files: &impl Files, folder: Option<&str>) -> Result<Vec<String>> {
    let folder = relative(folder.unwrap_or_default());
    let mut paths = files.paths()?;
    paths.retain(|path| std::path::Path::new(path).starts_with(folder));
    Ok(paths)
}

fn text(files: &impl Files, path: &str) -> Result<Option<String>> {
    let content = files
        .read(relative(path), MAX_FILE)?
        .filter(|content| memchr::memchr(0, content).is_none());
    Ok(content.map(|content| String::from_utf8_lossy(&content).into_owned()))
}

fn list(files: &impl Files, list: &List) -> Result<String> {
    let mut paths = under(files, list.path.as_deref())?;
    // When not all fit, the top of the tree says the most.
    paths.sort_by_cached_key(|path| (path.matches('/').count(), path.clone()));
    let mut output = String::new();
    for (shown, path) in paths.iter().enumerate() {
        if output.len() > FULL {
            return Ok(output + &prompt!("more_files", count = paths.len() - shown));
        }
        writeln!(output, "{path}")?;
    }
    Ok(output)
}

fn read(files: &impl Files, read: &Read) -> Result<String> {
    let Some(text) = text(files, &read.path)? else { return Ok(prompt!("not_text")) };
    let (total, first) = (text.lines().count(), read.offset.unwrap_or(1).max(1));
    if first > total {
        return Ok(prompt!("past_the_end", total = total));
    }
    let mut output = String::new();
    for (number, line) in (1..).zip(text.lines()).skip(first - 1) {
        if output.len() > FULL || read.limit.is_some_and(|limit| number - first >= limit.max(1)) {
            return Ok(output + &prompt!("more_lines", total = total, next = number));
        }
        writeln!(output, "{number}\t{}", clip::head(line, MAX_LINE))?;
    }
    Ok(output)
}

fn search(files: &impl Files, search: &Search) -> Result<String> {
    let pattern = RegexBuilder::new(&search.pattern).multi_line(true).crlf(true).build()?;
    let mut output = String::new();
    for path in under(files, search.path.as_deref())? {
        let Some(text) = text(files, &path).ok().flatten().filter(|text| pattern.is_match(text))
        else {
            continue;
        };
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| pattern.is_match(line)) {
            if output.len() > FULL {
                return Ok(output + &prompt!("more_matches"));
            }
            writeln!(output, "{path}:{number}:{}", clip::head(line, 300))?;
        }
    }
    Ok(output)
}
