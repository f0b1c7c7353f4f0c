use super::{each, introduce, label, read, read_workload, warn_of_short_run};
use crate::arguments::{Engine, SweepArgs};
use crate::console::{Console, Outcome};
use flitsmith_base::{Error, Progress, Quiet, Silent, check_results_folder, items, write_results};
use flitsmith_gen::Fabric;
use flitsmith_report::{PAGE, Page};
use flitsmith_sim::campaign::sweep::{Sample, csv, equal_buffers, on_cluster, slots_per_port, svg};
use flitsmith_sim::{Curve, Rtl, Run, Sweep, simulate, simulate_rtl};
use rayon::prelude::*;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const MOST_CURVES: usize = 256;
/// The report shows a run of each of the first so many curves.
const MOST_SHOWN: usize = 8;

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
    let recipes = recipes(arguments)?;
    let fabrics = fabrics(&recipes, arguments.equal_buffers, console)?;
    let mut runs: Vec<_> =
        fabrics.iter().map(|fabric| arguments.run.run(fabric.spec())).collect::<Result<_, _>>()?;
    let workload = read_workload(&arguments.workload, &arguments.run, console)?;
    runs.iter_mut().for_each(|run| run.workload.clone_from(&workload));
    let has_programs = workload.as_ref().is_some_and(|it| it.is_finite());
    let has_fixed_load = workload.is_some_and(|it| !it.follows_load());
    if has_fixed_load {
        if !sweep.loads.is_empty() {
            console.note("warning: the loads change nothing, as no job with `traffic` or `flow_sizes` lacks a `load`");
        }
        sweep.loads = vec![0.0];
    } else if has_programs && sweep.loads.is_empty() {
        sweep.loads = Vec::from_iter((0..=10).map(|tenths| f64::from(tenths) / 10.0));
    }
    if let [curve, load, seed] = &arguments.point[..] {
        let point = curve
            .parse()
            .ok()
            .and_then(|curve: usize| fabrics.get(curve).zip(runs.get(curve)))
            .zip(load.parse().ok().zip(seed.parse().ok()));
        let ((fabric, run), point) = point.ok_or_else(|| {
            Error::input("there is no such point", "leave `--point` to `--slurm`")
        })?;
        let one = |run: &Run| match arguments.engine {
            Engine::Model => simulate(fabric, run, &Silent),
            Engine::Rtl => simulate_rtl(&Rtl::new(fabric, arguments.run.assembly())?, run, &Silent),
        };
        return Sample::of(run, point, one).map(|sample| Outcome::new("", sample));
    }
    let (index, output) = ("sweep.json", &arguments.output);
    check_results_folder(output, index, &["sweep.csv", "sweep.svg", PAGE], arguments.force)?;
    let both = || fabrics.iter().zip(&runs);
    both()
        .max_by_key(|(f, _)| f.crossing_cycles())
        .inspect(|(f, run)| warn_of_short_run(f, run, console));
    let mut page = Page::new("Sweep");
    let curves = runs[0].on_threads(|| {
        if arguments.cluster.slurm {
            let curves = on_cluster(
                &super::regress::jobs(output, &arguments.cluster)?,
                &sweep,
                &runs,
                &fabrics,
                console,
            )?;
            return Ok(recipes.iter().map(|recipe| recipe.name.clone()).zip(curves).collect());
        }
        let rtl = |(fabric, run)| match arguments.engine {
            Engine::Model => Ok(None),
            Engine::Rtl => {
                Rtl::new(fabric, arguments.run.assembly())?.compiled(run, console).map(Some)
            }
        };
        let rtls: Vec<_> = both().map(rtl).collect::<Result<_, _>>()?;
        console.stage("sweeping", 0);
        let one = |index: usize, run: &Run| match &rtls[index] {
            Some(rtl) => simulate_rtl(rtl, run, &Quiet(console)),
            None => simulate(&fabrics[index], run, &Quiet(console)),
        };
        let curve = |index: usize| {
            let curve = sweep.curve(&runs[index], &|run| one(index, run), console)?;
            Ok((recipes[index].name.clone(), curve))
        };
        let curves =
            (0..recipes.len()).into_par_iter().map(curve).collect::<Result<Vec<_>, Error>>()?;
        for (index, (name, curve)) in curves.iter().enumerate().take(MOST_SHOWN) {
            let mut run = runs[index].clone();
            (run.load, run.keeps_records) = (curve.saturation.max(curve.points[0].offered), true);
            let name =
                if has_fixed_load { name.clone() } else { format!("{name}, at load {}", run.load) };
            page.add_run(&name, &fabrics[index], &run, &one(index, &run)?);
        }
        Ok(curves)
    })?;

    let described = |((name, curve), (fabric, run)): (&(String, Curve), (&Fabric, &Run))| {
        let about =
            json!({ "name": name, "run": run, "buffer_flits_per_port": slots_per_port(fabric)[1] });
        Outcome::new("", about).with(curve).with(json!({ "spec": fabric.spec().resolved() })).json()
    };
    let all: Value = curves.iter().zip(both()).map(described).collect();
    let result =
        json!({ "curves": all, "engine": arguments.engine, "run": runs[0], "sweep": sweep });
    let caption = format!("{}; bars: 95% confidence over {} seeds", traffic(&runs), sweep.seeds);
    let plot = svg(&curves, &caption);
    page.add_sweep(&curves, (!has_fixed_load && !has_programs).then_some(&plot));
    let files = vec![
        ("sweep.csv".into(), csv(&curves)),
        ("sweep.svg".into(), plot),
        (PAGE.into(), page.to_html()),
    ];
    write_results(output, index, result.clone(), files, arguments.force)?;
    let text = format!(
        "{}\nWrote sweep.csv, sweep.svg, {index} and {PAGE} to {}.",
        if has_fixed_load || has_programs {
            job_table(&curves, has_fixed_load)
        } else {
            table(&curves, &fabrics)
        },
        output.display()
    );
    Ok(Outcome::new(text, result))
}

