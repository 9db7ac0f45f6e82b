//! Whole plans, and the lifecycle of their project.

use serde_json::{Value, json};

use crate::support::chat::Fault;
use crate::support::{Reply, World, assert_has, until};

/// Runs the line of its brief that starts with `$`. `wait` holds it until the model is released.
const OBEDIENT: &str = r#"brief=$(cat)
wait() { curl -s $ANTHROPIC_BASE_URL/v1/messages -H "x-api-key: $ANTHROPIC_API_KEY" -H content-type:application/json \
  -d '{"model": "claude-haiku-4-5", "max_tokens": 500, "messages": [{"role": "user", "content": "wait"}]}' >/dev/null; }
case $brief in
  *"These files conflict"*) sed -i '/^[<=>]/d' shared ;;
  *) eval "$(echo "$brief" | sed -n 's/^\$ //p')" ;;
esac"#;

fn task(title: &str, script: &str, after: &[usize]) -> Value {
    json!({"title": title, "brief": format!("$ {script}"), "after": after})
}

async fn world_with(stages: &str) -> World {
    let world = World::with_engineer(OBEDIENT).await;
    world.template("t", stages).await;
    world.run("project set shop --template t").await;
    world.model.script(|_| Reply::says("ok").held());
    world
}

async fn run_plan(world: &World, tasks: &[Value]) {
    let file = world.write("plan.json", &format!("\u{feff}{}\r\n", json!({"tasks": tasks})));
    let plan = world.json(&format!("plan add shop {file}")).await;
    world.run(&format!("plan run {}", plan["id"])).await;
}

async fn state(world: &World) -> Value {
    world.json("project list").await[0]["state"].clone()
}

#[tokio::test]
async fn ten_tasks_run_to_acceptance_from_chat_across_a_restart() {
    let mut world =
        world_with("{name: work, gate: tests-pass}, {name: merge, deliver: merge}").await;
    let tasks = [
        task("Top", "echo top >top", &[]),
        task("Left", "wait; cat top >left; echo left >shared", &[0]),
        task("Right", "wait; cat top >right; echo right >shared", &[0]),
        task("Bottom", "cat left right >bottom", &[1, 2]),
        task("Stops", "echo \"$brief\" | grep -q 'go[ ]on' || exit 1; echo on >stops", &[]),
        task("Held up", "cp stops held", &[4]),
        task("Seven", "echo 7 >seven", &[]),
        task("Eight", "cp seven eight", &[6]),
        task("Nine", "echo 9 >nine", &[]),
        task("Last", "cat bottom held eight nine >last", &[3, 5, 7, 8]),
    ];
    world.model.script(move |prompt| match prompt.offers("propose_plan") {
        true => Reply::calls("propose_plan", json!({"tasks": tasks})),
        false => Reply::says("ok").held(),
    });
    let ana = world.user("ana", "operator").await;
    let card = ana.asks("Build it all.", "Run these 10 tasks?").await;
    assert!(!card.text.contains("About $"), "{}", card.text);
    ana.asks("/status", "🟡 ready").await;
    ana.presses(&card, "Run plan").await;

    // Both sides of the diamond are at work at once.
    world.model.until_asked(3).await;
    world.crash_and_restart().await;
    world.model.until_asked(5).await;
    world.model.release();
    let progress = ana.sees_edit(&card, "7 of 10 done").await;
    assert_has(
        &progress.text,
        &[
            "🟢 running",
            "✅ #4 Bottom · Merged as",
            "⛔ #5 Stops · stopped",
            "▫️ #6 Held up · Starts after #5",
        ],
    );
    ana.hears("#5 has stopped").await;
    ana.asks("/retry 5 go on", "going again").await;

    let summary = ana.gets_button("Accept").await;
    assert_has(&summary.text, &["10 of 10 done", "✅ #10 Last"]);
    let job_cards = ana.heard().into_iter().filter(|message| message.text.contains("of $5.00"));
    assert_eq!(job_cards.count(), 1, "only the task that needed a person has a card");
    assert_eq!(world.read("shop/last"), "top\ntop\non\n7\n9\n");
    assert_has(&world.read("shop/shared"), &["left\n", "right\n"]);
    assert_eq!(world.git("rev-list --count main"), "11");
    let jobs = world.json("jobs").await;
    assert_eq!(
        jobs.as_array().unwrap().iter().map(|job| job["reworks"].as_u64().unwrap()).sum::<u64>(),
        1
    );

    ana.presses(&summary, "Accept").await;
    ana.sees_edit(&summary, "Accepted by ana").await;
    ana.asks("/status", "🟠 maintenance").await;
    assert_has(
        &world.run("audit project:shop").await,
        &["project.propose", "project.run", "project.settle"],
    );
    assert_has(&ana.asks("Again.", "Run these 10 tasks?").await.text, &["going by 10 past jobs"]);
}

