//! Finds a model for `init`: from flags, the environment, a server on this machine, or by asking.

use std::num::NonZeroU32;

use anyhow::{Result, anyhow, bail, ensure};
use url::{Host, Url};

use super::subscription;
use crate::budget::prices::{self, NewPrice};
use crate::catalog::agents::Executor;
use crate::catalog::resources::{Flavor, Resource};
use crate::cli::questions::Questions;
use crate::config::Config;
use crate::gateway::trial::{self, Outcome};
use crate::money::Money;
use crate::secrets::SecretRef;
use crate::{data_dir, http, secrets, spelling};

const OLLAMA_PORT: u16 = 11434;
const NO_MODEL: &str = "found no model. Set ANTHROPIC_API_KEY or OPENAI_API_KEY, sign in to Claude Code or Codex, or pass --endpoint URL for a local \
                        or compatible server. To try nodgate without one, run `nodgate demo`.";

struct Vendor {
    flavor: Flavor,
    /// Its variables are this, then `_API_KEY`, `_BASE_URL` and `_MODEL`.
    prefix: &'static str,
    endpoint: &'static str,
    /// Good at code for their price, best first.
    models: &'static [&'static str],
}

const VENDORS: [Vendor; 3] = [
    Vendor {
        flavor: Flavor::Anthropic,
        prefix: "ANTHROPIC",
        endpoint: "https://api.anthropic.com",
        models: &["claude-sonnet-5-5", "claude-sonnet-5", "claude-sonnet-4-6", "claude-sonnet-4-5"],
    },
    Vendor {
        flavor: Flavor::Openai,
        prefix: "OPENAI",
        endpoint: "https://api.openai.com",
        models: &["gpt-5.2", "gpt-5.1", "gpt-5", "gpt-4.1"],
    },
    Vendor {
        flavor: Flavor::Gemini,
        prefix: "GEMINI",
        endpoint: "https://generativelanguage.googleapis.com",
        models: &["gemini-3.1-pro-preview", "gemini-2.5-pro"],
    },
];

#[derive(clap::Args)]
#[group(id = "model-options")]
pub struct Options {
    /// A local or compatible model server [default: from the environment]
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
    /// The API that it speaks [default with --endpoint: openai]
    #[arg(long, ignore_case = true)]
    flavor: Option<Flavor>,
    /// Where its key is: env:NAME or file:PATH
    #[arg(long, value_name = "REF")]
    secret_ref: Option<String>,
    /// The model to use
    #[arg(long)]
    pub model: Option<String>,
    /// The agent that does the work [default: lite with a key, or else the one that you are signed in to]
    #[arg(long, value_name = "KIND", ignore_case = true, hide_possible_values = true)]
    pub executor: Option<Executor>,
    /// Use your subscription, even where there is a key
    #[arg(long, conflicts_with_all = ["endpoint", "secret_ref"])]
    login: bool,
    /// Dollars for a million input tokens, for a model with no published price
    #[arg(long, value_name = "USD", requires = "output_price")]
    input_price: Option<Money>,
    /// Dollars for a million output tokens
    #[arg(long, value_name = "USD", requires = "input_price")]
    output_price: Option<Money>,
}

impl Options {
    pub fn names_a_model(&self) -> bool {
        self.endpoint.is_some()
            || self.model.is_some()
            || self.secret_ref.is_some()
            || self.executor.is_some()
            || self.login
    }
}

pub struct Choice {
    pub resource: Resource,
    pub model: String,
    pub prices: Vec<NewPrice>,
    is_local: bool,
    /// Why the provider could not confirm the choice.
    doubt: Option<String>,
}

impl Choice {
    pub fn local_models(&self) -> Vec<&str> {
        self.prices.iter().filter(|_| self.is_local).map(|price| price.model.as_str()).collect()
    }

    pub fn describe(&self) -> String {
        let key = self
            .resource
            .secret_ref
            .as_ref()
            .map(|place| format!(", with the key in {place}"))
            .unwrap_or_default();
        let mut line = format!("{} at {}{key}", self.model, self.resource.endpoint);
        if self.is_local {
            line += &format!(
                ". Local, so one request at a time, and priced at $0: {}",
                self.local_models().join(", ")
            );
        }
        line + &self
            .doubt
            .as_ref()
            .map(|doubt| format!(". Not checked: {doubt}"))
            .unwrap_or_default()
    }
}

/// What pays for the agents' work.
pub enum Source<T> {
    Resource(T),
    Subscription(Executor),
}

pub async fn choose(
    options: Options,
    questions: &Questions,
    config: &Config,
) -> Result<Source<Choice>> {
    Ok(match locate(&options, questions, config).await? {
        Source::Resource(resource) => {
            Source::Resource(pick_model(options, questions, resource).await?)
        }
        Source::Subscription(executor) => Source::Subscription(executor),
    })
}

