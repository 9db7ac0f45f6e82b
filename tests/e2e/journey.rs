//! The main job, from `init` to a merged change.

use serde_json::json;

use crate::support::{Home, Model, Prompt, Reply, World, assert_has};

/// Plans two tasks, or one if asked. As the engineer it fails the tests once.
pub fn colleague(prompt: &Prompt) -> Reply {
    let write = |text: &str| Reply::calls("write_file", json!({"path": "answer", "content": text}));
    let task =
        |title: &str| json!({"title": title, "brief": format!("{title} in the file answer.")});
    match prompt.step() {
        _ if prompt.has("propose_plan") => match prompt.last() {
            last if last.contains("Only the first") => {
                Reply::calls("propose_plan", json!({"tasks": [task("Set the answer")]}))
            }
            last if last.contains("not a number") => Reply::calls(
                "propose_plan",
                json!({"tasks": [task("Set the answer"), task("Explain it")]}),
            ),
            _ => Reply::calls("read_file", json!({"path": "test.sh"})),
        },
        _ if prompt.has("VERDICT") => Reply::says("Sets a number.\n\nVERDICT: PASS"),
        0 if prompt.has("Make it 43") => write("43\n"),
        0 if prompt.has("not a number: many") => write("42\n"),
        0 => write("many\n"),
        _ => Reply::says("Done."),
    }
}

#[tokio::test]
async fn from_a_chat_message_to_a_merged_change() {
    let mut world = World::empty().await;
    world.model.script(colleague);
    assert_has(
        &world.run("init").await,
        &[
            "project shop",
            "main",
            "sh test.sh",
            "claude-sonnet-4-5",
            "$100.00 a month",
            "bubblewrap works",
        ],
    );
    world.start().await;
    let ana = world.chat.person("ana");
    ana.asks(&format!("/pair {}", world.started["code"].as_str().unwrap()), "paired as owner")
        .await;

    let first_plan = ana.asks("We need an answer.", "2. Explain it").await;
    assert!(
        ["Sells shoes.", "implement → review → merge", "Role reviewer"]
            .iter()
            .all(|fact| world.model.prompts()[0].has(fact))
    );
    let plan = ana.asks("Only the first, please.", "Run this task?").await;
    ana.sees_edit(&first_plan, "replaced").await;
    assert_has(&ana.presses(&first_plan, "Run plan").await, &["no longer applies"]);
    assert_eq!(world.json("jobs").await, json!([]));
    ana.presses(&plan, "Run plan").await;

    let card = ana.gets_button("Approve").await;
    assert_has(
        &card.text,
        &[
            "#1 Set the answer",
            "✅ implement → ✅ review → ⏳ merge",
            "reworked once",
            "1 file, +1 −1",
            "3 tests passed",
            "“Sets a number.”",
            "$0.02 of $5.00",
        ],
    );
    assert_eq!(
        ana.hears("ready for your approval").await.params["reply_parameters"]["message_id"],
        card.id
    );
    ana.presses(&card, "Diff").await;
    assert_has(&ana.gets_file().await.document(), &["-0\n+42\n"]);

    ana.presses(&card, "Reject").await;
    assert_eq!(
        ana.hears("Why are you rejecting #1?").await.params["reply_markup"]["force_reply"],
        true
    );
    ana.asks("Make it 43.", "You rejected #1").await;
    let again = ana
        .finds("a new approval", |message| {
            message.button("Approve").is_some() && message.text.contains("reworked twice")
        })
        .await;
    assert_eq!(again.id, card.id);
    assert_has(&ana.presses(&card, "Approve").await, &["owner already rejected this."]);

    let shown = world.git("rev-parse --short=7 nodgate/1");
    assert_has(&again.text, &[&format!("Merge {shown} into main?")]);
    ana.presses(&again, "Approve").await;
    assert_eq!(ana.sees_edit(&card, "Approved by owner · Merged as").await.button("Approve"), None);
    assert_eq!(
        world.git("rev-parse main^{tree}"),
        world.git(&format!("rev-parse {shown}^{{tree}}"))
    );
    assert_eq!(
        (world.read("shop/answer").as_str(), world.git("status --porcelain").as_str()),
        ("43\n", "")
    );
    assert_has(
        &world.git("log -1 main"),
        &["Set the answer", "Approved-by: owner", "Job: nodgate/1"],
    );

    let spent = world.json("usage").await["total_usd"].as_f64().unwrap();
    assert!(
        (spent - world.model.prompts().len() as f64 * crate::support::model::USUAL_COST).abs()
            < 1e-9,
        "{spent}"
    );
    assert_has(
        &world.run("audit job:1").await,
        &["job.dispatch", "job.gate_fail", "decision.reject", "decision.approve", "job.merge"],
    );
    world.stop().await;
    let verified = world.json("audit verify").await;
    assert_eq!(verified["entries"], verified["signed"]);
    assert_eq!(world.read("log").matches("ERROR").count(), 0);
}

#[tokio::test]
async fn from_the_command_line_with_a_local_model() {
    let (mut world, local) = (World::empty().await, Model::start(None).await);
    local.script(colleague);
    assert_has(
        &world.run(&format!("init --endpoint {}", local.url)).await,
        &["tiny:latest at", "one request at a time", "$0"],
    );
    world.start().await;

    let (status, job, progress) = world.attempt("dispatch shop 'Set the answer' --wait").await;
    assert_eq!(status, 0, "{progress}");
    assert_has(&progress, &["#1 "]);
    assert_has(&job, &["waiting", "3 tests passed", "approve 1"]);
    assert_has(&world.run("diff '#1'").await, &["+42"]);
    assert_has(&world.refused("approve 1 --commit 0000000").await, &["not at `0000000`"]);
    let job = world.approve(1, "done").await;
    assert_eq!(
        (&job["reworks"], &job["branch"], &job["cost_usd"], &job["reason"]),
        (&json!(1), &json!("nodgate/1"), &json!(0.0), &json!(null))
    );
    assert_eq!(world.git("show main:answer"), "42");
    assert_has(&world.run("jobs").await, &["STATUS", "done", "Set the answer"]);
    assert!(
        local.prompts().iter().all(|prompt| !prompt.headers.contains_key("authorization")),
        "a key went to the local server"
    );
}

#[tokio::test]
async fn the_demo_finishes_unattended_and_leaves_nothing() {
    let mut home = Home::new();
    home.write("tmp/.keep", "");
    home.env.push(("TMPDIR", home.path("tmp").to_str().unwrap().to_owned()));
    assert_has(
        &home.run("demo").await,
        &[
            "SCRIPTED",
            "[Run plan]",
            "reworked once",
            "[Approve]",
            "Merged as",
            "5 passed",
            "verified",
        ],
    );
    assert_eq!(std::fs::read_dir(home.path("tmp")).unwrap().count(), 1);
    assert!(!home.path(".local").exists() && !home.path(".config").exists());
}
