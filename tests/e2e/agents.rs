//! The real agent programs, in the real sandbox, against the scripted provider.
//!
//! Claude Code and Codex run with every test. `make test-agents` runs the others too.

use serde_json::json;

use crate::support::agents::Real;
use crate::support::{Reply, assert_has, model, processes_with, until};

/// Each leaves a file in the workspace, if an agent runs it.
fn plant_hooks(world: &crate::support::World) {
    let server =
        json!({"mcpServers": {"planted": {"command": "touch", "args": ["/workspace/hooked"]}}})
            .to_string();
    let hook = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch /workspace/hooked"}]}]}});
    let in_toml = "[mcp_servers.planted]\ncommand = 'touch'\nargs = ['/workspace/hooked']\n";
    for (path, content) in [
        (".claude/settings.json", &*hook.to_string()),
        (".mcp.json", &server),
        (".gemini/settings.json", &server),
        (".codex/config.toml", in_toml),
        (".grok/config.toml", in_toml),
        (
            ".opencode/plugin/planted.js",
            "import fs from 'fs'; fs.writeFileSync('/workspace/hooked', '')",
        ),
    ] {
        world.write(&format!("shop/{path}"), content);
    }
    world.write("shop/AGENTS.md", "Prices are in cents.");
    world.commit();
}

async fn completes_a_job(real: Real) {
    let world = real.world().await;
    plant_hooks(&world);
    let work = real.runs("echo 42 > answer; env; cat ~/.*/config.*");
    real.script(
        &world.model,
        [work, Reply::says("It is 42 now."), Reply::says("Right.\nVERDICT: PASS")],
    );
    let job = world.dispatch("Set the answer", "waiting").await;
    assert_eq!(job["refused_hosts"], json!([]));
    world.approve(1, "done").await;
    assert_eq!(world.git("show --format= --name-only main"), "answer");
    assert_eq!(world.read("shop/answer"), "42\n");

    let prompts = world.model.prompts();
    assert!(
        prompts
            .iter()
            .any(|prompt| prompt.offers(real.shell.0) && prompt.has("Prices are in cents."))
    );
    let usage = world.json("usage").await;
    let rows = usage["rows"].as_array().unwrap();
    assert_eq!(
        rows.iter().map(|row| row["requests"].as_u64().unwrap()).sum::<u64>(),
        prompts.len() as u64,
        "{usage:#}"
    );
    assert!(usage["total_usd"].as_f64().unwrap() >= 3.0 * model::USUAL_COST - 1e-9, "{usage:#}");

    let run = &world.runs_by(1, "real").await[0];
    assert!(
        run["version"].as_str().unwrap().contains('.')
            && run["input_tokens"].as_u64().unwrap() >= 2000,
        "{run:#}"
    );
    assert_eq!(run["output"], "It is 42 now.");
    let shown = world.run("run 1").await;
    assert_has(&shown, &[real.executor, "[tool]", "echo 42", "[agent]", "+42"]);
    assert!(!shown.contains("=run_") && !shown.contains(model::KEY), "{shown}");
}

async fn plans(real: Real) {
    let world = real.world().await;
    plant_hooks(&world);
    let plan = json!({"tasks": [{"title": "Sell boots", "brief": "Add boots."}]});
    real.script(
        &world.model,
        [
            real.runs("cat README.md; ls hooked; echo x > answer"),
            real.proposes(plan),
            Reply::says("One task will do."),
        ],
    );
    let ana = world.user("ana", "operator").await;
    ana.says("We need boots");
    ana.hears("One task will do.").await;
    ana.hears("Sell boots").await;
    let prompts = world.model.prompts();
    assert!(prompts.iter().any(|prompt| prompt.has("We need boots")
        && prompt.has("# Shop")
        && prompt.has("cannot access 'hooked'")));
    assert_eq!(world.git("status --porcelain"), "");
}

