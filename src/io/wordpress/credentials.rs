//! A site's secret, which is shown to nobody but that site.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderName, HeaderValue};

use crate::model::config::Site;
use crate::support::problem::{Context, Problem, Result};

/// Hiding a shorter header value, such as `1`, would garble messages and protect nothing.
const SHORTEST_SECRET: usize = 4;

#[derive(Clone)]
pub struct Credentials {
    header: HeaderValue,
    /// The headers of `headers_env`, for a gate before the site.
    pub(super) gate: HeaderMap,
    /// Every spelling that a site's error page might echo.
    secrets: Vec<String>,
    /// The environment variables that they came from, for messages.
    source: String,
    /// The login and the password, unless this is a token.
    pub(super) login: Option<[String; 2]>,
}

impl Credentials {
    pub fn from_env(site: &Site, env: &dyn Fn(&str) -> Option<String>) -> Result<Self> {
        let read = |name: &str, hint: &str| {
            // A secret pasted into a CI's settings often ends in a line break.
            let value = env(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
            value.ok_or_else(|| {
                Problem::new(format!("{name} is not set, and site `{}` needs it", site.name)).hint(hint)
            })
        };
        let mut credentials = Self::of_user(site, read)?;
        for (header, variable) in &site.headers_env {
            let value = read(variable, &format!("set it to the value of the header {header}"))?;
            credentials
                .gate
                .insert(HeaderName::try_from(header).context(header)?, sensitive(&value, variable)?);
            credentials.secrets.extend((value.len() >= SHORTEST_SECRET).then_some(value));
        }
        // A secret that holds another must be hidden first.
        credentials.secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Ok(credentials)
    }

    fn of_user(site: &Site, read: impl Fn(&str, &str) -> Result<String>) -> Result<Self> {
        if let Some(name) = &site.token_env {
            let token = read(name, "set it to the site's bearer token")?;
            return Self::new(format!("Bearer {token}"), vec![token], name.clone());
        }
        let hint = "make an application password in wp-admin, under Users > Profile; \
                    in CI, store it and the user's login as secrets";
        let (user, password) = (read(&site.user_env, hint)?, read(&site.password_env, hint)?);
        let encoded = BASE64_STANDARD.encode(format!("{user}:{password}"));
        let secrets = vec![encoded.clone(), password.replace(' ', ""), password.clone()];
        let source = format!("{} and {}", site.user_env, site.password_env);
        Ok(Self { login: Some([user, password]), ..Self::new(format!("Basic {encoded}"), secrets, source)? })
    }

    fn new(header: String, secrets: Vec<String>, source: String) -> Result<Self> {
        Ok(Self {
            header: sensitive(&header, &source)?,
            gate: HeaderMap::new(),
            secrets,
            source,
            login: None,
        })
    }

    pub(crate) fn sign(&self, request: http::request::Builder) -> http::request::Builder {
        with_headers(request, &self.gate).header(AUTHORIZATION, self.header.clone())
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub(super) fn hide_in(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[secret]"))
    }
}

pub(super) fn with_headers(request: http::request::Builder, headers: &HeaderMap) -> http::request::Builder {
    headers.iter().fold(request, |request, (name, value)| request.header(name, value))
}

fn sensitive(value: &str, source: &str) -> Result<HeaderValue> {
    let mut value = HeaderValue::try_from(value)
        .map_err(|_| Problem::new(format!("{source} holds characters that cannot be sent in a header")))?;
    value.set_sensitive(true);
    Ok(value)
}
