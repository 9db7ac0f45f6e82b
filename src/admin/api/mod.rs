//! The REST API. Handlers only translate: the subjects that they call check the caller's rights.

mod audit;
mod catalog;
mod money;
mod people;
mod plans;
mod work;

use std::sync::Arc;

use axum::extract::rejection::{JsonRejection, PathRejection, QueryRejection};
use axum::extract::{DefaultBodyLimit, FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::OpenApi as _;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, Info, OpenApi, Ref, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;

use crate::app::App;
use crate::people::Actor;
use crate::people::credentials::{self, Kind};
use crate::store::{Db, Tx};
use crate::text::Text;
use crate::{http, refusal};

const MAX_BODY: usize = 8 << 20;
const MOST_ROWS: u32 = 1000;

type Routes = OpenApiRouter<Arc<App>>;
type Answer<T> = Result<Json<T>, Failure>;

/// Marks a request that came through the control socket.
#[derive(Clone)]
pub struct OnControlSocket;

fn routes() -> Routes {
    work::routes()
        .merge(plans::routes())
        .merge(audit::routes())
        .merge(people::routes())
        .merge(catalog::routes())
        .merge(money::routes())
}

pub fn router(app: Arc<App>) -> Router {
    Router::from(routes())
        .route("/api/openapi.json", get(async || Json(description())))
        .route(
            "/api/{*unknown}",
            axum::routing::any(async || Failure::from(refusal!(NotFound, "api-path-unknown"))),
        )
        .layer(DefaultBodyLimit::max(MAX_BODY))
        .with_state(app)
}

#[derive(utoipa::OpenApi)]
#[openapi(components(schemas(Error, Limit, crate::lifecycle::Order)))]
struct Others;

fn description() -> OpenApi {
    let mut api = routes().into_openapi();
    api.info = Info::new("nodgate", env!("CARGO_PKG_VERSION"));
    // Parameters' schemas and the errors' are not collected from the routes.
    api.merge(Others::openapi());
    let body = Content::new(Some(Ref::from_schema_name("Error")));
    let error = ResponseBuilder::new()
        .description("A refusal or a fault")
        .content("application/json", body)
        .build();
    for path in api.paths.paths.values_mut() {
        let operations =
            [&mut path.get, &mut path.put, &mut path.post, &mut path.patch, &mut path.delete];
        for operation in operations.into_iter().flatten() {
            operation.responses.responses.insert("default".to_owned(), error.clone().into());
        }
    }
    api.components
        .get_or_insert_default()
        .add_security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    api.security = Some(vec![SecurityRequirement::new("token", [""; 0])]);
    api
}

#[derive(Serialize, utoipa::ToSchema)]
struct Error {
    error: Cause,
}

#[derive(Serialize, utoipa::ToSchema)]
struct Cause {
    code: String,
    message: String,
}

pub(super) struct Failure(StatusCode, Text);

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self(refusal::status(&error), refusal::explain(&error))
    }
}

macro_rules! malformed {
    ($($rejection:ty),+) => {$(
        impl From<$rejection> for Failure {
            fn from(rejection: $rejection) -> Self {
                match rejection.status() {
                    status @ StatusCode::PAYLOAD_TOO_LARGE => Self(status, text!("body-too-large", megabytes = MAX_BODY >> 20)),
                    _ => Self(StatusCode::BAD_REQUEST, text!("api-malformed", cause = crate::clip::line(&rejection.body_text(), 400))),
                }
            }
        }
    )+};
}

malformed!(JsonRejection, PathRejection, QueryRejection, axum::extract::rejection::BytesRejection);

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (
            self.0,
            Json(Error {
                error: Cause { code: self.1.key().to_owned(), message: self.1.to_string() },
            }),
        )
            .into_response()
    }
}

/// An authenticated request.
struct Call {
    app: Arc<App>,
    actor: Actor,
}

impl FromRequestParts<Arc<App>> for Call {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Failure> {
        if parts.extensions.get::<OnControlSocket>().is_some() {
            return Ok(Self { app: app.clone(), actor: Actor::owner() });
        }
        let token = http::bearer(&parts.headers).unwrap_or_default();
        let user = credentials::holder(&mut *app.store.read().await?, Kind::Token, token).await?;
        Ok(Self {
            app: app.clone(),
            actor: user.ok_or_else(|| refusal!(Unauthenticated, "api-token-wrong"))?.via("api"),
        })
    }
}

impl Call {
    async fn read<T>(
        &self,
        read: impl AsyncFnOnce(&mut Db, &Actor) -> anyhow::Result<T>,
    ) -> Answer<T> {
        Ok(Json(read(&mut *self.app.store.read().await?, &self.actor).await?))
    }

    async fn change<T>(
        &self,
        change: impl AsyncFnOnce(&mut Tx, &Actor) -> anyhow::Result<T>,
    ) -> Answer<T> {
        let mut tx = self.app.store.write().await?;
        let value = change(&mut tx, &self.actor).await?;
        tx.commit().await?;
        Ok(Json(value))
    }
}

// axum's extractors, with our error shape. They keep axum's names, by which utoipa knows them.

struct Path<T>(T);
struct Query<T>(T);
/// JSON, whatever the content type says: `curl -d` calls it a form. No body at all is `{}`.
struct Body<T>(T);

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Path<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        Ok(Self(axum::extract::Path::from_request_parts(parts, state).await?.0))
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        Ok(Self(axum::extract::Query::try_from_uri(&parts.uri)?.0))
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        let bytes = bytes::Bytes::from_request(request, state).await?;
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        Ok(Self(Json::from_bytes(if json.is_empty() { b"{}" } else { json })?.0))
    }
}

/// How many rows a list returns: 50 unless asked, and at most 1,000.
#[derive(Clone, Copy, Serialize, Deserialize, utoipa::ToSchema)]
struct Limit(u32);

impl Limit {
    fn of(asked: Option<Self>) -> u32 {
        asked.map_or(50, |limit| limit.0.min(MOST_ROWS))
    }
}
