//! Which forge a repository is on: by `[forge]`, or else by CI's variables, or else by the remote's URL.

use bytes::Bytes;
use url::Url;

use super::ForgeKind;
use super::client::{TOKEN, segment};
use crate::io::http::Transport;
use crate::model::config::{ForgeTable, is_private_channel};
use crate::support::problem::{Problem, Result};

const ADD_TABLE: &str = "add to slotpress.toml a `[forge]` table with `kind` (github, gitlab or gitea) and \
                         `url = \"https://git.example.com/team/blog\"`";

type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub kind: ForgeKind,
    /// The root of the REST API, without a trailing slash.
    pub api: String,
    /// Such as `team/blog`.
    pub project: String,
}

/// As much as is known without a request.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Lead {
    Known(Location),
    /// The repository's home page, on a forge of any kind.
    Home(Url),
}

impl Lead {
    pub fn find(table: &ForgeTable, remote_url: Option<&str>, env: Env) -> Result<Self> {
        let home = match (&table.url, Location::of_job(env)) {
            (None, Some((job, _))) => return Ok(Self::Known(job)),
            // The job knows the folder that the forge is served from.
            (Some(url), Some((job, home)))
                if project_path(url) == project_path(&home) && url.origin() == home.origin() =>
            {
                return Ok(Self::Known(job));
            }
            (Some(url), _) => url.clone(),
            (None, None) => remote_url.and_then(home_of_remote).ok_or_else(|| {
                Problem::new("neither CI's variables nor the remote's URL name a forge").hint(ADD_TABLE)
            })?,
        };
        if !is_private_channel(&home) {
            return Err(Problem::new(format!("the remote uses http, so {TOKEN} would travel in the clear"))
                .hint(ADD_TABLE));
        }
        Ok(match table.kind.or_else(|| kind_of_host(home.host_str()?)) {
            Some(kind) => Self::Known(Location::at(kind, &home)),
            None => Self::Home(home),
        })
    }

    /// Asks the server what it is, if that is not known. These requests carry no token.
    pub async fn follow(self, transport: &dyn Transport) -> Result<Location> {
        let home = match self {
            Self::Known(location) => return Ok(location),
            Self::Home(home) => home,
        };
        let probes =
            [(ForgeKind::Gitea, "version"), (ForgeKind::GitLab, "version"), (ForgeKind::GitHub, "meta")];
        for (kind, route) in probes {
            let location = Location::at(kind, &home);
            let Ok(request) = http::Request::get(format!("{}/{route}", location.api)).body(Bytes::new())
            else {
                continue;
            };
            let Ok(reply) = transport.send(request).await else { break };
            let is_json = serde_json::from_slice::<serde_json::Value>(reply.body()).is_ok();
            if is_json && matches!(reply.status().as_u16(), 200 | 401 | 403) {
                return Ok(location);
            }
        }
        let host = home.host_str().unwrap_or_default();
        Err(Problem::new(format!("{host} does not answer as GitHub, GitLab or Gitea does")).hint(ADD_TABLE))
    }

    pub fn address(&self) -> &str {
        match self {
            Self::Known(location) => &location.api,
            Self::Home(home) => home.as_str(),
        }
    }
}

impl Location {
    /// For the repository whose home page is `home`.
    pub fn at(kind: ForgeKind, home: &Url) -> Self {
        let (origin, path) = (home.origin().ascii_serialization(), project_path(home));
        let host = home.host_str().unwrap_or_default();
        // GitLab's groups nest. Elsewhere, what precedes the owner is the folder of the forge itself.
        let start = path.rmatch_indices('/').nth(1).filter(|_| kind != ForgeKind::GitLab);
        let (folder, project) = path.split_at(start.map_or(0, |(slash, _)| slash + 1));
        let api = match kind {
            ForgeKind::GitHub if host == "github.com" || host.ends_with(".ghe.com") => {
                format!("https://api.{host}")
            }
            ForgeKind::GitHub => format!("{origin}/{folder}api/v3"),
            ForgeKind::GitLab => format!("{origin}/api/v4"),
            ForgeKind::Gitea => format!("{origin}/{folder}api/v1"),
        };
        Self { kind, api, project: project.to_owned() }
    }

