//! `kill -9` loses nothing, and nothing is acted on twice.

use serde_json::json;

use crate::money::{Tool, spent};
use crate::support::{Reply, World, processes_with, until};

#[tokio::test]
async fn nothing_typed_is_lost_across_a_restart() {
    let mut world = World::with_engineer("echo 1 > answer").await;
    world.model.script(|prompt| Reply::says(&format!("About {}", prompt.last())).held());
    let ana = world.user("ana", "operator").await;
    ana.says("the first thing");
    ana.says("the second thing");
    world
        .chat
        .until("updates to be confirmed", |board| board.outgoing.is_empty().then_some(()))
        .await;
    world.model.until_asked(1).await;

    world.kill().await;
    ana.says("/dispatch Typed while it was down");
    world.model.release();
    world.start().await;
    assert!(ana.hears("the first thing").await.id < ana.hears("the second thing").await.id);

    // The question for a reason, and the buttons, survive too.
    ana.presses(&ana.gets_button("Reject").await, "Reject").await;
    world.crash_and_restart().await;
    ana.asks("Once more", "You rejected #1").await;
    let card = ana
        .finds("a new approval", |card| {
            card.text.contains("reworked once") && card.button("Approve").is_some()
        })
        .await;
    world.crash_and_restart().await;
    ana.presses(&card, "Approve").await;
    ana.sees_edit(&card, "Merged as").await;
    assert_eq!(world.json("jobs").await.as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn an_agent_dies_with_the_service_and_only_its_stage_runs_again() {
    let marker = format!("8{}", std::process::id());
    let sleepers = async |count| {
        until("the agent", async || processes_with(&format!("sleep\0{marker}\0")) == count).await
    };
    let mut world = World::with_engineer("echo first >> notes").await;
    // An ignored file outlives a run, so this agent hangs only the first time.
    world
        .agent(
            "second",
            &format!("echo second >> notes; test -e tried || {{ touch tried; sleep {marker}; }}"),
        )
        .await;
    world.write("shop/.gitignore", "tried\n");
    world.commit();
    world.template("t", "{name: a}, {name: b, role: second}").await;
    world.run("dispatch shop x --template t").await;
    sleepers(1).await;

    world.kill().await;
    sleepers(0).await;
    world.start().await;
    world.expect(1, "done").await;
    assert_eq!(world.git("show nodgate/1:notes"), "first\nsecond");
    let statuses: Vec<_> = world
        .json("runs")
        .await
        .as_array()
        .unwrap()
        .iter()
        .map(|run| run["status"].clone())
        .collect();
    assert_eq!(statuses, ["succeeded", "interrupted", "succeeded"]);
}

#[tokio::test]
async fn a_call_cut_off_by_a_crash_is_charged_in_full_once() {
    let mut world = World::new().await;
    world.model.script(|_| Reply::says("ok").held());
    tokio::spawn(Tool::new(&world, "anthropic", 1.0).await.call("/v1/messages", json!({})));
    world.model.until_asked(1).await;
    for _ in 0..2 {
        world.crash_and_restart().await;
        let row = &world.json("usage").await["rows"][0];
        assert_eq!((&row["precision"], &row["requests"]), (&json!("orphaned"), &json!(1)));
        assert_eq!(world.json("grant list").await[0]["spent_usd"], spent(&world).await);
    }
    assert!(spent(&world).await > 1024.0 * 15e-6);
}

/// Each job is killed in another place: after one more of its changes has been seen.
#[tokio::test]
async fn killed_after_each_step_every_job_still_lands_once() {
    let mut world = World::with_engineer("echo line >> notes").await;
    world.template("t", "{name: a, gate: tests-pass}, {name: b, deliver: merge}").await;
    let token = world.secret("user token owner", "token").await;
    for job in 1..=8 {
        let mut seen = world.json("dispatch shop x --template t").await;
        for _ in 1..job {
            if seen["status"] != "done" {
                let url = world.url("admin", &format!("/api/jobs/{job}?seen={}", seen["version"]));
                seen = crate::support::http()
                    .get(url)
                    .bearer_auth(&token)
                    .send()
                    .await
                    .unwrap()
                    .json()
                    .await
                    .unwrap();
            }
        }
        world.crash_and_restart().await;
        world.expect(job, "done").await;
    }
    assert_eq!(
        (world.read("shop/notes"), world.git("status --porcelain")),
        ("line\n".repeat(8), String::new())
    );
    assert_eq!(world.git("rev-list --count main"), "9");
    world.run("audit verify").await;
}
