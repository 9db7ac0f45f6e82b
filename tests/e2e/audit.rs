//! What a reviewer checks: the audit log, its checkpoints, retention and the HIPAA profile.

use serde_json::{Value, json};

use crate::sign_in::use_tls;
use crate::support::{World, assert_has, http, until, within};

#[tokio::test]
async fn the_log_is_searched_paged_and_exported() {
    let world = World::with_engineer("echo 1 > answer").await;
    world.user("ana", "operator").await.asks("/dispatch Set it", "#1").await;
    world.expect_new(1, "waiting").await;
    world.approve(1, "done").await;
    let found = async |filter: &str| {
        world.json(&format!("audit {filter} --limit 1000")).await.as_array().unwrap().clone()
    };

    let by_ana = found("--actor ANA --action job --project Shop").await;
    assert_eq!(
        json!([by_ana.len(), by_ana[0]["action"], by_ana[0]["via"]]),
        json!([1, "job.dispatch", "telegram"])
    );
    let all = found("").await;
    let (first_day, last_day) =
        (&all.last().unwrap()["at"].as_str().unwrap()[..10], &all[0]["at"].as_str().unwrap()[..10]);
    assert_eq!(found(&format!("--from {first_day} --to {last_day}")).await, all);
    assert_eq!(found(&format!("--before {}", all[4]["seq"])).await, all[5..]);
    for nothing in ["--to 2020-01-01", "--action jo", "job.dispatch nonsense"] {
        assert_eq!(found(nothing).await, [Value::Null; 0], "{nothing}");
    }
    assert_has(&world.refused("audit --from 1/2/27").await, &["1/2/27"]);

    assert_has(&world.refused("audit --from 2027-02-01 --to 2027-01-01").await, &["Swap them"]);
    assert_has(&world.refused("audit --project shop export").await, &["after `export`"]);
    assert_has(&world.run("audit --limit 1 verify").await, &["intact"]);

    let lines = world.run("audit export").await;
    let exported: Vec<Value> =
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((&exported[0]["action"], &exported[1..]), (&json!("audit.export"), &all[..]));
    let sheet = world.run("audit export --csv --actor ana --action job").await;
    assert_eq!(sheet.lines().count(), 2, "{sheet}");
    assert_has(&sheet, &["seq,at,actor", "ana,telegram,job.dispatch"]);
}

#[tokio::test]
async fn a_checkpoint_from_chat_catches_whoever_holds_the_key_too() {
    let mut world = World::new().await;
    world.user("vic", "viewer").await.asks("/checkpoints", "needs the admin role").await;
    let ana = world.user("ana", "admin").await;
    world.stop().await;
    let (data, copy) = (world.path(".local/share/nodgate"), world.path("earlier"));
    assert!(world.program("cp").arg("-a").args([&data, &copy]).status().await.unwrap().success());
    world.start().await;
    let posted = ana.asks("/checkpoints on", "checkpoint:").await.text;
    let verify = format!(
        "audit verify --checkpoint {}",
        shlex::try_quote(&format!("“{posted}”\r\n")).unwrap()
    );
    assert_has(&world.run(&verify).await, &["intact"]);
    assert_has(
        &world.refused("audit verify --checkpoint checkpoint:12:abc").await,
        &["no whole checkpoint"],
    );

    world.run("team add web").await;
    sqlx::query("UPDATE chats SET checkpoint_at = 0 WHERE checkpoint_at IS NOT NULL")
        .execute(&world.database().await)
        .await
        .unwrap();
    world.crash_and_restart().await;
    until("the next day's", async || {
        ana.heard().iter().any(|next| next.text.contains("checkpoint:") && next.text != posted)
    })
    .await;

    world.stop().await;
    std::fs::remove_dir_all(&data).and_then(|()| std::fs::rename(&copy, &data)).unwrap();
    assert_has(&world.run("audit verify").await, &["intact"]);
    assert_has(&world.refused(&verify).await, &["was posted but is gone"]);
}

#[tokio::test]
async fn retention_deletes_the_transcripts_of_ended_jobs_only() {
    let mut world = World::with_engineer("echo 1 > answer; echo Private words").await;
    world.dispatch("one", "waiting").await;
    world.dispatch("two", "waiting").await;
    world.approve(1, "done").await;
    sqlx::query("UPDATE jobs SET updated_at = updated_at - 31 * 86400000")
        .execute(&world.database().await)
        .await
        .unwrap();
    world.configure("retention.transcripts_days = 30").await;
    let is_kept =
        async |job| world.runs_by(job, "engineer").await[0].to_string().contains("Private words");
    until("the deletion", async || !is_kept(1).await).await;
    assert!(is_kept(2).await);
    assert_has(&world.run("audit --action retention").await, &["transcripts"]);
}

#[tokio::test]
async fn the_hipaa_profile_fails_until_each_safeguard_is_there() {
    let mut world = World::new().await;
    let (status, said, _) = world.attempt("doctor --profile HIPAA").await;
    assert_eq!(status, 1);
    assert_has(&said, &["tls_cert", "[sign_in.oidc]", "by invitation", "no certification"]);

    let settings = format!(
        "{}\nsign_in = {{ sign_up = 'closed', proxy.secret = 'env:HUSH' }}",
        use_tls(&world).1
    );
    world.configure(&settings).await;
    assert_has(&world.attempt("doctor --profile hipaa").await.1, &["HUSH"]);
    world.home.env.push(("HUSH", "hush".into()));
    assert_has(&world.run("doctor --profile hipaa").await, &["no certification"]);
    world.run("resource add far --endpoint https://203.0.113.7 --flavor openai").await;
    assert_has(&world.attempt("doctor --profile hipaa").await.1, &["the resource far"]);
}

#[tokio::test]
async fn a_program_dispatches_once_and_follows_only_its_own_projects() {
    let world = World::with_engineer("echo 1 > answer").await;
    for line in [
        "user add ana --role operator",
        "user add out --role operator",
        "team add web",
        "team join web ana",
        "project set shop --team web",
    ] {
        world.run(line).await;
    }
    let (ana, out) = (
        world.secret("user token ana", "token").await,
        world.secret("user token out", "token").await,
    );
    let follow = |token| http().get(world.url("admin", "/api/events")).bearer_auth(token).send();
    let (mut seen, unseen) = (follow(&ana).await.unwrap(), follow(&out).await.unwrap());
    let dispatch = async |text: &str| {
        let request = http()
            .post(world.url("admin", "/api/jobs"))
            .bearer_auth(&ana)
            .header("Idempotency-Key", "k");
        request
            .json(&json!({"project": "shop", "text": text}))
            .send()
            .await
            .unwrap()
            .json::<Value>()
            .await
            .unwrap()
    };
    let (first, again) = tokio::join!(dispatch("x"), dispatch("x"));
    assert_eq!([&first["id"], &again["id"]], [1, 1]);
    assert_eq!(dispatch("y").await["error"]["code"], "dispatch-key-reused");

    let mut heard = String::new();
    while !heard.contains("job.dispatch") {
        heard += str::from_utf8(&within(|| heard.clone(), seen.chunk()).await.unwrap().unwrap())
            .unwrap();
    }
    world.run("user remove out").await;
    assert!(!within(|| "the stream to end".into(), unseen.text()).await.unwrap().contains("job"));
}
