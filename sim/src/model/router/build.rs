//! Adds routers to a shard, and resets them.

use super::bank::Bank;
use super::output::Output;
use super::queue::Queue;
use super::watchdog::Watchdog;
use super::{Column, Routers};
use crate::model::build::put;
use crate::model::cells::Cells;
use crate::model::classes::Classes;
use flitsmith_formats::{FabricParams, NodeParams};

impl Routers {
    /// Gives the router whose ports start at `first` the state that it has after a reset. It is the next
    /// of the shard, or one that is there.
    pub fn start(
        &mut self,
        (fabric, node): (&FabricParams, &NodeParams),
        first: usize,
        first_cycle: u64,
        cells: &mut Cells,
    ) {
        let (radix, groups) = (node.radix(), fabric.columns(node));
        let first_column = self.column_of.get(first).map_or(self.columns.len(), |&it| it as usize);
        self.is_pipelined = fabric.router.pipeline.is_pipelined;
        for (column, own) in (first_column..).zip(&groups) {
            let count = fabric.queues(node, own.len());
            let bank = self.columns.get(column).map_or(self.banks.len(), |it| it.banks.start);
            let queue = self.banks.get(bank).map_or(self.queues.len(), |it| it.queue(0));
            let each_vc = if fabric.is_pooled() { own.len() } else { 1 };
            self.is_general |= fabric.router.message_classes > 1 || count > 64;
            for port in 0..radix {
                let (mut new, is_link) = (Bank::new(count), port >= node.endpoints);
                let vcs = if is_link { fabric.class_vcs() } else { fabric.ingress_vcs() };
                (new.queues, new.class_queues) =
                    ((queue + port * count) as u32, (vcs * each_vc) as u16);
                (new.input, new.column) = ((first + port) as u32, column as u32);
                (new.port, new.is_link, new.has_siblings) = (port as u8, is_link, groups.len() > 1);
                self.start_bank(bank + port, new, count, cells);
            }
            for port in own.clone() {
                let link = port.checked_sub(node.endpoints).map(|link| node.links[link]);
                let blocked = link.is_some_and(|link| link.retry.is_some());
                put(
                    &mut self.outputs,
                    first + port,
                    Output::new(fabric.output_slots(node, port), blocked),
                );
                self.caps.reset(&fabric.router, first + port);
                put(&mut self.column_of, first + port, column as u32);
            }
            let new = Column {
                banks: bank..bank + radix,
                pooled_for: fabric
                    .is_pooled()
                    .then_some((first + own.start) as u32..(first + own.end) as u32),
                watchdog: Watchdog::new(
                    queue..queue + radix * count,
                    node.patience(fabric),
                    first_cycle,
                ),
                classes: Classes::new(fabric, first_cycle).map(Box::new),
            };
            put(&mut self.columns, column, new);
            self.watched.reach(self.columns.len());
            self.next_claims.retain(|claim| claim.column != column);
        }
        (first..first + radix)
            .filter(|_| groups.len() > 1)
            .for_each(|input| self.owed.reset(input));
    }

    fn start_bank(&mut self, index: usize, bank: Bank, queues: usize, cells: &mut Cells) {
        for queue in bank.queue(0)..bank.queue(0) + queues {
            let held = Vec::from_iter(self.queues.get(queue).iter().flat_map(|it| it.cells(cells)));
            held.into_iter().for_each(|cell| cells.release(cell));
            put(&mut self.queues, queue, Queue::new());
        }
        put(&mut self.banks, index, bank);
        for set in [&mut self.occupied, &mut self.holding, &mut self.asking, &mut self.streaming] {
            set.reach(self.banks.len());
            set.remove_if(index, true);
        }
    }
}
