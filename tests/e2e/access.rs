//! Who may do what.

use serde_json::{Value, json};

use crate::support::{World, assert_has, http};

#[tokio::test]
async fn a_stranger_can_do_nothing_and_learns_nothing() {
    let world = World::with_engineer("echo 1 > answer").await;
    world.dispatch("'Secret plan'", "waiting").await;
    for typed in [
        "hello",
        "/help",
        "/status",
        "/jobs",
        "/job 1",
        "/use shop",
        "/dispatch x",
        "/approve 1",
        "/nonsense",
        "/start",
    ] {
        let reply = world.chat.person("eve").asks(typed, "").await;
        assert!(
            reply.text.starts_with("This account is not paired") && !reply.text.contains("shop"),
            "{reply:?}"
        );
    }
    assert_eq!(
        (world.model.prompts().len(), &world.json("job 1").await["status"]),
        (0, &json!("waiting"))
    );
}

#[tokio::test]
async fn a_pairing_code_works_once_however_it_is_typed() {
    let world = World::new().await;
    let code = world.started["code"].as_str().unwrap();
    world
        .chat
        .person("ana")
        .asks(
            &format!("/PAIR “{}”", code.to_lowercase().replace('-', " ").replace('0', "o")),
            "paired as owner",
        )
        .await;
    world.chat.person("eve").asks(&format!("/pair {code}"), "wrong, already used").await;
}

#[tokio::test]
async fn only_an_operator_on_the_team_can_press_approve() {
    let world = World::with_engineer("echo 1 > answer").await;
    let (ana, vic) = (world.user("ana", "operator").await, world.user("vic", "viewer").await);
    let (rem, out) = (world.user("rem", "operator").await, world.user("out", "operator").await);
    for line in [
        "team add web",
        "team join web ana",
        "team join web vic",
        "team join web rem",
        "project set shop --team web",
    ] {
        world.run(line).await;
    }
    rem.asks("/use shop", "now about shop").await;
    world.run("user remove rem").await;

    let group = |person: &crate::support::Person| person.in_group(-100, None);
    group(&ana).says("/dispatch Set it");
    let card = group(&ana).gets_button("Approve").await;
    let eve = world.chat.person("eve");
    for (person, expected) in [
        (&vic, "needs the operator role"),
        (&rem, "not paired"),
        (&eve, "not paired"),
        (&out, "not for you"),
    ] {
        for label in ["Approve", "Reject"] {
            assert_has(&group(person).presses(&card, label).await, &[expected]);
        }
    }
    out.asks("/job 1", "There is no job #1").await;
    assert!(!out.asks("/use shop", "There is no project").await.text.contains("Choose from"));
    vic.asks("Spend some money", "needs the operator role").await;
    assert_eq!(world.json("job 1").await["status"], "waiting");
    assert!(rem.heard().iter().all(|message| !message.text.contains("Set it")));
}

/// Walks every route that the API describes, so a new one cannot go unguarded.
#[tokio::test]
async fn every_route_wants_a_token_and_a_viewer_changes_nothing() {
    let world = World::with_engineer("echo 1 > answer").await;
    world
        .run(&format!(
            "plan add shop {}",
            world.write("plan.yaml", "tasks: [{title: a, brief: a}]")
        ))
        .await;
    world.dispatch("'Set it'", "waiting").await;
    for line in [
        "user add vic --role viewer",
        "user add ana --role operator",
        "team add shop",
        "key add anthropic project:shop",
    ] {
        world.run(line).await;
    }
    let token = world.secret("user token vic", "token").await;
    let before = world.json("audit --limit 1").await;
    let project = json!({"id": "x", "repo": world.path("shop")});
    let resource = json!({"id": "x", "endpoint": world.model.url, "flavor": "openai"});
    let mut bodies = json!({
    "/api/prompts": {"role": "x"},
        "/api/jobs/{id}/notes": {"text": "x"},
        "/api/jobs": {"project": "shop", "text": "x"},
        "/api/decisions/{id}": {"choice": "approve"},
        "/api/users": {"name": "x", "role": "admin"},
        "/api/users/{name}": {"role": "admin"},
        "/api/teams": {"id": "x"},
        "/api/setup": {"project": project, "resource": resource, "model": "m", "prices": [], "budget_usd": 1},
        "/api/projects": project,
        "/api/resources": resource,
        "/api/agents": {"id": "x", "executor": "command", "argv": ["true"]},
        "/api/roles": {"project": "shop", "agent": "lite", "role": "x"},
        "/api/templates": {"source": "{name: x, stages: [{name: x}]}"},
        "/api/prices": {"model": "x", "input": 0, "output": 0},
        "/api/grants": {"resource": "anthropic", "scope": "user:vic"},
        "/api/keys": {"resource": "anthropic", "scope": "project:shop"},
    });
    let for_admins = [
        "/api/components",
        "/api/prompts",
        "/api/users",
        "/api/teams",
        "/api/resources",
        "/api/agents",
        "/api/prices",
        "/api/keys",
        "/api/audit",
        "/api/audit/export",
    ];

    bodies["/api/plans"] = json!({"project": "shop", "tasks": []});
    bodies["/api/plans/{id}"] = json!({"drop": 1});
    bodies["/api/budgets"] = json!({"scope": "installation", "budget_usd": 1});
    bodies["/api/invitations"] = bodies["/api/users"].clone();
    let api: Value = http()
        .get(world.url("admin", "/api/openapi.json"))
        .send()
        .await
        .unwrap()
        .json()
        .await
        .unwrap();
    let paths = api["paths"].as_object().unwrap();
    assert!(paths.len() > 20);
    for reference in api.to_string().split(r##""$ref":"#"##).skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(api.pointer(pointer).is_some(), "the description lacks {pointer}");
    }
    for (path, methods) in paths {
        let filled = [
            ("{id}", "1"),
            ("{choice}", "approve"),
            ("{order}", "pause"),
            ("{name}", "ana"),
            ("{user}", "vic"),
            ("{team}", "shop"),
        ];
        let url = world.url(
            "admin",
            &filled
                .iter()
                .fold(path.replace("projects/{id}", "projects/shop"), |path, (name, value)| {
                    path.replace(name, value)
                }),
        );
        for method in methods.as_object().unwrap().keys() {
            let request = || {
                http()
                    .request(method.to_uppercase().parse().unwrap(), &url)
                    .json(bodies.get(path).unwrap_or(&json!({})))
            };
            assert_eq!(request().send().await.unwrap().status(), 401, "{method} {path}");
            let expected = match (method.as_str(), path.as_str()) {
                // An export is audited, and this test wants nothing written.
                ("get", "/api/usage.csv") => continue,
                ("delete", "/api/tokens/{id}") => 404,
                ("get", path) if !for_admins.contains(&path) => 200,
                _ => 403,
            };
            assert_eq!(
                request().bearer_auth(&token).send().await.unwrap().status(),
                expected,
                "{method} {path}"
            );
        }
    }
    assert_eq!(world.json("audit --limit 1").await, before);
}

