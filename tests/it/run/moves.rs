//! Addresses that change under us: a new domain, and images that are converted or deleted.

use serde_json::json;
use slotpress::sandbox::{Canned, Fault, WriteKind};

use super::HELD;
use crate::support::{Scenario, on_both_sites, on_real_site, png};

on_real_site!(
    a_new_domain_needs_only_the_new_url,
    bodies_that_were_not_replaced_follow_the_new_domain,
    a_converted_image_goes_out_under_its_new_address,
    an_optimisers_rewrite_is_no_drift,
    a_deleted_image_is_noticed_and_mended,
    a_rejected_second_upload_can_be_retried,
    a_push_without_a_reply_does_not_bring_back_a_deleted_image,
);
on_both_sites!(a_restored_post_keeps_its_date);

const BODY: &str = "![A](a.png)\n\n[Plain](plain.md)";

fn publish_with_image(s: &Scenario) {
    s.write("content/a.png", png(1));
    s.post("plain", "");
    s.post_with("old", "", BODY);
    s.merge_and_publish().exits(0);
}

fn move_to_localhost(s: &Scenario) {
    s.write("slotpress.toml", s.read("slotpress.toml").replace("127.0.0.1", "localhost"));
}

fn assert_all_on_localhost(s: &Scenario, posts: &[&str]) {
    for post in posts {
        let content = s.site.post(post).content;
        assert!(content.matches("//localhost").count() == 2 && !content.contains("127.0.0.1"), "{content}");
    }
    s.ci(&["reconcile"]).exits(0);
    s.assert_at_rest(0);
}

fn a_new_domain_needs_only_the_new_url(s: Scenario) {
    publish_with_image(&s);
    s.site
        .wordpress()
        .sql("UPDATE wp_posts SET post_content = REPLACE(post_content, '127.0.0.1', 'localhost')");
    move_to_localhost(&s);
    s.edit("old", "[Plain]", "[Simple]");
    s.post_with("fresh", "", BODY);
    s.merge_and_publish().exits(0);
    assert!(s.site.post("old").content.contains("Simple"));
    assert_all_on_localhost(&s, &["old", "fresh"]);
}

fn bodies_that_were_not_replaced_follow_the_new_domain(s: Scenario) {
    publish_with_image(&s);
    move_to_localhost(&s);
    s.merge_and_publish().exits(0);
    assert_all_on_localhost(&s, &["old"]);
}

fn convert_images(s: &Scenario) {
    let sql = "UPDATE wp_postmeta SET meta_value = REPLACE(meta_value, '.png', '.gif') WHERE meta_key LIKE '_wp_attach%'";
    s.site.wordpress().sql(sql);
}

fn a_converted_image_goes_out_under_its_new_address(s: Scenario) {
    s.post_with("later", "slot: 2041-03-05 07:30", BODY);
    publish_with_image(&s);
    convert_images(&s);
    s.edit("later", "2041", "2021");
    s.post_with("fresh", "", BODY);
    s.merge_and_publish().exits(0);
    assert!(["later", "fresh"].iter().all(|post| s.site.post(post).content.contains(".gif\"")));
    s.ci(&["reconcile"]).exits(HELD).says("no longer has content/a.png");
    s.publish().exits(0);
    assert!(s.site.post("old").content.contains(".gif\""));
    s.ci(&["reconcile"]).exits(0);
    assert_eq!(s.count(WriteKind::Upload), 1);
}

fn an_optimisers_rewrite_is_no_drift(s: Scenario) {
    publish_with_image(&s);
    convert_images(&s);
    s.site.wordpress().sql("UPDATE wp_posts SET post_content = REPLACE(post_content, '.png', '.gif')");
    s.edit("old", "[Plain]", "[Simple]");
    s.merge_and_publish().exits(0);
    let content = s.site.post("old").content;
    assert!(content.contains("Simple") && content.contains(".gif\""), "{content}");
}

fn a_deleted_image_is_noticed_and_mended(s: Scenario) {
    s.post("cover", "image: a.png");
    publish_with_image(&s);
    s.site.editor().delete(&format!("/wp/v2/media/{}?force=true", s.site.media()[0].id)).is(200);
    s.ci(&["reconcile"]).exits(HELD).says("no longer has content/a.png");
    s.publish().exits(0);
    let [media] = s.site.media().try_into().unwrap();
    assert_eq!(s.stored("cover")["featured_media"], json!(media.id));
    assert!(s.site.post("old").content.contains(&format!("wp-image-{}", media.id)));
    s.ci(&["reconcile"]).exits(0);
}

fn a_push_without_a_reply_does_not_bring_back_a_deleted_image(s: Scenario) {
    publish_with_image(&s);
    s.site.editor().delete(&format!("/wp/v2/media/{}?force=true", s.site.media()[0].id)).is(200);
    s.git(&s.writer, &["rm", "content/old.md"]);
    s.post_with("new", "", "A new ![A](a.png)");
    s.merge();
    s.hook("reference-transaction", "[ \"$1\" != committed ] || ! mkdir once || kill -KILL $PPID");
    s.publish().exits(0);
    let [media] = s.site.media().try_into().unwrap();
    assert!(s.site.post("new").content.contains(&format!("wp-image-{}", media.id)));
}

fn a_rejected_second_upload_can_be_retried(s: Scenario) {
    publish_with_image(&s);
    s.site.editor().delete(&format!("/wp/v2/media/{}?force=true", s.site.media()[0].id)).is(200);
    s.ci(&["reconcile"]).exits(HELD);
    s.proxy.once(WriteKind::Upload, Fault::Reply(Canned::html(413)));
    s.publish().says("too large");
    s.resolve(&["old", "--retry"]);
    s.publish().exits(0);
    let [media] = s.site.media().try_into().unwrap();
    assert!(s.site.post("old").content.contains(&format!("wp-image-{}", media.id)));
}

fn a_restored_post_keeps_its_date(s: Scenario) {
    s.post("tea", "slot: now\n# live");
    s.merge_and_publish().exits(0);
    let date = s.site.post("tea").date_gmt;
    s.edit("tea", "# live", "draft: true");
    s.merge_and_publish().exits(0);
    std::thread::sleep(std::time::Duration::from_millis(1100));
    s.edit("tea", "draft: true", "# live");
    s.merge_and_publish().exits(0);
    assert_eq!((s.site.post("tea").status.as_str(), s.site.post("tea").date_gmt), ("publish", date));
}
