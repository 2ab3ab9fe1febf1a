//! An editor's changes to a body that has tags.

use crate::model::convert::merge_tagged;
use crate::model::render::Math;
use crate::model::tags::Generator;
use crate::model::tags::tests::{NOTE, expanded, html};

/// The body after an editor has replaced `old` by `new` on the site.
fn pulled(body: &str, old: &str, new: &str) -> String {
    let found = expanded(body, Generator::Other, NOTE);
    let theirs = html(&found.markdown).replace(old, new);
    let merged =
        merge_tagged(&found.inputs, body, body, &theirs, (&|_| None, &|_| None), Math::Tex, &|_, _| false);
    assert_eq!(merged.conflicts, 0);
    merged.markdown
}

#[test]
fn a_pull_keeps_the_tags() {
    let body = "Warm [broth]({{< ref soup >}}) today.\n{{< youtube abc >}}\n\n{{< comment >}}Secret{{< /comment >}}\n\n\
        {{< note kind=\"Tip\" >}}\nMind the gap.\n{{< /note >}}\n\n{% highlight c %}\nint one;\n{% endhighlight %}\n\nEnd.\n";
    for (old, new) in [
        ("Warm", "Hot"),
        ("broth", "stock"),
        ("gap", "step"),
        ("Tip", "Hint"),
        ("one;", "two;"),
        ("End", "Bye"),
    ] {
        assert_eq!(pulled(body, old, new), body.replace(old, new));
    }
    assert_eq!(pulled(body, "nothing", "changes"), body);
}

#[test]
fn a_tag_that_cannot_spell_a_change_gives_way() {
    let body = "{{< note kind=A >}}b{{< /note >}}\n\n{{< youtube abc >}}\n";
    let merged = pulled(body, "<strong>A</strong>", "<em>A</em>");
    assert!(
        merged.trim().starts_with("*A*\n\nb\n") && merged.ends_with("\n{{< youtube abc >}}\n"),
        "{merged}"
    );
}
