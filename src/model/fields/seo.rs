//! The keys under `seo`, and where each SEO plugin keeps them.

use serde_json::Value;

use super::entities;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumIter, strum::EnumString, strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
pub enum Seo {
    Title,
    Description,
    Canonical,
    NoIndex,
}

/// A post meta key of one SEO plugin.
pub struct MetaKey {
    pub name: &'static str,
    /// For a switch: its words for off and on.
    words: Option<[&'static str; 2]>,
}

const fn text(name: &'static str) -> MetaKey {
    MetaKey { name, words: None }
}

impl Seo {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Yoast's, Rank Math's and SEOPress's. Rank Math keeps `noindex` in a list with other rules, which only
    /// the companion plugin can change without losing those.
    pub fn meta_keys(self) -> &'static [MetaKey] {
        match self {
            Self::Title => {
                &const { [text("_yoast_wpseo_title"), text("rank_math_title"), text("_seopress_titles_title")] }
            }
            Self::Description => {
                &const {
                    [
                        text("_yoast_wpseo_metadesc"),
                        text("rank_math_description"),
                        text("_seopress_titles_desc"),
                    ]
                }
            }
            Self::Canonical => {
                &const {
                    [
                        text("_yoast_wpseo_canonical"),
                        text("rank_math_canonical_url"),
                        text("_seopress_robots_canonical"),
                    ]
                }
            }
            Self::NoIndex => &[
                MetaKey { name: "_yoast_wpseo_meta-robots-noindex", words: Some(["0", "1"]) },
                MetaKey { name: "_seopress_robots_index", words: Some(["", "yes"]) },
            ],
        }
    }

    /// What to send for a file's value.
    pub fn to_site(filed: &Value) -> Value {
        filed.as_str().map_or_else(|| filed.clone(), |text| entities::for_text_field(text).into())
    }
}

impl MetaKey {
    pub fn to_meta(&self, value: &Value) -> Value {
        self.words.map_or_else(|| value.clone(), |words| words[usize::from(*value == true)].into())
    }

    pub fn to_field(&self, stored: &Value) -> Value {
        self.words.map_or_else(|| stored.clone(), |[_, on]| (*stored == on).into())
    }
}
