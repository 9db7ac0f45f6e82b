//! A conversation's scope, its responder, its length, and handing it to a job.

use serde_json::json;

use crate::support::{Reply, World, assert_has};

#[tokio::test]
async fn a_long_conversation_keeps_its_gist_and_its_bounds_across_a_restart() {
    let mut world = World::with_engineer("cat >brief; cp /attachments/* spec").await;
    world.model.script(|prompt| match prompt.has("You keep the minutes") {
        true if prompt.has("Use SQLite") || prompt.has("They chose SQLite") => {
            Reply::says("They chose SQLite.")
        }
        true => Reply::says("Nothing."),
        false => Reply::says(&format!("Noted {}", prompt.last().matches('.').count())),
    });
    let ana = world.user("ana", "operator").await;
    ana.asks("/handoff", "Nothing has been discussed").await;
    ana.attaches("Use SQLite", &[("spec.txt", b"the spec")]);
    ana.hears("Noted").await;
    for round in 1..=14 {
        ana.asks(
            &format!("{} {}", "word ".repeat(2400), ".".repeat(round)),
            &format!("Noted {round}"),
        )
        .await;
        if round == 7 {
            world.crash_and_restart().await;
        }
    }
    let prompts = world.model.prompts();
    let last = prompts.last().unwrap();
    assert!(last.has("They chose SQLite.") && !last.has("Use SQLite"));
    assert!(prompts.iter().all(|prompt| prompt.body.to_string().len() < 80_000));
    assert!(prompts.iter().filter(|prompt| prompt.body.get("tools").is_none()).count() >= 2);

    ana.asks("/handoff Store the orders", "#1 Store the orders").await;
    world.expect(1, "waiting").await;
    world.approve(1, "done").await;
    assert_has(&world.read("shop/brief"), &["ana: Use SQLite", "planner: Noted 14"]);
    assert_eq!(world.read("shop/spec"), "the spec");
    assert!(!world.git("log -1 main").contains("SQLite"), "the chat is in the commit");

    ana.asks("/new", "new conversation").await;
    ana.asks("Hello.", "Noted 1").await;
    assert!(!world.model.prompts().last().unwrap().has("SQLite"));
}

#[tokio::test]
async fn a_scope_shows_only_what_its_chat_may_see() {
    let world = World::new().await;
    let (ana, ben) = (world.user("ana", "operator").await, world.user("ben", "operator").await);
    for line in [
        "team add core",
        "team join core ana",
        "project add vault . --team core --description Hush",
        "role-assign vault lite planner",
        "grant add anthropic team:core",
    ] {
        world.run(line).await;
    }
    let told = async |person: &crate::support::Person, text: &str| {
        person.asks(text, "ok").await;
        world.model.prompts().pop().unwrap()
    };
    ana.asks("/scope Global", "all projects").await;
    let prompt = told(&ana, "What is on?").await;
    assert!(prompt.has("Hush") && prompt.has("Sells shoes") && !prompt.offers("propose_plan"));
    ana.asks("/use shop", "now about shop").await;
    assert!(!told(&ana, "And here?").await.has("What is on?"));

    ben.asks("/scope team core", "no project that you can discuss").await;
    let (group, outsider) = (ana.in_group(-5, None), ben.in_group(-5, None));
    group.asks("/scope global", "all projects").await;
    assert!(!told(&group, "@nod_bot What is on?").await.has("Hush"));
    group.asks("/scope team core", "the team core").await;
    let prompt = told(&group, "@nod_bot And now?").await;
    assert!(prompt.has("Hush") && !prompt.has("Sells shoes"));
    outsider.asks("@nod_bot Tell me too", "no project that you can discuss").await;
}

#[tokio::test]
async fn a_model_or_an_agent_can_answer_in_the_planners_place() {
    let world = World::new().await;
    world.agent("oracle", "echo The oracle has spoken").await;
    let ana = world.user("ana", "operator").await;
    world.model.script(|prompt| match prompt.last() {
        last if last.contains("no agent") || last.contains("oracle") => Reply::calls(
            "propose_plan",
            json!({"tasks": [{"title": "A", "brief": "a", "agent": "Oracle"}]}),
        ),
        _ => Reply::calls(
            "propose_plan",
            json!({"tasks": [{"title": "A", "brief": "a", "agent": "oracel"}]}),
        ),
    });
    ana.asks("/responder Anthropic claude-haiku-4-5", "anthropic claude-haiku-4-5").await;
    ana.asks("Plan it", "(agent oracle)").await;
    assert!(world.model.prompts().iter().all(|prompt| prompt.body["model"] == "claude-haiku-4-5"));
    assert_has(&world.run("usage").await, &["shop", "claude-haiku-4-5"]);

    ana.asks("/responder orcle", "oracle").await;
    ana.asks("/responder oracle", "come from oracle").await;
    ana.asks("Well?", "The oracle has spoken").await;
    ana.asks("/responder default", "planner").await;
}