async fn pick_model(
    options: Options,
    questions: &Questions,
    mut resource: Resource,
) -> Result<Choice> {
    let (base, vendor) = (resource.base()?, vendor(resource.flavor));
    let trial = trial::run(&resource).await;
    let named = options.model.or_else(|| vendor.variable("MODEL"));
    // Being offline is no reason to fail when there is nothing to learn from the server. A bad key is.
    let can_go_on =
        trial.is_unreachable && (named.is_some() || resource.endpoint == vendor.endpoint);
    ensure!(trial.verdict != Outcome::Failed || can_go_on, "{} ({})", trial.detail, trial.request);

    let usual = vendor.models.iter().map(|model| (*model).to_owned());
    let mut listed = trial.models;
    listed.sort_by_key(|model| model.contains("embed"));
    let model = match named.or_else(|| usual.clone().find(|model| listed.contains(model))) {
        Some(model) => listed
            .iter()
            .find(|listed| **listed == format!("{model}:latest"))
            .cloned()
            .unwrap_or(model),
        None if !listed.is_empty() => listed[questions.pick("Which model?", &listed)?].clone(),
        None if trial.verdict == Outcome::Ok => bail!(
            "{} has no models. Add one (for Ollama: `ollama pull MODEL`), then run this again.",
            resource.endpoint
        ),
        None if resource.secret_ref.is_some() => usual.take(1).collect(),
        None => bail!("{} If it is a model server, pass --model NAME.", trial.detail),
    };

    let published = prices::published(&resource.endpoint, &model);
    // A proxy on this machine may front a paid provider. It shows by its key or by its models.
    let keyless = Resource { secret_ref: None, ..resource.clone() };
    let is_local = is_nearby(&base)
        && !is_rented(&model)
        && options.input_price.is_none()
        && (resource.secret_ref.is_none()
            || published.is_none() && trial::run(&keyless).await.verdict == Outcome::Ok);
    let price = |model: &String, input, output| NewPrice {
        model: model.clone(),
        input,
        output,
        cache_read: None,
        cache_write: None,
        cache_write_1h: None,
        resource: None,
    };
    let prices = if is_local {
        ensure!(
            listed.is_empty() || listed.contains(&model),
            "{} has no model {model}. It has: {}",
            resource.endpoint,
            listed.join(", ")
        );
        (resource.id, resource.max_concurrency) = ("local".to_owned(), NonZeroU32::new(1));
        listed.extend(listed.is_empty().then(|| model.clone()));
        listed
            .iter()
            .filter(|model| !is_rented(model))
            .map(|model| price(model, Money::ZERO, Money::ZERO))
            .collect()
    } else if let Some((input, output)) = options.input_price.zip(options.output_price) {
        vec![price(&model, input, output)]
    } else if published.is_none() {
        let otherwise = format!(
            "{model} has no published price, so its cost cannot be bounded. Pass --input-price USD and --output-price USD, for a million tokens."
        );
        let ask = |kind| {
            Ok::<_, anyhow::Error>(
                questions
                    .text(&format!("Dollars for a million {kind} tokens of {model}"), &otherwise)?
                    .parse()?,
            )
        };
        vec![price(&model, ask("input")?, ask("output")?)]
    } else {
        // An alias is the start of a dated name.
        let is_listed = listed.is_empty()
            || listed.iter().any(|listed| listed.starts_with(model.trim_end_matches("-latest")));
        let nearest =
            spelling::nearest(&model, listed.iter().map(String::as_str)).unwrap_or_default();
        ensure!(
            is_listed,
            "{} has no model {model}. Did you mean --model {nearest}?",
            resource.endpoint
        );
        Vec::new()
    };
    Ok(Choice {
        resource,
        model,
        prices,
        is_local,
        doubt: (trial.verdict != Outcome::Ok).then_some(trial.detail),
    })
}

impl Vendor {
    fn variable(&self, name: &str) -> Option<String> {
        variable(&format!("{}_{name}", self.prefix))
    }

    fn key(&self) -> Option<String> {
        self.variable("API_KEY").map(|_| format!("env:{}_API_KEY", self.prefix))
    }

    fn resource(&self, endpoint: Option<String>, secret_ref: Option<String>) -> Resource {
        let endpoint = endpoint.map_or(self.endpoint.to_owned(), |typed| {
            if typed.contains("://") { typed } else { format!("http://{typed}") }
        });
        Resource {
            id: self.prefix.to_lowercase(),
            endpoint,
            flavor: self.flavor,
            secret_ref,
            max_concurrency: None,
            policy: Default::default(),
        }
    }
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn vendor(flavor: Flavor) -> &'static Vendor {
    &VENDORS[flavor as usize]
}

