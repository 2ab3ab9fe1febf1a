//! Alt text and captions in the media library, and SVG in a body.

use serde_json::{Value, json};
use slotpress::sandbox::{Fault, WriteKind};

use crate::support::{Scenario, on_both_sites, png};

on_both_sites!(
    texts_go_with_the_upload_and_follow_the_file,
    an_editors_text_stays,
    a_post_leaves_the_text_of_another_alone,
    a_draft_says_nothing_on_a_public_item,
    a_lost_reply_is_settled_by_reading,
    an_svg_shows_without_an_upload,
    a_pulled_title_replaces_the_heading_and_a_removed_cover_stays_away,
);

/// The alt text and the caption of each media item, oldest first.
fn library(s: &Scenario) -> Value {
    let texts = |id| {
        let item = s.site.editor().get(&format!("/wp/v2/media/{id}?context=edit")).is(200).body;
        json!([item["alt_text"], item["caption"]["raw"]])
    };
    s.site.media().iter().map(|item| texts(item.id)).collect()
}

fn publish_with_cup(s: &Scenario, front_matter: &str, body: &str) {
    s.write("content/cup.png", png(1));
    s.post_with("tea", front_matter, body);
    s.merge_and_publish().exits(0);
}

fn texts_go_with_the_upload_and_follow_the_file(s: Scenario) {
    publish_with_cup(&s, "image: cup.png\nimage_alt: Salt & 1 < 2, 50%de\nimage_caption: At dawn", "Tea.");
    assert_eq!(library(&s), json!([["Salt & 1 &lt; 2, 50&#37;de", "At dawn"]]));
    assert!(s.proxy.writes_of(WriteKind::Other).iter().all(|write| write.body["alt_text"].is_null()));
    s.pull();

    s.write("content/pot.png", png(2));
    s.edit("tea", "Salt & 1 < 2, 50%de\nimage_caption: At dawn", "A cup");
    s.run(&["plan"]).exits(0).says("image_alt").says("→ A cup");
    s.merge_and_publish().exits(0);
    assert_eq!(library(&s), json!([["A cup", ""]]));

    let long = "pot ".repeat(200) + "end";
    for (old, new) in [("Tea.", format!("![{long}](pot.png)")), (&long, "A *pot*".to_owned())] {
        s.edit("tea", old, &new);
        s.merge_and_publish().exits(0);
        assert!(
            new.replace('*', "").contains(library(&s)[1][0].as_str().filter(|alt| !alt.is_empty()).unwrap())
        );
    }
    assert_eq!(library(&s), json!([["A cup", ""], ["A pot", ""]]));
    s.assert_at_rest(0);
    s.ci(&["reconcile"]).exits(0);
    s.pull();
    s.run(&["audit"]).exits(0);
}

fn an_editors_text_stays(s: Scenario) {
    publish_with_cup(&s, "image: cup.png\nimage_alt: A cup\nimage_caption: At dawn", "Tea.");
    s.site.editor().update("media", s.site.media()[0].id, json!({"alt_text": "A mug"}));
    s.edit("tea", "A cup\nimage_caption: At dawn", "A bowl\nimage_caption: At dusk");
    s.merge_and_publish().exits(0).says("`image_alt` was not sent");
    assert_eq!(library(&s), json!([["A mug", "At dusk"]]));
    s.assert_at_rest(0);
}

fn a_post_leaves_the_text_of_another_alone(s: Scenario) {
    publish_with_cup(&s, "", "![A cup](cup.png)");
    s.post_with("rice", "", "![A bowl](cup.png)");
    s.merge_and_publish().exits(0);
    assert_eq!((library(&s), s.site.post("rice").status), (json!([["A cup", ""]]), "publish".into()));
}

fn a_draft_says_nothing_on_a_public_item(s: Scenario) {
    publish_with_cup(&s, "", "![](cup.png)");
    let id = s.site.media()[0].id;
    s.post("news", &format!("draft: true\nimage: {id}\nimage_caption: The merger"));
    s.merge_and_publish().exits(0);
    s.edit("news", "All on", "More on");
    s.merge_and_publish().exits(0);
    assert_eq!(library(&s), json!([["", ""]]));
    s.edit("news", "draft: true\n", "");
    s.merge_and_publish().exits(0);
    assert_eq!(library(&s), json!([["", "The merger"]]));
}

fn a_lost_reply_is_settled_by_reading(s: Scenario) {
    publish_with_cup(&s, "", "![A cup](cup.png)");
    s.proxy.set_rule(|call| {
        call.writes.iter().any(|it| it.body["alt_text"].is_string()).then_some(Fault::LoseReply)
    });
    s.edit("tea", "A cup", "A mug");
    s.merge_and_publish().exits(0);
    assert_eq!(library(&s), json!([["A mug", ""]]));
    assert!(s.site.post("tea").content.contains("A mug"));
}

fn an_svg_shows_without_an_upload(s: Scenario) {
    s.write("content/dot.svg", "<svg/>");
    s.post_with("tea", "", "![A dot](dot.svg)\n\nWarm.");
    s.merge_and_publish().exits(0);
    let content = s.site.post("tea").content;
    assert!(content.contains(r#"<img src="data:image/svg+xml;base64,PHN2Zy8+""#), "{content}");
    assert_eq!(s.site.media(), []);
    s.by_hand("tea", json!({"content": content.replace("Warm", "Hot").replace("A dot", "A spot")}));
    s.decide(&["pull", "tea"]);
    assert!(s.read("content/tea.md").ends_with("![A spot](dot.svg)\n\nHot.\n"));
    s.assert_at_rest(0);
}

fn a_pulled_title_replaces_the_heading_and_a_removed_cover_stays_away(s: Scenario) {
    s.write("content/cup.png", png(1));
    s.write("content/tea.md", "---\ndate: 2024-02-01\ncover: cup.png\n---\n\n# Green tea\n\nWarm.\n");
    s.merge_and_publish().exits(0);
    s.by_hand("tea", json!({"content": s.site.post("tea").content.replace("Warm", "Hot")}));
    s.decide(&["pull", "tea"]);
    assert!(s.read("content/tea.md").ends_with("---\n\n# Green tea\n\nHot.\n"));
    s.by_hand("tea", json!({"title": "On &amp;amp;", "featured_media": 0}));
    s.decide(&["pull", "tea"]);
    assert!(s.read("content/tea.md").ends_with("image: false\ntitle: \"On &amp;amp;\"\n---\n\nHot.\n"));
    s.assert_at_rest(0);
}
