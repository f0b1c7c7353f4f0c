//! Makes a request of each packet of the window.

use super::boxes::Outbox;
use super::memory::Job;
use super::packet::{Owner, Packet, is_atomic};
use super::window::{Changes, Window};
use super::words::{REQUEST, joined};
use crate::engine::rdma::Datum;
use flitsmith_formats::rdma::status;

#[derive(Default)]
pub(super) struct Sender {
    pub job: Option<Job>,
    /// The words of its frame that are known and have yet to be made, the next last.
    words: Vec<u64>,
}

impl Sender {
    /// `word` is from memory.
    pub fn step(
        &mut self,
        window: &Window,
        word: Option<Datum>,
        (outbox, has_room): (&mut Outbox, bool),
        changes: &mut Changes,
    ) {
        let Some((packet, slot, has_ended)) = window.due() else { return };
        if self.words.is_empty() && self.job.is_none() {
            if has_ended {
                changes.passes = true;
            } else if packet.fault != status::OK {
                changes.endings[1] = Some((slot, packet.fault));
            } else if has_room {
                self.begin(packet, slot);
            }
        }
        if let Some(next) = self.words.pop() {
            changes.passes = self.words.is_empty() && self.job.is_none();
            outbox.push(packet.target, next, changes.passes, self.job.is_some());
        } else if let Some(word) = word {
            outbox.push_read(packet.target, word);
            changes.passes = self.job.take_if(|_| word.last).is_some();
            changes.endings[1] = (word.last && word.error).then_some((slot, status::LOCAL_MEMORY));
        }
    }

    fn begin(&mut self, packet: Packet, slot: usize) {
        let Packet { seq, op, first, last, local, bytes, key, offset, span, .. } = packet;
        let request =
            [slot as u32, seq, op as u32, first.into(), last.into(), local, bytes - 1, key, 0];
        self.words = vec![REQUEST.pack(request), joined([offset, span])];
        if is_atomic(op) {
            self.words.extend([packet.data, packet.compare]);
        } else if packet.owner == Owner::Store {
            self.words.push(packet.data);
        }
        self.words.reverse();
        self.job = packet.reads_memory().then(|| Job::new(local, bytes));
    }
}
