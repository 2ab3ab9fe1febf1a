//! Parses the output of `git ls-remote` and `git push`.

use std::collections::BTreeMap;

use gix::ObjectId;

use super::process::Output;

/// How hosts turn a client away before a push begins.
const DENIALS: [&str; 10] = [
    "authentication failed",
    "could not read username",
    "could not read password",
    "returned error: 401",
    "returned error: 403",
    "permission denied",
    "permission to ",
    "access denied",
    "read only",
    "not allowed to push",
];

/// How GitHub, GitLab and Gitea refuse a commit that is not signed.
const SIGNATURE_RULES: [&str; 3] = ["verified signature", "must be signed", "unverified commit"];

pub fn asks_for_signature(refusal: &str) -> bool {
    SIGNATURE_RULES.iter().any(|words| refusal.to_lowercase().contains(words))
}

/// A remote's refs at one moment.
#[derive(Clone, Debug, Default)]
pub struct RefListing {
    /// The default branch, which HEAD names; `None` if that has no commit yet.
    pub head: Option<String>,
    /// Each ref's commit, by the ref's full name.
    pub refs: BTreeMap<String, ObjectId>,
}

impl RefListing {
    /// Reads the output of `git ls-remote --symref`.
    pub fn parse(output: &str) -> Self {
        let mut listing = Self::default();
        for (target, name) in output.lines().filter_map(|line| line.split_once('\t')) {
            if let Ok(id) = ObjectId::from_hex(target.as_bytes()) {
                listing.refs.insert(name.to_owned(), id);
            } else if name == "HEAD" {
                listing.head = target.strip_prefix("ref: refs/heads/").map(str::to_owned);
            }
        }
        listing
    }

    pub fn tip(&self, branch: &str) -> Option<ObjectId> {
        self.refs.get(&branch_ref(branch)).copied()
    }
}

pub fn branch_ref(branch: &str) -> String {
    format!("refs/heads/{branch}")
}

/// How one call of `git push` ended. Each text is what git and the remote said.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PushReply {
    Accepted,
    /// The ref was moved, but not the markers: git leaves a hidden ref out even of an atomic push.
    AcceptedAlone(String),
    /// The ref was not moved. A lost race and a branch rule can read the same: only the refs tell them apart.
    Rejected(String),
    /// The remote refused the credentials, before the push began.
    Denied(String),
    /// No verdict came, so the push may or may not have landed.
    Silence(String),
}

impl PushReply {
    /// What `git push --porcelain` says of the ref called `name`.
    pub fn parse(output: &Output, name: &str) -> Self {
        let status = output.stdout.lines().find_map(|line| {
            let mut fields = line.split('\t');
            let (flag, refspec, summary) = (fields.next()?, fields.next()?, fields.next()?);
            (refspec.split_once(':')?.1 == name).then_some((flag, summary))
        });
        let words = output.stderr.clone();
        match status {
            Some((" " | "*" | "=" | "+", _)) => Self::Accepted,
            Some((_, summary)) if summary.contains("rejected]") => Self::Rejected(
                format!("{}\n    {words}", summary.replace(char::is_control, " ")).trim_end().to_owned(),
            ),
            None if words.contains("does not support --atomic") => Self::Rejected(words),
            None if DENIALS.iter().any(|denial| words.to_lowercase().contains(denial)) => Self::Denied(words),
            _ if words.is_empty() => Self::Silence("git ended without an answer".to_owned()),
            _ => Self::Silence(words),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(stdout: &str, stderr: &str) -> PushReply {
        PushReply::parse(
            &Output { code: Some(1), stdout: stdout.into(), stderr: stderr.into() },
            "refs/heads/a",
        )
    }

    #[test]
    fn only_the_line_of_the_pushed_ref_counts() {
        let stdout =
            "To x\n=\t1:refs/heads/b\t[up to date]\n!\t2:refs/heads/a\t[rejected] (stale info)\nDone\n";
        assert_eq!(answer(stdout, ""), PushReply::Rejected("[rejected] (stale info)".into()));
        assert_eq!(answer("To x\n \t2:refs/heads/a\t1..2\nDone\n", ""), PushReply::Accepted);
    }

    #[test]
    fn a_missing_report_proves_nothing() {
        let stdout = "To x\n!\t2:refs/heads/a\t[remote failure] (remote failed to report status)\n";
        assert_eq!(answer(stdout, "hung up"), PushReply::Silence("hung up".into()));
        let gateway = "The requested URL returned error: 502";
        assert_eq!(answer("", gateway), PushReply::Silence(gateway.into()));
    }

    #[test]
    fn a_token_without_write_access_is_a_denial() {
        let words = "fatal: unable to access 'https://example.com/': The requested URL returned error: 403";
        assert_eq!(answer("", words), PushReply::Denied(words.into()));
    }

    #[test]
    fn the_default_branch_is_the_one_that_head_itself_names() {
        let id = "1".repeat(40);
        let listing = RefListing::parse(&format!(
            "ref: refs/heads/trunk\tHEAD\n{id}\tHEAD\n{id}\trefs/heads/trunk\nref: refs/heads/x\trefs/heads/HEAD\n"
        ));
        assert_eq!(listing.head.as_deref(), Some("trunk"));
        assert_eq!(listing.tip("trunk").unwrap().to_string(), id);
    }
}