async fn locate(
    options: &Options,
    questions: &Questions,
    config: &Config,
) -> Result<Source<Resource>> {
    if let Some(resource) = from_settings(options).filter(|_| !options.login) {
        return Ok(Source::Resource(resource));
    }
    let wanted = options.executor.filter(|executor| subscription::EXECUTORS.contains(executor));
    if let Some(executor) =
        wanted.or_else(|| subscription::found(config).filter(|_| options.executor.is_none()))
    {
        return Ok(Source::Subscription(executor));
    }
    ensure!(
        !options.login,
        "found no login. Name its agent with --executor claude-code, codex or grok."
    );
    let openai = vendor(Flavor::Openai);
    let ollama = openai.resource(Some(format!("127.0.0.1:{OLLAMA_PORT}")), None);
    if which::which("ollama").is_ok() && trial::run(&ollama).await.verdict == Outcome::Ok {
        return Ok(Source::Resource(ollama));
    }

    let kinds = [
        "An Anthropic API key",
        "An OpenAI API key",
        "A Gemini API key",
        "My Claude subscription",
        "My ChatGPT subscription",
        "A local server, such as Ollama or llama.cpp",
    ];
    let picked = questions.pick("Which model should the agents use?", &kinds.map(String::from))?;
    let vendor = match picked.checked_sub(VENDORS.len()) {
        None => &VENDORS[picked],
        Some(index @ (0 | 1)) => return Ok(Source::Subscription(subscription::EXECUTORS[index])),
        Some(_) => {
            let address =
                questions.text("Its address, such as http://127.0.0.1:11434", NO_MODEL)?;
            return Ok(Source::Resource(openai.resource(Some(address), None)));
        }
    };
    let key = questions.secret("The key (kept in a file that only you can read)", NO_MODEL)?;
    let path =
        config.data.key(&format!("{}-{}", vendor.prefix.to_lowercase(), &secrets::handle()[..6]));
    data_dir::write_private(&path, key.as_bytes())
        .map_err(|error| anyhow!("cannot write {}: {error}", path.display()))?;
    Ok(Source::Resource(vendor.resource(None, Some(SecretRef::File(path).to_string()))))
}

fn from_settings(options: &Options) -> Option<Resource> {
    if options.endpoint.is_some() || options.secret_ref.is_some() {
        let is_anthropics = options
            .endpoint
            .iter()
            .chain(&options.secret_ref)
            .any(|text| text.to_lowercase().contains("anthropic"));
        let vendor = vendor(options.flavor.unwrap_or(if is_anthropics {
            Flavor::Anthropic
        } else {
            Flavor::Openai
        }));
        // A vendor's key goes only where the environment sends it, unless it is named.
        let usual = vendor.variable("BASE_URL").unwrap_or(vendor.endpoint.to_owned());
        let same_place = |typed: &String| {
            vendor.resource(Some(typed.clone()), None).base().ok()
                == vendor.resource(Some(usual.clone()), None).base().ok()
        };
        let key = options
            .secret_ref
            .clone()
            .or(vendor.key().filter(|_| options.endpoint.as_ref().is_some_and(same_place)));
        return Some(vendor.resource(options.endpoint.clone().or(Some(usual)), key));
    }
    let is_spoken = |flavor| {
        options.executor.is_none_or(|executor| executor.profile().gateway.contains_key(&flavor))
    };
    let mut vendors = VENDORS.iter().filter(|vendor| {
        options.flavor.is_none_or(|flavor| flavor == vendor.flavor) && is_spoken(vendor.flavor)
    });
    if let Some(vendor) =
        vendors.find(|vendor| vendor.key().or(vendor.variable("BASE_URL")).is_some())
    {
        return Some(vendor.resource(vendor.variable("BASE_URL"), vendor.key()));
    }
    let host = variable("OLLAMA_HOST")?;
    let has_port = host
        .rsplit(':')
        .next()
        .is_some_and(|port| port.trim_end_matches('/').parse::<u16>().is_ok());
    let address =
        if has_port || host.contains("://") { host } else { format!("{host}:{OLLAMA_PORT}") };
    Some(vendor(Flavor::Openai).resource(Some(address), None))
}

/// From a family that nobody can run for themselves.
fn is_rented(model: &str) -> bool {
    let name = model.rsplit('/').next().unwrap_or_default().to_lowercase();
    ["claude", "gemini", "grok", "gpt-", "o1", "o3", "o4"]
        .iter()
        .any(|family| name.starts_with(family))
        && !name.starts_with("gpt-oss")
}

/// On this machine or its private network.
fn is_nearby(url: &Url) -> bool {
    http::is_loopback(url)
        || match url.host() {
            Some(Host::Ipv4(address)) => address.is_private() || address.is_unspecified(),
            Some(Host::Domain(name)) => {
                !name.contains('.') || name.ends_with(".local") || name == "host.docker.internal"
            }
            Some(Host::Ipv6(_)) | None => false,
        }
}
