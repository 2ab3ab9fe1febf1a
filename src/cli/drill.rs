//! `slotpress drill`.

use std::fs;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::{Exit, Format, environment, terminal, workspace};
use crate::io::git::Change;
use crate::io::wordpress::Credentials;
use crate::model::config::Config;
use crate::sandbox::PluginMode;
use crate::sandbox::drill::sheet::Sheet;
use crate::sandbox::drill::{self, Control, Options, Target};
use crate::support::problem::{Context, Problem, Result};

#[derive(clap::Args)]
pub struct Args {
    /// A staging site of slotpress.toml, on which to make drafts [default: an embedded stand-in]
    #[arg(long, value_name = "NAME")]
    site: Option<String>,
    /// Do not ask before writing to that site
    #[arg(long, requires = "site")]
    yes: bool,
    /// Drill as on stock WordPress, even if the site has the plugin
    #[arg(long)]
    no_plugin: bool,
    /// Make one layer faulty on purpose, to see the drill fail
    #[arg(long, value_enum)]
    control: Option<Control>,
    /// Archive the inputs, faults, counts, replies and rollback command in this new or empty folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Drill a slot instead: the plugin must release one private post, and keep back an edited one
    #[arg(long, conflicts_with_all = ["no_plugin", "control", "out"])]
    slot: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: &Args) -> Result<Exit> {
    let target = match &args.site {
        Some(name) => confirmed_site(name, args)?,
        None => Target::embedded(if args.no_plugin { PluginMode::Off } else { PluginMode::Enforce })?,
    };
    if args.slot {
        return run_slot(&target, args.format);
    }
    args.out.as_deref().map_or(Ok(()), make_empty_folder)?;
    let options = Options { hides_plugin: args.no_plugin, control: args.control };
    let interrupt = environment::interrupt_on_signal();
    let results = environment::block_on(drill::run(&target, options, interrupt, &terminal::progress))?;
    let sheet = Sheet::of(&results);
    match args.format {
        Format::Text => terminal::print(&sheet.text()),
        Format::Json => terminal::print_json(&sheet)?,
    }
    if let Some(folder) = &args.out {
        sheet.archive().iter().try_for_each(|file| write(folder, file))?;
        terminal::progress(&format!("archived in {}", folder.display()));
    }
    Ok(if sheet.passed { Exit::Done } else { Exit::Error })
}

fn run_slot(target: &Target, format: Format) -> Result<Exit> {
    let interrupt = environment::interrupt_on_signal();
    let sheet = environment::block_on(drill::slot::run(target, interrupt, &terminal::progress))?;
    match format {
        Format::Text => terminal::print(&sheet.text()),
        Format::Json => terminal::print_json(&sheet)?,
    }
    Ok(if sheet.passed { Exit::Done } else { Exit::Error })
}

fn confirmed_site(name: &str, args: &Args) -> Result<Target> {
    let (is_confirmed, made) = (args.yes, if args.slot { "2 private posts" } else { "20 drafts" });
    let site = Config::load(&*workspace::repository()?.work_tree())?.site(name)?.clone();
    let credentials = Credentials::from_env(&site, &environment::variable)?;
    let plan = format!("the drill makes {made} on {}, and more if it fails", site.url);
    if !is_confirmed && !std::io::stdin().is_terminal() {
        return Err(
            Problem::new(format!("{plan}; there is no terminal to ask on")).hint("add --yes to agree")
        );
    }
    if !is_confirmed && !terminal::confirm(&format!("Unseen by visitors, {plan}. Go on?")) {
        return Err(Problem::new("not confirmed, so nothing was sent"));
    }
    Ok(Target::real(site, credentials))
}

/// Refuses a folder with files in it: an earlier archive there may hold the only copy of its rollback
/// command.
fn make_empty_folder(folder: &Path) -> Result<()> {
    let entries = fs::create_dir_all(folder).and_then(|()| fs::read_dir(folder));
    match entries.context(format!("cannot archive in {}", folder.display()))?.next() {
        Some(_) => {
            Err(Problem::new(format!("{} is not empty", folder.display())).hint("give --out a new folder"))
        }
        None => Ok(()),
    }
}

fn write(folder: &Path, Change { path, text }: &Change) -> Result<()> {
    let file = folder.join(path);
    let written = fs::create_dir_all(file.parent().unwrap_or(folder)).and_then(|()| fs::write(&file, text));
    written.context(format!("cannot write {}", file.display()))
}
