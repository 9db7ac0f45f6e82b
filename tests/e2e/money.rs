//! The gateway and its budgets.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::model::{self, USUAL_COST};
use crate::support::{Reply, World, assert_has, http, until};

pub const MESSAGES: &str = "/v1/messages";
const CHAT: &str = "/v1/chat/completions";

/// An outside tool with a key for the project's budget.
pub struct Tool {
    origin: String,
    pub key: String,
    http: reqwest::Client,
}

impl Tool {
    pub async fn new(world: &World, resource: &str, budget: f64) -> Self {
        world.run("price set m --input 3 --output '$15'").await;
        world.run(&format!("grant add {resource} project:shop --budget-usd {budget}")).await;
        Self {
            origin: world.url("gateway", ""),
            key: world.secret(&format!("key add {resource} project:shop"), "key").await,
            http: http(),
        }
    }

    pub fn call(
        &self,
        path: &str,
        fields: Value,
    ) -> impl Future<Output = reqwest::Result<reqwest::Response>> + use<> {
        let mut body = json!({"model": "m", "max_tokens": 1024, "messages": [{"role": "user", "content": "x".repeat(1000)}]});
        body.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.http.post(format!("{}{path}", self.origin)).bearer_auth(&self.key).json(&body).send()
    }
}

pub async fn spent(world: &World) -> f64 {
    world.json("usage").await["total_usd"].as_f64().unwrap()
}

#[tokio::test]
async fn both_apis_are_metered_whole_and_streamed() {
    let world = World::new().await;
    world.run(&format!("resource add oa --kind llm --endpoint {}/v1 --flavor openai --secret-ref env:ANTHROPIC_API_KEY", world.model.url)).await;
    assert_eq!(world.json("resource test oa").await["verdict"], "ok");
    for (resource, path) in [("anthropic", MESSAGES), ("oa", CHAT)] {
        let tool = Tool::new(&world, resource, 1.0).await;
        for stream in [false, true] {
            assert_has(
                &tool.call(path, json!({"stream": stream})).await.unwrap().text().await.unwrap(),
                &["\"ok\""],
            );
        }
        assert!(
            world
                .model
                .prompts()
                .iter()
                .all(|prompt| !format!("{:?}", prompt.headers).contains(&tool.key))
        );
    }
    let usage = world.json("usage").await;
    assert_eq!(usage["total_usd"], 0.018);
    assert!(
        usage["rows"]
            .as_array()
            .unwrap()
            .iter()
            .all(|row| row["precision"] == "metered" && row["requests"] == 2)
    );
}

#[tokio::test]
async fn fifty_dear_requests_at_once_stay_within_the_budget() {
    let world = World::new().await;
    // As a real provider would, it writes until the limit that it is given.
    world.model.script(|prompt| Reply {
        usage: Some((0, prompt.body["max_tokens"].as_u64().unwrap())),
        ..Reply::says("ok").held()
    });
    let tool = Tool::new(&world, "anthropic", 30.0).await;
    let calls = tokio::spawn(join_all(
        (0..50).map(|_| tool.call(MESSAGES, json!({"max_tokens": 350_000}))),
    ));
    world.model.until_asked(5).await;
    world.model.release();

    let answers: Vec<_> = calls.await.unwrap().into_iter().map(Result::unwrap).collect();
    assert!((29.9..=30.0).contains(&spent(&world).await));
    assert_eq!(
        answers.iter().filter(|answer| answer.status() == 200).count(),
        world.model.prompts().len()
    );
    let refused = answers.into_iter().find(|answer| answer.status() == 402).unwrap();
    assert_eq!(refused.headers()["x-should-retry"], "false");
    let error: Value = refused.json().await.unwrap();
    assert_has(
        error["error"]["message"].as_str().unwrap(),
        &["monthly budget of $30.00", "nodgate budget set 1 --usd"],
    );
    assert_eq!(error["type"], "error");
}

#[tokio::test]
async fn a_small_budget_can_be_spent_almost_to_the_end() {
    let world = World::new().await;
    world.model.script(|_| Reply { usage: Some((250, 17)), ..Reply::says("ok") });
    let tool = Tool::new(&world, "anthropic", 0.1).await;
    while tool.call(MESSAGES, json!({"max_tokens": 32_000})).await.unwrap().status() == 200 {}
    let spent = spent(&world).await;
    assert!((0.095..=0.1).contains(&spent), "{spent}");
}

