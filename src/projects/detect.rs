//! Works out a repository's base branch, test command and description from its committed files.

use std::path::Path;

use anyhow::Result;
use git2::{BranchType, Repository, Tree, TreeWalkMode, TreeWalkResult};

use crate::clip;
use crate::repo::{self, Remote};

const PYTEST: &str = "python3 -m pytest";

#[derive(Debug)]
pub struct Found {
    pub repo: String,
    pub branch: String,
    pub remote: Option<Remote>,
    pub test_command: Option<String>,
    pub description: String,
}

pub fn inspect(path: &Path, branch: Option<&str>) -> Result<Found> {
    let repository = repo::open(path)?;
    let root = repository.workdir().unwrap_or(repository.path()).canonicalize()?;
    let Some(root) = root.to_str() else {
        refuse!(Invalid, "repo-missing", path = &root.display());
    };
    repo::require_usable(&repository)?;
    let branch = match branch {
        Some(branch) => branch.to_owned(),
        None => base_branch(&repository, root)?,
    };
    let tree = repository.find_commit(repo::tip(&repository, &branch)?)?.tree()?;
    let files = Files { repository: &repository, tree };
    Ok(Found {
        repo: root.to_owned(),
        remote: remote(&repository, &branch),
        branch,
        test_command: test_command(&files),
        description: description(&files),
    })
}

/// The one that the branch follows, or else `origin`.
fn remote(repository: &Repository, branch: &str) -> Option<Remote> {
    let config = repository.config().ok()?;
    let name = config.get_string(&format!("branch.{branch}.remote")).unwrap_or("origin".to_owned());
    Remote::found(&config.get_string(&format!("remote.{name}.url")).ok()?)
}

/// The remote's default, else a usual name, else whatever is checked out.
fn base_branch(repository: &Repository, root: &str) -> Result<String> {
    let target = |name: &str, prefix: &str| {
        let reference = repository.find_reference(name).ok()?;
        Some(reference.symbolic_target().ok()??.strip_prefix(prefix)?.to_owned())
    };
    let first = || {
        repository
            .references_glob("refs/heads/*")
            .ok()?
            .next()?
            .ok()?
            .shorthand()
            .ok()
            .map(String::from)
    };
    let candidates = (target("refs/remotes/origin/HEAD", "refs/remotes/origin/").into_iter())
        .chain(["main", "master", "trunk"].map(String::from))
        .chain(target("HEAD", "refs/heads/"))
        .chain(first());
    let mut existing =
        candidates.filter(|name| repository.find_branch(name, BranchType::Local).is_ok());
    existing.next().ok_or_else(|| refusal!(Invalid, "repo-empty", path = root))
}

struct Files<'a> {
    repository: &'a Repository,
    tree: Tree<'a>,
}

impl Files<'_> {
    fn has(&self, path: &str) -> bool {
        self.tree.get_path(Path::new(path)).is_ok()
    }

    fn read(&self, path: &str) -> String {
        let entry = self.tree.get_path(Path::new(path));
        let blob = entry.and_then(|entry| self.repository.find_blob(entry.id()));
        let text = blob.map(|blob| String::from_utf8_lossy(blob.content()).into_owned());
        text.unwrap_or_default().trim_start_matches('\u{feff}').to_owned()
    }
}

fn test_command(files: &Files<'_>) -> Option<String> {
    let has_target = |file| {
        files.read(file).lines().any(|line| line.starts_with("test:") || line.starts_with("test :"))
    };
    if ["Makefile", "makefile", "GNUmakefile"].into_iter().any(has_target) {
        return Some("make test".to_owned());
    }
    let by_file = [
        ("Cargo.toml", "cargo test"),
        ("go.mod", "go test ./..."),
        ("gradlew", "./gradlew test"),
        ("pom.xml", "mvn -q test"),
        ("mix.exs", "mix test"),
        (".rspec", "bundle exec rspec"),
    ];
    let by_file = by_file.into_iter().find(|(file, _)| files.has(file)).map(|(_, command)| command);
    by_file
        .map(String::from)
        .or_else(|| node(files))
        .or_else(|| python(files))
        .or_else(|| script(files))
}

