use crate::console::Outcome;
use flitsmith_fpga::TOOLS;
use flitsmith_sim::rtl::{cache_directory, compiler_version, verilator_version};
use serde_json::json;

pub fn doctor() -> Outcome {
    let fix = |error: flitsmith_gen::Error| error.fix().to_string();
    let tools = [
        ("verilator", "`verify` and `sim --engine rtl`", verilator_version().map_err(fix)),
        ("c++", "`verify` and `sim --engine rtl`", compiler_version().map_err(fix)),
    ];
    let of_flow = TOOLS
        .iter()
        .map(|tool| (tool.name, tool.purpose, tool.find().map(String::from).map_err(fix)));
    let tools: Vec<_> = tools.into_iter().chain(of_flow).collect();
    let mut text = String::from("`init`, `check`, `gen` and `sim` need no outside tool.\n\n");
    for (name, purpose, finding) in &tools {
        text += &match finding {
            Ok(version) => format!("found    {name:18} {version}\n"),
            Err(fix) => format!("missing  {name:18} for {purpose}; {fix}\n"),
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
