//! Plugins that change what is saved.

use slotpress::sandbox::{Fault, WriteKind};

use super::HELD;
use crate::support::{Scenario, on_real_site};

on_real_site!(an_accepted_filter_holds_no_later_edit, a_transliterated_draft_cannot_be_called_absent);

fn an_accepted_filter_holds_no_later_edit(s: Scenario) {
    s.with_plugin(
        "nofollow",
        r#"add_filter('content_save_pre', fn ($html) => str_replace(['<a href', 'Taboo'], ['<a rel=\"nofollow\" href', ''], $html));"#,
    );
    s.post_with("tea", "", "See [one](https://example.com/1).");
    s.merge_and_publish().exits(HELD).says("nofollow");
    s.resolve(&["tea", "--accept"]);
    s.publish().exits(0);
    s.edit("tea", "See", "Try [two](https://example.com/2), or");
    s.merge_and_publish().exits(0);
    assert_eq!(s.site.post("tea").content.matches("nofollow").count(), 2);
    s.ci(&["reconcile"]).exits(0);

    s.edit("tea", "Try", "Taboo");
    s.merge_and_publish().exits(HELD).says("Taboo");
}

fn a_transliterated_draft_cannot_be_called_absent(s: Scenario) {
    s.with_plugin(
        "latin",
        "add_filter('wp_insert_post_data', fn ($post) => ['post_name' => str_replace('%d1%87%d0%b0%d0%b9', 'chaj', $post['post_name'])] + $post);",
    );
    s.post("tea", "slug: чай");
    let _ = s.catch(WriteKind::Create, Fault::LoseReply);
    s.merge_and_publish().exits(HELD);
    s.proxy.heal();
    s.resolve(&["tea", "--absent"]);
    s.settle();
    s.publish().exits(HELD).says("(chaj, draft; differs in slug)");
    assert_eq!(s.site.states(), ["chaj draft"]);
}
