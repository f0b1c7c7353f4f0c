use crate::layout::{Form, Layout};
use crate::{NetError, Network, NetworkBuilder, Topology, limits};

/// A k-ary n-fly. The first and the last stage have endpoints.
#[derive(Clone, Debug)]
pub struct Butterfly {
    arity: usize,
    stages: usize,
    endpoints_per_router: usize,
    is_one_way: bool,
}

impl Butterfly {
    /// Each stage has `arity` to the power of `stages - 1` routers.
    pub fn new(arity: usize, stages: usize, endpoints_per_router: usize) -> Self {
        Self { arity, stages, endpoints_per_router, is_one_way: false }
    }

    /// The same with links that lead only from the first stage to the last.
    pub fn one_way(self) -> Self {
        Self { is_one_way: self.stages > 1, ..self }
    }

    fn width(&self) -> usize {
        self.arity.saturating_pow(self.stages.saturating_sub(1) as u32)
    }
}

impl Topology for Butterfly {
    fn layout(&self) -> Layout {
        Layout::of(Form::Stages(self.width()))
    }

    fn network(&self) -> Result<Network, NetError> {
        let (arity, width) = (self.arity, self.width());
        let routers = width.saturating_mul(self.stages);
        limits::check_size(routers, 0, 0)?;
        let is_outer = |router| router < width || router >= routers - width;
        let endpoints =
            (0..routers).map(|router| if is_outer(router) { self.endpoints_per_router } else { 0 });
        let mut builder = NetworkBuilder::new(endpoints.collect());
        for router in 0..routers.saturating_sub(width) {
            let stride = width / arity.pow((router / width + 1) as u32);
            let first = router + width - router % width / stride % arity * stride;
            (0..arity).for_each(|digit| builder.join(router, first + digit * stride));
        }
        builder.build().map(|network| if self.is_one_way { network.one_way() } else { network })
    }
}
