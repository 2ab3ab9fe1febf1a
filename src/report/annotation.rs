//! Problems as GitHub Actions annotations, which show beside the lines of a pull request.

use crate::support::problem::Problem;
use crate::support::text::{defuse, without_controls};

pub fn error(problem: &Problem) -> String {
    annotation("error", problem)
}

pub fn warning(problem: &Problem) -> String {
    annotation("warning", problem)
}

fn annotation(level: &str, Problem { file, line, cause, hint, .. }: &Problem) -> String {
    let file =
        file.iter().map(|file| format!("file={},", escape(file).replace(':', "%3A").replace(',', "%2C")));
    let place: String = file.chain(line.map(|line| format!("line={line},"))).collect();
    let hint = hint.as_ref().map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
    format!("::{level} {place}title=slotpress::{}\n", escape(&format!("{cause}{hint}")))
}

/// GitHub's escapes. A carriage return needs none, since it is replaced like any control character.
fn escape(text: &str) -> String {
    defuse(&without_controls(text)).replace('\t', " ").replace('%', "%25").replace('\n', "%0A")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_control_character_gets_through_not_even_a_colour() {
        let text = "a\x1b[31m\t\0\x07\x7f\u{85}\u{9b}\u{202e}";
        let line = error(&Problem::new(text).in_file(text).hint(text));
        assert!(!line.trim_end().contains(|c: char| c.is_control() || c == '\u{202e}'), "{line:?}");
    }

    #[test]
    fn neither_a_name_nor_a_message_ends_the_command() {
        let problem = Problem::new("100%\r\nx").in_file("a,line=9::b\n.md").at_line(3).hint("mend it");
        assert_eq!(
            error(&problem),
            "::error file=a%2Cline=9%3A%3Ab%0A.md,line=3,title=slotpress::100%25\u{fffd}%0Ax%0Ahint: mend it\n"
        );
        assert_eq!(warning(&Problem::new("x")), "::warning title=slotpress::x\n");
    }
}