/// The traffic that all the runs have, if they have the same.
fn traffic(runs: &[Run]) -> String {
    let run = &runs[0];
    if let Some(workload) = &run.workload {
        return format!("the jobs of {}", workload.file.replace(char::is_control, " "));
    } else if runs
        .iter()
        .any(|other| (&other.traffic, &other.packet_flits) != (&run.traffic, &run.packet_flits))
    {
        return "each curve has the traffic of its own file".into();
    }
    let lengths: Vec<_> = run.packet_flits.iter().map(u32::to_string).collect();
    format!("{} traffic, packets of {} flits", run.traffic, lengths.join("/"))
}

/// A curve for each spec, and for each way to take one value of every key that varies.
fn recipes(arguments: &SweepArgs) -> Result<Vec<Recipe<'_>>, Error> {
    let overrides = arguments.overrides.all();
    let algorithm = |name: &String| (name.clone(), format!("routing.algorithm={name}"));
    let mut axes = vec![Vec::from_iter(arguments.algorithms.iter().map(algorithm))];
    for text in &arguments.vary {
        let (key, values) = text.split_once('=').unwrap_or_default();
        let values = items(values);
        if key.trim().is_empty() || values.contains(&"") {
            let fix = "write it like `--vary router.vcs=1,2,4`";
            return Err(Error::input(format!("`--vary` cannot be {text:?}"), fix));
        }
        axes.push(
            values
                .iter()
                .map(|value| format!("{}={value}", key.trim()))
                .map(|it| (it.clone(), it))
                .collect(),
        );
    }
    axes.retain(|axis| !axis.is_empty());
    let count = axes.iter().map(Vec::len).fold(arguments.specs.len().max(1), usize::saturating_mul);
    if count > MOST_CURVES {
        return Err(Error::input(
            format!("that makes {count} curves; the limit is {MOST_CURVES}"),
            "vary less at once",
        ));
    }
    let plain =
        |path: Option<&'_ PathBuf>| label(path.map(PathBuf::as_path), &arguments.specs, &overrides);
    let is_named = axes.is_empty() || arguments.specs.len() > 1;
    let mut recipes: Vec<_> = (each(&arguments.specs).into_iter())
        .map(|path| Recipe {
            name: if is_named { plain(path) } else { String::new() },
            path: path.map(PathBuf::as_path),
            overrides: overrides.clone(),
        })
        .collect();
    for axis in axes {
        recipes =
            recipes.iter().flat_map(|recipe| axis.iter().map(|value| recipe.with(value))).collect();
    }
    Ok(recipes)
}

impl Recipe<'_> {
    fn with(&self, (name, setting): &(String, String)) -> Self {
        let name =
            if self.name.is_empty() { name.clone() } else { format!("{}, {name}", self.name) };
        Self {
            name,
            path: self.path,
            overrides: [&self.overrides[..], std::slice::from_ref(setting)].concat(),
        }
    }
}

fn fabrics(recipes: &[Recipe], are_equal: bool, console: &Console) -> Result<Vec<Fabric>, Error> {
    let build = |recipe: &Recipe, more: &[String]| {
        Fabric::new(read(recipe.path, &[&recipe.overrides, more].concat(), None, console)?, console)
    };
    let mut fabrics: Vec<_> =
        recipes.iter().map(|recipe| build(recipe, &[])).collect::<Result<_, _>>()?;
    if let Some(overrides) = equal_buffers(&fabrics).filter(|_| are_equal) {
        fabrics =
            recipes.iter().map(|recipe| build(recipe, &overrides)).collect::<Result<_, _>>()?;
    }
    for (index, (recipe, fabric)) in recipes.iter().zip(&fabrics).enumerate() {
        if index == 0 || recipes[index - 1].path != recipe.path {
            introduce(recipe.path, &recipe.overrides, fabric.spec(), console);
            fabric.reading().inspect(|reading| console.note(format_args!("{reading}")));
        }
        fabric.check_deadlock_free()?;
    }
    Ok(fabrics)
}

fn job_table(curves: &[(String, Curve)], has_fixed_load: bool) -> String {
    let width = curves.iter().map(|(name, _)| name.chars().count()).fold(5, usize::max);
    let mut text = format!("{:width$}  load  accepted   latency      completion  job\n", "curve");
    for (name, curve) in curves {
        for (point, job) in
            curve.points.iter().flat_map(|it| it.jobs.iter().map(move |job| (it, job)))
        {
            let load = if has_fixed_load { String::new() } else { format!("{:.2}", point.offered) };
            let end =
                job.completion_cycles.map(|cycles| format!("{cycles:.0}")).unwrap_or_default();
            text += &format!(
                "{name:width$}  {load:4}  {:8.3}  {:8.1}  {end:>14}  {:?}\n",
                job.accepted, job.latency, job.name
            );
        }
    }
    text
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