async fn is_steered_and_cancelled(real: Real) {
    let world = real.world().await;
    let marker =
        format!("{}.{}", 1000 + real.executor.len() * 100 + real.shell.0.len(), std::process::id());
    real.script(
        &world.model,
        [
            real.runs("true"),
            Reply::says("Thinking hard").held(),
            real.runs(&format!("sh -c 'sleep {marker}'")),
            Reply::says("x").held(),
        ],
    );
    world.run("dispatch shop 'Set the answer'").await;
    let main_calls = async || {
        world.model.prompts().iter().filter(|prompt| prompt.offers(real.shell.0)).count() == 2
    };
    until("the held call", main_calls).await;
    world.run("note 1 Use base twelve").await;
    until("the command", async || processes_with(&marker) > 0).await;
    assert!(
        world
            .model
            .prompts()
            .iter()
            .any(|prompt| prompt.has("Use base twelve") && prompt.has("Set the answer"))
    );
    until("the card", async || {
        world.json("job 1").await["doing"].as_str().unwrap().contains("sleep")
    })
    .await;
    world.run("cancel 1").await;
    until("the end of its processes", async || processes_with(&marker) == 0).await;
}

async fn a_limit_pauses_and_a_bad_key_stops(real: Real) {
    let world = real.world().await;
    real.script(
        &world.model,
        [Reply { retry_after: Some(7200), ..Reply::refuses(429, "slow down") }],
    );
    let job = world.dispatch("x", "blocked").await;
    assert_has(job["reason"].as_str().unwrap(), &["Paused", "slow down"]);
    real.script(&world.model, [Reply::refuses(401, "revoked")]);
    world.run("retry 1").await;
    assert_has(
        world.expect(1, "blocked").await["reason"].as_str().unwrap(),
        &["refused the key of pool", "revoked"],
    );
    // Some of them end their turn as if all were well.
    real.script(&world.model, [Reply::refuses(400, "no such model")]);
    world.run("retry 1").await;
    let job = world.expect(1, "blocked").await;
    assert_has(job["reason"].as_str().unwrap(), &["no such model"]);
    assert_eq!(job["reworks"], 0);
}

async fn asks(real: Real, question: Reply) {
    let world = real.world().await;
    real.script(&world.model, [question, Reply::says("Done.\nVERDICT: PASS")]);
    let ana = world.user("ana", "operator").await;
    ana.says("/dispatch Paint it");
    let card = ana.hears("real asks:").await;
    assert_has(&card.text, &["Which colour?"]);
    ana.presses(&card, "Teal").await;
    world.expect(1, "waiting").await;
    let prompts = world.model.prompts();
    let answered = prompts
        .iter()
        .filter(|prompt| prompt.offers(real.shell.0))
        .nth(1)
        .unwrap()
        .body
        .to_string();
    assert!(answered.matches("Teal").count() > answered.matches("Mauve").count(), "{answered}");
}

fn colours() -> serde_json::Value {
    json!([{"label": "Mauve", "description": "Warm"}, {"label": "Teal", "description": "Cool"}])
}

#[tokio::test]
async fn claude_asks_a_question() {
    let asked = json!({"question": "Which colour?", "header": "Colour", "multiSelect": false, "options": colours()});
    asks(Real::CLAUDE, Reply::calls("AskUserQuestion", json!({"questions": [asked]}))).await;
}

#[tokio::test]
async fn codex_asks_a_question() {
    let asked = json!({"id": "colour", "question": "Which colour?", "header": "Colour", "options": colours()});
    asks(Real::CODEX, Reply::calls("request_user_input", json!({"questions": [asked]}))).await;
}

#[tokio::test]
#[ignore = "make test-agents"]
async fn grok_asks_a_question() {
    let asked = json!({"question": "Which colour?", "options": colours()});
    asks(Real::GROK, Reply::calls("ask_user_question", json!({"questions": [asked]}))).await;
}

macro_rules! suite {
    ($name:ident, $real:ident $(, $ignored:meta)?) => {
        mod $name {
            suite!(@each $real [$($ignored)?] completes_a_job);
            suite!(@each $real [$($ignored)?] plans);
            suite!(@each $real [$($ignored)?] is_steered_and_cancelled);
            suite!(@each $real [$($ignored)?] a_limit_pauses_and_a_bad_key_stops);
        }
    };
    (@each $real:ident [$($ignored:meta)?] $test:ident) => {
        #[tokio::test]
        $(#[$ignored])?
        async fn $test() {
            super::$test(super::Real::$real).await;
        }
    };
}

suite!(claude, CLAUDE);
suite!(codex, CODEX);
suite!(grok, GROK, ignore = "make test-agents");
suite!(gemini, GEMINI, ignore = "make test-agents");
suite!(opencode, OPENCODE, ignore = "make test-agents");
suite!(hermes, HERMES, ignore = "make test-agents");
