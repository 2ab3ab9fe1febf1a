//! Files of a type that stock WordPress refuses.

use serde_json::json;
use slotpress::sandbox::WriteKind;

use crate::support::{Scenario, on_both_sites, on_real_site};

on_both_sites!(
    a_linked_file_is_offered_inside_an_archive,
    a_shown_file_shows_though_it_is_linked_too,
    a_file_too_large_for_the_body_becomes_a_link,
    a_post_goes_without_a_featured_svg,
    a_rejected_file_is_sent_again_inside_an_archive,
);

on_real_site!(a_file_that_the_site_has_taken_keeps_its_upload);

const SCRIPT: &str = "#!/usr/bin/env python3\nprint('tea')\n";

/// The addresses of a post's links.
fn links(s: &Scenario, slug: &str) -> Vec<String> {
    let content = s.site.post(slug).content;
    content.split("href=\"").skip(1).map(|rest| rest.split('"').next().unwrap().to_owned()).collect()
}

fn a_linked_file_is_offered_inside_an_archive(s: Scenario) {
    s.write("content/brew.py", SCRIPT);
    s.write("content/brew.c", "#include <stdio.h>\nint main(void) { return 0; }\n");
    s.write("content/Makefile", "all:\n\ttrue\n");
    s.post_with("tea", "", "[Python](brew.py), [C](brew.c) and [make](Makefile)");
    s.run(&["check"]).exits(0).says("content/brew.py is offered inside a ZIP archive");
    s.merge_and_publish().exits(0);
    let links = links(&s, "tea");
    assert!(links.len() == 3 && links.iter().all(|link| link.ends_with(".zip")), "{links:?}");
    let bytes = s.site.visitor().open(&links[0]).is(200).bytes;
    assert_eq!(bytes, slotpress::support::zip::pack([("brew.py".to_owned(), SCRIPT.as_bytes())]).unwrap());
    s.assert_at_rest(0);
}

fn a_shown_file_shows_though_it_is_linked_too(s: Scenario) {
    s.write("content/dot.svg", "<svg/>");
    s.write("content/chart.js", "draw()");
    let body = "[![A dot](dot.svg)](dot.svg)\n\n<script src=\"chart.js\"></script>\n\n<div><noscript><img src=\"dot.svg\"></noscript></div>\n\nWarm.";
    s.post_with("tea", "", body);
    s.merge_and_publish().exits(0);
    s.post_with("soup", "", "![A dot](dot.svg)");
    s.merge_and_publish().exits(0);
    let (content, image) = (s.site.post("tea").content, "<img src=\"data:image/svg+xml;base64,PHN2Zy8+\"");
    assert!(content.contains(&format!(".zip\">{image}")), "{content}");
    assert!(content.contains("<script src=\"data:text/javascript;base64,ZHJhdygp\">"), "{content}");
    assert!(content.contains(&format!("<noscript>{image}")), "{content}");
    assert!(s.site.post("soup").content.contains(image));
    assert_eq!(s.site.media().len(), 1);

    s.by_hand("tea", json!({"content": content.replace("A dot", "A spot")}));
    s.decide(&["pull", "tea"]);
    assert!(
        s.read("content/tea.md").contains(&body.replace("A dot", "A spot")),
        "{}",
        s.read("content/tea.md")
    );
    s.assert_at_rest(0);
}

fn a_file_too_large_for_the_body_becomes_a_link(s: Scenario) {
    s.write("content/map.svg", format!("<svg>{}</svg>", " ".repeat(600 << 10)));
    s.post_with("tea", "", "![A map](map.svg)\n\n<div><img src=\"map.svg\"></div>");
    s.merge_and_publish().exits(0);
    let content = s.site.post("tea").content;
    assert!(content.contains(".zip\">A map</a>") && content.contains(".zip\">map.svg</a>"), "{content}");
    s.assert_at_rest(0);
}

fn a_post_goes_without_a_featured_svg(s: Scenario) {
    s.write("content/dot.svg", "<svg/>");
    s.post_with("tea", "image: dot.svg\nimage_alt: A dot", "[A dot](dot.svg)");
    s.run(&["check"]).exits(0).says("cannot be the featured image");
    s.merge_and_publish().exits(0);
    s.assert_tea_published_once();
    assert_eq!(s.stored("tea")["featured_media"], 0);
    s.assert_at_rest(0);
}

fn a_rejected_file_is_sent_again_inside_an_archive(s: Scenario) {
    s.configure("upload_types = ['py']", "");
    s.write("content/brew.py", SCRIPT);
    s.post_with("tea", "", "[Python](brew.py)");
    s.merge_and_publish().exits(1).says("rest_upload_sideload_error");
    s.configure("", "");
    s.merge_and_publish().exits(0);
    s.assert_tea_published_once();
    assert_eq!(s.count(WriteKind::Upload), 2);
}

fn a_file_that_the_site_has_taken_keeps_its_upload(s: Scenario) {
    s.with_plugin("svg", "add_filter('upload_mimes', fn($types) => $types + ['svg' => 'image/svg+xml']);");
    s.configure("upload_types = ['svg']", "");
    s.write("content/dot.svg", "<svg xmlns=\"http://www.w3.org/2000/svg\"/>");
    s.post_with("tea", "image: dot.svg", "[![A dot](dot.svg)](dot.svg)");
    s.merge_and_publish().exits(0);
    s.configure("", "");
    s.merge();
    s.assert_at_rest(0);
    s.edit("tea", "A dot", "A spot");
    s.merge_and_publish().exits(0);
    assert_eq!(s.site.post("tea").content.matches(".svg\"").count(), 2);
    assert_eq!(s.stored("tea")["featured_media"], s.site.media()[0].id);
}
