//! Which routers are on which board.

use flitsmith_base::Error;
use flitsmith_net::{Network, RouterId};
use flitsmith_spec::Spec;

/// One board's share of a fabric.
#[derive(Clone, Debug)]
pub struct Part {
    /// What the spec calls it; without `[[part]]`, the fabric's name.
    pub name: String,
    /// In order.
    pub routers: Vec<RouterId>,
    /// The board that the spec names for it, and the key that does.
    pub board: Option<(String, String)>,
}

/// The parts, and by router the index of its own.
pub(crate) fn assign(spec: &Spec, network: &Network) -> Result<(Vec<Part>, Vec<usize>), Error> {
    let count = network.router_count();
    let common = spec.boards().name.clone().map(|name| (name, "board.name".to_string()));
    if spec.boards().parts.is_empty() {
        let whole =
            Part { name: spec.name().into(), routers: network.routers().collect(), board: common };
        return Ok((vec![whole], vec![0; count]));
    }
    let (mut owners, mut parts) = (vec![None; count], Vec::new());
    for (index, part) in spec.boards().parts.iter().enumerate() {
        let refuse = |problem: String, fix: String| {
            Err(spec.locate(Error::input(problem, fix), &[&format!("part[{index}].routers")]))
        };
        for router in part.routers.iter().cloned().flatten() {
            match owners.get_mut(router).map(|owner| owner.replace(index)) {
                None => {
                    return refuse(
                        format!("there is no router {router}"),
                        format!("give routers from 0 to {}", count - 1),
                    );
                }
                Some(Some(other)) if other != index => {
                    let names =
                        format!("`{}` and `{}`", spec.boards().parts[other].name, part.name);
                    return refuse(
                        format!("router {router} is in both {names}"),
                        "leave it in one".into(),
                    );
                }
                _ => {}
            }
        }
        parts.push(Part {
            name: part.name.clone(),
            routers: network
                .routers()
                .filter(|router| owners[router.index()] == Some(index))
                .collect(),
            board: part
                .board
                .clone()
                .map(|name| (name, format!("part[{index}].board")))
                .or(common.clone()),
        });
    }
    if let Some(router) = owners.iter().position(Option::is_none) {
        let error = Error::input(
            format!("router {router} is in no part"),
            "add it to the `routers` of a `[[part]]`",
        );
        return Err(spec.locate(error, &["part[0].routers"]));
    }
    Ok((parts, owners.into_iter().flatten().collect()))
}
