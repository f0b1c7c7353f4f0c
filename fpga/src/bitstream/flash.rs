//! Loads a bitstream on to a board.

use super::INDEX;
use crate::flow::tools::LOADER;
use flitsmith_base::{Error, ErrorKind, Source};
use serde_json::Value;
use std::path::Path;
use std::process::{Command, Stdio};

/// Whether openFPGALoader reaches a board of this name by SPI or DFU, where it writes the flash unasked.
fn is_flash_only(name: &str) -> bool {
    let signs = ["dfu", "spi", "generic", "flash", "bitsy", "fomu", "orangecrab"];
    signs.iter().any(|sign| name.to_lowercase().contains(sign))
}

/// Loads one part of a `synth` folder into the FPGA, or with `keep` into its flash. Gives the file.
pub fn flash(
    folder: &Path,
    part: Option<&str>,
    keep: bool,
    more: &[String],
) -> Result<String, Error> {
    let index = Source::read(&folder.join(INDEX))
        .ok()
        .and_then(|it| serde_json::from_str::<Value>(&it.text).ok());
    let no_bitstream = || {
        Error::input(
            format!("{} holds no bitstream", folder.display()),
            "name a folder that `flitsmith synth` filled",
        )
    };
    let parts =
        index.as_ref().and_then(|index| index["parts"].as_array()).ok_or_else(no_bitstream)?;
    let name = |part: &Value| part["name"].as_str().unwrap_or_default().to_string();
    let chosen = parts
        .iter()
        .find(|it| part.map_or(parts.len() == 1, |part| name(it).eq_ignore_ascii_case(part)));
    let chosen = chosen.ok_or_else(|| {
        let names = parts.iter().map(name).collect::<Vec<_>>().join(", ");
        Error::input(
            "name the part for the board that is plugged in",
            format!("give ‹part› with one of: {names}"),
        )
    })?;
    let file = chosen["file"]
        .as_str()
        .map(|file| folder.join(file))
        .filter(|file| file.is_file())
        .ok_or_else(no_bitstream)?;
    let file = std::path::absolute(&file).unwrap_or(file);
    // An iCE40, whose bitstream ends in `.bin`, has no JTAG.
    let mut names = chosen["loader"].as_str().into_iter().chain(more.iter().map(String::as_str));
    if !keep && (file.extension().is_some_and(|end| end == "bin") || names.any(is_flash_only)) {
        let board = chosen["board"].as_str().unwrap_or("this board");
        return Err(Error::input(
            format!("openFPGALoader loads {board} only by overwriting its flash"),
            "add ‹keep› to allow that",
        ));
    }
    let mut command = Command::new(LOADER.find()?);
    command
        .args(chosen["loader"].as_str().into_iter().flat_map(|board| ["-b", board]))
        .args(keep.then_some("-f"));
    let status =
        command.args(more).arg(&file).stdin(Stdio::null()).stdout(std::io::stderr()).status();
    match status.is_ok_and(|status| status.success()) {
        true => Ok(file.display().to_string()),
        false => Err(Error::new(
            ErrorKind::Tool,
            "openFPGALoader failed",
            "check the USB cable, and your right to use it",
        )),
    }
}
