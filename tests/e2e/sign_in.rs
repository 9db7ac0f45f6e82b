//! Signing in, against a real OpenID provider and a real directory, and what guards the listener.

use std::collections::BTreeMap;
use std::process::Stdio;

use reqwest::{RequestBuilder, Response};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::support::{World, assert_has, http, listen_at, until};

const GROUPS: &str = "sign_in.groups = { Devs = 'operator', ops = 'admin' }";

/// A browser's cookies and redirects.
#[derive(Default)]
struct Visitor(BTreeMap<String, String>);

impl Visitor {
    async fn once(&mut self, request: RequestBuilder) -> Response {
        let cookies: Vec<_> = self.0.values().map(String::as_str).collect();
        let request =
            request.header("cookie", cookies.join("; ")).header("sec-fetch-site", "same-origin");
        let answer = request.send().await.unwrap();
        for line in answer.headers().get_all("set-cookie") {
            let pair = line.to_str().unwrap().split(';').next().unwrap();
            self.0.insert(pair.split('=').next().unwrap().to_owned(), pair.to_owned());
        }
        answer
    }

    async fn sends(&mut self, request: RequestBuilder) -> Response {
        let mut answer = self.once(request).await;
        while let Some(place) = answer.headers().get("location") {
            answer =
                self.once(http().get(answer.url().join(place.to_str().unwrap()).unwrap())).await;
        }
        answer
    }

    async fn is_in(&mut self, world: &World) -> bool {
        self.once(http().get(world.url("admin", "/"))).await.status() == 200
    }
}

async fn shown(answer: Response) -> String {
    format!(
        "{} {} {}",
        answer.status().as_u16(),
        answer.url().path().to_owned(),
        answer.text().await.unwrap()
    )
}

async fn roles(world: &World) -> String {
    let role = |user: &Value| {
        format!("{}:{}", user["name"].as_str().unwrap(), user["role"].as_str().unwrap())
    };
    let mut roles: Vec<_> =
        world.json("user list").await.as_array().unwrap().iter().map(role).collect();
    roles.sort();
    roles.join(" ")
}

#[tokio::test]
async fn oidc_admits_by_group_or_by_a_verified_address_and_never_by_name() {
    let mut world = World::new().await;
    let mut node = Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools/provider.mjs"));
    node.args([&world.url("admin", "/signin/oidc/callback"), "hush"]);
    let mut provider =
        node.stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
    let mut lines = BufReader::new(provider.stdout.take().unwrap()).lines();
    let issuer = lines.next_line().await.unwrap().unwrap();
    world.listen_on(world.url("admin", "").trim_start_matches("http://"));
    world.home.env.push(("OIDC_SECRET", "hush".into()));
    world.configure(&format!("{GROUPS}\nsign_in.oidc = {{ issuer = '{issuer}', client_id = 'nodgate', client_secret = 'env:OIDC_SECRET' }}")).await;
    world.run("user add boss --role admin --sso Chief@Example.com").await;

    let signs_in = async |login: &str| {
        let mut visitor = Visitor::default();
        let mut page = visitor.sends(http().get(world.url("admin", "/signin/oidc"))).await;
        for prompt in ["login", "consent"] {
            let form = [("prompt", prompt), ("login", login), ("password", "any")];
            page = visitor.sends(http().post(page.url().clone()).form(&form)).await;
        }
        (visitor, shown(page).await)
    };
    let (mut ana, page) = signs_in("ana+devs+others").await;
    assert_has(&page, &["200 / ", "ana"]);
    assert_has(&signs_in("chief").await.1, &["200 / ", "boss"]);
    assert_has(&signs_in("owner+devs").await.1, &["200 / "]);
    for stranger in ["eve+others", "boss", "chief+unverified"] {
        let (mut visitor, page) = signs_in(stranger).await;
        assert_has(&page, &["403", "have no access here"]);
        assert!(!visitor.is_in(&world).await);
    }
    assert_eq!(roles(&world).await, "ana:operator boss:admin owner-2:operator owner:admin");

    let planted = http().get(world.url("admin", "/signin/oidc/callback?code=x&state=y"));
    assert_has(
        &shown(Visitor::default().sends(planted).await).await,
        &["401", "did not begin in this browser"],
    );
    assert!(ana.is_in(&world).await);
    world.run("user remove ana").await;
    assert!(!ana.is_in(&world).await);
    assert_has(&signs_in("ana+devs+others").await.1, &["403"]);
}

