//! For someone who has a Claude, ChatGPT or Grok login and no API key.

use anyhow::{Result, bail};

use crate::catalog::agents::Executor;
use crate::cli::login;
use crate::cli::questions::Questions;
use crate::config::Config;
use crate::executors::logins::Login;

pub const EXECUTORS: [Executor; 3] = [Executor::ClaudeCode, Executor::Codex, Executor::Grok];
/// The account that `init` sets up, after the user whom it signs in.
pub const ACCOUNT: &str = "owner";

fn token(login: &Login) -> Option<String> {
    super::model::variable(login.subscription.variable.as_ref()?)
}

/// The first agent that the owner is signed in to.
pub fn found(config: &Config) -> Option<Executor> {
    let is_signed_in = |login: Login| {
        login.require_signed_in().is_ok() || token(&login).is_some() || login.owners().is_some()
    };
    EXECUTORS
        .into_iter()
        .find(|executor| Login::named(&config.data, ACCOUNT, *executor).is_ok_and(is_signed_in))
}

/// Says which login the agents will hold.
pub fn adopt(config: &Config, executor: Executor, questions: &Questions) -> Result<String> {
    let login = Login::named(&config.data, ACCOUNT, executor)?;
    let ways = ["Share the login that I have here", "Sign in once more, for nodgate alone"]
        .map(String::from);
    if login.require_signed_in().is_ok() {
        Ok(format!("the account {ACCOUNT}"))
    } else if let Some(token) = token(&login) {
        login.keep_token(&token).map(|()| "the token from your environment".to_owned())
    } else if login.owners().is_some()
        && questions.pick("Which login should the agents use?", &ways)? == 0
    {
        login::share(&login).map(|()| format!("your own login, in ~/{}", login.subscription.file))
    } else if questions.can_ask {
        login::sign_in(config, &login, executor).map(|()| format!("the account {ACCOUNT}"))
    } else {
        bail!(
            "found no login for {executor}. Run `nodgate login {ACCOUNT} --executor {executor}`, then this again."
        )
    }
}
