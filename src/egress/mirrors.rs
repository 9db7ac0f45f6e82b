//! Reads the host's package mirrors, and parts their addresses, which a run gets, from their
//! credentials, which it never does.

use std::path::{Path, PathBuf};

use axum::http::HeaderValue;
use base64::prelude::{BASE64_STANDARD, Engine};
use url::Url;

/// Each holds addresses, with spaces, commas or bars between them.
const ADDRESS_VARIABLES: [&str; 9] = [
    "PIP_INDEX_URL",
    "PIP_EXTRA_INDEX_URL",
    "UV_DEFAULT_INDEX",
    "UV_INDEX_URL",
    "UV_EXTRA_INDEX_URL",
    "GOPROXY",
    "COREPACK_NPM_REGISTRY",
    "NPM_CONFIG_REGISTRY",
    "npm_config_registry",
];
const CERTIFICATE_VARIABLES: [&str; 5] = [
    "NODE_EXTRA_CA_CERTS",
    "PIP_CERT",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "CARGO_HTTP_CAINFO",
];

/// These lie among the programs that a run sees, and may hold tokens.
pub const SYSTEM_NPMRC: [&str; 2] = ["/usr/etc/npmrc", "/usr/local/etc/npmrc"];

#[derive(Default)]
pub struct Mirrors {
    pub variables: Vec<(String, String)>,
    /// Relative to the run's home.
    pub files: Vec<(String, String)>,
    pub addresses: Vec<Url>,
    pub credentials: Vec<Credential>,
    pub certificate_files: Vec<PathBuf>,
}

pub struct Credential {
    /// It is sent only below this.
    pub scope: Url,
    pub header: HeaderValue,
}

impl Credential {
    /// Below `-/` and `auth/`, registries manage accounts and hand out tokens.
    pub fn applies_to(&self, url: &Url) -> bool {
        url.as_str().strip_prefix(self.scope.as_str()).is_some_and(|rest| {
            let rest = rest.trim_start_matches('/');
            !["-/", "auth/", "%"].iter().any(|start| rest.starts_with(start))
                && !rest.contains("..")
        })
    }
}

struct Reader<'a> {
    found: Mirrors,
    variable: &'a dyn Fn(&str) -> Option<String>,
    home: &'a Path,
}

impl Mirrors {
    pub fn read(variable: &dyn Fn(&str) -> Option<String>, home: &Path) -> Self {
        let mut reader = Reader { found: Self::default(), variable, home };
        reader.pip();
        reader.uv();
        reader.npm();
        reader.cargo();
        for name in ADDRESS_VARIABLES {
            reader.pass(name, variable(name).as_deref());
        }
        let files = CERTIFICATE_VARIABLES.into_iter().filter_map(variable).map(PathBuf::from);
        reader.found.certificate_files.extend(files);
        reader.found
    }
}

fn basic(user: &str, password: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")))
}

fn text(path: PathBuf) -> String {
    std::fs::read_to_string(path).unwrap_or_default().trim_start_matches('\u{feff}').to_owned()
}

/// The folder of a package index, which also holds its downloads.
fn scope_of(url: &Url) -> Url {
    let path = url.path().trim_end_matches('/');
    let index =
        ["/simple", "/+simple", "/index"].into_iter().find_map(|end| path.strip_suffix(end));
    url.join(&format!("{}/", index.unwrap_or(path))).unwrap_or(url.clone())
}

