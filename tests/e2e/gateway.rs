//! What the gateway lets through, how it prices it, and what it does when a provider is down.

use std::sync::Arc;

use axum::body::Body;
use axum::routing::{get, post};
use futures_util::{StreamExt, stream};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::money::{MESSAGES, Tool, spent};
use crate::support::model::KEY;
use crate::support::{Model, Reply, World, assert_has, listen_at, serve_on};

async fn resource(world: &World, name: &str, url: &str, options: &str) {
    world
        .run(&format!(
            "resource add {name} --endpoint {url} --secret-ref env:ANTHROPIC_API_KEY {options}"
        ))
        .await;
}

async fn server(router: axum::Router) -> String {
    let (listener, url) = listen_at("127.0.0.1").await;
    serve_on(listener, router);
    url
}

#[tokio::test]
async fn the_official_sdks_work_unchanged() {
    let world = World::new().await;
    world.run("price set m --input 3 --output 15").await;
    for (flavor, cost) in [("anthropic", 0.009), ("openai", 0.021), ("gemini", 0.012)] {
        resource(&world, flavor, &world.model.url, &format!("--flavor {flavor}")).await;
        world.run(&format!("grant add {flavor} project:shop")).await;
        world.run(&format!("grant add {flavor} user:owner --budget-usd 0")).await;
        let mut node = tokio::process::Command::new("node");
        node.env_clear().env("PATH", std::env::var("PATH").unwrap());
        node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools/sdks.mjs"))
            .args([flavor, &world.url("gateway", "")]);
        for scope in ["project:shop", "user:owner"] {
            node.arg(world.secret(&format!("key add {flavor} {scope}"), "key").await);
        }
        let ran = node.output().await.unwrap();
        assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
        let report = world.json("usage --by resource").await;
        let row = report["rows"]
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["resource"] == flavor)
            .unwrap();
        assert_eq!((&row["cost_usd"], &row["precision"]), (&json!(cost), &json!("metered")));
    }
}

#[tokio::test]
async fn every_kind_of_token_is_charged_at_its_own_published_rate() {
    let world = World::new().await;
    let echo = async |axum::Json(body): axum::Json<serde_json::Value>| {
        axum::Json(json!({"usage": body["metadata"]}))
    };
    resource(
        &world,
        "echo",
        &server(axum::Router::new().route(MESSAGES, post(echo))).await,
        "--flavor anthropic",
    )
    .await;
    let tool = Tool::new(&world, "echo", 100.0).await;
    let mut before = 0.0;
    // At $3, $15, $0.30, $3.75 and $6; past 200,000 tokens of prompt, at $6, $22.50, $0.60, $7.50 and $12.
    for (read, cost) in [
        (100_000, 0.003 + 0.03 + 0.03 + 0.01125 + 0.024),
        (200_000, 0.006 + 0.045 + 0.12 + 0.0225 + 0.048),
    ] {
        let usage = json!({"input_tokens": 1000, "output_tokens": 2000, "cache_read_input_tokens": read, "cache_creation_input_tokens": 7000, "cache_creation": {"ephemeral_1h_input_tokens": 4000}});
        tool.call(
            MESSAGES,
            json!({"model": "claude-sonnet-4-5", "system": "x".repeat(250_000), "metadata": usage}),
        )
        .await
        .unwrap();
        let now = spent(&world).await;
        assert!((now - before - cost).abs() < 1e-9, "{}", now - before);
        before = now;
    }
}

#[tokio::test]
async fn prices_are_refreshed_and_overridden_and_a_bad_table_changes_nothing() {
    let mut world = World::new().await;
    let table = json!([{"id": "acme", "name": "Acme", "api_pattern": "http://127\\.0\\.0\\.1", "models": [{"id": "new", "match": {"equals": "new"}, "prices": {"input_mtok": 1, "output_mtok": 10}}]}]);
    let url = server(
        axum::Router::new()
            .route("/good", get(async move || axum::Json(table)))
            .route("/empty", get(async || "[]"))
            .route("/page", get(async || "<html>")),
    )
    .await;
    assert_eq!(world.json(&format!("price refresh --from {url}/good")).await["models"], 1);
    for path in ["empty", "page", "missing"] {
        assert_has(
            &world.refused(&format!("price refresh --from {url}/{path}")).await,
            &["prices are unchanged"],
        );
    }
    world.crash_and_restart().await;
    let tool = Tool::new(&world, "anthropic", 1.0).await;
    assert_has(&world.refused("price set '*' --input 0 --output 0").await, &["--resource"]);
    for (line, total) in [
        ("price list", 0.002),
        ("price set '*' --input 0 --output 0 --resource anthropic", 0.002),
        ("price remove '*' --resource anthropic", 0.004),
    ] {
        world.run(line).await;
        assert_eq!(tool.call(MESSAGES, json!({"model": "new"})).await.unwrap().status(), 200);
        assert_eq!(spent(&world).await, total);
    }
}

#[tokio::test]
async fn a_resource_limits_models_and_allows_only_what_it_names() {
    let world = World::new().await;
    resource(
        &world,
        "r",
        &world.model.url,
        "--flavor anthropic --model 'M,claude-haiku-*' --allow web_search --allow /v1/files",
    )
    .await;
    let tool = Tool::new(&world, "r", 100.0).await;
    let tools = |kinds: &[&str]| json!({"tools": kinds.iter().map(|kind| json!({"type": kind})).collect::<Vec<_>>()});
    for (path, fields, status) in [
        (MESSAGES, json!({"model": "claude-sonnet-4-5"}), 403),
        (MESSAGES, json!({"model": "claude-haiku-4-5"}), 200),
        (MESSAGES, tools(&["web_search_20250305"]), 200),
        (MESSAGES, tools(&["web_search_20250305", "web_fetch_20250910"]), 400),
        ("/v1/files", json!({}), 200),
        ("/v1/messages/batches", json!({}), 404),
    ] {
        assert_eq!(
            tool.call(path, fields.clone()).await.unwrap().status(),
            status,
            "{path} {fields}"
        );
    }
    let report = world.json("usage --by ''").await;
    assert_eq!(
        [0, 1, 2].map(|row| report["rows"][row]["precision"].clone()),
        ["estimated", "metered", "unmetered"]
    );
}

