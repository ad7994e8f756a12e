//! `gigalife man`.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_mangen::Man;
use gigalife::BlockingWriter;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gigalife man | man -l -\n  gigalife man > ~/.local/share/man/man1/gigalife.1"
)]
pub struct ManFlags {}

impl ManFlags {
    pub fn run(self) -> anyhow::Result<()> {
        let mut command = crate::Cli::command().disable_help_subcommand(true);
        command.build();
        let (man, mut page) = (Man::new(command.clone()), vec![]);
        man.render_title(&mut page)?;
        man.render_name_section(&mut page)?;
        describe(&command, &mut page)?;
        Ok(BlockingWriter(io::stdout()).write_all(&page)?)
    }
}

/// Gives `command` and each one below it a section, whose own sections become subsections.
fn describe(command: &clap::Command, page: &mut Vec<u8>) -> io::Result<()> {
    let (man, mut sections) = (Man::new(command.clone()), vec![]);
    man.render_synopsis_section(&mut sections)?;
    man.render_description_section(&mut sections)?;
    man.render_options_section(&mut sections)?;
    writeln!(page, ".SH \"{}\"", command.get_bin_name().unwrap_or(command.get_name()).to_uppercase())?;
    page.extend(String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ").bytes());
    if let Some(examples) = command.get_after_help() {
        let escaped = examples.to_string().replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq");
        writeln!(page, ".PP\n.nf\n{escaped}\n.fi")?;
    }
    command.get_subcommands().try_for_each(|command| describe(command, page))
}
