//! `brainbox man`: one manual page for all commands, made from the definitions that `--help` uses.

use std::io::{self, Write};

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::help::EXIT_STATUS;
use super::{Cli, Outcome};

pub fn run() -> Result<Outcome> {
    let out = &mut io::stdout().lock();
    let mut cli = Cli::command().disable_help_subcommand(true).mut_subcommands(|one| one.disable_help_flag(true));
    cli.build();
    let page = Man::new(cli.clone()).title("BRAINBOX");
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    writeln!(out, ".SH COMMANDS")?;
    for command in cli.get_subcommands().filter(|command| !command.is_hide_set()) {
        render_command(command, out)?;
    }
    Roff::new().control("SH", ["EXIT STATUS"]).text([roman(EXIT_STATUS)]).to_writer(out)?;
    Ok(Outcome::Done)
}

/// The library writes a page for each command. This makes that page's sections the paragraphs of a subsection.
fn render_command(command: &Command, out: &mut dyn Write) -> Result<()> {
    let page = Man::new(command.clone().mut_args(|arg| if arg.is_global_set() { arg.hide(true) } else { arg }));
    let mut sections = Vec::new();
    page.render_synopsis_section(&mut sections)?;
    page.render_description_section(&mut sections)?;
    page.render_options_section(&mut sections)?;
    writeln!(out, ".SS {}", command.get_name())?;
    for line in String::from_utf8(sections)?.lines() {
        writeln!(out, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
    }
    if let Some(examples) = command.get_after_help() {
        let mut page = Roff::new();
        page.control("PP", []).control("nf", []);
        for line in examples.to_string().lines() {
            page.text([roman(line)]);
        }
        page.control("fi", []).to_writer(out)?;
    }
    Ok(())
}
