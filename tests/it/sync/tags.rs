//! A post with a generator's tags, through every command that reads a body.

use super::{assert_at_rest, editor_replaces, publish};
use crate::support::{Scenario, on_both_sites, png};

on_both_sites!(an_editors_change_comes_back_and_the_tags_stay);

const PAST: &str = "date: 2024-02-01 07:30";

fn an_editors_change_comes_back_and_the_tags_stay(s: Scenario) {
    s.write("content/cup.png", png(1));
    s.write("shortcodes/notice.md", "**{{ kind }}**\n\n{{ body }}\n");
    s.post("soup", PAST);
    let body = "Try [soup]({{< ref \"soup\" >}}) first.\n\n{{< figure src=\"cup.png\" caption=\"At dawn\" >}}\n\n\
        {{< notice kind=\"Tip\" >}}\nMind the gap.\n{{< /notice >}}\n\n{{< youtube abc >}}";
    s.post_with("tea", PAST, body);
    publish(&s);
    let content = s.site.post("tea").content;
    assert!(["/uploads/", "wp:embed", "<strong>Tip"].iter().all(|it| content.contains(it)), "{content}");

    let mut expected = s.read("content/tea.md");
    for (old, new) in [("first", "last"), ("dawn", "dusk"), ("gap", "step")] {
        editor_replaces(&s, "tea", old, new);
        expected = expected.replace(old, new);
    }
    s.decide(&["pull", "tea"]);
    assert_eq!(s.read("content/tea.md"), expected);
    assert_at_rest(&s);

    // Both sides change the post, git through its template.
    editor_replaces(&s, "tea", "last", "again");
    s.write("shortcodes/notice.md", "*{{ kind }}*\n\n{{ body }}\n");
    s.merge();
    s.decide(&["pull", "tea"]);
    assert_eq!(s.read("content/tea.md"), expected.replace("last", "again"));
    s.ci(&["publish"]).exits(0);
    let content = s.site.post("tea").content;
    assert!(content.contains("<em>Tip") && content.contains("again"), "{content}");
}

#[test]
fn a_changed_template_is_planned_and_needs_approval_again() {
    let s = Scenario::new();
    let become_user = |email| s.git(&s.writer, &["config", "user.email", email]);
    s.configure("approvals = 1", "");
    s.write("shortcodes/offer.md", "Save 10%.\n");
    s.post_with("tea", PAST, "{{< offer >}}");
    s.post("rice", PAST);
    s.merge();
    become_user("ann@example.com");
    s.decide(&["approve", "tea", "rice"]);
    s.ci(&["publish"]).exits(0);
    s.pull();

    s.write("shortcodes/offer.md", "Save 20%.\n");
    s.commit();
    let plan = s.run(&["plan", "--base", "origin/main"]);
    plan.says("tea").says("shortcodes/offer.md").says("20");
    assert!(!plan.stdout.contains("rice"), "{plan}");
    s.run(&["approve", "tea"]).exits(1).says("the last to change");
    s.merge();
    s.ci(&["publish"]).exits(3);
    assert!(s.site.post("tea").content.contains("10%"));
    become_user("bob@example.com");
    s.pull();
    s.decide(&["approve", "tea"]);
    s.ci(&["publish"]).exits(0);
    assert!(s.site.post("tea").content.contains("20%"));
}

#[test]
fn check_names_an_unknown_tag_once() {
    let s = Scenario::new();
    s.post_with("tea", "", "{{< pic src=\"a.png\" >}}\n\n{{< pic src=\"b.png\" >}}");
    s.post_with("rice", "", "{{< pic src=\"c.png\" alt=\"Rice\" >}}");
    let check = s.run(&["check"]);
    check.exits(1).says("3 uses in 2 posts").says("{{ figure(src=src, alt=alt) }}");
    assert_eq!(check.stdout.matches("shortcodes/pic.md").count(), 1, "{check}");
}
