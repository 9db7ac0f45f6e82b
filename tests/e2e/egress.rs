//! The sandbox's proxy. Every server here is the test's own.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, Method, Uri};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio_rustls::rustls::pki_types::PrivatePkcs8KeyDer;
use tokio_rustls::rustls::{ServerConfig, crypto};

use crate::support::{World, assert_has, listen_at, serve_on};

type Seen = Arc<Mutex<Vec<String>>>;

/// Answers `hello`, and notes each request with its credential.
fn site(seen: &Seen) -> Router {
    let seen = seen.clone();
    Router::new().fallback(async move |method: Method, uri: Uri, headers: HeaderMap| {
        let credential = headers.get("authorization").map_or("-", |value| value.to_str().unwrap());
        seen.lock().unwrap().push(format!("{method} {uri} {credential}"));
        "hello\n"
    })
}

/// A company's network: a proxy that wants a password, and behind it a site with the company's own certificate.
async fn company(world: &mut World) -> Seen {
    let made =
        rcgen::generate_simple_self_signed(["docs.corp.test".into(), "npm.corp.test".into()])
            .unwrap();
    #[expect(deprecated)]
    let config = ServerConfig::builder_with_provider(crypto::ring::default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap();
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let config = config
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.der().clone()], key.into())
        .unwrap();
    let (acceptor, seen) = (tokio_rustls::TlsAcceptor::from(Arc::new(config)), Seen::default());
    let ((listener, proxy), site) = (listen_at("127.0.0.1").await, site(&seen));
    tokio::spawn(async move {
        loop {
            let (mut client, mut head) =
                (BufReader::new(listener.accept().await.unwrap().0), String::new());
            while client.read_line(&mut head).await.unwrap() > 2 {}
            // me:proxy-marker
            assert_has(&head, &["CONNECT ", ".corp.test:443", "Basic bWU6cHJveHktbWFya2Vy"]);
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
            let client = hyper_util::rt::TokioIo::new(acceptor.accept(client).await.unwrap());
            let service = hyper_util::service::TowerToHyperService::new(site.clone());
            tokio::spawn(
                hyper::server::conn::http1::Builder::new().serve_connection(client, service),
            );
        }
    });
    let certificate =
        world.write("company.pem", &(made.cert.pem() + &made.signing_key.serialize_pem()));
    world.home.env.extend([
        ("HTTPS_PROXY", proxy.replace("//", "//me:proxy-marker@")),
        ("NODE_EXTRA_CA_CERTS", certificate),
    ]);
    world.crash_and_restart().await;
    seen
}

#[tokio::test]
async fn a_refused_host_is_named_and_an_admin_allows_it_while_the_agent_runs() {
    let mut world = World::with_engineer(
        "until curl -fsS https://docs.corp.test/a > fetched; do sleep 0.1; done",
    )
    .await;
    let seen = company(&mut world).await;
    let (ana, ida) = (world.user("ana", "operator").await, world.user("ida", "admin").await);
    ida.asks("/use shop", "shop").await;
    ana.says("/dispatch x");
    let card = ana.gets_button("Allow docs.corp.test").await;
    assert_has(&card.text, &["refused: docs.corp.test"]);
    ana.is_refused(&card, "Allow docs.corp.test", "admin").await;
    assert!(seen.lock().unwrap().is_empty());

    ida.presses(&ida.gets_button("Allow docs.corp.test").await, "Allow docs.corp.test").await;
    assert!(!ana.gets_button("Approve").await.text.contains("refused"));
    assert_eq!(world.git("show nodgate/1:fetched"), "hello");
    assert_has(&world.json("audit project.set ida").await.to_string(), &["docs.corp.test"]);
}

#[tokio::test]
async fn a_mirrors_credential_is_added_outside_and_only_to_reads() {
    let mut world = World::new().await;
    world.write(
        ".npmrc",
        "registry=https://npm.corp.test/all/\n//npm.corp.test/all/:_authToken=registry-marker\n",
    );
    let seen = company(&mut world).await;
    let script = "at=$(npm config get registry); curl -sS ${at}left-pad ${at}-/whoami; curl -sSX PUT ${at}left-pad; \
                  npm view --fetch-retries=0 pad 2>&1; env; cat ~/.npmrc $SSL_CERT_FILE | grep -v '^[A-Za-z0-9+/=]*$'";
    let output = world.output_of(script).await;
    assert_has(&output, &["hello\nhello\nhello\n"]);
    assert!(!output.contains("marker") && !output.contains("PRIVATE"), "{output}");
    let expected = [
        "GET /all/left-pad Bearer registry-marker",
        "GET /all/-/whoami -",
        "PUT /all/left-pad -",
        "GET /all/pad Bearer registry-marker",
    ];
    assert_eq!(*seen.lock().unwrap(), expected, "{output}");
}

#[tokio::test]
async fn a_private_address_needs_naming_and_the_admin_port_is_never_reached() {
    let (world, seen) = (World::new().await, Seen::default());
    let (listener, own) = listen_at("127.0.0.1").await;
    serve_on(listener, site(&seen));
    let (by_name, admin) = (own.replace("127.0.0.1", "localhost"), world.url("admin", ""));
    let statuses = async || {
        let get = |option| {
            format!(
                "curl -s{option}o /dev/null -w '%{{http_connect}}/%{{http_code}} ' --noproxy ''"
            )
        };
        world
            .output_of(&format!(
                "{0} {by_name}; {1} {by_name}; {0} {admin}/healthz; {1} {admin}/healthz; true",
                get(""),
                get("p")
            ))
            .await
    };
    // The name alone is not enough, since whoever owns a name can point it anywhere.
    world.run(&format!("project set shop --host {by_name} --host {admin}")).await;
    assert_eq!(statuses().await, "000/403 403/000 000/403 403/000 ");
    assert!(seen.lock().unwrap().is_empty());

    world.run(&format!("project set shop --host {own}")).await;
    assert_eq!(statuses().await, "000/200 200/200 000/403 403/000 ");
}