impl Reader<'_> {
    /// A setting's file, where `variable` does not name another.
    fn place(&self, variable: &str, usual: &str) -> PathBuf {
        (self.variable)(variable).map_or_else(|| self.home.join(usual), PathBuf::from)
    }

    fn keep(&mut self, scope: Url, header: &str) {
        if let Ok(mut header) = HeaderValue::from_str(header) {
            header.set_sensitive(true);
            self.found.credentials.push(Credential { scope, header });
        }
    }

    /// Notes a mirror, and returns its address without credentials. Other words stay as they are.
    fn admit(&mut self, typed: &str) -> String {
        let (prefix, rest) =
            typed.strip_prefix("sparse+").map_or(("", typed), |rest| ("sparse+", rest));
        let Ok(mut url) = Url::parse(rest) else { return typed.to_owned() };
        let decode =
            |part| percent_encoding::percent_decode_str(part).decode_utf8_lossy().into_owned();
        let written = (!url.username().is_empty() || url.password().is_some())
            .then(|| basic(&decode(url.username()), &decode(url.password().unwrap_or_default())));
        let _ = url.set_username("").and(url.set_password(None));
        if let Some(header) = written.or_else(|| self.netrc(url.host_str()?)) {
            self.keep(scope_of(&url), &header);
        }
        self.found.addresses.push(url.clone());
        format!("{prefix}{url}")
    }

    fn netrc(&self, host: &str) -> Option<String> {
        let file = text(self.place("NETRC", ".netrc"));
        let words: Vec<_> = file.split_whitespace().collect();
        let entry =
            words.split(|word| *word == "machine").find(|entry| entry.first() == Some(&host))?;
        let value =
            |key| entry[1..].chunks_exact(2).find(|pair| pair[0] == key).map(|pair| pair[1]);
        Some(basic(value("login")?, value("password")?))
    }

    fn pass(&mut self, name: &str, addresses: Option<&str>) {
        let Some(addresses) = addresses else { return };
        let parts = addresses.split([',', '|', ' ', '\n']).filter(|part| !part.trim().is_empty());
        let parts: Vec<_> = parts.map(|part| self.admit(part.trim())).collect();
        self.found
            .variables
            .push((name.to_owned(), parts.join(if name == "GOPROXY" { "," } else { " " })));
    }

    fn pip(&mut self) {
        let own = self.place("XDG_CONFIG_HOME", ".config").join("pip/pip.conf");
        let named = (self.variable)("PIP_CONFIG_FILE").map(PathBuf::from);
        let mut trusted = None;
        for path in
            ["/etc/pip.conf".into(), self.home.join(".pip/pip.conf"), own].into_iter().chain(named)
        {
            let style = ini::ParseOption {
                enabled_escape: false,
                enabled_indented_mutiline_value: true,
                ..Default::default()
            };
            let Ok(file) = ini::Ini::load_from_str_opt(&text(path), style) else { continue };
            let value = |key: &str| {
                let within = |section| {
                    file.get_from(section, key).or(file.get_from(section, &key.replace('-', "_")))
                };
                within(Some("install")).or(within(Some("global")))
            };
            self.pass("PIP_INDEX_URL", value("index-url"));
            self.pass("PIP_EXTRA_INDEX_URL", value("extra-index-url"));
            self.found.certificate_files.extend(value("cert").map(PathBuf::from));
            trusted = value("trusted-host").map(String::from).or(trusted);
        }
        let trusted = (self.variable)("PIP_TRUSTED_HOST").or(trusted);
        self.found.variables.extend(trusted.map(|hosts| ("PIP_TRUSTED_HOST".to_owned(), hosts)));
    }

    fn uv(&mut self) {
        let file = table(self.place("XDG_CONFIG_HOME", ".config").join("uv/uv.toml"));
        let mut indexes = file.get("index").and_then(toml::Value::as_array).into_iter().flatten();
        let default = indexes.find(|index| index.get("default") == Some(&true.into()));
        let url = default.and_then(|index| index.get("url")).or(file.get("index-url"));
        self.pass("UV_DEFAULT_INDEX", url.and_then(toml::Value::as_str));
    }

    fn npm(&mut self) {
        let paths = SYSTEM_NPMRC
            .map(PathBuf::from)
            .into_iter()
            .chain([self.place("NPM_CONFIG_USERCONFIG", ".npmrc")]);
        let (file, mut kept) =
            (paths.map(|path| text(path) + "\n").collect::<String>(), String::new());
        let expand =
            |value: &str| match value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')) {
                Some(name) => (self.variable)(name).unwrap_or_default(),
                None => value.to_owned(),
            };
        let pairs = file
            .lines()
            .filter(|line| !line.starts_with([';', '#']))
            .filter_map(|line| line.split_once('='));
        let pairs: Vec<_> = pairs
            .map(|(key, value)| (key.trim(), expand(value.trim().trim_matches('"'))))
            .collect();
        let value =
            |wanted: String| pairs.iter().find(|(key, _)| *key == wanted).map(|(_, value)| value);
        for (key, typed) in &pairs {
            let (place, name) = key.rsplit_once(':').unwrap_or(("", key));
            let header = match name {
                "registry" => {
                    kept += &format!("{key}={}\n", self.admit(typed));
                    continue;
                }
                "cafile" => {
                    self.found.certificate_files.push(typed.into());
                    continue;
                }
                "_authToken" => format!("Bearer {typed}"),
                "_auth" => format!("Basic {typed}"),
                "_password" => {
                    let password = BASE64_STANDARD.decode(typed).unwrap_or_default();
                    let user = value(format!("{place}:username")).map_or("", String::as_str);
                    basic(user, &String::from_utf8_lossy(&password))
                }
                _ => continue,
            };
            // npm leaves the scheme out. A token goes in the clear only where a registry is written so.
            let plain = format!("http:{}", place.trim_end_matches('/'));
            let scheme = if pairs.iter().any(|(_, value)| value.starts_with(&plain)) {
                "http"
            } else {
                "https"
            };
            if let (Ok(scope), false) =
                (Url::parse(&format!("{scheme}:{place}")), place.is_empty() || typed.is_empty())
            {
                self.keep(scope_of(&scope), &header);
            }
        }
        self.found.files.extend((!kept.is_empty()).then(|| (".npmrc".to_owned(), kept)));
    }

    fn cargo(&mut self) {
        let home = self.place("CARGO_HOME", ".cargo");
        let [config, tokens] = ["config", "credentials"].map(|name| {
            let old = home.join(name);
            table(if old.exists() { old } else { old.with_extension("toml") })
        });
        let certificates = config.get("http").and_then(|http| http.get("cainfo")?.as_str());
        self.found.certificate_files.extend(certificates.map(PathBuf::from));
        let mut kept = toml::Table::new();
        for (section, address_key) in [("source", "registry"), ("registries", "index")] {
            let mut entries = toml::Table::new();
            for (name, entry) in
                config.get(section).and_then(toml::Value::as_table).into_iter().flatten()
            {
                let mut safe = toml::Table::new();
                safe.extend(
                    entry.get("replace-with").map(|name| ("replace-with".to_owned(), name.clone())),
                );
                if let Some(address) = entry.get(address_key).and_then(toml::Value::as_str) {
                    safe.insert(address_key.to_owned(), self.admit(address).into());
                    let stored = tokens.get(section).and_then(|all| all.get(name)).unwrap_or(entry);
                    let variable =
                        format!("CARGO_REGISTRIES_{}_TOKEN", name.to_uppercase().replace('-', "_"));
                    let token = (self.variable)(&variable)
                        .or_else(|| Some(stored.get("token")?.as_str()?.to_owned()));
                    if let Some((token, scope)) =
                        token.zip(self.found.addresses.last().map(scope_of))
                    {
                        self.keep(scope, &token);
                        // Cargo will not ask such a registry without a token. The proxy puts the real one in.
                        self.found.variables.push((variable, "kept-outside".to_owned()));
                        safe.insert("credential-provider".to_owned(), "cargo:token".into());
                    }
                }
                entries.extend((!safe.is_empty()).then(|| (name.clone(), safe.into())));
            }
            kept.extend((!entries.is_empty()).then(|| (section.to_owned(), entries.into())));
        }
        self.found.files.extend(
            (!kept.is_empty()).then(|| (".cargo/config.toml".to_owned(), kept.to_string())),
        );
    }
}

