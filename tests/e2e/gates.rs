//! Gates on suites that are slow, flaky or already red, and the presets.

use serde_json::{Value, json};

use crate::support::{World, assert_has, listen_at, serve_on, until};

/// The stages that job's gates ran as, oldest first.
async fn gate_runs(world: &World, job: u32) -> Vec<String> {
    let runs = world.json(&format!("runs --job {job}")).await;
    let of_gates = runs.as_array().unwrap().iter().rev().filter(|run| run["agent"].is_null());
    of_gates.map(|run| run["stage"].as_str().unwrap().to_owned()).collect()
}

async fn briefs(world: &World, job: u32, agent: &str) -> Vec<String> {
    let brief = |run: &Value| run["brief"].as_str().unwrap().to_owned();
    world.runs_by(job, agent).await.iter().map(brief).collect()
}

/// A test command whose verdict comes from outside its tree: it passes if `router` answers `/`.
async fn asking(world: &World, router: axum::Router) -> String {
    let (listener, url) = listen_at("127.0.0.1").await;
    serve_on(listener, router);
    world.run(&format!("project set shop --host {}", url.trim_start_matches("http://"))).await;
    format!("curl -sf --noproxy x {url}")
}

#[tokio::test]
async fn a_metric_goes_back_until_it_meets_its_threshold() {
    let world = World::with_engineer("echo $(($(cat answer) + 4)) > answer").await;
    world.write("shop/measure", "echo warming up; echo \"{\\\"value\\\": $(cat answer)}\"");
    world.commit();
    let gate = "{command: sh measure, operator: '>=', threshold: 7.5}";
    world.template("t", &format!("{{name: a, gate: metric-threshold, gate_config: {gate}}}")).await;
    let job = world.dispatch("x --template t", "done").await;
    assert_eq!(job["reworks"], 1);
    assert_has(&briefs(&world, 1, "engineer").await[1], &["the value is 4.0, and must be >= 7.5"]);

    let silent = "{name: a, gate: metric-threshold, gate_config: {command: 'true', operator: '<', threshold: 1}, on_fail: block}";
    world.template("silent", silent).await;
    assert_has(
        &world.dispatch("x --template silent", "blocked").await.to_string(),
        &["printed no line"],
    );
}

#[tokio::test]
async fn a_precheck_reaches_the_brief_and_spares_a_reviewer_broken_work() {
    let world =
        World::with_engineer("grep -q 'not a number' && echo 1 > answer || echo x > answer").await;
    let review = "{name: b, role: reviewer, read_only: true, gate: agent-review, gate_config: {precheck_command: sh test.sh}}";
    world.template("t", &format!("{{name: a}}, {review}")).await;
    assert_eq!(world.dispatch("x --template t", "done").await["reworks"], 1);
    let briefs = briefs(&world, 1, "reviewer").await;
    assert_eq!(briefs.len(), 1);
    assert_has(&briefs[0], &["and passed: sh test.sh", "3 passed"]);
}

#[tokio::test]
async fn a_tree_is_tested_once() {
    let world = World::with_engineer("echo 1 > answer").await;
    world.dispatch("x", "waiting").await;
    assert_has(&world.dispatch("y", "waiting").await.to_string(), &["3 tests passed"]);
    assert_eq!((gate_runs(&world, 1).await.len(), gate_runs(&world, 2).await.len()), (1, 0));

    world.run("project set shop --test 'sh test.sh; true'").await;
    world.dispatch("z", "waiting").await;
    assert_eq!(gate_runs(&world, 3).await.len(), 1);
}

#[tokio::test]
async fn a_pass_on_a_rerun_is_shown_as_flaky() {
    let world = World::with_engineer("echo 1 > answer").await;
    let calls = std::sync::Arc::new(std::sync::atomic::AtomicU16::new(0));
    let third_time = axum::routing::get(async move || {
        let before = calls.fetch_add(1, std::sync::atomic::Ordering::SeqCst);
        axum::http::StatusCode::from_u16(if before == 2 { 200 } else { 500 }).unwrap()
    });
    let command = asking(&world, axum::Router::new().route("/", third_time)).await;
    let gate =
        format!("{{name: a, gate: tests-pass, gate_config: {{command: '{command}', reruns: 2}}}}");
    world.template("t", &format!("{gate}, {{name: b, gate: human-approve, deliver: merge}}")).await;
    let job = world.dispatch("x --template t", "waiting").await;
    assert_has(&job.to_string(), &["only on a rerun (flaky)"]);
    assert_eq!((&job["reworks"], gate_runs(&world, 1).await.len()), (&json!(0), 3));
}

