use crate::console::Outcome;
use flitsmith_sim::internal::{cache_directory, compiler_version, verilator_version};
use serde_json::json;
use std::process::{Command, Stdio};

/// A tool's version, or how to get it.
type Finding = Result<String, String>;

pub fn doctor() -> Outcome {
    let fix = |error: flitsmith_gen::Error| error.fix().to_string();
    let tools = [
        ("verilator", "`verify` and `sim --engine rtl`", verilator_version().map_err(fix)),
        ("c++", "`verify` and `sim --engine rtl`", compiler_version().map_err(fix)),
        ("iverilog", "the generated test bench", optional("iverilog", "iverilog")),
        ("yosys", "synthesis", optional("yosys", "yosys")),
    ];
    let mut text = String::from("`init`, `check`, `gen` and `sim` need no outside tool.\n\n");
    for (name, purpose, finding) in &tools {
        text += &match finding {
            Ok(version) => format!("found    {name:10} {version}\n"),
            Err(fix) => format!("missing  {name:10} for {purpose}; {fix}\n"),
        };
    }
    let cache = cache_directory().display().to_string();
    let tools = tools.iter().map(|(name, purpose, finding)| {
        let (version, fix) = (finding.as_ref().ok(), finding.as_ref().err());
        json!({ "name": name, "found": version.is_some(), "version": version, "needed_for": purpose, "fix": fix })
    });
    let fields = json!({ "tools": tools.collect::<Vec<_>>(), "cache": cache });
    Outcome::new(format!("{text}\nCompiled models are kept in {cache}"), fields)
}

fn optional(program: &str, package: &str) -> Finding {
    let output = Command::new(program).arg("-V").stdin(Stdio::null()).output().ok();
    let text = output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned());
    let version = text.and_then(|text| text.lines().next().map(String::from));
    version.ok_or(format!("install it: `sudo apt install {package}` on Debian or Ubuntu"))
}