/// With `ana` in `devs`, and `bo` in no group. Each password is the name, twice.
async fn directory(world: &World) -> (Child, String) {
    let schemas = ["/etc/ldap/schema", "/etc/openldap/schema"]
        .into_iter()
        .find(|path| std::fs::exists(path).unwrap());
    let (schemas, data) = (schemas.expect("slapd, which `make test` installs"), world.write("ldap/people.ldif", &{
        let person = |name| format!("dn: uid={name},o=acme\nobjectClass: inetOrgPerson\ncn: {name}\nsn: {name}\nuid: {name}\nuserPassword: {name}{name}\n\n");
        let group = "dn: cn=devs,o=acme\nobjectClass: groupOfNames\ncn: devs\nmember: uid=ana,o=acme\n";
        format!("dn: o=acme\nobjectClass: organization\no: acme\n\n{}{}{group}", person("ana"), person("bo"))
    }));
    let includes = ["core", "cosine", "inetorgperson"]
        .map(|name| format!("include {schemas}/{name}.schema\n"))
        .concat();
    std::fs::create_dir(world.path("ldap/data")).unwrap();
    let database =
        format!("database ldif\nsuffix o=acme\ndirectory {}\n", world.path("ldap/data").display());
    let config =
        world.write("ldap/slapd.conf", &format!("{includes}allow bind_anon_dn\n{database}"));
    let added = world
        .program("/usr/sbin/slapadd")
        .args(["-f", &config, "-l", &data])
        .output()
        .await
        .unwrap();
    assert!(added.status.success(), "{added:?}");
    let url = listen_at("127.0.0.1").await.1.replace("http", "ldap");
    let server = world
        .program("/usr/sbin/slapd")
        .args(["-d", "0", "-f", &config, "-h", &url])
        .spawn()
        .unwrap();
    until("slapd", async || {
        std::net::TcpStream::connect(url.trim_start_matches("ldap://")).is_ok()
    })
    .await;
    (server, url)
}

#[tokio::test]
async fn ldap_checks_the_password_and_stops_a_guesser() {
    let mut world = World::new().await;
    let (mut server, url) = directory(&world).await;
    world
        .configure(&format!("{GROUPS}\nsign_in.ldap = {{ url = '{url}', base_dn = 'o=acme' }}"))
        .await;
    let tries = async |name: &str, password: &str| {
        let form = http()
            .post(world.url("admin", "/signin"))
            .form(&[("name", name), ("password", password)]);
        shown(Visitor::default().sends(form).await).await
    };
    assert_has(
        &shown(Visitor::default().sends(http().get(world.url("admin", "/"))).await).await,
        &["200 /signin", "Password"],
    );
    for (name, password) in [("ana", "bobo"), ("ana", ""), ("a*", "anaana"), ("nobody", "x")] {
        assert_has(&tries(name, password).await, &["401", "name or password is wrong"]);
    }
    assert_has(&tries(" ANA ", "anaana").await, &["200 / "]);
    assert_has(&tries("bo", "bobo").await, &["403", "--sso bo"]);
    world.run("user add bob --role viewer --sso bo").await;
    assert_has(&tries("bo", "bobo").await, &["200 / ", "bob"]);
    assert_has(
        &world.refused("user add bo2 --role admin --sso “BO”").await,
        &["already signs in as bob"],
    );
    assert_eq!(roles(&world).await, "ana:operator bob:viewer owner:admin");

    for name in ["bo", "BO", " bo", "Bo", "bO"] {
        assert_has(&tries(name, "a-guess").await, &["401"]);
    }
    assert_has(&tries("bo", "bobo").await, &["429", "too many failed attempts"]);
    let failures = world.run("audit --action user.sign_in_fail").await;
    assert!(failures.contains("sign-in-wrong") && !failures.contains("a-guess"), "{failures}");
    server.kill().await.unwrap();
    assert_has(&tries("ana", "anaana").await, &["did not sign you in"]);
}

#[tokio::test]
async fn a_proxy_is_believed_only_with_its_secret() {
    let mut world = World::new().await;
    world.home.env.push(("PROXY_SECRET", "hush".into()));
    world.configure(&format!("{GROUPS}\nsign_in.proxy = {{ secret = 'env:PROXY_SECRET', groups_header = 'x-groups' }}")).await;
    let through = |path: &str, secret: &str, user: &str, groups: &str| {
        let request = http().get(world.url("admin", path)).header("x-nodgate-proxy-secret", secret);
        request.header("x-forwarded-user", user).header("x-groups", groups)
    };
    let mut visitor = Visitor::default();
    visitor.sends(through("/signin", "a-guess", "ana", "ops")).await;
    visitor.sends(through("/signin", "hush", "ana", "ops").header("x-forwarded-user", "bo")).await;
    assert!(!visitor.is_in(&world).await);
    for (groups, role) in [("devs, ops", "admin"), ("devs", "operator")] {
        visitor.sends(through("/signin", "hush", "ana@ACME.COM", groups)).await;
        assert_eq!(roles(&world).await, format!("ana:{role} owner:admin"));
    }
    assert_eq!(visitor.once(through("/", "hush", "ana@acme.com", "devs")).await.status(), 200);
    assert_eq!(visitor.once(through("/", "hush", "bo@acme.com", "devs")).await.status(), 303);
}