#[tokio::test]
async fn a_resources_fallback_takes_a_call_in_an_outage_if_it_is_granted() {
    let (world, spare) = (World::new().await, Model::start(Some(KEY)).await);
    resource(&world, "spare", &spare.url, "--flavor anthropic").await;
    resource(
        &world,
        "main",
        &world.model.url,
        "--flavor anthropic --fallback Spare --fallback-model claude-haiku-4-5",
    )
    .await;
    world
        .model
        .script(|prompt| Reply::refuses(if prompt.has("wrong") { 400 } else { 529 }, "Overloaded"));
    let tool = Tool::new(&world, "main", 1.0).await;
    assert_eq!(tool.call(MESSAGES, json!({})).await.unwrap().status(), 529);

    world.run("grant add spare project:shop").await;
    assert_eq!(tool.call(MESSAGES, json!({"system": "wrong"})).await.unwrap().status(), 400);
    assert_has(
        &tool.call(MESSAGES, json!({"stream": true})).await.unwrap().text().await.unwrap(),
        &["message_stop"],
    );
    assert_eq!(
        spare.prompts().iter().map(|prompt| &prompt.body["model"]).collect::<Vec<_>>(),
        ["claude-haiku-4-5"]
    );
    let usage = world.json("usage").await;
    assert_eq!(
        (&usage["rows"][0]["resource"], &usage["total_usd"]),
        (&json!("spare"), &json!(0.0015))
    );
}

#[tokio::test]
async fn a_roles_backup_takes_over_in_an_outage() {
    let call = r#"curl -sf $ANTHROPIC_BASE_URL/v1/messages -H "x-api-key: $ANTHROPIC_API_KEY" -d '{"model": "claude-sonnet-4-5"}'"#;
    let world = World::with_engineer(call).await;
    world.model.script(|_| Reply::refuses(503, "Down"));
    assert_has(world.dispatch("Work", "blocked").await["reason"].as_str().unwrap(), &["503"]);
    for line in [
        "agent add spare --executor command -- sh -c 'echo 1 >answer'",
        "agent add reviewer --executor command -- echo VERDICT: PASS",
        "role-assign shop spare engineer --backup",
        "retry 1",
    ] {
        world.run(line).await;
    }
    world.expect(1, "waiting").await;
    assert_eq!(world.runs_by(1, "spare").await.len(), 1);
}

#[tokio::test]
async fn a_long_json_reply_is_passed_on_as_it_comes() {
    let (world, go_on) = (World::new().await, Arc::new(tokio::sync::Notify::new()));
    let waiting = go_on.clone();
    let answer = async move || {
        let rest = stream::once(async move {
            (waiting.notified().await, r#""usage": {"input_tokens": 1000, "output_tokens": 100}}"#)
                .1
        });
        Body::from_stream(
            stream::iter([r#"{"content": [], "#]).chain(rest).map(Ok::<_, std::io::Error>),
        )
    };
    resource(
        &world,
        "slow",
        &server(axum::Router::new().route(MESSAGES, post(answer))).await,
        "--flavor anthropic",
    )
    .await;
    let mut reply = Tool::new(&world, "slow", 1.0).await.call(MESSAGES, json!({})).await.unwrap();
    assert!(reply.chunk().await.unwrap().unwrap().starts_with(b"{\"content\""));
    go_on.notify_one();
    reply.text().await.unwrap();
    assert_eq!(spent(&world).await, 0.0045);
}

#[tokio::test]
async fn a_body_over_the_limit_is_refused_unread_and_a_client_that_leaves_gives_up_its_place() {
    let world = World::new().await;
    world.model.script(|prompt| Reply { held: prompt.has("first"), ..Reply::says("ok") });
    world.run("budget set installation --max-concurrency 1").await;
    let tool = Tool::new(&world, "anthropic", 1000.0).await;
    let open = async |length: usize, body: &str| {
        let mut stream =
            tokio::net::TcpStream::connect(world.url("gateway", "").trim_start_matches("http://"))
                .await
                .unwrap();
        let request = format!(
            "POST {MESSAGES} HTTP/1.1\r\nhost: x\r\nx-api-key: {}\r\ncontent-length: {length}\r\n\r\n{body}",
            tool.key
        );
        stream.write_all(request.as_bytes()).await.map(|()| stream).unwrap()
    };
    let mut status = [0; 12];
    open((32 << 20) + 1, "").await.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 413");

    let first = tokio::spawn(tool.call(MESSAGES, json!({"system": "first"})));
    world.model.until_asked(1).await;
    let body = r#"{"model": "m", "system": "leaves"}"#;
    let mut leaving = open(body.len(), body).await;
    leaving.shutdown().await.unwrap();
    assert_eq!(leaving.read(&mut status).await.unwrap(), 0);
    world.model.release();
    first.await.unwrap().unwrap();
    assert_eq!(
        tool.call(MESSAGES, json!({"system": "x".repeat(31 << 20)})).await.unwrap().status(),
        200
    );
    assert_eq!(world.model.prompts().len(), 2);
}
