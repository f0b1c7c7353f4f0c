use crate::arguments::Arguments;
use crate::console::Outcome;
use clap::CommandFactory;
use clap_mangen::Man;
use serde_json::json;

fn printed(bytes: &[u8]) -> Outcome {
    let text = String::from_utf8_lossy(bytes);
    Outcome::new(&text, json!({ "text": text }))
}

pub fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "flitsmith", &mut script);
    printed(&script)
}

/// One page, with a section for each command.
pub fn man() -> Outcome {
    fn sections(command: &clap::Command, page: &mut Vec<u8>) -> std::io::Result<()> {
        for command in command.get_subcommands().filter(|it| !it.is_hide_set()) {
            let (man, mut part) = (Man::new(command.clone()), Vec::new());
            man.render_description_section(&mut part)?;
            man.render_synopsis_section(&mut part)?;
            man.render_options_section(&mut part)?;
            let name = command.get_bin_name().unwrap_or_default().to_uppercase();
            let part = String::from_utf8_lossy(&part)
                .replace(".SH DESCRIPTION", "")
                .replace(".SH ", ".SS ");
            page.extend(format!(".SH \"{name}\"\n{part}").bytes());
            sections(command, page)?;
        }
        Ok(())
    }
    let (mut command, mut page) = (Arguments::command().disable_help_subcommand(true), Vec::new());
    command.build();
    let man = Man::new(command.clone());
    let parts = [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_options_section,
        Man::render_extra_section,
    ];
    parts
        .iter()
        .try_for_each(|render| render(&man, &mut page))
        .and_then(|()| sections(&command, &mut page))
        .expect("memory takes any text");
    printed(&page)
}
