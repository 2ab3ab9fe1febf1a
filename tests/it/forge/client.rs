//! Finding the forge, guarding the token, and outlasting a busy server.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use http::Method;
use serde_json::json;
use slotpress::io::http::Response;
use slotpress::sandbox::Loopback;

use super::mock::reply;
use super::on_every_forge;
use super::rig::{Fault, Rig, only};

on_every_forge!(
    the_token_reaches_no_other_server,
    a_busy_forge_is_waited_for,
    the_remote_is_enough_to_find_it
);

fn answer(status: u16, header: &'static str, value: &str) -> Fault {
    let mut response: Response = reply(status, json!([]));
    response.headers_mut().insert(header, value.parse().unwrap());
    Fault::Answer(response)
}

fn the_token_reaches_no_other_server(r: Rig) {
    let calls = Arc::new(AtomicUsize::new(0));
    let counted = calls.clone();
    let other = Loopback::start(move |_| {
        counted.fetch_add(1, Ordering::SeqCst);
        Some(reply(200, json!([])))
    });
    let other = other.unwrap();
    r.once(Method::GET, "/issues", answer(307, "location", other.url()));
    r.job("notify").exits(1).says("answered 307").says("if the repository has moved");
    r.once(Method::GET, "/issues", answer(200, "link", &format!("<{}>; rel=\"next\"", other.url())));
    r.job("notify").exits(0);
    let echo = reply(401, json!({"message": format!("bad token {}", r.token("bot"))}));
    r.once(Method::GET, "/issues", Fault::Answer(echo));
    r.job("notify").exits(1).says("bad token [secret]");

    r.s.configure(&format!("forge = {{ kind = 'gitea', url = '{}/team/blog' }}", other.url()), "");
    let number = r.propose("elsewhere");
    r.run_in(&r.s.writer, &format!("plan --base origin/main --comment {number}")).exits(0);
    assert!(only(r.comments(&r.on_pull(number))).text.contains("Another forge is trusted"));
    r.assert_faults_happened();
    assert_eq!(calls.load(Ordering::SeqCst), 0);
}

fn a_busy_forge_is_waited_for(r: Rig) {
    let failed = "notify --after publish --outcome failure";
    r.once(Method::GET, "/issues", answer(429, "retry-after", "3600"));
    r.job(failed).exits(1).says("rate limit");
    let (status, prefix) = r.word((429, "ratelimit"), (403, "x-ratelimit"));
    let spent = http::Response::builder().status(status).header(format!("{prefix}-remaining"), 0);
    let spent = spent.header(format!("{prefix}-reset"), chrono::Utc::now().timestamp() + 3600);
    r.once(Method::GET, "/issues", Fault::Answer(spent.body("Retry later".into()).unwrap()));
    r.job(failed).exits(1).says("rate limit");
    r.once(Method::POST, "/issues", answer(502, "server", "gateway"));
    r.job(failed).exits(1).says("answered 502");
    assert!(r.open_issues().is_empty(), "a create that may have landed is not repeated");

    r.once(Method::GET, "/issues", answer(503, "server", "gateway"));
    r.once(Method::POST, "/issues", answer(r.word(429, 403), "retry-after", "1"));
    r.job(failed).exits(0);
    r.assert_faults_happened();
    only(r.open_issues());
}

fn the_remote_is_enough_to_find_it(r: Rig) {
    r.s.configure("", "");
    let number = r.propose("plain");
    let comment = format!("plan --comment {number}");
    r.run_in(&r.s.writer, &comment).exits(1).says("add to slotpress.toml a `[forge]` table");
    r.s.git(&r.s.writer, &["remote", "set-url", "origin", &format!("{}.git", r.home())]);
    r.s.run(&Vec::from_iter(comment.split(' '))).exits(1).says("FORGE_TOKEN is not set");
    r.run_in(&r.s.writer, &comment).exits(0);
    only(r.comments(&r.on_pull(number)));
}
