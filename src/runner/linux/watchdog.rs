//! Holds a run to its memory and its number of processes, from outside.
//!
//! Few services are given a cgroup of their own to divide, so this reads the sandbox's `/proc`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::text::Text;

const INTERVAL: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
pub struct Limits {
    pub memory_mb: u64,
    /// Threads count too, as they do for the kernel.
    pub processes: u64,
}

/// Half of the machine's.
pub fn usual_memory_mb() -> Option<u64> {
    let machine = rustix::system::sysinfo();
    Some((machine.totalram as u64 * u64::from(machine.mem_unit)) >> 21)
}

/// Ends when the sandbox that the process `bwrap` made is past a limit.
pub async fn watch(bwrap: u32, limits: Limits) -> Text {
    loop {
        tokio::time::sleep(INTERVAL).await;
        if let Ok(Some(excess)) = tokio::task::spawn_blocking(move || excess(bwrap, limits)).await {
            return excess;
        }
    }
}

fn excess(bwrap: u32, limits: Limits) -> Option<Text> {
    let children = fs::read_to_string(format!("/proc/{bwrap}/task/{bwrap}/children")).ok()?;
    let root = PathBuf::from(format!("/proc/{}/root", children.split_whitespace().next()?));
    // Until the sandbox is set up, its root is still the host's.
    root.join(&super::super::RUNNER[1..]).exists().then_some(())?;
    let entries = fs::read_dir(root.join("proc")).ok()?.flatten();
    let is_process =
        |entry: &fs::DirEntry| entry.file_name().as_encoded_bytes()[0].is_ascii_digit();
    let processes: Vec<_> = entries
        .filter(is_process)
        .map(|entry| (read(&entry.path(), "status"), entry.path()))
        .collect();

    let threads: u64 = processes.iter().filter_map(|(status, _)| figure(status, "Threads:")).sum();
    if threads > limits.processes {
        return Some(text!("run-too-many", count = &limits.processes));
    }
    // `/tmp`, the home folder and `/dev/shm` are in memory.
    let files = [root.clone(), root.join("dev")].into_iter().flat_map(rustix::fs::statvfs);
    let files_kb: u64 =
        files.map(|space| (space.f_blocks - space.f_bfree) * space.f_frsize / 1024).sum();
    let is_over = |own_kb: &dyn Fn(&Path) -> Option<u64>| {
        let each = processes
            .iter()
            .filter_map(|(status, path)| own_kb(path).or(figure(status, "RssAnon:")));
        (files_kb + each.sum::<u64>()) / 1024 > limits.memory_mb
    };
    // The quick figure counts pages that forked processes share once for each.
    (is_over(&|_| None) && is_over(&|path| figure(&read(path, "smaps_rollup"), "Pss_Anon:")))
        .then(|| text!("run-out-of-memory", megabytes = &limits.memory_mb))
}

fn read(process: &Path, file: &str) -> String {
    String::from_utf8_lossy(&fs::read(process.join(file)).unwrap_or_default()).into_owned()
}

fn figure(listing: &str, key: &str) -> Option<u64> {
    listing.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
}
