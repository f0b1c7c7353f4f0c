use super::{each, elaborate, introduce, label, load, read};
use crate::arguments::{AnalyzeArgs, DrawArgs, ExploreArgs, ExportArgs};
use crate::console::{Console, Outcome};
use flitsmith_base::{Error, Progress, write_file, write_results};
use flitsmith_sim::demand;
use flitsmith_study as study;
use flitsmith_study::{Analysis, Candidate, Goal, Overlay, Prices};
use serde_json::json;

pub fn analyze(arguments: &AnalyzeArgs, console: &Console) -> Result<Outcome, Error> {
    let prices = Prices::load(arguments.prices.as_deref())?;
    let (overrides, mut run) = (arguments.overrides.all(), flitsmith_sim::Run::default());
    (run.traffic, run.seed, run.clocks) =
        (arguments.traffic.clone(), arguments.seed, arguments.clocks.clock.clone());
    run.check()?;
    let paths: Vec<_> =
        each(&arguments.specs).into_iter().map(|path| path.map(|path| path.as_path())).collect();
    let specs: Vec<_> = paths
        .iter()
        .map(|&path| read(path, &overrides, None, console))
        .collect::<Result<_, _>>()?;
    let (mut analyses, mut networks, mut failure) = (Vec::new(), Vec::new(), None);
    for (path, spec) in paths.into_iter().zip(specs) {
        introduce(path, &overrides, &spec, console);
        let (fabric, name) = (elaborate(spec, console)?, label(path, &arguments.specs, &overrides));
        let analysis = Analysis::new(&fabric, &prices, &demand(&fabric, &run)?, console)?;
        networks.push(
            Outcome::new("", json!({ "name": name }))
                .with(&analysis)
                .with(json!({ "spec": fabric.spec().resolved() }))
                .json(),
        );
        analyses.push((name, analysis));
        failure = failure.or(fabric.check_deadlock_free().err());
    }
    let json =
        if let [only] = &networks[..] { only.clone() } else { json!({ "networks": networks }) };
    Ok(Outcome::new(study::side_by_side(&analyses), json)
        .with(json!({ "traffic": arguments.traffic }))
        .failing(failure))
}

pub fn explore(arguments: &ExploreArgs, console: &Console) -> Result<Outcome, Error> {
    let goal = Goal {
        endpoints: arguments.endpoints,
        radix: arguments.radix,
        bisection: arguments.bisection,
    };
    console.stage("searching", 0);
    let candidates = study::explore(&goal, &Prices::load(arguments.prices.as_deref())?)?;
    let mut text = format!(
        "{:22} routers  endpoints  radix  diameter  bisection          cost      watts\n",
        "family"
    );
    for Candidate {
        family,
        routers,
        endpoints,
        max_radix,
        diameter,
        relative_bisection,
        cost,
        power_watts,
        spec,
        ..
    } in &candidates
    {
        let keys: Vec<_> = spec.lines().skip(1).collect();
        text += &format!(
            "{family:22}{routers:8}{endpoints:11}{max_radix:7}{diameter:10}{relative_bisection:11.3}{cost:14.0}{power_watts:11.0}\n"
        );
        text += &format!("    topology = {{ {} }}\n", keys.join(", "));
    }
    let json = json!({ "goal": goal, "candidates": candidates });
    if let Some(folder) = &arguments.output {
        let file = |it: &Candidate| {
            (format!("{}.toml", it.family.replace(", ", "-").replace(' ', "-")), it.spec.clone())
        };
        write_results(
            folder,
            "explore.json",
            json.clone(),
            candidates.iter().map(file).collect(),
            arguments.force,
        )?;
        text += &format!("Wrote a spec for each to {}.", folder.display());
    }
    Ok(Outcome::new(text, json))
}

pub fn draw(arguments: &DrawArgs, console: &Console) -> Result<Outcome, Error> {
    if arguments.output.extension().is_some_and(|it| !it.eq_ignore_ascii_case("svg")) {
        return Err(Error::input("a picture is SVG", "give `-o` a name that ends in `.svg`"));
    }
    let fabric = elaborate(load(&arguments.spec, console)?, console)?;
    let overlay =
        arguments.loads.as_deref().map(Overlay::Loads).or(arguments.tree.map(Overlay::Tree));
    let picture = study::draw(&fabric, overlay.unwrap_or(Overlay::Classes))?;
    write_file(&arguments.output, &picture, Some(["<!--", " -->"]), arguments.force)?;
    let file = arguments.output.display().to_string();
    Ok(Outcome::new(
        format!("Wrote {file}."),
        json!({ "file": file, "spec": fabric.spec().resolved() }),
    ))
}

pub fn export(arguments: &ExportArgs, console: &Console) -> Result<Outcome, Error> {
    let fabric = elaborate(load(&arguments.spec, console)?, console)?;
    let extension = arguments.output.as_ref().and_then(|path| path.extension()?.to_str());
    let (text, comment) =
        study::export(&fabric, arguments.format.as_deref().or(extension).unwrap_or_default())?;
    let outcome = match &arguments.output {
        Some(path) => {
            write_file(path, &text, comment, arguments.force)?;
            Outcome::new(
                format!("Wrote {}.", path.display()),
                json!({ "file": path.display().to_string() }),
            )
        }
        None => Outcome::new(&text, json!({ "text": text })),
    };
    Ok(outcome.with(json!({ "spec": fabric.spec().resolved() })))
}
