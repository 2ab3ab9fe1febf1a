//! `calendar`, and `new`, which draws on the same grid.

use serde_json::Value;

use crate::support::Scenario;

fn with_grid() -> Scenario {
    let s = Scenario::new();
    s.configure("slots = ['07:30', '14:30']", "");
    s
}

fn slots(s: &Scenario, period: &[&str]) -> Vec<Value> {
    let json = s.run(&[&["calendar", "--format", "json"], period].concat()).exits(0).json();
    json["slots"].as_array().unwrap().clone()
}

#[test]
fn a_slot_is_taken_by_any_claim_and_by_nothing_else() {
    let s = with_grid();
    s.post("tea", "slot: 2031-03-01 07:30");
    s.merge();
    s.ci(&["publish"]).exits(0);
    s.pull();
    s.post("dated", "date: 2031-03-01 14:30");
    s.post("broken", "slot: 2031-03-02 07:30\nimage: gone.png");
    s.post("sketch", "slot: 2031-03-02 14:30\ndraft: true");
    let month = s.run(&["calendar", "--month", "2031-03"]);
    month.exits(0).says("4 posts, 59 free slots").says(
        "Sat 2031-03-01  07:30  timed      tea  About tea
                14:30  new        dated  About dated  (claims no slot)
                14:30  free
Sun 2031-03-02  07:30  error      broken  About broken
                14:30  new        sketch  About sketch  (stays a draft)
Mon 2031-03-03  07:30  free\n",
    );
    let posts = |period| slots(&s, period).iter().filter(|slot| slot["state"] != "free").count();
    assert_eq!((posts(&[]), posts(&["--days", "30"])), (4, 0));
    s.run(&["calendar", "--month", "2031-13"]).exits(2);
}

#[test]
fn the_ics_file_keeps_a_title_as_text_and_a_moved_post_as_one_event() {
    let s = Scenario::new();
    let title = format!("Tea, milk; \\ END:VEVENT {}", "茶".repeat(60));
    s.post("tea", &format!("title: {title}\nslot: 2031-03-05 07:30"));
    let ics = || s.run(&["calendar", "--format", "ics"]).exits(0).stdout.clone();
    assert!(ics().split("\r\n").all(|line| line.len() <= 75 && !line.contains('\n')));
    let unfolded = ics().replace("\r\n ", "");
    assert!(
        unfolded.contains(&format!(r"SUMMARY:Tea\, milk\; \\ END:VEVENT {}", "茶".repeat(60))),
        "{unfolded}"
    );
    assert!(unfolded.contains("DTSTART:20310304T233000Z"));
    s.edit("tea", "03-05", "03-06");
    assert!(ics().contains(unfolded.lines().find(|line| line.starts_with("UID:")).unwrap()));
}

#[test]
fn new_posts_take_the_free_slots_in_turn() {
    let s = with_grid();
    assert_eq!(s.run(&["new", "Green tea: #1"]).exits(0).says("Next:").stdout, "content/green-tea-1.md\n");
    // A file with errors keeps its slot.
    s.edit("green-tea-1", "slot:", "image: gone.png\nslot:");
    s.run(&["new", "Rice"]).exits(0);
    let slots = slots(&s, &["--days", "3"]);
    assert_eq!([&slots[0]["id"], &slots[1]["id"], &slots[2]["state"]], ["green-tea-1", "rice", "free"]);
}

#[test]
fn new_refuses_what_is_taken_and_overwrites_nothing() {
    let s = Scenario::new();
    s.post("gone", "");
    s.merge();
    s.ci(&["publish"]).exits(0);
    s.pull();
    s.git(&s.writer, &["rm", "content/gone.md"]);
    s.post("deep/tea", "slot: 2031-03-05 07:30\nslug: chai");
    s.write("content/notes.md", "Not a post.");
    s.run(&["new", "Tea"]).exits(1).says("the id `tea` is already that of content/deep/tea.md");
    s.run(&["new", "Chai"]).exits(1).says("the slug `chai`");
    s.run(&["new", "Gone"]).exits(1).says("in the ledger");
    s.run(&["new", "Notes"]).exits(1).says("the file exists");
    s.run(&["new", "Rice", "--slot", "2031-03-04T23:30Z"]).exits(1).says("is taken");
    s.run(&["new", "Rice"]).exits(0).says("stays a draft");
    assert_eq!(
        [s.read("content/notes.md"), s.read("content/rice.md")],
        ["Not a post.", "---\ntitle: Rice\n---\n\n"]
    );
}
