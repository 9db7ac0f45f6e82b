//! `make bench`: figures that the documentation quotes. Times are printed, never asserted.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::money::{MESSAGES, Tool};
use crate::support::chat::Kind;
use crate::support::{Reply, World, http, processes_with, until};

const PLATFORMS: [Kind; 4] = [Kind::Telegram, Kind::Slack, Kind::Mattermost, Kind::Discord];
const PEOPLE: usize = 200;
/// One person speaks and one presses at each beat, so that everyone speaks every ten seconds.
const BEAT: Duration = Duration::from_millis(50);

#[tokio::test(flavor = "multi_thread")]
#[ignore = "a measurement"]
async fn presses_among_200_conversations() {
    let world = World::on(&PLATFORMS).await;
    world.agents("true").await;
    world.model.script(|_| Reply::says("Here is a short answer."));
    println!("idle, on four platforms: {:.1} MB", world.resident_kb() / 1024.0);

    let mut people = Vec::new();
    for number in 0..PEOPLE {
        let chat = &world.chats[number % PLATFORMS.len()];
        people.push(world.user_on(chat, &format!("p{number}"), "operator").await);
    }
    world.template("ask", "{name: work}, {name: ask, gate: human-approve}").await;
    for _ in &people {
        world.dispatch("Work --template ask", "waiting").await;
    }
    let cards = people.iter().zip(1..).map(|(person, job)| {
        person.says(&format!("/job {job}"));
        person.gets_button("Approve")
    });
    let cards = join_all(cards).await;

    let (mut beat, mut presses) = (tokio::time::interval(BEAT), Vec::new());
    for number in 0..2 * PEOPLE {
        beat.tick().await;
        people[(number + 1) % PEOPLE].says("What does this project do?");
        // The first round only gets every conversation going.
        if let Some(number) = number.checked_sub(PEOPLE) {
            let (start, answer) =
                (Instant::now(), people[number].presses(&cards[number], "Approve"));
            presses.push(tokio::spawn(async move { (answer.await, start.elapsed()).1 }));
        }
    }
    let mut times: Vec<_> = join_all(presses).await.into_iter().map(Result::unwrap).collect();
    times.sort();
    let (median, p99) = (times[PEOPLE / 2], times[PEOPLE * 99 / 100 - 1]);
    println!("a press: p50 {median:.1?}, p99 {p99:.1?}, worst {:.1?}", times[PEOPLE - 1]);
    println!("under load: {:.1} MB", world.resident_kb() / 1024.0);
    world.expect(PEOPLE as u32, "done").await;
}

#[tokio::test]
#[ignore = "a measurement"]
async fn status_and_dispatch_among_100_000_past_jobs() {
    let world = World::with_engineer("true").await;
    world.template("t", "{name: work}").await;
    world.dispatch("Work --template t", "done").await;
    let ana = world.user("ana", "operator").await;
    for past in [0, 100_000] {
        let database = world.database().await;
        let copies = "WITH RECURSIVE n(i) AS (SELECT 1 WHERE ?1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1)
            INSERT INTO jobs (handle, project, title, requester, agent, branch, cap, status, template, progress, facts, created_at, updated_at)
            SELECT i, project, title, requester, agent, branch, cap, status, template, progress, facts, created_at, updated_at FROM n, jobs WHERE id = 1;
            INSERT INTO runs (job_id, stage, agent, status, brief, started_at, commit_id)
            SELECT jobs.id, stage, runs.agent, runs.status, brief, started_at, commit_id FROM jobs, runs WHERE ?1 AND runs.id = 1";
        sqlx::query(copies).bind(past).execute(&database).await.unwrap();
        database.close().await;
        let status = median(async || drop(ana.asks("/status", "").await)).await;
        let job = async || drop(world.run("dispatch shop Work --template t --wait").await);
        println!("{past} past jobs: /status {status:.1?}, a job {:.1?}", median(job).await);
    }
}

#[tokio::test]
#[ignore = "a measurement"]
async fn a_cancel() {
    let marker = format!("8{}", std::process::id());
    let world = World::with_engineer(&format!("trap '' TERM; sleep {marker}")).await;
    let running = || processes_with(&format!("sleep\0{marker}\0"));
    world.run("dispatch shop Work").await;
    until("the agent", async || running() == 1).await;
    let start = Instant::now();
    world.run("cancel 1").await;
    until("its end", async || running() == 0).await;
    println!("a cancel: {:.1?}", start.elapsed());
}