    /// The forge that runs this job, and the repository's home page there.
    fn of_job(env: Env) -> Option<(Self, Url)> {
        let (kind, api, server, project) = match env("CI_API_V4_URL") {
            Some(api) => (ForgeKind::GitLab, api, env("CI_SERVER_URL"), env("CI_PROJECT_PATH")?),
            None => {
                let api = env("GITHUB_API_URL")?;
                let is_gitea = api.trim_end_matches('/').ends_with("/api/v1");
                let kind = if is_gitea { ForgeKind::Gitea } else { ForgeKind::GitHub };
                (kind, api, env("GITHUB_SERVER_URL"), env("GITHUB_REPOSITORY")?)
            }
        };
        let home = format!("{}/{project}", server.as_ref().unwrap_or(&api).trim_end_matches('/'));
        Some((Self { kind, api: api.trim_end_matches('/').to_owned(), project }, home.parse().ok()?))
    }

    /// The address of `route`, which starts at the API's root if it has a leading slash, and else at the
    /// repository.
    pub(super) fn address_of(&self, route: &str) -> String {
        let Self { api, project, .. } = self;
        let repository = match self.kind {
            _ if route.starts_with('/') => return format!("{api}{route}"),
            ForgeKind::GitLab => format!("{api}/projects/{}", segment(project)),
            ForgeKind::GitHub | ForgeKind::Gitea => format!("{api}/repos/{project}"),
        };
        if route.is_empty() { repository } else { format!("{repository}/{route}") }
    }
}

fn project_path(home: &Url) -> &str {
    let path = home.path().trim_matches('/');
    path.strip_suffix(".git").unwrap_or(path)
}

fn kind_of_host(host: &str) -> Option<ForgeKind> {
    match host {
        "github.com" => Some(ForgeKind::GitHub),
        "gitlab.com" => Some(ForgeKind::GitLab),
        "codeberg.org" | "gitea.com" => Some(ForgeKind::Gitea),
        _ => host.ends_with(".ghe.com").then_some(ForgeKind::GitHub),
    }
}

/// The home page that goes with a remote's URL, without its credentials.
fn home_of_remote(remote: &str) -> Option<Url> {
    let url = match remote.split_once(':') {
        Some((host, path)) if !path.starts_with("//") && !host.contains('/') && host.len() > 1 => {
            Url::parse(&format!("ssh://{host}/{}", path.trim_start_matches('/')))
        }
        _ => Url::parse(remote),
    };
    let url = url.ok().filter(|url| project_path(url).contains('/'))?;
    let origin = match url.scheme() {
        "http" | "https" => url.origin().ascii_serialization(),
        "ssh" => format!("https://{}", url.host_str()?),
        _ => return None,
    };
    format!("{origin}/{}", project_path(&url)).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(table: &ForgeTable, remote: &str, env: &[(&str, &str)]) -> String {
        let env = |name: &str| env.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).to_owned());
        match Lead::find(table, Some(remote), &env) {
            Ok(Lead::Known(location)) => format!("{} {}", location.kind, location.address_of("")),
            Ok(Lead::Home(home)) => format!("ask {home}"),
            Err(problem) => problem.cause,
        }
    }

    #[test]
    fn a_remote_names_its_forge() {
        for (remote, expected) in [
            ("git@github.com:team/blog.git", "github https://api.github.com/repos/team/blog"),
            ("https://x:secret@github.com/team/blog/", "github https://api.github.com/repos/team/blog"),
            ("ssh://git@gitlab.com:22/a/b/c.git", "gitlab https://gitlab.com/api/v4/projects/a%2Fb%2Fc"),
            ("https://codeberg.org/team/blog", "gitea https://codeberg.org/api/v1/repos/team/blog"),
            ("https://x:secret@git.example.com:8443/a/b.git", "ask https://git.example.com:8443/a/b"),
            ("http://git.example.com/a/b", "the remote uses http, so FORGE_TOKEN would travel in the clear"),
            ("/srv/git/blog.git", "neither CI's variables nor the remote's URL name a forge"),
            ("C:/git/team/blog", "neither CI's variables nor the remote's URL name a forge"),
        ] {
            assert_eq!(found(&ForgeTable::default(), remote, &[]), expected);
        }
    }

    #[test]
    fn the_table_comes_before_the_job_and_the_job_before_the_remote() {
        let remote = "git@github.com:other/repo";
        let job = [
            ("GITHUB_API_URL", "http://gitea:3000/api/v1"),
            ("GITHUB_SERVER_URL", "http://gitea:3000"),
            ("GITHUB_REPOSITORY", "a/b"),
        ];
        assert_eq!(found(&ForgeTable::default(), remote, &job), "gitea http://gitea:3000/api/v1/repos/a/b");
        let url = "https://example.com/code/team/blog".parse().ok();
        let table = ForgeTable { kind: Some(ForgeKind::GitHub), url };
        assert_eq!(found(&table, remote, &job), "github https://example.com/code/api/v3/repos/team/blog");
    }
}
