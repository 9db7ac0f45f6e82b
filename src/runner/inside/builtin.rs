//! Runs the built-in agent in the sandbox.

use std::path::Path;

use anyhow::Result;
use axum::body::Body;
use axum::http::{Response, header};

use super::uplink::Uplink;
use crate::catalog::resources::Flavor;
use crate::clip;
use crate::jobs::transcript::{Kind, MAX_RESULT};
use crate::lite::workspace::{Company, WorkspaceTools};
use crate::lite::{Lite, Model, Turn, WORKSPACE};
use crate::process::Shell;
use crate::runner::protocol::{ATTACHMENTS, GATEWAY};

const MOST_STEPS: usize = 300;

pub struct Builtin<'a> {
    pub flavor: Flavor,
    pub model: &'a str,
    pub token: &'a str,
    pub read_only: bool,
}

impl Builtin<'_> {
    pub async fn run(
        self,
        brief: &str,
        pictures: &[String],
        shell: &Shell,
        uplink: &mut Uplink,
    ) -> Result<String> {
        let Self { flavor, model, token, read_only } = self;
        let system = prompt!("lite", read_only = read_only);
        let lite = Lite { flavor, model, system, most_steps: MOST_STEPS, draft: None };
        let picture = |name| Ok(Turn::picture(&std::fs::read(Path::new(ATTACHMENTS).join(name))?));
        let mut turns = pictures.iter().map(picture).collect::<Result<Vec<_>>>()?;
        turns.push(Turn::User(brief.to_owned()));
        let gateway =
            Gateway { http: crate::http::client_for(&GATEWAY.parse()?).build()?, flavor, token };
        lite.run(
            turns,
            &gateway,
            &mut WorkspaceTools { root: WORKSPACE.into(), read_only, shell, company: uplink },
        )
        .await
    }
}

impl Company for Uplink {
    fn tell(&mut self, kind: Kind, text: &str) {
        if kind == Kind::Tool {
            self.reporter.doing(text);
        }
        self.reporter.write(kind, clip::middle(text, MAX_RESULT));
    }

    fn note(&mut self) -> Option<String> {
        self.notes.try_recv().ok()
    }
}

struct Gateway<'a> {
    http: reqwest::Client,
    flavor: Flavor,
    token: &'a str,
}

impl Model for Gateway<'_> {
    async fn post(&self, body: Vec<u8>) -> Result<Response<Body>> {
        let request = self
            .http
            .post(format!("{GATEWAY}/v1/{}", self.flavor.call_path()))
            .bearer_auth(self.token);
        let answer =
            request.header(header::CONTENT_TYPE, "application/json").body(body).send().await?;
        Ok(Response::from(answer).map(Body::new))
    }
}