fn node(files: &Files<'_>) -> Option<String> {
    let package: serde_json::Value = serde_json::from_str(&files.read("package.json")).ok()?;
    package["scripts"]["test"].as_str().filter(|script| !script.contains("no test specified"))?;
    let locks = [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn")];
    let manager =
        locks.into_iter().find(|(lock, _)| files.has(lock)).map_or("npm", |(_, manager)| manager);
    Some(format!("{manager} test"))
}

fn python(files: &Files<'_>) -> Option<String> {
    let mut tests = Vec::new();
    let _ = files.tree.walk(TreeWalkMode::PreOrder, |folder, entry| {
        let name = entry.name().unwrap_or_default();
        if name.ends_with(".py")
            && (name.starts_with("test_") || name.ends_with("_test.py") || name == "tests.py")
        {
            tests.push((folder.to_owned(), name.to_owned()));
        }
        if name.starts_with('.') || ["node_modules", "vendor", "site-packages"].contains(&name) {
            TreeWalkResult::Skip
        } else {
            TreeWalkResult::Ok
        }
    });
    let mentions_pytest = |file| files.read(file).contains("pytest");
    if ["pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini"].into_iter().any(mentions_pytest) {
        return Some(PYTEST.to_owned());
    }
    // unittest passes in silence over plain functions, other names and folders that are no packages.
    let (start, _) = tests.iter().min_by_key(|(folder, _)| folder.len())?;
    let is_discovered = |(folder, name): &(String, String)| {
        let source = files.read(&format!("{folder}{name}"));
        let mut packages =
            Path::new(folder).ancestors().take_while(|package| *package != Path::new(start));
        name.starts_with("test")
            && source.contains("TestCase")
            && !source.lines().any(|line| {
                line.starts_with("def test")
                    || line.starts_with("async def test")
                    || line.starts_with("import pytest")
            })
            && folder.starts_with(start)
            && packages.all(|package| files.has(&package.join("__init__.py").to_string_lossy()))
    };
    Some(match start.trim_end_matches('/') {
        _ if !tests.iter().all(is_discovered) => PYTEST.to_owned(),
        "" => "python3 -m unittest discover".to_owned(),
        folder => format!("python3 -m unittest discover -s {}", shlex::try_quote(folder).ok()?),
    })
}

fn script(files: &Files<'_>) -> Option<String> {
    let usual = [
        "test.sh",
        "run_tests.sh",
        "run-tests.sh",
        "tests/run.sh",
        "scripts/test.sh",
        "script/test",
    ];
    let path = usual.into_iter().find(|path| files.has(path))?;
    let executable = files.tree.get_path(Path::new(path)).ok()?.filemode() & 0o100 != 0;
    let needs_bash = files.read(path).lines().next().is_some_and(|line| line.contains("bash"));
    Some(format!(
        "{}{path}",
        if executable {
            "./"
        } else if needs_bash {
            "bash "
        } else {
            "sh "
        }
    ))
}

/// The README's first paragraph of prose.
fn description(files: &Files<'_>) -> String {
    let readme = files
        .tree
        .iter()
        .filter_map(|entry| entry.name().ok().map(String::from))
        .find(|name| name.to_lowercase().starts_with("readme"));
    let readme = readme.map(|path| files.read(&path)).unwrap_or_default();
    let is_prose = |line: &&str| line.starts_with(|c: char| c.is_alphanumeric() || c == '*');
    let lines = readme.lines().map(str::trim).skip_while(|line| !is_prose(line));
    clip::line(&lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" "), 400)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::testing::Sample;

    #[test]
    fn finds_the_usual_test_commands() {
        let npm = "\u{feff}{\"scripts\": {\"test\": \"vitest\"}}";
        for (files, expected) in [
            (&[("Makefile", "all:\r\ntest: all\r\n"), ("Cargo.toml", "")][..], Some("make test")),
            (&[("Makefile", "all:\n"), ("Cargo.toml", "")], Some("cargo test")),
            (&[("package.json", npm), ("yarn.lock", "")], Some("yarn test")),
            (&[("package.json", r#"{"scripts": {"test": "echo no test specified"}}"#)], None),
            (&[("tests/test_a.py", "def test_a(): pass")], Some("python3 -m pytest")),
            (
                &[("tests/test_a.py", "class A(TestCase): pass")],
                Some("python3 -m unittest discover -s tests"),
            ),
            (
                &[("tests/test_a.py", "TestCase"), ("tests/unit/test_b.py", "TestCase")],
                Some(PYTEST),
            ),
            (
                &[("tests/test_a.py", "TestCase"), ("tests/test_b.py", "def test_b(): pass")],
                Some(PYTEST),
            ),
            (
                &[("tests/unit/test_b.py", "TestCase")],
                Some("python3 -m unittest discover -s tests/unit"),
            ),
            (&[("test.sh", "#!/bin/bash")], Some("bash test.sh")),
        ] {
            let sample = Sample::with(files);
            assert_eq!(
                inspect(&sample.source.repo, None).unwrap().test_command.as_deref(),
                expected
            );
        }
    }

    #[test]
    fn prefers_the_main_branch_to_the_one_checked_out() {
        let sample =
            Sample::with(&[("README.md", "# Shop\n\n[![ci](x)](y)\n\nSells\nshoes.\n\nMore.")]);
        sample.git("checkout -b feature");
        let found = inspect(&sample.source.repo, None).unwrap();
        assert_eq!((found.branch.as_str(), found.description.as_str()), ("main", "Sells shoes."));
    }
}