#[tokio::test]
async fn links_come_by_direct_chat_or_invitation_until_sign_up_is_closed() {
    let mut world = World::new().await;
    let ana = world.user("ana", "viewer").await;
    assert!(!ana.in_group(-100, None).asks("/link", "").await.text.contains("code="));
    let told = ana.asks("/link", "It works once").await.text;
    let in_chat = told.split_whitespace().find(|word| word.contains("code=")).unwrap().to_owned();
    for (link, name) in
        [(in_chat, "ana"), (world.secret("user invite bo --role operator", "link").await, "bo")]
    {
        assert_has(
            &shown(Visitor::default().sends(http().get(&link)).await).await,
            &["200 / ", name],
        );
        assert_eq!(http().get(&link).send().await.unwrap().status(), 401);
    }
    world.configure("sign_in.sign_up = 'closed'").await;
    assert_has(&world.refused("user invite cy --role viewer").await, &["Sign-up is closed"]);
    assert_eq!(roles(&world).await, "ana:viewer bo:operator owner:admin");
}

#[tokio::test]
async fn wrong_pairing_codes_are_limited_for_each_account() {
    let world = World::new().await;
    let (eve, code) = (world.chat.person("eve"), world.started["code"].as_str().unwrap());
    for _ in 0..5 {
        eve.says(&format!("/pair {}", code.replace(char::is_alphanumeric, "A")));
    }
    eve.says(&format!("/pair {code}"));
    world.chat.person("ana").asks(&format!("/pair {code}"), "paired as owner").await;
}

#[tokio::test]
async fn a_token_ends_when_it_expires_or_is_revoked() {
    let world = World::new().await;
    let (old, revoked) =
        (world.json("user token owner --days 1").await, world.json("user token owner").await);
    let status = async |token: &Value| {
        http()
            .get(world.url("admin", "/api/jobs"))
            .bearer_auth(token["token"].as_str().unwrap())
            .send()
            .await
            .unwrap()
            .status()
    };
    assert_eq!([status(&old).await, status(&revoked).await], [200, 200]);
    let two_days_on = "UPDATE credentials SET expires_at = expires_at - 2 * 86400000";
    sqlx::query(two_days_on).execute(&world.database().await).await.unwrap();
    assert_eq!([status(&old).await, status(&revoked).await], [401, 200]);
    assert_eq!(world.json("user tokens").await[0]["id"], revoked["id"]);
    world.run(&format!("user revoke {}", revoked["id"])).await;
    assert_eq!(status(&revoked).await, 401);
    assert_has(&world.refused("user token owner --days 0").await, &["from 1 to"]);
}

/// Returns the certificate.
pub fn use_tls(world: &World) -> (String, &'static str) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    world.write(".config/nodgate/cert.pem", &made.cert.pem());
    world.write(".config/nodgate/key.pem", &made.signing_key.serialize_pem());
    (made.cert.pem(), "admin.tls_cert = 'cert.pem'\nadmin.tls_key = 'key.pem'")
}

#[tokio::test]
async fn the_listener_speaks_tls_and_answers_only_to_its_own_names() {
    let mut world = World::new().await;
    let (certificate, settings) = use_tls(&world);
    world.configure(&format!("{settings}\nadmin.public_url = 'https://nod.example.com'")).await;
    let trusted = reqwest::Certificate::from_pem(certificate.as_bytes()).unwrap();
    let client = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
    let client = client.add_root_certificate(trusted).build().unwrap();
    let path =
        world.started["link"].as_str().unwrap().strip_prefix("https://nod.example.com").unwrap();
    let as_host = async |host: &str| {
        client.get(world.url("admin", path)).header("host", host).send().await.unwrap()
    };

    let _silent =
        std::net::TcpStream::connect(world.url("admin", "").strip_prefix("https://").unwrap())
            .unwrap();
    assert_has(&shown(as_host("rebound.example.com").await).await, &["403", "public_url"]);
    assert_has(
        as_host("NOD.example.com").await.headers()["set-cookie"].to_str().unwrap(),
        &["Secure", "HttpOnly"],
    );
}
