//! `SITE/#/join/PORT/FINGERPRINT[/NAME[/TOKEN]]`, which tells an adapter all that it needs.
//!
//! It has no `?` or `&`, which shells would take. What follows the `#` reaches no proxy's log.

use std::fmt;
use std::str::FromStr;

use super::address::Address;
use super::fingerprint::Fingerprint;
use crate::name::Name;

const MARK: &str = "#/join/";
const TOKEN_DIGITS: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub struct JoinLink {
    /// With its scheme, and no slash at the end.
    pub site: String,
    pub port: JoinPort,
    pub fingerprint: Fingerprint,
    pub name: Option<Name>,
    /// Never without a name.
    pub token: Option<String>,
}

/// Where the lobby takes TLS.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JoinPort {
    OnSitesHost(u16),
    WebSocket,
}

impl JoinLink {
    /// The value for `--server`, to go with `--tls`.
    pub fn server(&self) -> anyhow::Result<String> {
        let host = Address::parse(&self.site, false)?.host;
        Ok(match self.port {
            JoinPort::WebSocket => self.site.clone(),
            JoinPort::OnSitesHost(port) if host.contains(':') => format!("[{host}]:{port}"),
            JoinPort::OnSitesHost(port) => format!("{host}:{port}"),
        })
    }

    fn read(site: &str, rest: &str) -> Option<Self> {
        // Mail puts brackets and stops around a link, and `cmd` leaves single quotes on it.
        let is_wrapping = |c: char| !c.is_ascii_alphanumeric();
        let site = site.split('?').next()?.trim_start_matches(is_wrapping);
        let end = rest.find(|c| is_wrapping(c) && !"/_.-".contains(c));
        let (rest, after) = rest.split_at(end.unwrap_or(rest.len()));
        let mut parts = rest.trim_end_matches('/').split('/');
        let port = match parts.next()? {
            "ws" => JoinPort::WebSocket,
            number => JoinPort::OnSitesHost(number.parse().ok()?),
        };
        let link = Self {
            site: site.trim_end_matches('/').into(),
            port,
            fingerprint: parts.next()?.trim_end_matches('.').parse().ok()?,
            name: parts.next().map(str::parse).transpose().ok()?,
            token: parts.next().map(|token| token.trim_end_matches('.').into()),
        };
        let is_token = |text: &String| text.len() == TOKEN_DIGITS && hex::decode(text).is_ok();
        let is_whole = site.contains("://") && link.token.as_ref().is_none_or(is_token);
        (is_whole && parts.next().is_none() && after.chars().all(is_wrapping)).then_some(link)
    }
}

impl FromStr for JoinLink {
    type Err = &'static str;

    /// The errors do not repeat the link, since it may hold a token.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let Some((site, rest)) = text.split_once(MARK) else {
            return Err(
                "that is no link for joining, which has #/join/ in it; copy the one under \
                        \"Join in\" on the server's site, or the one that the organiser gave you",
            );
        };
        Self::read(site, rest)
            .ok_or("that link is cut short or damaged; copy the whole of it again")
    }
}

impl fmt::Display for JoinLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{MARK}", self.site)?;
        match self.port {
            JoinPort::OnSitesHost(port) => write!(f, "{port}")?,
            JoinPort::WebSocket => write!(f, "ws")?,
        }
        write!(f, "/{}", self.fingerprint)?;
        let name = self.name.as_ref().map(Name::as_str);
        let mut account = name.into_iter().chain(self.token.as_deref());
        account.try_for_each(|part| write!(f, "/{part}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_reads_back_and_names_its_server() {
        let fingerprint = "ab".repeat(32);
        let token = "0".repeat(TOKEN_DIGITS);
        for (site, rest, server) in [
            ("http://box:7480", format!("7443/{fingerprint}"), "box:7443"),
            ("https://[::1]", format!("9/{fingerprint}/j.r."), "[::1]:9"),
            (
                "https://box/course",
                format!("ws/{fingerprint}/ann/{token}"),
                "https://box/course",
            ),
        ] {
            let text = format!("{site}/#/join/{rest}");
            let link: JoinLink = text.parse().unwrap();
            assert_eq!(link.to_string(), text);
            assert_eq!(link.server().unwrap(), server);
        }
    }
}
