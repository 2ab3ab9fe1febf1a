//! `slotpress man`: one page, with every command's options and examples.

use std::io;

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

pub fn page(mut program: Command) -> io::Result<Vec<u8>> {
    program.build();
    let (man, mut page) = (Man::new(program.clone()), Vec::new());
    man.render_title(&mut page)?;
    // A hyphen or a stretched blank would spoil a command that is copied.
    Roff::new().control("nh", []).control("ad", ["l"]).to_writer(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    Roff::new().control("SH", ["DESCRIPTION"]).to_writer(&mut page)?;
    describe(&program, &mut page)?;
    Roff::new().control("SH", ["COMMANDS"]).to_writer(&mut page)?;
    for command in program.get_subcommands().filter(|command| command.get_name() != "help") {
        let usage = command.clone().render_usage().to_string();
        Roff::new().control("SS", [usage.trim_start_matches("Usage: ")]).to_writer(&mut page)?;
        describe(command, &mut page)?;
    }
    Ok(page)
}

fn describe(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    Roff::new().text([roman(about + ".")]).to_writer(page)?;
    let mut options = Vec::new();
    Man::new(command.clone().mut_arg("help", |help| help.hide(true))).render_options_section(&mut options)?;
    let lines = options.split_inclusive(|&byte| byte == b'\n');
    page.extend(lines.filter(|line| !line.starts_with(b".SH")).flatten());
    let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    Roff::new().control("PP", []).control("nf", []).text([roman(examples)]).control("fi", []).to_writer(page)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_page_has_every_command_and_option() {
        let program = super::super::Cli::command();
        let page = String::from_utf8(super::page(program.clone()).unwrap()).unwrap().replace(r"\-", "-");
        for command in program.get_subcommands() {
            let heading = regex::Regex::new(&format!(r#"\.SS "slotpress {}\b"#, command.get_name())).unwrap();
            let section = heading.split(&page).nth(1).unwrap().split(".SS").next().unwrap();
            assert!(section.contains("Example"), "{section}");
            for option in command.get_arguments().filter_map(|argument| argument.get_long()) {
                assert!(section.contains(&format!("--{option}")), "no --{option} in {section}");
            }
        }
    }
}
