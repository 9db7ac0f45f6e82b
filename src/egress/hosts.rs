//! Which hosts and addresses a run may reach. No I/O.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

const WEB_PORTS: [u16; 2] = [80, 443];
const MAX_NAME: usize = 253;

/// Not code hosts such as GitHub, where anyone can receive what a run sends.
pub const REGISTRIES: [&str; 18] = [
    "index.crates.io",
    "static.crates.io",
    "pypi.org",
    "files.pythonhosted.org",
    "registry.npmjs.org",
    "registry.yarnpkg.com",
    "repo.yarnpkg.com",
    "nodejs.org",
    "proxy.golang.org",
    "sum.golang.org",
    "repo.maven.apache.org",
    "repo1.maven.org",
    "plugins.gradle.org",
    "services.gradle.org",
    "rubygems.org",
    "index.rubygems.org",
    "repo.hex.pm",
    "builds.hex.pm",
];

const PRIVATE: [&str; 11] = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.168.0.0/16",
    "224.0.0.0/3",
    // These two carry an IPv4 address, which may be any of the above.
    "2001::/32",
    "2002::/16",
];

/// `example.com`, `*.example.com`, `10.0.0.5` or `10.0.0.0/24`. Without a port it means 80 and 443.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Host {
    pattern: Pattern,
    port: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Pattern {
    Name(String),
    /// With its leading dot.
    Below(String),
    Addresses(IpNet),
}

impl Host {
    /// What a run asked for. `None` if it is no single name or address.
    pub fn exactly(name: &str, port: u16) -> Option<Self> {
        let pattern = name.parse::<Self>().ok().filter(|_| !name.contains(['*', '/']))?.pattern;
        Some(Self { pattern, port: Some(port) })
    }

    pub fn at(address: IpAddr, port: u16) -> Self {
        Self { pattern: Pattern::Addresses(address.to_canonical().into()), port: Some(port) }
    }

    /// As it would be allowed.
    pub fn without_web_port(self) -> Self {
        Self { port: self.port.filter(|port| !WEB_PORTS.contains(port)), ..self }
    }

    pub fn is_name(&self) -> bool {
        matches!(self.pattern, Pattern::Name(_))
    }

    pub fn covers(&self, asked: &Self) -> bool {
        let has_port = match (self.port, asked.port) {
            (None, Some(port)) => WEB_PORTS.contains(&port),
            (ours, theirs) => ours == theirs,
        };
        has_port
            && match (&self.pattern, &asked.pattern) {
                (Pattern::Below(end), Pattern::Name(name)) => name.ends_with(end),
                (Pattern::Addresses(ours), Pattern::Addresses(theirs)) => ours.contains(theirs),
                (ours, theirs) => ours == theirs,
            }
    }
}

pub fn is_public(address: IpAddr) -> bool {
    let within = |net: &str| net.parse::<IpNet>().is_ok_and(|net| net.contains(&address));
    match (address, address.to_canonical()) {
        (IpAddr::V6(_), mapped @ IpAddr::V4(_)) => is_public(mapped),
        (IpAddr::V6(v6), _) if within("64:ff9b::/96") => {
            is_public(std::net::Ipv4Addr::from_bits(v6.to_bits() as u32).into())
        }
        _ => (address.is_ipv4() || within("2000::/3")) && !PRIVATE.into_iter().any(within),
    }
}

/// A pasted URL stands for its host.
impl FromStr for Host {
    type Err = &'static str;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        const HOW: &str = "write example.com, *.example.com, 10.0.0.5 or 10.0.0.0/24, with :PORT unless it is 80 or 443";
        let typed = typed.trim().trim_matches(['"', '“', '”']);
        let typed = match typed.split_once("://") {
            Some((_, rest)) => rest.split('/').next().unwrap_or_default(),
            None => typed.trim_end_matches('/'),
        };
        let (name, port) = match typed.rsplit_once(':') {
            Some((name, port)) if !name.contains(':') || name.ends_with(']') => {
                (name, Some(port.parse().map_err(|_| HOW)?))
            }
            _ => (typed, None),
        };
        let bare = name.trim_matches(['[', ']']);
        if let Ok(net) = bare.parse::<IpNet>() {
            return Ok(Self { pattern: Pattern::Addresses(net.trunc()), port });
        }
        let (is_below, name) = name.strip_prefix("*.").map_or((false, name), |rest| (true, rest));
        let address = |address: IpAddr| Pattern::Addresses(address.to_canonical().into());
        let pattern = match (bare.parse(), url::Host::parse(name.trim_end_matches('.'))) {
            (Ok(literal), _) => address(literal),
            (_, Ok(url::Host::Ipv4(spelled))) if !is_below => address(spelled.into()),
            (_, Ok(url::Host::Domain(name)))
                if name.len() <= MAX_NAME && name.chars().all(crate::ids::is_name_char) =>
            {
                if is_below {
                    Pattern::Below(format!(".{name}"))
                } else {
                    Pattern::Name(name)
                }
            }
            _ => return Err(HOW),
        };
        Ok(Self { pattern, port })
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match &self.pattern {
            Pattern::Name(name) => name.clone(),
            Pattern::Below(end) => format!("*{end}"),
            Pattern::Addresses(net) if net.prefix_len() == net.max_prefix_len() => {
                net.addr().to_string()
            }
            Pattern::Addresses(net) => net.to_string(),
        };
        match self.port {
            Some(port) if name.contains(':') => write!(f, "[{name}]:{port}"),
            Some(port) => write!(f, "{name}:{port}"),
            None => f.write_str(&name),
        }
    }
}

stored_as_text!(Host);

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_rule_covers_what_it_says_and_no_more() {
        for (rule, name, port, is_covered) in [
            ("https://Example.COM/path", "example.com.", 443, true),
            ("example.com", "example.com", 22, false),
            ("example.com", "badexample.com", 443, false),
            ("*.example.com", "a.b.example.com", 80, true),
            ("*.example.com", "badexample.com", 80, false),
            ("10.0.0.0/24:5000", "10.0.0.7", 5000, true),
            ("10.0.0.0/24:5000", "10.0.1.7", 5000, false),
            ("[fd00::1]:81", "[fd00::1]", 81, true),
        ] {
            let asked = Host::exactly(name, port).unwrap();
            assert_eq!(rule.parse::<Host>().unwrap().covers(&asked), is_covered, "{rule} {name}");
        }
        for wrong in ["", "*", "a b", "example.com:x", "user:secret@example.com"] {
            assert!(wrong.parse::<Host>().is_err(), "{wrong}");
        }
    }

    #[test]
    fn private_addresses_are_known_in_every_spelling() {
        let private = [
            "127.0.0.1",
            "0.0.0.0",
            "169.254.1.1",
            "::1",
            "::ffff:10.0.0.1",
            "64:ff9b::a00:1",
            "fd00::1",
            "fe80::1",
        ];
        assert!(!private.into_iter().any(|address| is_public(address.parse().unwrap())));
        assert!(
            ["203.0.113.7", "2001:db8::1"]
                .into_iter()
                .all(|address| is_public(address.parse().unwrap()))
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_is_stored_reads_back_the_same(typed in r"(\*\.|\[)?[a-fA-F0-9.:/\]é]{0,12}") {
            if let Ok(host) = typed.parse::<Host>() {
                prop_assert_eq!(host.to_string().parse(), Ok(host));
            }
        }
    }
}
