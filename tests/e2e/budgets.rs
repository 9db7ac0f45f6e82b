//! Budgets of every scope and unit, what people are told about them, and reports.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::money::{MESSAGES, Tool, spent};
use crate::support::model::USUAL_COST;
use crate::support::{Reply, World, assert_has};

/// One call, of 1,000 tokens in and 100 out, for each line of `calls`.
const CALLER: &str = r#"for _ in $(cat calls); do
curl -sf $ANTHROPIC_BASE_URL/v1/messages -H "x-api-key: $ANTHROPIC_API_KEY" -o /dev/null \
  -d "{\"model\": \"claude-sonnet-4-5\", \"max_tokens\": 100, \"system\": \"$(printf %4000s)\"}" || exit 1
done; echo 1 >>answer"#;

async fn world_that_calls(times: usize) -> World {
    let world = World::with_engineer(CALLER).await;
    world.write("shop/calls", &"x\n".repeat(times));
    world.commit();
    world
}

#[tokio::test]
async fn a_thousand_requests_against_a_nearly_full_budget_overshoot_by_nothing() {
    let world = World::new().await;
    world.model.script(|prompt| Reply {
        usage: Some((250, prompt.body["max_tokens"].as_u64().unwrap())),
        ..Reply::says("ok")
    });
    let tool = Tool::new(&world, "anthropic", 1.0).await;
    tool.call(MESSAGES, json!({"max_tokens": 56_000})).await.unwrap();
    let files = rustix::process::getrlimit(rustix::process::Resource::Nofile);
    rustix::process::setrlimit(
        rustix::process::Resource::Nofile,
        rustix::process::Rlimit { current: files.maximum.map(|most| most.min(65_536)), ..files },
    )
    .unwrap();

    let answers =
        join_all((0..1000).map(|_| tool.call(MESSAGES, json!({"max_tokens": 200})))).await;
    let count = |status: u16| {
        answers.iter().filter(|answer| answer.as_ref().unwrap().status() == status).count()
    };
    assert_eq!((count(200) + 1, count(200) + count(402)), (world.model.prompts().len(), 1000));
    let billed: f64 = world
        .model
        .prompts()
        .iter()
        .map(|prompt| 250.0 * 3e-6 + prompt.body["max_tokens"].as_f64().unwrap() * 15e-6)
        .sum();
    let spent = spent(&world).await;
    assert!((0.99..=1.0).contains(&spent) && (billed - spent).abs() < 1e-9, "{spent} {billed}");
}

#[tokio::test]
async fn every_scope_has_its_say_in_dollars_and_in_tokens() {
    let world = world_that_calls(1).await;
    for line in ["team add core", "project set shop --team core"] {
        world.run(line).await;
    }
    world.dispatch("Work", "waiting").await;
    for (job, (scope, terms, said)) in (2..).zip([
        (
            "installation",
            "--usd '$0.005' --period daily",
            "installation has spent $0.0045 of its daily budget of $0.005",
        ),
        (
            "team:Core",
            "--tokens 2.5k",
            "team:core has spent 2200 tokens of its monthly budget of 2500 tokens",
        ),
        ("project:shop", "--usd 0.01 --period total", "project:shop has spent $0.01"),
        ("agent:engineer", "--tokens 1", "agent:engineer has spent 4400 tokens"),
        ("user:owner", "--usd 0", "user:owner has spent $0.02"),
    ]) {
        let budget = world.json(&format!("budget set {scope} {terms}")).await;
        assert_has(world.dispatch("Work", "blocked").await["reason"].as_str().unwrap(), &[said]);
        world.run(&format!("budget remove {}", budget["id"])).await;
        world.expect(job, "waiting").await;
    }
    world.run("project set shop --job-budget-tokens 500").await;
    assert_has(
        world.dispatch("Work", "blocked").await["reason"].as_str().unwrap(),
        &["job:7 has spent 0 tokens"],
    );
    world.run("budget set 'job:#7' --tokens 10k").await;
    world.expect(7, "waiting").await;

    world.run("grant remove 1").await;
    assert_has(
        world.dispatch("Work", "blocked").await["reason"].as_str().unwrap(),
        &["has not been granted"],
    );
}

#[tokio::test]
async fn the_chat_is_told_once_at_80_percent_and_one_raise_frees_every_job() {
    let mut world = world_that_calls(5).await;
    let (ana, root) = (world.user("ana", "operator").await, world.user("root", "admin").await);
    let tool = Tool::new(&world, "anthropic", 0.1).await;
    ana.asks("/use shop", "now about shop").await;
    for _ in 0..18 {
        tool.call(MESSAGES, json!({"max_tokens": 100})).await.unwrap();
    }
    ana.hears("project:shop, on anthropic, has spent $0.08 of its monthly budget of $0.10").await;
    // So that it is on record as sent, and the restart cannot repeat it.
    ana.asks("/status", "shop").await;
    world.stop().await;
    world.start().await;

    world.dispatch("One", "blocked").await;
    world.dispatch("Two", "blocked").await;
    let card = root.gets_button("Raise budget").await;
    ana.is_refused(&ana.gets_button("Raise budget").await, "Raise budget", "admin role").await;
    root.presses(&card, "Raise budget").await;
    world.expect(1, "waiting").await;
    world.expect(2, "waiting").await;
    let grant = &world.json("grant list").await[0];
    assert_eq!((&grant["budget_usd"], &grant["top_up_usd"]), (&json!(0.1), &json!(5.0)));
    ana.asks("/usage", "monthly budget of $5.10").await;
    assert_eq!(ana.heard().iter().filter(|message| message.text.contains("80%")).count(), 1);
}