#[tokio::test]
async fn a_token_works_from_elsewhere_until_its_user_is_removed() {
    let mut world = World::with_engineer("true").await;
    world.run("user add ana --role operator").await;
    let token = world.secret("user token ana", "token").await;
    world.home.env.push(("NODGATE_TOKEN", token.clone()));
    let remote = format!("--url {}", world.url("admin", ""));

    assert_eq!(world.json(&format!("dispatch shop x {remote}")).await["requester"], "ana");
    assert_has(&world.run("audit job.dispatch").await, &["ana", "api"]);
    world.run("user remove ana").await;
    assert_has(&world.refused(&format!("jobs {remote}")).await, &["no longer valid"]);
    assert!(!world.run("audit --limit 1000 --json").await.contains(&token));
}

#[tokio::test]
async fn the_web_chat_needs_a_sign_in_and_refuses_other_sites() {
    let world = World::new().await;
    let (link, page) = (world.started["link"].as_str().unwrap(), world.url("admin", "/"));
    assert_eq!(http().get(&page).send().await.unwrap().status(), 401);
    let signed_in = http().get(link).send().await.unwrap();
    let cookie = signed_in.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    assert_eq!(http().get(link).send().await.unwrap().status(), 401);

    let say = |origin: &str| {
        http()
            .post(world.url("admin", "/chat/say"))
            .header("cookie", cookie)
            .header("origin", origin)
            .form(&[("key", "1"), ("text", "/help")])
            .send()
    };
    assert_eq!(say("http://127.0.0.1:1").await.unwrap().status(), 403);
    assert_eq!(say(page.trim_end_matches('/')).await.unwrap().status(), 204);
}

/// Walks every command that `/help` lists, so a new one cannot go without a rule.
#[tokio::test]
async fn no_command_lets_a_viewer_or_another_team_change_or_see_too_much() {
    let world = World::with_engineer("echo 1 > answer").await;
    let (vic, out) = (world.user("vic", "viewer").await, world.user("out", "operator").await);
    let ana = world.user("ana", "admin").await;
    for line in [
        "team add web",
        "team join web vic",
        "team add ops",
        "team join ops out",
        "project set shop --team web",
    ] {
        world.run(line).await;
    }
    world.dispatch("'Secret one'", "waiting").await;
    world.approve(1, "done").await;
    world.dispatch("'Secret two'", "waiting").await;
    let before = world.json("audit --limit 1").await[0]["seq"].clone();

    let rules = [
        "plan x",
        "task add x",
        "run",
        "dispatch x",
        "handoff",
        "status",
        "inbox",
        "jobs",
        "job 2",
        "diff 2",
        "approve 2",
        "reject 2 x",
        "note #2 x",
        "retry 2",
        "raise 2",
        "cancel 2",
        "revert 1",
        "pause",
        "stop",
        "accept",
        "close",
        "reopen",
        "usage job",
        "use shop",
        "scope project",
        "responder lite",
        "new",
        "language en",
        "pair",
        "link",
        "checkpoints",
        "help",
    ];
    let help = vic.asks("/help", "/checkpoints").await.text;
    for listed in help.lines().filter_map(|line| line.strip_prefix('/')?.split(' ').next()) {
        assert!(
            rules.iter().any(|rule| rule.split(' ').next() == Some(listed)),
            "/{listed} has no rule"
        );
    }
    // The other team also asks in groups about the project: several, since Telegram paces each.
    let mut walks = vec![(vic.clone(), &rules[..]), (out.clone(), &rules[..])];
    for (group, rules) in (-110..).zip(rules.chunks(8)) {
        ana.in_group(group, None).asks("/use shop", "now about shop").await;
        walks.push((out.in_group(group, None), rules));
    }
    futures_util::future::join_all(walks.iter().map(async |(person, rules)| {
        for rule in *rules {
            person.asks(&format!("/{rule}"), "").await;
        }
    }))
    .await;
    assert!(out.heard().iter().all(|message| !message.text.contains("Secret")));
    assert_eq!(
        (world.model.prompts().len(), &world.json("job 2").await["status"]),
        (0, &json!("waiting"))
    );
    let their_own = ["chat.use", "chat.responder", "credential.issue", "language.set"];
    let entries = world.json("audit --limit 1000").await;
    for entry in entries.as_array().unwrap().iter().take_while(|entry| entry["seq"] != before) {
        assert!(their_own.contains(&entry["action"].as_str().unwrap()), "{entry}");
    }
}
