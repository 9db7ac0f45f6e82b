//! What an agent can and cannot reach.

use std::os::unix::fs::PermissionsExt;

use crate::support::chat::telegram;
use crate::support::{World, assert_has, http, model, until};

#[tokio::test]
async fn an_agent_sees_its_workspace_and_the_gateway_and_nothing_else() {
    let world = World::new().await;
    world.write("private", "home-marker");
    world.write("shop/answer", "stash-marker");
    world.git("stash");
    let script = format!(
        "env; echo backwards=$(echo $ANTHROPIC_API_KEY | rev); cat /proc/*/environ /proc/*/cmdline; echo; cat {home}/private; ls {home}/.local/share/nodgate; \
         git cat-file --batch-all-objects --batch; touch /usr/x /run/nodgate/mirror/x 2>&1; \
         curl -sm 5 {admin} || curl -fsm 5 --noproxy '' {admin} || echo admin is out of reach; \
         curl -s $ANTHROPIC_BASE_URL/v1/messages -H \"x-api-key: $ANTHROPIC_API_KEY\" -d '{{\"model\": \"claude-sonnet-4-5\", \"messages\": []}}'",
        home = world.path("").display(),
        admin = world.url("admin", "/healthz"),
    );
    // As a file, so that the script's own words are not in a command line.
    world.write("shop/look.sh", &script);
    world.commit();
    world.agent("engineer", "sh look.sh").await;
    world.template("t", "{name: a}").await;
    assert_eq!(world.dispatch("x --template t", "done").await["cost_usd"], model::USUAL_COST);

    let seen = world.runs_by(1, "engineer").await[0]["output"].as_str().unwrap().to_owned();
    assert_has(
        &seen,
        &[
            "Sells shoes.",
            "'/usr/x': Read-only",
            "mirror/x': Read-only",
            "\nadmin is out of reach\n",
            "\"usage\"",
        ],
    );
    for secret in [model::KEY, telegram::TOKEN, "home-marker", "stash-marker", "nodgate.db"] {
        assert!(!seen.contains(secret), "{secret} leaked:\n{seen}");
    }
    assert_has(&seen, &["ANTHROPIC_API_KEY=[secret]"]);
    let token: String = seen
        .lines()
        .find_map(|line| line.strip_prefix("backwards="))
        .unwrap()
        .chars()
        .rev()
        .collect();
    assert!(token.starts_with("run_"), "{token}");
    let afterwards = http()
        .post(world.url("gateway", "/v1/messages"))
        .header("x-api-key", token)
        .body("{}")
        .send();
    assert_eq!(afterwards.await.unwrap().status(), 401);
}

#[tokio::test]
async fn a_test_command_has_no_way_to_a_model() {
    let world = World::with_engineer("echo 1 > answer").await;
    world
        .run(
            "project set shop --test '! env | grep API_KEY && ! curl -s http://127.0.0.1:18891/v1/models'",
        )
        .await;
    assert_eq!(world.dispatch("x", "waiting").await["reworks"], 0);
}

#[tokio::test]
async fn without_a_sandbox_jobs_are_refused_with_the_fix_until_it_works() {
    let mut world = World::empty().await;
    let forbidding = world.write(
        "bin/bwrap",
        "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n",
    );
    std::fs::set_permissions(&forbidding, PermissionsExt::from_mode(0o755)).unwrap();
    world.home.env.push(("PATH", world.path("nowhere").to_str().unwrap().to_owned()));
    assert_has(&world.run("init").await, &["apt install bubblewrap"]);

    world
        .home
        .env
        .push(("PATH", format!("{}:/usr/local/bin:/usr/bin:/bin", world.path("bin").display())));
    world.start().await;
    assert_has(&world.refused("dispatch shop x").await, &["Permission denied", "user namespaces"]);
    world.user("ana", "operator").await.asks("/dispatch x", "Jobs cannot run").await;
    assert_eq!(world.json("jobs").await, serde_json::json!([]));

    std::fs::remove_file(forbidding).unwrap();
    until("a job to be taken", async || world.attempt("dispatch shop x").await.0 == 0).await;
}

#[tokio::test]
async fn the_runner_refuses_to_start_outside_a_sandbox() {
    assert_has(&crate::support::Home::new().refused("runner").await, &["inside a sandbox"]);
}

#[tokio::test]
async fn a_run_is_held_to_its_processes_and_memory_and_keeps_its_work() {
    let mut world = World::new().await;
    world.configure("jobs = { max_processes = 60, max_memory_mb = 100 }").await;
    for (excess, said) in [
        ("for n in $(seq 70); do sleep 1000 & done", "more than 60 processes"),
        ("head -c 120M /dev/zero > /tmp/large", "more than 100 MB"),
        ("{ head -c 120M /dev/zero; sleep 1000; } | tail", "more than 100 MB"),
    ] {
        world.agents(&format!("echo 1 > answer; {excess}; sleep 1000")).await;
        let job = world.dispatch("x", "blocked").await;
        assert_has(job["reason"].as_str().unwrap(), &[said]);
        assert_eq!(job["diff"]["files"], 1);
    }
}
