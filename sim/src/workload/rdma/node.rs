//! One RDMA endpoint: its interface on either engine or both, with its memory and its driver.

use super::driver::{Driver, Event};
use super::gearbox::Gearbox;
use super::memory::Memory;
use crate::engine::bits::{is_drawn, mix};
use crate::engine::payload::Payload;
use crate::engine::rdma::{Inputs, Outputs};
use crate::model::rdma::Interface;
use crate::rtl::RdmaChip;
use crate::run::Experiment;
use crate::workload::Ports;
use flitsmith_base::{Error, ErrorKind};

pub(super) struct Node {
    pub id: u32,
    pub memory: Memory,
    pub driver: Driver,
    /// Its router has been reset, and its software with it.
    pub is_gone: bool,
    /// The sends to it that have been posted.
    pub sends: u64,
    pub chip: Option<RdmaChip>,
    model: Option<Interface>,
    gearboxes: [Gearbox; 2],
    /// Those of the cycle that the fabric has taken, and the interface has not.
    outputs: Option<Outputs>,
}

fn model(experiment: &Experiment, id: usize) -> Option<Interface> {
    Some(Interface::new(&experiment.fabric.rdma()?, experiment.fabric.rdma_timeout(id)))
}

impl Node {
    /// Without a `chip` it runs in the model, and with `lockstep` in both.
    pub fn new(
        experiment: &Experiment,
        id: usize,
        memory: Memory,
        (chip, lockstep): (Option<RdmaChip>, bool),
    ) -> Self {
        Self {
            id: id as u32,
            memory,
            driver: Driver::new(),
            is_gone: false,
            sends: 0,
            model: model(experiment, id).filter(|_| lockstep || chip.is_none()),
            chip,
            gearboxes: Default::default(),
            outputs: None,
        }
    }

    /// Whether a send that is posted now will find a receive.
    pub fn has_receive(&self) -> bool {
        self.sends < self.driver.receives_known || self.is_gone
    }

    pub fn reset(&mut self, experiment: &Experiment) -> Result<(), Error> {
        self.model = self.model.take().and_then(|_| model(experiment, self.id as usize));
        (self.is_gone, self.outputs, self.gearboxes, self.driver) =
            (true, None, Default::default(), Driver::default());
        self.memory.reset();
        self.chip.as_mut().map_or(Ok(()), |chip| chip.step(&Inputs::default(), true))
    }

    /// Ends the cycle before, and gives the fabric its inputs for this one.
    pub fn step(
        &mut self,
        experiment: &Experiment,
        ports: &mut Ports,
        events: &mut Vec<Event>,
    ) -> Result<(), Error> {
        let (fabric, now, id) = (experiment.fabric, ports.now(), self.id as usize);
        let (payload, classes) = (Payload::of(&fabric.hardware().fabric), fabric.rdma_classes());
        let side = |outputs: &Outputs, stream: usize| {
            (outputs.sent[stream], outputs.received_ready[stream])
        };
        if let Some(outputs) = self.outputs {
            let mut inputs = Inputs::default();
            for (stream, gearbox) in self.gearboxes.iter_mut().enumerate() {
                (inputs.sent_ready[stream], inputs.received[stream]) = gearbox.sample(
                    payload,
                    side(&outputs, stream),
                    ports.pins(id, classes[stream]),
                );
            }
            self.memory.step(now - 1, self.pauses(experiment, now), &outputs, &mut inputs);
            self.driver.step(now - 1, &mut self.memory, (&outputs, &mut inputs), events);
            self.model.iter_mut().for_each(|model| model.step(&inputs));
            self.chip.iter_mut().try_for_each(|chip| chip.step(&inputs, false))?;
            if inputs.received.iter().any(Option::is_some) || !events.is_empty() {
                ports.statistics().active_until = now;
            }
        }
        let both = (
            self.model.as_ref().map(Interface::outputs),
            self.chip.as_ref().map(RdmaChip::outputs),
        );
        let difference = both.0.zip(both.1).filter(|(model, rtl)| model != rtl);
        let mismatch =
            difference.map(|(model, rtl)| format!("the model has {model:x?}, the RTL {rtl:x?}"));
        if let Some(what) = mismatch.or(self.memory.fault.take()) {
            let problem =
                format!("the RDMA interface of endpoint {id} fails in cycle {now}: {what}");
            let fix = "undo any edits to the Verilog, and give faults `link.retry`; or else please report it with the spec";
            return Err(Error::new(ErrorKind::Design, problem, fix));
        }
        let outputs = *self.outputs.insert(both.1.or(both.0).unwrap_or_default());
        for (stream, gearbox) in self.gearboxes.iter_mut().enumerate() {
            gearbox.drive(payload, side(&outputs, stream), ports.pins(id, classes[stream]));
        }
        Ok(())
    }

    /// A bit for each channel of the memory that lets a cycle pass.
    fn pauses(&self, experiment: &Experiment, now: u64) -> u8 {
        let (chance, key) =
            (experiment.run.stall, mix(experiment.run.seed ^ u64::from(self.id) << 32));
        let pauses = |channel: &u64| is_drawn(key.wrapping_add(8 * now + channel), chance);
        (0..if chance > 0.0 { 5 } else { 0 }).filter(pauses).map(|channel| 1 << channel).sum()
    }
}