#[tokio::test]
async fn a_reply_that_our_own_limit_cut_short_is_the_cap() {
    let world = World::with_engineer(r#"curl -s $ANTHROPIC_BASE_URL/v1/messages -H "x-api-key: $ANTHROPIC_API_KEY" -d '{"model": "claude-sonnet-4-5", "max_tokens": 32000}'"#).await;
    world.model.script(|prompt| Reply {
        usage: Some((10, prompt.body["max_tokens"].as_u64().unwrap())),
        ..Reply::says("Half a tho")
    });
    world.run("project set shop --job-budget-usd 0.05").await;
    assert_eq!(world.dispatch("Work", "blocked").await["over_budget"], true);
    assert!((0.049..=0.05).contains(&spent(&world).await));
}

#[tokio::test]
async fn a_provider_that_bills_above_the_hold_is_recorded_and_flagged() {
    let world = World::new().await;
    let (root, tool) =
        (world.user("root", "admin").await, Tool::new(&world, "anthropic", 10.0).await);
    world.model.script(|_| Reply { usage: Some((0, 100_000)), ..Reply::says("ok") });
    tool.call(MESSAGES, json!({})).await.unwrap();
    root.hears("anthropic billed $1.50 for a call to m").await;
    let usage = world.json("usage").await;
    assert_eq!((&usage["total_usd"], &usage["rows"][0]["overruns"]), (&json!(1.5), &json!(1)));
}

#[tokio::test]
async fn usage_is_grouped_exported_and_scored() {
    let world = world_that_calls(2).await;
    let (ana, tool) =
        (world.user("ana", "operator").await, Tool::new(&world, "anthropic", 100.0).await);
    ana.says("/dispatch One");
    world.expect_new(1, "waiting").await;
    world.approve(1, "done").await;
    world.dispatch("Two", "waiting").await;
    world.run("reject 2 Again").await;
    world.expect(2, "waiting").await;
    world.approve(2, "done").await;
    // Enough that some are in the daily sums and some are not.
    world.run("price set '=1+1,\"x\"' --input 3 --output 15").await;
    for _ in 0..600 {
        tool.call(MESSAGES, json!({"model": "=1+1,\"x\""})).await.unwrap();
    }

    let grouped = async |by: &str| -> Value {
        let report = world.json(&format!("usage --by {by}")).await;
        report["rows"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| json!([row[by], row["requests"]]))
            .collect()
    };
    assert_eq!(grouped("person").await, json!([[null, 600], ["ana", 2], ["owner", 4]]));
    assert_eq!(grouped("job").await, json!([[null, 600], [1, 2], [2, 4]]));
    assert_eq!(grouped("agent").await, json!([[null, 600], ["engineer", 6]]));
    assert!((spent(&world).await - 606.0 * USUAL_COST).abs() < 1e-9);
    assert_eq!(world.json("usage --to 2020-01-31").await["rows"], json!([]));
    assert_has(&world.refused("usage --from 31/1/2027").await, &["2027-01-31"]);
    assert_has(
        &world.run("usage --by Models --csv").await,
        &["model,precision,requests,", "\"'=1+1,\"\"x\"\"\",metered,600,600000,60000,0,0,2.7,0\n"],
    );
    assert_has(&world.run("audit usage.export").await, &["owner"]);

    ana.asks("/usage by Person", "ana · $0.009 · 2 calls · metered").await;
    ana.asks("/usage scores", "engineer · 50% of 2 passed first time · 2 merged, at $0.01 each")
        .await;
    assert_eq!(world.json("scorecard").await[0]["cost_per_merged_usd"], 0.0135);
    ana.says("/usage csv");
    assert_has(
        &ana.gets_file().await.document(),
        &["day,job,agent,person,", ",2,engineer,owner,anthropic,claude-sonnet-4-5,metered,4,"],
    );

    for line in ["team add core", "project set shop --team core"] {
        world.run(line).await;
    }
    let token = world.secret("user token ana", "token").await;
    for path in ["/api/usage", "/api/scorecard", "/api/budgets"] {
        let answer = crate::support::http()
            .get(world.url("admin", path))
            .bearer_auth(&token)
            .send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap();
        assert!(answer.contains("[]") && !answer.contains("shop"), "{answer}");
    }
}

#[tokio::test]
async fn setting_one_thing_up_never_undoes_another() {
    let world = World::new().await;
    world.run("grant add anthropic user:owner --usd 50").await;
    let refused = world.refused("grant add anthropic user:owner --usd 20 --period daily").await;
    assert_has(&refused, &["already has that grant", "budget set user:owner"]);

    let add = |id, options| format!("resource add {id} --endpoint {} {options}", world.model.url);
    world.run(&add("spare", "--flavor openai")).await;
    let main = world.json(&add("main", "--flavor openai --fallback spare --model “a,b”")).await;
    assert_has(&main.to_string(), &[r#"["a","b"]"#]);
    assert_has(&world.refused(&add("spare", "--flavor gemini")).await, &["main falls back to it"]);
}