async fn median(what: impl AsyncFn()) -> Duration {
    // Slowly enough that the platform's rate limit has no say.
    let (mut beat, mut times) = (tokio::time::interval(Duration::from_millis(1100)), Vec::new());
    for _ in 0..15 {
        beat.tick().await;
        let start = Instant::now();
        what().await;
        times.push(start.elapsed());
    }
    times.sort();
    times[times.len() / 2]
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "a measurement"]
async fn plans_in_20_projects_against_a_burst_in_one() {
    let world = World::with_engineer("echo 1 >job-$(head -1 | tr -dc 0-9)").await;
    world.template("keep", "{name: work}").await;
    world.template("merge", "{name: work}, {name: merge, deliver: merge}").await;
    let token = world.secret("user token owner", "token").await;
    let (http, database) = (http(), world.database().await);
    let post = async |path: String, body: Value| {
        let request = http.post(world.url("admin", &format!("/api/{path}"))).bearer_auth(&token);
        request
            .json(&body)
            .send()
            .await
            .unwrap()
            .error_for_status()
            .unwrap()
            .json::<Value>()
            .await
            .unwrap()
    };
    let rate = async |start: Instant| {
        let open = "SELECT count(*) FROM jobs WHERE status IN ('queued', 'running', 'blocked')";
        until("the jobs", async || {
            sqlx::query_scalar::<_, i64>(open).fetch_one(&database).await.unwrap() == 0
        })
        .await;
        200.0 / start.elapsed().as_secs_f64()
    };
    for project in 0..20 {
        world.git(&format!("clone --quiet . ../p{project}"));
        world.run(&format!("project add p{project} ../p{project} --remote ''")).await;
        world.run(&format!("grant add anthropic project:p{project}")).await;
        world
            .run(&format!("dispatch p{project} First --agent engineer --template keep --wait"))
            .await;
    }
    for template in ["keep", "merge"] {
        let start = Instant::now();
        for _ in 0..200 {
            post("jobs".into(), json!({"project": "shop", "text": "Work", "template": template}))
                .await;
        }
        let (burst, start) = (rate(start).await, Instant::now());
        let tasks = vec![
            json!({"title": "Work", "brief": "Work", "workflow": template, "agent": "engineer"});
            10
        ];
        for project in 0..20 {
            let plan =
                post("plans".into(), json!({"project": format!("p{project}"), "tasks": tasks}))
                    .await;
            post(format!("plans/{}/run", plan["id"]), json!({})).await;
        }
        println!(
            "200 jobs that {template}: {burst:.1} a second in one project, {:.1} as 20 plans",
            rate(start).await
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "a measurement"]
async fn from_a_press_to_the_branch() {
    let world = World::with_engineer("echo 1 >>answer").await;
    let (ana, mut times) = (world.user("ana", "operator").await, Vec::new());
    for job in 1..=15 {
        ana.says("/dispatch Work");
        let card = ana
            .finds("an approval", |card| {
                card.text.starts_with(&format!("#{job} ")) && card.button("Approve").is_some()
            })
            .await;
        let branch = || world.read("shop/.git/refs/heads/main");
        let (before, start) = (branch(), Instant::now());
        let answered = ana.presses(&card, "Approve");
        while branch() == before {
            tokio::time::sleep(Duration::from_micros(200)).await;
        }
        times.push(start.elapsed());
        answered.await;
    }
    times.sort();
    println!("from a press to the branch: p50 {:.1?}, worst {:.1?}", times[7], times[14]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "a measurement"]
async fn a_thousand_open_streams() {
    let world = World::new().await;
    world.model.script(|_| Reply::says("ok").held());
    let (tool, mut streams) = (Tool::new(&world, "anthropic", 1e5).await, Vec::new());
    let call = || tool.call(MESSAGES, json!({"stream": true, "system": "x".repeat(400_000)}));
    println!("no open stream: {:.1} MB", world.resident_kb() / 1024.0);
    for _ in 0..100 {
        streams.extend(join_all((0..10).map(|_| call())).await.into_iter().map(Result::unwrap));
    }
    println!("1,000 open streams of 400 KB requests: {:.1} MB", world.resident_kb() / 1024.0);
    world.model.release();
    for stream in streams {
        assert!(stream.text().await.unwrap().contains("message_stop"));
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "a measurement"]
async fn calls_and_reports_with_a_million_ledger_rows() {
    let mut world = World::new().await;
    for rows in [0, 1_000_000] {
        let database = world.database().await;
        let fill = "WITH RECURSIVE n(i) AS (SELECT 1 WHERE ?1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1)
            INSERT INTO ledger SELECT NULL, unixepoch() * 1000 - i * 30000, 'anthropic', 'm', 'shop', i / 100, i / 30, 'lite', 'owner', 1000, 100, 0, 0, 4500000, 9000000, 'metered' FROM n";
        sqlx::query(fill).bind(rows).execute(&database).await.unwrap();
        database.close().await;
        // The first charge after a start adds them to the daily sums.
        world.crash_and_restart().await;
        let (tool, mut times) = (Tool::new(&world, "anthropic", 1e5).await, Vec::new());
        for _ in 0..2000 {
            let start = Instant::now();
            tool.call(MESSAGES, json!({})).await.unwrap().bytes().await.unwrap();
            times.push(start.elapsed());
        }
        times.sort();
        let report = median(async || drop(world.run("usage --by day,agent").await)).await;
        println!("{rows} ledger rows: a call {:.2?}, `usage` {report:.1?}", times[1000]);
    }
}
