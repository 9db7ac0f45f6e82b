//! Ordinary projects, which install from the real registries inside the sandbox.

use serde_json::json;

use crate::support::{World, assert_has};

/// `init` finds the test command, and nothing else is configured.
async fn project(files: &[(&str, &str)]) -> World {
    let mut world = World::empty().await;
    world.home.use_the_hosts_tools();
    std::fs::remove_file(world.path("shop/test.sh")).unwrap();
    files.iter().for_each(|(path, text)| drop(world.write(&format!("shop/{path}"), text)));
    world.commit();
    world.run("init").await;
    world.start().await;
    world
}

async fn passes_and_commits_only_the_work(world: &World, engineer: &str, changed: &str) {
    world.agents(&format!("set -e; echo 1 > answer; {engineer}")).await;
    let job = world.dispatch("x", "waiting").await;
    assert_eq!((&job["reworks"], &job["refused_hosts"]), (&json!(0), &json!([])), "{job:#}");
    assert_has(&job["checks"].to_string(), &["1 test passed"]);
    assert_eq!(world.git("diff --name-only main nodgate/1"), changed);
}

#[tokio::test]
async fn a_rust_project_needs_no_configuration() {
    let manifest = "[package]\nname = 'shop'\nedition = '2021'\n[dependencies]\nitoa = '1'\n";
    let test = "#[test] fn writes() { assert_eq!(itoa::Buffer::new().format(7), \"7\") }";
    let world = project(&[("Cargo.toml", manifest), ("src/lib.rs", test)]).await;
    passes_and_commits_only_the_work(&world, "cargo test", "Cargo.lock\nanswer").await;

    // The cache lasts, and what an agent does to it reaches no gate.
    world.agents("set -e; cargo check --offline; for f in ~/.cargo/registry/src/*/itoa*/src/lib.rs; do echo broken > $f; done").await;
    assert_eq!(world.dispatch("y", "waiting").await["reworks"], 0);
}

#[tokio::test]
async fn a_python_project_needs_no_configuration() {
    let manifest = "[project]\nname = 'shop'\nversion = '1'\ndependencies = ['six']\n";
    let test = "import shop\ndef test_it(): assert shop.six.PY3\n";
    let world = project(&[
        ("pyproject.toml", manifest),
        ("src/shop/__init__.py", "import six"),
        ("tests/test_it.py", test),
    ])
    .await;
    passes_and_commits_only_the_work(&world, "pytest", "answer").await;
}

#[tokio::test]
async fn a_node_project_needs_no_configuration() {
    let manifest =
        json!({"scripts": {"test": "node --test"}, "dependencies": {"is-number": "7"}}).to_string();
    let test = "require('node:test')('it', () => require('assert')(require('is-number')(7)))";
    let world = project(&[("package.json", &manifest), ("it.test.js", test)]).await;
    passes_and_commits_only_the_work(&world, "npm test", "answer").await;
}

#[tokio::test]
async fn four_jobs_at_once_in_a_node_workspace_each_get_a_fresh_postgres() {
    let root = json!({"private": true, "workspaces": ["packages/*"], "scripts": {"test": "node --test packages/api/it.test.js"}});
    let db = json!({"name": "db", "version": "1.0.0", "dependencies": {"pg": "8"}});
    let api = json!({"name": "api", "version": "1.0.0", "dependencies": {"db": "1.0.0"}});
    // Making the table fails in a database that anyone has used.
    let test = "require('node:test')('it', async () => { const db = require('db'); await db.query('create table t ()'); await db.end() })";
    let world = project(&[
        ("package.json", &root.to_string()),
        ("packages/db/package.json", &db.to_string()),
        ("packages/db/index.js", "module.exports = new (require('pg').Pool)({connectionString: process.env.DATABASE_URL})"),
        ("packages/api/package.json", &api.to_string()),
        ("packages/api/it.test.js", test),
    ])
    .await;
    world.write("meeting/.none", "");
    world
        .run(&format!(
            "project set shop --service postgres --mount {}:/meeting:rw",
            world.path("meeting").display()
        ))
        .await;
    let meet = "mktemp -p /meeting; until [ $(ls /meeting | wc -l) = 4 ]; do sleep 0.05; done";
    world.agents(&format!("set -e; {meet}; npm test; echo 1 > answer")).await;
    for _ in 1..=4 {
        world.run("dispatch shop x").await;
    }
    for job in 1..=4 {
        assert_eq!(world.expect(job, "waiting").await["reworks"], 0);
    }
}

