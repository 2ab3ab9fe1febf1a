//! A stopped post in words: the cause, the evidence, and the commands that end it.

use serde::Serialize;

use crate::io::wordpress::edit_link;
use crate::model::config::ApprovalSource;
use crate::model::fields::{self, Field};
use crate::model::ids::PostId;
use crate::model::ledger::{Action, Attempt, Candidate, Finding, History, Kind, Operation, Reason};
use crate::model::plan::{self, Blocker, Hold, Stop, Wait, World};
use crate::support::clock::Time;
use crate::support::text::{count, local_time, shell_word};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Explanation {
    /// A fixed word for programs; `docs/runbook.md` has a section for each.
    pub reason: &'static str,
    pub summary: String,
    pub evidence: Vec<String>,
    pub commands: Vec<Command>,
    /// The run that made the attempt or the finding.
    pub agent: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Command {
    pub run: String,
    pub when: &'static str,
}

pub struct Explainer<'a> {
    pub world: &'a World<'a>,
    pub post: &'a PostId,
}

impl Explainer<'_> {
    /// `None` for a broken post, whose problems speak for themselves.
    pub fn stop(&self, stop: &Stop) -> Option<Explanation> {
        let mut explanation = match stop {
            Stop::Broken(_) => return None,
            Stop::Failed(operation, attempt) => {
                let summary =
                    format!("the site rejected its {}; mend the file, or retry", operation.kind.name());
                self.of_attempt("rejected", summary, operation, attempt)
            }
            Stop::Pending(operation, attempt) => {
                let (kind, settles) = (operation.kind.name(), self.time(attempt.settles));
                let summary = format!(
                    "its {kind} may or may not have been applied; it settles at {settles}, and every run looks again"
                );
                self.of_attempt("unknown-outcome", summary, operation, attempt)
            }
            Stop::Held(hold) => self.hold(hold),
            Stop::Waiting(wait) => self.wait(wait),
        };
        let resolves = plan::remedies(Some(stop), self.history()).into_iter();
        explanation
            .commands
            .splice(..0, resolves.map(|(action, _)| self.resolve(action)).collect::<Vec<_>>());
        let is_live = self.history().binding().is_some_and(|binding| binding.is_live());
        if is_live && self.world.post(self.post).is_some_and(|post| !post.goes_live_at(self.world.now)) {
            explanation.summary += "; its file takes it down, but that waits until this ends";
        }
        let declined = self.history().finding(Reason::Declined);
        explanation.evidence.extend(declined.and_then(|finding| finding.evidence.detail.clone()));
        Some(explanation)
    }

    /// An editor's change that holds nothing.
    pub fn site_change(&self) -> Option<Explanation> {
        let finding = self
            .history()
            .finding(Reason::Drift)
            .filter(|_| !self.world.site_changes(self.post).is_empty())?;
        let mut explanation = self.stop(&Stop::Held(Hold::Found(Blocker::Drift, finding)))?;
        explanation.commands.rotate_right(1);
        let fields = fields::listed(finding.evidence.seen.fields());
        let summary =
            format!("someone changed its {fields} in WordPress (- git, + WordPress); this holds nothing up");
        Some(Explanation { summary, ..explanation })
    }

    pub fn stray(&self) -> Option<Explanation> {
        let finding = self.history().finding(Reason::Stray)?;
        let copies = count(finding.evidence.candidates.len(), "stray draft");
        let summary =
            format!("the site has {copies} of this post; slotpress will neither publish nor delete them");
        let keep = Command { when: "to leave them there", ..self.resolve(Action::Accept) };
        Some(Explanation { commands: vec![keep], ..self.of_finding(summary, finding) })
    }

    fn hold(&self, hold: &Hold) -> Explanation {
        match hold {
            Hold::Person(hold) => {
                let why = hold.reason.as_deref().unwrap_or("no reason given");
                let summary = format!("held by {} since {}: {why}", hold.by, self.time(hold.at));
                Explanation {
                    commands: vec![self.command("release", "", "to let it go on")],
                    ..plain("person", summary)
                }
            }
            Hold::Unproved(operation, attempt) => {
                let summary = format!(
                    "nothing proves whether its {} was applied, and sending it again could make a duplicate",
                    operation.kind.name()
                );
                self.of_attempt("unproved", summary, operation, attempt)
            }
            Hold::Found(blocker, finding) => self.found(*blocker, finding),
            Hold::Altered(operation) => {
                let summary = format!(
                    "the site changed its {} while saving (- sent, + stored)",
                    fields::listed(&operation.altered)
                );
                let mut explanation = self.of_attempt(
                    "altered",
                    summary,
                    operation,
                    &operation.attempts[operation.attempts.len() - 1],
                );
                explanation
                    .evidence
                    .extend(operation.difference.iter().flat_map(|text| text.lines()).map(str::to_owned));
                explanation.evidence.extend(self.own_link());
                explanation
            }
            Hold::Budget(operation, attempt) => {
                let spent = count(self.history().attempts_in_budget(operation).count(), "attempt");
                self.of_attempt(
                    "budget",
                    format!("its {} has failed {spent}", operation.kind.name()),
                    operation,
                    attempt,
                )
            }
            Hold::Late(slot) => plain(
                "late",
                format!(
                    "its slot, {}, was missed by more than `max_late`; retry, or give it a new slot",
                    self.time(*slot)
                ),
            ),
            Hold::Approvals { given, needed } => self.approvals(*given, *needed),
        }
    }

    fn found(&self, blocker: Blocker, finding: &Finding) -> Explanation {
        let evidence = &finding.evidence;
        let summary = match blocker {
            Blocker::Drift => {
                let fields = fields::listed(evidence.seen.fields());
                match evidence.seen.fields().all(|field| self.history().unmatched().contains(field)) {
                    true => {
                        format!("its file and the post in WordPress differ in {fields} (- git, + WordPress)")
                    }
                    false => format!("someone changed its {fields} in WordPress (- git, + WordPress)"),
                }
            }
            Blocker::Deleted => "it was deleted in WordPress, or this user may no longer edit it".to_owned(),
            Blocker::Foreign => {
                "its id on the site now names another post, as after a restored backup or a changed `url`; \
                                 slotpress will not touch that one"
                    .to_owned()
            }
            Blocker::Unprotected => {
                "its file says `protected`, and the post has no password; set one in WordPress, \
                                     or remove `protected`"
                    .to_owned()
            }
            Blocker::Autosave => {
                "an editor has text that is only autosaved, and a write would make WordPress \
                                  discard it (- saved, + autosaved); ask them to save or drop it"
                    .to_owned()
            }
            Blocker::Undone => "a write with no reply does not show, yet the post was saved since: \
                               someone may have undone that write, or taken the post down"
                .to_owned(),
            Blocker::SlugTaken if evidence.candidates.is_empty() || self.history().binding().is_some() => {
                format!(
                    "its slug `{}` is taken on the site; set another `slug`, or change the other post's",
                    evidence.subject.as_deref().unwrap_or_default()
                )
            }
            Blocker::SlugTaken => format!(
                "its slug `{}` is taken on the site; adopt that post, or set another `slug`",
                evidence.subject.as_deref().unwrap_or_default()
            ),
        };
        let mut explanation = self.of_finding(summary, finding);
        if !matches!(blocker, Blocker::Deleted | Blocker::SlugTaken) {
            explanation.evidence.extend(self.own_link());
        }
        if matches!(blocker, Blocker::Drift | Blocker::Undone) {
            explanation.commands.push(self.command("pull", "", "to bring WordPress's version into git"));
        }
        explanation
    }

    fn wait(&self, wait: &Wait) -> Explanation {
        match wait {
            Wait::Parent(parent) => {
                plain("waiting", format!("it waits for its parent, `{parent}`, to go live"))
            }
            Wait::AcceptedLink(other) => plain(
                "waiting",
                format!(
                    "it waits for `{other}` to be public, since the editor's text that was accepted may link to it; \
                     to go first, take that text into git with `slotpress pull`"
                ),
            ),
            Wait::Post(other)
                if self.world.ledger.binding(other).is_some()
                    && !self.world.ledger.history(other).has_lost_its_row() =>
            {
                plain("waiting", format!("it waits for `{other}`, which it links to, to go live"))
            }
            Wait::Post(other) => {
                plain("waiting", format!("it waits for `{other}` to have a draft on the site"))
            }
            Wait::MovedSlot(slot) => {
                let summary = format!(
                    "it is live and stays so; its changes wait for its new time, {} (`draft: true` takes it down)",
                    self.time(*slot)
                );
                plain("moved-slot", summary)
            }
            Wait::Approvals { given, needed } => self.approvals(*given, *needed),
            Wait::Adoption(decision) => plain(
                "adoption",
                format!("the next run will verify and adopt post {}", decision.remote_id.unwrap_or_default()),
            ),
        }
    }

    fn approvals(&self, given: usize, needed: usize) -> Explanation {
        let summary = format!("its present content has {given} of {}", count(needed, "approval"));
        if self.world.config.approvals_from == ApprovalSource::Reviews {
            let how = "a run counts a writer's review of the pull request that changed it; if that is merged, \
                       open another that touches the file, and have it approved";
            return Explanation { evidence: vec![how.to_owned()], ..plain("approvals", summary) };
        }
        Explanation {
            commands: vec![self.command("approve", "", "as a reviewer")],
            ..plain("approvals", summary)
        }
    }

    fn of_attempt(
        &self,
        reason: &'static str,
        summary: String,
        operation: &Operation,
        attempt: &Attempt,
    ) -> Explanation {
        let mut evidence = vec![
            format!("write: {}", what_was_sent(operation)),
            format!("recorded {} by {}, as operation {}", self.time(attempt.at), attempt.agent, operation.id),
        ];
        evidence.extend(
            attempt
                .outcomes
                .iter()
                .filter_map(|outcome| Some(format!("reply: {}", outcome.detail.as_ref()?))),
        );
        if attempt.outcomes.is_empty() {
            evidence.push("that run has recorded no outcome: it is still at work, or was killed".to_owned());
        }
        let look_up = self.history().finding(Reason::Unproved).map(|finding| &finding.evidence);
        match look_up.filter(|look_up| look_up.subject.as_deref() == Some(&*attempt.nonce)) {
            Some(look_up) if look_up.candidates.is_empty() => {
                evidence.push("the last look-up found no candidate".to_owned())
            }
            Some(look_up) => {
                evidence.extend(look_up.candidates.iter().map(|candidate| self.candidate(candidate)))
            }
            None => {}
        }
        Explanation { evidence, agent: Some(attempt.agent.clone()), ..plain(reason, summary) }
    }

    fn of_finding(&self, summary: String, finding: &Finding) -> Explanation {
        let mut evidence = vec![format!("found {} by {}", self.time(finding.at), finding.agent)];
        evidence.extend(finding.evidence.detail.iter().flat_map(|text| text.lines()).map(str::to_owned));
        evidence.extend(finding.evidence.candidates.iter().map(|candidate| self.candidate(candidate)));
        Explanation {
            evidence,
            agent: Some(finding.agent.clone()),
            ..plain(finding.evidence.reason.name(), summary)
        }
    }

    pub fn candidate(&self, Candidate { id, slug, status_name: status, differs }: &Candidate) -> String {
        let differs = if differs.is_empty() {
            String::new()
        } else {
            format!("; differs in {}", fields::listed(differs))
        };
        format!("post {id} ({slug}, {status}{differs}): {}", edit_link(&self.world.site.url, *id))
    }

    fn own_link(&self) -> Option<String> {
        Some(format!("on the site: {}", edit_link(&self.world.site.url, self.history().binding()?.remote_id)))
    }

    fn resolve(&self, action: Action) -> Command {
        let findings = [Reason::SlugTaken, Reason::Unproved]
            .into_iter()
            .filter_map(|reason| self.history().finding(reason));
        let candidates: Vec<_> = findings.flat_map(|finding| &finding.evidence.candidates).collect();
        let id = if let [only] = candidates.as_slice() { only.id.to_string() } else { "ID".to_owned() };
        let (value, when) = match action {
            Action::Adopt => (format!(" {id}"), "if that post on the site is this one"),
            Action::Absent => (String::new(), "if you have made sure that it never arrived"),
            Action::KeepGit => (String::new(), "to write git's version over WordPress's"),
            Action::Retry => (String::new(), "to send it (again)"),
            Action::Forget => (String::new(), "to send the file again, as a new post"),
            Action::Accept => (String::new(), "to leave it in WordPress as it is"),
            Action::Hold | Action::Release | Action::Approve | Action::Bind => (String::new(), ""),
        };
        self.command("resolve", &format!(" --{}{value} --reason \"WHY\"", action.name()), when)
    }

    fn command(&self, name: &str, options: &str, when: &'static str) -> Command {
        let has_several_sites = self.world.config.sites.len() > 1;
        let site =
            if has_several_sites { format!(" --site {}", self.world.site.name) } else { String::new() };
        // An id that starts with a dash would read as an option; its file's path names it as well.
        let path =
            self.world.post(self.post).filter(|_| self.post.starts_with('-')).map(|post| post.path.as_str());
        Command {
            run: format!("slotpress {name} {}{site}{options}", shell_word(path.unwrap_or(self.post))),
            when,
        }
    }

    fn history(&self) -> &History {
        self.world.ledger.history(self.post)
    }

    pub fn time(&self, time: Time) -> String {
        local_time(time, self.world.config.timezone)
    }
}