#[tokio::test]
async fn what_is_refused_costs_nothing_and_says_why() {
    let world = World::new().await;
    let tool = Tool::new(&world, "anthropic", 1.0).await;
    for (path, fields, status, expected) in [
        (MESSAGES, json!({"model": "mystery"}), 400, "nodgate price set mystery"),
        (MESSAGES, json!({"tools": [{"type": "web_search_20250305"}]}), 400, "cannot be bounded"),
        (MESSAGES, json!({"max_tokens": "many"}), 400, "cannot be read"),
        (CHAT, json!({}), 400, "/v1/messages"),
        ("/v1/messages/batches", json!({}), 404, "serves only"),
    ] {
        let answer = tool.call(path, fields).await.unwrap();
        assert_eq!(answer.status(), status);
        assert_has(&answer.text().await.unwrap(), &[expected]);
    }
    assert_eq!(world.model.prompts().len(), 0);

    world.model.script(|_| Reply {
        status: Some(429),
        ..Reply::says(&format!("slow down, {}", model::KEY))
    });
    let answer = tool.call(MESSAGES, json!({"stream": true})).await.unwrap();
    assert_eq!(
        (answer.status().as_u16(), answer.headers()["retry-after"].to_str().unwrap()),
        (429, "90")
    );
    assert_has(&answer.text().await.unwrap(), &["slow down, [key]"]);
    assert_eq!(world.json("usage").await["rows"], json!([]));

    world.run("key revoke 1").await;
    assert_eq!(tool.call(MESSAGES, json!({})).await.unwrap().status(), 401);
}

#[tokio::test]
async fn a_stream_is_charged_whoever_hangs_up() {
    let world = World::new().await;
    let tool = Tool::new(&world, "anthropic", 1.0).await;
    world.model.script(|prompt| Reply { cut: prompt.has("cut me"), ..Reply::says("ok").held() });
    let mut abandoned = tool.call(MESSAGES, json!({"stream": true})).await.unwrap();
    let mut cut = tool.call(MESSAGES, json!({"stream": true, "system": "cut me"})).await.unwrap();
    // The first event arrives while the provider is still holding back the rest.
    assert!(abandoned.chunk().await.unwrap().is_some() && cut.chunk().await.unwrap().is_some());
    drop(abandoned);
    world.model.release();
    assert!(cut.text().await.is_err());

    until("both charges", async || {
        world.json("usage").await["rows"].as_array().unwrap().len() == 2
    })
    .await;
    let rows = &world.json("usage").await["rows"];
    assert_eq!(
        (&rows[0]["precision"], &rows[1]["cost_usd"]),
        (&json!("estimated"), &json!(USUAL_COST))
    );
    assert!(rows[0]["cost_usd"].as_f64().unwrap() > 0.003);
}

#[tokio::test]
async fn a_local_server_gets_one_request_at_a_time() {
    let world = World::new().await;
    world.run(&format!("resource add local --endpoint {} --flavor openai --secret-ref env:ANTHROPIC_API_KEY --max-concurrency 1", world.model.url)).await;
    world.model.script(|prompt| Reply { held: prompt.has("first"), ..Reply::says("ok") });
    let (local, other) =
        (Tool::new(&world, "local", 1.0).await, Tool::new(&world, "anthropic", 1.0).await);
    let first = tokio::spawn(local.call(CHAT, json!({"user": "first"})));
    world.model.until_asked(1).await;
    let second = tokio::spawn(local.call(CHAT, json!({"user": "second"})));
    for _ in 0..5 {
        other.call(MESSAGES, json!({})).await.unwrap();
    }
    assert!(world.model.prompts().iter().all(|prompt| !prompt.has("second")));
    world.model.release();
    for call in [first, second] {
        assert_eq!(call.await.unwrap().unwrap().status(), 200);
    }
}

#[tokio::test]
async fn a_job_that_loops_stops_at_its_cap_and_goes_on_when_raised() {
    // It pays no heed to refusals.
    let script = r#"test -e work && exit; echo 1 > work; while :; do
        curl -s $ANTHROPIC_BASE_URL/v1/messages -H "x-api-key: $ANTHROPIC_API_KEY" -d '{"model": "claude-sonnet-4-5", "max_tokens": 500}'; done"#;
    let world = World::with_engineer(script).await;
    world.run("project set shop --job-budget-usd 0.05").await;
    let (ana, root) = (world.user("ana", "operator").await, world.user("root", "admin").await);
    ana.says("/dispatch Loop");
    let card = ana.gets_button("Raise budget").await;
    assert_has(&card.text, &["total budget of $0.05"]);
    assert!((0.04..=0.05).contains(&spent(&world).await));

    assert_has(&ana.presses(&card, "Raise budget").await, &["needs the admin role"]);
    root.asks("/raise 1", "higher budget").await;
    assert_eq!(world.expect(1, "waiting").await["budget_usd"], 0.1);
    assert_eq!(world.git("show nodgate/1:work"), "1");
}

#[tokio::test]
async fn planning_is_charged_and_stops_at_the_budget() {
    let world = World::new().await;
    let ana = world.user("ana", "operator").await;
    ana.asks("Hello", "ok").await;
    assert_eq!(spent(&world).await, USUAL_COST);
    world.run("grant add anthropic project:shop --budget-usd 0.005").await;
    ana.asks("Hello again", "leaves too little").await;
    assert_eq!(world.model.prompts().len(), 1);
}
