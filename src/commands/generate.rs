use super::{load, on_fabric};
use crate::arguments::GenArgs;
use crate::console::{Console, Outcome};
use flitsmith_base::{Error, Progress};
use flitsmith_gen::Folder;
use serde_json::json;

pub fn generate(arguments: &GenArgs, console: &Console) -> Result<Outcome, Error> {
    on_fabric(load(&arguments.spec, console)?, console, |fabric| {
        console.stage("writing", 0);
        let folder = match &arguments.part {
            Some(part) => flitsmith_fpga::part_folder(fabric, part, arguments.board.as_deref())?,
            None => Folder::new(fabric, arguments.router_id)?,
        };
        folder.write(&arguments.output, arguments.force)?;
        let files: Vec<_> = folder.files().map(|(path, _)| path).collect();
        let (count, place, top) = (files.len(), arguments.output.display(), folder.top());
        let text = format!(
            "Wrote {count} files to {place}. The top module is `{top}`; start with README.md."
        );
        Ok(Outcome::new(text, json!({ "top": top, "files": files })))
    })
}
