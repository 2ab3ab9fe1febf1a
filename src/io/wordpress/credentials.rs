//! A site's secret, which is shown to nobody but that site.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use http::HeaderValue;

use crate::model::config::Site;
use crate::support::problem::{Problem, Result};

#[derive(Clone)]
pub struct Credentials {
    header: HeaderValue,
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
        let mut header = HeaderValue::try_from(header).map_err(|_| {
            Problem::new(format!("{source} holds characters that cannot be sent in a header"))
        })?;
        header.set_sensitive(true);
        Ok(Self { header, secrets, source, login: None })
    }

    pub(super) fn header(&self) -> HeaderValue {
        self.header.clone()
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub(super) fn hide_in(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[secret]"))
    }
}