#[tokio::test]
async fn a_plan_is_edited_by_command_and_only_its_last_revision_runs() {
    let world = world_with("{name: work}, {name: merge, deliver: merge}").await;
    world.agent("other", "echo other >by").await;
    world.template("keep", "{name: work}").await;
    let (ana, vic) = (world.user("ana", "operator").await, world.user("vic", "viewer").await);
    ana.asks("/task drop 1", "No plan is waiting").await;
    vic.asks("/task add Mine", "operator").await;
    for (typed, expected) in [
        ("add Copy\n$ cp by copy", "1. Copy"),
        ("add Extra", "2. Extra"),
        ("add Write", "3. Write"),
        ("1 after #2", "1. Copy (after 2)"),
        ("2 after 3", "2. Extra (after 3)"),
        ("3 after 1", "in a circle"),
        ("9 title x", "go from 1 to 3"),
        ("3 agent othr", "other"),
        ("3 workflow KEEP", "(workflow keep)"),
        ("Drop 2", "1. Copy (after 2)"),
    ] {
        ana.asks(&format!("/task {typed}"), expected).await;
    }
    let earlier = ana.asks("/plan", "Run these 2 tasks?").await;
    ana.asks("/task 2 agent “Other”", "2. Write (workflow keep) (agent other)").await;
    ana.is_refused(&earlier, "Run plan", "no longer applies").await;
    ana.asks("/run", "The plan is running").await;
    ana.hears("2 of 2 done").await;
    // The first task delivered only to its branch, and the second started from that.
    assert_eq!(world.read("shop/copy"), "other\n");
    assert_has(&world.run("plan list").await, &["settled", "Copy, Write"]);
    assert_has(&world.refused("plan edit 1 drop 1").await, &["no longer applies"]);
}

#[tokio::test]
async fn a_task_starts_from_its_dependencies_wherever_they_delivered() {
    let world = world_with("{name: work}").await;
    world.git("clone --quiet --bare . ../remote.git");
    world.run(&format!("project set shop --remote {}", world.path("remote.git").display())).await;
    world.template("merge", "{name: work}, {name: land, deliver: merge}").await;
    world.template("push", "{name: work}, {name: land, deliver: push}").await;
    let mut tasks = [
        task("A", "echo a >f", &[]),
        task("B", "echo b >f", &[0]),
        task("C", "echo c >g", &[0]),
        task("D", "cat f g >d", &[1, 2]),
        task("E", "cp d e", &[3]),
    ];
    (tasks[3]["workflow"], tasks[4]["workflow"]) = ("merge".into(), "push".into());
    run_plan(&world, &tasks).await;
    world.expect(5, "done").await;
    assert_eq!(world.git("-C ../remote.git show main:e"), "b\nc");

    let file = world.write("plan.yaml", "tasks: [{title: a, brief: a, depends_on: [0]}]");
    assert_has(&world.refused(&format!("plan add shop {file}")).await, &["depends_on"]);
}

#[tokio::test]
async fn run_does_not_confirm_a_revision_whose_card_has_not_arrived() {
    let world = world_with("{name: work}").await;
    let ana = world.user("ana", "operator").await;
    ana.asks("/task add One", "Run this task?").await;
    world.chat.fail_next_send(ana.chat, Fault::RateLimit(2));
    ana.says("/status");
    ana.says("/task add Two");
    ana.asks("/run", "Read the card").await;
    assert_eq!(world.json("jobs").await, json!([]));
}

#[tokio::test]
async fn pause_lets_a_running_job_finish_and_starts_no_other() {
    let world = world_with("{name: work}, {name: merge, deliver: merge}").await;
    let ana = world.user("ana", "operator").await;
    ana.asks("/use shop", "now about shop").await;
    run_plan(
        &world,
        &[task("One", "wait; echo Found it.; echo 1 >one", &[]), task("Two", "cp one two", &[0])],
    )
    .await;
    world.model.until_asked(1).await;
    let card = ana.gets_button("Pause").await;
    ana.presses(&card, "Pause").await;
    ana.sees_edit(&card, "paused").await;
    assert_has(&world.refused("dispatch shop x").await, &["is paused", "resume"]);
    assert_has(&world.refused("project close shop").await, &["unfinished (2)"]);
    world.model.release();
    world.expect(1, "done").await;
    ana.sees_edit(&card, "paused · 1 of 2 done").await;
    assert_eq!(world.json("job 2").await["status"], "queued");

    ana.asks("/run", "running").await;
    ana.gets_button("Accept").await;
    assert_has(
        world.runs_by(2, "engineer").await[0]["brief"].as_str().unwrap(),
        &["builds on job 1", "Found it."],
    );
    world.dispatch("'$ true'", "done").await;
    ana.asks("/accept", "You accepted").await;
    ana.asks("/accept", "no summary").await;
    ana.asks("/close", "closed").await;
    ana.asks("/dispatch x", "is closed").await;
    ana.asks("/pause", "Its state is ⚫ closed").await;
    ana.asks("/reopen", "planning").await;
}