#[tokio::test]
async fn gates_wait_their_turn() {
    let mut world = World::with_engineer("mktemp -p .").await;
    world.configure("jobs.max_parallel_gates = 1").await;
    world.template("t", "{name: a, gate: tests-pass, gate_config: {command: sleep 1000}}").await;
    world.run("dispatch shop x --template t").await;
    until("the first gate", async || gate_runs(&world, 1).await.len() == 1).await;
    world.run("dispatch shop y").await;
    let is_queued = async || {
        world.git("branch --list nodgate/2").contains('2')
            && world.run("job 2").await.contains("free slot")
    };
    until("the second to queue", is_queued).await;
    assert!(gate_runs(&world, 2).await.is_empty());
    world.run("cancel 1").await;
    world.expect(2, "waiting").await;
}

#[tokio::test]
async fn a_failure_that_the_base_has_too_can_be_accepted() {
    let world = World::with_engineer("echo x > answer").await;
    let ana = world.user("ana", "operator").await;
    let job = world.dispatch("x", "blocked").await;
    assert_eq!(job["warnings"], json!(["The base commit passes this gate."]));
    assert_has(&briefs(&world, 1, "engineer").await[1], &["this job broke it"]);
    assert_eq!(gate_runs(&world, 1).await, ["implement", "implement (base)"]);
    world.refused("accept 1").await;

    world.write("shop/answer", "red\n");
    world.commit();
    world.agent("engineer", "echo 1 > other").await;
    ana.says("/dispatch y");
    let card = ana.gets_button("Accept known failure").await;
    assert_has(&card.text, &["The base commit fails this gate too", "not a number: red"]);
    assert_has(&briefs(&world, 2, "engineer").await[1], &["the failure may not be yours"]);
    ana.presses(&card, "Accept known failure").await;
    let card = ana.gets_button("Approve").await;
    assert_has(&card.text, &["accepted as a known failure"]);
    assert!(!card.text.contains("tests passed"));
    world.approve(2, "done").await;
    let audit = world.json("audit").await;
    let is_accept = |entry: &&Value| entry["action"] == "job.accept_known_failure";
    assert_eq!(audit.as_array().unwrap().iter().find(is_accept).unwrap()["actor"], "ana");

    world.agent("engineer", "echo worse > answer").await;
    let job = world.dispatch("z", "blocked").await;
    assert_has(&job.to_string(), &["with other output", "number: red", "number: worse"]);
}

#[tokio::test]
async fn a_gate_that_fails_again_goes_further_back_and_later_gates_run_again() {
    let world =
        World::with_engineer("grep -q 'not a number' && echo 1 > answer || echo x > answer").await;
    world.agent("polisher", "true").await;
    let stages = "{name: a}, {name: b, role: reviewer, read_only: true, gate: agent-review}, {name: c, role: polisher, gate: tests-pass}";
    world.template("t", stages).await;
    assert_eq!(world.dispatch("x --template t", "done").await["reworks"], 2);
    for (agent, runs) in [("engineer", 2), ("reviewer", 2), ("polisher", 3)] {
        assert_eq!(world.runs_by(1, agent).await.len(), runs, "{agent}");
    }
}

#[tokio::test]
async fn every_preset_runs_and_a_team_can_replace_a_roles_prompt() {
    let world = World::with_engineer("mktemp -p .; echo VERDICT: PASS").await;
    let presets = [
        "standard-dev",
        "quick-fix",
        "web-frontend",
        "research-writing",
        "incident-response",
        "dependency-upkeep",
    ];
    for (preset, job) in presets.into_iter().zip(1..) {
        world.dispatch(&format!("x --template {preset}"), "waiting").await;
        world.approve(job, "done").await;
    }
    let usual = briefs(&world, 1, "reviewer").await.remove(0);

    let file = world.write("prompt.md", "\u{feff}Count the {{ commas }}.\r\n");
    world.run(&format!("prompt set reviewer {file} --project shop")).await;
    assert_has(&world.run("prompt list").await, &["Count the", "researcher"]);
    world.dispatch("x", "waiting").await;
    let replaced = briefs(&world, 7, "reviewer").await.remove(0);
    let own = include_str!("../../prompts/roles.yaml").split("\nreviewer: |\n").nth(1).unwrap();
    let own = own.lines().next().unwrap().trim();
    assert!(usual.contains(own) && !replaced.contains(own));
    assert_has(&replaced, &["\nCount the {{ commas }}.\n"]);

    world.run("prompt set reviewer --project shop").await;
    assert!(!world.run("prompt list").await.contains("Count the"));
}