fn table(path: PathBuf) -> toml::Table {
    text(path).parse().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_gets_each_mirrors_address_and_the_proxy_its_credential() {
        let home = tempfile::tempdir().unwrap();
        for (path, content) in [
            (
                ".npmrc",
                "\u{feff}@own:registry=https://npm.test/a/\r\n//npm.test/a/:_authToken=${TOKEN}\r\n",
            ),
            (
                ".config/pip/pip.conf",
                "[global]\nindex-url = https://me:s%40cret@pip.test/pypi/simple\n",
            ),
            (
                ".cargo/config.toml",
                "source.crates-io.replace-with = 'own'\nregistries.own.index = 'sparse+https://crates.test/c/index/'",
            ),
            (".cargo/credentials.toml", "registries.own.token = 'cargo-secret'"),
            (
                ".netrc",
                "machine go.test login me password secret\nmachine other.test login a password b",
            ),
        ] {
            crate::data_dir::write_private(&home.path().join(path), content.as_bytes()).unwrap();
        }
        let variables = [("TOKEN", "npm-secret"), ("GOPROXY", "https://go.test,direct")];
        let variable =
            |name: &str| Some(variables.iter().find(|(known, _)| *known == name)?.1.to_owned());
        let mirrors = Mirrors::read(&variable, home.path());

        let given = format!("{:?}", (&mirrors.variables, &mirrors.files));
        for address in [
            "@own:registry=https://npm.test/a/",
            "https://pip.test/pypi/simple",
            "sparse+https://crates.test/c/index/",
            "https://go.test/,direct",
        ] {
            assert!(given.contains(address), "{address} is not in {given}");
        }
        assert!(!given.contains("cret"), "{given}");
        for (url, expected) in [
            ("https://npm.test/a/left-pad/-/left-pad.tgz", Some("Bearer npm-secret")),
            ("https://pip.test/pypi/packages/a.whl", Some(&*basic("me", "s@cret"))),
            ("https://crates.test/c/v1/crates/a/1/download", Some("cargo-secret")),
            ("https://go.test/a/@v/list", Some(&*basic("me", "secret"))),
            ("https://npm.test/a/-/npm/v1/tokens", None),
            ("https://npm.test/a/x/..%2f..%2fadmin", None),
            ("https://npm.test/ab", None),
            ("http://npm.test/a/left-pad", None),
            ("https://other.test/", None),
        ] {
            let found = mirrors
                .credentials
                .iter()
                .find(|credential| credential.applies_to(&url.parse().unwrap()));
            assert_eq!(
                found.map(|credential| credential.header.to_str().unwrap()),
                expected,
                "{url}"
            );
        }
    }
}
