//! Packs the companion plugin's source, as one must-use file or as an ordinary plugin.

use crate::support::problem::Result;
use crate::support::zip;

macro_rules! parts {
    ($($name:literal),+) => {
        [$((concat!("src/", $name, ".php"), include_str!(concat!("../../plugin/src/", $name, ".php")))),+]
    };
}

/// The files that the main one requires, by their paths from it.
const PARTS: &[(&str, &str)] = &parts![
    "settings", "refusals", "storage", "key", "seo", "state", "row", "guard", "routes", "labels", "order",
    "alarm", "release", "news", "batch", "admin"
];

fn main_file() -> String {
    let version = concat!(" * Version: ", env!("CARGO_PKG_VERSION"), "\n * License:");
    include_str!("../../plugin/slotpress.php").replacen(" * License:", version, 1)
}

/// Each part takes the place of its `require`. Its `namespace` line starts its imports afresh.
pub fn single_file() -> String {
    PARTS.iter().fold(main_file(), |file, (path, php)| {
        let code = php.replacen("<?php", "", 1).replacen("declare(strict_types=1);", "", 1);
        file.replacen(&format!("require __DIR__ . '/{path}';"), &code, 1)
    })
}

/// The parts stay apart here: PHP declares a file's functions before it runs a line, so a single file could
/// not stand aside for a must-use copy.
pub fn zip() -> Result<Vec<u8>> {
    let main = main_file();
    let files = [("slotpress.php", main.as_str())].into_iter().chain(PARTS.iter().copied());
    zip::pack(files.map(|(path, php)| (format!("slotpress/{path}"), php.as_bytes())))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_single_file_needs_no_other() {
        let file = super::single_file();
        assert!(!file.contains("__DIR__"));
        assert_eq!((file.matches("<?php").count(), file.matches("declare(").count()), (1, 1));
    }
}
