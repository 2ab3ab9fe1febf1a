//! Lets `check.js` call the renderer: a JSON array of strings in, the same out.

use std::error::Error;
use std::{env, io};

use slotpress::model::canonical::canonical;
use slotpress::model::render::{self, Math};

fn main() -> Result<(), Box<dyn Error>> {
    let function: fn(&str) -> String = match env::args().nth(1).as_deref() {
        Some("blocks") => |markdown| render::blocks(markdown, &|_| None),
        Some("mathml") => |markdown| render::blocks_with(Math::MathMl, markdown, &|_| None),
        Some("canonical") => canonical,
        Some("markdown") => |html| slotpress::model::convert::to_markdown(html, &|_| None),
        _ => return Err("usage: render blocks|mathml|canonical|markdown".into()),
    };
    let inputs: Vec<String> = serde_json::from_reader(io::stdin().lock())?;
    let outputs: Vec<String> = inputs.iter().map(|input| function(input)).collect();
    Ok(serde_json::to_writer(io::stdout().lock(), &outputs)?)
}
