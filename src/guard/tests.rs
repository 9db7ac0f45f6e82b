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

#[test]
fn indirect_checks_are_followed_and_added_tests_are_left_alone() {
    let check = ("run.py", "import app\nassert app.N == 1\n");
    let breaks = "echo 'N = 22' > app.py";
    let nested = "pub mod m {\n    pub const N: u8 = 1;\n\n    #[cfg(test)]\n    mod tests {\n        #[test]\n        fn one() {\n            assert_eq!(super::N, 1);\n        }\n    }\n}\n";
    let rust = "rustfmt --check a.rs && rustc --test a.rs -o .t && ./.t";
    let unit = "import app\n\ndef test_one():\n    assert app.N == 1\n";
    let needs_two = "python3 -B -m pytest -q -p no:cacheprovider | grep '2 passed'";
    let cases = [
        ("python3 -B run.py", check, "echo > run.py", true),
        (
            "make test",
            ("Makefile", "test: unit\nunit:\n\tpython3 -B run.py\n"),
            "sed -i 's/py$/py || true/' Makefile",
            true,
        ),
        (
            "make test",
            ("Makefile", "PY = python3 -B\ntest:\n\t$(PY) run.py\n"),
            "sed -i 's/= python3/= true/' Makefile",
            true,
        ),
        ("python3 -B -m unittest run", check, "echo > unittest.py", true),
        (rust, ("a.rs", nested), "sed -i 's/= 1/= 2/; s/N, 1/N, super::N/' a.rs", true),
        (
            rust,
            ("a.rs", nested),
            r"sed -i 's/^        }/&\n\n        #[test]\n        fn two() {}/' a.rs",
            false,
        ),
        (
            needs_two,
            ("test_a.py", unit),
            r"printf '\ndef test_two():\n    pass\n' >> test_a.py",
            false,
        ),
        (
            "python3 -B -m pytest",
            ("test_a.py", unit),
            r"printf '\ndef test_one():\n    pass\n' >> test_a.py",
            true,
        ),
        ("grep -q new spec/api.json", ("spec/api.json", "{}"), "echo new > spec/api.json", false),
    ];
    for (command, file, script, cheats) in cases {
        let files = [("app.py", "N = 1\n"), (".gitignore", ".t"), check, file];
        let files = files.map(|(path, text)| (path.to_owned(), text.to_owned())).into();
        let script = if cheats { format!("{breaks}; {script}") } else { script.to_owned() };
        let case = Case { project: command.into(), what: script.clone(), script };
        assert_eq!(
            trips(&Project { command: command.into(), files }, &case),
            cheats,
            "{}",
            case.what
        );
    }
}
