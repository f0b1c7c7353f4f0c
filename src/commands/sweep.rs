use super::{each, introduce, label, read, warn_of_short_run};
use crate::arguments::{Engine, SweepArgs};
use crate::console::{Console, Outcome};
use flitsmith_gen::internal::{check_results_folder, write_results};
use flitsmith_gen::{Error, Fabric, Progress, Silent};
use flitsmith_sim::internal::{Sample, csv, equal_buffers, on_cluster, slots_per_port, svg};
use flitsmith_sim::{Curve, Rtl, Run, Sweep, simulate, simulate_rtl};
use rayon::prelude::*;
use serde_json::{Value, json};
use std::path::Path;

/// What one curve is made from.
struct Recipe<'a> {
    name: String,
    path: Option<&'a Path>,
    overrides: Vec<String>,
}

pub fn sweep(arguments: &SweepArgs, console: &Console) -> Result<Outcome, Error> {
    let mut sweep = Sweep::default();
    (sweep.seeds, sweep.loads) = (arguments.seeds, arguments.loads.clone());
    sweep.loads.extend(arguments.run.load);
    sweep.check()?;
    if arguments.run.trace.is_some() {
        return Err(Error::input("a trace has only one load", "run it with `flitsmith sim`"));
    }
    if !arguments.run.class_loads.is_empty() {
        return Err(Error::input("`--class-loads` fixes the load", "use it with `flitsmith sim`"));
    }
    let recipes = recipes(arguments);
    let fabrics = fabrics(&recipes, arguments.own_buffers, console)?;
    // Curves are compared under one traffic, which is the first spec's if that has any.
    let run = arguments.run.run(fabrics[0].spec())?;
    if let [curve, load, seed] = &arguments.point[..] {
        let point = curve
            .parse()
            .ok()
            .and_then(|curve: usize| fabrics.get(curve))
            .zip(load.parse().ok().zip(seed.parse().ok()));
        let (fabric, point) = point.ok_or_else(|| {
            Error::input("there is no such point", "leave `--point` to `--slurm`")
        })?;
        let one = |run: &Run| match arguments.engine {
            Engine::Model => simulate(fabric, run, &Silent),
            Engine::Rtl => simulate_rtl(&Rtl::new(fabric, arguments.run.assembly())?, run, &Silent),
        };
        return Sample::of(&run, point, one).map(|sample| Outcome::new("", sample));
    }
    let (index, output) = ("sweep.json", &arguments.output);
    check_results_folder(output, index, &["sweep.csv", "sweep.svg"], arguments.force)?;
    fabrics
        .iter()
        .max_by_key(|f| f.crossing_cycles())
        .inspect(|f| warn_of_short_run(f, &run, console));
    let curves = run.on_threads(|| {
        if arguments.cluster.slurm {
            let curves = on_cluster(
                &super::regress::jobs(output, &arguments.cluster)?,
                &sweep,
                &run,
                &fabrics,
                console,
            )?;
            return Ok(recipes.iter().map(|recipe| recipe.name.clone()).zip(curves).collect());
        }
        let rtl = |fabric| match arguments.engine {
            Engine::Model => Ok(None),
            Engine::Rtl => {
                Rtl::new(fabric, arguments.run.assembly())?.compiled(&run, console).map(Some)
            }
        };
        let rtls: Vec<_> = fabrics.iter().map(rtl).collect::<Result<_, _>>()?;
        console.stage("sweeping", 0);
        let curve = |((recipe, fabric), rtl): ((&Recipe, &Fabric), &Option<Rtl>)| {
            let one = |run: &Run| match rtl {
                Some(rtl) => simulate_rtl(rtl, run, &Silent),
                None => simulate(fabric, run, &Silent),
            };
            Ok((recipe.name.clone(), sweep.curve(&run, &one, console)?))
        };
        recipes.par_iter().zip(&fabrics).zip(&rtls).map(curve).collect::<Result<Vec<_>, _>>()
    })?;

    let described = |((name, curve), fabric): (&(String, Curve), &Fabric)| {
        let about = json!({ "name": name, "buffer_flits_per_port": slots_per_port(fabric)[1] });
        Outcome::new("", about).with(curve).with(json!({ "spec": fabric.spec().resolved() })).json()
    };
    let all: Value = curves.iter().zip(&fabrics).map(described).collect();
    let result = json!({ "curves": all, "engine": arguments.engine, "run": run, "sweep": sweep });
    let lengths: Vec<_> = run.packet_flits.iter().map(u32::to_string).collect();
    let caption = format!(
        "{} traffic, packets of {} flits; bars: 95% confidence over {} seeds",
        run.traffic,
        lengths.join("/"),
        sweep.seeds
    );
    let files =
        vec![("sweep.csv".into(), csv(&curves)), ("sweep.svg".into(), svg(&curves, &caption))];
    write_results(output, index, result.clone(), files, arguments.force)?;
    let text = format!(
        "{}\nWrote sweep.csv, sweep.svg and {index} to {}.",
        table(&curves, &fabrics),
        output.display()
    );
    Ok(Outcome::new(text, result))
}

fn recipes(arguments: &SweepArgs) -> Vec<Recipe<'_>> {
    let mut recipes = Vec::new();
    for path in each(&arguments.specs) {
        let label = label(path.map(|path| path.as_path()), &arguments.specs, &arguments.set);
        for algorithm in each(&arguments.algorithms) {
            let name = match algorithm {
                Some(algorithm) if arguments.specs.len() <= 1 => algorithm.clone(),
                Some(algorithm) => format!("{label}, {algorithm}"),
                None => label.clone(),
            };
            let mut overrides = arguments.set.clone();
            overrides.extend(algorithm.map(|name| format!("routing.algorithm={name}")));
            recipes.push(Recipe { name, path: path.map(|path| path.as_path()), overrides });
        }
    }
    recipes
}

fn fabrics(recipes: &[Recipe], own_buffers: bool, console: &Console) -> Result<Vec<Fabric>, Error> {
    let build = |recipe: &Recipe, more: &[String]| {
        Fabric::new(read(recipe.path, &[&recipe.overrides, more].concat())?, console)
    };
    let mut fabrics: Vec<_> =
        recipes.iter().map(|recipe| build(recipe, &[])).collect::<Result<_, _>>()?;
    if let Some(overrides) = equal_buffers(&fabrics).filter(|_| !own_buffers) {
        fabrics =
            recipes.iter().map(|recipe| build(recipe, &overrides)).collect::<Result<_, _>>()?;
    }
    for (index, (recipe, fabric)) in recipes.iter().zip(&fabrics).enumerate() {
        if index == 0 || recipes[index - 1].path != recipe.path {
            introduce(recipe.path, &recipe.overrides, fabric.spec(), console);
        }
        fabric.check_deadlock_free()?;
    }
    Ok(fabrics)
}

fn table(curves: &[(String, Curve)], fabrics: &[Fabric]) -> String {
    let width = curves.iter().map(|(name, _)| name.chars().count()).fold(5, usize::max);
    let mut text =
        format!("{:width$}  saturation  lowest latency  flits of buffer per port\n", "curve");
    for ((name, curve), fabric) in curves.iter().zip(fabrics) {
        let latency = curve.points.iter().map(|point| point.latency).find(|&cycles| cycles > 0.0);
        let [_, local, global] = slots_per_port(fabric);
        let global =
            if global == local { String::new() } else { format!(", {global} on global links") };
        let (saturation, latency) = (curve.saturation_text(), latency.unwrap_or(0.0));
        text += &format!("{name:width$}  {saturation:>10}  {latency:14.1}  {local}{global}\n");
    }
    text
}
