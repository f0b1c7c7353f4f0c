//! A user's own design in the place of the self-test.

use crate::Placement;
use crate::board_top::{Design, nowhere, port_of};
use crate::flow::{Files, Flow};
use flitsmith_base::{Error, Source, one_of};
use flitsmith_formats::is_verilog_keyword;
use flitsmith_gen::Folder;
use flitsmith_gen::emit::{LINK_CLOCK, Role};
use flitsmith_hdl::{Emitter, Module, ModulePort};
use serde_json::Value;
use std::path::PathBuf;

/// The folder for the copies of the user's files.
const SOURCES: &str = "src";
/// The names that a board's top level has for its own nets and instances.
const TAKEN: [&str; 5] = ["osc", "locked", "pll", "power_on", "user_design"];

/// What `synth --top` is given.
pub struct UserDesign<'a> {
    /// The module that holds the fabric.
    pub top: &'a str,
    /// Its Verilog and SystemVerilog, and the files that those include or read.
    pub sources: &'a [PathBuf],
    /// Places the ports that the board does not.
    pub constraints: Option<&'a PathBuf>,
    /// The part that it holds, if the fabric has several.
    pub part: Option<&'a str>,
}

fn is_verilog(path: &str) -> bool {
    [".v", ".sv"].iter().any(|ending| path.to_lowercase().ends_with(ending))
}

impl UserDesign<'_> {
    /// Copies of its files, under names that a script can hold.
    fn files(&self) -> Result<Files, Error> {
        let mut files = Files::new();
        for path in self.sources {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            // Nothing refers to a Verilog file by its name.
            let plain =
                |c: char| if c.is_ascii_alphanumeric() || ".-".contains(c) { c } else { '_' };
            let name = if is_verilog(&name) { name.chars().map(plain).collect() } else { name };
            let name = format!("{SOURCES}/{name}");
            if files.iter().any(|(known, _)| *known == name) {
                let problem = format!("two sources have the name of {}", path.display());
                return Err(Error::input(problem, "rename one, or give it once"));
            }
            files.push((name, Source::read(path)?.text.clone()));
        }
        Ok(files)
    }

    /// Its top module, and the names of the ports that go both ways.
    fn module(&self, modules: &Value) -> Result<(Module, Vec<String>), Error> {
        let names = || modules.as_object().into_iter().flatten().map(|(name, _)| name.as_str());
        let is_plain = self.top.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let Some(ports) = modules[self.top]["ports"].as_object().filter(|_| is_plain) else {
            let problem = format!("the sources have no module {:?}", self.top);
            return Err(Error::input(problem, format!("give {}", one_of(self.top, names()))));
        };
        let is_usable = |name: &str| {
            name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && !(is_verilog_keyword(name) || TAKEN.contains(&name) || name.starts_with("held_"))
        };
        if let Some(name) = ports.keys().find(|name| !is_usable(name)) {
            let problem =
                format!("`{}` has the port `{name}`, which the board's top level cannot", self.top);
            return Err(Error::input(
                problem,
                "rename it; the clock is `clk`, and the reset `rst`",
            ));
        }
        let port = |(name, port): (&String, &Value)| {
            let width = port["bits"].as_array().map_or(1, Vec::len);
            ModulePort::new(name, width, port["direction"] == "input", "A pin of the design.")
        };
        let both_ways = ports.iter().filter(|(_, port)| port["direction"] == "inout");
        let module = Module {
            name: self.top.into(),
            ports: ports.iter().map(port).collect(),
            text: String::new(),
        };
        Ok((module, both_ways.map(|(name, _)| name.clone()).collect()))
    }
}

impl Placement<'_> {
    /// The board's top level round the user's module, with the fabric's files for that to use.
    pub(crate) fn user_design(&self, part: usize, user: &UserDesign) -> Result<Design, Error> {
        let (share, board, sources) = (self.share(part), &self.boards[part], user.files()?);
        let own_pins = user.constraints.map(|path| Source::read(path)).transpose()?;
        let folder = Folder::of_share(&share, None, Vec::new())?;
        let is_needed = |path: &str| path.starts_with("rtl/") || path.ends_with(".vh");
        let mut files = Files::from_iter(
            folder
                .files()
                .filter(|it| is_needed(it.0))
                .map(|(path, text)| (path.into(), text.into())),
        );
        let read = sources.iter().map(|(path, _)| path.as_str()).filter(|path| is_verilog(path));
        let read = Vec::from_iter(read.map(String::from));
        files.extend(sources);
        let (core, both_ways) = user.module(&Flow::new(board, &files)?.modules(&read)?)?;
        let (pins, name) = (self.named_pins(part)?, format!("{}_board", share.name()));
        let unplaced = self.unplaced_ports(part);
        let named = pins.iter().map(port_of).chain(unplaced.iter().map(String::as_str));
        let named = named.chain(self.clocks[part].has_link_clock.then_some(LINK_CLOCK));
        check_pins(&core, &Vec::from_iter(named), own_pins.as_deref())?;

        let mut emitter = Emitter::new(&name);
        let (mut top, pll) = self.frame(part, &share.name(), &mut emitter)?;
        top.add("user_design".into(), &core, |top, port| {
            let is_there = top.ports.iter().chain(&top.wires).any(|net| net.name == port.name);
            if is_there {
                port.name.clone()
            } else if unplaced.contains(&port.name) {
                nowhere(port)
            } else {
                top.port(port.name.clone(), port, Role::Other)
            }
        });
        top.ports
            .iter_mut()
            .filter(|it| both_ways.contains(&it.name))
            .for_each(|it| it.direction = "inout");
        let mut design = self.finish(part, (top, pll), core, Vec::new(), emitter)?;
        let generated = files.iter().map(|(path, _)| path).filter(|path| path.starts_with("rtl/"));
        let list = String::from_iter(generated.chain(&read).map(|path| format!("{path}\n")));
        for (path, text) in &mut design.files {
            if path == "files.f" {
                text.push_str(&list);
            } else if *path == design.constraints {
                text.extend(own_pins.iter().map(|it| format!("{}\n", it.text)));
            }
        }
        design.files.extend(files);
        Ok(design)
    }
}

/// Fails for a port that neither the board nor the user's constraints place.
fn check_pins(module: &Module, named: &[&str], constraints: Option<&Source>) -> Result<(), Error> {
    let text = constraints.map_or("", |it| &it.text);
    let words = Vec::from_iter(text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
    let is_placed =
        |name: &&str| ["clk", "rst"].contains(name) || named.contains(name) || words.contains(name);
    let Some(name) =
        module.ports.iter().map(|port| port.name.as_str()).find(|name| !is_placed(name))
    else {
        return Ok(());
    };
    let mut named = named.to_vec();
    named.dedup();
    let fix = format!(
        "place it in a file given by ‹constraints›, or call it one of: clk, rst, {}",
        named.join(", ")
    );
    Err(Error::input(format!("the port `{name}` of `{}` has no pin", module.name), fix))
}