#[tokio::test]
async fn stop_cancels_what_would_run_and_leaves_what_waits_for_a_person() {
    let world =
        world_with("{name: work}, {name: merge, gate: human-approve, deliver: merge}").await;
    run_plan(
        &world,
        &[task("Asks", "echo 1 >one", &[]), task("Runs", "wait", &[]), task("Next", "true", &[1])],
    )
    .await;
    world.expect(1, "waiting").await;
    world.model.until_asked(1).await;
    world.run("project stop shop").await;
    let jobs = world.json("plan 1").await["jobs"].clone();
    assert_eq!(
        [0, 1, 2].map(|index| jobs[index]["status"].clone()),
        ["waiting", "cancelled", "cancelled"]
    );
    assert_eq!(state(&world).await, "running");
    world.approve(1, "done").await;
    assert_eq!(state(&world).await, "maintenance");
    assert_has(&world.run("inbox").await, &["1 of 3 done, 2 cancelled"]);
}

#[tokio::test]
async fn projects_take_turns_at_the_slots() {
    let mut world = world_with("{name: work}").await;
    world.configure("jobs.max_parallel = 1").await;
    world.run("project add other . --template t").await;
    world.run("grant add anthropic project:other").await;
    run_plan(&world, &[task("A", "wait", &[]), task("B", "true", &[]), task("C", "true", &[])])
        .await;
    world.model.until_asked(1).await;
    for _ in 0..2 {
        world.run("dispatch other Work --agent engineer").await;
    }
    world.model.release();
    world.expect(3, "done").await;
    let runs = world.json("runs").await;
    assert_eq!(
        runs.as_array().unwrap().iter().rev().map(|run| &run["job"]).collect::<Vec<_>>(),
        [1, 4, 2, 5, 3]
    );
}

#[tokio::test]
async fn delete_asks_first_and_leaves_the_repository_and_the_records() {
    let world =
        world_with("{name: work}, {name: merge, gate: human-approve, deliver: merge}").await;
    let ana = world.user("ana", "operator").await;
    ana.asks("/use shop", "now about shop").await;
    world.model.release();
    ana.attaches("Hello", &[("a.txt", b"private words")]);
    ana.hears("ok").await;
    run_plan(&world, &[task("One", "echo 1 >one", &[])]).await;
    world.expect(1, "waiting").await;
    assert_has(&world.refused("project delete shop --yes").await, &["unfinished (1)"]);
    world.approve(1, "done").await;
    assert_has(&world.refused("project delete shop").await, &["--yes"]);

    let before = world.git("for-each-ref");
    world.run("project delete SHOP --yes").await;
    assert_eq!((world.git("for-each-ref"), world.read("shop/one")), (before, "1\n".to_owned()));
    assert!(!world.path(".local/share/nodgate/mirrors/shop.git").exists());
    let left = ["jobs", "runs", "turns", "attachments", "cards", "budgets"];
    for table in left {
        let rows = sqlx::query(sqlx::AssertSqlSafe(format!("SELECT 1 FROM {table}")));
        assert_eq!(rows.fetch_all(&world.database().await).await.unwrap().len(), 0, "{table}");
    }
    assert_ne!(world.json("usage").await["total_usd"], 0.0);
    assert_has(&world.run("audit project.delete").await, &["project:shop"]);
    ana.asks("/status", "no project").await;
    world.run("project add shop . --template t").await;
    assert_eq!(world.json("dispatch shop x --agent engineer").await["id"], 2);
}

#[tokio::test]
async fn a_revert_needs_an_agent_only_for_a_conflict() {
    let world = World::with_engineer(OBEDIENT).await;
    for (job, script) in (1..).zip(["echo 1 >one", "echo a >shared", "echo b >shared"]) {
        world.dispatch(&format!("'$ {script}'"), "waiting").await;
        assert_has(&world.refused(&format!("revert {job}")).await, &["merged nothing"]);
        world.approve(job, "done").await;
    }
    world.run("revert '#1' --wait").await;
    assert_has(&world.refused("revert 1").await, &["#4 is already reverting"]);
    world.approve(4, "done").await;
    assert!(!world.path("shop/one").exists() && world.runs_by(4, "engineer").await.is_empty());
    assert_has(
        &world.git("log -1 main"),
        &["Revert \"$ echo 1 >one\"", &world.git("rev-parse main~3")],
    );

    world.run("revert 2").await;
    until("the agent", async || world.runs_by(5, "engineer").await.len() == 1).await;
    assert_has(
        world.runs_by(5, "engineer").await[0]["brief"].as_str().unwrap(),
        &["These files conflict", "shared"],
    );
}