#[tokio::test]
async fn a_project_adds_a_set_up_variables_and_a_service_of_its_own() {
    let world = World::new().await;
    let service = "'web:8000=exec python3 -m http.server -d /etc 8000'";
    world
        .run(&format!(
            "project set shop --setup 'echo $WORD | tee made answer edited' --env WORD=ready --service {service}"
        ))
        .await;
    assert_has(
        &world.output_of("cat made; curl -s localhost:8000/group; echo more >> edited").await,
        &["ready\nagent:x:1000"],
    );
    assert_eq!(world.git("diff --name-only main nodgate/1"), "edited");

    world.run("project set shop --remove web --setup 'echo no such package; exit 9'").await;
    world.agents("cat").await;
    let job = world.dispatch("x", "blocked").await;
    assert_has(&job.to_string(), &["cannot run", "status 9", "no such package"]);
    assert_has(
        world.runs_by(2, "engineer").await[0]["output"].as_str().unwrap(),
        &["A problem before you start"],
    );

    world.run(&format!("project set shop --mount {}:/mnt/home", world.path("").display())).await;
    assert_has(
        world.dispatch("x", "blocked").await["reason"].as_str().unwrap(),
        &["nodgate’s own data"],
    );
}

#[tokio::test]
async fn submodules_are_checked_out_and_an_edit_to_one_is_never_lost_in_silence() {
    let world = World::with_engineer("cat vendor/lib/inner/number > answer; git status --short > /tmp/status; grep -c . /tmp/status").await;
    for (name, inside) in
        [("inner", None), ("lib", Some("../inner inner")), ("shop", Some("../lib vendor/lib"))]
    {
        world.write(&format!("{name}/number"), "7\n");
        let add =
            inside.map(|place| format!("-c protocol.file.allow=always submodule add {place}"));
        for step in
            ["init".to_owned()].into_iter().chain(add).chain(["add .".into(), "commit -m x".into()])
        {
            world.git(&format!("-C ../{name} {step}"));
        }
    }
    world.git("-c protocol.file.allow=always submodule update --init --recursive");
    world.run("project set shop --test 'cmp answer vendor/lib/inner/number'").await;
    world.dispatch("x", "waiting").await;
    assert_eq!(world.runs_by(1, "engineer").await[0]["output"], "1\n");
    world.approve(1, "done").await;
    assert_eq!(
        (world.git("show --format= --name-only"), world.git("status --short")),
        ("answer".into(), String::new())
    );

    world.agent("engineer", "echo 8 | tee answer vendor/lib/new").await;
    let job = world.dispatch("y", "blocked").await;
    assert_has(job["reason"].as_str().unwrap(), &["submodule vendor/lib"]);
    assert_eq!(world.git("diff --name-only main nodgate/2"), "answer");
}

#[tokio::test]
async fn large_files_are_read_changed_and_merged_through_git_lfs() {
    let engineer = "set -e; test -z \"$(git status --short)\"; cat kept.bin changed.bin > new.bin; git add .; \
                    echo second > changed.bin; git stash -q; git stash pop -q; find /run/nodgate/mirror/lfs -type f | xargs cat";
    let world = World::with_engineer(engineer).await;
    world.git("lfs install --local");
    world.git("lfs track *.bin");
    for (branch, name, text) in [
        ("main", "kept", "kept\n"),
        ("main", "changed", "first\n"),
        ("private", "secret", "private-marker\n"),
    ] {
        world.git(&format!("checkout -B {branch}"));
        world.write(&format!("shop/{name}.bin"), text);
        world.commit();
    }
    world.git("checkout main");
    world.run("project set shop --test 'grep first new.bin && grep second changed.bin'").await;
    world.dispatch("x", "waiting").await;
    assert!(
        !world.runs_by(1, "engineer").await[0]["output"].to_string().contains("private-marker")
    );
    world.approve(1, "done").await;
    assert_eq!(world.read("shop/changed.bin"), "second\n");
    assert_eq!(
        (world.read("shop/new.bin"), world.git("status --short")),
        ("kept\nfirst\n".into(), String::new())
    );
    assert_eq!(world.git("show --format= --name-only"), "changed.bin\nnew.bin");
    assert_has(&world.git("show main:new.bin"), &["oid sha256:"]);
    assert_has(&world.git("lfs fsck"), &["OK"]);
}

#[tokio::test]
async fn a_large_repository_is_checked_out_whole() {
    let world = World::new().await;
    (0..600).for_each(|number| drop(world.write(&format!("shop/many/{number}"), "x")));
    world.commit();
    assert_eq!(world.output_of("ls many | wc -l; git status --short; rm many/7").await, "600\n");
    assert_eq!(world.git("diff --name-status main nodgate/1"), "D\tmany/7");
}
