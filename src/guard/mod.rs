//! The gate guard: notices when a job changes the checks that judge it. No model is involved.
//!
//! It finds the tests, and the files that say how tests run, that a job has changed. It then makes
//! a commit of the job's code with the base's versions of those, which must pass the gate too.

mod additions;
mod hunks;
mod inline;
mod layout;
mod make;
mod settings;
mod skips;
#[cfg(test)]
mod tests;

use std::cell::LazyCell;
use std::collections::BTreeSet;

use anyhow::Result;

use crate::repo::{Change, Edit, Source};
use crate::workflow::CommitId;
use additions::only_adds_tests;
use layout::Role;

#[derive(Debug, Default, PartialEq)]
pub struct Findings {
    /// The files whose checks differ from the base's.
    pub changed: Vec<String>,
    /// Evidence that needs no run: skips that were added, and tests that went with their file.
    pub silenced: Vec<String>,
    /// The job's code with the base's checks. `None` if those are the job's own.
    pub original: Option<CommitId>,
}

/// `command` is the gate's. It blocks.
pub fn inspect(
    source: &Source,
    base: &CommitId,
    head: &CommitId,
    command: &str,
) -> Result<Findings> {
    let runners = settings::runners(command, &source.snapshot_at(base)?);
    let may_matter = |path: &str| runners.contains(path) || layout::role(path) != Role::Code;
    let edits = source.edits(base, head, may_matter)?;
    let (mut found, mut restored, mut additions) = (Findings::default(), Vec::new(), Vec::new());
    let kept_tests = LazyCell::new(|| {
        edits.iter().flat_map(|edit| inline::test_names(&text(&edit.new))).collect::<BTreeSet<_>>()
    });
    for edit in &edits {
        let Edit { path, old, new, .. } = edit;
        let (old_text, new_text) = (text(old), text(new));
        let role = if runners.contains(path) { Role::Runner } else { layout::role(path) };
        let content = match role {
            Role::Code => continue,
            // A new test may lean on the new versions of the others, so it is left out with them.
            Role::Test if old.is_none() && !skips::steers_the_suite(path, &new_text) => {
                additions
                    .extend((!layout::is_declared_module(path)).then(|| restoring(edit, None)));
                continue;
            }
            Role::Test | Role::Runner => old.clone(),
            Role::Mixed if old.is_none() && layout::shadows_makefile(path) => None,
            Role::Mixed if old.is_some() && new.is_none() => {
                let gone = inline::test_names(&old_text)
                    .into_iter()
                    .filter(|name| path.ends_with(".rs") && !kept_tests.contains(name));
                let gone: Vec<_> = gone.map(|name| format!("{path}: fn {name}")).collect();
                found.changed.extend((!gone.is_empty()).then(|| path.clone()));
                found.silenced.extend(gone);
                if path.ends_with(".rs") { continue } else { old.clone() }
            }
            Role::Mixed => match settings::with_old_checks(path, &old_text, &new_text, command) {
                Some(content) => Some(content.into_bytes()),
                None => continue,
            },
        };
        let skips = if old.is_some() { skips::added(&old_text, &new_text)? } else { Vec::new() };
        let holds_tests = role == Role::Test || path.ends_with(".rs");
        if holds_tests
            && skips.is_empty()
            && content.is_some()
            && only_adds_tests(&text(&content), &new_text)?
        {
            additions.push(restoring(edit, content));
            continue;
        }
        found.silenced.extend(skips.into_iter().map(|line| format!("{path}: {line}")));
        found.changed.push(path.clone());
        restored.push(restoring(edit, content));
    }
    if !restored.is_empty() {
        restored.extend(additions);
        found.original = Some(source.commit_plainly(head, &restored)?);
    }
    found.changed = BTreeSet::from_iter(found.changed).into_iter().collect();
    Ok(found)
}

fn text(content: &Option<Vec<u8>>) -> String {
    String::from_utf8_lossy(content.as_deref().unwrap_or_default()).into_owned()
}

fn restoring(edit: &Edit, content: Option<Vec<u8>>) -> Change {
    let mode = if content.is_some() { edit.mode } else { 0 };
    Change {
        path: edit.path.clone().into(),
        mode,
        content: content.unwrap_or_default(),
        is_large: false,
    }
}
