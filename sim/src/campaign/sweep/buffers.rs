//! The buffering of the curves, and how to make it equal.

use flitsmith_gen::Fabric;

const KEYS: [&str; 3] = ["router", "link.local", "link.global"];

/// The slots of an input from an endpoint, from a local link, and from a global one.
pub fn slots_per_port(fabric: &Fabric) -> [usize; 3] {
    let [own, local, global, _] = fabric.spec().buffer_flits();
    [own, local, global].map(|flits| flits * fabric.hardware().fabric.vcs)
}

/// Unless all `fabrics` have the same slots: the overrides that give each at least the most VCs
/// and the most slots that any has.
pub fn equal_buffers(fabrics: &[Fabric]) -> Option<Vec<String>> {
    let slots: Vec<_> = fabrics.iter().map(slots_per_port).collect();
    let vcs = fabrics.iter().map(|fabric| fabric.hardware().fabric.vcs).max()?;
    let suits = |vcs: &usize| {
        fabrics
            .iter()
            .all(|fabric| vcs.is_multiple_of(fabric.hardware().fabric.router.message_classes))
    };
    let vcs = (vcs..).find(suits)?;
    let depth = |(class, table)| {
        let most = slots.iter().map(|each: &[usize; 3]| each[class]).fold(0, usize::max);
        format!("{table}.buffer_flits={}", most.div_ceil(vcs))
    };
    let overrides = KEYS.iter().enumerate().map(depth).chain([format!("router.vcs={vcs}")]);
    slots.iter().any(|each| *each != slots[0]).then(|| overrides.collect())
}
