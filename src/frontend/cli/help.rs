//! The overview that `brainbox --help` prints. clap would list the commands in one long column.

use std::fmt::Write;

use clap::{Command, CommandFactory};

use super::Cli;

/// Each heading, with the first of its commands. The order is that of `Command`'s variants.
const HEADINGS: [(&str, &str); 7] = [
    ("Search", "find"),
    ("Connect agents and editors", "setup"),
    ("Teach and correct the memory", "record"),
    ("See what it knows", "inspect"),
    ("Share the memory", "export"),
    ("The daemon", "status"),
    ("Settings and the shell", "config"),
];

pub const EXIT_STATUS: &str = "0 when done or found, 1 when nothing was found, 2 on an error.";

const EXAMPLES: &str = "  \
  brainbox find where is the session cookie signed
  brainbox next src/session.py
  brainbox setup";

/// The command line, with the overview as its help. It is built only to be shown, since every hook pays for the start.
pub fn with_overview() -> Command {
    let cli = Cli::command();
    let (header, literal) = (cli.get_styles().get_header(), cli.get_styles().get_literal());
    let listed = || cli.get_subcommands().filter(|command| !command.is_hide_set());
    let width = listed().map(|command| command.get_name().len()).max().unwrap_or(0);
    let mut page = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for command in listed() {
        let (name, about) = (command.get_name(), command.get_about().unwrap_or_default());
        if let Some((heading, _)) = HEADINGS.iter().find(|(_, first)| *first == name) {
            let _ = writeln!(page, "\n{header}{heading}:{header:#}");
        }
        let _ = writeln!(page, "  {literal}{name:width$}{literal:#}  {about}");
    }
    let _ = write!(
        page,
        "\n{header}Options:{header:#}\n{{options}}\n\n{header}Examples:{header:#}\n{EXAMPLES}\n\n\
         `brainbox COMMAND --help` describes a command.\nThe exit status is {EXIT_STATUS}"
    );
    cli.help_template(page)
}
