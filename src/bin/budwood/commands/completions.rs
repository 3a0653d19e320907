//! `budwood completions`.

use clap_complete::Shell;

use crate::failure::Result;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  budwood completions bash > ~/.local/share/bash-completion/completions/budwood
  budwood completions zsh > ~/.zfunc/_budwood
  budwood completions fish > ~/.config/fish/completions/budwood.fish";

/// Print a script with which a shell completes commands and flags
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct CompletionsArgs {
    /// The shell that is to read it
    shell: Shell,
}

impl CompletionsArgs {
    pub(crate) fn run(self, mut program: clap::Command) -> Result {
        let name = program.get_name().to_owned();
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, name, &mut script);
        terminal::print_verbatim(&script)
    }
}
