//! Finite fields of small order. An element is a polynomial, written as a number in base `prime`.

use crate::{NetError, Place};

pub(super) struct Field {
    prime: usize,
    order: usize,
    /// The powers of a primitive element, from the zeroth: every element but 0, once.
    powers: Vec<usize>,
    logarithms: Vec<usize>,
}

impl Field {
    /// The field with `order` elements, if that is a power of a prime.
    pub fn new(order: usize) -> Option<Self> {
        let prime = (2..=order).find(|&factor| order.is_multiple_of(factor))?;
        if prime.pow(order.ilog(prime)) != order {
            return None;
        }
        let mut field = Self { prime, order, powers: Vec::new(), logarithms: vec![0; order] };
        field.powers = (1..order).find_map(|overflow| field.cycle_of_x(overflow))?;
        for (exponent, &power) in field.powers.iter().enumerate() {
            field.logarithms[power] = exponent;
        }
        Some(field)
    }

    /// The same for the key `q` of a `family`, which takes none below `least`.
    pub fn for_key(q: usize, least: usize, family: &str) -> Result<Self, NetError> {
        Self::new(q).filter(|_| q >= least).ok_or_else(|| {
            let next = (q.max(least)..).find(|&order| Self::new(order).is_some()).unwrap_or(q);
            let problem =
                format!("{family} needs a power of a prime from {least} up, and {q} is none");
            NetError::new(problem, format!("the next is `q = {next}`")).at(Place::Key("topology.q"))
        })
    }

    /// The exponents of a set that has each member's negative, and that times the primitive element has the rest.
    pub fn half_the_exponents(&self) -> Vec<usize> {
        match self.order {
            q if q % 4 == 3 => (0..q / 2).step_by(2).chain((q / 2..q - 1).step_by(2)).collect(),
            q => (0..q - 1).step_by(2).collect(),
        }
    }

    /// The powers of x when its first power past the top digit is `overflow`, if they are primitive.
    fn cycle_of_x(&self, overflow: usize) -> Option<Vec<usize>> {
        let times_x = |&value: &usize| {
            let (carry, shifted) =
                (value * self.prime / self.order, value * self.prime % self.order);
            Some((0..carry).fold(shifted, |sum, _| self.add(sum, overflow)))
        };
        let mut powers: Vec<_> = std::iter::successors(Some(1), times_x).take(self.order).collect();
        (powers.pop() == Some(1) && !powers[1..].contains(&1)).then_some(powers)
    }

    pub fn add(&self, a: usize, b: usize) -> usize {
        let places = std::iter::successors(Some(1), |place| Some(place * self.prime));
        let digit = |place| (a / place + b / place) % self.prime * place;
        places.take_while(|&place| place < self.order).map(digit).sum()
    }

    pub fn multiply(&self, a: usize, b: usize) -> usize {
        if a == 0 || b == 0 { 0 } else { self.power(self.logarithms[a] + self.logarithms[b]) }
    }

    /// The primitive element to this power.
    pub fn power(&self, exponent: usize) -> usize {
        self.powers[exponent % self.powers.len()]
    }
}
