//! Text that differs only because addresses have moved, as after a change of domain or the conversion of an
//! image. That is nobody's edit.

use std::collections::BTreeSet;

use url::Url;

use crate::model::content::Post;
use crate::model::fields::{Field, Mark};
use crate::model::ledger::Ledger;
use crate::model::site::Row;

/// The addresses that the site has had.
pub struct Moves {
    present: String,
    former: BTreeSet<String>,
}

impl Moves {
    pub fn of(ledger: &Ledger, url: &Url) -> Self {
        let mut recorded = BTreeSet::new();
        for (_, history) in ledger.histories() {
            let bindings =
                history.decisions().iter().flat_map(|it| &it.binding).map(|it| (&it.site, &it.link));
            for (site, link) in history.operations().map(|it| (&it.site, &it.link)).chain(bindings) {
                // Format 1 has no `site`, so a link's host stands in, with today's path.
                let by_link = || Some(link.as_ref()?.parse::<Url>().ok()?.join(url.path()).ok()?.to_string());
                recorded.extend(site.clone().or_else(by_link));
            }
        }
        recorded.remove(url.as_str());
        Self { present: url.to_string(), former: recorded }
    }

    /// Whether a field of the row would have the recorded mark if the addresses in it were as they were.
    pub fn explain(
        &self,
        field: &Field,
        row: &Row,
        recorded: &Mark,
        post: Option<&Post>,
        ledger: &Ledger,
    ) -> bool {
        let Some(text) = row.value(field).as_str().filter(|_| field.is_prose()) else { return false };
        let with_old_files = post.into_iter().flat_map(Post::assets).fold(text.to_owned(), |text, asset| {
            match ledger.media(&asset.hash).zip(ledger.dead_addresses(&asset.hash).last()) {
                Some((present, former)) => text.replace(&present.url, former),
                None => text,
            }
        });
        let mut earlier = BTreeSet::from([text.to_owned(), with_old_files]);
        earlier.extend(Vec::from_iter(earlier.iter().flat_map(|text| self.moved_back(text))));
        earlier
            .iter()
            .any(|earlier| earlier != text && Mark::of(field, &earlier.as_str().into()) == *recorded)
    }

    /// A recorded address, as it is on the site's present `url`.
    pub fn moved(&self, address: &str) -> String {
        let rest = self.former.iter().find_map(|former| address.strip_prefix(former));
        rest.filter(|_| !address.starts_with(&self.present))
            .map_or(address.to_owned(), |rest| format!("{}{rest}", self.present))
    }

    /// Tools that move a site replace its whole address or only the host, and some do so in JSON too.
    fn moved_back(&self, text: &str) -> Vec<String> {
        let spellings = |url: &str| {
            let whole = url.trim_end_matches('/').to_owned();
            let without_scheme = whole.split_once("://").map_or("", |(_, rest)| rest).to_owned();
            [whole.replace('/', "\\/"), whole, without_scheme]
        };
        let [json, whole, host] = spellings(&self.present);
        let replaced = |[old_json, old_whole, old_host]: [String; 3]| {
            let plain = text.replace(&whole, &old_whole);
            [plain.replace(&json, &old_json), plain, text.replace(&host, &old_host)]
        };
        self.former.iter().map(|former| spellings(former)).flat_map(replaced).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_move_itself_is_forgiven() {
        let moves =
            Moves { present: "https://new.example/".into(), former: ["https://old.example/".into()].into() };
        let body = |host: &str, word: &str| format!(r#"<a href="https://{host}/tea/">{word}</a> on {host}"#);
        let recorded = Mark::of(&Field::Content, &body("old.example", "Tea").into());
        for (seen, is_explained) in [
            (body("new.example", "Tea"), true),
            (body("old.example", "Tea").replace("//old", "//new"), true),
            (body("new.example", "Coffee"), false),
            (body("other.example", "Tea"), false),
        ] {
            let row = Row { values: [(Field::Content, seen.as_str().into())].into(), ..Row::default() };
            let found = moves.explain(&Field::Content, &row, &recorded, None, &Ledger::empty("blog"));
            assert_eq!(found, is_explained, "{seen}");
        }
        assert_eq!(moves.moved("https://old.example/tea/"), "https://new.example/tea/");
    }
}
