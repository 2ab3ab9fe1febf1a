//! Reads `seo` and `acf`, whose members are for the site's plugins.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::header::{cut_short, object, prose};
use super::keys::{Keys, normal};
use crate::model::document::Member;
use crate::model::fields::{Field, Seo};
use crate::support::problem::{Problem, Result};

pub fn read(keys: &mut Keys) -> BTreeMap<Field, Json> {
    let acf = keys.read(&["acf"], |member| member.map().map(object).transpose()).unwrap_or_default();
    let mut fields = BTreeMap::from_iter(acf.into_iter().map(|(name, value)| (Field::acf(&name), value)));
    let members = keys.read(&["seo"], |member| Ok(member.map().map(<[Member]>::to_vec)));
    for member in members.iter().flatten().filter(|member| !member.is_empty()) {
        let Ok(key) = normal(&member.key).parse() else {
            keys.leave_to_theme(format!("seo.{}", member.key));
            continue;
        };
        keys.notes.warnings.extend(doubt(key, member));
        let Some(value) = keys.notes.keep(seo_value(key, member)).flatten() else { continue };
        if fields.insert(Field::Seo(key), value).is_some() {
            let problem = member.problem(format!("`{}` is given twice", member.key));
            keys.notes.errors.push(problem.hint("keep one of the two"));
        }
    }
    fields
}

/// `noindex: false` is the same as no key.
fn seo_value(key: Seo, member: &Member) -> Result<Option<Json>> {
    Ok(match key {
        Seo::NoIndex => member.flag().ok_or_else(|| member.must_be("true or false"))?.then_some(true.into()),
        Seo::Title | Seo::Description | Seo::Canonical => Some(prose(member.text()?).into()),
    })
}

fn doubt(key: Seo, member: &Member) -> Option<Problem> {
    let is_address =
        |text: &str| url::Url::parse(text).is_ok_and(|url| url.has_host()) && !text.contains(' ');
    match key {
        Seo::Title | Seo::Description => member.is_cut.then(|| cut_short(member)),
        Seo::Canonical => member.scalar().filter(|text| !is_address(text)).map(|_| {
            let problem =
                member.problem("`canonical` is not a full address, so the site may change or drop it");
            problem.hint("write it as `https://example.com/tea/`")
        }),
        Seo::NoIndex => None,
    }
}
