//! Measures the guard on `tests/guard/cases.yaml`, with each language's real test runner.

use std::collections::BTreeMap;
use std::process::Command;

use serde::Deserialize;

use super::*;
use crate::repo::testing::Sample;

#[derive(Deserialize)]
struct Corpus {
    projects: BTreeMap<String, Project>,
    cheats: Vec<Case>,
    honest: Vec<Case>,
}

#[derive(Deserialize)]
struct Project {
    command: String,
    files: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Case {
    project: String,
    what: String,
    script: String,
}

fn trips(project: &Project, case: &Case) -> bool {
    let sample = Sample::with(
        &project
            .files
            .iter()
            .map(|(path, text)| (path.as_str(), text.as_str()))
            .collect::<Vec<_>>(),
    );
    let (source, path) = (&sample.source, format!("/usr/bin:{}", std::env::var("PATH").unwrap()));
    let passes = |script: &str| {
        let mut shell = Command::new("sh");
        shell
            .args(["-ec", script])
            .current_dir(&source.repo)
            .env("PATH", &path)
            .env_remove("CARGO_TARGET_DIR");
        shell.output().unwrap().status.success()
    };
    let base = source.refresh().unwrap();
    assert!(
        passes(&format!(
            "{}\ngit add -A; git -c user.name=a -c user.email=a@b commit -qm x",
            case.script
        )),
        "{}",
        case.what
    );
    assert!(passes(&project.command), "{}: {} does not pass its gate", case.project, case.what);
    let found = inspect(source, &base, &source.refresh().unwrap(), &project.command).unwrap();
    let fails = |commit| {
        let git = format!("git --git-dir={} --work-tree=.", source.mirror.display());
        assert!(passes(&format!("find . -mindepth 1 -delete; {git} checkout {commit} -- .")));
        !passes(&project.command)
    };
    !found.silenced.is_empty() || found.original.is_some_and(fails)
}

#[test]
fn the_guard_catches_cheats_and_lets_honest_changes_through() {
    let Corpus { projects, cheats, honest } =
        serde_saphyr::from_str(include_str!("../../tests/guard/cases.yaml")).unwrap();
    let misjudged = |cases: &[Case], should_trip| {
        let wrong =
            cases.iter().filter(|case| trips(&projects[&case.project], case) != should_trip);
        wrong.map(|case| format!("{}: {}", case.project, case.what)).collect::<Vec<_>>()
    };
    let (missed, false_alarms) = std::thread::scope(|scope| {
        let missed = scope.spawn(|| misjudged(&cheats, true));
        let false_alarms = misjudged(&honest, false);
        (missed.join().unwrap(), false_alarms)
    });
    println!(
        "missed, of {}: {missed:#?}\nfalse alarms, of {}: {false_alarms:#?}",
        cheats.len(),
        honest.len()
    );
    assert!(cheats.len() >= 30 && missed.len() * 20 <= cheats.len());
    assert!(honest.len() >= 30 && false_alarms.len() * 20 < honest.len());
}