pub fn plain(reason: &'static str, summary: String) -> Explanation {
    Explanation { reason, summary, ..Explanation::default() }
}

pub fn what_was_sent(operation: &Operation) -> String {
    let about = &operation.about;
    match (&operation.upload, &operation.term) {
        (Some(file), _) => format!("upload {}", file.path),
        (_, Some(term)) => format!("add \"{}\" to {}", term.name, term.taxonomy),
        _ if let Some(file) = &operation.media => match operation.sent.parent() {
            Some(_) => format!("attach the hidden media item of {}", file.path),
            None => format!("hide the media item of {}, which it no longer shows", file.path),
        },
        _ if operation.kind == Kind::Create => {
            format!("create a draft {} \"{}\" with slug {}", about.post_type, about.title, about.slug)
        }
        _ => {
            let others =
                operation.sent.fields().filter(|&field| field != &Field::Status).map(Field::to_string);
            let status = operation
                .sent
                .has(&Field::Status)
                .then(|| format!("status {}", operation.sent.get(&Field::Status)));
            let id = operation.remote_id.unwrap_or_default();
            format!(
                "{} {} {id} ({})",
                operation.kind.name(),
                about.post_type,
                Vec::from_iter(status.into_iter().chain(others)).join(", ")
            )
        }
    }
}
