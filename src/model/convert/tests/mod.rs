mod front_matter;
mod keep;
mod layout;
mod merge;
mod tagged;
mod to_markdown;

/// The inverse of the renderer tests' `resolve`: from a URL of that site to a file's destination.
fn unresolve(url: &str) -> Option<String> {
    match url {
        "https://example.com/uploads/kite.png" => Some("red%20kite.png".to_owned()),
        "https://example.com/soup/#stock" => Some("soup.md#stock".to_owned()),
        _ => None,
    }
}

fn block(name: &str, html: &str) -> String {
    format!("<!-- wp:{name} -->\n{html}\n<!-- /wp:{} -->", name.split(' ').next().unwrap())
}

fn paragraph(words: &str) -> String {
    block("paragraph", &format!("<p>{words}</p>"))
}
