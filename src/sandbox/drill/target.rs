//! The site that is drilled. It is read directly, not through the proxy, so no fault can skew the counts.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::evidence::FoundPost;
use super::jobs::Job;
use crate::io::http::Http;
use crate::io::wordpress::{Client, Credentials};
use crate::model::config::Site;
use crate::model::fields::{Field, Fields};
use crate::sandbox::scratch::{site_at, stand_in_credentials};
use crate::sandbox::{PluginMode, Served, StandIn, serve};
use crate::support::clock::SystemClock;
use crate::support::interrupt::Interrupt;
use crate::support::problem::Result;
use crate::support::text::shell_word;

pub struct Target {
    pub site: Site,
    pub(super) credentials: Credentials,
    /// Heeds no interrupt, so that a drill which is cut short can still list what it made.
    pub(super) client: Client,
    embedded: Option<Served>,
}

impl Target {
    pub fn real(site: Site, credentials: Credentials) -> Self {
        let (http, clock) = (Rc::new(Http::new(&site.url, site.timeout)), Rc::new(SystemClock));
        let client = Client::new(site.url.clone(), credentials.clone(), http, clock, Interrupt::default());
        Self { site, credentials, client, embedded: None }
    }

    pub fn embedded(plugin: PluginMode) -> Result<Self> {
        let served = serve(StandIn::new())?;
        served.site().set_plugin(plugin);
        let site = site_at(served.url())?;
        let credentials = stand_in_credentials(&site)?;
        Ok(Self { embedded: Some(served), ..Self::real(site, credentials) })
    }

    pub(super) fn is_embedded(&self) -> bool {
        self.embedded.is_some()
    }

    /// Times one read. Checking the credentials first opens the connection, so its set-up is not timed.
    pub(super) async fn round_trip(&self) -> Result<Duration> {
        self.client.account().await?;
        let began = Instant::now();
        self.client.is_answering().await;
        Ok(began.elapsed())
    }

    /// Every draft with a job's slug or a suffixed form of it, and that very slug in any other status.
    pub(super) async fn posts(&self, jobs: &[Job]) -> Result<Vec<FoundPost>> {
        let fields = Fields::from([Field::Slug, Field::Status]);
        let slugs = Vec::from_iter(jobs.iter().map(|job| job.id.clone()));
        let mut rows = self.client.posts_by_slug("post", &slugs, &fields).await?.rows;
        rows.extend(self.client.drafts("post", &fields).await?);
        rows.retain(|row| jobs.iter().any(|job| job.owns(row.slug())));
        let by_id = BTreeMap::from_iter(rows.iter().map(|row| (row.id.0, row)));
        let found = by_id.into_iter().map(|(id, row)| FoundPost {
            id,
            slug: row.slug().to_owned(),
            status: row.status_name().to_owned(),
        });
        Ok(found.collect())
    }

    /// A shell command that deletes these posts for good. `None` if nothing will outlast the drill.
    pub(super) fn removal(&self, ids: &BTreeSet<u64>) -> Option<String> {
        (!self.is_embedded() && !ids.is_empty()).then(|| removal(&self.site, ids))
    }
}

/// It names the variables that hold the secret. It is a POST, as nginx answers 405 to a DELETE of `/`.
fn removal(site: &Site, ids: &BTreeSet<u64>) -> String {
    let mut login = match &site.token_env {
        Some(token) => format!("-H \"Authorization: Bearer ${token}\""),
        None => format!("-u \"${}:${}\"", site.user_env, site.password_env),
    };
    login.extend(site.headers_env.iter().map(|(header, variable)| format!(" -H \"{header}: ${variable}\"")));
    // Plain HTTP means loopback, and a proxy would read the password.
    let direct = if site.url.scheme() == "http" { " --noproxy '*'" } else { "" };
    let ids = Vec::from_iter(ids.iter().map(u64::to_string)).join(",");
    let address =
        shell_word(&format!("{}?rest_route=/wp/v2/posts/{{{ids}}}&force=true&_fields=id", site.url));
    format!(
        "curl -fsS{direct} {login} -d '' -H 'X-HTTP-Method-Override: DELETE' \\\n  \
         -w '%{{http_code}} %{{url_effective}}\\n' -o /dev/null \\\n  {address}"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_removal_names_a_token_and_quotes_the_address() {
        let site =
            Site { token_env: Some("TOKEN".to_owned()), ..site_at("https://example.com/it's").unwrap() };
        let command = removal(&site, &BTreeSet::from([7, 9]));
        assert!(command.starts_with(r#"curl -fsS -H "Authorization: Bearer $TOKEN" -d"#), "{command}");
        let address = r"'https://example.com/it'\''s/?rest_route=/wp/v2/posts/{7,9}&force=true&_fields=id'";
        assert!(command.ends_with(address), "{command}");
    }
}
