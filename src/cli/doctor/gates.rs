//! Looks for the programs that test gates call, in the sandbox where they would run.

use std::collections::BTreeSet;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Result, bail};
use channels::Finding;
use regex::Regex;

use super::Checkup;
use crate::catalog::templates;
use crate::cli::trial::Trial;
use crate::clip;
use crate::projects::Project;
use crate::runner::Ending;
use crate::workflow::{Isolation, Template};

const PATIENCE: Duration = Duration::from_secs(300);
const MISSING: &str = "missing: ";

impl Checkup<'_> {
    /// A finding for each template that the project could be given. Only its own can fail, as another may be meant for other projects.
    pub async fn gates(&self, project: &Project) -> Result<Vec<(String, Finding)>> {
        let mut db = self.store.read().await?;
        let (own, mut all) = (project.workflow(&mut db).await?, templates::stored(&mut db).await?);
        drop(db);
        all.retain(|template| template.name != own.name);
        let (trial, mut findings) = (Trial::new(self.config, project).await?, Vec::new());
        for (index, mut template) in std::iter::once(own).chain(all).enumerate() {
            let checked = match template.inherit(project.test_command.as_deref()) {
                Ok(()) => self.programs(&trial, &template).await,
                Err(stage) => {
                    Err(refusal!(Conflict, "no-test-command", stage = stage, project = &project.id))
                }
            };
            let finding = match checked {
                Ok(found) if found.is_empty() => continue,
                Ok(found) => Finding::Ok(format!("has {}", Vec::from_iter(found).join(", "))),
                Err(error) if index == 0 || self.projects.len() == 1 => {
                    Finding::Failed(error.to_string())
                }
                Err(error) => Finding::Warn(error.to_string()),
            };
            findings.push((format!("{}, template {}", project.id, template.name), finding));
        }
        Ok(findings)
    }

    async fn programs(&self, trial: &Trial<'_>, template: &Template) -> Result<BTreeSet<String>> {
        let mut found = BTreeSet::new();
        for (stage, command) in
            template.stages.iter().filter_map(|stage| Some((stage, stage.command.as_deref()?)))
        {
            let needed = programs(command);
            // The set-up may be what installs them, but it can take minutes.
            let mut missing = self.missing(trial, stage.isolation, &needed, None).await?;
            if !missing.is_empty() {
                missing = self.missing(trial, stage.isolation, &needed, Some(command)).await?;
            }
            if !missing.is_empty() {
                bail!(
                    "the stage {} needs {}, which the sandbox lacks. Install it under /usr, or add it with `nodgate project set` and --setup or --mount.",
                    stage.name,
                    missing.join(" and ")
                );
            }
            found.extend(needed);
        }
        Ok(found)
    }

    /// With `command`, it looks after the set-up for that.
    async fn missing(
        &self,
        trial: &Trial<'_>,
        isolation: Option<Isolation>,
        needed: &[String],
        command: Option<&str>,
    ) -> Result<Vec<String>> {
        let look = |name: &String| match name.split_once(" -m ") {
            Some((python, module)) => {
                format!("{python} -c 'import {module}' 2>/dev/null || echo '{MISSING}{name}'\n")
            }
            None => format!("command -v {name} >/dev/null || echo '{MISSING}{name}'\n"),
        };
        let finished = trial
            .run(
                self.sandbox,
                &needed.iter().map(look).collect::<String>(),
                isolation,
                command,
                PATIENCE,
            )
            .await?;
        match finished.ending {
            Ending::Exited(0) => Ok(finished
                .output
                .lines()
                .filter_map(|line| line.strip_prefix(MISSING))
                .map(String::from)
                .collect()),
            Ending::Failed(cause) => bail!("{cause}"),
            _ => bail!(
                "the set-up did not finish. {}",
                clip::line(&clip::tail(&finished.output, 400), 400)
            ),
        }
    }
}

/// The programs that a shell command starts, as far as can be told without running it.
fn programs(command: &str) -> Vec<String> {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"'[^']*'|"[^"]*"|\d*[<>]+&?\s*[^\s&|;]+"#).expect("a pattern")
    });
    const LEADING: [&str; 12] =
        ["!", "{", "if", "then", "else", "do", "while", "until", "env", "time", "exec", "command"];
    let (bare, mut found, mut has_moved) = (QUOTED.replace_all(command, "$$"), Vec::new(), false);
    let is_plain = |word: &&str| {
        !word.starts_with('-')
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "/._+-".contains(c))
    };
    for part in bare.split(['&', '|', ';', '\n', '(', ')']) {
        let words: Vec<_> = part
            .split_whitespace()
            .skip_while(|word| word.contains('=') || LEADING.contains(word))
            .collect();
        let name = match words[..] {
            ["cd", ..] => {
                has_moved = true;
                continue;
            }
            [] | ["fi" | "done" | "for" | "case" | "esac", ..] => continue,
            [program, ..] if !is_plain(&program) || has_moved && program.contains('/') => continue,
            [python, "-m", module, ..] if python.starts_with("python") && is_plain(&module) => {
                format!("{python} -m {module}")
            }
            [program, ..] => program.to_owned(),
        };
        found.extend((!found.contains(&name)).then_some(name));
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_programs_that_a_command_starts() {
        let command = "CI=1 npm test 2>&1|tee 'a;b' && python3 -m pytest; cd web && ./check || $OTHER; if ! shellcheck x; then exit 1; fi";
        assert_eq!(
            super::programs(command),
            ["npm", "tee", "python3 -m pytest", "shellcheck", "exit"]
        );
    }
}
