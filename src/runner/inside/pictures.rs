//! Hands over the pictures that an agent left for its reviewer.

use std::fs;
use std::path::PathBuf;

use super::uplink::Reporter;
use crate::attachments::read::{MAX_PICTURE, picture_type};
use crate::runner::protocol::{MOST_PICTURES, PICTURES, Report};

/// Only plain files: a link would hand over whatever it points at.
pub fn report(reporter: &Reporter) {
    let is_small_file = |entry: &fs::DirEntry| {
        entry.metadata().is_ok_and(|found| found.is_file() && found.len() <= MAX_PICTURE as u64)
    };
    let entries = fs::read_dir(PICTURES).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.filter(is_small_file).map(|entry| entry.path()).collect();
    paths.sort();
    let read = |path: &PathBuf| {
        Some((path.file_name()?.to_string_lossy().into_owned(), fs::read(path).ok()?))
    };
    let pictures =
        paths.iter().filter_map(read).filter(|(_, content)| picture_type(content).is_some());
    for (name, content) in pictures.take(MOST_PICTURES) {
        reporter.report(Report::Picture { name, size: content.len() }, content);
    }
}
