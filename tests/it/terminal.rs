//! What a person at a terminal gets, and a CI log does not.

use crate::support::{Finished, Scenario};

fn has_colour(finished: &Finished) -> bool {
    finished.exits(0).text().contains("\x1b[")
}

#[test]
fn only_a_terminal_gets_colour_and_no_color_turns_it_off() {
    let s = Scenario::new();
    s.post("tea", "");
    s.merge();
    assert!(has_colour(&s.run_at_terminal("slotpress plan")));
    assert!(!has_colour(&s.run_at_terminal("NO_COLOR=1 slotpress plan")));
    let job = s.ci(&["publish"]);
    assert!(!has_colour(&job));
    assert!(job.stderr.contains("blog: making 1 draft\n") && !job.stderr.contains('\r'), "{job}");
}

#[test]
fn a_terminal_gets_a_bar_with_a_count_unless_it_is_a_jobs() {
    let s = Scenario::new();
    s.post("tea", "");
    s.merge();
    // The bar is drawn a few times a second, so the run must last.
    s.hook("pre-receive", "sleep 0.4");
    let watched = s.run_at_terminal("unset CI; TERM=xterm slotpress publish");
    watched.exits(0).says("0 of 2  blog: making 1 draft").says("1 of 2  blog: publishing 1 post");
    s.post("soup", "");
    s.merge();
    let logged = s.run_at_terminal("CI=true TERM=xterm slotpress publish");
    assert!(!logged.exits(0).says("blog: making 1 draft").text().contains("0 of 2"), "{logged}");
}

#[test]
fn a_person_is_told_of_work_that_a_run_cannot_see() {
    const WARNING: &str = "a run reads only what is committed and pushed";
    let s = Scenario::new();
    s.post("tea", "");
    s.commit();
    s.run_at_terminal("slotpress publish").exits(0).says(WARNING);
    assert!(s.site.states().is_empty());

    s.merge();
    let run = s.run_at_terminal("slotpress publish");
    assert!(!run.exits(0).text().contains(WARNING), "{run}");
    assert_eq!(s.site.states(), ["tea publish"]);
}

#[test]
fn bash_completes_commands_and_their_options() {
    let s = Scenario::new();
    let complete = |words: &str| {
        let at = words.split(' ').count() - 1;
        let script = format!(
            "source <(slotpress completions bash); COMP_WORDS=({words}); COMP_CWORD={at}; \
             _slotpress slotpress ${{COMP_WORDS[-1]}} ${{COMP_WORDS[-2]}}; echo ${{COMPREPLY[@]}}"
        );
        s.run_at_terminal(&script).exits(0).stdout.trim().to_owned()
    };
    assert_eq!(complete("slotpress rec"), "reconcile");
    assert_eq!(complete("slotpress publish --w"), "--wait");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_in_every_format() {
    let s = Scenario::new();
    s.post("tea", "");
    s.merge();
    for command in [
        "--help",
        "--version",
        "plugin",
        "check",
        "plan --format json",
        "plan --format markdown",
        "calendar --format ics",
        "publish",
    ] {
        s.run_at_terminal(&format!("slotpress {command} > /dev/full"))
            .exits(1)
            .says("cannot write the output");
    }
    assert_eq!(s.site.states(), ["tea publish"]);
    s.run(&["preview", "--out", "/dev/full"]).exits(1).says("cannot write the preview");
}

#[test]
fn a_closed_pipe_leaves_the_exit_code_as_it_is() {
    let s = Scenario::new();
    s.post("tea", "slot: never");
    s.merge();
    for (command, code) in [("plugin", 0), ("publish", 1), ("status --format json", 3)] {
        let line = format!("exec 3> >(true); wait $!; slotpress {command} >&3");
        assert!(!s.run_at_terminal(&line).exits(code).text().contains("cannot write"));
    }
}
